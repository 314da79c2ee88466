import { createHash } from 'node:crypto';
import { distance } from 'fastest-levenshtein';

/** The candidate that `word` most likely misspells, if any is close. */
export function nearest(word: string, candidates: Iterable<string>): string | undefined {
  const plain = (text: string): string => text.slice(0, 200).toLowerCase().replace(/[-_ ]/g, '');
  const wanted = plain(word);
  let best: string | undefined;
  let bestDistance = Math.max(2, Math.floor(wanted.length / 3)) + 1;
  for (const candidate of candidates) {
    const gap = distance(wanted, plain(candidate));
    if (gap < bestDistance) [best, bestDistance] = [candidate, gap];
  }
  return best;
}

/** ` Did you mean "x"?`, or nothing. */
export function didYouMean(word: string, candidates: Iterable<string>): string {
  const match = nearest(word, candidates);
  return match === undefined ? '' : ` Did you mean "${match}"?`;
}

export function shorten(text: string, max: number): string {
  return text.length <= max ? text : `${text.slice(0, max - 1)}…`;
}

/** Outside text, quoted and cut for use inside a message. */
export function quote(text: string): string {
  return JSON.stringify(shorten(text, 300));
}

export function digest(text: string | Buffer, length: number): string {
  return createHash('sha256').update(text).digest('hex').slice(0, length);
}

/** The lower-case words of a name in snake, kebab or camel case. */
export function wordsOf(name: string): string[] {
  return name
    .replace(/([a-z\d])([A-Z])|([A-Z])(?=[A-Z][a-z])/g, '$1$3 $2')
    .toLowerCase()
    .split(/[^a-z\d]+/)
    .filter(Boolean);
}

/** One word of a command that a person will paste into a shell. */
export function shellWord(word: string): string {
  if (process.platform === 'win32') return /^[\w@+=:,./\\-]+$/.test(word) ? word : `"${word}"`;
  return posixWord(word);
}

export function posixWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}

/** At most `max` of `lines`, and one that counts the rest. */
export function shortenList(lines: readonly string[], max: number): string[] {
  return [...lines.slice(0, max), ...(lines.length > max ? [`… and ${lines.length - max} more`] : [])];
}

/** The source of a pattern that matches `text` itself. */
export function escapePattern(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
}

/** A part of a URL, decoded. A lone % means that it was not encoded. */
export function percentDecoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
