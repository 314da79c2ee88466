// How opaque a canvas is. WebGL forgets a frame once it has shown it, so a canvas that reads as empty may not be.
import { CANVASES, type Reading } from '../api.ts';
import { askHost, cellsOf } from './readings.ts';

/** A canvas that nothing has drawn on can yet become one for WebGL. */
const UNUSED_MS = 2000;

const kinds = window.WeakMap && new window.WeakMap<{ keepsPixels: boolean; until: number }>();
let asked: Element[] = [];

/** Null if it cannot be read. */
export function canvasReading(canvas: Canvas): Reading | null {
  const { width, height } = canvas;
  const cells = width && height ? cellsOf(canvas) : '0';
  if (cells === undefined) return null;
  if (/[^0]/.test(cells) || !window.WebGLRenderingContext) return { cells, width, height };
  // To ask the canvas for its context would give it one, so the host looks for contexts among the page's objects.
  const kind = kinds?.get(canvas);
  if (kinds && !(kind && kind.until > Date.now())) {
    if (asked.indexOf(canvas) < 0) asked.push(canvas);
    askHost({ key: CANVASES, url: '', width, height });
  }
  return kind?.keepsPixels ? { cells, width, height } : null;
}

/** `lists` have all the contexts of the page. With none, the engine cannot list them. */
export function adoptContexts(...lists: CanvasContext[][]): void {
  const contexts = ([] as CanvasContext[]).concat(...lists);
  for (const canvas of asked) {
    const [context] = contexts.filter((one) => {
      try {
        return one.canvas === canvas;
      } catch {
        // The list can hold a prototype.
        return false;
      }
    });
    const keepsPixels =
      lists.length > 0 &&
      (!context || !!context.getImageData || !!context.getContextAttributes?.()?.preserveDrawingBuffer);
    kinds?.set(canvas, { keepsPixels, until: context || lists.length === 0 ? Infinity : Date.now() + UNUSED_MS });
  }
  asked = [];
}
