import type { JsonObject } from '../../../core/objects.ts';
import { sleep } from '../../../core/waiting.ts';
import { DIRECTIONS, isDirection, keyOf, type RemoteKey } from '../keys.ts';
import { DialogError } from '../protocol/errors.ts';
import type { App, DeviceState } from './app.ts';
import { watchForDot } from './masked.ts';
import { PROMPT_MS } from './pace.ts';
import { hasMoved, Remote, strikeRemote } from './remote.ts';

/** The keys to which an app is expected to react on screen. */
const NAVIGATING: readonly string[] = [...DIRECTIONS, 'ENTER', 'BACK'];
/** Between repeats that do not wait for the app. */
const UNSETTLED_INTERVAL_MS = 250;

interface PressRequest {
  key: string | number;
  repeat: number;
  durationMs?: number | undefined;
  intervalMs?: number | undefined;
  holdRepeatMs?: number | undefined;
  settle?: boolean | undefined;
}

/** A real remote's media and colour keys reach a Tizen app only once it has registered them. Ours always do. */
async function unregisteredKeyWarning(
  { session, page }: App,
  { name, tizenName }: RemoteKey,
): Promise<string | undefined> {
  if (session.device.platform !== 'tizen' || !tizenName) return undefined;
  const registered = await page.module('tizen-keys').registered();
  if (!registered || registered.includes(tizenName)) return undefined;
  return `The app never registered ${name}, so a real remote would not deliver it. It must call tizen.tvinputdevice.registerKey("${tizenName}").`;
}

export async function press(app: App, request: PressRequest): Promise<object> {
  const { repeat, durationMs, holdRepeatMs, settle = true } = request;
  const { intervalMs = settle ? undefined : UNSETTLED_INTERVAL_MS } = request;
  const { device, inputMode, pace } = app.session;
  const key = keyOf(device, request.key);
  const head: JsonObject = { key: key.name, keyCode: key.keyCode, inputMode };
  const { connection } = app.page;
  if (connection.dialog) {
    const { dialog } = connection;
    if (key.name !== 'ENTER' && key.name !== 'BACK') throw new DialogError(dialog);
    await connection.answerDialog(key.name === 'ENTER');
    return { ...head, closedDialog: dialog };
  }

  const unregistered = await unregisteredKeyWarning(app, key);
  if (unregistered) head.isUnregistered = true;
  const remote = new Remote(app);
  const before = await app.sample();
  const mayType = key.name === 'ENTER' ? [...(before.focus?.text ?? '')].length === 1 : key.text !== undefined;
  const hasDot = mayType ? await watchForDot(app) : undefined;
  const isTimed = intervalMs !== undefined && repeat > 1;
  const isArrow = isDirection(key) && !durationMs;
  let after = before;
  let misses = 0;
  let moves = 0;
  for (let left = repeat - 1; left >= 0 && after.document === before.document; left--) {
    // At the end of a row, each further key need not be waited out.
    const isAwaited = NAVIGATING.includes(key.name) && misses < 2;
    const boundMs = !settle || (isTimed && left > 0) ? 0 : isAwaited ? pace.boundMs : pace.glanceMs;
    const nextAt = performance.now() + (durationMs ?? 0) + (intervalMs ?? 0);
    const isUnpaced = !settle || (isTimed && remote.presses > 0);
    const { reaction, dialog } = await remote.pressAndSee(key, after, { durationMs, holdRepeatMs, boundMs, isUnpaced });
    if (!reaction)
      return {
        ...head,
        presses: remote.presses,
        before: before.focus,
        dialog,
        warning: dialog && new DialogError(dialog).message,
      };
    after = reaction.sample;
    // This arrow works, so the last one was ignored during an animation, and is made up for.
    if (isArrow && !isTimed && misses === 1 && reaction.moved && reaction.latencyMs < PROMPT_MS) left++;
    if (reaction.moved) moves++;
    misses = reaction.moved || reaction.turned ? 0 : misses + 1;
    if (isTimed && left > 0) await app.pause(nextAt - performance.now());
    // Keys that did not wait for each other may still be taking effect.
    else if (isTimed && settle) after = await remote.settle(after, undefined, Math.min(pace.boundMs, intervalMs + 100));
  }
  const isMasked = await hasDot?.();
  if (!settle) return { ...head, presses: remote.presses, isMasked, settled: false, warning: unregistered };
  return {
    ...head,
    presses: remote.presses,
    isMasked,
    moved: before.focus || after.focus ? (isTimed ? hasMoved(before, after) : moves > 0) : null,
    moves: repeat > 1 && !isTimed ? moves : undefined,
    before: before.focus,
    after: after.focus,
    navigated: after.document !== before.document || undefined,
    warning: unregistered ?? after.warning,
  };
}

export async function pressSystemKey(
  session: DeviceState,
  key: RemoteKey,
  request: PressRequest,
  signal: AbortSignal,
): Promise<object> {
  const { repeat, durationMs = 0, intervalMs = UNSETTLED_INTERVAL_MS } = request;
  for (let count = 0; count < repeat; count++) {
    if (count > 0) await sleep(intervalMs, signal);
    await strikeRemote(session, key, durationMs, signal);
  }
  return { key: key.name, inputMode: 'remote', presses: repeat, settled: false };
}
