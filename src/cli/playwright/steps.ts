// The `qualien` fixture. Each call is a case of one step, and all those of a test share their hold on a TV or a browser.
import { randomUUID } from 'node:crypto';
import { dirname } from 'node:path';
import type { TestInfo } from '@playwright/test';
import { checkCase } from '../../cases/check.ts';
import { faultMessage, isAllowed } from '../../cases/faults.ts';
import { HOLDER } from '../../cases/holder.ts';
import { escapeReferences, mapTexts } from '../../cases/references.ts';
import { runCase } from '../../cases/runner.ts';
import { inlineCase } from '../../cases/source.ts';
import type { Lease, Rig, Target } from '../../cases/surface.ts';
import type { Allowance } from '../../core/case-settings.ts';
import { type JsonObject, mapValues } from '../../core/objects.ts';
import { CancelledError } from '../../core/waiting.ts';
import { stepNotes } from '../../reports/words.ts';
import { redact } from '../../secrets/redact.ts';
import { processRedactor } from '../../secrets/redactor.ts';
import type { Checks, Qualien } from './types.js';
import { watched } from './unawaited.ts';
import { asJson } from './values.ts';

export type ShowStep = <Value>(title: string, body: () => Promise<Value>) => Promise<Value>;

const ANSWER = 'answer';

/** The lease as one step sees it: the test has not ended, and keeps it. */
function lent(lease: Lease): Lease {
  const faults: Lease['faults'] = (moment, signal) => lease.faults(moment === 'ending' ? 'leaving' : moment, signal);
  return {
    faults,
    call: (step, signal) => lease.call(step, signal),
    causes: async (signal) => (await lease.causes?.(signal)) ?? [],
    complaints: (signal) => lease.complaints(signal),
    collectors: () => lease.collectors(),
    release: async () => undefined,
  };
}

export class TestSteps implements Qualien {
  device: string | undefined;
  private readonly allowances: Allowance[] = [];
  /** By surface and device. */
  private readonly leases = new Map<string, Promise<Lease>>();
  private readonly ending = new AbortController();
  private readonly rig: Rig;
  private steps = 0;

  constructor(
    rigWith: (signal: AbortSignal) => Rig,
    private readonly info: TestInfo,
    private readonly show: ShowStep,
  ) {
    this.rig = { ...rigWith(this.ending.signal), meta: { [HOLDER]: randomUUID() } };
  }

  allow(...allowances: Allowance[]): void {
    this.allowances.push(...allowances);
  }

  hideVariables(...names: string[]): void {
    for (const name of names) processRedactor.hideVariable(name, process.env[name] ?? '');
  }

  call(tool: string, args: JsonObject = {}, checks: Checks = {}): Promise<unknown> {
    return this.step({ call: tool, arguments: args, ...checks });
  }

  step(written: JsonObject, { baselinesOf = this.info.file } = {}): Promise<unknown> {
    return watched(this.run(written, baselinesOf));
  }

  private async run(written: JsonObject, baselinesOf: string): Promise<unknown> {
    // Only the test's own frames say where it failed.
    const failure = new Error();
    Error.captureStackTrace(failure, this.step);
    const fail = (message: string): never => {
      const frames = (failure.stack ?? '').split('\n').slice(1);
      throw Object.assign(new Error(message), { stack: [`Error: ${message}`, ...frames].join('\n') });
    };
    const json = mapValues(written, (value, name) => asJson(value, name, name === 'match' || name === 'contains'));
    const step = { ...(mapTexts(json, escapeReferences) as JsonObject), save: ANSWER };
    const source = inlineCase({ steps: [step], allow: this.allowances }, this.info.title);
    const placed = { ...source, file: baselinesOf, folder: dirname(baselinesOf) };
    const plan = await checkCase(placed, this.rig, this.device).catch((error: Error) =>
      fail(redact(error.message.replace(/^step 1: /gm, ''))),
    );
    const targets = new Map([...plan.targets].map(([surface, target]) => [surface, this.shared(surface, target)]));
    return this.show(redact(plan.steps[0]?.title ?? ''), async () => {
      let answer: unknown;
      const result = await runCase({ ...plan, targets }, this.rig, {
        evidenceFolder: this.info.outputPath(`qualien-${++this.steps}`),
        async onEnd({ values }) {
          answer = values.saved.get(ANSWER);
        },
      });
      const evidence = result.steps.flatMap((one) => one.evidence ?? []);
      for (const { name, path, text, mimeType: contentType } of evidence)
        if (path || text) await this.info.attach(name, path ? { path, contentType } : { body: text });
      if (result.ok) return answer;
      const faulty = result.steps.find(({ ok }) => !ok);
      return fail(faulty ? stepNotes({ ...faulty, evidence: [] }).join('\n') : (result.message ?? ''));
    });
  }

  /** Fails if the app has a fault that no step has reported, or if a device was not the test's all the time. */
  async finish(): Promise<void> {
    const { signal } = this.ending;
    const allowances = [...this.allowances, ...this.rig.qe.cases.allow];
    // A test that ran out of time may still be waiting for a device or an answer.
    if (this.info.status === 'timedOut') this.ending.abort(new CancelledError('The test has ended.'));
    const problems: string[] = [];
    for (const taken of await Promise.allSettled(this.leases.values())) {
      if (taken.status === 'rejected') continue;
      try {
        const faults = this.info.status === 'passed' ? await taken.value.faults('ending', signal) : [];
        problems.push(...faults.filter((fault) => !isAllowed(fault, allowances)).map(faultMessage));
      } finally {
        problems.push((await taken.value.release()) ?? '');
      }
    }
    this.ending.abort(new CancelledError('The test has ended.'));
    if (problems.some(Boolean)) throw new Error(redact(problems.filter(Boolean).join('\n')));
  }

  private shared(surface: string, target: Target): Target {
    const key = `${surface} ${target.device}`;
    return {
      ...target,
      acquire: (options) => {
        const lease = this.leases.get(key) ?? target.acquire(options);
        this.leases.set(key, lease);
        return lease.then(lent);
      },
    };
  }
}
