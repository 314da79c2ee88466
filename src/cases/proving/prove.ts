// Mutation testing for a case: it is replayed with one fault at a time, and should fail with each.
import { holdsWords } from '../../core/words.ts';
import type { CaseResult, FaultResult } from '../../store/run-result.ts';
import { CaseFiles } from '../editing.ts';
import { Logins } from '../logins.ts';
import type { Plan } from '../plan.ts';
import type { Rig } from '../surface.ts';
import { type Advice, adviceFor } from './advice.ts';
import type { TappedRequest } from './tap.ts';
import { type Fault, type Given, Trial, type Write } from './trial.ts';
import { isDownload, isRedraw } from './unsaving.ts';

export const BUDGET_SECONDS = 600;
const NOTHING_PROVED = 'Nothing was proved.';
const OTHER_PROOF = 'To see that it can fail, run it on a build that is broken.';

export interface ProofRequest {
  budgetMs: number;
  write: boolean;
  tell(line: string): void;
}

export interface Proof {
  /** `error`: the case does not pass unharmed, not every fault could be tried, or there was none. */
  verdict: 'passed' | 'failed' | 'error';
  message: string;
  /** An unharmed run, with the faults as its `proof`, and failed if one was missed. */
  result: CaseResult;
  /** What `write` has changed. */
  diff?: string | undefined;
}

/** A login stores nothing: the session that the unharmed run was given would still be good. */
function isLogin({ request: { body } }: Write, { state, given }: Trial): boolean {
  const hasSecret = /pass(word|wd)|\bpwd\b/i.test(body) && state?.redactor.text(body) !== body;
  return (
    hasSecret &&
    ![...given.values()].some(
      ({ text }) => text.includes(state?.values.unique ?? '') && body.includes(state?.values.unique ?? ''),
    )
  );
}

/** Those that a case is likeliest to miss come first. */
function faultsOf(from: Trial): Fault[] {
  const writes = from.writes.filter(({ answer }) => answer && answer.status < 400);
  const unique = from.state?.values.unique ?? '';
  const isShown = ({ text: value, step, returnedAt = Infinity }: Given): boolean => {
    const showing = [...from.sights].filter(
      ([index, { text, fields = [] }]) =>
        index > step &&
        (holdsWords(text, value) ||
          (index === from.state?.plan.steps.length && fields.some((field) => field.value === value))),
    );
    // A tag that first showed with the case's own record is another record's on a screen without it.
    const isOfRecord = showing[0]?.[1].text.includes(unique);
    return showing.some(([index, { text }]) => index >= returnedAt && (!isOfRecord || text.includes(unique)));
  };
  const values = [...from.given].filter(([, given]) => isShown(given));
  return [
    ...writes
      .filter((write) => !isLogin(write, from) && !isRedraw(write, from) && !isDownload(write))
      .map((write): Fault => ({ kind: 'swallowed', write, from })),
    ...values.flatMap(([value]): Fault[] => [
      { kind: 'changed', value },
      { kind: 'missing', value },
    ]),
    ...writes.map((write): Fault => ({ kind: 'failing', write, from })),
  ];
}

function described(fault: Fault, first: Trial): Omit<FaultResult, 'outcome'> {
  const sent = 'write' in fault ? fault.write.request : first.given.get(fault.value)?.returnedBy;
  const { method, url } = sent as TappedRequest;
  const request = `${method} ${first.state?.redactor.text(first.written(new URL(url).pathname))}`;
  const value = 'value' in fault ? fault.value : undefined;
  const title = {
    swallowed: `${request} is swallowed, and answered as a success`,
    failing: `${request} answers 500`,
    changed: `${JSON.stringify(value)} comes back changed, from ${request} on`,
    missing: `${JSON.stringify(value)} comes back missing, from ${request} on`,
  }[fault.kind];
  return { kind: fault.kind, request, title };
}

function describeOutcome({ outcome, title, step, message, advice }: FaultResult): string {
  const detail = outcome === 'caught' ? (step ? ` (step ${step})` : ' (in finally)') : '';
  return [`${outcome.padEnd(9)} ${title}${detail}`, outcome !== 'caught' && message, advice]
    .filter(Boolean)
    .join('\n          ');
}

class Prover {
  private readonly logins: Logins;
  private readonly startedAt = performance.now();

  constructor(
    private readonly plan: Plan,
    private readonly rig: Rig,
    private readonly request: ProofRequest,
  ) {
    this.logins = new Logins(rig);
  }

