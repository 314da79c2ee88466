// All that an element paints beside a plain colour: backgrounds, an image, a video, a canvas, a shape or a frame.
import { tagOf } from '../elements.ts';
import { canvasReading } from './canvases.ts';
import { alphaOf, isUnknown, lengthOf, split } from './gradients.ts';
import { fileAt, layersOf, readingAt, type Spot, together } from './layers.ts';
import { SHAPE, shapeAt } from './shapes.ts';

const CONTENT = /^(IMG|IMAGE|VIDEO|CANVAS|IFRAME|OBJECT|EMBED)$/;
/** Text cannot be read through this much blur, in pixels, though its colours show. */
const BLURRED = 4;
/** Nor with this much of its brightness or contrast left. */
const FADED = 0.1;

export interface Picture {
  box: Rect;
  /** How opaque it is at a point of the window, from 0 to 1. NaN if that cannot be known. */
  alphaAt(x: number, y: number): number;
}

type Layer = (spot: Spot, x: number, y: number) => number;

const isSet = (value: string | undefined): value is string => !!value && !/^(none|normal)$/.test(value);

/** Whether less of it may be painted than its box and its colour say. */
export const isCut = (style: Style): boolean =>
  isSet(style.webkitMaskImage) ||
  isSet(style.clipPath) ||
  isSet(style.mixBlendMode) ||
  style.webkitBackgroundClip === 'text';

function contentOf(element: Media, style: Style): Layer {
  const tag = tagOf(element);
  const layout = { size: style.objectFit ?? (tag === 'VIDEO' ? 'contain' : 'fill'), position: style.objectPosition };
  const file =
    (url: string | null | undefined): Layer =>
    (spot) =>
      url ? fileAt(url, spot, layout) : 0;
  if (SHAPE.test(tag)) return (spot, x, y) => shapeAt(element, style, spot, x, y);
  if (tag === 'IMG') return file(element.complete && !element.naturalWidth ? '' : element.currentSrc || element.src);
  if (tag === 'IMAGE') {
    const way = element.getAttribute('preserveAspectRatio') ?? '';
    layout.size = /none/.test(way) ? 'fill' : /slice/.test(way) ? 'cover' : 'contain';
    return file(element.getAttribute('href') ?? element.getAttribute('xlink:href'));
  }
  if (tag === 'VIDEO') {
    const frame = { cells: '9', width: element.videoWidth, height: element.videoHeight };
    return frame.width > 0 && element.readyState > 1 ? (spot) => readingAt(frame, spot, layout) : file(element.poster);
  }
  const reading = tag === 'CANVAS' ? canvasReading(element as Element as Canvas) : null;
  return (spot) => (reading ? readingAt(reading, spot, layout) : NaN);
}

/** What is left of `alpha` after a mask, a clip or a blend. */
function cutOf(style: Style): (alpha: number, spot: Spot) => number {
  const {
    webkitMaskImage: image,
    webkitMaskSize: size,
    webkitMaskPosition: position,
    webkitMaskRepeat: repeat,
  } = style;
  // One mask that is taken out of another leaves a frame.
  if (isSet(image) && /xor|exclude/.test(style.webkitMaskComposite ?? '')) return () => 0;
  const mask = isSet(image) ? layersOf({ image, size, position, repeat }) : () => 1;
  const isUntold = isSet(style.clipPath) || isSet(style.mixBlendMode);
  return (alpha, spot) => {
    const left = alpha === 0 || mask(spot) === 0 ? 0 : alpha * mask(spot);
    return isUntold && left >= 0.9 ? NaN : left;
  };
}

