// Masked elements are painted over in one colour, so a picture itself says where its masks were.
import type { Pixels } from './images/decode.ts';

/** Near the usual magenta, and unlikely to be a page's own. */
export const MASK_COLOR = '#ff01fe';
/** How far a pixel's colour may be off. It tells #fff from #f4f4f4, and passes over rounding. */
export const COLOUR_THRESHOLD = 0.02;
const MASK_PIXEL = new Uint32Array(Uint8Array.of(0xff, 0x01, 0xfe, 0xff).buffer)[0];
const MOST_MASKED = 0.9;
const MOST_DRIFT = 40;

const wordsOf = ({ data, width, height }: Pixels): Uint32Array =>
  new Uint32Array(data.buffer, data.byteOffset, width * height);

export function paintMask(picture: Pixels, left: number, top: number, right: number, bottom: number): void {
  const { width, height } = picture;
  const pixels = wordsOf(picture);
  const [from, to] = [Math.max(0, Math.floor(left)), Math.min(width, Math.ceil(right))];
  for (let y = Math.max(0, Math.floor(top)); y < Math.min(height, bottom) && from < to; y++)
    pixels.fill(MASK_PIXEL as number, y * width + from, y * width + to);
}

export const hasMask = (picture: Pixels): boolean => wordsOf(picture).some((pixel) => pixel === MASK_PIXEL);

/** Whether the masks leave nothing but a rim, or a plain background. */
export function isSwallowed(picture: Pixels): boolean {
  const pixels = wordsOf(picture);
  const background = pixels.find((pixel) => pixel !== MASK_PIXEL);
  let [masked, drawn] = [0, 0];
  for (const pixel of pixels) {
    if (pixel === MASK_PIXEL) masked++;
    else if (pixel !== background) drawn++;
  }
  return masked > pixels.length * MOST_MASKED || (masked > 0 && drawn === 0);
}

export const maskedIn = (picture: Pixels): Uint8Array =>
  Uint8Array.from(wordsOf(picture), (pixel) => Number(pixel === MASK_PIXEL));

/**
 * The pixels to leave out of a comparison. A clock is wider with some digits than with others, so a mask may gain or
 * lose a little. One that moves or grows further is a difference, or it could hide any other.
 */
export function maskedInBoth(expected: Pixels, actual: Pixels): Uint8Array {
  const [before, now] = [wordsOf(expected), wordsOf(actual)];
  const ignored = new Uint8Array(before.length);
  for (let row = 0; row < before.length; row += expected.width) {
    const end = row + expected.width;
    for (let at = row; at < end; at++) {
      const start = at;
      let shared = 0;
      for (; at < end && (before[at] === MASK_PIXEL || now[at] === MASK_PIXEL); at++) {
        if (before[at] === now[at]) shared += ignored[at] = 1;
      }
      if (shared > 0 && at - start - shared <= Math.min(shared / 2, MOST_DRIFT)) ignored.fill(1, start, at);
    }
  }
  return ignored;
}
