import { isWithin } from '../../../browser/network/filter.ts';
import { mapValues } from '../../../core/objects.ts';
import type { Playback } from '../page/api.ts';
import { textMatches } from '../page/text-match.ts';
import { ReloadedError } from '../protocol/errors.ts';
import type { VideoCondition } from '../tools/video-condition.ts';
import type { App } from './app.ts';

interface VideoState {
  found: boolean;
  /** Null where it cannot be told. */
  advancing: boolean | null;
  /** In seconds. */
  advancedBy?: number | null;
  warning?: string;
  stalls?: unknown;
}

const ABSENT: Record<'none' | 'unsupported', VideoState> = {
  none: { found: false, advancing: false, warning: 'The page has no <video> and no AVPlay player.' },
  unsupported: {
    found: true,
    advancing: null,
    warning: 'This engine cannot play video: its <video> has no playback state.',
  },
};

const UNFAULTED =
  'This player fetches where "offline" and "throttle" do not reach, so its playback says nothing of them. End them first.';

function advanceOf(first: Playback, second: Playback): number | null {
  if (
    first.node !== second.node ||
    first.src !== second.src ||
    first.currentTime === null ||
    second.currentTime === null
  )
    return null;
  const seconds = second.currentTime - first.currentTime;
  return (
    Math.round(1000 * (seconds < 0 && second.loop && second.duration ? seconds + second.duration : seconds)) / 1000
  );
}

/** Both samples are kept here, not in the page, so calls that overlap do not disturb each other. */
export async function videoState(app: App, gapMs: number, withTracks = true): Promise<VideoState> {
  const video = app.page.module('video');
  const { document } = await app.page.app.about();
  if (await video.wantsObjects(withTracks)) await app.page.offerObjects('video');
  const first = await video.read();
  if (typeof first === 'string') return ABSENT[first];
  if (app.session.networkFaults.misses(first)) return { found: true, advancing: null, warning: UNFAULTED };
  await app.pause(gapMs);
  const second = await video.read();
  if ((await app.page.app.about()).document !== document) throw new ReloadedError();
  if (typeof second === 'string') return ABSENT[second];
  const advancedBy = advanceOf(first, second);
  const { node: _node, loop: _loop, rate: _rate, ...shown } = second;
  if (advancedBy === null) {
    return {
      found: true,
      advancing: null,
      advancedBy,
      ...shown,
      warning: 'The player changed between the samples, or gives no time. Call again.',
    };
  }
  // A seek moves the time of a paused or failed video too.
  const runs = advancedBy > 0 && !second.paused && !second.error;
  const cover =
    second.visible === null &&
    'it lies under a picture, canvas or frame that cannot be read. To check its time alone, use "video"';
  const lack = second.visible === false ? 'it is hidden or covered' : second.width === 0 ? 'it has no picture' : cover;
  return {
    found: true,
    advancing: runs && !lack,
    advancedBy,
    ...shown,
    ...(runs && lack && { warning: `The video's time runs, but ${lack}.` }),
  };
}

const ALIASES: Record<string, string> = { position: 'currentTime' };

/** Whether the player is as `wanted` says, and how it is in those respects. What cannot be told never holds. */
export async function lookAtVideo(app: App, wanted: VideoCondition): Promise<{ holds: boolean; actual: unknown }> {
  const video = app.page.module('video');
  const needsTracks = (wanted.audio ?? wanted.subtitles) !== undefined;
  if (needsTracks && (await video.wantsObjects(true))) await app.page.offerObjects('video');
  const player = await video.read();
  if (typeof player === 'string') return { holds: false, actual: ABSENT[player].warning };
  if (app.session.networkFaults.misses(player)) return { holds: false, actual: UNFAULTED };
  if (player.readyState === 0) return { holds: false, actual: 'The <video> has loaded nothing.' };
  const actual = mapValues(wanted, (_value, name) => player[ALIASES[name] ?? name] ?? null);
  const holds = Object.entries(wanted).every(([name, value]) => {
    const found = actual[name];
    if (typeof value === 'object') return typeof found === 'number' && isWithin(found, { min: -Infinity, ...value });
    if (typeof value !== 'string' || typeof found !== 'string') return found === value;
    // "en" is also "en-GB".
    return name === 'cue' ? textMatches(found, value) : `${found}-`.toLowerCase().startsWith(`${value}-`.toLowerCase());
  });
  // A video that has not begun has had no stall, which proves nothing.
  const isEarly = (wanted.stalls ?? wanted.stalledMs ?? wanted.droppedFrames) !== undefined && !player.currentTime;
  return { holds: holds && !isEarly, actual };
}
