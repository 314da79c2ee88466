// Follows playback by its position alone. Events would not do: AVPlay has none for us, and some players stall in silence.
import type { Playback, PlaybackHistory } from './api.ts';
import { hasShadows } from './elements.ts';
import { readPlayer } from './players.ts';

const TICK_MS = 100;
/** A position that stands still for this long is a stall. AVPlay gives its position in coarser steps. */
const STALL_MS = { video: 500, avplay: 1200 };
/** A position that is this far from where the clock would put it has jumped, in seconds. */
const JUMP_S = 1.5;
/** A video that begins to load this soon after a key is that key's doing. */
const CAUSE_MS = 10_000;
const EVENTS = ['keydown', 'loadstart', 'play'];

interface Viewing extends PlaybackHistory {
  id: string;
  /** When it was asked for. Undefined if that was before the watch. */
  askedAt: number | undefined;
  position: number;
  seenAt: number;
  movedAt: number;
  hasBegun: boolean;
  /** It waits for data after a seek, which is no stall. */
  isSeeking: boolean;
  /** Of the stall that is going on, as far as it has been counted. */
  countedMs: number;
}

let viewing: Viewing | undefined;
let timer = 0;
let isWatching = false;
let keyAt = 0;

function begin(id: string, player: Playback, now: number, isLate: boolean): Viewing {
  const askedAt = isLate ? undefined : now - keyAt < CAUSE_MS ? keyAt : now;
  const counts = isLate ? { stalls: null, stalledMs: null } : { stalls: 0, stalledMs: 0 };
  const position = player.currentTime ?? 0;
  const { stalls, stalledMs } = counts;
  return {
    id,
    askedAt,
    position,
    stalls,
    stalledMs,
    seenAt: now,
    movedAt: now,
    hasBegun: isLate,
    isSeeking: false,
    countedMs: 0,
    firstFrameMs: null,
    seekedBy: 0,
  };
}

function follow(one: Viewing, player: Playback, now: number): void {
  const step = (player.currentTime ?? one.position) - one.position;
  const elapsed = player.paused ? 0 : (Number(player.rate ?? 1) * (now - one.movedAt)) / 1000;
  const hasJumped = step < -JUMP_S || step > elapsed + JUMP_S;
  one.position += step;
  if (hasJumped && one.hasBegun) {
    // A rewind that meets the start is as long as the film had run, which differs from run to run.
    one.seekedBy =
      one.position < 1 ? 0 : one.seekedBy + step - (step > 0 ? Math.min(elapsed, (now - one.seenAt) / 1000) : 0);
    one.isSeeking = true;
  } else if (step > 0 && !hasJumped && !player.paused) {
    if (!one.hasBegun && one.askedAt !== undefined)
      one.firstFrameMs = Math.max(0, Math.round(now - 1000 * step - one.askedAt));
    if (!one.hasBegun) keyAt = 0;
    one.hasBegun = true;
    one.isSeeking = false;
  }
  const stillMs = now - one.movedAt;
  if (step !== 0 || player.paused || player.ended || !one.hasBegun || one.isSeeking) {
    one.movedAt = now;
    one.countedMs = 0;
  } else if (stillMs >= STALL_MS[player.source] && one.stalls !== null) {
    if (one.countedMs === 0) one.stalls++;
    one.stalledMs = (one.stalledMs ?? 0) + stillMs - one.countedMs;
    one.countedMs = stillMs;
  }
  one.seenAt = now;
}

function tick(isFirst?: boolean): void {
  window.clearTimeout(timer);
  const player = readPlayer();
  const now = Date.now();
  const isOpen =
    typeof player !== 'string' &&
    (player.source === 'avplay' ? player.state !== 'NONE' : player.src !== '' || !player.paused);
  if (isOpen) {
    const id = `${player.node} ${player.src}`;
    const isLate = isFirst === true && (player.currentTime ?? 0) > 0;
    // A script can ask a video to play before it gives it a source.
    if (viewing && !viewing.hasBegun) viewing.id = id;
    if (viewing?.id === id) follow(viewing, player, now);
    else viewing = begin(id, player, now, isLate);
  } else if (viewing) {
    viewing.id = '';
    viewing.hasBegun = true;
  }
  // Neither AVPlay nor a video in a shadow root tells the window that it starts.
  if (isOpen || window.webapis?.avplay || hasShadows()) timer = window.setTimeout(() => tick(), TICK_MS);
}

function onEvent({ type, keyCode = 0 }: Event): void {
  if (type !== 'keydown') tick();
  else if (keyCode < 37 || keyCode > 40) {
    keyAt = Date.now();
    // It was loaded ahead, and has waited for this key.
    const player = viewing && !viewing.hasBegun ? readPlayer() : 'none';
    if (viewing && typeof player !== 'string' && player.paused) viewing.askedAt = keyAt;
    if (hasShadows()) tick();
  }
}

export function watchPlayback(): void {
  if (isWatching) return;
  isWatching = true;
  for (const type of EVENTS) window.addEventListener(type, onEvent, true);
  tick(true);
}

export function stopWatchingPlayback(): void {
  isWatching = false;
  viewing = undefined;
  window.clearTimeout(timer);
  for (const type of EVENTS) window.removeEventListener(type, onEvent, true);
}

/** Of the video that plays, or that played last. */
export function playbackHistory(): PlaybackHistory | undefined {
  watchPlayback();
  tick();
  if (!viewing) return undefined;
  const { firstFrameMs, stalls, stalledMs, seekedBy } = viewing;
  return { firstFrameMs, stalls, stalledMs, seekedBy: Math.round(seekedBy) };
}
