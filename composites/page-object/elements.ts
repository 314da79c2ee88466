// The scanned elements of one frame as a tree, and what kind of thing each is.
import type { ScannedElement } from './page/scan.ts';

export interface Element extends Omit<ScannedElement, 'parent' | 'standIn'> {
  standIn: Element | undefined;
  parent: Element | undefined;
  children: Element[];
  /** The sibling before it. */
  before: Element | undefined;
  /** What its `aria-controls` names, if that is in the page. */
  controlled: Element | undefined;
  /** The menu that it opens, where the page does not declare one. */
  popup?: Element;
}

const FIELD_ROLES = /^(textbox|searchbox|combobox|listbox|checkbox|switch|radio|slider|spinbutton)$/;
const ACTION_ROLES = /^(button|link|tab|menuitem|menuitemcheckbox|menuitemradio|treeitem)$/;
const BUTTON_TYPES = /^(submit|button|reset|image)$/;
/** Of the usual icon sets, without their sizes and styles. */
const ICON_CLASS =
  /^(?:fa|bi|mdi|pi|ti|ri|lucide|feather|anticon|glyphicon|icon|btn(?=-close$))-(?!(?:solid|regular|light|brands|fw|xs|sm|lg|xl|spin)$)([a-z][a-z\d-]*)$/;
export const TEST_IDS = ['data-testid', 'data-test-id', 'data-test', 'data-cy', 'data-qa'];

export function treeOf(scanned: ScannedElement[]): Element[] {
  const all: Element[] = [];
  for (const one of scanned) {
    const parent = all[one.parent];
    const before = parent?.children.at(-1);
    const element: Element = { ...one, parent, before, standIn: undefined, controlled: undefined, children: [] };
    parent?.children.push(element);
    all.push(element);
  }
  for (const { id, standIn = -1 } of scanned) if (all[standIn]?.isShown) (all[id] as Element).standIn = all[standIn];
  const byId = new Map(all.map((element) => [element.attributes.id, element]));
  for (const element of all) element.controlled = byId.get(element.attributes['aria-controls'] ?? '');
  for (const popup of all.filter(isClosedMenu)) {
    const opener = openerOf(popup);
    if (opener && !opener.controlled && !isCustomSelect(opener) && !subtreeOf(opener).some(opensMenu))
      opener.popup = popup;
  }
  return all;
}

/** A tooltip is hidden and floats too, but it offers no choice. */
function isClosedMenu(element: Element): boolean {
  if (!element.isPopup || !element.parent?.isShown || is(element, 'tooltip', 'dialog', 'form')) return false;
  const inside = subtreeOf(element);
  if (inside.some((one) => is(one, 'form'))) return false;
  const isChoice = (one: Element): boolean =>
    one.isPointer ||
    is(one, 'a', 'button', 'li') ||
    (element.parent?.isPointer === true && one.tag === 'div' && one.text !== undefined);
  return inside.some(isSearchField) || inside.filter(isChoice).length > 1;
}

export const isSearchField = (element: Element): boolean =>
  element.tag === 'input' && /^(|text|search)$/.test(typeOf(element));

/** What holds the menu, or stands just before it, alone or in a wrapper. */
function openerOf({ parent, before }: Element): Element | undefined {
  const isClicked = (one: Element | undefined): boolean =>
    one?.isShown === true && !isField(one) && (one.isPointer || is(one, 'a', 'button', 'summary'));
  const wrapped = before?.children.length === 1 ? before.children[0] : undefined;
  const isProper = (one: Element | undefined): boolean =>
    isClicked(one) && is(one as Element, 'a', 'button', 'summary');
  return [before, wrapped].find(isProper) ?? [parent, before, wrapped].find(isClicked);
}

/** For what is costly, and is asked of one element on behalf of each control in it. */
export function perElement<Value>(find: (element: Element) => Value): (element: Element) => Value {
  const memory = new WeakMap<Element, Value>();
  return (element) => (memory.has(element) ? memory : memory.set(element, find(element))).get(element) as Value;
}

