// The TV's part of qe__record_case: the assistant's calls as the short steps that a person would write, merged with
// the keys of the remote.
import { isDeepStrictEqual } from 'node:util';
import { answerOf } from '../../../cases/answers.ts';
import type {
  Compiled,
  Recording,
  SeenCall,
  StartRecorder,
  StepsEvent,
  SurfaceRecorder,
  Transcript,
} from '../../../cases/recording/surface-recorder.ts';
import { escapeReferences, mapTexts, unescapeReferences } from '../../../cases/references.ts';
import { shortStep } from '../../../cases/step-kind.ts';
import { messageOf } from '../../../core/errors.ts';
import { asObject, type JsonObject, objectsIn, omit } from '../../../core/objects.ts';
import type { ToolContext } from '../../../core/tool.ts';
import { compile, hiderOf, NO_RELAUNCH, RELAUNCH } from '../recording/compile.ts';
import type { TimelineEvent } from '../recording/timeline.ts';
import { addressOf, callDevice, type DeviceAddress, tvPrefix } from './device.ts';
import { type Stroke, strokeOf, withoutMaskedKeys } from './masked-keys.ts';
import { TV_STEPS } from './steps.ts';

const CLOCK_READINGS = 3;

class TvRecorder implements SurfaceRecorder {
  /** The case's device: the one that was asked for, else the first that the assistant used. */
  private address: DeviceAddress | undefined;
  /** The default device, if it is known to be the case's. */
  private defaultId: string | undefined;
  private hasRemote = false;
  private readonly ownPrefix: string;
  private readonly ownSteps = new Set<JsonObject>();
  private readonly strokes = new Map<JsonObject, Stroke>();

  constructor(private readonly recording: Recording) {
    this.ownPrefix = tvPrefix(recording.context);
  }

  get device(): string | undefined {
    const { site = '', id = '' } = this.address ?? {};
    return site + id || undefined;
  }

  async startRemote(device: string, relaunch: boolean): Promise<void> {
    const { context, level } = this.recording;
    this.address = addressOf(device, context);
    const {
      isDefault,
      device: id,
      allow,
    } = await this.askRemote({ action: 'start', assert: level, relaunch }, context);
    if (isDefault === true) this.defaultId = String(id);
    this.recording.allow.push(...objectsIn(allow));
    this.hasRemote = true;
  }

  before({ name, args, isRead }: SeenCall): Transcript | undefined {
    if (this.prefixOf(name) === undefined) return undefined;
    return {
      // A mark opens the window of a later check.
      isCheck: name.endsWith('__network') && args.action === 'mark',
      sendsInput: !isRead && this.isOnDevice(name, args),
      steps: ({ json }) => {
        const steps = this.stepsOf(name, args, asObject(json));
        for (const step of steps) if (Object.keys(step).some((key) => TV_STEPS.has(key))) this.ownSteps.add(step);
        const answers = name.endsWith('__sequence')
          ? objectsIn(asObject(json).steps).map(({ result }) => result)
          : [json];
        for (const [index, step] of answers.length === steps.length ? steps.entries() : []) {
          const answer = asObject(answers[index]);
          const stroke = strokeOf(answer);
          if (stroke) this.strokes.set(step, stroke);
          if (answer.isMasked && 'type' in step && !String(step.type).includes('${env.'))
            step.type = hiderOf(this.recording.secrets)(unescapeReferences(String(step.type)));
        }
        return steps;
      },
    };
  }

  async status(context: ToolContext): Promise<JsonObject> {
    return this.hasRemote ? { keysSeen: (await this.askRemote({ action: 'status' }, context)).keysSeen } : {};
  }

  async finish(events: readonly StepsEvent[], context: ToolContext): Promise<Compiled | undefined> {
    const all = events.flatMap(({ steps }) => steps);
    const replaced = withoutMaskedKeys(all, this.strokes, hiderOf(this.recording.secrets));
    for (const event of events) event.steps = event.steps.flatMap((step) => replaced.get(step) ?? [step]);
    for (const step of [...replaced.values()].flat()) this.ownSteps.add(step);
    const compiled = !this.hasRemote
      ? this.callsAlone(events)
      : await this.withRemote(events, context).catch((error: unknown) => {
          this.recording.warnings.push(`The keys of the remote are missing. ${messageOf(error)}`);
          return this.callsAlone(events);
        });
    const isRelaunch = (step: unknown): boolean => isDeepStrictEqual(step, RELAUNCH);
    const once = (step: JsonObject, index: number, all: JsonObject[]): boolean =>
      !(isRelaunch(step) && isRelaunch(all[index - 1]));
    return compiled && { ...compiled, steps: compiled.steps.filter(once) };
  }

