// Turns the calls that an assistant makes into steps, as they pass.
import { isAbsolute } from 'node:path';
import { jsonOfResult } from '../../compare/envelopes.ts';
import type { Allowance } from '../../core/case-settings.ts';
import { stringifyJson } from '../../core/json.ts';
import { LIMITS } from '../../core/limits.ts';
import { asObject, type JsonObject, omit } from '../../core/objects.ts';
import { wordsOf } from '../../core/text.ts';
import type { CallObserver, ToolContext, ToolResult } from '../../core/tool.ts';
import { textOf } from '../answers.ts';
import { contentOf, isOwn } from '../judge.ts';
import { escapeReferences, mapTexts } from '../references.ts';
import type { Surface } from '../surface.ts';
import { Links } from './links.ts';
import { OwnValues } from './own-values.ts';
import { isAboutOwn, matchOfRead, ownPart, timeless } from './reads.ts';
import { Secrets } from './secrets.ts';
import type {
  AssertLevel,
  Recording,
  RecordingRequest,
  SeenCall,
  StepsEvent,
  SurfaceRecorder,
  Transcript,
} from './surface-recorder.ts';

const LARGEST_MATCH = 2000;
const READ_PATIENCE_MS = 5000;
const ROWS_MS = 10_000;

const isVerification = ({ name }: SeenCall): boolean => /(^|__)qe__verify_/.test(name);
const isWait = ({ info }: SeenCall): boolean => wordsOf(info.name).includes('wait');
/** The app's own data, as against files, tickets and the like. */
const isOfApp = ({ info, args }: SeenCall): boolean => info.use === 'openapi' || typeof args.sql === 'string';
/** These steer the recording or tell of the gateway, and do nothing to the app. */
const isAboutUs = (name: string): boolean => /(^|__)(qe__(record_case|status|find_tools)|tv__record)$/.test(name);

export class CallRecorder implements Recording {
  readonly events: StepsEvent[] = [];
  readonly warnings: string[] = [];
  readonly counts = { calls: 0, failed: 0, reads: 0 };
  /** How often each tool's call was left out, by "tool: reason". */
  readonly dropped = new Map<string, number>();
  /** Steps that only delete something. Those at the end are the clean-up. */
  readonly removals = new Set<JsonObject>();
  readonly allow: Allowance[] = [];
  readonly ifFailed: JsonObject[] = [];
  readonly secrets: Secrets;
  readonly own = new OwnValues();
  readonly links = new Links();
  readonly recorders: SurfaceRecorder[] = [];
  baseUrl: string | undefined;
  private readonly startedAt = performance.now();
  private lastRead: { asked: string; steps: JsonObject[] } | undefined;

  constructor(
    readonly context: ToolContext,
    readonly level: AssertLevel,
    private readonly surfaces: readonly Surface[],
  ) {
    this.secrets = new Secrets(context.qe.env);
    this.baseUrl = context.qe.cases.baseUrl;
  }

  get elapsedMs(): number {
    return Math.round(performance.now() - this.startedAt);
  }

  get device(): string | undefined {
    return this.recorders.find(({ device }) => device)?.device;
  }

  async start(request: RecordingRequest): Promise<void> {
    for (const surface of this.surfaces) this.recorders.push(await surface.startRecorder(this, request));
  }

  drop({ name }: SeenCall, why: string, count: 'reads' | 'failed' = 'reads'): [] {
    const line = `${name}: ${why}`;
    this.dropped.set(line, (this.dropped.get(line) ?? 0) + 1);
    this.counts[count]++;
    return [];
  }

  readonly observer: CallObserver = async (name, given) => {
    const info = isAboutUs(name) ? undefined : await this.context.lookUp(name).catch(() => undefined);
    if (!info) return () => {};
    const args = mapTexts(given, escapeReferences) as JsonObject;
    const call = { name, info, args, isRead: await this.context.isReadOnly(name, given) };
    const transcripts: Transcript[] = [];
    for (const recorder of this.recorders) transcripts.push(...[(await recorder.before(call)) ?? []].flat());
    const transcript = transcripts[0] ?? (await this.verification(call, given));
    const at = this.elapsedMs;
    return (result) => {
      this.counts.calls++;
      try {
        this.note(call, transcript, result, at);
      } finally {
        transcript?.onEnd?.();
      }
    };
  };

