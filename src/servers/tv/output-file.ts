import { randomBytes } from 'node:crypto';
import { closeSync, openSync, readSync } from 'node:fs';
import { join } from 'node:path';
import { messageOf, UserError } from '../../core/errors.ts';
import { statOf, writeFileAtomic } from '../../core/files.ts';
import { artifactsFolder } from '../../core/installation.ts';

export interface FileKind {
  /** Such as `png`. */
  extension: string;
  /** Fits the first bytes of such a file, read as Latin-1. */
  start: RegExp;
}

function startOf(path: string): string {
  const file = openSync(path, 'r');
  try {
    const bytes = Buffer.alloc(256);
    return bytes.toString('latin1', 0, readSync(file, bytes));
  } finally {
    closeSync(file);
  }
}

/** Where a tool's file goes: `given`, unless that holds a file of another kind, or else the artifacts folder. */
export function outputPath(given: string | undefined, device: string, { extension, start }: FileKind): string {
  if (given === undefined) {
    const time = new Date().toISOString().replace(/\D/g, '').slice(0, 14);
    return join(
      artifactsFolder(),
      'tv',
      `${device.replace(/[^\w-]/g, '_')}-${time}-${randomBytes(3).toString('hex')}.${extension}`,
    );
  }
  const stats = statOf(given);
  if (stats && !(stats.isFile() && (stats.size === 0 || start.test(startOf(given))))) {
    throw new UserError(
      `${given} exists and is not a .${extension} file, so it is not overwritten. Give another path.`,
    );
  }
  return given;
}

export function cannotWrite(path: string, error: unknown): UserError {
  return new UserError(`${path} cannot be written (${messageOf(error)}). Give another path.`);
}

export function writeOutput(path: string, content: string | Uint8Array, mode = 0o644): void {
  try {
    writeFileAtomic(path, content, mode);
  } catch (error) {
    throw cannotWrite(path, error);
  }
}
