// How the project is installed in each Python, as our probe finds it.
import { readFileSync } from 'node:fs';
import { statOf } from '../../../../core/files.ts';

export interface PythonInstall {
  /** `stale` is a copy of other code than the sources. `current` is an editable install, or a copy that is the same. */
  state: 'stale' | 'current' | 'none';
  /** The folder of the environment. */
  prefix: string;
}

export function readPythonLog(log: string): PythonInstall[] {
  const lines = new Set(statOf(log) ? readFileSync(log, 'utf8').split('\n') : []);
  return [...lines].flatMap((line) => {
    const [, state, prefix = ''] = /^(stale|current|none) (.*?)\r?$/.exec(line) ?? [];
    return state ? [{ state: state as PythonInstall['state'], prefix }] : [];
  });
}
