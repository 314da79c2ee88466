// Runs the steps of one case on its leases, and explains each failure.
import { stripVTControlCharacters } from 'node:util';
import { messageOf } from '../core/errors.ts';
import { asObject, type JsonObject } from '../core/objects.ts';
import { shorten } from '../core/text.ts';
import type { ToolResult } from '../core/tool.ts';
import { poll, StallWatch, sleep, unlessAborted } from '../core/waiting.ts';
import type { Redactor } from '../secrets/redactor.ts';
import type { Evidence, Judgement, StepResult } from '../store/run-result.ts';
import { pictureIn } from './answers.ts';
import { EvidenceStore } from './evidence.ts';
import { describeFault, type Fault, faultMessage, isAllowed } from './faults.ts';
import { judge } from './judge.ts';
import type { Pictures } from './pictures.ts';
import type { Placed, Plan, PlannedStep } from './plan.ts';
import { escapeReferences, MissingValue, mapTexts } from './references.ts';
import type { Lease, PlannedCall, Rig, Successor, Target } from './surface.ts';
import type { Values } from './values.ts';

const FIRST_POLL_MS = 50;
const SLOWEST_POLL_MS = 500;
/** For what `Dialect.waitsFor` gives, in a step with no `timeoutMs`. */
const PATIENCE_MS = { target: 10_000, answer: 5000 };
const EVIDENCE_MS = 30_000;
const MEASURES_MS = 3000;
const STALL_MS = 5000;
const LONGEST_MESSAGE = 2000;
const MOST_CAUSES = 5;
const MOST_PAGE_ERRORS = 10;

export type Outcome = Omit<StepResult, 'step' | 'title' | 'ok' | 'atMs'>;

type Attempt = Judgement & { answer?: ToolResult; pictures?: Pictures };

/** What the steps of one case share. */
export interface CaseState {
  readonly plan: Plan;
  readonly rig: Rig;
  readonly meta: JsonObject;
  readonly redactor: Redactor;
  readonly values: Values;
  readonly leases: ReadonlyMap<Target, Lease>;
}

export interface StepOptions {
  /** A failure is expected, so neither causes nor evidence are gathered. */
  isBrief?: boolean | undefined;
  /** Puts a successor into the step, which is then tried again. Without it, a failure only names the successor. */
  mend?: ((step: PlannedCall & Placed, successor: Successor) => void) | undefined;
}

export class StepRunner {
  inputMode: string | undefined;
  private readonly store: EvidenceStore;

  constructor(
    private readonly state: CaseState,
    evidenceFolder: string,
    private readonly options: StepOptions,
  ) {
    this.store = new EvidenceStore(evidenceFolder, state.redactor);
  }

