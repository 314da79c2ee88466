// Gets the results of the baseline's tests: from an earlier run if there is one, else from a copy.
import { checkKey } from './acceptance.ts';
import type { Baseline } from './baseline.ts';
import type { CheckRunner } from './checks/check-runner.ts';
import { soundsLikeTests } from './checks/command-line.ts';
import type { CheckRun, PlannedCheck } from './checks/run-check.ts';
import type { VerifyContext } from './context.ts';
import { isRunnerConfig } from './judge/test-files.ts';
import { keepRun, keptRun, surroundingsOf } from './kept-runs.ts';
import { dependencyFolders } from './tree/dependencies.ts';
import type { SeenPackage } from './tree/installed-packages.ts';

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
      const stamp = await surroundings?.();
      const keyOf = (version: string, check: PlannedCheck): string[] => [
        version,
        stamp ?? '',
        ...runner.withBuilds([check]).map(checkKey),
      ];
      const needed = runs
        .filter(({ check, tests }) => tests || soundsLikeTests(check, check.line))
        .map(({ check }) => check);
      for (const check of stamp ? needed.filter((one) => !this.isSettled(one)) : []) {
        const kept = keptRun(keyOf(baseline.tree, check));
        if (kept !== undefined) baseline.runs[checkKey(check)] = kept;
      }
      const giveResults = (check: PlannedCheck): boolean =>
        !(checkKey(check) in baseline.runs) || runs.some((run) => run.check === check && run.tests);
      const checks = needed.filter((check) => !this.isSettled(check) && giveResults(check) && tree !== baseline.tree);
      if (checks.length === 0) return;

      around.progress("Running the baseline's tests");
      // Packages may have been installed since a task began.
      const installed = dependencyFolders(baseline.place.top, ignored).map((folder) => `${folder}/`);
      const brought = baseline.ignored
        ? [...baseline.ignored, ...installed]
        : ignored.filter((path) => !isRunnerConfig(path));
      const made = await runner.inCopy({ tree: baseline.tree, ignored: brought, compiledSince }, checks, {
        wanted: 'tests',
      });
      this.remember(made, { wasInCopy: true });
      for (const run of stamp ? made : [])
        if (!isTroubled(run)) keepRun(keyOf(baseline.tree, run.check), run.tests ?? null);
    };
  }

  /** Whether another run could tell no more. What was not installed at first may be by now. */
  private isSettled(check: PlannedCheck): boolean {
    const { runs, troubles } = this.baseline;
    const trouble = troubles?.[checkKey(check)];
    return checkKey(check) in runs && (!trouble || (runs[checkKey(check)] !== null && trouble.notFound.length === 0));
  }
}
