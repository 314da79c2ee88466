import type { Frames, PageModules } from '../api.ts';

let finish: (() => Frames) | undefined;

function now(): number {
  return window.performance?.now ? window.performance.now() : Date.now();
}

export default {
  start(longFrameMs, lifeMs) {
    finish?.();
    const frames = { count: 0, elapsedMs: 0, longFrames: 0, longestFrameMs: 0 };
    const startedAt = now();
    let request = window.requestAnimationFrame(qualienCountFrame);

    function noteGap(): void {
      const gap = now() - startedAt - frames.elapsedMs;
      frames.elapsedMs += gap;
      if (gap > longFrameMs) frames.longFrames++;
      if (gap > frames.longestFrameMs) frames.longestFrameMs = gap;
    }

    // The name tells it from the app's functions in a profile. It ends by itself, as the host may be gone.
    function qualienCountFrame(): void {
      noteGap();
      frames.count++;
      if (frames.elapsedMs < lifeMs) request = window.requestAnimationFrame(qualienCountFrame);
    }

    finish = () => {
      window.cancelAnimationFrame(request);
      if (frames.elapsedMs < lifeMs) noteGap();
      return frames;
    };
  },
  stop() {
    const frames = finish?.() ?? null;
    finish = undefined;
    return frames;
  },
} satisfies PageModules['frames'];
