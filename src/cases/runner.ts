// Runs one case: takes its leases, runs its steps and `finally`, and gives the verdict.
import { randomUUID } from 'node:crypto';
import { newArtifactPath } from '../core/artifacts.ts';
import { messageOf } from '../core/errors.ts';
import type { JsonObject } from '../core/objects.ts';
import { shorten } from '../core/text.ts';
import { Redactor } from '../secrets/redactor.ts';
import { type CaseLabel, type CaseResult, notRun, type StepResult, worstOf } from '../store/run-result.ts';
import { HOLDER } from './holder.ts';
import { deviceOf, type Plan, type PlannedStep } from './plan.ts';
import type { Tap } from './proving/tap.ts';
import { labelOf } from './source.ts';
import { type CaseState, type Outcome, type StepOptions, StepRunner } from './step-runner.ts';
import type { Lease, Rig, Target } from './surface.ts';
import { Values } from './values.ts';

/** How long `finally` may go on once the case has been cancelled. */
export const CLEAN_UP_MS = 30_000;

/** What a login hands to its cases. */
export interface LoggedIn {
  readonly saved: JsonObject;
  readonly headers: Readonly<Record<string, string>>;
  /** By the name of the surface. */
  readonly states: ReadonlyMap<string, unknown>;
  readonly redactor: Redactor;
}

export interface RunOptions extends StepOptions {
  evidenceFolder?: string | undefined;
  /** Keeps a picture of the last screen of a case that passes. */
  takesPicture?: boolean;
  /** Keeps a picture after each step on a screen. */
  takesStepPictures?: boolean;
  /** A step has not passed, and the app is still as that step left it. */
  onFailure?: ((step: StepResult) => Promise<void>) | undefined;
  /** Which of the plan's rows, from 0. */
  row?: number | undefined;
  login?: LoggedIn | undefined;
  /** A step starts. `done` counts those before it. */
  onStep?(step: { title: string; done: number; total: number }): void;
  tap?: Tap | undefined;
  /** Is waited for before each of the plan's `steps`, and with their number once all have passed. */
  beforeStep?: ((state: CaseState, index: number) => Promise<void>) | undefined;
  /** The steps have run, and the leases are still held. */
  onEnd?: ((state: CaseState, result: CaseResult) => Promise<void>) | undefined;
}

/** A row is named by its number and its first value, which reports keep from run to run. */
export function rowLabel(plan: Plan, row: number | undefined): CaseLabel {
  const label = labelOf(plan.source);
  if (row === undefined) return label;
  const [first] = Object.values(new Redactor().value(plan.rows?.[row]) ?? {});
  const shown = typeof first === 'object' || first === '' ? '' : `: ${shorten(String(first), 40)}`;
  return { ...label, row: row + 1, name: `${label.name} (row ${row + 1}${shown})` };
}

/** A signal that aborts `CLEAN_UP_MS` after `signal` does, and the function that lets go of it. */
function outliving(signal: AbortSignal): [AbortSignal, () => void] {
  const controller = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  const countDown = (): void => {
    timer = setTimeout(() => controller.abort(signal.reason), CLEAN_UP_MS);
  };
  if (signal.aborted) countDown();
  else signal.addEventListener('abort', countDown, { once: true });
  const letGo = (): void => {
    signal.removeEventListener('abort', countDown);
    clearTimeout(timer);
  };
  return [controller.signal, letGo];
}

class CaseRun {
  private readonly startedAt = performance.now();
  private readonly runner: StepRunner;
  private done = 0;
  private hasFailed = false;

  constructor(
    private readonly state: CaseState,
    private readonly options: RunOptions,
  ) {
    this.runner = new StepRunner(state, options.evidenceFolder ?? newArtifactPath('cases'), options);
  }