  async prove(): Promise<Proof> {
    const { tell } = this.request;
    const first = new Trial(undefined, true);
    const result = await this.play(first);
    if (!result.ok) return { verdict: 'error', message: `The case does not pass unharmed. ${result.message}`, result };
    const faults = faultsOf(first);
    if (faults.length === 0) {
      const message = `${NOTHING_PROVED} There was no fault to try: its page saves nothing, and shows no value that the case gave. ${OTHER_PROOF}`;
      return { verdict: 'error', message, result: { ...result, ok: false, verdict: 'error', message } };
    }
    // A case that cannot run twice would seem to catch every fault.
    const second = new Trial(undefined, true);
    const again = await this.play(second);
    if (!again.ok)
      return {
        verdict: 'error',
        message: `The case passed once, and not a second time. ${again.message}`,
        result: again,
      };
    tell(`It passes unharmed. Faults to try: ${faults.length}.`);

    const tried: (FaultResult & Partial<Advice>)[] = [];
    for (const fault of faults) {
      const one = { ...described(fault, first), ...(await this.outcome(fault, [first, second])) };
      tried.push(one);
      tell(`${tried.length}/${faults.length} ${describeOutcome(one)}`);
    }
    const count = (outcome: string): number => tried.filter((one) => one.outcome === outcome).length;
    // A fault can leave data behind that fails every later run.
    const last = count('caught') > 0 ? await this.play(new Trial(undefined, false)) : again;
    if (!last.ok)
      return {
        verdict: 'error',
        result: last,
        message: `After the faults the case no longer passes unharmed, so what it seemed to catch proves nothing. ${last.message}`,
      };
    const totals = ['caught', 'missed', 'untried']
      .filter((one) => one !== 'untried' || count(one) > 0)
      .map((one) => `${count(one)} ${one}`);
    const isEmpty = count('uncounted') === tried.length;
    const verdict = count('missed') > 0 ? 'failed' : count('untried') > 0 || isEmpty ? 'error' : 'passed';
    const message = isEmpty ? `${NOTHING_PROVED} No fault changed anything. ${OTHER_PROOF}` : `${totals.join(', ')}.`;
    const shortfall =
      verdict !== 'passed' &&
      ({ ok: false, verdict, message: `The case passes, but not its proof: ${message}` } as const);
    return {
      verdict,
      message,
      result: { ...result, ...shortfall, proof: tried.map(({ addition: _addition, ...rest }) => rest) },
      diff: this.request.write ? this.write(tried) : undefined,
    };
  }

  private play(trial: Trial): Promise<CaseResult> {
    this.rig.signal.throwIfAborted();
    const { beforeStep, onFailure, fault } = trial;
    return this.logins.run(this.plan, {
      tap: trial,
      beforeStep,
      onFailure,
      isBrief: fault !== undefined,
      row: this.plan.rows && 0,
    });
  }

  private async outcome(
    fault: Fault,
    unharmed: Trial[],
  ): Promise<Pick<FaultResult, 'outcome' | 'step' | 'message'> & Partial<Advice>> {
    if (performance.now() - this.startedAt > this.request.budgetMs)
      return { outcome: 'untried', message: 'The budget of time was used up. Give a larger one.' };
    const trial = new Trial(fault, false);
    const { verdict, failedStep, message } = await this.play(trial);
    const isBeforeFault = trial.metAt === undefined || (failedStep ?? Infinity) <= trial.metAt;
    if (verdict === 'error' || (verdict === 'failed' && isBeforeFault))
      return { outcome: 'untried', message: `The run ended for another reason. ${message}` };
    if (verdict === 'failed') return { outcome: 'caught', step: failedStep, message };
    if (trial.metAt === undefined) return { outcome: 'uncounted', message: 'It changed nothing in this run.' };
    // Looking slows a run down, so only one that has missed its fault is repeated with it.
    const seeing = new Trial(fault, true);
    await this.play(seeing);
    return { outcome: 'missed', ...adviceFor(this.plan, unharmed, seeing) };
  }

  private write(tried: Partial<Advice>[]): string {
    const files = new CaseFiles();
    const additions = new Map(
      tried.flatMap(({ addition }) => (addition ? [[JSON.stringify(addition), addition] as const] : [])),
    );
    for (const { after, steps } of additions.values()) {
      const step = this.plan.steps[after];
      if (step && !step.flow) files.addAfter(step, steps);
    }
    return files.write();
  }
}

/** Of a case with rows, the first is proved. */
export function proveCase(plan: Plan, rig: Rig, request: ProofRequest): Promise<Proof> {
  return new Prover(plan, rig, request).prove();
}
