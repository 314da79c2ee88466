// Ways to make an element or its text unseen, other than `display`, `visibility` and `opacity`.
import { ancestorsOf, tagOf } from '../elements.ts';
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
