import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { glob } from 'tinyglobby';
import { UserError } from '../../../core/errors.ts';
import { statOf } from '../../../core/files.ts';
import { LIMITS, LimitError } from '../../../core/limits.ts';
import { isInside, realPath } from '../../../core/paths.ts';
import { quote } from '../../../core/text.ts';

export const hashOf = (bytes: Buffer | string): string => createHash('sha256').update(bytes).digest('hex');

/** The real place of `path`, which no link may lead out of the project. */
export function inProject(project: string, path: string): string {
  const real = realPath(join(project, path));
  if (!isInside(project, real))
    throw new UserError(`${quote(path)} leads out of the project. Put the files inside it.`);
  return real;
}

/** Undefined for what is no file, or too large to be a picture. */
export function bytesAt(path: string): Buffer | undefined {
  const stats = statOf(path);
  return stats?.isFile() && stats.size <= LIMITS.imageFile.max ? readFileSync(path) : undefined;
}

export function hashAt(path: string): string | undefined {
  const bytes = bytesAt(path);
  return bytes && hashOf(bytes);
}

/** The files that paths and globs name. One that names none is an error; one that starts with `!` leaves files out. */
export async function filesMatching(project: string, patterns: string[]): Promise<string[]> {
  const ignore = ['**/node_modules/**', ...patterns.filter((one) => one.startsWith('!')).map((one) => one.slice(1))];
  const files = new Set<string>();
  for (const pattern of patterns.filter((one) => !one.startsWith('!'))) {
    const isFile = statOf(join(project, pattern))?.isFile();
    const found = isFile ? [pattern] : await glob(pattern, { cwd: project, ignore });
    if (found.length === 0) throw new UserError(`No file matches ${quote(pattern)}.`);
    for (const file of found.sort()) files.add(file);
  }
  if (files.size === 0) throw new UserError('Its files only leave out, and name none.');
  if (files.size > LIMITS.visualFiles.max) throw new LimitError(LIMITS.visualFiles, 'This rule', 'Narrow its globs.');
  return [...files];
}
