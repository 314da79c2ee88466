// In a project whose tests give only an exit code, each check of them counts as one test.
import { soundsLikeTests } from '../checks/command-line.ts';
import type { CheckRun } from '../checks/run-check.ts';
import type { RanTest } from '../checks/test-run.ts';
import type { Evidence } from '../judge/evidence.ts';
import { isSource, isTestPath, TEST_WORDS } from '../judge/test-files.ts';
import { runVersion, type Version } from '../judge/versions.ts';

/** Those that pass. A type check sounds like tests too, and a `test` script may only say that there are none. */
export async function wholeChecksOf({ runs, snapshots }: Evidence): Promise<CheckRun[]> {
  const found = runs.filter(
    ({ check, exitCode }) =>
      exitCode === 0 &&
      check.runsTests !== false &&
      soundsLikeTests(check, check.line) &&
      /test|spec/i.test([check.name, ...check.cmd].join(' ')),
  );
  if (found.length === 0) return [];
  return (await snapshots.files(TEST_WORDS)).some((path) => isTestPath(path) && isSource(path)) ? found : [];
}

/** The check as a test, if it fails `times` over on the old code, and passes as often in a like copy of the new. */
export async function wholeProof(
  evidence: Evidence,
  run: CheckRun,
  reversal: Version['reverted'],
  { times, deadlineMs }: { times: number; deadlineMs: number },
): Promise<RanTest[]> {
  const { tree, baseline } = evidence;
  const passes = async (reverted: Version['reverted']): Promise<number> => {
    const version = { tree, from: baseline.tree, reverted };
    const first = (await runVersion(evidence, run, version, { wanted: 'exit code', times, deadlineMs })).run;
    return [first, ...(first.repeats ?? [])].filter(({ exitCode }) => exitCode === 0).length;
  };
  // The same deadline for both, so that a copy that is only slow does not pass for a hang on the old code.
  const isProof = (await passes(reversal)) === 0 && (await passes([])) === times;
  const { name } = run.check;
  return isProof ? [{ id: name, title: name, units: [], status: 'passed' }] : [];
}
