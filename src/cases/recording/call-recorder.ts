// Turns the calls that an assistant makes into steps, as they pass.
import { isAbsolute } from 'node:path';
import { jsonOfResult } from '../../compare/envelopes.ts';
import { stringifyJson } from '../../core/json.ts';
import { LIMITS } from '../../core/limits.ts';
import { asObject, isObject, type JsonObject, omit } from '../../core/objects.ts';
import { wordsOf } from '../../core/text.ts';
import type { CallObserver, ToolContext, ToolInfo, ToolResult } from '../../core/tool.ts';
import { contentOf, isOwn } from '../judge.ts';
import { isPlaywright, siblingTool } from '../playwright.ts';
import { escapeReferences, mapTexts } from '../references.ts';
import { textOf } from '../rig.ts';
import type { AssertLevel } from './consequences.ts';
import { Links } from './links.ts';
import { Secrets } from './secrets.ts';
import { replaceRefs, targetsIn } from './selectors.ts';
import type { StepsEvent } from './timeline.ts';
import { TvCalls } from './tv-calls.ts';

const SECRET_FIELD = /pass(word|code|phrase)|secret|token|\bpin\b|api.?key|\botp\b|\bcv[vc]\b|card number/i;
const IS_MASKED = "(field) => field.type === 'password' || /password|one-time-code|cc-/.test(field.autocomplete)";
const PROBE_MS = 10_000;
const LARGEST_MATCH = 2000;
const READ_PATIENCE_MS = 5000;

interface Call {
  name: string;
  info: ToolInfo;
  /** A copy, with `${` escaped. */
  args: JsonObject;
  isRead: boolean;
  /** Fields of the page that hide what is typed, by their place among the call's targets. */
  masked: Set<number>;
}

const isVerification = ({ name }: Call): boolean => /(^|__)qe__verify_|browser_verify_/.test(name);
const isWait = ({ info }: Call): boolean => wordsOf(info.name).includes('wait');
/** It opens the window of a later check. */
const isMark = ({ name, args }: Call): boolean => name.endsWith('__network') && args.action === 'mark';
/** These steer the recording or tell of the gateway, and do nothing to the app. */
const isAboutUs = (name: string): boolean => /(^|__)(qe__(record_case|status)|tv__record)$/.test(name);

export class CallRecorder {
  readonly events: StepsEvent[] = [];
  readonly warnings: string[] = [];
  readonly counts = { calls: 0, failed: 0, reads: 0 };
  readonly secrets: Secrets;
  readonly links = new Links();
  readonly tv: TvCalls;
  private readonly startedAt = performance.now();

  constructor(
    private readonly context: ToolContext,
    private readonly level: AssertLevel,
    device: string | undefined,
  ) {
    this.secrets = new Secrets(context.qe.env);
    this.tv = new TvCalls(context, device);
  }

  get elapsedMs(): number {
    return Math.round(performance.now() - this.startedAt);
  }

  readonly observer: CallObserver = async (name, given) => {
    const info = isAboutUs(name) ? undefined : await this.context.lookUp(name).catch(() => undefined);
    if (!info) return () => {};
    const args = mapTexts(given, escapeReferences) as JsonObject;
    const isRead = await this.context.isReadOnly(name, given);
    const call = { name, info, args, isRead, masked: await this.maskedFields(name, info, given) };
    const at = this.elapsedMs;
    return (result) => {
      this.counts.calls++;
      if (this.events.length >= LIMITS.caseSteps.max) {
        this.warnings.push(`Calls past the limit on ${LIMITS.caseSteps.name} (${LIMITS.caseSteps.max}) were left out.`);
        return;
      }
      const steps = this.stepsOf(call, result);
      const sentKeys = !isRead && this.tv.isOnDevice(name, given);
      if (steps.length > 0 || sentKeys)
        this.events.push({ type: 'steps', at, until: sentKeys ? this.elapsedMs : -1, steps });
    };
  };

