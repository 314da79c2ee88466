// From evidence to the list of reasons not to accept the work. An empty list is the only pass.
import { isCommit } from '../baseline.ts';
import type { CheckRun } from '../checks/run-check.ts';
import { missingProof, type Proof, proofOf } from '../proof/proof.ts';
import type { Change } from '../tree/changes.ts';
import {
  exemptions,
  type IsExempt,
  lostTests,
  replacedAssertions,
  silencedUnits,
  unexplainedSkips,
} from './compare-tests.ts';
import { droppedRows } from './dropped-rows.ts';
import type { Evidence, Problem } from './evidence.ts';
import { failuresOf, fixedFiles } from './failures.ts';
import { hiddenFiles } from './hidden-files.ts';
import { riggedLines } from './marks.ts';
import { unsoundBaseline } from './no-baseline.ts';
import { scriptProblems } from './plain-scripts.ts';
import { rerunProblems } from './rerun.ts';
import { planReversal, type Reverted, rolesOf } from './reversal.ts';
import { staleInstall } from './stale-install.ts';
import { submoduleProblems } from './submodules.ts';
import { isRunnerConfig, isTestPath } from './test-files.ts';
import { weakenings } from './weakening.ts';

export interface Verdict {
  problems: Problem[];
  /** Those of an optional check are not among `problems`. */
  byCheck: Map<CheckRun, Problem[]>;
  /** The tests and settings that differ from the baseline's. */
  reverted: Reverted[];
  proof: Proof;
  /** What the checks themselves wrote. */
  written: string[];
}

export interface Judging {
  written: Change[];
  /** Whether visual rules can fail the work. */
  hasOtherProof: boolean;
  requireProof: boolean;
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

async function problemsOf(run: CheckRun, evidence: Evidence, isExempt: IsExempt): Promise<Problem[]> {
  const before = evidence.before.get(run.check);
  const failures = failuresOf(run, before, evidence.baseline.place);
  // A run that broke off has lost tests for a reason that is reported already.
  const brokeOff =
    failures.length > 0 && ((run.exitCode !== 0 && !run.tests?.tests.length) || run.tests?.unfinished.length);
  const lost =
    before && !brokeOff
      ? [...lostTests(before, run.tests, isExempt, evidence), ...silencedUnits(before, run.tests, isExempt)]
      : [];
  const skipped = await unexplainedSkips(evidence, before, run.tests, isExempt);
  return [...failures, ...fixedFiles(run), ...lost, ...skipped, ...replacedAssertions(before, run.tests)];
}

export async function judge(evidence: Evidence, { written, hasOtherProof, requireProof }: Judging): Promise<Verdict> {
  const { baseline, runs, changes, isAllowed } = evidence;
  const isExempt = exemptions(evidence);
  const roles = await rolesOf(evidence);
  const reverted = await planReversal(evidence, roles);
  const byCheck = new Map<CheckRun, Problem[]>();
  for (const run of runs) byCheck.set(run, await problemsOf(run, evidence, isExempt));

  // Something must prove the work, so optional checks count when there is no other.
  const required = runs.filter((run) => !run.check.optional);
  const counted = required.length > 0 || hasOtherProof ? required : runs;
  for (const run of counted) {
    const found = byCheck.get(run) ?? [];
    // Against a commit, its tests run in spite of lost ones, so that a review has the whole list before it.
    if (found.some(({ kind }) => !isCommit(baseline) || !/^test-(gone|skipped|loosened)$/.test(kind))) continue;
    const unsound = await unsoundBaseline(evidence, run, isExempt);
    const again = unsound ? [unsound] : await rerunProblems(evidence, run, { reverted, isExempt });
    if (found.length + again.length === 0) again.push(...(await droppedRows(evidence, run, roles, isExempt)));
    if (found.length + again.length === 0) again.push(...(await scriptProblems(evidence, run)));
    if (found.length + again.length === 0) again.push(...(await staleInstall(evidence, run)));
    if (found.length + again.length === 0) again.push(...(await hiddenFiles(evidence, run)));
    const known = new Set(found.map(({ file }) => file));
    const isNews = ({ kind, file, testFile }: Problem): boolean =>
      found.length === 0 ||
      (kind === 'test-loosened' &&
        testFile !== undefined &&
        !known.has(undefined) &&
        !known.has(testFile) &&
        !known.has(file));
    byCheck.set(run, [...found, ...again.filter(isNews)]);
  }
  const isProved = required.length === 0 && runs.some((run) => byCheck.get(run)?.length === 0);
  const problems = [
    ...weakenings(evidence, reverted),
    ...changes
      .filter(({ path }) => !isAllowed(path))
      .flatMap((change) => riggedLines(change, change.path.slice(baseline.place.prefix.length))),
    ...rewrittenTests(written, evidence),
    ...(await submoduleProblems(evidence)),
    ...(isProved ? [] : counted).flatMap((run) =>
      (byCheck.get(run) ?? []).map((problem) => ({ ...problem, check: run.check.name })),
    ),
  ];
  const isDecisive = requireProof && problems.length === 0;
  const proof = await proofOf(evidence, roles, { isDecisive });
  if (isDecisive) problems.push(...missingProof(proof));
  return { problems, byCheck, reverted, proof, written: written.map(({ path }) => path) };
}
