import { all, toArray } from './elements.ts';
import { cut, squeeze } from './text-match.ts';
import { hidesAll, isOnScreen, styleOf } from './visibility.ts';

/** Tags that can stand inside a word. Any other parts its text from its neighbours'. */
const IN_WORD = /^(B|I|U|EM|STRONG|MARK|SMALL|FONT|WBR)$/;

function textIn(element: Element, isShown: (element: Element) => boolean): string {
  let shown: boolean | undefined;
  const parts = toArray((element.shadowRoot ?? element).childNodes).concat(
    element.shadowRoot ? toArray(element.childNodes) : [],
  );
  const textOfPart = (node: Node): string => {
    if (node.nodeType === 3) {
      if (!/\S/.test(node.nodeValue ?? '')) return ' ';
      shown ??= styleOf(element)?.visibility === 'visible' && isShown(element);
      return shown ? (node.nodeValue ?? '') : ' ';
    }
    const child = node as Element;
    if (node.nodeType !== 1 || hidesAll(child)) return '';
    const isInWord = IN_WORD.test(child.tagName) && styleOf(child)?.display === 'inline';
    return isInWord ? textIn(child, isShown) : ` ${textIn(child, isShown)} `;
  };
  return parts.map(textOfPart).join('');
}

function labelOf(element: Element): string {
  const isField = /^(INPUT|TEXTAREA)$/.test(element.tagName) && element.type !== 'password';
  const labels = ['aria-label', 'alt', 'title', 'placeholder'].map((name) => element.getAttribute(name));
  return (isField && element.value) || labels.filter(Boolean)[0] || '';
}

/** What an element says, or else how it or a picture in it is labelled. */
export function textOf(element: Element): string {
  const label = (): string =>
    [element].concat(all('[aria-label], [alt]', element)).map(labelOf).filter(Boolean)[0] ?? '';
  return squeeze(textIn(element, () => true)) || squeeze(label());
}

const IDENTIFYING = ['data-testid', 'data-export-id', 'data-id', 'data-index', 'data-key', 'aria-posinset'];

function pictureOf(element: Element): string {
  const source = (one: Element): string =>
    (one.tagName === 'IMG' ? one.getAttribute('src') : /url\(.*/.exec(styleOf(one)?.backgroundImage ?? '')?.[0]) ?? '';
  return [element].concat(all('*', element).slice(0, 10)).map(source).filter(Boolean).join('|');
}

/** A recycled tile stays the same element, and tells of a move only by what it shows. */
export function contentOf(element: Element, text = textOf(element)): string {
  const parts = IDENTIFYING.map((name) => element.getAttribute(name)).concat(text || pictureOf(element));
  return cut(parts.filter(Boolean).join('|'), 1000);
}

export function textOnScreen(): string {
  const { body } = document;
  return body && !hidesAll(body) ? squeeze(textIn(body, isOnScreen)) : '';
}
