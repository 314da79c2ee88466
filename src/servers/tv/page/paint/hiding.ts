// Ways to make an element or its text unseen, other than `display`, `visibility` and `opacity`.
import { ancestorsOf, contains, tagOf } from '../elements.ts';
import { styleOf } from '../visibility.ts';
import { alphaOf } from './gradients.ts';

/** Text cannot be read through this much blur, in pixels. */
const UNREADABLE_BLUR = 12;

const isTurned = (element: Element): boolean => Number(styleOf(element)?.transform?.split(',')[10]) < 0;
const withAncestors = (element: Element): Element[] => [element].concat(ancestorsOf(element));

/** Whether nothing of it, or in it, can be made out. */
export function isWipedOut(element: Element, style: Style): boolean {
  const filter = style.filter ?? '';
  const [top = 0, right = 9, bottom = 9, left = 0] = (style.clip?.match(/-?[\d.]+/g) ?? []).map(Number);
  const parent = element.parentNode as Element;
  return (
    /opacity\(0\)/.test(filter) ||
    Number(/blur\(([\d.]+)/.exec(filter)?.[1]) >= UNREADABLE_BLUR ||
    (/absolute|fixed/.test(style.position) &&
      !/auto/.test(style.clip ?? '') &&
      (right - left < 2 || bottom - top < 2)) ||
    /^(inset\(((50|100)%\)|(0px )*100%)|circle\(0(px|%))/.test(style.clipPath ?? '') ||
    style.contentVisibility === 'hidden' ||
    (style.backfaceVisibility === 'hidden' && withAncestors(element).filter(isTurned).length % 2 === 1) ||
    (parent?.tagName === 'DETAILS' && parent.getAttribute('open') === null && tagOf(element) !== 'SUMMARY')
  );
}

/** Whether its own text has no size or no ink, as on a placeholder. */
export function isInkless(element: Element, style: Style): boolean {
  if (!style.color) return false;
  const ink = style.webkitTextFillColor || style.color;
  const isPaintedOtherwise = (): boolean =>
    !!(element as Shape).ownerSVGElement ||
    (style.textShadow ?? 'none') !== 'none' ||
    parseFloat(style.webkitTextStrokeWidth ?? '') > 0 ||
    withAncestors(element).some((one) => styleOf(one)?.webkitBackgroundClip === 'text');
  return parseFloat(style.fontSize) === 0 || (alphaOf(ink) < 0.01 && !isPaintedOtherwise());
}

/** Whether its text has the colour of what is `below` it, or with nothing there, of the page. */
export function hasInkOf(element: Element, below: { colour?: string | undefined } | undefined): boolean {
  const { body, documentElement } = element.ownerDocument;
  const style = styleOf(element);
  const ink = style?.webkitTextFillColor || style?.color;
  if (!body || !ink || (style?.textShadow ?? 'none') !== 'none') return false;
  if (below) return below.colour === ink;
  const page = [body, documentElement].map(styleOf) as Style[];
  const [painted] = page.filter((one) => alphaOf(one.backgroundColor) > 0);
  return painted?.backgroundColor === ink && page.every((one) => one.backgroundImage === 'none');
}

/** It seems empty, and so may hold a closed shadow root. */
export const isHollow = (element: Element): boolean =>
  /^(DIV|SPAN)$|-/.test(tagOf(element)) && !element.shadowRoot && element.childNodes.length === 0;

/** Only the engine's hit test tells of such a root: it names an empty element that is custom, or that lies elsewhere. */
export function isUnderClosedRoot(element: Element, box: Rect): boolean {
  const [x, y] = [(box.left + box.right) / 2, (box.top + box.bottom) / 2];
  const host = element.ownerDocument.elementFromPoint?.(x, y);
  if (!host || contains(element, host) || !isHollow(host)) return false;
  const hasPart = (name: string): boolean =>
    !/^(none|normal|)$/.test(host.ownerDocument.defaultView.getComputedStyle(host, name)?.content ?? '');
  const { left, right, top, bottom } = host.getBoundingClientRect();
  const isThere = x >= left - 1 && x <= right + 1 && y >= top - 1 && y <= bottom + 1;
  return (/-/.test(host.tagName) || !isThere) && !hasPart('::before') && !hasPart('::after');
}
