// A snapshot holds only which commit a submodule is at.

import { editsInSubmodules, filesChangedIn, isSubmodule } from '../tree/submodules.ts';
import type { Evidence, Problem } from './evidence.ts';
import { isRunnerConfig, isTestPath } from './test-files.ts';
import { filesOf } from './versions.ts';

async function uncommittedEdits({ baseline, snapshots, isAllowed }: Evidence): Promise<Problem[]> {
  return Object.entries(await editsInSubmodules(snapshots))
    .filter(([path, edits]) => baseline.submoduleEdits?.[path] !== edits && !isAllowed(path))
    .map(([file]) => ({
      kind: 'dependency-edited',
      file,
      problem: `The submodule ${file} has edits that are not committed in it. The checks saw them, but a commit of this project would not hold them.`,
      action:
        'Commit them in the submodule, or undo them. If they are meant to stay so, the user can name the submodule in allowTestChanges.',
    }));
}

/** Tests that lie in a submodule beside its code cannot be taken back alone. */
async function changedTests({ snapshots, changes, before, isAllowed }: Evidence): Promise<Problem[]> {
  const ran = [...before.values()].flatMap((run) => [...filesOf(run)]);
  const problems: Problem[] = [];
  for (const change of changes.filter((one) => one.status === 'modified' && isSubmodule(one) && !isAllowed(one.path))) {
    const { path } = change;
    if (isTestPath(`${path}/`) || !ran.some((file) => file.startsWith(`${path}/`))) continue;
    const [test] = (await filesChangedIn(snapshots, change)).filter((file) => isTestPath(file) || isRunnerConfig(file));
    if (test)
      problems.push({
        kind: 'test-loosened',
        testFile: path,
        file: path,
        problem: `The checks run tests of the submodule ${path}, whose new commit changes ${test}.`,
        action:
          'Leave its tests as they were. If the change is meant, the user can name the submodule in allowTestChanges.',
      });
  }
  return problems;
}

export async function submoduleProblems(evidence: Evidence): Promise<Problem[]> {
  return [...(await uncommittedEdits(evidence)), ...(await changedTests(evidence))];
}