  private async askRemote(args: JsonObject, context: ToolContext): Promise<JsonObject> {
    return answerOf(await callDevice(context, this.address as DeviceAddress, 'record', args));
  }

  /** From the remote recorder's clock to ours. It may be another gateway's, and the quickest answer tells it best. */
  private async clockShift(context: ToolContext): Promise<number> {
    const shifts: number[] = [];
    while (shifts.length < CLOCK_READINGS) {
      const { elapsedMs } = await this.askRemote({ action: 'status' }, context);
      shifts.push(this.recording.elapsedMs - Number(elapsedMs));
    }
    return Math.min(...shifts);
  }

  private async withRemote(events: readonly StepsEvent[], context: ToolContext): Promise<Compiled> {
    const shift = await this.clockShift(context);
    const answer = await this.askRemote({ action: 'stop', timeline: true }, context);
    const remote = (answer.timeline as TimelineEvent[]).map((event) => ({ ...event, at: event.at + shift }));
    const { steps, warnings, checklist } = compile(
      [...remote, ...events].sort((one, other) => one.at - other.at),
      this.recording.level,
      { hide: hiderOf(this.recording.secrets) },
    );
    const hasActs = events.length > 0 || steps.slice(1).some((step) => !('wait' in step || 'expect' in step));
    return { steps: hasActs ? steps : [], checklist, warnings: [...(answer.warnings as string[]), ...warnings] };
  }

  /** A case that uses a TV begins with a relaunch. A plain launch only attaches on some platforms, so it gives way. */
  private callsAlone(events: readonly StepsEvent[]): Compiled | undefined {
    const steps = events.flatMap((event) => event.steps);
    const first = steps.find((step) => this.ownSteps.has(step));
    if (!first) return undefined;
    if ('launch' in first && !asObject(first.launch).attach)
      return { steps: steps.map((step) => (step === first ? RELAUNCH : step)), warnings: [], checklist: [] };
    return { steps: [RELAUNCH, ...steps], warnings: [NO_RELAUNCH], checklist: [] };
  }

  private isOnDevice(name: string, { device = this.defaultId }: JsonObject): boolean {
    return (
      this.address !== undefined &&
      this.prefixOf(name) === this.address.prefix &&
      device === (this.address.id ?? this.defaultId)
    );
  }

  private stepsOf(name: string, given: JsonObject, answer: JsonObject): JsonObject[] {
    const prefix = this.prefixOf(name) ?? '';
    const site = prefix === this.ownPrefix ? '' : prefix.replace(/__tv__$/, '/');
    this.address ??= { prefix, site, id: given.device as string | undefined };
    const tool = name.slice(prefix.length);
    const args = tool === 'goto' && given.ref !== undefined ? this.withoutRef(given, asObject(answer.focus)) : given;
    if (!this.isOnDevice(name, args)) return [{ call: name, arguments: args }];
    const own = omit(args, 'device');
    if (tool === 'type' && answer.isMasked)
      own.text = hiderOf(this.recording.secrets)(unescapeReferences(String(own.text)));
    if (tool === 'sequence') return this.unescaped(own.steps);
    return [shortStep(TV_STEPS, tool, own) ?? { call: `${this.ownPrefix}${tool}`, arguments: own }];
  }

  private prefixOf(name: string): string | undefined {
    return name.startsWith(this.ownPrefix) ? this.ownPrefix : /^[\w-]+?__tv__/.exec(name)?.[0];
  }

  private withoutRef(args: JsonObject, { testid, path, text }: JsonObject): JsonObject {
    const words =
      typeof text === 'string' && text !== '' && !text.endsWith('…') ? { text: escapeReferences(text) } : {};
    return { ...omit(args, 'ref'), ...(testid ? { testid } : { selector: path }), ...words };
  }

  /** The steps of a sequence were a case already, so their references are real. */
  private unescaped(steps: unknown): JsonObject[] {
    return mapTexts(steps, (text) => text.replaceAll('$${', () => '${')) as JsonObject[];
  }
}

export const startRecorder: StartRecorder = async (recording, { device, relaunch = true }) => {
  const recorder = new TvRecorder(recording);
  if (device !== undefined) await recorder.startRemote(device, relaunch);
  return recorder;
};
