import { all, partsOf, tagOf } from './elements.ts';
import { cut, squeeze } from './text-match.ts';
import { hidesAll, styleOf } from './visibility.ts';

/** Tags that can stand inside a word. Any other parts its text from its neighbours'. */
const IN_WORD = /^(B|I|U|EM|STRONG|MARK|SMALL|FONT|WBR)$/;
/** Unicode's private areas, where icon fonts keep their pictures. */
const PRIVATE = /[\ue000-\uf8ff]|[\udb80-\udbff][\udc00-\udfff]/g;
const ICON_FONT = /^[^,]*(icon|material symbols|awesome|glyph)/i;
const BREAK = '\u0001';
export const LABELS = ['aria-label', 'alt', 'title', 'placeholder'];

/** Without icons, which are characters of a private area, or words that an icon font draws as pictures. */
export function readable(text: string, style: Style | null): string {
  // A keypad can draw its digits in that font too.
  return ICON_FONT.test(style?.fontFamily ?? '') && !/^\s*\d\s*$/.test(text) ? '' : text.replace(PRIVATE, ' ');
}

export const isGlyph = (text: string, style: Style | null): boolean => squeeze(readable(text, style)) === '';

export function isInWord(element: Element): boolean {
  const style = IN_WORD.test(tagOf(element)) ? styleOf(element) : null;
  return (
    style?.display === 'inline' &&
    style.visibility === 'visible' &&
    !hidesAll(element) &&
    !ICON_FONT.test(style.fontFamily)
  );
}

function textIn(element: Element, withHidden: boolean): string {
  let style: Style | null | undefined;
  const textOfPart = (node: Node): string => {
    if (node.nodeType === 3) {
      if (!/\S/.test(node.nodeValue ?? '')) return ' ';
      style ??= styleOf(element);
      return withHidden || style?.visibility === 'visible' ? readable(node.nodeValue ?? '', style) : ' ';
    }
    const child = node as Element;
    if (node.nodeType !== 1 || (!withHidden && hidesAll(child))) return '';
    return isInWord(child) ? textIn(child, withHidden) : BREAK + textIn(child, withHidden) + BREAK;
  };
  return partsOf(element).map(textOfPart).join('');
}

/** The texts in an element, such as a title and a length. A marquee shows its text twice. */
export function linesOf(element: Element, withHidden = false): string[] {
  const lines = textIn(element, withHidden).split(BREAK).map(squeeze).filter(Boolean);
  return lines.filter((line, at) => line.length < 4 || line !== lines[at - 1]);
}

function labelOf(element: Element): string {
  const isField =
    /^(INPUT|TEXTAREA)$/.test(tagOf(element)) && !/^(password|range|checkbox|radio)$/.test(element.type ?? '');
  const labels = LABELS.map((name) => element.getAttribute(name));
  return (isField && element.value) || labels.filter(Boolean)[0] || '';
}

function labelsIn(element: Element): string[] {
  return [element].concat(all('[aria-label], [alt], [placeholder]', element)).map(labelOf).map(squeeze).filter(Boolean);
}

/** What an element says, or else how it or a picture in it is labelled. */
export function textOf(element: Element): string {
  return linesOf(element).join(' ') || labelsIn(element)[0] || '';
}

/** All that an element can be called by. Its whole text comes first. */
export function namesOf(element: Element, withHidden = false): string[] {
  const lines = linesOf(element, withHidden);
  const labels = labelsIn(element);
  // A field goes by its label, whatever has been typed into it.
  const own = LABELS.map((name) => squeeze(element.getAttribute(name) ?? ''));
  return [lines.join(' ') || labels[0] || ''].concat(lines, own.filter(Boolean), labels);
}

const IDENTIFYING = ['data-testid', 'data-export-id', 'data-id', 'data-index', 'data-key', 'aria-posinset'];

function pictureOf(element: Element): string {
  const source = (one: Element): string =>
    (tagOf(one) === 'IMG' ? one.getAttribute('src') : /url\(.*/.exec(styleOf(one)?.backgroundImage ?? '')?.[0]) ?? '';
  return [element].concat(all('*', element).slice(0, 10)).map(source).filter(Boolean).join('|');
}

/** A recycled tile stays the same element, and tells of a move only by what it shows. */
export function contentOf(element: Element, text = textOf(element)): string {
  const parts = IDENTIFYING.map((name) => element.getAttribute(name)).concat(text || pictureOf(element));
  return cut(parts.filter(Boolean).join('|'), 1000);
}
