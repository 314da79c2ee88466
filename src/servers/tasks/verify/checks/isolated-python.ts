// Python under -I, -E or `env -i` ignores the variable that loads our probe, and would import whichever version is installed.
import { lstatSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { statOf } from '../../../../core/files.ts';
import { isRunnerConfig, isTestPath } from '../judge/test-files.ts';
import { probeFolderOf, writeProbe } from '../tree/python-environment.ts';
import type { Snapshots } from '../tree/snapshots.ts';

const PYTHON = String.raw`(python[0-9.]*(\.exe)?|PYTHON[A-Z_]*[})]?|executable[})]?)`;
const GAP = `["', \0]+`;
/** Also as a list of words, as `subprocess` takes it. */
const FLAGS = new RegExp(
  `${PYTHON}(${GAP}-([XW]${GAP}[\\w:=.]+|[bBdEIOPqsSuv]+(?![a-zA-Z])|[bBdEIOPqsSuv]+(?=[mc]\\b)))+`,
  'g',
);
const CLEARING = new RegExp(
  `\\benv(${GAP})(?:-i|-|--ignore-environment|(?:-u *|-u\\1|--unset=)PYTHONPATH)(?=\\1[^-])`,
  'g',
);
const SHELL_CODE = /(^|\/)[^./]+$|\.((ba|z)?sh|mk)$|(^|\/)package\.json$/;

/** `-s` is the part of `-I` that does no harm, and `-B` holds in a check anyway. */
const withoutFlags = (text: string): string =>
  text.replace(FLAGS, (whole) =>
    whole.replace(/(?<=["', \0]-[bBdEIOPqsSuv]*)[EI]/g, (flag) => (flag === 'I' ? 's' : 'B')),
  );

/** Puts the folder `probe` on Python's path wherever `text` would take ours off. */
function withProbe(text: string, probe: string, isShell: boolean): string {
  // Any other name would need quoting, which differs from place to place.
  if (!/^[\w./-]+$/.test(probe)) return text;
  const kept = !isShell
    ? text
    : text
        .replace(
          /(?<![\w{$])PYTHONPATH(=| *:= *| += *)(?=([^\s;\0])?)/g,
          (whole, _is, next) => whole + probe + (next ? ':' : ''),
        )
        .replace(/\bunset((?: +[\w-]+)*?) +PYTHONPATH\b/g, `export PYTHONPATH=${probe}; unset$1 QUALIEN_MCP_NOTHING`);
  return kept.replace(CLEARING, `$&$1PYTHONPATH=${probe}`);
}

/** `copy` is absent in the user's own folder. */
export function withoutIsolation(cmd: string[], copy: string | undefined): string[] {
  const text = withoutFlags(cmd.join('\0'));
  return (copy && statOf(probeFolderOf(copy)) ? withProbe(text, probeFolderOf(copy), true) : text).split('\0');
}

const ISOLATED = `${PYTHON}["', ].*-[A-Za-z]*[EI]|env["', ]+-|PYTHONPATH`;

export const isPackaged = (project: string): boolean =>
  ['pyproject.toml', 'setup.py', 'setup.cfg'].some((name) => statOf(join(project, name)));
const mayStartPython = (path: string): boolean =>
  (isTestPath(path) || isRunnerConfig(path) || !path.endsWith('.py')) && !/\.(md|rst|txt)$/.test(path);
const inFile = (path: string, text: string, probe: string): string =>
  withProbe(withoutFlags(text), probe, SHELL_CODE.test(path) && !/^#!(?!.*(sh|make)\b)/.test(text));

/** Does the same for the scripts and tests of `copy`. */
export async function dropIsolation(snapshots: Snapshots, copy: string): Promise<void> {
  if (!isPackaged(join(copy, snapshots.place.prefix))) return;
  writeProbe(snapshots.place, copy);
  for (const path of (await snapshots.filesOfCopyWith(copy, ISOLATED)).filter(mayStartPython)) {
    const file = join(copy, path);
    if (lstatSync(file).isFile())
      writeFileSync(file, inFile(path, readFileSync(file, 'latin1'), probeFolderOf(copy)), 'latin1');
  }
}

/** Whether a copy of `tree` would have a file rewritten so. */
export async function startsIsolated(snapshots: Snapshots, tree: string): Promise<boolean> {
  const paths = (await snapshots.filesWith(tree, ISOLATED)).filter(mayStartPython);
  return [...(await snapshots.read(tree, paths))].some(
    ([path, text]) => inFile(path, String(text), 'x') !== String(text),
  );
}