/** Nearest first. */
export function ancestorsOf({ parent }: Element): Element[] {
  const ancestors: Element[] = [];
  for (let above = parent; above; above = above.parent) ancestors.push(above);
  return ancestors;
}

/** `element` and all below it, in the page's order. */
export function subtreeOf(element: Element, found: Element[] = []): Element[] {
  found.push(element);
  for (const child of element.children) subtreeOf(child, found);
  return found;
}

/** Whether its tag, or the role that it declares, is one of `kinds`. */
export function is({ tag, attributes }: Element, ...kinds: string[]): boolean {
  return kinds.includes(tag) || kinds.includes(attributes.role ?? '');
}

export function typeOf({ attributes }: Element): string {
  return attributes.type?.toLowerCase() ?? '';
}

export function testIdOf({ attributes }: Element): string | undefined {
  return TEST_IDS.map((name) => attributes[name]).find(Boolean);
}

/** Material UI lists what a component is built on first, so that a card and an accordion both start as paper. */
export function mainClassOf({ classes }: Element): string | undefined {
  return classes.findLast((name) => /^Mui\w+-root$/.test(name)) ?? classes[0];
}

/** A dropdown's value goes to its form through such a field. */
export function isHiddenField(element: Element): boolean {
  return element.tag === 'select' ? !element.isShown : element.tag === 'input' && typeOf(element) === 'hidden';
}

/** It is set by a click on it and another on an option, as the dropdowns of component libraries are. */
export function isCustomSelect(element: Element): boolean {
  const { tag, attributes, controlled, children } = element;
  if (opensMenu(element) && children.some(isHiddenField)) return true;
  const opensList = attributes.role === 'combobox' || attributes['aria-haspopup'] === 'listbox';
  if (!opensList || tag === 'select') return false;
  // A field that has its options before anything is typed is no free text.
  const hasOptions = controlled !== undefined && subtreeOf(controlled).some((one) => is(one, 'option'));
  return !/^(input|textarea)$/.test(tag) || attributes.readonly !== undefined || hasOptions;
}

export function opensMenu({ attributes, popup }: Element): boolean {
  // Some libraries give the role to what opens the menu.
  const isOpener = attributes.role === 'menu' && attributes['aria-controls'] !== undefined;
  return isOpener || popup !== undefined || /^(true|menu)$/.test(attributes['aria-haspopup'] ?? '');
}

export function isButton(element: Element): boolean {
  return is(element, 'button') || (element.tag === 'input' && BUTTON_TYPES.test(typeOf(element)));
}

export function isField(element: Element): boolean {
  const { tag, attributes } = element;
  if (tag === 'input') return !BUTTON_TYPES.test(typeOf(element)) && typeOf(element) !== 'hidden';
  const isEditable = /^(|true|plaintext-only)$/.test(attributes.contenteditable ?? 'false');
  return is(element, 'select', 'textarea') || FIELD_ROLES.test(attributes.role ?? '') || isEditable;
}

export function isHeading(element: Element): boolean {
  return /^h[1-6]$/.test(element.tag) || is(element, 'heading', 'legend', 'caption');
}

function isProperControl(element: Element): boolean {
  const { tag, attributes } = element;
  const isLink = tag === 'a' && attributes.href !== undefined;
  const hasActionRole = ACTION_ROLES.test(attributes.role ?? '');
  const isDropdown = opensMenu(element) || isCustomSelect(element);
  return isLink || tag === 'summary' || isButton(element) || isField(element) || hasActionRole || isDropdown;
}

/** Something that a user can click or fill. Pages hide a file field behind a button, and Playwright fills it there. */
export function isControl(element: Element): boolean {
  if (!element.isShown) return element.standIn !== undefined || (element.tag === 'input' && typeOf(element) === 'file');
  if (isProperControl(element)) return true;
  if (!element.isPointer && element.attributes.onclick === undefined) return false;
  if (is(element, 'html', 'body', 'tr', 'row')) return false;
  const isPartOfAnother = (other: Element): boolean => isProperControl(other) || other.tag === 'label';
  return (
    !ancestorsOf(element).some(isPartOfAnother) &&
    !subtreeOf(element).some((one) => one.isShown && isPartOfAnother(one))
  );
}

