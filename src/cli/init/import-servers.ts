// `--import`: moves an assistant's servers into our config. One that would not work the same there stays.
import { homedir } from 'node:os';
import { entryProblem, keyProblem } from '../../config/layer.ts';
import { serverSchema } from '../../config/schema.ts';
import { stringifyJson } from '../../core/json.ts';
import { asObject, type JsonObject } from '../../core/objects.ts';
import { isSecretName } from '../../core/redact.ts';
import { check, showProblems } from '../../core/validation.ts';
import type { Assistant } from './assistants.ts';
import { mapStrings } from './dialects.ts';
import { type EditedFile, isSame } from './edited-file.ts';

/** What only the assistant can fill in: a prompt, a file's content, an editor's setting. */
const ASSISTANTS_VARIABLE = /\$\{(?!env:)\w+:(?!-)[^}]*\}|\{file:[^}]*\}|\$\{(workspace\w+|pathSeparator|\/)\}/;

export interface Import {
  assistant: Assistant;
  from: EditedFile;
  into: EditedFile;
  /** Undefined when the servers are the user's, for every project. */
  project: string | undefined;
}

function translated(entry: unknown, { assistant, project }: Import): JsonObject {
  const withFolders = (text: string): string =>
    text
      .replaceAll('${userHome}', () => homedir())
      .replace(/\$\{workspace(Folder|Root)\}/g, (match) => project ?? match);
  return asObject(mapStrings(assistant.toOurs(asObject(entry)), withFolders));
}

function obstacleTo(key: string, fields: JsonObject, into: EditedFile): string | undefined {
  const checked = check(serverSchema, fields);
  if (!checked.ok) {
    const names = checked.problems.filter(({ path }) => path.length > 0).map(({ path }) => `"${path.join('.')}"`);
    return names.length > 0 ? `the gateway cannot take its ${names.join(', ')}.` : showProblems(checked.problems);
  }
  if (!fields.command && !fields.url) return 'it has no command and no address.';
  const variable = ASSISTANTS_VARIABLE.exec(stringifyJson(fields))?.[0];
  if (variable) return `only the assistant can fill in ${variable}.`;
  const present = asObject(into.value.servers)[key] ?? asObject(into.value.mcpServers)[key];
  if (present !== undefined && !isSame(present, fields)) return `${into.path} has another server of that name.`;
  return keyProblem(key) ?? entryProblem(checked.value);
}

function holdsSecret({ env, headers, clientSecret }: JsonObject): boolean {
  const values = Object.entries({ ...asObject(env), ...asObject(headers), clientSecret });
  return values.some(([name, value]) => isSecretName(name) && typeof value === 'string' && !value.includes('${'));
}

/** Changes both files in memory. Returns a line for each server. */
export function importServers(keys: string[], move: Import): string[] {
  const { assistant, from, into, project } = move;
  return keys.map((key) => {
    const fields = translated(asObject(from.value[assistant.block])[key], move);
    const obstacle = obstacleTo(key, fields, into);
    if (obstacle) return `"${key}" stays in the assistant: ${obstacle}`;
    if (!Object.hasOwn(asObject(into.value.mcpServers), key)) into.set(['servers', key], fields);
    from.set([assistant.block, key], undefined);
    const warning =
      project && holdsSecret(fields) ? ' It holds a secret: write that as ${NAME} before you commit the file.' : '';
    return `"${key}" moves to ${into.path}.${warning}`;
  });
}
