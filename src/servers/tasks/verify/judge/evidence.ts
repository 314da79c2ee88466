import type { Baseline, Trouble } from '../baseline.ts';
import type { CheckRunner } from '../checks/check-runner.ts';
import type { CheckRun, PlannedCheck } from '../checks/run-check.ts';
import type { TestRun } from '../checks/test-run.ts';
import type { TestSources } from '../sources/test-sources.ts';
import type { Change } from '../tree/changes.ts';
import type { Snapshots } from '../tree/snapshots.ts';

/** What one verification has seen. Paths count from the top of the tree. */
export interface Evidence {
  baseline: Baseline;
  snapshots: Snapshots;
  runner: CheckRunner;
  /** When the checks began, in ms since 1970. */
  compiledSince: number;
  /** The snapshot of the work. */
  tree: string;
  changes: Change[];
  ignored: string[];
  newlyIgnored: string[];
  /** The checks, as run on the work. */
  runs: CheckRun[];
  /** The tests of each check at the baseline. */
  before: Map<PlannedCheck, TestRun | undefined>;
  troubles: Map<PlannedCheck, Trouble | undefined>;
  /** The changed files that may hold tests. */
  sources: { before: TestSources; now: TestSources };
  /** The baseline's text of the other changed sources, and of its tests if a change may be to their data. */
  originals: { changed: Map<string, string>; tests: string[] };
  /** Whether the caller lets this test or settings file change. */
  isAllowed(path: string): boolean;
}

export type ProblemKind =
  | 'no-change'
  | 'no-checks'
  | 'cancelled'
  | 'environment'
  | 'check-failed'
  | 'test-failed'
  | 'no-tests'
  | 'tests-broken'
  | 'cut-short'
  | 'test-gone'
  | 'test-skipped'
  | 'test-loosened'
  | 'config-weakened'
  | 'tests-rigged'
  | 'no-baseline'
  | 'no-proof'
  | 'dependency-edited'
  | 'visual-diff'
  | 'visual-missing'
  | 'visual-capture'
  | 'visual-tampered'
  | 'visual-image'
  | 'visual-content'
  | 'plan';

/** One reason why the work is not accepted, and so one repair step. */
export interface Problem {
  kind: ProblemKind;
  check?: string | undefined;
  file?: string | undefined;
  line?: number | undefined;
  /** The file that holds the test, where `file` may be a helper in which it failed. */
  testFile?: string | undefined;
  /** The test failed at the baseline too. */
  isOld?: boolean | undefined;
  problem: string;
  action: string;
}
