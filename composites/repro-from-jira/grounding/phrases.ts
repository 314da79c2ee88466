// The sentences that we act on. A pattern must fit the whole of one, so that no word of it is passed over.
import type { JsonObject } from '../../../src/core/objects.ts';

export interface Grounded {
  steps: JsonObject[];
  /** Its last step checks, and does not act. */
  isCheck?: boolean;
  /** The check only says what is seen, which in a bug report is often the bug. */
  isObservation?: boolean;
  /** The check is wider than the sentence: it looks at the whole page, where the sentence names a part. */
  isLoose?: boolean;
  /** It opens the app afresh. */
  isStart?: boolean;
  /** A password in its steps, and the variable that stands for it in a case. */
  secret?: { value: string; variable: string };
}

/** Text is the reason why a sentence that was understood stays open. */
export type Reading = Grounded | string | undefined;
export type Groups = Record<string, string | undefined>;
type Rule = [pattern: RegExp, read: (groups: Groups) => Reading];

/** A browser or a TV. */
export interface Surface {
  kind: 'browser' | 'tv';
  start: JsonObject;
  actions: Rule[];
  checks: Rule[];
}

export const QUOTED = /"[^"]+"|“[^”]+”|'[^']+'|‘[^’]+’|«[^»]+»|`[^`]+`/.source;
export const TIMES = String.raw`(?: (?<times>once|twice|(?:\d{1,2}|two|three|four|five|six|seven|eight|nine|ten) times|[x×] ?\d{1,2}|\d{1,2}x))?`;
const NUMBER_WORDS = ['zero', 'once', 'tw', 'three', 'four', 'five', 'six', 'seven', 'eight', 'nine', 'ten'];
/** Words that make a name a description: "Edit in the second row", "Save or Cancel". */
const DESCRIBES =
  /\b(and|or|then|if|when|until|while|with|without|after|before|again|twice|times|first|second|third|last|next to|any|each|some|other|same|random|quickly|of|for|from|under|near|(in|on|at|to) the|to (confirm|continue|proceed|submit|save|close|open))\b|[,;:()>→|]|\. /i;
const NEGATES =
  /\b(no|not|never|nothing|neither|only|if|when|unless|until|after|before|and|or|but|instead|still)\b|n't/i;

export const rule = (pattern: string, read: Rule[1]): Rule => [new RegExp(`^(?:${pattern})$`, 'iu'), read];

export function isQuoted(text: string): boolean {
  return new RegExp(`^(?:${QUOTED})$`, 'u').test(text);
}

export function unquoted(text: string): string {
  return isQuoted(text) ? text.slice(1, -1) : text;
}

/** A label, if `text` is surely one: quoted, or a few words that are capitalised or stand before a noun such as "button". */
export function labelIn(text = '', hasNoun = false): string | undefined {
  if (isQuoted(text)) return unquoted(text).trim() || undefined;
  const isPlain =
    text.split(' ').length <= 4 && !DESCRIBES.test(text) && !/["“”`]|^(an?|my|your|this|that|it)\b/i.test(text);
  return text && isPlain && (hasNoun || !/^\p{Ll}/u.test(text)) ? text : undefined;
}

export function countIn(times = 'once'): number {
  const digits = /\d+/.exec(times)?.[0];
  return digits ? Number(digits) : NUMBER_WORDS.findIndex((word) => times.toLowerCase().startsWith(word));
}

export function read(sentence: string, rules: readonly Rule[]): Reading {
  for (const [pattern, use] of rules) {
    const match = pattern.exec(sentence);
    const reading = match && use(match.groups ?? {});
    if (reading) return reading;
  }
  return undefined;
}

export const WAIT: Rule = rule(
  String.raw`wait (?:for )?(?<seconds>\d{1,3}(?:\.\d+)?) ?(?:s|secs?|seconds?)`,
  ({ seconds }) => ({
    steps: [{ sleep: Math.round(Number(seconds) * 1000) }],
  }),
);

/** Sentences that say that a quoted text is on the screen, or is not. */
export function textRules(check: (text: string, isShown: boolean) => JsonObject | undefined): Rule[] {
  const noun =
    '(?:(?:an?|the) )?(?:(?:error|success|confirmation|warning) )?(?:(?:message|text|error|toast|banner|heading|title|label|alert|confirmation|dialog):? )?';
  const text = `${noun}(?<text>${QUOTED})(?: (?:message|text|error|toast|banner|heading))?`;
  const where = '(?: on (?:the )?(?:page|screen))?';
  const not = "(?<not> not|n't| never| no longer)?";
  const use =
    (isShown: boolean): Rule[1] =>
    ({ text: quoted = '', not: negation, subject = '' }) => {
      const step =
        NEGATES.test(subject) || !unquoted(quoted).trim() ? undefined : check(unquoted(quoted), isShown === !negation);
      const isLoose = !/^((the )?(page|screen|app|user) ?|I |you |we |it |)$/i.test(subject);
      return step && { steps: [step], isCheck: true, isLoose };
    };
  return [
    rule(`${text} (?:is|should|must|does)${not}(?: be)? (?:shown|displayed|visible|appear)${where}`, use(true)),
    rule(`${text} appears${where}`, use(true)),
    rule(`${text} (?:should )?(?:disappears?|is gone|is hidden)`, use(false)),
    rule(
      `(?<subject>(?:[\\p{L}-]+ ){0,4}?)(?:(?:should|must|does|do)${not} )?(?:shows?|displays?|says?|reads?|sees?):? ${text}${where}`,
      use(true),
    ),
    rule(`wait (?:for|until) ${text}(?: (?:appears|to appear|is shown|is visible))?`, use(true)),
  ];
}
