// How opaque each part of a picture file is. The page may not read one of another origin, so the host is asked.
import { keyOf } from '../addresses.ts';
import { GRID, type PictureFiles, type Reading, type UnreadPicture } from '../api.ts';

const MOST_KNOWN = 500;
const MOST_ASKED = 8;
/** A picture that failed, or was still loading, can yet arrive. */
const ASK_AGAIN_MS = 250;

let known: Record<string, { reading: Reading | null; until: number }> = {};
let knownCount = 0;
let unread: UnreadPicture[] = [];

export function askHost(picture: UnreadPicture): void {
  if (unread.length < MOST_ASKED && !unread.some(({ key }) => key === picture.key)) unread.push(picture);
}

/** Null until the host has read it, and if it cannot. The size is that of its box, which an SVG may take for its own. */
export function readingOf(url: string, width: number, height: number): Reading | null {
  const key = keyOf(url);
  const entry = known[key];
  if (!(entry && entry.until > Date.now())) askHost({ key, url, width, height });
  return entry?.reading ?? null;
}

/** `x` and `y` go from 0 to 1. NaN if it is not known. */
export function cellAt({ cells }: Reading, x: number, y: number): number {
  if (!(x >= 0 && x < 1 && y >= 0 && y < 1)) return 0;
  const cell = Number(cells.charAt(cells.length === 1 ? 0 : GRID * Math.floor(GRID * y) + Math.floor(GRID * x)));
  return cell === 9 ? 1 : cell / 10;
}

/** Undefined if the engine keeps its pixels from us. */
export function cellsOf(source: Element): string | undefined {
  const canvas = document.createElement('canvas') as Canvas;
  canvas.width = canvas.height = GRID;
  try {
    const context = canvas.getContext('2d');
    context.drawImage(source, 0, 0, GRID, GRID);
    const { data } = context.getImageData(0, 0, GRID, GRID);
    let cells = '';
    for (let at = 3; at < data.length; at += 4) cells += Math.floor((data[at] as number) / 25.55);
    return cells;
  } catch {
    return undefined;
  }
}

const pieces: Record<string, string> = {};
const drawn: Record<string, Reading | null> = {};

export const pictureFiles: PictureFiles = {
  unreadPictures: () => unread.splice(0, unread.length),
  learnPicture(key, reading, isFinal) {
    if (++knownCount > MOST_KNOWN) [known, knownCount, unread] = [{}, 0, []];
    known[key] = { reading, until: isFinal ? Infinity : Date.now() + ASK_AGAIN_MS };
  },
  draw(ticket, piece, isLast) {
    pieces[ticket] = (pieces[ticket] ?? '') + piece;
    if (!isLast) return;
    const image = document.createElement('img') as Media;
    const end = ({ type }: Event): void => {
      const cells = type === 'load' && cellsOf(image);
      drawn[ticket] = cells ? { cells, width: image.naturalWidth ?? 0, height: image.naturalHeight ?? 0 } : null;
    };
    image.addEventListener('load', end, false);
    image.addEventListener('error', end, false);
    if (/^(https?:)?\/\//.test(pieces[ticket] as string)) image.setAttribute('crossorigin', 'anonymous');
    image.setAttribute('src', pieces[ticket] as string);
    delete pieces[ticket];
  },
  takeDrawn(ticket) {
    const reading = drawn[ticket];
    delete drawn[ticket];
    return reading === undefined ? 'pending' : reading;
  },
};