/** What tests read: the page's title, its messages, and what the app has marked for them. */
export function isReadout(element: Element): boolean {
  if (!element.isShown || ancestorsOf(element).some(isProperControl)) return false;
  if (is(element, 'h1', 'alert', 'status', 'output')) return true;
  return testIdOf(element) !== undefined && !subtreeOf(element).some(isControl) && element.tag !== 'svg';
}

/** Libraries mark all that is behind a modal dialog as hidden. */
export function isCovered(all: Element[]): boolean {
  const hasDialog = all.some((element) => element.isShown && is(element, 'dialog', 'alertdialog'));
  return hasDialog && all.some((element) => element.isMasked && isProperControl(element));
}

/** The elements in `element` that have text of their own. */
export function textsIn(element: Element): Element[] {
  return element.text ? (element.isShown ? [element] : []) : element.children.flatMap(textsIn);
}

/** Near to its accessible name, and free of a trip to the browser. */
export function roughName(element: Element): string {
  const { attributes, label } = element;
  const text = textsIn(element).map((leaf) => leaf.text);
  return attributes['aria-label'] || label || text.join(' ') || attributes.title || attributes.placeholder || '';
}

/** The `<label>` that stands just before a field or the box that is drawn around it, and is not tied to it. */
export function looseLabelOf(element: Element): { text: string; box: Element } | undefined {
  if (!(isField(element) || isCustomSelect(element)) || element.label) return undefined;
  const isAlone = (box: Element): boolean =>
    box.children.every((one) => one === element || !subtreeOf(one).some(isControl));
  for (const box of [element, element.parent]) {
    const { tag, children, text } = box?.before ?? {};
    if (box && tag === 'label' && text && children?.length === 0 && (box === element || isAlone(box)))
      return { text, box };
  }
  return undefined;
}

/** In a form that a table lays out: the text of the cell before a field's own. */
export function cellLabelOf(element: Element): string | undefined {
  const before = isField(element) && !element.label && element.parent?.tag === 'td' && element.parent.before;
  return before && !subtreeOf(before).some(isControl) ? roughName(before) : undefined;
}

interface Icon {
  selector: string;
  depicts: string;
}

function asIcon({ tag, classes, attributes, symbol = '' }: Element): Icon | undefined {
  const [testId, named] = /^([a-z]+)Icon$/i.exec(attributes['data-testid'] ?? '') ?? [];
  if (named) return { selector: `[data-testid="${testId}"]`, depicts: named };
  const [name, depicts] = classes.map((one) => ICON_CLASS.exec(one)).find(Boolean) ?? [];
  if (depicts) return { selector: `.${name}`, depicts };
  const [fragment, drawn] = /#(?:icon-)?([a-z][a-z_-]*)$/i.exec(symbol) ?? [];
  // In any namespace, for `xlink:href`.
  if (drawn) return { selector: `:has(> use[*|href$="${fragment}"])`, depicts: drawn };
  const [file, pictured] =
    (tag === 'img' && /(?<=^|\/)([a-z][a-z_-]*)\.(?:svg|png|gif)$/i.exec(attributes.src ?? '')) || [];
  return pictured ? { selector: `[src$="${file}"]`, depicts: pictured } : undefined;
}

/** For a control that shows nothing but an icon: the selector of the icon, which may be the control itself. */
export function iconOf(element: Element): (Icon & { isItself: boolean }) | undefined {
  if (isField(element) || /[\p{L}\d]/u.test(roughName(element))) return undefined;
  for (const one of [...subtreeOf(element).slice(1), element]) {
    const icon = asIcon(one);
    if (icon) return { ...icon, isItself: one === element };
  }
  return undefined;
}
