// All that may be legible in a screenshot, and where. In doubt it is listed, since this is how secrets are found.
import { isMade, keyOf } from './addresses.ts';
import type { Box, Writing } from './api.ts';
import { canvasRoot } from './canvas.ts';
import { all, partsOf, tagOf, toArray } from './elements.ts';

import { isVisible, styleOf } from './visibility.ts';
import { documentIn, isFrame } from './windows.ts';

const DRAWN_BY_CODE = /^(CANVAS|OBJECT|EMBED|I?FRAME)$/;
const URLS = /url\(("(\\.|[^"\\])*"|[^)]*)\)/g;
/** Of an SVG, whose address holds its words. Of any other picture, the two ends will do. */
const [LONGEST_SVG, LONGEST_ADDRESS] = [200_000, 2000];
const MOST_STORED = 1_000_000;

function urlsIn(style: Style | null): string[] {
  const values = [style?.backgroundImage, style?.content, style?.webkitMaskImage, style?.borderImageSource];
  const unquoted = (url: string): string => url.replace(/^url\("?|"?\)$/g, '').replace(/\\(["\\])/g, '$1');
  return (values.join(' ').match(URLS) ?? []).map(unquoted);
}

/** The addresses of the pictures that it draws. A film that is streamed has a `blob:` address too, which says nothing. */
function imagesOf(element: Element, style: Style | null): string[] {
  const { currentSrc, src, poster, type } = element as Media;
  const tag = tagOf(element);
  const own = [
    (tag === 'IMG' || (tag === 'INPUT' && type === 'image')) && (currentSrc || src),
    tag === 'IMAGE' && (element.getAttribute('href') ?? element.getAttribute('xlink:href')),
    tag === 'VIDEO' && poster,
    tag === 'VIDEO' && !/^blob:/.test(currentSrc) && currentSrc,
  ];
  return (own.filter(Boolean) as string[]).concat(urlsIn(style));
}

export function madeImages(): string[] {
  const scene = canvasRoot();
  const keysOf = (element: Element): string[] => imagesOf(element, styleOf(element)).filter(isMade).map(keyOf);
  const keys: string[] = [];
  for (const element of all('*').concat(scene ? all('VIEW', scene) : [])) keys.push(...keysOf(element));
  return keys;
}

export function stored(): string {
  try {
    return JSON.stringify([document.cookie, window.sessionStorage, window.localStorage]).slice(0, MOST_STORED);
  } catch {
    // The page may keep nothing.
    return '';
  }
}

function boxOf({ left, top, right, bottom }: Rect): Box {
  return [Math.floor(left), Math.floor(top), Math.ceil(right), Math.ceil(bottom)];
}

export function writing(): Writing {
  const found: Writing = { width: window.innerWidth, height: window.innerHeight, texts: [], unread: [], images: [] };
  const shows = (box: Box): boolean =>
    box[2] > Math.max(box[0], 0) && box[3] > Math.max(box[1], 0) && box[0] < found.width && box[1] < found.height;
  const add = (text: string | null | undefined, box: Box, name?: string): void => {
    if (text && /\S/.test(text) && shows(box)) found.texts.push({ text, box, name });
  };
  const addImages = (urls: string[], box: Box): void => {
    for (const url of shows(box) ? urls : []) {
      const most = /^data:image\/svg/i.test(url) ? LONGEST_SVG : LONGEST_ADDRESS;
      const text = url.length > most ? url.slice(0, most / 2) + url.slice(-most / 2) : url;
      found.images.push({ text, box, key: keyOf(url) });
    }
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
    if (style.visibility === 'visible') addImages(imagesOf(element, style), box);
    const { srcObject, textTracks } = element as Media;
    // A script feeds it, as from a canvas.
    if (srcObject?.getVideoTracks && shows(box)) found.unread.push(box);
    for (const { mode, activeCues } of tag === 'VIDEO' ? toArray(textTracks ?? []) : [])
      for (const cue of mode === 'showing' ? toArray(activeCues ?? []) : []) add(cue.text, box);
    if (/^(INPUT|TEXTAREA|SELECT)$/.test(tag) && style.visibility === 'visible') {
      if (element.type !== 'password') add(element.value, box, element.getAttribute('name') ?? '');
      add(element.getAttribute('placeholder') ?? (tag === 'SELECT' ? element.textContent : ''), box);
    }
    const addGenerated = (part: string): void => {
      const own = element.ownerDocument.defaultView.getComputedStyle(element, part);
      const content = own?.content ?? '';
      if (/^(none|normal|)$/.test(content) || style.visibility !== 'visible') return;
      const place: Box = shows(box) ? box : [0, 0, found.width, found.height];
      add(content.replace(URLS, '').replace(/^["']|["']$/g, ''), place);
      addImages(urlsIn(own), place);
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
  for (const node of scene ? all('VIEW', scene) : []) {
    const urls = urlsIn(styleOf(node));
    if (urls.length === 0 || !isVisible(node)) continue;
    const { left, top, right, bottom } = node.getBoundingClientRect();
    const { innerWidth, innerHeight } = node.ownerDocument.defaultView;
    for (const canvas of canvases) {
      const x = (inner: number): number => canvas[0] + ((canvas[2] - canvas[0]) * inner) / innerWidth;
      const y = (inner: number): number => canvas[1] + ((canvas[3] - canvas[1]) * inner) / innerHeight;
      addImages(urls, boxOf({ left: x(left), top: y(top), right: x(right), bottom: y(bottom) }));
    }
  }
  if (!scene || canvases.length > 1) found.unread = found.unread.concat(canvases);
  return found;
}