  /** Never throws: whatever keeps a step from passing is its outcome. `next` is undefined at the end of a section. */
  async run(step: PlannedStep, next: PlannedStep | undefined, signal: AbortSignal): Promise<Outcome> {
    const { redactor, values, leases } = this.state;
    const startedAt = performance.now();
    let attempt = await this.attempt(step, signal);
    let successor = await this.successorOf(step, attempt, signal);
    // A step has two targets at most.
    for (let left = 2; successor && this.options.mend && step.kind === 'call' && left > 0; left--) {
      this.options.mend(step, successor);
      attempt = await this.attempt(step, signal);
      successor = await this.successorOf(step, attempt, signal);
    }
    const ms = Math.round(performance.now() - startedAt);
    const { result } = attempt;
    const save = step.kind === 'call' && step.save;
    if (save || attempt.verdict !== 'passed') redactor.learnFrom(result);
    // Also if the app's fault fails the step below, since `finally` may need it to clean up.
    if (save && attempt.verdict === 'passed') values.saved.set(save, result);
    const own = this.targetOf(step);
    const { inputMode } = asObject(result);
    if (own?.device && typeof inputMode === 'string') this.inputMode = inputMode;

    // A device that is gone would only be waited for again.
    const isReachable = (target: Target): boolean =>
      !signal.aborted && !(target === own && attempt.verdict === 'error');
    const reachable = [...leases].filter(([target]) => isReachable(target));
    const faults: Fault[] = [];
    for (const [target, lease] of reachable) {
      const isStaying = attempt.verdict !== 'passed' || (next && this.targetOf(next) === target);
      try {
        faults.push(...(await lease.faults(isStaying ? 'staying' : next ? 'leaving' : 'ending', signal)));
      } catch (error) {
        if (attempt.verdict === 'passed') attempt = { ...attempt, verdict: 'error', message: messageOf(error) };
      }
    }
    const allowances = [...(this.state.plan.source.case.allow ?? []), ...this.state.rig.qe.cases.allow];
    const unallowed = faults.filter((fault) => !isAllowed(fault, allowances));
    const decisive = attempt.verdict === 'passed' && unallowed.shift();
    if (decisive) attempt = { ...attempt, verdict: 'failed', message: faultMessage(decisive) };

    const evidence = this.picturesOf(step, attempt);
    const causes = unallowed.map(describeFault);
    if (successor) causes.push(`It may have become ${successor.words}. \`qualien-mcp repair\` can try that.`);
    if (attempt.verdict !== 'passed' && !this.options.isBrief) {
      const limited = AbortSignal.any([signal, AbortSignal.timeout(EVIDENCE_MS)]);
      for (const [, lease] of reachable) {
        const asking = unlessAborted(lease.causes?.(limited) ?? Promise.resolve([]), limited);
        causes.push(
          ...(await asking.catch((error: unknown) => [`The app could not be looked at: ${messageOf(error)}`])),
        );
        evidence.push(...(await this.store.collect(lease.collectors(), limited)));
      }
    }
    const pageErrors = faults.flatMap((fault) => ('pageError' in fault && fault !== decisive ? [fault.pageError] : []));
    return {
      verdict: attempt.verdict,
      ms,
      message: attempt.message && this.clean(attempt.message),
      differences: attempt.differences?.map(({ path, expected, actual }) => ({
        path: redactor.text(path),
        expected: redactor.kept(expected),
        actual: redactor.kept(actual),
      })),
      result: redactor.kept(result),
      cause: this.cleanList(causes, MOST_CAUSES),
      successor:
        successor && step.kind === 'call' ? { from: step.args[successor.argument], to: successor.target } : undefined,
      pageErrors: this.cleanList(pageErrors, MOST_PAGE_ERRORS),
      evidence: evidence.length > 0 ? evidence : undefined,
    };
  }

  /** Adds a picture of the screen that the step is about, if it has one. */
  async addPicture(step: PlannedStep, outcome: Outcome, signal: AbortSignal): Promise<void> {
    const lease = this.state.leases.get(this.targetOf(step) as Target);
    const [picture] = lease ? await this.screens(signal, [lease]) : [];
    if (picture) outcome.evidence = [...(outcome.evidence ?? []), { ...picture, isStepPicture: true }];
  }

  /** A picture of each screen that the case has used. */
  async screens(signal: AbortSignal, leases = [...this.state.leases.values()]): Promise<Evidence[]> {
    const collectors = leases.flatMap((lease) => lease.collectors());
    const limited = AbortSignal.any([signal, AbortSignal.timeout(EVIDENCE_MS)]);
    const kept = await this.store.collect(
      collectors.filter(({ isScreen }) => isScreen),
      limited,
    );
    return kept.filter(({ path }) => path);
  }

  /** As the case would write it. */
  private async successorOf(
    step: PlannedStep,
    { verdict, answer }: Attempt,
    signal: AbortSignal,
  ): Promise<Successor | undefined> {
    const { leases, values, rig, redactor } = this.state;
    const target = this.targetOf(step);
    if (verdict !== 'failed' || !answer || !target || step.kind !== 'call' || this.options.isBrief) return undefined;
    // After a failure the page may be any, and these steps delete.
    if (this.state.plan.ifFailed.includes(step)) return undefined;
    // A hint is not worth a second failure.
    const found = await leases
      .get(target)
      ?.successorOf?.(values.filledIn(step, rig.project), values.own, signal)
      .catch(() => undefined);
    const text = JSON.stringify(found ?? '');
    if (!found || redactor.text(text) !== text) return undefined;
    return { ...(mapTexts(found, (one) => values.written(escapeReferences(one))) as Successor), words: found.words };
  }

  /** An app that can no longer be asked has none. Only a `budget` step makes a verdict of them. */
  async measures(signal: AbortSignal): Promise<Record<string, number> | undefined> {
    const limited = AbortSignal.any([signal, AbortSignal.timeout(MEASURES_MS)]);
    const asked = [...this.state.leases.values()].map((lease) => lease.measures?.(limited).catch(() => ({})));
    const all = Object.assign({}, ...(await Promise.all(asked)));
    return Object.keys(all).length > 0 ? all : undefined;
  }

