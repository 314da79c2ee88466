import { randomUUID } from 'node:crypto';
import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync, type Stats, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { parseJson } from './json.ts';

/** Undefined for anything that cannot be looked at, whatever the reason. */
export function statOf(path: string): Stats | undefined {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Empty for what is no folder. */
export const namesIn = (folder: string): string[] => (statOf(folder)?.isDirectory() ? readdirSync(folder) : []);

export const NO_FILE = 'none';

/** Changes whenever a file is written or replaced, and when a file or folder is created or removed. */
export function stampOf(path: string): string {
  const stats = statOf(path);
  return stats?.isFile() ? `${stats.size}:${stats.mtimeMs}:${stats.ctimeMs}` : stats ? 'folder' : NO_FILE;
}

/** Readers see the old content or the new, never a part. Only the user can read the file. */
export function writeFileAtomic(path: string, content: string | Uint8Array, mode = 0o600): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const draft = `${path}.${randomUUID()}.tmp`;
  try {
    writeFileSync(draft, content, { mode });
    renameSync(draft, path);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  }
}

/** Reads JSON that a program wrote and that we can do without. Undefined if it is missing or damaged. */
export function readJsonIfSound(path: string): unknown {
  try {
    return parseJson(readFileSync(path, 'utf8'));
  } catch {
    return undefined;
  }
}
