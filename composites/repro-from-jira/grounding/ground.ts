// Reads one step, or one result, on whichever surface understands all of it.
import { type Grounded, QUOTED, read, type Surface } from './phrases.ts';

export interface Piece extends Grounded {
  surface: Surface;
}

/** No sentence that we understand is this long, and patterns are slow on long ones. */
const LONGEST = 500;
const JOINT = new RegExp(`(?<=^|\\s)(?:${QUOTED})|([.;] (?:then )?|,? (?:and then|and|then) |, | -> | → |\\n)`, 'giu');
const SPACES = new RegExp(`(?<=^|\\s)(?:${QUOTED})|[^\\S\\n]+`, 'gu');
const DEMANDS = /^(verify|check|confirm|ensure|wait)\b|\b(should|must)\b/i;
const LEAD_IN = /^(?:(?:then|now|next|finally|and|please),? )+/i;
const CHECK_LEAD_IN = /^(?:observe|verify|check|confirm|notice|note|ensure|see) (?:that )?(?=.)/i;

function tidy(text: string): string {
  return text
    .replace(/\[attachment: [^[\]\n]*\]/g, '')
    .replace(SPACES, (found) => (found.trim() ? found : ' '))
    .trim()
    .replace(/[.!]$/, '');
}

function sentencesIn(text: string): string[] {
  const cuts = [...text.matchAll(JOINT)].filter(([, joint]) => joint !== undefined);
  const starts = [0, ...cuts.map(({ index, 0: joint }) => index + joint.length)];
  return starts.map((start, index) => tidy(text.slice(start, cuts[index]?.index))).filter(Boolean);
}

function readSentence(sentence: string, surfaces: readonly Surface[], onlyChecks: boolean): Piece | string | undefined {
  const plain = sentence.replace(LEAD_IN, '');
  for (const surface of surfaces) {
    const reading =
      (onlyChecks ? undefined : read(plain, surface.actions)) ??
      read(plain, surface.checks) ??
      read(plain.replace(CHECK_LEAD_IN, ''), surface.checks);
    if (typeof reading === 'string') return reading;
    const isDemand = (): boolean => DEMANDS.test(plain.replace(new RegExp(QUOTED, 'gu'), ''));
    if (reading) return { ...reading, surface, isObservation: reading.isCheck === true && !isDemand() };
  }
  return undefined;
}

/** All of `text` as steps, or the reason why it stays open. Half a step is never played. */
export function ground(text: string, surfaces: readonly Surface[], onlyChecks = false): Piece[] | string {
  const unknown = 'It is not a step that can be played as it is written.';
  if (text.length > LONGEST) return unknown;
  const whole = readSentence(tidy(text), surfaces, onlyChecks);
  if (whole) return typeof whole === 'string' ? whole : [whole];
  const readings = sentencesIn(tidy(text)).map((sentence) => readSentence(sentence, surfaces, onlyChecks));
  const pieces = readings.filter((reading) => typeof reading === 'object');
  if (pieces.length > 0 && pieces.length === readings.length) return pieces;
  return readings.find((reading) => typeof reading === 'string') ?? unknown;
}
