// How opaque a canvas is. WebGL forgets a frame once it has shown it, so a canvas that reads as empty may not be.
import { CANVASES, type Reading } from '../api.ts';
import { OWN_MARK } from '../elements.ts';
import { askHost, cellsOf } from './readings.ts';

/** A canvas that nothing has drawn on can yet become one for WebGL. */
const UNUSED_MS = 300;
/** A script can take up a context again. Each search for it is slow. */
const LOST_MS = 5000;

const kinds = window.WeakMap && new window.WeakMap<{ keepsPixels: boolean; until: number }>();
let asked: Element[] = [];

/** Null if it cannot be read. */
export function canvasReading(canvas: Canvas): Reading | null {
  const { width, height } = canvas;
  const cells = width && height ? cellsOf(canvas) : '0';
  if (cells === undefined) return null;
  if (/[^0]/.test(cells) || !window.WebGLRenderingContext) return { cells, width, height };
  // To ask the canvas for its context would give it one, so the host looks at the engine's layers and objects.
  const kind = kinds?.get(canvas);
  if (kinds && !(kind && kind.until > Date.now())) {
    if (asked.indexOf(canvas) < 0) asked.push(canvas);
    askHost({ key: CANVASES, url: '', width, height });
  }
  return kind?.keepsPixels ? { cells, width, height } : null;
}

let speck: Element | undefined;

/** The engine tells of its layers only when they change. */
export function nudge(isOn: boolean): void {
  speck?.parentNode?.removeChild(speck);
  speck = isOn ? document.createElement('div') : undefined;
  if (!speck) return;
  speck.setAttribute(OWN_MARK, '');
  speck.style.cssText =
    'position:fixed;top:0;left:0;width:1px;height:1px;background:rgba(0,0,0,.01);-webkit-transform:translateZ(0)';
  document.documentElement.appendChild(speck);
}

/** Any canvas but those that are `layered` is as empty as it reads. True if one of them was asked about. */
export function adoptLayers(...layered: Element[]): boolean {
  const isLayered = (canvas: Element): boolean => layered.indexOf(canvas) >= 0;
  for (const canvas of asked)
    if (!isLayered(canvas)) kinds?.set(canvas, { keepsPixels: true, until: Date.now() + UNUSED_MS });
  asked = asked.filter(isLayered);
  return asked.length > 0;
}

/** `lists` have the contexts that a script still holds. With none, the engine cannot list them. */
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
    const keepsPixels = !!context?.getImageData || !!context?.getContextAttributes?.()?.preserveDrawingBuffer;
    kinds?.set(canvas, { keepsPixels, until: context ? Infinity : Date.now() + LOST_MS });
  }
  asked = [];
}
