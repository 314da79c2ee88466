// How results rank, and what makes one flaky. The console's page imports this too, so it uses nothing of Node.
import type { CaseResult, RunEntry, StepResult, Verdict } from '../store/run-result.ts';

/** `flaky` is a pass after a retry. */
export type Standing = Verdict | 'flaky';

export const WORST_FIRST: readonly Standing[] = ['failed', 'error', 'flaky', 'passed'];

export const MARKS: Record<Standing | 'skipped', string> = {
  passed: '✓',
  failed: '✗',
  error: '!',
  flaky: '~',
  skipped: '-',
};

export const standingOf = (entry: RunEntry): Standing => (entry.flaky ? 'flaky' : entry.verdict);

export const hasPassed = (standing: Standing): boolean => standing === 'passed' || standing === 'flaky';

export function worstFirst<Result extends { standing: Standing }>(results: readonly Result[]): Result[] {
  return results.toSorted((one, other) => WORST_FIRST.indexOf(one.standing) - WORST_FIRST.indexOf(other.standing));
}

export function countStandings(results: readonly { standing: Standing }[]): Record<Standing, number> {
  const counts = { passed: 0, flaky: 0, failed: 0, error: 0 };
  for (const { standing } of results) counts[standing]++;
  return counts;
}

/** How often a pass followed a failure, or a failure a pass. An error is the rig's, and says nothing about the case. */
export function countFlips(results: readonly { standing: Standing }[]): number {
  const passes = results.filter(({ standing }) => standing !== 'error').map(({ standing }) => hasPassed(standing));
  return passes.filter((passed, index) => index > 0 && passed !== passes[index - 1]).length;
}

/** What a result ran on, where that can differ within a run. */
export function platformOf({ device, browser }: Pick<RunEntry, 'device' | 'browser'>): string | undefined {
  return [device, browser].filter(Boolean).join(', ') || undefined;
}

/** The steps with their numbers as shown: `3`, or `finally 1`. */
export function numbered({ steps, finally: last = [] }: CaseResult): [string, StepResult][] {
  return [
    ...steps.map((step): [string, StepResult] => [String(step.step), step]),
    ...last.map((step): [string, StepResult] => [`finally ${step.step}`, step]),
  ];
}

/** `step 3`, or `finally 1`. */
export const stepName = (number: string): string => (number.startsWith('finally') ? number : `step ${number}`);

/** One result, as a grid shows it. */
export interface Cell extends Pick<CaseResult, 'name' | 'file' | 'startedAt' | 'ms' | 'tags' | 'measures'> {
  /** Its place among the run's cases. */
  entry: number;
  platform: string | undefined;
  standing: Standing;
  /** The first step that did not pass. */
  failedAt: string | undefined;
}

export function cellOf(result: RunEntry, entry: number): Cell {
  const { name, file, startedAt, ms, tags, measures } = result;
  const [number] = numbered(result).find(([, { ok }]) => !ok) ?? [];
  const [platform, standing] = [platformOf(result), standingOf(result)];
  return { entry, name, file, startedAt, ms, tags, measures, platform, standing, failedAt: number && stepName(number) };
}

export const caseKey = ({ file, name }: Pick<Cell, 'file' | 'name'>): string => `${file}\n${name}`;
