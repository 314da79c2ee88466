// A key goes to the window that has the focus, and to no window around it.
import { all, tagOf } from './elements.ts';

export function documentIn(frame: Element): Document | null | undefined {
  try {
    return frame.contentDocument;
  } catch {
    return null;
  }
}

function withFrames(outer: Document): Document[] {
  const inner = all('iframe, frame', outer).map(documentIn).filter(Boolean) as Document[];
  return inner.reduce((found, one) => found.concat(withFrames(one)), [outer]);
}

/** The page's window, and that of each frame that we may look into. */
export function reachableWindows(): Window[] {
  return withFrames(document)
    .map((one) => one.defaultView)
    .filter(Boolean);
}

export function isFrame(element: Element): boolean {
  return /^I?FRAME$/.test(tagOf(element));
}

export function isForeignFrame(element: Element): boolean {
  return isFrame(element) && !documentIn(element);
}

/** A frame, or an `<object>` or `<embed>` that loads a file, which may be a page. A TV's player is neither. */
export function holdsDocument(element: Element): boolean {
  if (!/^(OBJECT|EMBED)$/.test(tagOf(element))) return isFrame(element);
  const hasFile = !!(element.getAttribute('data') || element.getAttribute('src'));
  return hasFile && /^$|html|xml|^text/i.test(element.getAttribute('type') ?? '');
}
