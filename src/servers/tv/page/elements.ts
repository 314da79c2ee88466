/** What we draw on the page ourselves has this attribute, and is never reported. */
export const OWN_MARK = 'data-qualien-overlay';

/** In case a page's own `Promise` is slow to tell that a call has ended. */
const SHADOWS_MS = 50;

export function toArray<Item>(list: List<Item>): Item[] {
  return Array.prototype.slice.call(list);
}

/** In capitals, which an XHTML page does not give. */
export function tagOf(element: Element): string {
  return element.tagName.toUpperCase();
}

/** As it is drawn: what a component puts into a slot lies in that. */
export function parentOf(node: Node): Element | null {
  const parent = node.assignedSlot ?? node.parentNode;
  return parent?.nodeType === 1 ? (parent as Element) : (parent?.host ?? null);
}

/** The nodes that are drawn in it. The first kind of shadow root had no slots. */
export function partsOf(element: Element): Node[] {
  const slotted = element.assignedNodes?.() ?? [];
  if (!element.shadowRoot) return slotted.length > 0 ? slotted : toArray(element.childNodes);
  return toArray(element.shadowRoot.childNodes).concat(element.attachShadow ? [] : toArray(element.childNodes));
}

const areElements = (nodes: Node[]): Element[] => nodes.filter((node) => node.nodeType === 1) as Element[];

export const childrenOf = (element: Element): Element[] => areElements(partsOf(element));

export function ancestorsOf(element: Element): Element[] {
  const ancestors: Element[] = [];
  for (let above = parentOf(element); above; above = parentOf(above)) ancestors.push(above);
  return ancestors;
}

/** True for the element itself too. */
export function contains(outer: Element, inner: Element): boolean {
  return outer === inner || ancestorsOf(inner).indexOf(outer) >= 0;
}

export function isAttached(element: Element): boolean {
  return contains(element.ownerDocument.documentElement, element);
}

export function isOwn(element: Element): boolean {
  return element.getAttribute(OWN_MARK) !== null;
}

function badSelector(selector: string): Error {
  return new Error(`${JSON.stringify(selector)} is not a CSS selector that this engine knows. Correct it.`);
}

let shadows: { exist: boolean; at: number } | undefined;

/** Most pages have none, and that is found out once for each call from the host. */
export function hasShadows(): boolean {
  if (!window.Promise) return false;
  if (!shadows || Date.now() - shadows.at > SHADOWS_MS) {
    const elements = document.querySelectorAll('*');
    let exist = false;
    for (let at = 0; at < elements.length && !exist; at++) exist = !!elements[at]?.shadowRoot;
    shadows = { exist, at: Date.now() };
    window.Promise.resolve().then(() => {
      shadows = undefined;
    });
  }
  return shadows.exist;
}

/** Also inside each open shadow root, though no selector reaches across the edge of one. */
export function all(selector: string, scope: Scope = document): Element[] {
  let found: Element[];
  try {
    found = toArray(scope.querySelectorAll(selector));
  } catch {
    throw badSelector(selector);
  }
  if (!hasShadows()) return found;
  for (const { shadowRoot } of [scope as Element].concat(toArray(scope.querySelectorAll('*'))))
    if (shadowRoot) found.push(...all(selector, shadowRoot));
  return found;
}

export function matches(element: Element, selector: string): boolean {
  try {
    return element.matches ? element.matches(selector) : element.webkitMatchesSelector(selector);
  } catch {
    throw badSelector(selector);
  }
}

export function words(text: string | null): string[] {
  return (text ?? '').split(/\s+/).filter(Boolean);
}

export function classesOf(element: Element): string[] {
  return words(element.getAttribute('class'));
}

export function hasTestid(element: Element, testid: string): boolean {
  return element.getAttribute('data-testid') === testid || element.getAttribute('data-export-id') === testid;
}

/** Of the same tag, and with a class in common unless one has none. */
export function areAlike(one: Element, other: Element): boolean {
  if (one.tagName !== other.tagName) return false;
  const own = classesOf(one);
  const theirs = classesOf(other);
  return own.length === 0 || theirs.length === 0 || own.some((name) => theirs.indexOf(name) >= 0);
}

/** An empty element with no class, such as Enact puts beside each control. */
function isMarker(element: Element): boolean {
  return (
    /^(DIV|SPAN)$/.test(tagOf(element)) &&
    element.childNodes.length === 0 &&
    !element.getAttribute('class') &&
    !element.offsetHeight
  );
}

/** The element, and each wrapper around it that holds nothing else. */
export function withWrappers(element: Element): Element[] {
  const parent = parentOf(element);
  const isWrapper =
    parent && tagOf(parent) !== 'BODY' && childrenOf(parent).every((one) => one === element || isMarker(one));
  return isWrapper ? [element].concat(withWrappers(parent)) : [element];
}

/** The element's place among its like, which are siblings of it or of its wrapper. */
export function siblingsOf(element: Element): { own: Element; siblings: Element[] } {
  const own = withWrappers(element).pop() ?? element;
  const parent = parentOf(own);
  const alike = parent
    ? childrenOf(parent).filter((other) => other === own || (areAlike(own, other) && !isMarker(other)))
    : [own];
  // Among tiles with a class, those with none are headings, or markers such as Enact puts beside each tile.
  const classed = alike.filter((one) => classesOf(one).length > 0);
  const areTiles = classed.indexOf(own) >= 0 && classed.length > 1 && 2 * classed.length >= alike.length;
  return { own, siblings: areTiles ? classed : alike };
}

/** A selector that leads to the element from its nearest ancestor with an id. */
export function pathOf(element: Element): string {
  const name = element.tagName.toLowerCase();
  const id = element.getAttribute('id');
  if (id && /^[a-z][\w-]*$/i.test(id)) return `#${id}`;
  const { parentNode } = element;
  const parent = parentNode?.nodeType === 1 ? (parentNode as Element) : parentNode?.host;
  if (!parentNode || !parent || name === 'body') return name;
  return `${pathOf(parent)} > ${name}:nth-child(${areElements(toArray(parentNode.childNodes)).indexOf(element) + 1})`;
}

/** The element that gets keys, also inside a shadow root or a frame that we may look into. */
export function deepActiveElement(): Element {
  let active = document.activeElement ?? document.body ?? document.documentElement;
  for (let inner = activeInside(active); inner; inner = activeInside(active)) active = inner;
  return active;
}

function activeInside(element: Element): Element | null | undefined {
  try {
    return (element.shadowRoot ?? element.contentDocument)?.activeElement;
  } catch {
    return null;
  }
}
