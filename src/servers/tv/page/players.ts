// The player that the viewer sees: a <video>, or Tizen's AVPlay.
import type { Playback, Tracks } from './api.ts';
import { all, toArray } from './elements.ts';
import type { Native } from './frameworks.ts';
import { noteOn } from './notes.ts';
import { cut, squeeze } from './text-match.ts';
import { isDrawn, isVisible } from './visibility.ts';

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
    rate: video.playbackRate,
    droppedFrames: video.getVideoPlaybackQuality?.().droppedVideoFrames ?? video.webkitDroppedFrameCount ?? null,
    visible: isVisible(video),
    src: cut(video.currentSrc, 500),
    error: error && { code: error.code, name: MEDIA_ERRORS[error.code], message: error.message || undefined },
  };
}

/** Where the TV shows AVPlay's picture. An app can do without one, if its page is transparent. */
function avPlayPlane(): Element | undefined {
  const planes = all('object[type="application/avplayer"]');
  return planes.filter(isVisible)[0] ?? planes[0];
}

function ofAvPlay(player: AvPlay, state: string): Playback {
  const tracks = attempt(() => player.getCurrentStreamInfo()) ?? [];
  const track = attempt(() => tracks.filter((one) => one.type === 'VIDEO')[0]);
  const plane = avPlayPlane();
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
    width: !track && tracks.length > 0 ? 0 : numberOf(info.Width),
    visible: plane && isDrawn(plane),
    height: numberOf(info.Height),
    codec: info.fourCC ?? null,
    bitrate: numberOf(info.Bit_rate),
    ladder: bitrates.length > 0 ? bitrates : null,
  };
}

export function mainVideo(): VideoElement | undefined {
  const videos = all('video') as VideoElement[];
  return videos.length < 2 ? videos[0] : videos.sort((one, other) => weightOf(other) - weightOf(one))[0];
}

/** The element in which a player's picture shows. */
export function pictureOf(player: ReturnType<typeof readPlayer>): Element | undefined {
  return typeof player !== 'string' && player.source === 'avplay' ? avPlayPlane() : mainVideo();
}

export function readPlayer(): Playback | 'none' | 'unsupported' {
  const video = mainVideo();
  const player = window.webapis?.avplay;
  const state = attempt(() => player?.getState());
  if (player && state && (!video || (!video.currentSrc && state !== 'NONE'))) return ofAvPlay(player, state);
  if (!video) return 'none';
  return video.currentTime === undefined ? 'unsupported' : ofElement(video);
}

/** A stream that a script feeds has its tracks only in that script's player. */
let shakas: Native[] = [];

function shakaOf(video: VideoElement): Native {
  shakas = shakas.filter((player) => attempt(() => player.getMediaElement()));
  return shakas.filter((player) => player.getMediaElement() === video)[0];
}

export function wantsPlayer(): boolean {
  const video = mainVideo();
  return !!video && video.readyState > 0 && /^blob:|^$/.test(video.currentSrc) && !shakaOf(video);
}

/** `objects` are all that the page has. */
export function adoptPlayers(objects: Native[]): void {
  const isShaka = (object: Native): boolean =>
    Object.prototype.hasOwnProperty.call(Object.getPrototypeOf(object), 'getVariantTracks');
  shakas = objects.filter((object) => attempt(() => isShaka(object)));
}

const nameOf = (track: MediaTrack | undefined): string | undefined => track?.language || track?.label || undefined;

function tracksOfElement(video: VideoElement): Tracks {
  const shaka = shakaOf(video);
  const active = (tracks: Native[]): Native => tracks.filter((track) => track.active)[0];
  const showing = toArray(video.textTracks ?? []).filter((track) => track.mode === 'showing')[0];
  const drawn = all('.shaka-text-container').filter(isVisible)[0];
  const cues = toArray(showing?.activeCues ?? []).map(({ text }) => text.replace(/<[^>]*>/g, ''));
  const subtitles = shaka ? (shaka.isTextTrackVisible?.() ?? true) && active(shaka.getTextTracks()) : showing;
  return {
    audio: nameOf(
      shaka ? active(shaka.getVariantTracks()) : toArray(video.audioTracks ?? []).filter((track) => track.enabled)[0],
    ),
    subtitles: subtitles ? nameOf(subtitles) : shaka || video.textTracks?.length ? 'off' : undefined,
    cue: cut(squeeze(drawn?.textContent || cues.join(' ')), 300) || undefined,
  };
}

/** AVPlay hands each cue to the app, which draws it as it likes, so there is none here. */
function tracksOfAvPlay(player: AvPlay): Tracks {
  const languageOf = (type: string): string | undefined =>
    attempt(() => {
      const info = JSON.parse(player.getCurrentStreamInfo().filter((one) => one.type === type)[0]?.extra_info ?? '');
      return info.language ?? info.track_lang;
    });
  return { audio: languageOf('AUDIO'), subtitles: languageOf('TEXT') };
}

export function tracksOf({ source }: Playback): Tracks {
  const read = (): Tracks =>
    source === 'avplay'
      ? tracksOfAvPlay(window.webapis?.avplay as AvPlay)
      : tracksOfElement(mainVideo() as VideoElement);
  return attempt(read) ?? {};
}
