// Gets the results of the baseline's tests: from an earlier run if there is one, else from a copy.
import { isAbsolute } from 'node:path';
import { checkKey } from './acceptance.ts';
import type { Baseline } from './baseline.ts';
import type { CheckRunner } from './checks/check-runner.ts';
import { soundsLikeTests } from './checks/command-line.ts';
import type { CheckRun, PlannedCheck } from './checks/run-check.ts';
import type { TestRun } from './checks/test-run.ts';
import type { VerifyContext } from './context.ts';
import { isRunnerConfig } from './judge/test-files.ts';
import { type KeptRun, keepRun, keptRun, surroundingsOf } from './kept-runs.ts';
import type { CopyPlan } from './tree/copy.ts';
import { dependencyFolders } from './tree/dependencies.ts';
import type { SeenPackage } from './tree/installed-packages.ts';
import { editsInSubmodules } from './tree/submodules.ts';
import { unsettledFiles } from './unsettled-tests.ts';

function isTroubled({ tests, exitCode, timedOut }: CheckRun): boolean {
  return timedOut || (tests ? tests.broken.length + tests.unfinished.length > 0 : exitCode !== 0);
}

/** Fills in `runs` and `troubles` of the baseline. */
export class BaselineRuns {
  constructor(
    private readonly baseline: Baseline,
    private readonly runner: CheckRunner,
    private readonly around: VerifyContext,
  ) {}

  remember(runs: CheckRun[], { wasInCopy }: { wasInCopy: boolean }): void {
    const troubles = { ...this.baseline.troubles };
    // The program may be installed by the next round.
    for (const run of runs.filter(
      ({ check, ending }) => !this.isSettled(check) && (wasInCopy || !ending.startsWith('could not start')),
    )) {
      const { check, tests, ending, outputTail, notFound } = run;
      this.baseline.runs[checkKey(check)] = tests ?? null;
      if (isTroubled(run)) troubles[checkKey(check)] = { ending, outputTail, notFound, wasInCopy };
      else delete troubles[checkKey(check)];
    }
    this.baseline.troubles = troubles;
  }

  /** Call as the checks start on the work. Call what it gives with their runs. Only a commit has a `survey`. */
  begin(
    ignored: string[],
    survey: Promise<SeenPackage[]> | undefined,
  ): (tree: string, runs: CheckRun[], compiledSince: number) => Promise<void> {
    const { baseline, runner, around } = this;
    const tested = runner.schedule.checks.filter((check) => soundsLikeTests(check, check.line));
    const programs = tested.map(({ cmd: [program = ''] }) => program);
    const surroundings =
      survey && tested.length > 0 ? surroundingsOf(baseline.place, around.env, ignored, programs, survey) : undefined;

    return async (tree, runs, compiledSince) => {
      if (tree === baseline.tree) this.remember(runs, { wasInCopy: false });
      const stamp = surroundings && JSON.stringify([await surroundings(), await editsInSubmodules(runner.snapshots)]);
      const keyOf = (version: string, check: PlannedCheck): string[] => [
        version,
        stamp ?? '',
        ...runner.withBuilds([check]).map(checkKey),
      ];
      const needed = runs
        .filter(({ check, tests }) => tests || soundsLikeTests(check, check.line))
        .map(({ check }) => check);
      // Packages may have been installed since a task began.
      const installed = dependencyFolders(baseline.place.top, ignored).map((folder) => `${folder}/`);
      const brought = baseline.ignored
        ? [...baseline.ignored, ...installed]
        : ignored.filter((path) => !isRunnerConfig(path));
      const plan = { tree: baseline.tree, ignored: brought, compiledSince };
      for (const run of stamp ? runs.filter(({ check }) => needed.includes(check) && !this.isSettled(check)) : []) {
        const kept = keptRun(keyOf(baseline.tree, run.check));
        const tests = kept && (await this.renewed(kept, run, plan));
        if (tests !== undefined) baseline.runs[checkKey(run.check)] = tests;
      }
      const giveResults = (check: PlannedCheck): boolean =>
        !(checkKey(check) in baseline.runs) || runs.some((run) => run.check === check && run.tests);
      const checks = needed.filter((check) => !this.isSettled(check) && giveResults(check) && tree !== baseline.tree);
      if (checks.length === 0) return;

      around.progress("Running the baseline's tests");
      const made = await runner.inCopy(plan, checks, { wanted: 'tests' });
      this.remember(made, { wasInCopy: true });
      for (const { check, tests = null } of stamp ? made.filter((run) => !isTroubled(run)) : []) {
        const unsettled = await unsettledFiles(runner.snapshots, baseline.tree, tests);
        keepRun(keyOf(baseline.tree, check), { tests, unsettled });
      }
    };
  }

  /** The kept results, with fresh ones for the files that need them. Nothing if those files cannot run alone. */
  private async renewed(
    { tests, unsettled }: KeptRun,
    now: CheckRun,
    plan: CopyPlan,
  ): Promise<TestRun | null | undefined> {
    if (!tests || !now.tests) return now.tests ? undefined : tests;
    const passed = new Set(tests.tests.filter(({ status }) => status === 'passed').map(({ id }) => id));
    // Whether the work is to blame is not for an old result to say.
    const worse = now.tests.tests.filter(({ id, status }) => status !== 'passed' && passed.has(id));
    const due = new Set([...unsettled, ...worse.map(({ file = '' }) => file)]);
    if (due.size === 0 && tests.tests.length > 0) return tests;
    const sound = tests.tests.filter(({ file = '' }) => !due.has(file));
    const omitted = [...new Set(sound.map(({ file = '' }) => file))];
    const standsAlone = (file: string): boolean =>
      file !== '' && !isAbsolute(file) && (tests.isIsolated || file.endsWith('.py'));
    if (omitted.length === 0 || ![...due, ...omitted].every(standsAlone)) return undefined;

    this.around.progress("Running the baseline's tests");
    const [run] = await this.runner.inCopy({ ...plan, omitted }, [now.check], { wanted: 'tests' });
    const fresh = run && !isTroubled(run) ? run.tests : undefined;
    const heard = new Set(fresh?.tests.map(({ file }) => file));
    // A test may also fail for want of a file that was left out.
    const failed = new Set(tests.tests.filter(({ status }) => status === 'failed').map(({ id }) => id));
    const isSound = fresh?.tests.every(({ id, status }) => status !== 'failed' || failed.has(id));
    if (!fresh || !isSound || [...due].some((file) => !heard.has(file))) return undefined;
    const plainFiles = [...new Set([...tests.plainFiles, ...fresh.plainFiles])];
    return { ...tests, plainFiles, tests: [...sound, ...fresh.tests] };
  }

  /** Whether another run could tell no more. What was not installed at first may be by now. */
  private isSettled(check: PlannedCheck): boolean {
    const { runs, troubles } = this.baseline;
    const trouble = troubles?.[checkKey(check)];
    return checkKey(check) in runs && (!trouble || (runs[checkKey(check)] !== null && trouble.notFound.length === 0));
  }
}
