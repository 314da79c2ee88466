// Borders, outlines and shadows. One that is huge covers the screen around its element, as a spotlight does.
import { alphaOf, COLOUR, lengthOf, split } from './gradients.ts';
import type { Picture } from './pictures.ts';

/** A thinner one hides no line of text, in pixels. */
const THINNEST = 8;
const SIDES = ['Left', 'Top', 'Right', 'Bottom'] as const;

export interface Edge extends Picture {
  /** An outline is painted after the text around its element, and the others before. */
  isOutline?: boolean;
}

const isThick = (lengths = ''): boolean =>
  (lengths.match(/[\d.]+px/g) ?? []).some((one) => parseFloat(one) >= THINNEST);

function grown({ left, top, right, bottom }: Rect, by: number, x = 0, y = 0): Rect {
  return { left: left - by + x, top: top - by + y, right: right + by + x, bottom: bottom + by + y };
}

/** How far a point lies inside a box with round corners. Below 0 outside it. */
function depthIn({ left, top, right, bottom }: Rect, radius: number, x: number, y: number): number {
  const round = Math.max(0, Math.min(radius, (right - left) / 2, (bottom - top) / 2));
  const [across, down] = [round - Math.min(x - left, right - x), round - Math.min(y - top, bottom - y)];
  return round - (across > 0 && down > 0 ? Math.sqrt(across ** 2 + down ** 2) : Math.max(across, down));
}

/** Where the gaps of a broken line fall is not known. */
const lineAlpha = (kind = '', colour = ''): number =>
  alphaOf(colour) * (/dashed|dotted|double/.test(kind) && alphaOf(colour) > 0 ? NaN : 1);

/** `part` is the box of its `::before` or `::after`, if `style` is of that. */
export function edgesOf(element: Element, style: Style, part?: Rect): Edge[] {
  const hasBorder = isThick(style.borderWidth);
  const hasOutline = style.outlineStyle !== 'none' && isThick(style.outlineWidth);
  const shadows = isThick(style.boxShadow) ? split(style.boxShadow as string, ',') : [];
  if (!hasBorder && !hasOutline && shadows.length === 0) return [];
  const box = part ?? element.getBoundingClientRect();
  const zoom = !part && element.offsetWidth ? (box.right - box.left) / element.offsetWidth : 1;
  const pixels = (length: string | undefined): number => zoom * lengthOf(length, (box.right - box.left) / zoom) || 0;
  const radius = pixels(split(style.borderTopLeftRadius ?? '', ' ')[0]);
  const depth = (x: number, y: number, by = 0): number => depthIn(grown(box, by), radius && radius + by, x, y);
  const edges: Edge[] = [];

  shadows.forEach((shadow) => {
    const [shiftX = 0, shiftY = 0, blur = 0, spread = 0] = (shadow.match(/\S+px/g) ?? []).map(pixels);
    const alpha = alphaOf(COLOUR.exec(shadow)?.[0] ?? '');
    const isInset = /inset/.test(shadow);
    if (Math.max(Math.abs(shiftX), Math.abs(shiftY)) + spread - blur / 2 < THINNEST) return;
    edges.push({
      box: isInset ? box : grown(box, spread, shiftX, shiftY),
      alphaAt(x, y) {
        if (depth(x, y) > 0 !== isInset) return 0;
        const within = (isInset ? -1 : 1) * depth(x - shiftX, y - shiftY, isInset ? -spread : spread);
        return alpha * Math.max(0, Math.min(1, 0.5 + within / (1.6 * blur || 1)));
      },
    });
  });
  if (hasOutline) {
    const [offset, width] = [pixels(style.outlineOffset), pixels(style.outlineWidth)];
    const alpha = lineAlpha(style.outlineStyle, style.outlineColor);
    edges.push({
      box: grown(box, offset + width),
      alphaAt: (x, y) => (depth(x, y, offset + width) >= 0 && depth(x, y, offset) <= 0 ? alpha : 0),
      isOutline: true,
    });
  }
  if (hasBorder) {
    const widths = SIDES.map((side) => pixels(style[`border${side}Width`]));
    const [left = 0, top = 0, right = 0, bottom = 0] = widths;
    const hole = { left: box.left + left, top: box.top + top, right: box.right - right, bottom: box.bottom - bottom };
    edges.push({
      box,
      alphaAt(x, y) {
        if (depth(x, y) < 0 || depthIn(hole, radius - Math.max(...widths), x, y) > 0) return 0;
        const shares = [x - box.left, y - box.top, box.right - x, box.bottom - y].map((gap, at) =>
          widths[at] ? gap / (widths[at] as number) : Infinity,
        );
        const side = SIDES[shares.indexOf(Math.min(...shares))] ?? 'Top';
        return lineAlpha(style[`border${side}Style`], style[`border${side}Color`]);
      },
    });
  }
  return edges;
}
