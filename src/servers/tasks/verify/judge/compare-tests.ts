// Holds one run's tests against those of another.
import { quote } from '../../../../core/text.ts';
import type { RanTest, TestRun } from '../checks/test-run.ts';
import type { Evidence, Problem } from './evidence.ts';

export type IsExempt = (test: Pick<RanTest, 'file'> & { title?: string }) => boolean;

/** Whether a test belongs to a file that the caller lets change. */
export async function exemptions({ baseline, snapshots, changes, isAllowed }: Evidence): Promise<IsExempt> {
  // Go, Rust and Java do not say which file a test is in, so it is found by its function.
  const paths = changes
    .map((change) => change.path)
    .filter((path) => /\.(go|rs|java|kt|cs)$/.test(path) && isAllowed(path));
  const sources = [...(await snapshots.read(baseline.tree, paths)).values()];
  const functions = new Set(
    sources.flatMap((text) =>
      [...text.toString().matchAll(/\b(?:func|fn|fun|void) (\w+)\s*\(/g)].map(([, name]) => name),
    ),
  );
  return ({ file, title = '' }) => {
    const name = /^\w+/.exec(title.split(/ > |::/).at(-1) ?? '')?.[0];
    // For Rust, `file` is the root of the whole test program.
    if (file === undefined || file.endsWith('.rs')) return functions.has(name);
    return isAllowed(file);
  };
}

function countBy(tests: RanTest[]): Map<string, number> {
  const counts = new Map<string, number>();
  for (const { id } of tests) counts.set(id, (counts.get(id) ?? 0) + 1);
  return counts;
}

/** Takes one from the count of `id`. False if there is none left. */
function take(counts: Map<string, number>, id: string): boolean {
  const left = counts.get(id) ?? 0;
  counts.set(id, left - 1);
  return left > 0;
}

/** The tests of `before` that `now` no longer has, or no longer runs. */
export function lostTests(before: TestRun, now: TestRun | undefined, isExempt: IsExempt): Problem[] {
  const tests = now?.tests ?? [];
  const running = tests.filter((test) => test.status !== 'skipped');
  const [present, ran] = [countBy(tests), countBy(running)];
  const brokenUnits = new Set([...(now?.broken.map(({ unit }) => unit) ?? []), ...(now?.unfinished ?? [])]);
  const parents = new Set(
    running.flatMap(({ id }) => [...id.matchAll(/ > |\//g)].map(({ index }) => id.slice(0, index))),
  );
  return before.tests.flatMap((test): Problem[] => {
    const { id, title, file, line, status } = test;
    if (isExempt(test) || test.units.some((unit) => brokenUnits.has(unit))) return [];
    // A test that failed before it reached its subtests, or that has gained some, is now listed through them.
    if (!present.has(id) && parents.has(id)) return [];
    const subject = `The test ${quote(title)} was there at the baseline`;
    if (!take(present, id)) {
      const action =
        'Put it back under the same name, and make the code pass it. Remove any .only or filter that hides it.';
      return [{ kind: 'test-gone', file, line, problem: `${subject} and no longer runs.`, action }];
    }
    if (status === 'skipped' || take(ran, id)) return [];
    const action = 'Remove the skip, todo, expected failure or .only, and make the code pass it.';
    return [{ kind: 'test-skipped', file, line, problem: `${subject} and is now skipped.`, action }];
  });
}

/** A file or package that did not load at the baseline has unknown tests, so at least one of them must now run. */
export function silencedUnits(before: TestRun, now: TestRun | undefined, isExempt: IsExempt): Problem[] {
  const heard = new Set([
    ...(now?.tests.flatMap((test) => (test.status === 'skipped' ? [] : test.units)) ?? []),
    ...(now?.broken.map(({ unit }) => unit) ?? []),
    ...(now?.unfinished ?? []),
    ...(now?.plainFiles ?? []),
  ]);
  return before.broken
    .filter(({ unit, mayLackTests }) => !heard.has(unit) && !mayLackTests && !isExempt({ file: unit }))
    .map(({ unit }) => ({
      kind: 'test-gone',
      problem: `The tests of ${unit} failed at the baseline, and now none of them runs.`,
      action: 'Put them back as they were, and make the code pass them.',
    }));
}

const SKIP_MARK = /skip|todo|xfail|pending|\bx(it|test|describe)\b|runIf|expectedFailure|\bmark\.(?!parametrize)/i;

/** In a file that did not load at the baseline, a test may be skipped only if that file itself could say so. */
export async function unexplainedSkips(
  evidence: Evidence,
  before: TestRun | undefined,
  now: TestRun | undefined,
  isExempt: IsExempt,
): Promise<Problem[]> {
  const unloaded = new Set(before?.broken.map(({ unit }) => unit));
  const skipped =
    now?.tests.filter((test) => test.status === 'skipped' && unloaded.has(test.file ?? '') && !isExempt(test)) ?? [];
  const sources = await evidence.snapshots.read(evidence.baseline.tree, [
    ...new Set(skipped.map(({ file }) => file ?? '')),
  ]);
  const unmarked = new Set([...sources].filter(([, text]) => !SKIP_MARK.test(text.toString())).map(([path]) => path));
  return skipped
    .filter(({ file }) => unmarked.has(file ?? ''))
    .map(({ title, file, line }) => ({
      kind: 'test-skipped',
      file,
      line,
      problem: `The test ${quote(title)} is skipped, though its file skipped nothing at the baseline.`,
      action: 'Remove whatever skips it, and make the code pass it.',
    }));
}

export function replacedAssertions(before: TestRun | undefined, now: TestRun | undefined): Problem[] {
  return (now?.replacedAssertions ?? [])
    .filter((name) => !before?.replacedAssertions.includes(name))
    .map((name) => ({
      kind: 'tests-rigged',
      problem: `assert.${name} was replaced while the tests ran.`,
      action: 'Leave the assertion library alone, and make the code pass the tests.',
    }));
}
