// Config fields that only one in-process server takes.
import type * as z from 'zod';
import type { ServerSettings } from '../core/in-process-server.ts';
import type { JsonObject } from '../core/objects.ts';
import { DATABASE_OPTIONS } from '../servers/db/options.ts';
import { TASKS_OPTIONS } from '../servers/tasks/options.ts';
import { devicesFileOf, TV_OPTIONS } from '../servers/tv/options.ts';
import type { MergedServer } from './merge.ts';
import type { ServerPlan } from './plan.ts';

/** By catalog key. Each shape comes from its server's `options.ts`, which is read at every start and so stays light. */
const SERVER_OPTIONS: Record<string, Record<string, z.ZodOptional>> = {
  postgres: DATABASE_OPTIONS,
  mysql: DATABASE_OPTIONS,
  tv: TV_OPTIONS,
  tasks: TASKS_OPTIONS,
};

/** Typed as empty, since only the server that owns a field reads it. */
export const OPTION_FIELDS: Record<never, never> = Object.assign({}, ...Object.values(SERVER_OPTIONS));

export function refuseForeignOptions({ key, origins }: MergedServer, use: string | undefined): void {
  for (const [owner, shape] of Object.entries(SERVER_OPTIONS)) {
    const foreign = Object.keys(shape).find((field) => origins.has(field) && !SERVER_OPTIONS[use ?? '']?.[field]);
    if (foreign) throw origins.get(foreign)?.error(key, foreign, `only the "${owner}" server takes this field.`);
  }
}

export function optionsOf({ origins }: MergedServer, fields: JsonObject, use: string): ServerSettings['options'] {
  const entries = Object.keys(SERVER_OPTIONS[use] ?? {}).flatMap((field) => {
    const origin = origins.get(field);
    return origin ? [[field, { value: fields[field], folder: origin.folder }]] : [];
  });
  return Object.fromEntries(entries);
}

/** Files that are config as much as ours is: a TV's entry names a program to run. */
export function configFilesOf({ launch }: ServerPlan): string[] {
  const file = launch.kind === 'in-process' && launch.name === 'tv' ? devicesFileOf(launch) : undefined;
  return file === undefined ? [] : [file];
}