  private note(call: SeenCall, transcript: Transcript | undefined, result: ToolResult, at: number): void {
    if (this.events.length >= LIMITS.caseSteps.max) {
      this.warnings.push(`Calls past the limit on ${LIMITS.caseSteps.name} (${LIMITS.caseSteps.max}) were left out.`);
      return;
    }
    const steps = this.stepsOf(call, transcript, result);
    if (steps.length === 0 && !transcript?.sendsInput) return;
    // An assistant asks again until the app has got there. A replay waits for the last answer.
    const asked = call.isRead && stringifyJson([call.name, call.args]);
    if (asked === this.lastRead?.asked && !this.lastRead.steps.some(({ save }) => save)) this.lastRead.steps.length = 0;
    this.lastRead = asked ? { asked, steps } : undefined;
    const { method, sql } = call.args;
    const isRemoval =
      typeof sql === 'string'
        ? /^\s*(delete|drop)\b/i.test(sql)
        : /\b(delete|remove)\b/i.test(`${method} ${wordsOf(call.info.name).join(' ')}`);
    if (isRemoval) for (const step of steps) this.removals.add(step);
    this.events.push({ type: 'steps', at, until: transcript?.sendsInput ? this.elapsedMs : -1, steps });
  }

  private stepsOf(call: SeenCall, transcript: Transcript | undefined, result: ToolResult): JsonObject[] {
    const { name, info, isRead } = call;
    const [dialect] = this.surfaces.flatMap((surface) => surface.dialectOf(info) ?? []);
    const { result: answer } = contentOf({ dialect }, result);
    const { ok, match } = asObject(answer);
    const isDenied = isOwn({ tool: name, info, dialect }) && (ok === false || match === false);
    const isCheck = isVerification(call) || isWait(call) || transcript?.isCheck === true;
    if (result.isError === true || isDenied) {
      const isGone = isRead && isOfApp(call) && this.removals.size > 0 && /\b404\b/.test(textOf(result));
      if (isGone && this.level !== 'minimal')
        return [{ ...this.callStep(call, call.args), expectError: '404', timeoutMs: READ_PATIENCE_MS }];
      if (isVerification(call) || isWait(call))
        this.warnings.push(`A check by ${name} did not pass, and was left out.`);
      else if (!isRead)
        this.warnings.push(`A call of ${name} failed and was left out. If it had an effect, a replay will lack it.`);
      return this.drop(call, 'it failed', 'failed');
    }
    if (isWait(call) && Object.keys(omit(call.args, 'time')).length === 0)
      return this.drop(call, 'a pause; a replay waits by itself');
    if ((isCheck || isRead) && this.level === 'minimal') return this.drop(call, 'assert is "minimal"');
    if (isRead && !isCheck) {
      const isKept = !transcript && (this.level === 'rich' || isOfApp(call)) && jsonOfResult(result).ok;
      return isKept ? this.readSteps(call, answer) : this.drop(call, 'it only looked');
    }
    const asCall = (args: JsonObject): JsonObject => {
      const step = this.callStep(call, args);
      if (isCheck) return step;
      if (info.use === 'openapi')
        this.own.addSent(args, step, /create|add|post|new/i.test(info.name) ? info.name : undefined);
      this.links.learn(step, info.name, args, answer);
      return step;
    };
    return transcript?.steps({ json: answer, result }, asCall) ?? [asCall(call.args)];
  }

  /** A value that was lost before it reached either side leaves the two equal, so the typed ones are expected too. */
  private async verification(call: SeenCall, { db }: JsonObject): Promise<Transcript | undefined> {
    if (!isVerification(call) || this.own.all.length === 0) return undefined;
    const { tool, arguments: args = {} } = asObject(db);
    const options = { readOnly: true, signal: AbortSignal.timeout(ROWS_MS) };
    // If this fails, so does the check itself, which then says why.
    const reading = jsonOfResult(await this.context.call(String(tool), asObject(args), options));
    const rows = reading.ok ? ownPart(asObject(reading.json).rows, this.own) : undefined;
    return {
      steps: (_answer, asCall) => {
        const step = asCall(call.args);
        const same = { call: tool, arguments: asObject(asObject(step.arguments).db).arguments };
        return rows === undefined ? [step] : [step, { ...same, match: { rows } }];
      },
    };
  }

  private callStep({ name, info }: SeenCall, args: JsonObject): JsonObject {
    mapTexts(args, (text) => {
      if (isAbsolute(text) && text.startsWith(this.context.project))
        this.warnings.push(`${name} names a path of this machine, which another will lack: ${text}`);
    });
    const kept = this.links.apply(info.name, args);
    return Object.keys(kept).length > 0 ? { call: name, arguments: kept } : { call: name };
  }

  private readSteps(call: SeenCall, answer: unknown): JsonObject[] {
    const step = this.callStep(call, call.args);
    const asked = asObject(step.arguments);
    const wanted = this.level === 'rich' ? timeless(answer) : matchOfRead(asked, answer, this.own);
    if (wanted === undefined) return this.drop(call, 'nothing in its answer would be the same on the next run');
    const { match } = this.links.apply(`${call.info.name} ${call.args.sql ?? ''}`, { match: wanted });
    if (stringifyJson(match).length > LARGEST_MATCH) return this.drop(call, 'its answer is too long to keep');
    if (isAboutOwn(asked, this.own) && this.level !== 'rich') this.links.learn(step, call.info.name, call.args, answer);
    return [Object.assign(step, { match, timeoutMs: READ_PATIENCE_MS })];
  }
}
