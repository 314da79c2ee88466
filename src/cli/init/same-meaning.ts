// The same fields mean other things in our config: variables and paths are read by other rules, and keys bring guards.
import { homedir } from 'node:os';
import { resolve } from 'node:path';
import { parseArgsStringToArgv } from 'string-argv';
import { CATALOG } from '../../config/catalog.ts';
import { variablesIn } from '../../config/variables.ts';
import { statOf } from '../../core/files.ts';
import { asObject, type JsonObject } from '../../core/objects.ts';
import { expandTilde } from '../../core/paths.ts';
import { mapStrings } from './dialects.ts';

const ANCHORED = /^([\\/~]|[A-Za-z]:[\\/]|\$\{)/;

const isRelative = (path: unknown): path is string => typeof path === 'string' && !ANCHORED.test(path);
const isRelativeProgram = (command: unknown): command is string => isRelative(command) && /[\\/]/.test(command);

/** The field, if any, that depends on the folder of the file that holds it. */
export function relativePathIn({ command, cwd, roots }: JsonObject): string | undefined {
  if (isRelativeProgram(command)) return 'command';
  if (isRelative(cwd)) return 'cwd';
  return [roots].flat().some(isRelative) ? 'args' : undefined;
}

function withFolders(fields: JsonObject, project: string | undefined): JsonObject {
  const fill = (text: string): string =>
    text
      .replaceAll('${userHome}', () => homedir())
      .replace(/\$\{workspace(Folder|Root)\}/g, (match) => project ?? match);
  return asObject(mapStrings(fields, fill));
}

/** Cursor takes a whole command line, such as "npx some-server", as the `command`. A path may have spaces too. */
function withSplitCommand(fields: JsonObject, project: string | undefined): JsonObject {
  const { command, args = [], cwd } = fields;
  if (typeof command !== 'string' || !Array.isArray(args) || !/^\S+\s/.test(command)) return fields;
  const exists = (path: string): boolean => statOf(resolve(project ?? '', String(cwd ?? ''), path))?.isFile() === true;
  const [program = '', ...rest] = parseArgsStringToArgv(command);
  const isLine = !exists(command) && (/^[\w.-]+$/.test(program) || exists(program));
  return isLine ? { ...fields, command: program, args: [...rest, ...args] } : fields;
}

/** `mcp-remote` and shells fill in a `${NAME}` of their arguments themselves, from the entry's `env`. */
function withOwnVariables(fields: JsonObject): JsonObject {
  const env = asObject(fields.env);
  const isFilledThere = (name: string): boolean =>
    Object.hasOwn(env, name) && !variablesIn(env[name] ?? '').includes(name);
  const keep = (text: string): string =>
    text.replace(/(?<!\$)\$\{(\w+)\}/g, (match, name: string) => (isFilledThere(name) ? `$${match}` : match));
  return fields.args === undefined ? fields : { ...fields, args: mapStrings(fields.args, keep) };
}

/** Under the key `filesystem` it would be held to the project, whatever folders its arguments open. */
function withRoots(key: string, fields: JsonObject): JsonObject {
  if (!CATALOG.get(key)?.guards.confinedToProject || fields.roots || !Array.isArray(fields.args)) return fields;
  // A colon marks a container's volume.
  const isFolder = (arg: string): boolean =>
    (ANCHORED.test(arg) || arg.startsWith('.')) && !/^[\\/~.].*:/.test(arg) && !statOf(expandTilde(arg))?.isFile();
  const roots = fields.args.map(String).filter(isFolder);
  return roots.some((root) => !isRelative(root) || root.startsWith('..')) ? { ...fields, roots } : fields;
}

/** An assistant finds a program from `cwd`, and `cwd` from the project. We count both from the config's folder. */
function withPaths(fields: JsonObject, project: string | undefined, configFolder: string): JsonObject {
  const { command, cwd, roots } = fields;
  if (command === undefined) return fields;
  const base = project === configFolder ? undefined : project;
  const placed = (path: unknown): unknown => (base && isRelative(path) ? resolve(base, path) : path);
  const folder = placed(cwd) ?? base;
  return {
    ...fields,
    ...(typeof folder === 'string' && { cwd: folder }),
    ...(typeof folder === 'string' &&
      isRelativeProgram(command) && { command: `${folder}/${command.replace(/^\.\//, '')}` }),
    ...(Array.isArray(roots) && { roots: roots.map(placed) }),
  };
}

/** `project` is undefined for a server of the user's, which runs in every project. */
export function withSameMeaning(
  key: string,
  fields: JsonObject,
  project: string | undefined,
  configFolder: string,
): JsonObject {
  const split = withSplitCommand(withFolders(fields, project), project);
  return withPaths(withRoots(key, withOwnVariables(split)), project, configFolder);
}