  async result(): Promise<CaseResult> {
    const { plan, rig, redactor } = this.state;
    const startedAt = new Date().toISOString();
    const [cleanUpSignal, letGo] = outliving(rig.signal);
    const steps = await this.section(plan.steps, rig.signal, plan.source.case.stopOnFail ?? true);
    this.hasFailed = steps.some(({ ok }) => !ok);
    if (!this.hasFailed) await this.options.beforeStep?.(this.state, steps.length);
    const final = steps.at(-1);
    if (this.options.takesPicture && final?.ok) {
      const pictures = await this.runner.screens(rig.signal);
      if (pictures.length > 0) final.evidence = [...(final.evidence ?? []), ...pictures];
    }
    const measures = await this.runner.measures(rig.signal);
    const last = await this.cleanUp(cleanUpSignal).finally(letGo);
    // A step can teach a secret that an earlier title holds.
    for (const step of [...steps, ...last]) step.title = redactor.text(step.title);

    const failed = steps.find(({ ok }) => !ok);
    const culprit = failed ?? last.find(({ ok }) => !ok);
    // Cleaning up after a failure often fails too, and must not turn the app's fault into the rig's.
    const verdict = worstOf((failed ? steps : last).map((step) => step.verdict));
    return {
      ok: verdict === 'passed',
      verdict,
      ...rowLabel(plan, this.options.row),
      device: deviceOf(plan),
      baseUrl: plan.baseUrl && redactor.text(plan.baseUrl),
      inputMode: this.runner.inputMode,
      measures,
      message: culprit && `${failed ? 'Step' : 'Finally step'} ${culprit.step} (${culprit.title}): ${culprit.message}`,
      failedStep: failed?.step,
      startedAt,
      ms: this.elapsedMs,
      steps,
      finally: last.length > 0 ? last : undefined,
    };
  }

  private get elapsedMs(): number {
    return Math.round(performance.now() - this.startedAt);
  }

  /** A result lists the steps of `ifFailed` as the first of `finally`. */
  private async cleanUp(signal: AbortSignal): Promise<StepResult[]> {
    const { plan } = this.state;
    const first = this.hasFailed ? await this.section(plan.ifFailed, signal, true) : [];
    const last = await this.section(plan.finally, signal, false);
    return [...first, ...last].map((step, index) => ({ ...step, step: index + 1 }));
  }

  private async section(
    steps: readonly PlannedStep[],
    signal: AbortSignal,
    stopsOnFail: boolean,
  ): Promise<StepResult[]> {
    const { plan, redactor } = this.state;
    const results: StepResult[] = [];
    const total = plan.steps.length + plan.finally.length + (this.hasFailed ? plan.ifFailed.length : 0);
    let hasStopped = false;
    for (const [index, step] of steps.entries()) {
      if (!hasStopped && steps === plan.steps) await this.options.beforeStep?.(this.state, index);
      const atMs = this.elapsedMs;
      if (!hasStopped) this.options.onStep?.({ title: redactor.text(step.title), done: this.done, total });
      const outcome: Outcome = hasStopped
        ? { verdict: 'skipped', ms: 0 }
        : await this.runner.run(step, steps[index + 1], signal);
      const ok = outcome.verdict === 'passed';
      const place = ok || hasStopped ? undefined : step.source.place(step.path);
      const result = { step: index + 1, title: step.title, ok, atMs, ...outcome, place };
      results.push(result);
      if (ok && this.options.takesStepPictures) await this.runner.addPicture(step, result, signal);
      if (!ok && !hasStopped) await this.options.onFailure?.({ ...result, title: redactor.text(step.title) });
      hasStopped ||= !ok && (stopsOnFail || signal.aborted);
      this.done++;
    }
    return results;
  }
}

/** Never throws. A case passes only if each of its steps ran and passed. */
export async function runCase(plan: Plan, rig: Rig, options: RunOptions = {}): Promise<CaseResult> {
  const { row, login } = options;
  // A case inside a case shares the outer one's hold on a device.
  const meta = { [HOLDER]: rig.meta?.[HOLDER] ?? randomUUID() };
  const redactor = new Redactor();
  const leases = new Map<Target, Lease>();
  let result: CaseResult;
  try {
    if (login) redactor.adopt(login.redactor);
    const given = {
      baseUrl: plan.baseUrl?.replace(/\/$/, ''),
      row: plan.rows?.[row ?? 0],
      login: login?.saved,
    };
    const values = new Values(plan, given, redactor);
    for (const [surface, target] of plan.targets) {
      const handed = { state: login?.states.get(surface), headers: login?.headers ?? {} };
      leases.set(target, await target.acquire({ meta, redactor, tap: options.tap, ...handed }));
    }
    const state = { plan, rig, meta, redactor, values, leases };
    result = await new CaseRun(state, options).result();
    await options.onEnd?.(state, result);
  } catch (error) {
    result = notRun(rowLabel(plan, row), deviceOf(plan), redactor.text(messageOf(error)));
  }
  const losses = (await Promise.all([...leases.values()].map((lease) => lease.release()))).filter(Boolean);
  if (losses.length === 0) return result;
  return { ...result, ok: false, verdict: 'error', message: [result.message, ...losses].filter(Boolean).join('\n') };
}
