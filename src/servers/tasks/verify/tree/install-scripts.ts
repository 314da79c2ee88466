// What the install scripts of a project or a package say, as far as can be read without running them.
import { readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { statOf } from '../../../../core/files.ts';
import { foldersUpFrom, realPath } from '../../../../core/paths.ts';
import { commandLineOf, scriptFilesOf } from '../checks/command-line.ts';

const MOST_FILES = 200;
const RELATIVE_IMPORT = /(?:require\(|from |import\(?) *['"](\.[^'"]*)/g;

const isFile = (path: string): boolean => statOf(path)?.isFile() === true;

/** The text of the scripts that `names` reach in `folder`, of the programs that they start, and of what those import. */
export function textOfScripts(folder: string, names: string[]): string {
  const manifest = join(folder, 'package.json');
  if (!isFile(manifest)) return '';
  const line = commandLineOf({ name: '', cmd: ['npm', ...names] }, readFileSync(manifest, 'utf8'));
  const programs = line.commands
    .slice(1)
    .flatMap(([program = '', next = '']) => (program === 'npx' ? next : program))
    .flatMap((name) => foldersUpFrom(folder).map((one) => join(one, 'node_modules', '.bin', name)));
  const texts = [...line.scripts.values()];
  const files = new Set([...scriptFilesOf(line).map((file) => resolve(folder, file)), ...programs]);
  for (const path of files) {
    const file = ['', '.js', '.cjs', '/index.js'].map((end) => path + end).find(isFile);
    if (!file || texts.length > MOST_FILES) continue;
    const text = readFileSync(file, 'utf8');
    texts.push(text.replace(/\brequire\(['"][^'"]*['"]\)|\bfrom ['"].*/g, ''));
    for (const [, from = ''] of text.matchAll(RELATIVE_IMPORT)) files.add(resolve(dirname(realPath(file)), from));
  }
  return texts.join('\n');
}
