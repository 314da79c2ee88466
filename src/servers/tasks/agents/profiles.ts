// The agents that a task can go to: shipped profiles, then the home folder's, then the config's.
import { join } from 'node:path';
import * as z from 'zod';
import { UserError } from '../../../core/errors.ts';
import { statOf } from '../../../core/files.ts';
import { homeFolder } from '../../../core/installation.ts';
import { JsonDocument } from '../../../core/json-document.ts';
import { LIMITS } from '../../../core/limits.ts';
import { asObject, isObject, type JsonObject, mapValues } from '../../../core/objects.ts';
import { resolveWritten } from '../../../core/paths.ts';
import { findProgram } from '../../../core/processes/environment.ts';
import { didYouMean, quote } from '../../../core/text.ts';
import { readTextFile } from '../../../core/text-file.ts';
import {
  AGENT_OPTIONS,
  type AgentOption,
  type ProfileFields,
  profileSchema,
  profilesSchema,
  word,
} from '../options.ts';
import type { Settings } from '../settings.ts';
import { ALIASES, SHIPPED_PROFILES } from './shipped.ts';

export interface Profile extends ProfileFields {
  id: string;
  driver: NonNullable<ProfileFields['driver']>;
  tested: 'run' | 'documented' | 'yours';
}

export type AgentOptions = { [Name in AgentOption]?: string | number | boolean | undefined };
type Layer = Record<string, ProfileFields>;

/** tianshu-mcp's profiles have these, which change nothing about how a command line is run here. */
const IDLE_FIELDS = ['id', 'type', 'status', 'killTree', 'note', 'authNote', 'executableDiscovery'];
/** Its ways of saying that a field is not set. */
const UNSET: JsonObject = { command: null, displayName: '', cwd: 'task' };

function withoutIdleFields(profile: unknown): unknown {
  if (!isObject(profile)) return profile;
  const isIdle = ([name, value]: [string, unknown]): boolean => IDLE_FIELDS.includes(name) || UNSET[name] === value;
  return Object.fromEntries(Object.entries(profile).filter((field) => !isIdle(field)));
}

const wrappedSchema = z.strictObject({
  version: z.literal(1).optional(),
  profiles: z.record(word, z.preprocess(withoutIdleFields, profileSchema)),
});

function located(layer: Layer, folder: string): Layer {
  const place = (program: string | undefined): string | undefined =>
    program && /[\\/]/.test(program) ? resolveWritten(folder, program) : program;
  return mapValues(layer, ({ command, gui, ...rest }) => ({
    ...rest,
    ...(command && { command: place(command) }),
    ...(gui && { gui: { ...gui, exePath: place(gui.exePath) } }),
  }));
}

function homeLayer(): Layer {
  const path = join(homeFolder(), 'agent-profiles.json');
  if (!statOf(path)) return {};
  const document = new JsonDocument(readTextFile(path, LIMITS.configFile), path);
  if (document.value === undefined) return {};
  const isWrapped = 'profiles' in asObject(document.value);
  return located(isWrapped ? document.read(wrappedSchema).profiles : document.read(profilesSchema), homeFolder());
}

export function loadProfiles({ profiles, profilesFolder }: Settings): Map<string, Profile> {
  const all = new Map<string, Profile>(
    Object.entries(SHIPPED_PROFILES).map(([id, fields]) => [id, { id, driver: 'spawn', ...fields }]),
  );
  for (const [id, fields] of [homeLayer(), located(profiles ?? {}, profilesFolder)].flatMap(Object.entries) as [
    string,
    ProfileFields,
  ][]) {
    const earlier = all.get(id);
    // The rest of a profile describes its command line, and would not fit another one.
    const isNew = !earlier || fields.argsTemplate !== undefined || (fields.driver ?? earlier.driver) !== earlier.driver;
    const base: Profile = isNew
      ? { id, driver: earlier?.driver ?? 'spawn', command: earlier?.command, tested: 'yours' }
      : earlier;
    all.set(id, { ...base, ...fields });
  }
  return all;
}

/** The program's path, if it is on this machine. */
export function installedAt({ driver, command, gui }: Profile): string | undefined {
  const program = driver === 'gui' ? (gui?.exePath ?? command) : command;
  const path = program === undefined ? undefined : findProgram(program);
  // Every Unix has an `od`, which dumps files in octal.
  return path && /^(\/usr)?\/bin\/od$/.test(path) ? undefined : path;
}

export function chooseProfile(settings: Settings, agentId = settings.defaultAgent): Profile {
  const all = loadProfiles(settings);
  if (agentId === undefined) {
    const own = [...all.values()].filter(({ tested }) => tested === 'yours');
    const candidates = own.length > 0 ? own : [...all.values()].filter(installedAt);
    if (candidates.length === 1) return candidates[0] as Profile;
    const ids = candidates.map(({ id }) => id).join(', ');
    throw new UserError(
      ids
        ? `Say which agent in agentId: ${ids}.`
        : 'No known coding agent is installed. Install one, or add a profile.',
    );
  }
  const profile = all.get(agentId) ?? all.get(ALIASES[agentId] ?? '');
  if (!profile) {
    throw new UserError(
      `There is no agent ${quote(agentId)}.${didYouMean(agentId, all.keys())} Known: ${[...all.keys()].join(', ')}.`,
    );
  }
  if (profile.driver === 'gui' ? !profile.gui : !profile.command) {
    throw new UserError(
      `The profile ${quote(profile.id)} has no "${profile.driver === 'gui' ? 'gui' : 'command'}". Add it.`,
    );
  }
  return profile;
}

/** The arguments for the options that were given. Throws for one that the profile does not take. */
export function optionArguments({ id, optionArgs = {} }: Profile, options: AgentOptions): string[] {
  return AGENT_OPTIONS.flatMap((name) => {
    const value = options[name];
    if (value === undefined) return [];
    const template = optionArgs[name];
    if (!template) {
      throw new UserError(
        `The agent ${quote(id)} does not take ${name}. Leave it out, or add optionArgs.${name} to the profile.`,
      );
    }
    const isSwitch = !template.some((arg) => arg.includes('<value>'));
    return isSwitch && value === false ? [] : template.map((arg) => arg.replaceAll('<value>', () => String(value)));
  });
}
