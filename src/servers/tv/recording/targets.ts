// How a step names the element that the focus reached.
import type { JsonObject } from '../../../core/objects.ts';
import type { FocusedElement } from './timeline.ts';

type Title = FocusedElement['titles'][number];

const isSame = (one: string | undefined, other: string | undefined): boolean =>
  one?.toLowerCase() === other?.toLowerCase();
const isCalled = ({ titles }: FocusedElement, text: string): boolean =>
  titles.some((title) => isSame(title.text, text));

/** A clock will not be the same tomorrow. */
const lasting = ({ titles }: FocusedElement): Title[] => titles.filter(({ text }) => !/\d:\d\d/.test(text));

/** The first line that is no badge, rank or length. */
export function titleOf(element: FocusedElement): Title | undefined {
  const titles = lasting(element);
  return (
    titles.find(({ text }) => /\p{L}/u.test(text) && !/^[\p{Lu}\d+]{2,5}$|^\d+ ?\p{Ll}{1,4}$/u.test(text)) ?? titles[0]
  );
}

/** What singles out `end` on the page and among the elements on the way to it. Undefined if nothing does. */
export function targetOf(end: FocusedElement, passed: readonly FocusedElement[]): JsonObject | undefined {
  if (end.isCovered) return undefined;
  const others = passed.filter(({ id }) => id !== end.id);
  // An item that has scrolled away and back can be another element.
  const strangers = others.filter(({ group }) => group === undefined || group !== end.group);
  const isOwn = (title: Title | undefined): title is Title =>
    title?.isOwn === true && !strangers.some((other) => isCalled(other, title.text));
  const title = titleOf(end);
  const text = title?.text;
  const { testid, path } = end;
  if (title?.row && !isOwn(title)) return { text, exact: true, row: (title as Title).row };
  if (isOwn(title)) return { text, exact: true };
  if (testid && !others.some((other) => other.testid === testid)) return { testid };
  const whole = lasting(end).find((one) => one.text === end.text);
  if (isOwn(whole)) return { text: whole.text, exact: true };

  const atSamePlace = others.filter((other) => other.path === path);
  if (!path || atSamePlace.some((other) => text === undefined || isCalled(other, text))) return undefined;
  return text === undefined ? { selector: path } : { selector: path, text, exact: true };
}

/** A condition that holds when `now` has the focus, and as far as can be had did not hold at `before`. */
export function focusCondition(now: FocusedElement, before: FocusedElement | null): JsonObject | undefined {
  if (now.isCovered) return undefined;
  const title = titleOf(now);
  const telling = [title, ...lasting(now)].find((one) => one && !(before && isCalled(before, one.text)));
  const canUseMark = now.marked !== undefined && now.marked !== before?.marked;
  if (telling && (telling.isOwn || telling.row || !canUseMark)) return { focusText: telling.text, exact: true };
  return canUseMark ? { selector: now.marked } : undefined;
}
