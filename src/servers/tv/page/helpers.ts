// What a user's expression can call. Names, fields and lengths are tv-debug-mcp's, whose cases rely on them, so
// `visible`, `path` and `scenes` mean here what they mean there, and not what they do in our answers.
import type { HelperName, Markup } from './api.ts';
import { all, ancestorsOf, childrenOf, classesOf, contains, isOwn, matches, parentOf } from './elements.ts';
import { findFocus } from './focus.ts';
import { styleOf } from './visibility.ts';

type Maybe = Element | null | undefined;

const isElement = (node: Maybe): node is Element => node?.nodeType === 1;
const oneLine = (text: string, length: number): string => text.replace(/\s+/g, ' ').trim().slice(0, length);

const reader =
  (field: 'innerText' | 'textContent', usualLength: number) =>
  (element: Maybe, length?: number): string =>
    oneLine(
      element?.[field] || (isElement(element) && element.getAttribute('aria-label')) || '',
      length || usualLength,
    );

const txt = reader('innerText', 80);
const rawTxt = reader('textContent', 60);
const cls = (element: Maybe): string => (isElement(element) ? element.getAttribute('class') || element.tagName : '');
const matchesSel = (element: Maybe, selector: string): boolean => isElement(element) && matches(element, selector);

/** A class that starts with `_` tells a state, and not what the element is. */
function firstToken(element: Maybe): string {
  return isElement(element) ? (classesOf(element).filter((name) => name[0] !== '_')[0] ?? element.tagName) : '';
}

function visible(element: Maybe): boolean {
  return isElement(element) && (element.offsetHeight ?? 0) > 0 && styleOf(element)?.visibility !== 'hidden';
}

function closestSel(element: Maybe, selector: string): Element | null {
  const line = isElement(element) ? [element].concat(ancestorsOf(element)) : [];
  return line.filter((one) => matches(one, selector))[0] ?? null;
}

function focusPos(element: Element): { path: string; index: number; total: number } {
  const parent = parentOf(element);
  const peers = parent ? childrenOf(parent).filter((one) => firstToken(one) === firstToken(element)) : [];
  const nearest = [element].concat(ancestorsOf(element).slice(0, 2)).reverse();
  return { path: nearest.map(firstToken).join(' > '), index: peers.indexOf(element), total: peers.length };
}

function rectOf(element: Maybe): { x: number; y: number; w: number; h: number } | null {
  if (!isElement(element)) return null;
  const { left, top, right, bottom } = element.getBoundingClientRect();
  return { x: Math.round(left), y: Math.round(top), w: Math.round(right - left), h: Math.round(bottom - top) };
}

function inViewport(element: Maybe, margin = 0): boolean {
  const box = rectOf(element);
  const overlaps = (start: number, size: number, room: number): boolean =>
    size > 0 && start + size > -margin && start < room + margin;
  return box !== null && overlaps(box.x, box.w, window.innerWidth) && overlaps(box.y, box.h, window.innerHeight);
}

function helpersFor(markup: Markup): Record<HelperName, unknown> {
  const focusLeaf = (): Element | null => findFocus(markup).element ?? null;
  return {
    txt,
    rawTxt,
    cls,
    firstToken,
    visible,
    matchesSel,
    closestSel,
    rectOf,
    inViewport,
    focusPos,
    focusLeaf,
    containsEl: (outer: Maybe, inner: Maybe) => !!outer && !!inner && contains(outer, inner),
    focusInfo() {
      const element = focusLeaf();
      if (!element) return null;
      const { path, index, total } = focusPos(element);
      const testid = element.getAttribute('data-testid') || element.getAttribute('data-export-id') || null;
      const [text, className] = [txt(element, 90), cls(element).slice(0, 140)];
      return { text, className, tag: element.tagName, testid, path, index, total, visible: visible(element) };
    },
    focusSig() {
      const element = focusLeaf();
      if (!element) return 'NONE';
      const { path, index, total } = focusPos(element);
      return `${path}#${index}/${total}::${rawTxt(element)}`;
    },
    scenes: () =>
      all(markup.scene)
        .filter(visible)
        .map((scene) => oneLine(cls(scene).replace(new RegExp(markup.strip ?? '', 'g'), ''), 60))
        .filter(Boolean),
    popupList: (most?: number) =>
      all(markup.popup.join(','))
        .filter((popup) => visible(popup) && !isOwn(popup))
        .slice(0, most || 5)
        .map((popup) => ({ className: cls(popup).slice(0, 90), text: txt(popup, 120) })),
  };
}

const loans: Record<string, (event: Event) => void> = {};

export function endLoan(ticket: string): void {
  const listener = loans[ticket];
  if (listener) window.removeEventListener(ticket, listener, true);
  delete loans[ticket];
}

/** Global code can reach this module only through `window`. An event of the type `ticket` does, and leaves no trace. */
export function lendHelpers(markup: Markup, names: HelperName[], ticket: string): void {
  const helpers = helpersFor(markup);
  const scope = Object.create(null);
  names.forEach((name) => {
    // The name can become the app's while the expression runs. An element's id gives no name of the app's.
    const get = (): unknown => {
      const own = (window as unknown as Record<string, unknown>)[name];
      return !(name in window) || (own && own === document.getElementById(name)) ? helpers[name] : own;
    };
    Object.defineProperty(scope, name, { get });
  });
  const listener = (event: Event & { scope?: object }): void => {
    event.scope = scope;
    endLoan(ticket);
  };
  loans[ticket] = listener;
  window.addEventListener(ticket, listener, true);
}
