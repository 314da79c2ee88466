import type { Focus, Markup, Sample, Target } from './api.ts';
import {
  all,
  classesOf,
  contains,
  hasTestid,
  isAttached,
  matches,
  pathOf,
  siblingsOf,
  withWrappers,
} from './elements.ts';
import { findFocus } from './focus.ts';
import { keyWatch } from './keys.ts';
import { learnMark, lostLearntMark } from './marks.ts';
import { menuIndexOf } from './menu.ts';
import { noteOn } from './notes.ts';
import { elementOfRef } from './refs.ts';
import { textOf } from './text.ts';
import { cut, textMatches } from './text-match.ts';

export const DOCUMENT = String(Math.random()).slice(2);

const IDENTIFYING = ['data-testid', 'data-export-id', 'data-id', 'data-index', 'data-key', 'aria-posinset'];

function describe(element: Element, text: string): Focus {
  const place = siblingsOf(element);
  return {
    text: cut(text, 200),
    className: cut(classesOf(element).join(' '), 200),
    testid: element.getAttribute('data-testid') ?? element.getAttribute('data-export-id') ?? undefined,
    path: pathOf(element),
    index: place.siblings.indexOf(place.own),
    total: place.siblings.length,
  };
}

/** A recycled tile stays the same element, and tells of a move only by what it shows. */
function contentOf(element: Element, text: string): string {
  const picture = text ? '' : all('img', element)[0]?.getAttribute('src');
  const parts = IDENTIFYING.map((name) => element.getAttribute(name)).concat(text, picture ?? '');
  return cut(parts.filter(Boolean).join('|'), 1000);
}

function besideOf(element: Element): string | undefined {
  const { own, siblings } = siblingsOf(element);
  const at = siblings.indexOf(own);
  const near = siblings.slice(Math.max(0, at - 2), at + 3).filter((one) => one !== own && classesOf(one).length > 0);
  const contents = near.map((one) => contentOf(one, textOf(one))).filter(Boolean);
  return contents.length < 2 ? undefined : contents.join('\n');
}

function isTarget(element: Element, target: Target, markup: Markup): boolean {
  const { text, selector, testid, ref, menuIndex } = target;
  if (ref !== undefined) {
    const wanted = elementOfRef(ref);
    return wanted !== undefined && (contains(wanted, element) || withWrappers(wanted).indexOf(element) >= 0);
  }
  if (menuIndex !== undefined) return menuIndexOf(element, markup) === menuIndex;
  return (
    (text ?? selector ?? testid) !== undefined &&
    (selector === undefined || matches(element, selector)) &&
    (testid === undefined || withWrappers(element).some((one) => hasTestid(one, testid))) &&
    (text === undefined || textMatches(textOf(element), text, target.exact))
  );
}

/** Only while a key is awaited, so that no element is kept alive. */
let previous: Element | undefined;
let previousPlace = '';

export function forgetPrevious(): void {
  previous = undefined;
}

/** An app that draws everything anew replaces the focused element without moving the focus. */
function identify(element: Element, place: string): number {
  if (previous && previous !== element && place === previousPlace && !isAttached(previous)) {
    noteOn(element).id = noteOn(previous).id;
  }
  previous = keyWatch.isOn ? element : undefined;
  previousPlace = place;
  return noteOn(element).id;
}

export function sample(markup: Markup, target: Target): Sample {
  let found = findFocus(markup);
  let leftTarget = false;
  if (!found.element && markup.focus.length === 0 && keyWatch.wasArrow) {
    learnMark(keyWatch.changes);
    found = findFocus(markup);
    leftTarget = keyWatch.changes.some(
      (change) => lostLearntMark(change.target) && isTarget(change.target, target, markup),
    );
  }
  const { element } = found;
  const text = element ? textOf(element) : '';
  const focus = element ? describe(element, text) : null;
  const content = element ? contentOf(element, text) : '';
  return {
    document: DOCUMENT,
    focus,
    warning: found.warning,
    node: element ? identify(element, `${focus?.path} ${content}`) : 0,
    content,
    beside: element && besideOf(element),
    isTarget: element !== undefined && isTarget(element, target, markup),
    leftTarget,
    keyArrived: keyWatch.hasArrived,
    domChanged: keyWatch.changes.length > 0,
  };
}
