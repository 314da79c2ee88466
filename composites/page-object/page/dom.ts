// The part of the DOM that our page code uses. TypeScript's own `dom` library would apply to the whole program.
interface DomNode {
  nodeType: number;
  textContent: string | null;
}

export interface DomElement extends DomNode {
  localName: string;
  nextElementSibling: DomElement | null;
  classList: ArrayLike<string>;
  childNodes: Iterable<DomNode>;
  shadowRoot: (Pick<DomElement, 'childNodes' | 'querySelectorAll'> & { children: Iterable<DomElement> }) | null;
  value?: unknown;
  form?: DomElement | null;
  labels?: Iterable<DomElement> | null;
  colSpan?: number;
  assignedNodes?(options: { flatten: boolean }): DomNode[];
  querySelectorAll(selector: string): Iterable<DomElement>;
  getRootNode(): { getElementById(id: string): DomElement | null };
  getBoundingClientRect(): Record<'x' | 'y' | 'width' | 'height' | 'right', number>;
  getAttributeNames(): string[];
  getAttribute(name: string): string | null;
  setAttribute(name: string, value: string): void;
  matches(selector: string): boolean;
  checkVisibility(options: { visibilityProperty: boolean }): boolean;
}

export interface DomWindow {
  document: Pick<DomElement, 'querySelectorAll'> & { documentElement: DomElement };
  getComputedStyle(
    element: DomElement,
  ): Record<'cursor' | 'display' | 'position' | 'pointerEvents' | 'zIndex' | 'clip', string>;
}
