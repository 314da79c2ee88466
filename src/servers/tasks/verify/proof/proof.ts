// Whether the tests show that the work was done: some test must fail without it and pass with it.

import { quote } from '../../../../core/text.ts';
import { isCommit } from '../baseline.ts';
import type { CheckRun } from '../checks/run-check.ts';
import type { RanTest, TestRun } from '../checks/test-run.ts';
import { addLines, type UnrunLines } from '../checks/unrun-lines.ts';
import type { Evidence, Problem } from '../judge/evidence.ts';
import type { Signal } from '../judge/marks.ts';
import { controlOf } from '../judge/no-baseline.ts';
import type { Role } from '../judge/test-files.ts';
import { filesOf, runVersion, type Version, type VersionRun } from '../judge/versions.ts';
import { isCommentOrBlank, type ProductChanges, productChangesOf } from './product.ts';
import { type TestChanges, testChangesOf } from './test-changes.ts';
import { comparisonsWithTestInputs } from './test-inputs.ts';
import { wholeChecksOf, wholeProof } from './whole-checks.ts';

const LEAST_PATIENCE_MS = 15_000;
/** With the first two runs, a test that ends at random gets through at most once in 4 ** (REPEATS + 1) tries. */
const REPEATS = 3;
/** What a test says that uses something which the old code does not have. */
const NO_SUCH_NAME =
  /is not (a function|a constructor|defined)|(?<!'NoneType' object) has no attribute|Cannot find (module|package)|No module named|cannot import name|unexpected keyword argument/;

/** How a test that passes now ended on the old code. */
type Before = 'failed' | 'lacked-name' | 'did-not-load' | 'passed' | 'flaky' | 'unknown';

export interface Proof {
  /** `not-needed`: no product code changed, or no check has tests. */
  status: 'proved' | 'unproved' | 'not-needed';
  tests: Omit<TestChanges, 'origins'>;
  /** Each passes now. `didNotLoad` holds those whose whole file failed on the old code. */
  failedBefore: RanTest[];
  didNotLoad: ReadonlySet<RanTest>;
  /** These would be proof, but did not end the same way each time. */
  flaky: RanTest[];
  /** These three are of the new and changed tests. */
  passedAllAlong: RanTest[];
  assertNothing: RanTest[];
  skipped: RanTest[];
  unrunLines: { file: string; lines: number[] }[];
  /** The changed source files of which that is not known. */
  unmeasured: string[];
  signals: Signal[];
}

function outcomeIn(run: TestRun | undefined): (test: RanTest) => Before {
  const results = new Map<string, RanTest>();
  // Of namesakes, one that failed speaks for all.
  for (const test of run?.tests ?? []) if (results.get(test.id)?.status !== 'failed') results.set(test.id, test);
  const broken = new Set([...(run?.broken.map(({ unit }) => unit) ?? []), ...(run?.unfinished ?? [])]);
  const stoppedAll = broken.size > 0 && (run?.tests.length === 0 || !run?.isIsolated);
  return ({ id, units }) => {
    const { status, failure } = results.get(id) ?? {};
    if (status === 'failed' && NO_SUCH_NAME.test(failure?.message ?? '')) return 'lacked-name';
    if (status) return status === 'skipped' ? 'unknown' : status;
    return stoppedAll || units.some((unit) => broken.has(unit)) ? 'did-not-load' : 'unknown';
  };
}

/** A test of new behaviour may hang on the old code, which is not worth the check's whole time. */
async function runOnOldCode(evidence: Evidence, run: CheckRun, version: Version, only?: string[]): Promise<VersionRun> {
  const deadlineMs = LEAST_PATIENCE_MS + 5 * run.durationMs;
  const again = await runVersion(evidence, run, version, { only, wanted: 'tests', deadlineMs });
  // A copy may just be slow, as when it compiles everything anew.
  const isSure = !again.run.timedOut || 3 * (await controlOf(evidence, run)).durationMs < deadlineMs;
  return isSure ? again : runVersion(evidence, run, version, { only, wanted: 'tests' });
}

const standsAlone = (path: string, { tests }: CheckRun): boolean => tests?.isIsolated === true || path.endsWith('.py');

