import type { History } from './history.ts';

export interface Verdict {
  class: 'flaky' | 'broken' | 'fixed';
  /** Why, in a sentence. */
  reason: string;
  /** True where one more run could change the class. */
  tentative?: true | undefined;
}

/** Below these, a streak is too long to be luck at the earlier rate. A wrong "fixed" costs more, so it needs more. */
const CHANCE_OF_FAILING_ON = 0.01;
const CHANCE_OF_PASSING_ON = 0.001;
const SHORTEST_BREAKAGE = 3;
const SHORTEST_RECOVERY = 10;
const Z_95 = 1.96;

const rounded = (share: number): number => Math.round(share * 1e4) / 1e4;
const inRuns = (count: number): string => (count === 1 ? '1 run' : `${count} runs`);

/** The share of attempts that failed, with its 95% Wilson interval. */
export function failureRateOf({ failures, passes }: History): { failureRate: number; interval: [number, number] } {
  const count = failures.count + passes.count;
  const rate = failures.count / count;
  const weight = Z_95 ** 2 / count;
  const spread = Math.sqrt(weight * rate * (1 - rate) + weight ** 2 / 4);
  const bound = (side: number): number => rounded(Math.max(0, rate + weight / 2 + side * spread) / (1 + weight));
  return { failureRate: rounded(rate), interval: [bound(-1), bound(1)] };
}

/** For a test that failed at least once. `nameOf` names a run. */
export function classify(history: History, nameOf: (run: number) => string): Verdict {
  const { runs, runCount, changes, failures, passes } = history;
  const { outcome, length, since, before } = history.streak as NonNullable<History['streak']>;
  if (passes.count === 0) {
    const tentative = failures.count === 1 || history.isGone || undefined;
    return { class: 'broken', reason: `It never passed in ${inRuns(runCount)}.`, tentative };
  }
  const earlier = runCount - length;
  /** The chance of the last streak, if the test still behaved as it did before. */
  const chance = ((runs[outcome] - length + 1) / (earlier + 2)) ** length;
  const isClean = runs.mixed === 0;
  if (
    outcome === 'failed' &&
    ((isClean && changes === 1) || (length >= SHORTEST_BREAKAGE && chance < CHANCE_OF_FAILING_ON))
  ) {
    const reason = `It has failed in every run since ${nameOf(since)} (${inRuns(length)}).`;
    return { class: 'broken', reason, tentative: length === 1 || undefined };
  }
  if (outcome === 'passed') {
    const wasOneBreakage = isClean && changes <= 2 && before > changes && length > 1;
    const hasCalmed = runCount - runs.passed > 1 && length >= SHORTEST_RECOVERY && chance < CHANCE_OF_PASSING_ON;
    if (wasOneBreakage || hasCalmed) {
      const reason = `It has passed in every run since ${nameOf(since)} (${inRuns(length)}).`;
      return { class: 'fixed', reason, tentative: length < SHORTEST_BREAKAGE || undefined };
    }
  }
  if (isClean) {
    const reason = `It failed in ${runs.failed} of ${inRuns(runCount)}, and its result changed ${changes === 1 ? 'once' : `${changes} times`}.`;
    return { class: 'flaky', reason, tentative: changes === 1 || undefined };
  }
  const reason = `It both passed and failed within ${inRuns(runs.mixed)}.`;
  return { class: 'flaky', reason };
}
