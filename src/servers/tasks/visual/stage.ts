import { join } from 'node:path';
import { UserError } from '../../../core/errors.ts';
import { writeFileAtomic } from '../../../core/files.ts';
import { TimeoutError } from '../../../core/waiting.ts';
import type { Rules } from './config/schema.ts';

/** A fault of the machine or the config, which no change to the project's code can mend. */
export class SetupError extends UserError {}

/** What all visual work on one project needs. */
export interface Stage {
  project: string;
  rules: Rules;
  env: Record<string, string>;
  signal: AbortSignal;
  progress(message: string): void;
}

/** Runs `work` with a signal that also aborts, with a `TimeoutError`, once the round's time is up. */
export async function withinRound<Value>(stage: Stage, work: (stage: Stage) => Promise<Value>): Promise<Value> {
  const { roundTimeoutMs } = stage.rules.limits;
  const late = new AbortController();
  const message = `The visual checks did not end within ${roundTimeoutMs} ms. Raise visual.limits.roundTimeoutMs.`;
  const timer = setTimeout(() => late.abort(new TimeoutError(message)), roundTimeoutMs);
  const signal = AbortSignal.any([stage.signal, late.signal]);
  return work({ ...stage, signal }).finally(() => clearTimeout(timer));
}

/** A folder of pictures with a limit on its size. */
export class Gallery {
  private used = 0;

  constructor(
    private readonly folder: string,
    private readonly mostBytes: number,
  ) {}

  save(name: string, bytes: Buffer): string {
    this.used += bytes.length;
    if (this.used > this.mostBytes) {
      throw new SetupError(`The pictures take more than ${this.mostBytes} bytes. Raise visual.limits.artifactBytes.`);
    }
    const path = join(this.folder, name);
    writeFileAtomic(path, bytes);
    return path;
  }
}