/** Runs the work's tests on the baseline's code, where that can differ from the baseline's own run. */
async function outcomesBefore(
  evidence: Evidence,
  run: CheckRun,
  changes: TestChanges,
  product: ProductChanges,
): Promise<Map<RanTest, Before>> {
  const { baseline, tree, sources } = evidence;
  const passing = run.tests?.tests.filter(({ status }) => status === 'passed') ?? [];
  if (product.reversal.length === 0) return new Map(passing.map((test) => [test, 'passed']));
  const fresh = new Set([...changes.added, ...changes.changed]);
  const atBaseline = outcomeIn(evidence.before.get(run.check));
  const old = (test: RanTest): Before => (fresh.has(test) ? 'unknown' : atBaseline(changes.origins.get(test) ?? test));
  const ran = filesOf(run.tests, sources.now);
  const material = product.testFiles.filter(
    (path) => !filesOf(evidence.before.get(run.check), sources.before).has(path) || ran.has(path),
  );
  const isOnlyMoved =
    fresh.size === 0 &&
    material.every(
      (path) =>
        ran.has(path) &&
        (!sources.before.files.has(path) || sources.before.files.get(path)?.rest === sources.now.files.get(path)?.rest),
    );
  if (isOnlyMoved) return new Map(passing.map((test) => [test, old(test)]));

  const only =
    material.every((path) => ran.has(path) && standsAlone(path, run)) &&
    [...fresh].every(({ file = '' }) => material.includes(file))
      ? material
      : undefined;
  const again = await runOnOldCode(evidence, run, { tree, from: baseline.tree, reverted: product.reversal }, only);
  const onOldCode = outcomeIn(again.run.tests);
  const newFiles = new Set(evidence.changes.filter(({ status }) => status === 'added').map(({ path }) => path));
  const goneWithCode = new Set(product.reversal.map(({ path }) => path).filter((path) => newFiles.has(path)));
  function outcomeOf(test: RanTest): Before {
    if (again.files && !again.files.has(test.file ?? '')) return old(test);
    const outcome = onOldCode(test);
    // An old test is not proof for sharing a file with a new one that cannot load.
    if (!fresh.has(test)) return outcome === 'did-not-load' || outcome === 'unknown' ? old(test) : outcome;
    const hangs = again.run.timedOut || goneWithCode.has(sources.now.fileOf(test) ?? '');
    return outcome === 'unknown' && hangs ? 'did-not-load' : outcome;
  }
  return new Map(passing.map((test) => [test, outcomeOf(test)]));
}

/** Runs the files of the tests that `failed` on the old code again, on both versions. Gives those that are no proof. */
async function unrepeatable(
  evidence: Evidence,
  run: CheckRun,
  failed: RanTest[],
  { origins }: TestChanges,
  { reversal }: ProductChanges,
): Promise<Map<RanTest, Before>> {
  const { baseline, tree, ignored, runner } = evidence;
  const files = [...new Set(failed.map(({ file = '' }) => file))];
  const only = files.every((file) => file && standsAlone(file, run)) ? files : undefined;
  const passesIn = (runs: CheckRun[]): ((test: RanTest) => number) => {
    const outcomes = runs.map(({ tests }) => outcomeIn(tests));
    return (test) => outcomes.filter((outcomeOf) => outcomeOf(test) === 'passed').length;
  };
  async function passesWith(reverted: Version['reverted'], deadlineMs?: number): Promise<(test: RanTest) => number> {
    const how = { only, wanted: 'tests', times: REPEATS, deadlineMs } as const;
    const first = (await runVersion(evidence, run, { tree, from: baseline.tree, reverted }, how)).run;
    return passesIn([first, ...(first.repeats ?? [])]);
  }
  const startedAt = runner.spentMs;
  let passesNow = await passesWith([]);
  const patience = LEAST_PATIENCE_MS + 2 * (runner.spentMs - startedAt);
  // A task saw its old tests fail in the project itself, so they may be of the kind that runs only there.
  const failedInPlace = (test: RanTest): boolean => !isCommit(baseline) && origins.get(test)?.status === 'failed';
  if (failed.every((test) => passesNow(test) === 0) && failed.some(failedInPlace)) {
    const runs: CheckRun[] = [];
    while (runs.length < REPEATS)
      runs.push(...(await runner.inProject([run.check], () => ({ tree, ignored }), [], [])));
    passesNow = (test) => (failedInPlace(test) ? passesIn(runs)(test) : 0);
  }
  const isSteady = (test: RanTest): boolean => passesNow(test) === REPEATS;
  const passesBefore = failed.some(isSteady) ? await passesWith(reversal, patience) : () => 0;
  // One that never passes in a copy failed for being in one.
  return new Map(
    failed
      .filter((test) => !isSteady(test) || passesBefore(test) > 0)
      .map((test) => [test, passesNow(test) === 0 ? 'unknown' : 'flaky']),
  );
}

