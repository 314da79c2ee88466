// Runs in each frame, so it may use nothing from outside its function. It only describes; choices are made in Node.
import type { DomElement, DomWindow } from './dom.ts';

export interface ScannedElement {
  /** Its index in the scan, which is also the value of its mark. */
  id: number;
  parent: number;
  tag: string;
  classes: string[];
  attributes: Record<string, string | undefined>;
  /** Its place among its parent's children, from 1. */
  position: number;
  isShown: boolean;
  /** It is drawn, but `aria-hidden` or `inert`. */
  isMasked: boolean;
  isShadowHost: boolean;
  /** It is hidden, and would be drawn over the page, as a menu is. */
  isPopup: boolean;
  /** The pointer turns into a hand here, and not on its parent. */
  isPointer: boolean;
  /** All its text, if some of it is its own. */
  text?: string | undefined;
  /** The first piece that is its own, for a dropdown that also holds its hidden options. */
  ownText?: string | undefined;
  label?: string | undefined;
  /** The form that owns it, also from afar. */
  form?: number | undefined;
  /** For a checkbox or radio that the page hides behind a drawing of its own: the label that takes its clicks. */
  standIn?: number | undefined;
  /** The columns of a cell that has several. */
  span?: number | undefined;
  /** For an `<svg>` that is taken from a sprite: the address of its symbol. */
  symbol?: string | undefined;
}

export interface Scan {
  elements: ScannedElement[];
  passwords: string[];
  isCut: boolean;
}

export function scanFrame({ mark, most }: { mark: string; most: number }): string {
  const { document, getComputedStyle } = globalThis as unknown as DomWindow;
  const KEPT =
    /^(id|name|for|type|role|href|src|title|alt|placeholder|contenteditable|onclick|tabindex|readonly|aria-(label|labelledby|live|haspopup|controls)|data-(testid|test-id|test|cy|qa))$/;
  const tidy = (text: string | null): string =>
    (text ?? '')
      .replace(/[\u200b\u00ad]/g, '')
      .replace(/\s+/g, ' ')
      .trim();
  const scan: Scan = { elements: [], passwords: [], isCut: false };
  const ids = new Map<DomElement, number>();
  const links: [ScannedElement, 'form' | 'standIn', DomElement][] = [];

  function takesNoClick(input: DomElement): boolean {
    const { pointerEvents, zIndex, clip } = getComputedStyle(input);
    const { width, height, right } = input.getBoundingClientRect();
    const isAway = Math.min(width, height) <= 1 || right < 0 || !input.checkVisibility({ visibilityProperty: true });
    return isAway || pointerEvents === 'none' || Number(zIndex) < 0 || clip !== 'auto';
  }

  /** A web component's button gets its text from outside. */
  function slottedText(element: DomElement): string | undefined {
    const slots = element.matches('button, a') ? [...element.querySelectorAll('slot')] : [];
    const nodes = slots.flatMap((slot) => slot.assignedNodes?.({ flatten: true }) ?? []);
    return tidy(nodes.map((node) => node.textContent).join(' ')).slice(0, 500) || undefined;
  }

  function visit(element: DomElement, parent: number, position: number, above: { hidden: boolean; cursor: string }) {
    if (element.matches('head, script, style, template, noscript, option, optgroup, svg *')) return;
    scan.isCut ||= scan.elements.length >= most;
    if (scan.isCut) return;
    const id = scan.elements.length;
    const { cursor, display, position: placement } = getComputedStyle(element);
    const hidden = above.hidden || element.matches('[aria-hidden=true], [inert]');
    const isDrawn = display === 'contents' || element.checkVisibility({ visibilityProperty: true });
    const ownText = [...element.childNodes].find((node) => node.nodeType === 3 && node.textContent?.trim());
    const attributes: Record<string, string> = {};
    for (const name of element.getAttributeNames()) {
      if (KEPT.test(name)) attributes[name] = (element.getAttribute(name) ?? '').slice(0, 500);
    }
    // A form's fields hide its properties of the same name.
    const [label] = (element.localName !== 'form' && element.labels) || [];
    const scanned: ScannedElement = {
      id,
      parent,
      tag: element.localName,
      classes: Array.from(element.classList),
      attributes,
      position,
      isShown: isDrawn && !hidden,
      isMasked: isDrawn && hidden,
      isPopup: !isDrawn && placement === 'absolute',
      isShadowHost: element.shadowRoot !== null,
      isPointer: cursor === 'pointer' && above.cursor !== 'pointer',
      ownText:
        ownText && element.matches('[role], [aria-haspopup]') ? tidy(ownText.textContent).slice(0, 500) : undefined,
      text: ownText && element.localName !== 'textarea' ? tidy(element.textContent).slice(0, 500) : undefined,
      label: label ? tidy(label.textContent).slice(0, 500) : slottedText(element),
      span: Number(element.colSpan) > 1 ? element.colSpan : undefined,
    };
    const [use] = element.localName === 'svg' ? element.querySelectorAll('use') : [];
    if (use) scanned.symbol = (use.getAttribute('href') ?? use.getAttribute('xlink:href'))?.slice(-500);
    scan.elements.push(scanned);
    ids.set(element, id);
    element.setAttribute(mark, String(id));
    if (element.form) links.push([scanned, 'form', element.form]);
    if (element.matches('input[type=checkbox i], input[type=radio i]')) {
      attributes.value = (element.getAttribute('value') ?? '').slice(0, 500);
      if (label && takesNoClick(element)) links.push([scanned, 'standIn', label]);
    }
    if (element.matches('input[type=password i], input[autocomplete*=password i]') && element.value) {
      scan.passwords.push(String(element.value));
      // The name of an element can take in the value of a field inside its label.
      element.value = '';
    }
    for (const children of [element.shadowRoot?.children ?? [], childrenOf(element)]) {
      for (const [index, child] of [...children].entries()) visit(child, id, index + 1, { hidden, cursor });
    }
  }

  // A field named "children" would hide its form's own property.
  function childrenOf(element: DomElement): DomElement[] {
    return [...element.childNodes].filter((node) => node.nodeType === 1) as DomElement[];
  }

  visit(document.documentElement, -1, 1, { hidden: false, cursor: '' });
  for (const [scanned, link, other] of links) scanned[link] = ids.get(other);
  // Playwright passes one long text far faster than many small objects.
  return JSON.stringify(scan);
}
