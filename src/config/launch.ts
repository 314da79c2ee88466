import { isAbsolute, resolve } from 'node:path';
import { UserError } from '../core/errors.ts';
import { statOf } from '../core/files.ts';
import type { ServerOptions } from '../core/in-process-server.ts';
import { expandTilde, resolveWritten } from '../core/paths.ts';
import { hasSpec, neededVariables } from './catalog.ts';
import type { CatalogEntry } from './catalog-entry.ts';
import { catalogArgs, catalogEnvironment } from './catalog-launch.ts';
import type { MergedServer } from './merge.ts';
import { npxFolder, packageCommand } from './packages.ts';
import type { GivenFile, Launch, ProcessLaunch } from './plan.ts';
import type { Policy } from './policy.ts';
import { remoteLaunch } from './remote-launch.ts';
import type { ServerFields } from './schema.ts';
import { optionsOf } from './server-options.ts';

export interface LaunchInput {
  server: MergedServer;
  /** With variables expanded. */
  fields: ServerFields;
  use: string | undefined;
  entry: CatalogEntry | undefined;
  policy: Policy;
  options: ServerOptions | undefined;
  project: string;
}

const CODE_FILE = /\.([cm]?[jt]s|py|rb|sh|jar|exe|cmd)$/i;
const OUTPUT_FLAG = /^--?(o\b|[\w-]*(out|report|log|cache|state|save))/i;
const OUTPUT_FILE = /\.(log|pid|lock|jsonl|ndjson|db|sqlite3?|duckdb)$/i;

/** The part of an argument that could be a file's path: `spec.json` of `--spec=spec.json`. */
function pathLike(word: string): string[] {
  const value = word.replace(/^--?[\w-]+=/, '');
  return value.length < 1024 && /[\\/]|\.\w+$/.test(value) && !/^-|:\/\/|[\n\0]/.test(value) ? [value] : [];
}

function givenFiles(words: string[], cwd: string): GivenFile[] {
  const isOutput = (word: string, index: number): boolean =>
    OUTPUT_FLAG.test(word) || OUTPUT_FLAG.test(words[index - 1]?.replace(/.*=.*/s, '') ?? '');
  const paths = new Set(
    words
      .filter((word, index) => !isOutput(word, index))
      .flatMap(pathLike)
      .map((word) => resolve(cwd, word)),
  );
  return [...paths]
    .filter((path) => !OUTPUT_FILE.test(path))
    .map((path) => ({ path, kind: CODE_FILE.test(path) ? 'code' : 'data' }));
}

/** A child runs beside the file that defines it, so that relative arguments count from that file. */
function workingFolder({ server, fields, project }: LaunchInput): string {
  const cwdOrigin = server.origins.get('cwd');
  if (fields.cwd !== undefined && cwdOrigin) return resolveWritten(cwdOrigin.folder, fields.cwd);
  const origin = server.origins.get('args') ?? server.origins.get('command');
  if (!origin) return project;
  if (fields.command && origin.owner === 'project') return origin.folder;
  // The user's own servers, and the catalog's, work on the project, unless they name a file beside the config.
  const isBeside = (word: string): boolean =>
    !isAbsolute(word) && statOf(resolve(origin.folder, word))?.isFile() === true;
  return fields.args?.flatMap(pathLike).some(isBeside) ? origin.folder : project;
}

function ownProgram(input: LaunchInput, command: string): string {
  const folder = input.server.origins.get('command')?.folder ?? input.project;
  return /[\\/]/.test(command) ? resolveWritten(folder, command) : command;
}

function requireVariables(key: string, entry: CatalogEntry, env: Record<string, string>): void {
  const missing = neededVariables(entry)
    .map((name) => [name, ...(entry.variables?.[name]?.alternatives ?? [])])
    .filter((names) => !names.some((name) => env[name]))
    .map((names) => names.join(' or '));
  if (missing.length === 0) return;
  throw new UserError(
    `It needs ${missing.join(' and ')}. Set it in servers.${key}.env, or in the gateway's environment.`,
  );
}

/** How to start or reach a server. Throws a `UserError` that names the need, if one is missing. */
export function launchOf(input: LaunchInput): Launch {
  const { server, fields, use, entry, policy, project } = input;
  const folderOf = (name: string): string => server.origins.get(`env.${name}`)?.folder ?? process.cwd();
  const { env, specs, stateFolders } = catalogEnvironment(entry, {
    key: server.key,
    project,
    env: fields.env ?? {},
    folderOf,
  });
  const cwd = workingFolder(input);
  const args = (fields.args ?? []).map(expandTilde);
  const scratchVariables = entry?.scratchVariables ?? [];
  const base = { kind: 'process', env, cwd, stateFolders, scratchVariables } satisfies Partial<ProcessLaunch>;

  if (fields.command !== undefined) {
    const command = ownProgram(input, fields.command);
    const others = givenFiles([...args, ...Object.values(env)], cwd).filter(
      ({ path }) => !specs.some((spec) => spec.path === path),
    );
    const program: GivenFile[] = isAbsolute(command) ? [{ path: command, kind: 'code' }] : [];
    const downloads = /(^|[\\/])(npx|uvx|pnpx|bunx)(\.\w+)?$/.test(command);
    return { ...base, command, args, downloads, givenFiles: [...specs, ...program, ...others] };
  }
  if (fields.url !== undefined || !use || !entry || entry.remote) return remoteLaunch(server.key, fields, entry);

  requireVariables(server.key, entry, env);
  const missingSpec = specs.find(({ path }) => !statOf(path)?.isFile());
  if (missingSpec) throw new MissingFileError(missingSpec.path);
  if (!entry.package) {
    if (entry.sameAs && args.length > 0) {
      throw new UserError(
        `It runs inside the gateway, and takes no "args". Leave them out, or set "command": "npx" and put "-y", "${entry.sameAs}" before them.`,
      );
    }
    const readOnly = entry.guards.sqlDialect && policy.readOnly;
    const options = optionsOf(server, fields, input.options);
    return {
      kind: 'in-process',
      name: use,
      project,
      env,
      readOnly,
      options,
      hasFixedTools: entry.hasFixedTools,
      ...(hasSpec(entry) && { givenFiles: specs }),
    };
  }
  const addedArgs = catalogArgs(entry, args, policy);
  // Code in the project runs only for a server that the project's own, trusted file asks for.
  const program = packageCommand(entry.package, server.namedIn?.owner === 'project' ? project : undefined);
  if (program.downloads) stateFolders.push(npxFolder());
  return { ...base, ...program, args: [...program.args, ...addedArgs], givenFiles: specs };
}

/** A need that the user meets by creating a file, which the config's watcher can see. */
export class MissingFileError extends UserError {
  constructor(readonly path: string) {
    super(`${path} does not exist. Create it, or correct its path in "env".`);
  }
}