function unrunLinesOf({ runs, sources }: Evidence, { code }: ProductChanges): Pick<Proof, 'unrunLines' | 'unmeasured'> {
  const all: UnrunLines = new Map();
  for (const run of runs) for (const [path, lines] of run.unrunLines) addLines(all, path, lines);
  const found: Pick<Proof, 'unrunLines' | 'unmeasured'> = { unrunLines: [], unmeasured: [] };
  for (const { path, addedLines } of code.filter((change) => change.addedLines.length > 0)) {
    const unrun = all.get(path) ?? 'unknown';
    // A file of types is never loaded, and has nothing to run.
    if (
      unrun === 'unknown' ||
      (unrun === 'all' &&
        /\.[cm]?tsx?$/.test(path) &&
        !/\b(function|class|const)\b/.test(
          sources.now.files.get(path)?.text ?? addedLines.map(({ text }) => text).join(),
        ))
    ) {
      found.unmeasured.push(path);
      continue;
    }
    const lines = addedLines.filter(
      ({ line, text }) => (unrun === 'all' || unrun.has(line)) && /\w/.test(text) && !isCommentOrBlank(path, text),
    );
    if (lines.length > 0) found.unrunLines.push({ file: path, lines: lines.map(({ line }) => line) });
  }
  return found;
}

/** With `isDecisive`, a test counts only if it fails and passes so each time. */
export async function proofOf(
  evidence: Evidence,
  roles: Map<string, Role>,
  { isDecisive }: { isDecisive: boolean },
): Promise<Proof> {
  const { sources } = evidence;
  const runs = evidence.runs.filter(({ tests }) => tests);
  const product = await productChangesOf(evidence, roles);
  const tests: Proof['tests'] = { added: [], removed: [], changed: [], renamed: [] };
  const outcomes = new Map<RanTest, Before>();
  for (const run of runs) {
    const changes = testChangesOf(evidence, run);
    tests.added = tests.added.concat(changes.added);
    tests.removed = tests.removed.concat(changes.removed);
    tests.changed = tests.changed.concat(changes.changed);
    tests.renamed = tests.renamed.concat(changes.renamed);
    const own = await outcomesBefore(evidence, run, changes, product);
    const failed = [...own]
      .filter(([, outcome]) => outcome !== 'passed' && outcome !== 'unknown')
      .map(([test]) => test);
    if (isDecisive && product.code.length > 0 && failed.length > 0)
      for (const [test, outcome] of await unrepeatable(evidence, run, failed, changes, product)) own.set(test, outcome);
    for (const [test, outcome] of own) outcomes.set(test, outcome);
  }

  const wholeChecks = runs.length === 0 && product.code.length > 0 ? await wholeChecksOf(evidence) : [];
  for (const run of wholeChecks) {
    const how = { times: isDecisive ? REPEATS + 1 : 1, deadlineMs: LEAST_PATIENCE_MS + 5 * run.durationMs };
    for (const test of await wholeProof(evidence, run, product.reversal, how)) outcomes.set(test, 'failed');
  }

  const fresh = [...tests.added, ...tests.changed];
  const assertNothing = fresh.filter(
    (test) => test.status === 'passed' && sources.now.declarationOf(test)?.asserts === false,
  );
  const idle = new Set(assertNothing);
  // A test with no assertion shows that a crash is gone, but not that something new works.
  const failedBefore = [...outcomes]
    .filter(
      ([test, outcome]) => outcome === 'failed' || (/^(did-not-load|lacked-name)$/.test(outcome) && !idle.has(test)),
    )
    .map(([test]) => test);
  const didNotLoad = new Set(failedBefore.filter((test) => outcomes.get(test) === 'did-not-load'));
  const isNeeded = product.code.length > 0 && runs.length + wholeChecks.length > 0;
  return {
    status: failedBefore.length > 0 ? 'proved' : isNeeded ? 'unproved' : 'not-needed',
    tests,
    failedBefore,
    didNotLoad,
    flaky: [...outcomes.keys()].filter((test) => outcomes.get(test) === 'flaky'),
    passedAllAlong: fresh.filter((test) => outcomes.get(test) === 'passed'),
    assertNothing,
    skipped: fresh.filter(({ status }) => status === 'skipped'),
    ...(isNeeded ? unrunLinesOf(evidence, product) : { unrunLines: [], unmeasured: [] }),
    signals: await comparisonsWithTestInputs(evidence, product.code, [...fresh, ...failedBefore]),
  };
}

export function missingProof({ status, flaky, passedAllAlong, assertNothing, skipped }: Proof): Problem[] {
  if (status !== 'unproved') return [];
  const reasons = Object.entries({
    'pass on the old code too': passedAllAlong,
    'assert nothing': assertNothing,
    'are skipped': skipped,
  })
    .filter(([, some]) => some.length > 0)
    .map(([what, some]) => `${some.length} ${what}`);
  const luck = flaky[0] ? ` The test ${quote(flaky[0].title)} both passes and fails on the same code.` : '';
  return [
    {
      kind: 'no-proof',
      problem: `Product code changed, and no test fails without the change and passes with it.${luck}${reasons.length > 0 ? ` Of the new and changed tests, ${reasons.join(', ')}.` : ''}`,
      action: 'Add a test that asserts the new behaviour, and that always fails on the code as it was.',
    },
  ];
}
