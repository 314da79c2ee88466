import type { PageModules, Playback } from '../api.ts';
import { all } from '../elements.ts';
import { noteOn } from '../notes.ts';
import { cut } from '../text-match.ts';
import { isVisible } from '../visibility.ts';

const MEDIA_ERRORS = ['', 'MEDIA_ERR_ABORTED', 'MEDIA_ERR_NETWORK', 'MEDIA_ERR_DECODE', 'MEDIA_ERR_SRC_NOT_SUPPORTED'];

/** AVPlay's numbers arrive as strings. What is no finite number is unknown. */
function numberOf(value: unknown, divisor = 1): number | null {
  const number = parseFloat(String(value));
  return number * 0 === 0 ? number / divisor : null;
}

function attempt<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

/** The viewer's video: one that has a source, then the largest on screen, then one that plays. */
function weightOf(video: VideoElement): number {
  const box = video.getBoundingClientRect();
  const area = isVisible(video) ? (box.right - box.left) * (box.bottom - box.top) : 0;
  return (video.currentSrc || video.readyState > 0 ? 1e9 : 0) + area + (video.paused ? 0 : 0.5);
}

function ofElement(video: VideoElement): Playback {
  const { error } = video;
  return {
    source: 'video',
    node: noteOn(video).id,
    currentTime: numberOf(video.currentTime),
    duration: numberOf(video.duration),
    paused: video.paused,
    ended: video.ended,
    loop: video.loop,
    readyState: video.readyState,
    width: video.videoWidth,
    height: video.videoHeight,
    muted: video.muted,
    visible: isVisible(video),
    src: cut(video.currentSrc, 500),
    error: error && { code: error.code, name: MEDIA_ERRORS[error.code], message: error.message || undefined },
  };
}

function ofAvPlay(player: AvPlay, state: string): Playback {
  const track = attempt(() => player.getCurrentStreamInfo().filter((one) => one.type === 'VIDEO')[0]);
  const info: Record<string, unknown> = attempt(() => JSON.parse(track?.extra_info ?? '')) ?? {};
  const ladder = attempt(() => player.getStreamingProperty('AVAILABLE_BITRATE').split(/[:|]/));
  const bitrates = (ladder ?? []).map((rate) => numberOf(rate)).filter((rate) => rate !== null);
  return {
    source: 'avplay',
    node: 0,
    state,
    currentTime: numberOf(
      attempt(() => player.getCurrentTime()),
      1000,
    ),
    duration: numberOf(
      attempt(() => player.getDuration()),
      1000,
    ),
    paused: state !== 'PLAYING',
    width: numberOf(info.Width),
    height: numberOf(info.Height),
    codec: info.fourCC ?? null,
    bitrate: numberOf(info.Bit_rate),
    ladder: bitrates.length > 0 ? bitrates : null,
  };
}

export default {
  read() {
    const video = (all('video') as VideoElement[]).sort((one, other) => weightOf(other) - weightOf(one))[0];
    const player = window.webapis?.avplay;
    const state = attempt(() => player?.getState());
    if (player && state && (!video || (!video.currentSrc && state !== 'NONE'))) return ofAvPlay(player, state);
    if (!video) return 'none';
    return video.currentTime === undefined ? 'unsupported' : ofElement(video);
  },
} satisfies PageModules['video'];
