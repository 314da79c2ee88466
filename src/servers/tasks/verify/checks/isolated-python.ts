// Python under -I or -E ignores the variable that loads our probe, and would import whichever version is installed.
import { lstatSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { statOf } from '../../../../core/files.ts';
import { isRunnerConfig, isTestPath } from '../judge/test-files.ts';
import type { Snapshots } from '../tree/snapshots.ts';

const PYTHON = String.raw`(python[0-9.]*(\.exe)?|PYTHON[A-Z_]*[})]?|executable[})]?)`;
const GAP = `["', \0]+`;
/** Also as a list of words, as `subprocess` takes it. */
const FLAGS = new RegExp(
  `${PYTHON}(${GAP}-([XW]${GAP}[\\w:=.]+|[bBdEIOPqsSuv]+(?![a-zA-Z])|[bBdEIOPqsSuv]+(?=[mc]\\b)))+`,
  'g',
);

/** `-s` is the part of `-I` that does no harm, and `-B` holds in a check anyway. */
const inText = (text: string): string =>
  text.replace(FLAGS, (whole) =>
    whole.replace(/(?<=["', \0]-[bBdEIOPqsSuv]*)[EI]/g, (flag) => (flag === 'I' ? 's' : 'B')),
  );

export const withoutIsolation = (cmd: string[]): string[] => inText(cmd.join('\0')).split('\0');

const ISOLATED = `${PYTHON}["', ].*-[A-Za-z]*[EI]`;

const isPackaged = (project: string): boolean =>
  ['pyproject.toml', 'setup.py', 'setup.cfg'].some((name) => statOf(join(project, name)));
const mayStartPython = (path: string): boolean =>
  (isTestPath(path) || isRunnerConfig(path) || !path.endsWith('.py')) && !/\.(md|rst|txt)$/.test(path);

/** Does the same for the scripts and tests of `copy`. */
export async function dropIsolation(snapshots: Snapshots, copy: string): Promise<void> {
  if (!isPackaged(join(copy, snapshots.place.prefix))) return;
  for (const path of (await snapshots.filesOfCopyWith(copy, ISOLATED)).filter(mayStartPython)) {
    const file = join(copy, path);
    if (lstatSync(file).isFile()) writeFileSync(file, inText(readFileSync(file, 'latin1')), 'latin1');
  }
}

/** Whether a copy of `tree` would have such a flag taken out. */
export async function startsIsolated(snapshots: Snapshots, tree: string): Promise<boolean> {
  const paths = isPackaged(snapshots.place.project) ? await snapshots.filesWith(tree, ISOLATED) : [];
  const texts = [...(await snapshots.read(tree, paths.filter(mayStartPython))).values()].map(String);
  return texts.some((text) => inText(text) !== text);
}
