// Runs a check on a mixture of the baseline and the work.
import { posix } from 'node:path';
import { escapePattern } from '../../../../core/text.ts';
import type { InCopy } from '../checks/check-runner.ts';
import type { CheckRun } from '../checks/run-check.ts';
import type { TestRun } from '../checks/test-run.ts';
import type { TestSources } from '../sources/test-sources.ts';
import type { Evidence } from './evidence.ts';
import type { Reverted } from './reversal.ts';

export interface Version {
  tree: string;
  /** The tree that `reverted` files are taken from. */
  from: string;
  reverted: Reverted[];
}

export interface VersionRun {
  run: CheckRun;
  /** The test files that it was narrowed to, if it was. */
  files?: ReadonlySet<string> | undefined;
}

/** The files that hold the tests of a run, or did not load in it. */
export function filesOf(run: TestRun | undefined, sources?: TestSources): Set<string> {
  const files = run?.tests.flatMap((test) => (sources ? sources.fileOf(test) : test.file) ?? []) ?? [];
  return new Set([...files, ...(run?.broken.map(({ unit }) => unit) ?? [])]);
}

/**
 * With `only`, the other test files are left out of the copy, which narrows any runner whatever starts it. If that is
 * seen to have broken something, all of them run after all.
 */
export async function runVersion(
  evidence: Evidence,
  { check, tests }: CheckRun,
  { tree, from, reverted }: Version,
  { only, ...how }: InCopy & { only?: string[] | undefined },
): Promise<VersionRun> {
  const { runner, ignored, compiledSince } = evidence;
  const paths = (action: Reverted['action']): string[] =>
    reverted.filter((one) => one.action === action).map((one) => one.path);
  const hidden = new Set(paths('hide'));
  const plan = {
    tree,
    restored: { from, paths: paths('restore') },
    written: new Map(reverted.flatMap(({ path, content }) => (content === undefined ? [] : [[path, content]]))),
    ignored: ignored.filter((path) => !hidden.has(path)),
    compiledSince,
  };
  const runWithout = async (omitted: string[]): Promise<CheckRun> =>
    (await runner.inCopy({ ...plan, omitted }, [check], how))[0] as CheckRun;
  const files = only && new Set(only);
  const omitted = files ? [...filesOf(tests)].filter((file) => !files.has(file) && !posix.isAbsolute(file)) : [];
  if (files && omitted.length > 0) {
    const run = await runWithout(omitted);
    const faults = [
      ...(run.tests?.broken.map(({ failure }) => failure) ?? []),
      ...(run.tests?.tests.flatMap(({ failure }) => failure ?? []) ?? []),
    ];
    const said = [
      run.outputTail,
      ...run.notFound,
      ...faults.map(({ message, details }) => `${message}\n${details}`),
    ].join('\n');
    const missesOne =
      (faults.length > 0 || run.exitCode !== 0) &&
      omitted.some((file) =>
        new RegExp(
          `(Cannot find|Could not|No module|Failed to|ENOENT|not found).*\\b${escapePattern(posix.parse(file).name)}\\b`,
          'i',
        ).test(said),
      );
    if (!missesOne && filesOf(run.tests).size > 0) return { run, files };
  }
  return { run: await runWithout([]) };
}
