// Dropdowns and menus that are no `<select>`: what tells one from the next, and where its options are.
import { type Chain, css, cssAttribute, cssString, type Step } from '../../src/browser/locator.ts';
import { looksGenerated } from '../../src/cases/recording/lasting.ts';
import { changes } from './changing.ts';
import {
  ancestorsOf,
  type Element,
  is,
  isCustomSelect,
  isHiddenField,
  isSearchField,
  opensMenu,
  subtreeOf,
  textsIn,
} from './elements.ts';

const OPTION_ROLES = ['option', 'menuitem', 'menuitemradio', 'menuitemcheckbox'];

export const isDropdown = (element: Element): boolean => isCustomSelect(element) || opensMenu(element);

/** Its closed list, if the page has drawn that already. */
function listOf(dropdown: Element): Element | undefined {
  return (
    dropdown.popup ??
    dropdown.controlled ??
    subtreeOf(dropdown).find((one) => one !== dropdown && is(one, 'listbox', 'menu'))
  );
}

const entriesOf = (list: Element): Element[] => subtreeOf(list).filter(({ text }) => text);

/** The words that it always shows, such as "Sort". Where it shows what is chosen, there are none. */
export function captionOf(element: Element): string | undefined {
  if (!isDropdown(element)) return undefined;
  const [first, second] = textsIn(element);
  const list = listOf(element);
  const shown = first === element ? element.ownText : first?.text;
  if (!first || !shown || second || changes(shown, first)) return undefined;
  // Without its options to compare with, a select's text is taken for its value.
  const isValue = list ? entriesOf(list).some(({ text }) => text === shown) : isCustomSelect(element);
  return isValue || showsChoice(element) ? undefined : shown;
}

/** It has no role, and its text is what was chosen: one of its options, or of those that it has yet to load. */
export function showsChoice(element: Element): boolean {
  if (!element.popup) return false;
  const [entries, shown] = [entriesOf(element.popup), textsIn(element)[0]?.text];
  return subtreeOf(element.popup).some(isSearchField) || entries.some(({ text }) => text === shown);
}

/** For one with no role: the classes that say what it is. The longest tells most. */
export function dropdownClassesOf(element: Element): string[] {
  const isTelling = (name: string): boolean =>
    /^[\w-]*(drop|select|pick|menu)[\w-]*$/i.test(name) && !looksGenerated(name);
  return element.popup ? element.classes.filter(isTelling).sort((one, other) => other.length - one.length) : [];
}

/** The hidden field through which a form sends its value: inside it, or just before it. */
export function valueFieldOf(element: Element): Element | undefined {
  const isValueField = (one: Element | undefined): boolean =>
    one !== undefined && isHiddenField(one) && !looksGenerated(one.attributes.name ?? ':');
  return isDropdown(element) ? [...element.children, element.before].find(isValueField) : undefined;
}

/** For one with no name. `kind` finds it and its like. */
export function byDropdownParts(element: Element, kind: Step): Chain[] {
  const [field, caption] = [valueFieldOf(element), captionOf(element)];
  const input = field?.tag + cssAttribute('name', field?.attributes.name ?? '');
  const byField: Chain = field?.parent === element ? [kind, { by: 'has', inner: [css(input)] }] : [css(`${input} + *`)];
  const { role } = element.attributes;
  // `getByText` would take in the text of its hidden options.
  const byCaption: Chain =
    element.ownText && !element.popup
      ? [css(`${role ? cssAttribute('role', role) : '[aria-haspopup]'}:text-is(${cssString(caption ?? '')})`)]
      : [kind, { by: 'has', inner: [{ by: 'text', text: caption ?? '' }] }];
  const byClass = dropdownClassesOf(element).map((name): Chain => [css(`.${name}`)]);
  return [...(field ? [byField] : []), ...(caption ? [byCaption] : []), ...byClass];
}

/** From a dropdown with no role to its menu. The dropdown may show the same text as the option. */
function pathTo(dropdown: Element, popup: Element): Step {
  if (popup.parent === dropdown) return css(`:scope > :nth-child(${popup.position})`);
  return css(`xpath=${popup.before === dropdown ? '' : '../'}following-sibling::*[1]`);
}

/**
 * Finds the option that parameter 0 names, once the dropdown is open. `own` finds the dropdown, and `root` its frame.
 * Options with no role go by their text, in the list alone: the dropdown shows the chosen one's text too.
 */
export function optionOf(dropdown: Element, own: Chain, root: Chain): Chain {
  if (dropdown.popup) return [...own, pathTo(dropdown, dropdown.popup), { by: 'text', text: 0 }];
  const list = listOf(dropdown);
  const isInside = list !== undefined && ancestorsOf(list).includes(dropdown);
  const entries = list ? entriesOf(list) : [];
  const roleOf = (entry: Element): string | undefined =>
    [entry, ...ancestorsOf(entry)]
      .map(({ attributes }) => attributes.role ?? '')
      .find((one) => OPTION_ROLES.includes(one));
  const declared = entries.map(roleOf).find(Boolean);
  const role = declared ?? (opensMenu(dropdown) ? 'menuitem' : 'option');
  if (declared || entries.length === 0) return [...(isInside ? own : root), { by: 'role', role, name: 0 }];
  const { role: listRole, id = ':' } = list?.attributes ?? {};
  const byText: Step = { by: 'text', text: 0 };
  if (listRole) return [...(isInside ? own : root), { by: 'role', role: listRole }, byText];
  return looksGenerated(id) ? [...(isInside ? own : root), byText] : [...root, css(cssAttribute('id', id)), byText];
}
