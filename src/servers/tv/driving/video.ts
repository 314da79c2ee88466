import type { Playback } from '../page/api.ts';
import { ReloadedError } from '../protocol/errors.ts';
import type { App } from './app.ts';

interface VideoState {
  found: boolean;
  /** Null where it cannot be told. */
  advancing: boolean | null;
  /** In seconds. */
  advancedBy?: number | null;
  warning?: string;
}

const ABSENT: Record<'none' | 'unsupported', VideoState> = {
  none: { found: false, advancing: false, warning: 'The page has no <video> and no AVPlay player.' },
  unsupported: {
    found: true,
    advancing: null,
    warning: 'This engine cannot play video: its <video> has no playback state.',
  },
};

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
export async function videoState(app: App, gapMs: number): Promise<VideoState> {
  const video = app.page.module('video');
  const { document } = await app.page.app.about();
  const first = await video.read();
  if (typeof first === 'string') return ABSENT[first];
  await app.pause(gapMs);
  const second = await video.read();
  if ((await app.page.app.about()).document !== document) throw new ReloadedError();
  if (typeof second === 'string') return ABSENT[second];
  const advancedBy = advanceOf(first, second);
  const { node: _node, loop: _loop, ...shown } = second;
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
  return { found: true, advancing: advancedBy > 0 && !second.paused && !second.error, advancedBy, ...shown };
}
