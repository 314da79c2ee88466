// From the server's own text to JSON that no client can round.
import { parseJson } from '../../core/json.ts';

/** A number while a double holds it, else its digits as text. */
export function integer(text: string): number | string {
  return Number.isSafeInteger(Number(text)) ? Number(text) : text;
}

/** `NaN` and `Infinity` stay text, which JSON would turn into null. */
export function float(text: string): number | string {
  return Number.isFinite(Number(text)) ? Number(text) : text;
}

/** A document that is nested too deeply, or is not valid, stays text. */
export function json(text: string): unknown {
  try {
    return parseJson(text);
  } catch {
    return text;
  }
}
