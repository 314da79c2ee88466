// The one way to the disk. A record is named by its path below the home folder, and no part of that may be a link.
import { realpathSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import type * as z from 'zod';
import { UserError } from '../core/errors.ts';
import { readJsonIfSound, statOf } from '../core/files.ts';
import { homeFolder } from '../core/installation.ts';
import { describeLimit, LIMITS } from '../core/limits.ts';
import { asObject } from '../core/objects.ts';
import { namesIn } from '../servers/tasks/engine/store.ts';

/** A record that is not there, or that cannot be shown. */
export class NoRecord extends UserError {}

export function locate(name: string): { path: string; stats: Stats } | undefined {
  const given = join(homeFolder(), name);
  const stats = statOf(given);
  if (!stats || name.split(/[\\/]/).includes('..')) return undefined;
  try {
    const path = realpathSync.native(given);
    return path === join(realpathSync.native(homeFolder()), name) ? { path, stats } : undefined;
  } catch {
    return undefined;
  }
}

export function fileAt(name: string): ReturnType<typeof locate> {
  const found = locate(name);
  return found?.stats.isFile() ? found : undefined;
}

export function namesAt(name: string): string[] {
  const found = locate(name);
  return found ? namesIn(found.path) : [];
}

/** Throws `NoRecord`, saying why. */
export function readRecord<Shape extends z.ZodType>(name: string, shape: Shape): z.infer<Shape> {
  const file = fileAt(name);
  if (!file) throw new NoRecord(`${name} is missing.`);
  if (file.stats.size > LIMITS.jsonReport.max)
    throw new NoRecord(`${name} is larger than ${describeLimit(LIMITS.jsonReport)}.`);
  const stored = readJsonIfSound(file.path);
  const { data, success } = shape.safeParse(stored);
  if (success) return data;
  throw new NoRecord(`${name} ${Number(asObject(stored).version) > 1 ? 'is from a later release' : 'is damaged'}.`);
}

/** What `read` gives, or why there is no such record. */
export function attempt<Value>(read: () => Value): { value: Value } | { value?: undefined; problem: string } {
  try {
    return { value: read() };
  } catch (error) {
    if (error instanceof UserError) return { problem: error.message };
    throw error;
  }
}
