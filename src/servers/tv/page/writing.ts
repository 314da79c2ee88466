// All that may be legible in a screenshot, and where. In doubt it is listed, since this is how secrets are found.
import type { Box, Writing } from './api.ts';
import { canvasRoot } from './canvas.ts';
import { all, tagOf } from './elements.ts';
import { partsOf } from './text.ts';
import { isVisible, styleOf } from './visibility.ts';
import { documentIn, isFrame } from './windows.ts';

const DRAWN_BY_CODE = /^(CANVAS|OBJECT|EMBED|I?FRAME)$/;

function boxOf({ left, top, right, bottom }: Rect): Box {
  return [Math.floor(left), Math.floor(top), Math.ceil(right), Math.ceil(bottom)];
}

export function writing(): Writing {
  const found: Writing = { width: window.innerWidth, height: window.innerHeight, texts: [], unread: [] };
  const shows = (box: Box): boolean =>
    box[2] > Math.max(box[0], 0) && box[3] > Math.max(box[1], 0) && box[0] < found.width && box[1] < found.height;
  const add = (text: string | null | undefined, box: Box, name?: string): void => {
    if (text && /\S/.test(text) && shows(box)) found.texts.push({ text, box, name });
  };
  const canvases: Box[] = [];

  /** A frame can be scaled, so what is in one gets the `frame`'s own box. */
  const visit = (element: Element, frame?: Box): void => {
    const style = styleOf(element);
    if (!style || style.display === 'none') return;
    const tag = tagOf(element);
    const box = frame ?? boxOf(element.getBoundingClientRect());
    const inner = isFrame(element) ? documentIn(element) : undefined;
    if (inner?.documentElement) visit(inner.documentElement, box);
    else if (DRAWN_BY_CODE.test(tag) && shows(box) && isVisible(element))
      (tag === 'CANVAS' ? canvases : found.unread).push(box);
    if (/^(INPUT|TEXTAREA|SELECT)$/.test(tag) && style.visibility === 'visible') {
      if (element.type !== 'password') add(element.value, box, element.getAttribute('name') ?? '');
      add(element.getAttribute('placeholder') ?? (tag === 'SELECT' ? element.textContent : ''), box);
    }
    const addGenerated = (part: string): void => {
      const content = element.ownerDocument.defaultView.getComputedStyle(element, part)?.content ?? '';
      if (!/^(none|normal|)$/.test(content) && style.visibility === 'visible')
        add(content.replace(/^["']|["']$/g, ''), shows(box) ? box : [0, 0, found.width, found.height]);
    };
    if (isVisible(element)) addGenerated(':before');
    for (const part of partsOf(element)) {
      if (part.nodeType === 1) visit(part as Element, frame);
      else if (part.nodeType === 3 && style.visibility === 'visible' && /\S/.test(part.nodeValue ?? '')) {
        const range = element.ownerDocument.createRange?.();
        range?.selectNodeContents(part);
        const own = range?.getBoundingClientRect();
        add(part.nodeValue, frame ?? (own ? boxOf(own) : box));
      }
    }
    if (isVisible(element)) addGenerated(':after');
  };
  visit(document.documentElement);

  // A scene tells what it says, but not to the pixel where, nor which of several canvases is its own.
  const scene = canvasRoot();
  for (const text of scene ? all('TEXT', scene).filter(isVisible) : [])
    for (const box of canvases) add(text.childNodes[0]?.nodeValue, box);
  if (!scene || canvases.length > 1) found.unread = found.unread.concat(canvases);
  return found;
}
