// A `picture` step: the screen against a baseline that a person has approved.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { statOf } from '../core/files.ts';
import { ownCommand } from '../core/installation.ts';
import { shownPath } from '../core/paths.ts';
import { digest, quote } from '../core/text.ts';
import type { Judgement } from '../store/run-result.ts';
import { compare, describeRegions, isSameSize, regionsOf } from '../visual/compare.ts';
import { decodePng, encodePng, SCREEN_LIMITS } from '../visual/images/decode.ts';
import { COLOUR_THRESHOLD, hasMask, isSwallowed, maskedInBoth } from '../visual/masks.ts';
import { type CaseSource, nameFromFile } from './source.ts';

const REGIONS_NAMED = 3;

/** By the name under which each is kept as evidence. `approve` looks for `actual`. */
export type Pictures = Partial<Record<'expected' | 'actual' | 'difference', Buffer>>;

/** Names that differ only in what a file's name cannot hold stay apart. */
function fileNameOf(name: string): string {
  const plain = name.replace(/[^\p{L}\p{N}_ -]+/gu, '-');
  return plain === name ? name : `${plain}-${digest(name, 6)}`;
}

/** `look` tells a device or a system, since each draws in its own way. */
export function baselinePath(
  { file, folder, name }: CaseSource,
  picture: string,
  look: string,
  project: string,
): string {
  const owner = fileNameOf(file ? nameFromFile(file) : name);
  return join(folder ?? join(project, 'cases'), 'baselines', owner, `${fileNameOf(picture)}.${fileNameOf(look)}.png`);
}

export function judgePicture(
  png: Buffer,
  path: string,
  maxDiffRatio: number,
  project: string,
): Judgement & { pictures?: Pictures } {
  const actual = decodePng(png, SCREEN_LIMITS);
  if (isSwallowed(actual))
    return {
      verdict: 'error',
      message: 'The masks cover the picture, and leave nothing to compare. Mask only what changes.',
    };
  const result = { baseline: shownPath(path, project) };
  const cure = `Look at the picture "actual". If it is right, run: ${ownCommand('approve')}`;
  if (!statOf(path)) {
    const message = `There is no baseline ${quote(result.baseline)} yet. ${cure}`;
    return { verdict: 'error', result, message, pictures: { actual: png } };
  }
  const approved = readFileSync(path);
  const expected = decodePng(approved, SCREEN_LIMITS);
  const isSame = isSameSize(expected, actual);
  const masked = isSame && hasMask(actual) ? maskedInBoth(expected, actual) : undefined;
  const difference = compare(expected, actual, COLOUR_THRESHOLD, masked);
  if (isSame && difference.diffRatio <= maxDiffRatio) return { verdict: 'passed', result };
  const seen = isSame
    ? `${difference.diffPixels} pixels differ: ${describeRegions(regionsOf(difference).slice(0, REGIONS_NAMED))}`
    : `it is ${actual.width}×${actual.height} px, and the baseline ${expected.width}×${expected.height} px`;
  return {
    verdict: 'failed',
    result,
    message: `Expected the picture to match ${quote(result.baseline)}; ${seen}. ${cure}`,
    pictures: { expected: approved, actual: png, difference: encodePng(difference.picture) },
  };
}
