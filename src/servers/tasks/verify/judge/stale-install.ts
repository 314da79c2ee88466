// In the user's folder a script's `python -I` imports what is installed, which may be an old copy of the project.

import { soundsLikeBuild } from '../checks/command-line.ts';
import { startsIsolated } from '../checks/isolated-python.ts';
import type { CheckRun } from '../checks/run-check.ts';
import type { Evidence, Problem } from './evidence.ts';
import { failuresOf } from './failures.ts';
import { controlOf } from './no-baseline.ts';

/** `run` passed on the work. If the install is old, it must also pass in a copy, where Python gets the sources. */
export async function staleInstall(evidence: Evidence, run: CheckRun): Promise<Problem[]> {
  const { snapshots, tree, baseline } = evidence;
  if (soundsLikeBuild(run.check) || !(await startsIsolated(snapshots, tree))) return [];
  const control = await controlOf(evidence, run);
  return (control.hasStaleInstall ? failuresOf(control, undefined, baseline.place) : []).map((failure) => ({
    ...failure,
    problem: `On the project's sources, and not the old copy that is installed: ${failure.problem}`,
    action: `${failure.action} Installing the project again, or with -e, shows the same.`,
  }));
}
