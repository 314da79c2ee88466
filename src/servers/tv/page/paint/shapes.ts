// How opaque a shape of an inline SVG is at one point of the window.
import { all, ancestorsOf, tagOf } from '../elements.ts';
import { styleOf } from '../visibility.ts';
import { alphaAlong, alphaOf, lengthOf } from './gradients.ts';
import { type Spot, together } from './layers.ts';

export const SHAPE = /^(RECT|CIRCLE|ELLIPSE|PATH|POLYGON|POLYLINE|LINE|USE)$/;
const TEMPLATE = /^(DEFS|SYMBOL|CLIPPATH|MASK|PATTERN|MARKER)$/;

/** A colour, or a gradient that `url(#id)` names. */
function paintAt(paint: string, spot: Spot, point: Point): number {
  if (paint === 'none') return 0;
  // WebKit 538 leaves out the `url()`.
  const id = /^(?:url\(.*#|#(?![\da-f]{6}$))([^") ]*)/i.exec(paint)?.[1];
  if (id === undefined) return alphaOf(paint);
  const gradient = document.getElementById(id);
  const stops = (gradient ? all('stop', gradient) : []).map((stop) => ({
    at: lengthOf(stop.getAttribute('offset') ?? '0', 1),
    alpha: alphaOf(styleOf(stop)?.stopColor ?? '') * Number(styleOf(stop)?.stopOpacity),
  }));
  if (!gradient || stops.length === 0) return NaN;
  if (tagOf(gradient) !== 'LINEARGRADIENT' || gradient.getAttribute('gradientTransform')) return alphaAlong(stops, NaN);
  const isOfBox = gradient.getAttribute('gradientUnits') !== 'userSpaceOnUse';
  const { x, y } = isOfBox ? { x: spot.x / spot.width, y: spot.y / spot.height } : point;
  const end = (name: string): number =>
    lengthOf(gradient.getAttribute(name) ?? (name === 'x2' ? '100%' : '0'), isOfBox ? 1 : NaN);
  const [alongX, alongY] = [end('x2') - end('x1'), end('y2') - end('y1')];
  return alphaAlong(stops, ((x - end('x1')) * alongX + (y - end('y1')) * alongY) / (alongX ** 2 + alongY ** 2));
}

let tester: CanvasContext | undefined;

/** Not by `isPointInFill`, which an old engine denies for a shape that takes no pointer events. */
function fillAt(shape: Shape, style: Style, point: Point, fill: number): number {
  const tag = tagOf(shape);
  const { x, y, width, height } = shape.getBBox?.() ?? { x: 0, y: 0, width: 0, height: 0 };
  const [across, down] = [(2 * (point.x - x)) / width - 1, (2 * (point.y - y)) / height - 1];
  if (tag === 'LINE' || !(Math.abs(across) <= 1 && Math.abs(down) <= 1)) return 0;
  if (tag === 'RECT') return fill;
  if (tag === 'CIRCLE' || tag === 'ELLIPSE') return across ** 2 + down ** 2 <= 1 ? fill : 0;
  if (!window.Path2D) return fill < 0.9 ? 0 : NaN;
  tester ??= (document.createElement('canvas') as Canvas).getContext('2d');
  const path = new window.Path2D(shape.getAttribute('d') ?? `M${shape.getAttribute('points')}z`);
  return tester.isPointInPath(path, point.x, point.y, style.fillRule ?? 'nonzero') ? fill : 0;
}

export function shapeAt(shape: Shape, style: Style, spot: Spot, x: number, y: number): number {
  if (ancestorsOf(shape).some((one) => TEMPLATE.test(tagOf(one)))) return 0;
  if (tagOf(shape) === 'USE') {
    // The page cannot reach the copies that it draws. Only one with no fill is known to hide nothing.
    const used = document.getElementById(
      (shape.getAttribute('href') ?? shape.getAttribute('xlink:href') ?? '').slice(1),
    );
    const isOutline = (one: Element): boolean => !SHAPE.test(tagOf(one)) || styleOf(one)?.fill === 'none';
    return used && [used].concat(all('*', used)).every((one) => tagOf(one) !== 'IMAGE' && isOutline(one)) ? 0 : NaN;
  }
  const inWindow = shape.ownerSVGElement?.createSVGPoint();
  const matrix = shape.getScreenCTM?.();
  if (!inWindow || !matrix) return 0;
  [inWindow.x, inWindow.y] = [x, y];
  const point = inWindow.matrixTransform(matrix.inverse());
  const fill = paintAt(style.fill ?? 'none', spot, point) * Number(style.fillOpacity);
  const stroke = shape.isPointInStroke?.(point)
    ? paintAt(style.stroke ?? 'none', spot, point) * Number(style.strokeOpacity)
    : 0;
  return together([fill === 0 ? 0 : fillAt(shape, style, point, fill), stroke]);
}
