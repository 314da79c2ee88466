// Tells a list from a tile. A list that was taken for the focus would match the text of each of its items.
import { all, classesOf, contains, siblingsOf } from './elements.ts';
import { CHOSEN } from './marks.ts';
import { textOf } from './text.ts';
import { isDrawn } from './visibility.ts';

const STATES = ['aria-selected', 'aria-current', 'data-selected', 'data-active', 'data-current'];
/** Stars and genre tags are lower than this, in pixels. */
const BADGE_HEIGHT = 40;

export function isInList(item: Element, shortest: number): boolean {
  const alike = siblingsOf(item).siblings.filter((one) => classesOf(one).length > 0);
  return classesOf(item).length > 0 && alike.length >= shortest && alike.every((one) => textOf(one) !== '');
}

function isChosen(item: Element): boolean {
  const isSet = (name: string): boolean => /^(|true|1)$/.test(item.getAttribute(name) ?? 'false');
  return classesOf(item).some((name) => CHOSEN.test(name)) || STATES.some(isSet);
}

/** Whether it holds like items with different texts, of which just one is the current. */
export function holdsChoice(element: Element): boolean {
  return all('*', element)
    .filter(isChosen)
    .some((item) => {
      const { own, siblings } = siblingsOf(item);
      const others = siblings.filter((one) => one !== own && isDrawn(one));
      const isList = others.length > 1 || (others.length === 1 && isInList(own, 2));
      const text = textOf(own);
      return (
        isList &&
        !contains(own, element) &&
        others.every((one) => !isChosen(one) && textOf(one) !== '') &&
        others.some((one) => textOf(one) !== text)
      );
    });
}

function takesFocus(element: Element): boolean {
  return element.getAttribute('tabindex') !== null || all('[tabindex]', element).length === 1;
}

/** For an element with DOM focus. */
export function holdsList(element: Element): boolean {
  const inside = all('*', element);
  if (inside.length > 150 || all('[tabindex], button, a[href]', element).length > 3) return true;
  const isOneOfMany = siblingsOf(element).siblings.filter(takesFocus).length > 1;
  const isBadge = (item: Element): boolean => {
    const box = item.getBoundingClientRect();
    return isOneOfMany && box.bottom - box.top < BADGE_HEIGHT;
  };
  return holdsChoice(element) || inside.some((item) => isInList(item, 5) && !isBadge(item));
}
