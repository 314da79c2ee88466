// The picture that an element paints, and whether it hides what lies below. Only the host can read one of another origin.
import type { PictureReader } from './api.ts';
import { tagOf } from './elements.ts';

/** One that could not be read may still have been loading. */
const ASK_AGAIN_MS = 1000;
const MOST_KNOWN = 500;
const MOST_ASKED = 8;

export interface Picture {
  box: Rect;
  /** Undefined for what is always opaque. */
  url?: string | undefined;
}

let known: Record<string, { isOpaque: boolean; until: number }> = {};
let knownCount = 0;
let unread: string[] = [];

/** A `data:` URL can be longer than a message to an old engine. */
const keyOf = (url: string): string => `${url.length} ${url.slice(0, 300)} ${url.slice(-300)}`;

/** Until the host has read it, it counts as one that can be seen through. */
export function isOpaque({ url }: Picture): boolean {
  if (url === undefined) return true;
  const entry = known[keyOf(url)];
  if (!(entry && entry.until > Date.now()) && unread.length < MOST_ASKED && unread.indexOf(url) < 0) unread.push(url);
  return entry?.isOpaque ?? false;
}

export const pictureReader: PictureReader = {
  unreadPictures: () => unread.splice(0, unread.length).map((url) => ({ key: keyOf(url), url })),
  learnPictures(pictures) {
    knownCount += pictures.length;
    if (knownCount > MOST_KNOWN) [known, knownCount, unread] = [{}, 0, []];
    for (const { key, isOpaque: found } of pictures)
      known[key] = { isOpaque: found === true, until: found === null ? Date.now() + ASK_AGAIN_MS : Infinity };
  },
};

/** The part of `box` that a picture of this size fills. */
function fitted(box: Rect, width: number, height: number, fit: string): Rect {
  if (fit === 'fill' || fit === 'cover') return box;
  const whole = Math.min((box.right - box.left) / width, (box.bottom - box.top) / height);
  const scale = fit === 'contain' ? whole : Math.min(whole, 1);
  const [spareX, spareY] = [(box.right - box.left - scale * width) / 2, (box.bottom - box.top - scale * height) / 2];
  return { left: box.left + spareX, right: box.right - spareX, top: box.top + spareY, bottom: box.bottom - spareY };
}

/** Its image, video or background image. */
export function pictureOf(element: Element, style: Style): Picture | undefined {
  if ((style.mixBlendMode ?? 'normal') !== 'normal' || /\(/.test(`${style.clipPath}${style.webkitMaskImage}`))
    return undefined;
  const { naturalWidth = 0, naturalHeight = 0, videoWidth, videoHeight, readyState, currentSrc } = element as Media;
  const box = (): Rect => element.getBoundingClientRect();
  if (tagOf(element) === 'IMG' && naturalWidth > 0)
    return {
      box: fitted(box(), naturalWidth, naturalHeight, style.objectFit ?? 'fill'),
      url: currentSrc || element.src,
    };
  if (tagOf(element) === 'VIDEO' && videoWidth > 0 && readyState > 1)
    return { box: fitted(box(), videoWidth, videoHeight, style.objectFit ?? 'contain') };
  const { backgroundImage: image, backgroundSize = 'cover', backgroundRepeat } = style;
  if (
    image === 'none' ||
    !(/(^|, )(cover|100% 100%)$/.test(backgroundSize) || /(^|, )repeat$/.test(backgroundRepeat ?? ''))
  )
    return undefined;
  const url = /url\("?([^"]*?)"?\)$/.exec(image)?.[1];
  if (url) return { box: box(), url };
  return /gradient/.test(image) && !/rgba|transparent|\/|url\(/.test(image) ? { box: box() } : undefined;
}

type Media = VideoElement & { naturalWidth?: number; naturalHeight?: number };
