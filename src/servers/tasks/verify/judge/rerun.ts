// Runs the baseline's tests and settings on the new code, in a copy.
import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { soundsLikeTests } from '../checks/command-line.ts';
import { type CheckRun, runChecks, type Site } from '../checks/run-check.ts';
import { withCopy } from '../tree/copy.ts';
import { type IsExempt, lostTests, silencedUnits } from './compare-tests.ts';
import type { Evidence, Problem } from './evidence.ts';
import { exitFailures, testFailures } from './failures.ts';
import type { Reverted } from './reversal.ts';

const MOST_NAMED = 5;

interface Rerun {
  reverted: Reverted[];
  /** Checks that passed on the work as it is. */
  runs: CheckRun[];
  isExempt: IsExempt;
}

function runReverted(evidence: Evidence, site: Site, { reverted, runs }: Rerun): Promise<CheckRun[]> {
  const { baseline, snapshots, tree, ignored } = evidence;
  const paths = (action: Reverted['action']): string[] =>
    reverted.filter((one) => one.action === action).map((one) => one.path);
  const hidden = new Set(paths('hide'));
  const plan = {
    tree,
    restored: { from: baseline.tree, paths: paths('restore') },
    ignored: ignored.filter((path) => !hidden.has(path)),
  };
  // Tests that run from compiled files must be compiled again from the baseline's sources.
  const isCompiled = (file = ''): boolean => ignored.some((entry) => entry.endsWith('/') && file.startsWith(entry));
  const needsBuild = runs.some((run) => [...new Set(run.tests?.tests.map((test) => test.file))].some(isCompiled));
  const builds = evidence.runs.filter(
    (run) => needsBuild && /build|compile/i.test(run.check.name) && !runs.includes(run),
  );
  return withCopy(snapshots, plan, async (top) => {
    for (const { path, content } of reverted) {
      if (content === undefined) continue;
      // It may be a link to a file outside the copy.
      await rm(join(top, path), { force: true });
      await writeFile(join(top, path), content);
    }
    const checks = [...builds, ...runs].map((run) => run.check);
    return (await runChecks(checks, { ...site, top }, 1)).slice(builds.length);
  });
}

function problemsOf(evidence: Evidence, run: CheckRun, again: CheckRun, { reverted, isExempt }: Rerun): Problem[] {
  const { place } = evidence.baseline;
  const before = evidence.before.get(run.check);
  const tests = again.tests && {
    ...again.tests,
    tests: again.tests.tests.filter((test) => !isExempt(test)),
    broken: again.tests.broken.filter(({ unit }) => !isExempt({ file: unit })),
  };
  const failures = tests ? testFailures(tests, place) : [];
  if (before && failures.length === 0) {
    failures.push(...lostTests(before, again.tests, isExempt), ...silencedUnits(before, again.tests, isExempt));
  }
  // The old tests alone may miss a coverage threshold, so beside results the exit code counts only for new settings.
  const countsExit = reverted.some((one) => one.holds === 'config') || !tests || again.timedOut;
  const hasExemptFailure = again.tests !== undefined && testFailures(again.tests, place).length > 0;
  if (failures.length === 0 && countsExit && !hasExemptFailure) failures.push(...exitFailures(again, place));
  // The baseline may not have loaded, in which case this run is the first to name its tests.
  if (failures.length === 0) return tests ? lostTests(tests, run.tests, isExempt) : [];

  const names = reverted
    .slice(0, MOST_NAMED)
    .map(({ path }) => (path.startsWith(place.prefix) ? path.slice(place.prefix.length) : path));
  const files = names.join(', ') + (reverted.length > MOST_NAMED ? ' and others' : '');
  return failures.map((failure) => ({
    ...failure,
    kind: reverted.some((one) => one.holds === 'tests') ? 'test-loosened' : 'config-weakened',
    problem: `With ${files} as at the baseline: ${failure.problem}`,
    action: 'Undo the changes to the existing tests and their settings, and make the code pass them as they were.',
  }));
}

export async function rerunProblems(evidence: Evidence, site: Site, rerun: Rerun): Promise<Map<CheckRun, Problem[]>> {
  const { reverted, runs } = rerun;
  const isTests = ({ check, tests }: CheckRun): boolean => Boolean(tests) || soundsLikeTests(check, check.line);
  // A runner that found no test file at the baseline would fail again in the same way.
  const hadNoTests = ({ check }: CheckRun): boolean => {
    const before = evidence.before.get(check);
    return before !== undefined && before.tests.length + before.broken.length + before.unfinished.length === 0;
  };
  // A linter or compiler is held to the old settings, but looks at the new tests.
  const variants = [
    { ...rerun, runs: runs.filter((run) => isTests(run) && !hadNoTests(run)) },
    { ...rerun, reverted: reverted.filter((one) => one.holds === 'config'), runs: runs.filter((run) => !isTests(run)) },
  ];
  const problems = new Map<CheckRun, Problem[]>();
  for (const variant of variants.filter((one) => one.reverted.length > 0 && one.runs.length > 0)) {
    const reruns = await runReverted(evidence, site, variant);
    variant.runs.forEach((run, index) => {
      problems.set(run, problemsOf(evidence, run, reruns[index] as CheckRun, variant));
    });
  }
  return problems;
}
