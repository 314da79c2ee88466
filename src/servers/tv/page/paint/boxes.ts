// What a survey finds, and where it lies.
import type { Text } from '../api.ts';
import type { Picture } from './pictures.ts';

/** From this much paint on, what lies below cannot be read. */
export const OPAQUE = 0.9;
/** A focused element that is narrower, in pixels, is not meant to be seen. */
export const SPECK = 4;

/** Something that is painted. */
export interface Paint {
  element: Element;
  box: Rect;
  /** Compared from the left, the higher is painted later. */
  order: number[];
}

export interface Line extends Paint {
  text: string;
  place: string;
  size: number;
  /** It goes on with the word that the line before it ends in, as where each letter has an element. */
  isGlued: boolean;
  endsWord: boolean;
  aside?: Text['aside'];
}

export interface Cover extends Paint {
  alpha: number;
  isWholeScreen: boolean;
  /** It is the `::before` or `::after` of its element. */
  isPart?: boolean;
  /** It is faded with what lies beside it, so that they do not add up. */
  isFaded: boolean;
  /** It takes no pointer events. */
  isDeaf: boolean;
  colour?: string | undefined;
  /** Unless it is of one colour. */
  alphaAt?: Picture['alphaAt'] | undefined;
}

export const hasArea = (box: Rect): boolean => box.right > box.left && box.bottom > box.top;
export const areaOf = (box: Rect): number => (box.right - box.left) * (box.bottom - box.top);

export function overlap(one: Rect, other: Rect, alongX = true, alongY = true): Rect {
  return {
    left: alongX ? Math.max(one.left, other.left) : one.left,
    right: alongX ? Math.min(one.right, other.right) : one.right,
    top: alongY ? Math.max(one.top, other.top) : one.top,
    bottom: alongY ? Math.min(one.bottom, other.bottom) : one.bottom,
  };
}

export function isAbove(one: Paint, other: Paint): boolean {
  const gaps = one.order.map((value, at) => value - (other.order[at] ?? -Infinity));
  return (gaps.filter(Boolean)[0] ?? 0) > 0;
}
