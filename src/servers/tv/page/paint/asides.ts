// Words that show on the screen, and are no text nodes of the page.
import { all, tagOf } from '../elements.ts';
import { readable } from '../text.ts';
import { squeeze } from '../text-match.ts';

const WORDLESS = /^(checkbox|radio|range|color|image|file|hidden)$/;
/** What the engine writes on a button that has no value. */
const UNLABELLED: Record<string, string> = { submit: 'Submit', reset: 'Reset' };
const QUOTED = /"(\\.|[^"\\])*"|'(\\.|[^'\\])*'/g;

/** What a field, a button input or a closed list shows, and the style of that. What is masked is never read. */
export function fieldText(element: Element, style: Style): { text: string; style: Style } | undefined {
  const { type = '', value = '' } = element;
  const tag = tagOf(element);
  const said = (text: string, own = style): { text: string; style: Style } => ({
    text: squeeze(readable(text, own)),
    style: own,
  });
  if (tag === 'SELECT' && type === 'select-one' && !(Number(element.getAttribute('size')) > 1)) {
    const [chosen] = all('option', element).filter(({ selected }) => selected);
    return said(chosen?.getAttribute('label') || chosen?.textContent || '');
  }
  if (tag !== 'TEXTAREA' && (tag !== 'INPUT' || WORDLESS.test(type))) return undefined;
  if (value) return said(type === 'password' || (style.webkitTextSecurity ?? 'none') !== 'none' ? '' : value);
  if (/^(button|submit|reset)$/.test(type)) return said(element.getAttribute('value') ?? UNLABELLED[type] ?? '');
  // An engine that does not tell a placeholder's style gives the field's, or an empty one.
  const hint = element.ownerDocument.defaultView.getComputedStyle(element, '::placeholder');
  const own = hint?.color ? hint : style;
  const isHidden = own.visibility !== 'visible' || parseFloat(own.opacity) < 0.01;
  return said(isHidden ? '' : (element.getAttribute('placeholder') ?? ''), own);
}

/** The words in the `content` of a `::before` or `::after`. What follows a slash there is for screen readers. */
export function generatedText(element: Element, style: Style): string {
  const content = (style.content ?? '')
    .replace(/url\(("(\\.|[^"\\])*"|[^)]*)\)/g, '')
    .replace(/(^|["'\s]) \/ ["'].*/, '$1')
    .replace(/attr\(([\w-]+)\)/g, (_all, name) => JSON.stringify(element.getAttribute(name) ?? ''));
  // WebKit 538 leaves the quotes off a single word.
  const parts = content.match(QUOTED)?.map((part) => part.slice(1, -1)) ?? [
    /[()]|-quote$/.test(content) ? '' : content,
  ];
  const text = parts.join('').replace(/\\([\da-f]{1,6} ?|(.))/gi, (_all, _escape, plain) => plain ?? ' ');
  return squeeze(readable(text, style));
}
