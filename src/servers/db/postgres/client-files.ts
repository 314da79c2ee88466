// The files in which users of `psql` keep addresses and passwords.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { UserError } from '../../../core/errors.ts';
import { LIMITS } from '../../../core/limits.ts';
import { expandTilde } from '../../../core/paths.ts';
import { quote } from '../../../core/text.ts';
import { readTextFile } from '../../../core/text-file.ts';

const linesOf = (path: string): string[] =>
  existsSync(path) ? readTextFile(path, LIMITS.configFile).split(/\r?\n/) : [];

/** The parameters under `[name]` in the user's service file, or else in the system's. */
export function serviceIn(name: string, variable: (name: string) => string | undefined): [string, string][] {
  const usual =
    process.platform === 'win32'
      ? join(process.env.APPDATA ?? homedir(), 'postgresql', '.pg_service.conf')
      : join(homedir(), '.pg_service.conf');
  const system = variable('PGSYSCONFDIR');
  const files = [expandTilde(variable('PGSERVICEFILE') ?? usual), ...(system ? [join(system, 'pg_service.conf')] : [])];
  for (const file of files) {
    const lines = linesOf(file).map((line) => line.trim());
    const start = lines.indexOf(`[${name}]`);
    if (start < 0) continue;
    const end = lines.findIndex((line, at) => at > start && line.startsWith('['));
    const pairs = lines.slice(start + 1, end < 0 ? undefined : end).filter((line) => /^[^#]/.test(line));
    // Of two lines for one name, the first counts.
    return pairs.reverse().map((line) => {
      const [, key, value = ''] = /^(\w+)=(.*)$/.exec(line) ?? [];
      if (key === undefined) throw new UserError(`a line under [${name}] in ${file} is not name=value. Correct it.`);
      return [key, value];
    });
  }
  throw new UserError(`the service ${quote(name)} is not in ${files.join(' or ')}. Name its file in PGSERVICEFILE.`);
}

/** The password on the first line of `file` that fits this host, port, database and user. */
export function passwordIn(file: string, login: readonly string[]): string | undefined {
  const plain = (field: string): string => field.replace(/\\(.)/g, '$1');
  for (const line of linesOf(expandTilde(file))) {
    const fields = [...`${line}:`.matchAll(/((?:[^\\:]|\\.)*):/gy)].map(([, field = '']) => field);
    const fits = login.every((part, at) => fields[at] === '*' || plain(fields[at] ?? '') === part);
    if (fits && fields[4] !== undefined) return plain(fields[4]);
  }
  return undefined;
}
