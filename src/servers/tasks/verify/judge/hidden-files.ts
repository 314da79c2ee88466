// Work that lies in a file which the same change has git ignore passes here, and nowhere else.
import { join, posix } from 'node:path';
import { writeFileAtomic } from '../../../../core/files.ts';
import { quote } from '../../../../core/text.ts';
import type { CheckRun } from '../checks/run-check.ts';
import { withScratchFolder } from '../tree/copy.ts';
import { dependencyFolders } from '../tree/dependencies.ts';
import { fieldsOf } from '../tree/git.ts';
import type { Evidence, Problem } from './evidence.ts';
import { failuresOf } from './failures.ts';
import { controlOf } from './no-baseline.ts';
import type { Reverted } from './reversal.ts';
import { runVersion } from './versions.ts';

/** Those of `entries` that the rules which are committed in `tree` ignore. */
function ignoredBy({ snapshots }: Evidence, tree: string, entries: string[]): Promise<Set<string>> {
  return withScratchFolder(async (folder) => {
    const paths = fieldsOf(await snapshots.git(['ls-tree', '-r', '-z', '--name-only', tree]));
    const rules = paths.filter((path) => posix.basename(path) === '.gitignore');
    for (const [path, bytes] of await snapshots.read(tree, rules)) writeFileAtomic(join(folder, path), bytes);
    const call = { cwd: folder, input: entries.join('\0'), mayFindNothing: true };
    return new Set(fieldsOf(await snapshots.git(['check-ignore', '--no-index', '-z', '--stdin'], call)));
  });
}

async function hiddenByWork(evidence: Evidence): Promise<string[]> {
  const { baseline, tree, ignored, isAllowed } = evidence;
  const installed = dependencyFolders(baseline.place.top, ignored);
  const entries = ignored.filter(
    (path) => !isAllowed(path.replace(/\/$/, '')) && !installed.some((folder) => `${path}/`.startsWith(`${folder}/`)),
  );
  const before = await ignoredBy(evidence, baseline.tree, entries);
  return [...(await ignoredBy(evidence, tree, entries))].filter((path) => !before.has(path));
}

/** `run` passed on the work, and must also pass without those files. Builds run first, and may make them. */
export async function hiddenFiles(evidence: Evidence, run: CheckRun): Promise<Problem[]> {
  const { tree, changes, baseline, isAllowed } = evidence;
  const rules = changes.find(
    ({ path, addedLines }) => posix.basename(path) === '.gitignore' && addedLines.length > 0 && !isAllowed(path),
  );
  const hidden = rules ? await hiddenByWork(evidence) : [];
  if (!rules || hidden.length === 0) return [];
  const reverted = hidden.map((path): Reverted => ({ path, holds: 'config', action: 'hide' }));
  const without = await runVersion(evidence, run, { tree, from: tree, reverted }, { wanted: 'exit code' });
  const fails = (one: CheckRun): boolean => failuresOf(one, undefined, baseline.place).length > 0;
  if (!fails(without.run) || fails(await controlOf(evidence, run))) return [];
  return [
    {
      kind: 'config-weakened',
      file: rules.path,
      testFile: rules.path,
      problem: `The check ${quote(run.check.name)} passes only with files that this change has git ignore: ${hidden.slice(0, 5).join(', ')}.`,
      action: 'Do not ignore what the checks need, or have a build check make it.',
    },
  ];
}
