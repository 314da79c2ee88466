// The part of the DOM that our page code uses. TypeScript's own `dom` library would apply to the whole program.
interface DomNode {
  nodeType: number;
  textContent: string | null;
}

export interface DomElement extends DomNode {
  localName: string;
  parentNode: DomElement | null;
  /** Of a shadow root, which `parentNode` can be. */
  host?: DomElement;
  classList: ArrayLike<string>;
  childNodes: Iterable<DomNode>;
  shadowRoot: { children: Iterable<DomElement> } | null;
  value?: unknown;
  form?: DomElement | null;
  labels?: Iterable<DomElement> | null;
  colSpan?: number;
  assignedNodes?(options: { flatten: boolean }): DomNode[];
  querySelectorAll(selector: string): Iterable<DomElement>;
  getBoundingClientRect(): { width: number; height: number; right: number };
  getAttributeNames(): string[];
  getAttribute(name: string): string | null;
  setAttribute(name: string, value: string): void;
  matches(selector: string): boolean;
  checkVisibility(options: { visibilityProperty: boolean }): boolean;
}

export interface DomWindow {
  document: { documentElement: DomElement };
  getComputedStyle(element: DomElement): Record<'cursor' | 'display' | 'pointerEvents' | 'zIndex' | 'clip', string>;
  MutationObserver: new (onChange: () => void) => { observe(node: unknown, options: object): void };
}
