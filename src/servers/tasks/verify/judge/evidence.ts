import type { Baseline } from '../baseline.ts';
import type { CheckRun, PlannedCheck } from '../checks/run-check.ts';
import type { TestRun } from '../checks/test-run.ts';
import type { Change } from '../tree/changes.ts';
import type { Snapshots } from '../tree/snapshots.ts';

/** What one verification has seen. Paths count from the top of the tree. */
export interface Evidence {
  baseline: Baseline;
  snapshots: Snapshots;
  /** The snapshot of the work. */
  tree: string;
  changes: Change[];
  ignored: string[];
  newlyIgnored: string[];
  /** The checks, as run on the work. */
  runs: CheckRun[];
  /** The tests of each check at the baseline. */
  before: Map<PlannedCheck, TestRun | undefined>;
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
  problem: string;
  action: string;
}