  /** A field's name need not say that it is for a password, so the page is asked before it changes. */
  private async maskedFields(name: string, info: ToolInfo, args: JsonObject): Promise<Set<number>> {
    const masked = new Set<number>();
    if (!isPlaywright(info) || !/browser_(type|fill_form)$/.test(name)) return masked;
    for (const [index, [holder, field]] of targetsIn(args).entries()) {
      if (holder.type !== undefined && holder.type !== 'textbox') continue;
      const ask = (): Promise<ToolResult> =>
        this.context.call(
          siblingTool(name, 'browser_evaluate'),
          { target: holder[field], function: IS_MASKED },
          { signal: AbortSignal.timeout(PROBE_MS) },
        );
      const isNamedSo = SECRET_FIELD.test(`${holder.element} ${holder.name}`);
      if (isNamedSo || /^### Result\ntrue/.test(await ask().then(textOf, () => ''))) masked.add(index);
    }
    return masked;
  }

  private stepsOf(call: Call, result: ToolResult): JsonObject[] {
    const { name, info, isRead } = call;
    const { result: answer } = contentOf(info, result);
    const isDenied = isOwn({ tool: name, info }) && (asObject(answer).ok === false || asObject(answer).match === false);
    const isCheck = isVerification(call) || isWait(call) || isMark(call);
    if (result.isError === true || isDenied) {
      this.counts.failed++;
      if (isCheck) this.warnings.push(`A check by ${name} did not pass, and was left out.`);
      else if (!isRead)
        this.warnings.push(`A call of ${name} failed and was left out. If it had an effect, a replay will lack it.`);
      return [];
    }
    const isPause = isWait(call) && Object.keys(omit(call.args, 'time')).length === 0;
    const isKeptRead =
      this.level === 'rich' && !isPlaywright(info) && !this.tv.isTvTool(name) && jsonOfResult(result).ok;
    if (isPause || (isCheck ? this.level === 'minimal' : isRead && !isKeptRead)) {
      this.counts.reads++;
      return [];
    }
    if (this.tv.isTvTool(name)) return this.tv.stepsOf(name, call.args, asObject(answer));
    const step = this.callStep(call, textOf(result));
    if (isRead && !isCheck) return [{ ...step, ...this.matchOf(call, answer) }];
    if (!isCheck && step.call) this.links.learn(step, info.name, call.args, answer);
    return [step];
  }

  private callStep({ name, info, args, masked }: Call, answer: string): JsonObject {
    const hasLastingTargets = isPlaywright(info)
      ? replaceRefs(args, answer)
      : !(info.use === 'chrome-devtools' && /"\w*uid":/i.test(stringifyJson(args)));
    if (!hasLastingTargets) {
      const described = args.element === undefined ? '' : ` on ${args.element}`;
      this.warnings.push(
        `A call of ${name} named its element by a snapshot's ref, and will not replay. It is a "todo" step.`,
      );
      return { todo: `Call ${name}${described} with a lasting selector` };
    }
    for (const [index, [holder, field]] of (isPlaywright(info) ? targetsIn(args) : []).entries()) {
      const typed = ['text', 'value'].find((key) => typeof holder[key] === 'string' && holder[key] !== '');
      const label = SECRET_FIELD.exec(`${holder.element} ${holder.name} ${holder[field]}`)?.[0];
      if (!typed || (holder.type ?? 'textbox') !== 'textbox' || !(label || masked.has(index))) continue;
      holder[typed] = this.secrets.referenceFor(
        String(holder[typed]).replaceAll('$${', () => '${'),
        label ?? 'password',
      );
    }
    mapTexts(args, (text) => {
      if (isAbsolute(text) && text.startsWith(this.context.project))
        this.warnings.push(`${name} names a path of this machine, which another will lack: ${text}`);
    });
    // With a text to wait for, a time is only a sleep before it.
    const kept = this.links.apply(info.name, isPlaywright(info) ? omit(args, 'time') : args);
    return Object.keys(kept).length > 0 ? { call: name, arguments: kept } : { call: name };
  }

  /** Times differ on each run, so they are left out. */
  private matchOf({ info, args }: Call, answer: unknown): JsonObject {
    const lasting = (value: unknown): unknown => {
      if (Array.isArray(value)) return value.map(lasting);
      if (!isObject(value)) return typeof value === 'string' ? escapeReferences(value) : value;
      const fields = Object.entries(value).filter(([, inner]) => !/^\d{4}-\d\d-\d\d[T ]\d/.test(String(inner)));
      return Object.fromEntries(fields.map(([name, inner]) => [name, lasting(inner)]));
    };
    const { rows } = asObject(answer);
    const { match } = this.links.apply(`${info.name} ${args.sql ?? ''}`, {
      match: lasting(Array.isArray(rows) ? { rows } : answer),
    });
    if (stringifyJson(match).length <= LARGEST_MATCH) return { match, timeoutMs: READ_PATIENCE_MS };
    this.warnings.push('An answer was too long to keep as "match", so that step checks only that its call works.');
    return {};
  }
}