  private clean(text: string): string {
    return shorten(this.state.redactor.text(stripVTControlCharacters(text)), LONGEST_MESSAGE);
  }

  private cleanList(texts: string[], most: number): string[] | undefined {
    return texts.length > 0 ? [...new Set(texts)].slice(0, most).map((text) => this.clean(text)) : undefined;
  }

  private targetOf(step: PlannedStep): Target | undefined {
    return [...this.state.leases.keys()].find(({ steps }) => step.kind === 'call' && steps.has(step));
  }

  private picturesOf(step: PlannedStep, { answer, pictures = {} }: Attempt): Evidence[] {
    const given = answer && step.kind === 'call' && !step.picture ? pictureIn(answer) : undefined;
    if (given) return [this.store.keep('picture', given)];
    return Object.entries(pictures).map(([name, content]) =>
      this.store.keep(name, { content, extension: 'png', mimeType: 'image/png' }),
    );
  }

  private async attempt(step: PlannedStep, signal: AbortSignal): Promise<Attempt> {
    const { values, rig } = this.state;
    const stalls = new StallWatch();
    try {
      signal.throwIfAborted();
      if (step.kind === 'sleep') return await sleep(step.ms, signal).then(() => ({ verdict: 'passed' }));
      const attempt = await this.callUntilPassed(values.filledIn(step, rig.project), this.targetOf(step), signal);
      if (attempt.verdict !== 'failed' || stalls.longestMs < STALL_MS) return attempt;
      const stall = `This machine slept or stood still for ${Math.round(stalls.longestMs / 1000)} s during the step, so the app may not be at fault.`;
      return { ...attempt, verdict: 'error', message: `${stall} ${attempt.message}` };
    } catch (error) {
      return { verdict: error instanceof MissingValue ? 'failed' : 'error', message: messageOf(error) };
    } finally {
      stalls.stop();
    }
  }

  private async callOnce(step: PlannedCall, target: Target | undefined, signal: AbortSignal): Promise<Attempt> {
    const { rig, meta, leases, redactor, plan } = this.state;
    const lease = target && leases.get(target);
    const answer = await (lease
      ? lease.call(step, signal)
      : rig.call(step.tool, step.args, { signal, meta, redactor }));
    signal.throwIfAborted();
    const judgement = judge(step, answer, redactor.show);
    if (!step.picture || judgement.verdict !== 'passed') return { ...judgement, answer };
    const { baselinePath, judgePicture } = await import('./pictures.ts');
    const path = baselinePath(plan.source, step.picture.name, target?.look ?? '', rig.project);
    return judgePicture(pictureIn(answer)?.content ?? Buffer.of(), path, step.picture.maxDiffRatio, rig.project);
  }

  private async callUntilPassed(step: PlannedCall, target: Target | undefined, signal: AbortSignal): Promise<Attempt> {
    const startedAt = performance.now();
    const look = async (tries: number): Promise<{ attempt: Attempt; isFinal: boolean }> => {
      const attempt = await this.callOnce(step, target, signal);
      if (attempt.verdict !== 'failed') return { attempt, isFinal: true };
      const awaited = attempt.answer ? step.dialect?.waitsFor?.(step, attempt.answer) : 'answer';
      const timeoutMs = step.timeoutMs ?? (awaited ? PATIENCE_MS[awaited] : 0);
      if (timeoutMs === 0) return { attempt, isFinal: true };
      const mayRepeat = awaited === 'target' || (await this.state.rig.isReadOnly(step.tool, step.args));
      const once = step.timeoutMs ? ' The call was made once, since it is not known to be read-only.' : '';
      const message = `${attempt.message}${mayRepeat ? `${step.picture ? '\n' : ' '}Tried ${tries === 1 ? 'once' : `${tries} times`} in ${timeoutMs} ms.` : once}`;
      return { attempt: { ...attempt, message }, isFinal: !mayRepeat || performance.now() - startedAt >= timeoutMs };
    };
    const timeoutMs = step.timeoutMs ?? PATIENCE_MS.target;
    const polling = { timeoutMs, pauseMs: FIRST_POLL_MS, longestPauseMs: SLOWEST_POLL_MS, signal };
    return (await poll(look, ({ isFinal }) => isFinal, polling)).attempt;
  }
}