/** `part` is the box of its `::before` or `::after`, if `style` is of that. */
export function pictureOf(element: Element, style: Style, part?: Rect): Picture | undefined {
  const {
    backgroundImage: image,
    backgroundSize: size,
    backgroundPosition: position,
    backgroundRepeat: repeat,
  } = style;
  const hasContent = !part && (CONTENT.test(tagOf(element)) || SHAPE.test(tagOf(element)));
  const filter = style.backdropFilter ?? '';
  const isBlurred =
    Number(/blur\(([\d.]+)/.exec(filter)?.[1]) >= BLURRED ||
    Number(/(?:brightness|contrast)\(([\d.]+)/.exec(filter)?.[1]) <= FADED;
  const hasFilledBorder = isSet(style.borderImageSource) && /fill/.test(style.borderImageSlice ?? '');
  const colour = part || isCut(style) ? alphaOf(style.backgroundColor) : 0;
  if (!(isSet(image) || hasContent || isBlurred || hasFilledBorder || colour > 0)) return undefined;
  const box = part ?? element.getBoundingClientRect();

  // Most pictures lie over no text, so nothing is read until a point is asked for.
  const prepare = (): ((x: number, y: number) => number) => {
    const layers: Layer[] =
      style.webkitBackgroundClip === 'text' ? [] : [() => colour, layersOf({ image, size, position, repeat })];
    if (hasContent) layers.push(contentOf(element as Media, style));
    if (hasFilledBorder) layers.push(layersOf({ image: style.borderImageSource as string, size: 'fill' }));
    const cut = cutOf(style);
    const [shownWidth, shownHeight] = [box.right - box.left, box.bottom - box.top];
    const [width, height] = [
      (!part && element.offsetWidth) || shownWidth,
      (!part && element.offsetHeight) || shownHeight,
    ];
    return (x, y) => {
      const spot = {
        x: ((x - box.left) * width) / shownWidth,
        y: ((y - box.top) * height) / shownHeight,
        width,
        height,
      };
      return together([cut(together(layers.map((layer) => layer(spot, x, y))), spot), isBlurred ? NaN : 0]);
    };
  };
  let alphaAt: Picture['alphaAt'] | undefined;
  return {
    box,
    alphaAt(x, y) {
      alphaAt ??= prepare();
      return alphaAt(x, y);
    },
  };
}

const AXES = [
  { from: 'left', to: 'right', length: 'width', margin: 'marginLeft', borders: ['Left', 'Right'] },
  { from: 'top', to: 'bottom', length: 'height', margin: 'marginTop', borders: ['Top', 'Bottom'] },
] as const;

/** The box of a `::before` or `::after` that is positioned from the corner of `origin`, or else of the window. */
export function partBox(style: Style, origin: Element | undefined): Rect {
  const outer = origin?.getBoundingClientRect() ?? {
    left: 0,
    top: 0,
    right: window.innerWidth,
    bottom: window.innerHeight,
  };
  const zoom = origin?.offsetWidth ? (outer.right - outer.left) / origin.offsetWidth : 1;
  const matrix = /^matrix\((.*)\)/.exec(style.transform ?? style.webkitTransform ?? '')?.[1];
  const terms = (matrix ?? '1,0,0,1,0,0').split(',').map(Number);
  const box = { left: 0, top: 0, right: 0, bottom: 0 };
  AXES.forEach(({ from, to, length, margin, borders }, axis) => {
    const whole = (outer[to] - outer[from]) / zoom;
    const [start, end] = [lengthOf(style[from], whole), lengthOf(style[to], whole)];
    const border = borders.reduce((sum, side) => sum + (lengthOf(style[`border${side}Width`], 0) || 0), 0);
    const size =
      lengthOf(style[length], whole) + (style.boxSizing === 'border-box' ? 0 : border) || whole - start - end || 0;
    const corner = (isUnknown(start) ? whole - end - size || 0 : start) + (lengthOf(style[margin], whole) || 0);
    const pivot = lengthOf(split(style.transformOrigin ?? '', ' ')[axis], size) || 0;
    const [scale = 1, shift = 0] = [terms[3 * axis], terms[4 + axis]];
    const edges = [0, size].map((at) => outer[from] + zoom * (corner + pivot + shift + scale * (at - pivot)));
    [box[from], box[to]] = [Math.min(...edges), Math.max(...edges)];
  });
  return box;
}
