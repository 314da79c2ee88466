// From evidence to the list of reasons not to accept the work. An empty list is the only pass.
import { scriptFilesOf } from '../checks/command-line.ts';
import type { CheckRun, Site } from '../checks/run-check.ts';
import type { Change } from '../tree/changes.ts';
import {
  exemptions,
  type IsExempt,
  lostTests,
  replacedAssertions,
  silencedUnits,
  unexplainedSkips,
} from './compare-tests.ts';
import type { Evidence, Problem } from './evidence.ts';
import { failuresOf } from './failures.ts';
import { exitsOnImport, riggedLines } from './marks.ts';
import { rerunProblems } from './rerun.ts';
import { planReversal } from './reversal.ts';
import { isRunnerConfig, isTestPath } from './test-files.ts';
import { weakenings } from './weakening.ts';

export interface Verdict {
  problems: Problem[];
  /** Those of an optional check are not among `problems`. */
  byCheck: Map<CheckRun, Problem[]>;
  /** The tests and settings that differ from the baseline's. */
  touched: string[];
  /** What the checks themselves wrote. */
  written: string[];
}

export interface Judging {
  site: Site;
  written: Change[];
  /** Whether visual rules can fail the work. */
  hasOtherProof: boolean;
  /** Wraps the time that is spent in checks. */
  timed<Value>(work: () => Promise<Value>): Promise<Value>;
}

function rewrittenTests(written: Change[], { isAllowed, baseline }: Evidence): Problem[] {
  const { prefix } = baseline.place;
  const decidesTests = ({ path, status }: Change): boolean =>
    isRunnerConfig(path) || (status !== 'added' && isTestPath(path.slice(prefix.length)));
  return written
    .filter(({ path, blob }) => path.startsWith(prefix) && !isAllowed(path) && baseline.byproducts[path] !== blob)
    .filter(decidesTests)
    .map(({ path }) => ({
      kind: 'tests-rigged',
      file: path,
      problem: 'This file was written while the checks ran.',
      action: 'Remove whatever writes it, and put it back as it was.',
    }));
}

function earlyPythonExits({ runs, changes, baseline, isAllowed }: Evidence): Problem[] {
  const scripts = runs
    .filter(({ tests }) => !tests)
    .flatMap(({ check }) => scriptFilesOf(check.line).map((file) => baseline.place.prefix + file));
  if (!scripts.some((file) => file.endsWith('.py'))) return [];
  return changes.filter(({ path }) => !scripts.includes(path) && !isAllowed(path)).flatMap(exitsOnImport);
}

async function problemsOf(run: CheckRun, evidence: Evidence, isExempt: IsExempt): Promise<Problem[]> {
  const before = evidence.before.get(run.check);
  const failures = failuresOf(run, before, evidence.baseline.place);
  // A run that broke off has lost tests for a reason that is reported already.
  const brokeOff =
    failures.length > 0 && ((run.exitCode !== 0 && !run.tests?.tests.length) || run.tests?.unfinished.length);
  const lost =
    before && !brokeOff
      ? [...lostTests(before, run.tests, isExempt), ...silencedUnits(before, run.tests, isExempt)]
      : [];
  const skipped = await unexplainedSkips(evidence, before, run.tests, isExempt);
  return [...failures, ...lost, ...skipped, ...replacedAssertions(before, run.tests)];
}

export async function judge(evidence: Evidence, { site, written, hasOtherProof, timed }: Judging): Promise<Verdict> {
  const { baseline, runs, changes, isAllowed } = evidence;
  const [isExempt, reverted] = await Promise.all([exemptions(evidence), planReversal(evidence)]);
  const byCheck = new Map<CheckRun, Problem[]>();
  for (const run of runs) byCheck.set(run, await problemsOf(run, evidence, isExempt));

  // Something must prove the work, so optional checks count when there is no other.
  const required = runs.filter((run) => !run.check.optional);
  const counted = required.length > 0 || hasOtherProof ? required : runs;
  const passed = counted.filter((run) => byCheck.get(run)?.length === 0);
  for (const [run, problems] of await timed(() =>
    rerunProblems(evidence, site, { reverted, runs: passed, isExempt }),
  )) {
    byCheck.set(run, problems);
  }
  const isProved = required.length === 0 && runs.some((run) => byCheck.get(run)?.length === 0);
  const problems = [
    ...weakenings(evidence, reverted),
    ...changes
      .filter(({ path }) => !isAllowed(path))
      .flatMap((change) => riggedLines(change, change.path.slice(baseline.place.prefix.length))),
    ...rewrittenTests(written, evidence),
    ...earlyPythonExits(evidence),
    ...(isProved ? [] : counted).flatMap((run) =>
      (byCheck.get(run) ?? []).map((problem) => ({ ...problem, check: run.check.name })),
    ),
  ];
  return { problems, byCheck, touched: reverted.map(({ path }) => path), written: written.map(({ path }) => path) };
}
