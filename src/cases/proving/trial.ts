// One run of a case under `prove`: what it sent and saw, and the one fault that is put in.
import { basename } from 'node:path';
import { asObject, isObject } from '../../core/objects.ts';
import { percentDecoded } from '../../core/text.ts';
import type { PlannedStep } from '../plan.ts';
import { idsIn } from '../recording/lasting.ts';
import { MissingValue, mapTexts } from '../references.ts';
import type { CaseState } from '../step-runner.ts';
import type { Sight } from '../surface.ts';
import { tampered } from './tamper.ts';
import type { Answer, Tap, TappedRequest } from './tap.ts';

const SHORTEST_VALUE = 3;
const LOADS = /__(open|history|launch|browser_navigate\w*)$/;

export interface Write {
  /** The same on every run: its method, its path without what varies, and how many like it came before. */
  key: string;
  request: TappedRequest;
  /** The step that was under way, from 0. */
  step: number;
  answer?: Answer;
}

/** A value that the case gives the app. */
export interface Given {
  /** As this run has it. */
  text: string;
  step: number;
  isSent: boolean;
  /** The first request whose answer brought it back, and the step that was under way. */
  returnedBy?: TappedRequest;
  returnedAt?: number;
}

/** `value` is as the case writes it. `from` is the unharmed run, whose answer stands in for the server's. */
export type Fault =
  { kind: 'swallowed' | 'failing'; write: Write; from: Trial } | { kind: 'changed' | 'missing'; value: string };

const isCheckStep = (step: PlannedStep): boolean => step.kind === 'call' && step.info.definition?.effect === 'read';

