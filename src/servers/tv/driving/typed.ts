// Whether the screen shows what was typed. The typing tool and the recorder judge by the same rule.
import type { Screen } from '../recording/timeline.ts';

export const SPACE_KEYS = /^(space|space ?bar|[␣⎵⌴]+|espace|espacio|espaço|spazio|leerzeichen|leertaste|пробел)$/i;

const SHIFT_KEYS = /^(shift|caps( ?lock)?|[⇧⇪⬆]\ufe0f?|maj|umschalt|mayús)$/i;

/** A screen with this many keys of one character shows a keyboard or a keypad. */
const FEWEST_KEYS = 9;

/** Without the cursor, and what an app adds or changes to format it. */
export const plain = (text: string): string => text.toLowerCase().replace(/[\s|_-]+/g, '');

const textsOf = ({ blocks, entry }: Screen): string[] =>
  [...entry.values, ...blocks.map(({ text }) => text)].map(plain);

export function keysOn({ blocks }: Screen): string[] {
  const keys = new Set(
    blocks.flatMap(({ text, isFrame }) => (!isFrame && [...text].length === 1 ? text.toLowerCase() : [])),
  );
  return keys.size >= FEWEST_KEYS ? [...keys] : [];
}

/** A keyboard without one has a single case, which the app chooses. */
export const shiftKeyOn = ({ blocks }: Screen): string | undefined =>
  blocks.find(({ text }) => SHIFT_KEYS.test(text))?.text;

export function showsCapitals({ blocks }: Screen): boolean {
  const countOf = (letter: RegExp): number => blocks.filter(({ text }) => letter.test(text)).length;
  return countOf(/^\p{Lu}$/u) > countOf(/^\p{Ll}$/u);
}

/** The value of a field is as it was typed, whereas a style can change the case of a text. */
export const showsCase = ({ entry }: Screen, typed: string): boolean =>
  entry.values.every((value) => !value.toLowerCase().endsWith(typed.toLowerCase()) || value.endsWith(typed));

export function showsText(before: Screen, after: Screen, typed: string): boolean {
  const [had, has, wanted] = [textsOf(before), textsOf(after), plain(typed)];
  const countOf = (texts: string[], text: string): number => texts.filter((one) => one === text).length;
  const hasCome = (text: string, times = 1): boolean => countOf(has, text) >= countOf(had, text) + times;
  if (wanted === '' || ['', ...had].some((start) => hasCome(start + wanted))) return true;
  // A code can have a box for each character.
  return [...wanted].every((character, _at, all) => hasCome(character, countOf(all, character)));
}

export const showsMask = (before: Screen, after: Screen, length: number): boolean =>
  after.entry.masks >= before.entry.masks + length;
