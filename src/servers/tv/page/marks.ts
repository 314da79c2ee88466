// How an app with no profile shows its focus.
import { all, classesOf, matches, words } from './elements.ts';
import { noteOn } from './notes.ts';

export const USUAL_MARKS = [
  '.focused',
  '._focused',
  '._active',
  '.is-focused',
  '.focus',
  '[data-focused="true"]',
  '[data-focused=""]',
  '[data-focus="true"]',
  '[focused="true"]',
  '[focused=""]',
  '[blits-hasFocus="true"]',
];

/** `tile--focused`, `Tile_focused__x1`, `isFocused`; not `unfocused`, `focusable` or `has-focused-child`. */
const FOCUS_WORD = /(^|[-_])[fF]ocus(ed)?(_|$)|[a-z]Focus(ed)?(_|$)/;
const NEGATED = /(un|not?|last|was|prev|auto|can)[-_]*focus/i;

/** Words for the current item of a list, which may or may not be the focus. */
export const CHOSEN = /(^|[-_])(sel(ected)?|active|cur(rent)?|highlight(ed)?|hover(ed)?|focus(ed)?)(_|$)/i;
const SET_VALUE = /^(|true|1|yes|on|focus(ed)?|active|selected|current)$/i;

/** A selector. */
let learnt: string | undefined;
let leftId = 0;

export function markedByName(scope: Scope): Element[] {
  const isMark = (name: string): boolean => FOCUS_WORD.test(name) && !NEGATED.test(name);
  return all(learnt ? `[class*="ocus"], ${learnt}` : '[class*="ocus"]', scope).filter(
    (element) => classesOf(element).some(isMark) || (learnt !== undefined && matches(element, learnt)),
  );
}

/** Selectors for what the changed attribute was before. */
function marksBefore({ attributeName: name, oldValue }: MutationRecord): string[] {
  const isPlain = (word: string): boolean => /^[a-z_][\w-]*$/i.test(word);
  if (name === 'class')
    return words(oldValue)
      .filter(isPlain)
      .map((word) => `.${word}`);
  const wasSet = name && name !== 'style' && isPlain(name) && oldValue !== null && SET_VALUE.test(oldValue);
  return wasSet ? [`[${name}="${oldValue}"]`] : [];
}

/** What one element lost and one other gained in answer to an arrow key, and no other has, is the mark. */
export function learnMark(changes: MutationRecord[]): void {
  const learnFrom = (isLikely: (mark: string) => boolean): void =>
    changes.forEach((loss) => {
      marksBefore(loss).forEach((mark) => {
        if (learnt || !isLikely(mark)) return;
        const holders = all(mark);
        const isGain = (gain: MutationRecord): boolean =>
          gain.target === holders[0] &&
          gain.attributeName === loss.attributeName &&
          marksBefore(gain).indexOf(mark) < 0;
        if (holders.length !== 1 || holders[0] === loss.target || !changes.some(isGain)) return;
        learnt = mark;
        leftId = noteOn(loss.target).id;
      });
    });
  // A carousel moves `prev` and `next` along with `current`.
  learnFrom((mark) => CHOSEN.test(mark.slice(1).split('=')[0] ?? ''));
  learnFrom((mark) => !/prev|next|before|after/i.test(mark));
}

/** Whether this is the element from which the learnt mark was seen to move. */
export function lostLearntMark(element: Element): boolean {
  return leftId !== 0 && noteOn(element).id === leftId;
}