/** As they are written. Of what goes to an API, only free text counts, since a setting may be any word of a page. */
function valuesOf(step: PlannedStep): string[] {
  if (step.kind !== 'call' || isCheckStep(step)) return [];
  const { value, text, as, files, json, form } = step.args;
  const found: string[] = [];
  mapTexts([value, step.tool.endsWith('__type') ? text : undefined], (one) =>
    found.push(one.trim().split('\n', 1)[0] ?? ''),
  );
  mapTexts(as ?? files, (one) => found.push(basename(one)));
  mapTexts([json, form].filter(isObject), (one) => /\s|\$\{(vars|unique|row)/.test(one) && found.push(one));
  return found;
}

export class Trial implements Tap {
  readonly writes: Write[] = [];
  readonly given = new Map<string, Given>();
  /** What showed after each step that an action follows, and at `steps.length` once the page was loaded anew. */
  readonly sights = new Map<number, Sight>();
  /** The step during which the fault was first put in. */
  metAt: number | undefined;
  state: CaseState | undefined;
  private step = 0;
  /** What a page sends as it loads, and what `finally` does, is not what the case is about. */
  private isActing = false;
  private hasFailed = false;

  constructor(
    readonly fault: Fault | undefined,
    private readonly looks: boolean,
  ) {}

  /** Step `index` is about to begin, or with none left, the steps have passed. */
  readonly beforeStep = async (state: CaseState, index: number): Promise<void> => {
    const next = state.plan.steps[index];
    this.state = state;
    if (this.looks && index > 0 && !(next && isCheckStep(next))) await this.look(state, index - 1, false);
    this.step = index;
    if (!next || (next.kind === 'call' && !isCheckStep(next)))
      this.isActing = next !== undefined && !LOADS.test(next.tool);
    if (!next) return this.looks ? this.look(state, index, true) : undefined;
    for (const written of valuesOf(next)) {
      const text = this.filled(written, state, next);
      const isUsable = text.length >= SHORTEST_VALUE && state.redactor.text(text) === text && !this.given.has(written);
      const { json, form, files } = asObject(next.kind === 'call' && next.args);
      if (isUsable) this.given.set(written, { text, step: index, isSent: (json ?? form ?? files) !== undefined });
    }
  };

  /** The outcome is known, and the clean-up must reach the app unharmed. */
  readonly onFailure = async (): Promise<void> => {
    this.hasFailed = true;
  };

  onRequest(request: TappedRequest): Answer | undefined {
    if (this.hasFailed) return undefined;
    const sent = `${request.url} ${request.body}`;
    const plain = `${sent} ${percentDecoded(sent.replaceAll('+', ' '))}`;
    for (const one of this.given.values())
      one.isSent ||= plain.includes(one.text) || sent.includes(JSON.stringify(one.text).slice(1, -1));
    if (!request.isSaving || !this.isActing) return undefined;
    const shape = `${request.method} ${this.shapeOf(request.url)}`;
    const write = {
      key: `${shape} ${this.writes.filter(({ key }) => key.startsWith(`${shape} `)).length}`,
      request,
      step: this.step,
    };
    this.writes.push(write);
    const { fault } = this;
    if (!fault || !('write' in fault) || fault.write.key !== write.key) return undefined;
    this.metAt ??= this.step;
    return fault.kind === 'swallowed' ? this.echoed(fault.write.answer as Answer, fault.from) : failure(request);
  }

  onAnswer(request: TappedRequest, answer: Answer): Answer | undefined {
    if (this.hasFailed) return undefined;
    const write = this.writes.findLast((one) => one.request === request);
    if (write) write.answer = answer;
    const body = String(answer.body);
    const isHtml = answer.headers.some(({ name, value }) => /^content-type$/i.test(name) && /html/i.test(value));
    const { fault } = this;
    if (!fault) {
      for (const one of this.given.values())
        if (one.isSent && !one.returnedBy && tampered(body, one.text, 'missing', isHtml) !== body)
          [one.returnedBy, one.returnedAt] = [request, this.step];
      return undefined;
    }
    const given = 'value' in fault ? this.given.get(fault.value) : undefined;
    const changed = given?.isSent && 'value' in fault ? tampered(body, given.text, fault.kind, isHtml) : body;
    if (changed === body) return undefined;
    this.metAt ??= this.step;
    return { ...answer, body: Buffer.from(changed) };
  }

  /** `text`, with each of this run's values as the case writes it. */
  written(text: string): string {
    return this.state?.values.written(text) ?? text;
  }

  private filled(written: string, { values }: CaseState, { flow }: PlannedStep): string {
    try {
      return String(values.fill(written, flow)).split('\n', 1)[0] ?? '';
    } catch (error) {
      // The step is about to fail for it.
      if (error instanceof MissingValue) return '';
      throw error;
    }
  }

  private async look({ leases, rig }: CaseState, index: number, isAfresh: boolean): Promise<void> {
    const values = [...this.given.values()].map(({ text }) => text);
    for (const lease of leases.values()) {
      const sight = await lease.observe?.({ values, isAfresh }, rig.signal);
      if (sight) this.sights.set(index, sight);
    }
  }

  private shapeOf(url: string): string {
    const parts = new URL(url).pathname.split('/');
    const varies = (part: string): boolean =>
      /^\d+$/.test(part) ||
      idsIn(part).length > 0 ||
      this.written(percentDecoded(part)) !== percentDecoded(part) ||
      part.includes(this.state?.values.unique ?? '/');
    return parts.map((part) => (varies(part) ? '*' : part)).join('/');
  }

  /** What the server said in the unharmed run, with this run's values. */
  private echoed({ status, headers, body }: Answer, from: Trial): Answer {
    const [then, now] = [from.state?.values.unique ?? '', this.state?.values.unique ?? ''];
    const renewed = (text: string): string => text.replaceAll(then, now);
    return {
      status,
      headers: headers.map(({ name, value }) => ({ name, value: renewed(value) })),
      body: Buffer.from(renewed(body.toString('latin1')), 'latin1'),
    };
  }
}

function failure({ method }: TappedRequest): Answer {
  const headers = [{ name: 'content-type', value: 'text/plain' }];
  return { status: 500, headers, body: Buffer.from(`${method} failed: Internal Server Error`) };
}
