// qe__record_case: one recording for each assistant.
import { isDeepStrictEqual } from 'node:util';
import { messageOf, UserError } from '../../core/errors.ts';
import { asObject, type JsonObject } from '../../core/objects.ts';
import type { ToolContext } from '../../core/tool.ts';
import { callDevice } from '../device.ts';
import { answerOf } from '../rig.ts';
import { CallRecorder } from './call-recorder.ts';
import { type Compiled, compile, NO_RELAUNCH, RELAUNCH } from './compile.ts';
import type { AssertLevel } from './consequences.ts';
import { Draft, recordedFolder, type WriteRequest } from './draft.ts';
import { PerClient } from './per-client.ts';
import type { TimelineEvent } from './timeline.ts';

const CLOCK_READINGS = 3;

interface Request extends WriteRequest {
  action: 'start' | 'status' | 'stop' | 'write';
  device?: string | undefined;
  relaunch?: boolean | undefined;
  assert?: AssertLevel | undefined;
}

interface Recording {
  calls: CallRecorder;
  level: AssertLevel;
  hasRemote: boolean;
  stopObserving(): void;
}

const states = new PerClient<{ recording?: Recording | undefined; draft?: Draft | undefined }>(
  () => ({}),
  ({ recording }) => recording?.stopObserving(),
);

async function askRemote({ tv }: CallRecorder, context: ToolContext, args: JsonObject): Promise<JsonObject> {
  return tv.address ? answerOf(await callDevice(context, tv.address, 'record', args)) : {};
}

async function start(
  { device, relaunch, assert: level = 'normal' }: Request,
  context: ToolContext,
): Promise<Recording> {
  const calls = new CallRecorder(context, level, device);
  const { isDefault, device: id } = await askRemote(calls, context, {
    action: 'start',
    assert: level,
    relaunch: relaunch ?? true,
  });
  if (isDefault === true) calls.tv.defaultId = String(id);
  return { calls, level, hasRemote: device !== undefined, stopObserving: context.observe(calls.observer) };
}

/** From the remote recorder's clock to ours. It may be another gateway's, and the quickest answer tells it best. */
async function clockShift(calls: CallRecorder, context: ToolContext): Promise<number> {
  const shifts: number[] = [];
  while (shifts.length < CLOCK_READINGS) {
    const { elapsedMs } = await askRemote(calls, context, { action: 'status' });
    shifts.push(calls.elapsedMs - Number(elapsedMs));
  }
  return Math.min(...shifts);
}

async function withRemote({ calls, level }: Recording, context: ToolContext): Promise<Compiled> {
  const shift = await clockShift(calls, context);
  const answer = await askRemote(calls, context, { action: 'stop', timeline: true });
  const remote = (answer.timeline as TimelineEvent[]).map((event) => ({ ...event, at: event.at + shift }));
  const compiled = compile(
    [...remote, ...calls.events].sort((one, other) => one.at - other.at),
    level,
  );
  return { ...compiled, warnings: [...(answer.warnings as string[]), ...compiled.warnings] };
}

/** A case that uses a TV begins with a relaunch. A plain launch only attaches on some platforms, so it gives way. */
function callsAlone({ calls }: Recording): Compiled {
  const steps = calls.events.toSorted((one, other) => one.at - other.at).flatMap((event) => event.steps);
  const firstOnTv = steps.find((step) => !('call' in step || 'todo' in step));
  if (!firstOnTv || ('launch' in firstOnTv && !asObject(firstOnTv.launch).attach)) {
    return { steps: steps.map((step) => (step === firstOnTv ? RELAUNCH : step)), warnings: [], checklist: [] };
  }
  return { steps: [RELAUNCH, ...steps], warnings: [NO_RELAUNCH], checklist: [] };
}

async function stop(recording: Recording, title: string | undefined, context: ToolContext): Promise<[object, Draft?]> {
  const { calls, hasRemote } = recording;
  const compiled = !hasRemote
    ? callsAlone(recording)
    : await withRemote(recording, context).catch((error: unknown) => {
        calls.warnings.push(`The keys of the remote are missing. ${messageOf(error)}`);
        return callsAlone(recording);
      });
  const hasActs =
    !hasRemote ||
    compiled.steps.slice(1).some((step) => !('wait' in step || 'expect' in step)) ||
    calls.events.length > 0;
  if (compiled.steps.length === 0 || !hasActs) {
    const reason =
      'Nothing was recorded that a case could replay. Failed calls and reads are left out; to keep reads, start with assert: "rich".';
    return [{ ok: false, reason, ...calls.counts, warnings: calls.warnings }];
  }
  const once = compiled.steps.filter(
    (step, index) =>
      !(index > 0 && isDeepStrictEqual(step, RELAUNCH) && isDeepStrictEqual(compiled.steps[index - 1], RELAUNCH)),
  );
  const steps = calls.secrets.takeOutOf(once);
  const { variables } = calls.secrets;
  const needs =
    variables.length > 0
      ? [`Set ${variables.join(', ')} to replay. For qe__replay_case, also list them under qe.env in the config.`]
      : [];
  const warnings = calls.secrets.hideIn([...compiled.warnings, ...calls.warnings, ...calls.links.notes, ...needs]);
  const draft = new Draft(
    { ...compiled, steps, warnings },
    { title },
    calls.tv.device,
    recordedFolder(context.project, process.env.TV_DEBUG_CASES_DIR),
  );
  return [
    { ...draft.preview(), variables, dropped: { failed: calls.counts.failed, reads: calls.counts.reads } },
    draft,
  ];
}

export async function recordSession(request: Request, context: ToolContext): Promise<object> {
  const state = states.of(context);
  const { recording, draft } = state;
  if (request.action === 'start') {
    if (recording) throw new UserError('A recording is under way. Stop it first.');
    state.recording = await start(request, context);
    state.draft = undefined;
    return { ok: true, recording: true, device: state.recording.calls.tv.device };
  }
  if (request.action === 'status') {
    if (!recording) return { recording: false, hasDraft: draft !== undefined };
    const { calls, hasRemote } = recording;
    const { keysSeen } = hasRemote ? await askRemote(calls, context, { action: 'status' }) : { keysSeen: undefined };
    return { recording: true, ...calls.counts, steps: calls.events.flatMap(({ steps }) => steps).length, keysSeen };
  }
  if (request.action === 'write') {
    if (!draft)
      throw new UserError(
        recording
          ? 'Stop the recording first.'
          : 'There is no recorded case to write. Start a recording, then stop it.',
      );
    return draft.write(request);
  }
  if (!recording) throw new UserError('Nothing is being recorded. Start first.');
  recording.stopObserving();
  state.recording = undefined;
  const [answer, made] = await stop(recording, request.title, context);
  state.draft = made;
  return answer;
}
