// The frame rate over a recording, counted in the page: the one way that every engine has.
import { messageOf } from '../../../core/errors.ts';
import type { Page } from '../protocol/page.ts';

const LONG_FRAME_MS = 50;
const LONGEST_COUNT_MS = 3_600_000;

/** A failure shows at the stop. */
export function startFrames(page: Page): Promise<void> {
  return page
    .module('frames')
    .start(LONG_FRAME_MS, LONGEST_COUNT_MS)
    .catch(() => {});
}

export async function stopFrames(page: Page): Promise<{ frames: object | null; warning?: string }> {
  const none = (reason: string): { frames: null; warning: string } => ({
    frames: null,
    warning: `There is no frame rate. ${reason}`,
  });
  try {
    const counted = await page.module('frames').stop();
    if (!counted) return none('The page was loaded anew during the recording, or cannot count frames.');
    const { count, elapsedMs, longFrames, longestFrameMs } = counted;
    if (count === 0) return none(`The page drew no frame in ${Math.round(elapsedMs)} ms; it may be hidden.`);
    const fps = Math.round((10_000 * count) / Math.max(1, elapsedMs)) / 10;
    return { frames: { fps, count, longFrames, longestFrameMs: Math.round(longestFrameMs) } };
  } catch (error) {
    return none(messageOf(error));
  }
}
