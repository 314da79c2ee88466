// Which words of a screen will be the same on the next run.
import { escapePattern } from '../../core/text.ts';

const MONEY = /\p{Sc}\s?\d[\d.,]*|\d[\d.,]*\s?(\p{Sc}|(USD|EUR|GBP|CHF|JPY)\b)/u;
const DAY_MS = 86_400_000;
const MONTH =
  '(Jan(uary)?|Feb(ruary)?|Mar(ch)?|Apr(il)?|May|June?|July?|Aug(ust)?|Sep(t|tember)?|Oct(ober)?|(Nov|Dec)(ember)?)';
const UNIT = '(sec(ond)?|min(ute)?|hour|day|week|month|year|moment)s?';
const TIMES = [
  String.raw`\b((in |about |less than )*(\d+|an?|a few|one) ${UNIT}( ago)?|${UNIT} ago|(last|next) ${UNIT})\b`,
  String.raw`\b([Jj]ust now|now|[Tt]oday|[Yy]esterday|[Tt]omorrow|(Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day)\b`,
  // Only after a number or alone, since "I am" and "PM tools" are no times.
  String.raw`(?<=\d\s)([AP]M|[ap]m)\b|^([AP]M|[ap]m)$`,
  String.raw`\b${MONTH}\b\.?(?= \d)|(?<=\d\.? )${MONTH}\b|\b(Mon|Tue|Wed|Thu|Fri|Sat|Sun),|\bGood (morning|afternoon|evening)\b`,
];
const PASSING = [
  ...TIMES,
  // A count, with the word whose ending follows it.
  String.raw`(?<![^\s(])\d+ \p{Ll}+(\(e?s\))?(?![\p{L}\d])`,
  // Any word with a digit: a clock, a date, a number or an id.
  String.raw`[^\s\0]*\d[^\s\0]*`,
].join('|');
/** A UUID, a hash, a long number, or a code such as ORD-7F3K2. */
const MADE_UP = /(?<![\w-])(?=[\w-]{0,64}\d)(\d{4,}|[\w-]{6,64})(?![\w-])/g;

export const isMoney = (text: string): boolean => MONEY.test(text);

/** The amount that a text is, with any unit: 2.5 for "2.50 h", "2,5" and "2:30". */
function amountOf(text: string): number | undefined {
  const [, whole, mark, part] =
    /^\p{Sc}?\s?(\d+(?:[, ]\d{3})*)(?:([.,:])(\d+))?\s?(?:[%\p{Sc}]|\p{L}{1,5})?$/u.exec(text) ?? [];
  if (whole === undefined) return undefined;
  const rest = mark === ':' ? Number(part) / 60 : Number(`0.${part ?? 0}`);
  return Number(whole.replace(/\D/g, '')) + rest;
}

/** The app shows the number that was typed in a way of its own. A bare whole number could be any count. */
export function respells(shown: string, typed: string): boolean {
  const amount = amountOf(typed);
  const isPlain = /^\d+( ?\p{L}+)?$/u.test(shown) || (shown.includes(':') && Number.isInteger(amount));
  return shown !== typed && !isPlain && Boolean(amount) && amountOf(shown) === amount;
}

/** The words in `text` that look as if a program had made them up. */
export const idsIn = (text: string): string[] => text.match(MADE_UP) ?? [];

/** It holds a time, a date or an id. A count or an amount does not make it so. */
export function isDated(text: string): boolean {
  return (
    idsIn(text).length > 0 || new RegExp([...TIMES, String.raw`\d:\d\d|\d[./-]\d+[./-]\d`].join('|'), 'u').test(text)
  );
}

/** It may be today's date or a time of day, such as a field holds by default. */
export function mayBeNow(text: string): boolean {
  const numbers = new Set(text.match(/\d+/g)?.map(Number));
  // The app's day may be another than this machine's.
  const days = [-1, 0, 1].map((ahead) => new Date(Date.now() + ahead * DAY_MS));
  const isDay = (day: Date): boolean =>
    numbers.has(day.getDate()) && (numbers.has(day.getFullYear()) || numbers.has(day.getFullYear() % 100));
  return days.some(isDay) || /^\d\d?:\d\d/.test(text);
}

/** Ids and classes that frameworks make up differ from build to build, or from load to load. */
export function looksGenerated(token: string): boolean {
  return /\d{2}|\d[a-z]+\d|[-_]\d+$|[:«]|^_r_|^_aria|^(css|sc|jsx|svelte|ember|radix|headlessui|react)[-_\d]/i.test(
    token,
  );
}

/** The parts of `text` between what changes from run to run. Prices last, and so does all that is `kept`. */
export function lastingParts(text: string, kept: readonly string[] = []): string[] {
  const held: string[] = [];
  const own = kept.filter((value) => text.includes(value)).sort((one, other) => other.length - one.length);
  const guarded = new RegExp(
    [...own.map((value) => `(?<!\\w)${escapePattern(value)}(?!\\w)`), MONEY.source].join('|'),
    'gu',
  );
  return text
    .replace(guarded, (found) => `\0${String.fromCodePoint(0xf0000 + held.push(found) - 1)}\0`)
    .replace(new RegExp(PASSING, 'gu'), '\n')
    .split('\n')
    .map((part) => part.replace(/\0(.)\0/gu, (_all, mark: string) => held[(mark.codePointAt(0) ?? 0) - 0xf0000] ?? ''))
    .map((part) => part.trim());
}

export const lasts = (text: string, kept?: readonly string[]): boolean => lastingParts(text, kept).length === 1;

/** The longest run of words that lasts, if it says anything. */
export function lastingPhrase(text: string, kept?: readonly string[]): string | undefined {
  const parts = lastingParts(text, kept);
  const [longest = ''] = parts
    .map((part) => (parts.length > 1 ? part.replace(/^[\s,.:;·|()#–-]+|[\s,:;·|(#–-]+$|(?<=^[^(]*)\)$/g, '') : part))
    .sort((one, other) => other.length - one.length);
  return /\p{L}{2}/u.test(longest) || isMoney(longest) ? longest : undefined;
}
