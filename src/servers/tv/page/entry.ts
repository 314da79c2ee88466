// What shows of text that is being typed.
import type { Entry, Markup } from './api.ts';
import { canvasRoot } from './canvas.ts';
import { fieldOf, isField } from './control.ts';
import { all, deepActiveElement, toArray } from './elements.ts';
import { findFocus } from './focus.ts';
import { isGlyph } from './text.ts';
import { isVisible, styleOf } from './visibility.ts';

const MASK = /[\u2022\u25cf\u2217\u26ab\u2b24*]/g;
/** A label, and the places that are yet to be filled. */
const BESIDE_MASK = /^[^:]*:|[\s_\-\u00b7\u2013\u2014\u25cb\u25ef\u25e6\u25a1\u26aa|]/g;

/** Dots can be characters, icons, or boxes with a class. */
function masksIn(root: Element): number {
  return all('*', root).reduce((count, element) => {
    const own = toArray(element.childNodes)
      .map((part) => (part.nodeType === 3 ? part.nodeValue : ''))
      .join('')
      .trim();
    const dots = own.replace(MASK, '').replace(BESIDE_MASK, '') === '' ? (own.match(MASK) ?? []).length : 0;
    const isFilled = !own && /(^|[\s_-])filled($|[\s_])/.test(element.getAttribute('class') ?? '');
    const isIcon = own !== '' && own.length < 3 && isGlyph(own, styleOf(element));
    const found = dots || Number(isFilled || isIcon);
    return found && isVisible(element) ? count + found : count;
  }, 0);
}

export function entryOf(markup: Markup): Entry {
  const active = deepActiveElement();
  const focused = findFocus(markup).element;
  const fields = all('input, textarea', active.ownerDocument).filter(
    (one) => isField(one) && (one === active || isVisible(one)),
  );
  const isMasked = (field: Element): boolean =>
    field.type === 'password' || (styleOf(field)?.webkitTextSecurity ?? 'none') !== 'none';
  const roots = [active.ownerDocument.body, canvasRoot()].filter(Boolean) as Element[];
  const hidden = fields.filter(isMasked).map(({ value = '' }) => value.length);
  return {
    field: isField(active) && !active.readOnly ? 'open' : focused && fieldOf(focused) ? 'closed' : undefined,
    values: fields.filter((field) => !isMasked(field)).map(({ value = '' }) => value),
    masks: roots
      .map(masksIn)
      .concat(hidden)
      .reduce((sum, count) => sum + count, 0),
  };
}
