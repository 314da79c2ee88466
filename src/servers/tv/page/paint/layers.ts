// Where an image, a background or a mask lies in its box, and how opaque it is at one point. NaN is "not known".
import type { Reading } from '../api.ts';
import { gradientAt, isUnknown, lengthOf, split } from './gradients.ts';
import { cellAt, readingOf } from './readings.ts';

/** A point of a box, in the box's own pixels. */
export interface Spot {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** The values of `background-*` or `mask-*`. */
export interface Layers {
  image: string;
  size?: string | undefined;
  position?: string | undefined;
  repeat?: string | undefined;
}

/** One opaque layer decides, whatever is not known of the others. */
export function together(alphas: number[]): number {
  const alpha = 1 - alphas.reduce((clear, one) => clear * (1 - (one || 0)), 1);
  return alpha < 0.9 && alphas.some(isUnknown) ? NaN : alpha;
}

function sizeOf(size: string, { width, height }: Spot, own?: { width: number; height: number }): [number, number] {
  const natural = own?.width ? own : undefined;
  const scales = natural ? [width / natural.width, height / natural.height] : [];
  const scaled = (by: number): [number, number] =>
    natural ? [by * natural.width, by * natural.height] : [width, height];
  if (size === 'fill') return [width, height];
  if (size === 'cover') return scaled(Math.max(...scales));
  if (size === 'contain' || size === 'scale-down')
    return scaled(Math.min(size === 'contain' ? Infinity : 1, ...scales));
  const [first, second] = split(size, ' ');
  const [wide, high] = [lengthOf(first, width), lengthOf(second, height)];
  const [autoWide, autoHigh] = scaled(wide / (natural?.width ?? 1) || high / (natural?.height ?? 1) || 1);
  return [isUnknown(wide) ? autoWide : wide, isUnknown(high) ? autoHigh : high];
}

/** The same point within the tile that lies there. Undefined if none does. */
export function inTile(
  spot: Spot,
  { size = 'auto', position = '50% 50%', repeat = 'no-repeat' }: Partial<Layers>,
  own?: Omit<Reading, 'cells'>,
): Spot | undefined {
  const [width, height] = sizeOf(size, spot, own);
  const offsets = position
    .replace(/(right|bottom) ([\d.]+\S*)/g, 'calc(100% - $2)')
    .replace(/(left|top) (?=[\d-])/g, '');
  const [left, top] = split(offsets, ' ');
  const [alongX, alongY = alongX] = repeat.replace('repeat-x', 'repeat no').replace('repeat-y', 'no repeat').split(' ');
  const within = (place: number, length: number, way = ''): number =>
    /^no/.test(way) ? place : ((place % length) + length) % length;
  const x = within(spot.x - (lengthOf(left, spot.width - width) || 0), width, alongX);
  const y = within(spot.y - (lengthOf(top, spot.height - height) || 0), height, alongY);
  return x >= 0 && x < width && y >= 0 && y < height ? { x, y, width, height } : undefined;
}

export function readingAt(reading: Reading, spot: Spot, layout: Partial<Layers>): number {
  const size = reading.isSizeless && /^(auto( auto)?|none)$/.test(layout.size ?? 'auto') ? 'contain' : layout.size;
  const tile = inTile(spot, { ...layout, size }, reading);
  // An SVG keeps its shape within the tile.
  const inner = tile && reading.fit ? inTile(tile, { size: reading.fit }, reading) : tile;
  return inner ? cellAt(reading, inner.x / inner.width, inner.y / inner.height) : 0;
}

export function fileAt(url: string, spot: Spot, layout: Partial<Layers>): number {
  const reading = readingOf(url, spot.width, spot.height);
  return reading ? readingAt(reading, spot, layout) : NaN;
}

/** What several layers, as CSS lists them, paint together. */
export function layersOf({ image, size, position, repeat }: Layers): (spot: Spot) => number {
  const nth = (list: string | undefined, at: number): string | undefined => {
    const values = split(list ?? '', ',');
    return values[at % values.length];
  };
  const layers = split(image, ',').map((one, at): ((spot: Spot) => number) => {
    const layout = { size: nth(size, at), position: nth(position, at), repeat: nth(repeat, at) };
    const url = /^url\("?(.*?)"?\)$/.exec(one)?.[1]?.replace(/\\(["\\])/g, '$1');
    return (spot) => {
      if (layout.size === '0px 0px') return 0;
      if (url) return fileAt(url, spot, layout);
      const tile = one === 'none' ? undefined : inTile(spot, layout);
      if (!tile) return 0;
      return /^[\w-]*gradient\(/.test(one) ? gradientAt(one, tile.x, tile.y, tile.width, tile.height) : NaN;
    };
  });
  return (spot) => together(layers.map((layer) => layer(spot)));
}
