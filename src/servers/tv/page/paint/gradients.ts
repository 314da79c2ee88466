// How opaque a CSS colour is, and a gradient at one point.
export interface Stop {
  /** From 0 to 1. NaN if it is left to its neighbours. */
  at: number;
  alpha: number;
}

export const COLOUR = /[a-z]+\([^()]*\)|transparent/;
const SIDES: Record<string, [number, number]> = { left: [-1, 0], right: [1, 0], top: [0, -1], bottom: [0, 1] };

/** ES5 has no `Number.isNaN`. */
export const isUnknown = (value: number | undefined): boolean => String(value) === 'NaN';

export function alphaOf(colour: string): number {
  const alpha = /^rgba\(.*,\s*([\d.]+)\)$|\/\s*([\d.]+)\)$/.exec(colour);
  return alpha ? Number(alpha[1] ?? alpha[2]) : Number(colour !== 'transparent');
}

/** The parts of a value between each `separator` that is not in brackets or quotes. */
export function split(value: string, separator: string): string[] {
  const parts: string[] = [];
  let [depth, start, isQuoted] = [0, 0, false];
  for (let at = 0; at <= value.length; at++) {
    const one = value.charAt(at);
    if (one === '\\') at++;
    else if (one === '"') isQuoted = !isQuoted;
    else if (!isQuoted && (one === '(' || one === ')')) depth += one === '(' ? 1 : -1;
    else if (one === '' || (one === separator && depth === 0 && !isQuoted)) {
      parts.push(value.slice(start, at).trim());
      start = at + 1;
    }
  }
  return parts.filter(Boolean);
}

/** In pixels, also for a sum such as `calc(100% - 8px)`. NaN for a word, or another unit. */
export function lengthOf(value: string | undefined, whole: number): number {
  const terms = (value ?? '').replace(/- /g, '-').match(/-?[\d.]+(e-?\d+)?[a-z%]*/g);
  const pixels = (term: string): number =>
    parseFloat(term) * (/%/.test(term) ? whole / 100 : /(px|\d)$/.test(term) ? 1 : NaN);
  return terms ? terms.reduce((sum, term) => sum + pixels(term), 0) : NaN;
}

/** `place` goes from 0 to 1 along the gradient. Where that is not known, only stops that agree can tell. */
export function alphaAlong(stops: Stop[], place: number): number {
  const alphas = stops.map(({ alpha }) => alpha);
  if (isUnknown(place)) return Math.max(...alphas) < 0.9 || Math.min(...alphas) >= 0.9 ? Math.min(...alphas) : NaN;
  let before: Stop | undefined;
  for (let index = 0; index < stops.length; index++) {
    let next = index;
    while (next < stops.length - 1 && isUnknown(stops[next]?.at)) next++;
    const [own, end] = [(stops[index] as Stop).at, isUnknown(stops[next]?.at) ? 1 : (stops[next] as Stop).at];
    const spread = before ? before.at + (end - before.at) / (next - index + 1) : 0;
    const stop = {
      at: Math.max(isUnknown(own) ? spread : own, before?.at ?? -Infinity),
      alpha: alphas[index] as number,
    };
    if (place < stop.at)
      return before
        ? before.alpha + ((stop.alpha - before.alpha) * (place - before.at)) / (stop.at - before.at)
        : stop.alpha;
    before = stop;
  }
  return before?.alpha ?? NaN;
}

/** How far along a linear gradient's line a point is, and the length of that line. */
function alongLine(
  head: string,
  isOld: boolean,
  x: number,
  y: number,
  width: number,
  height: number,
): [number, number] {
  const sides = head.split(' ').map((word) => SIDES[word] ?? [0, 0]);
  const toward = (axis: 0 | 1): number =>
    sides.reduce((sum, side) => sum + (side[axis] as number), 0) * (isOld ? -1 : 1);
  const degrees = Number(/(-?[\d.]+)deg/.exec(head)?.[1]);
  const bySide = toward(0) || toward(1) ? Math.atan2(toward(0) * height, -toward(1) * width) : Math.PI;
  const angle = /turn|rad/.test(head) || /deg/.test(head) ? ((isOld ? 90 - degrees : degrees) * Math.PI) / 180 : bySide;
  const [sin, cos] = [Math.sin(angle), Math.cos(angle)];
  const length = Math.abs(width * sin) + Math.abs(height * cos);
  return [length / 2 + (x - width / 2) * sin - (y - height / 2) * cos, length];
}

/** The same for a radial gradient that ends at the farthest corner, as it does unless it has a size. */
function alongRay(head: string, x: number, y: number, width: number, height: number): [number, number] {
  const [shape = '', centre = ''] = head
    .replace(/center/g, '50%')
    .replace(/left|top/g, '0%')
    .replace(/right|bottom/g, '100%')
    .split(/\bat /);
  const [left = '50%', top = '50%', more] = split(centre, ' ');
  if (more || /\d|closest|side/.test(shape)) return [NaN, 1];
  const [centreX, centreY] = [lengthOf(left, width), lengthOf(top, height)];
  const [farX, farY] = [Math.max(centreX, width - centreX), Math.max(centreY, height - centreY)];
  const stretch = /circle/.test(shape) ? 1 : farX / farY;
  const distance = (alongX: number, alongY: number): number => Math.sqrt(alongX ** 2 + (stretch * alongY) ** 2);
  return [distance(x - centreX, y - centreY), distance(farX, farY)];
}

/** `x` and `y` are pixels from the corner of a gradient of this size. */
export function gradientAt(image: string, x: number, y: number, width: number, height: number): number {
  const [, name = '', inside = ''] = /^([^(]*)\((.*)\)$/.exec(image) ?? [];
  const parts = split(inside, ',');
  const head = COLOUR.test(parts[0] ?? '') ? '' : (parts[0] ?? '');
  const isLinear = /^(-webkit-)?linear/.test(name);
  const [place, length] = isLinear
    ? alongLine(head, name.charAt(0) === '-', x, y, width, height)
    : /^radial/.test(name)
      ? alongRay(head, x, y, width, height)
      : [NaN, 1];
  const stops: Stop[] = [];
  parts.forEach((part) => {
    const colour = COLOUR.exec(part)?.[0];
    if (!colour || /^calc/.test(colour)) return;
    const places = split(part.replace(colour, ''), ' ');
    for (const at of places.length > 0 ? places : [''])
      stops.push({ at: lengthOf(at, length) / length, alpha: alphaOf(colour) });
  });
  return stops.length > 0 ? alphaAlong(stops, place / length) : NaN;
}
