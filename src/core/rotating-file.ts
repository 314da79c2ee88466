import { closeSync, fstatSync, mkdirSync, openSync, renameSync, writeSync } from 'node:fs';
import { dirname } from 'node:path';
import { statOf } from './files.ts';
import { MB } from './limits.ts';

const ROTATE_AT = 10 * MB;
const OLD_FILES_KEPT = 5;
const RECHECK_MS = 1000;

/** An append-only file that several processes share. When full it becomes `<path>.1`, and the oldest is dropped. */
export class RotatingFile {
  private descriptor: number | undefined;
  private size = 0;
  private checkedAt = 0;
  private failed = false;

  constructor(
    private readonly path: string,
    private readonly onFirstFailure: (error: unknown) => void,
  ) {}

  append(text: string): void {
    try {
      const descriptor = this.open();
      this.size += writeSync(descriptor, text);
    } catch (error) {
      if (!this.failed) this.onFirstFailure(error);
      this.failed = true;
    }
  }

  private open(): number {
    if (this.descriptor !== undefined) {
      if (this.size < ROTATE_AT && Date.now() - this.checkedAt < RECHECK_MS) return this.descriptor;
      // Another process may have filled or rotated the file, so it is opened anew by name.
      closeSync(this.descriptor);
      this.descriptor = undefined;
    }
    mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
    if ((statOf(this.path)?.size ?? 0) >= ROTATE_AT) this.rotate();
    this.descriptor = openSync(this.path, 'a', 0o600);
    this.size = fstatSync(this.descriptor).size;
    this.checkedAt = Date.now();
    return this.descriptor;
  }

  private rotate(): void {
    for (let age = OLD_FILES_KEPT - 1; age >= 0; age--) {
      try {
        renameSync(age === 0 ? this.path : `${this.path}.${age}`, `${this.path}.${age + 1}`);
      } catch {
        // There is no file of that age yet, or another process has just moved it.
      }
    }
  }
}
