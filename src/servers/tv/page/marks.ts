// How an app with no profile shows its focus.
import { all, classesOf, words } from './elements.ts';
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

let learnt: string | undefined;
let leftId = 0;

export function markedByName(scope: Scope): Element[] {
  const isMark = (name: string): boolean => name === learnt || (FOCUS_WORD.test(name) && !NEGATED.test(name));
  return all(learnt ? `[class*="ocus"], .${learnt}` : '[class*="ocus"]', scope).filter((element) =>
    classesOf(element).some(isMark),
  );
}

/** A class that one element lost and one other gained in answer to an arrow key, and that no other has, is the mark. */
export function learnMark(changes: MutationRecord[]): void {
  const classChanges = changes.filter((change) => change.attributeName === 'class');
  classChanges.forEach((loss) => {
    words(loss.oldValue).forEach((name) => {
      if (learnt || !/^[a-z_][\w-]*$/i.test(name)) return;
      const holders = all(`.${name}`);
      const isGain = (gain: MutationRecord): boolean =>
        gain.target === holders[0] && words(gain.oldValue).indexOf(name) < 0;
      if (holders.length !== 1 || holders[0] === loss.target || !classChanges.some(isGain)) return;
      learnt = name;
      leftId = noteOn(loss.target).id;
    });
  });
}

/** Whether this is the element from which the learnt mark was seen to move. */
export function lostLearntMark(element: Element): boolean {
  return leftId !== 0 && noteOn(element).id === leftId;
}
