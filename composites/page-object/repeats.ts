// Finds what repeats on a page (rows, cards, items), and the text that tells one from the next.

import { groupBy } from '../../src/core/objects.ts';
import {
  ancestorsOf,
  type Element,
  is,
  isButton,
  isControl,
  isField,
  isHeading,
  mainClassOf,
  perElement,
  roughName,
  subtreeOf,
  testIdOf,
  textsIn,
  typeOf,
} from './elements.ts';

export interface Repeat {
  holder: Element;
  items: Element[];
  /** For a table: the header of each column, by position. */
  headers?: Map<number, string>;
}

/** One place in every item, with the text that each has there. */
export interface Slot {
  column: number | undefined;
  isHeading: boolean;
  texts: (string | undefined)[];
}

const MENUS = ['nav', 'navigation', 'header', 'banner', 'footer', 'contentinfo', 'menu', 'menubar', 'tablist'];
const NEVER_ITEMS = [
  ...MENUS,
  'form',
  'fieldset',
  'main',
  'aside',
  'dialog',
  'label',
  'td',
  'th',
  'tr',
  'tbody',
  'body',
];
const MOST_SLOTS = 12;
const TELLING_HEADER = /\b(name|title|subject|product|user|customer|e-?mail)\b/i;
/** Times and prices tell today's rows apart, and not tomorrow's. */
const CHANGES = /\bago\b|\b(just now|today|yesterday)\b|\d:\d\d|\d ?%|\p{Sc} ?\d|\d ?\p{Sc}/iu;

export const controlsIn = (item: Element): Element[] => subtreeOf(item).filter(isControl);
const isEntry = (element: Element): boolean => isField(element) && !/^(checkbox|number)$/.test(typeOf(element));
const shapeOf = (element: Element): string => `${element.tag}.${mainClassOf(element) ?? ''}`;

/** Whether most items have a control of one name, or of one first word: "Delete Ann", "Delete Bob". */
function sharesControl(items: Element[], counts: (control: Element) => boolean = () => true): boolean {
  const wordOf = (control: Element): string => {
    const name = roughName(control);
    return `${control.tag} ${isButton(control) && control.attributes['aria-label'] ? name.split(' ')[0] : name}`;
  };
  const words = items.flatMap((item) => [...new Set(controlsIn(item).filter(counts).map(wordOf))]);
  return [...groupBy(words, String).values()].some(({ length }) => length > 1 && length * 2 >= items.length);
}

/** By the position of each cell of `row`. Cells of either row can span several columns. */
function headersOf(head: Element | undefined, row: Element): Map<number, string> {
  const byColumn = (head?.children ?? []).flatMap((cell) => Array<string>(cell.span ?? 1).fill(roughName(cell)));
  const headers = new Map<number, string>();
  let column = 0;
  for (const { position, span = 1 } of row.children) {
    const header = byColumn[column];
    if (header !== undefined) headers.set(position, header);
    column += span;
  }
  return headers;
}

function tables(all: Element[]): Repeat[] {
  const rows = all.filter((element) => element.isShown && is(element, 'tr', 'row'));
  const tableOf = (row: Element) => ancestorsOf(row).find((above) => is(above, 'table', 'grid', 'treegrid'));
  return [...groupBy(rows, tableOf)].flatMap(([holder, own]) => {
    const isData = (row: Element): boolean =>
      row.children.some((cell) => is(cell, 'td', 'cell', 'gridcell')) && !is(row.parent as Element, 'thead', 'tfoot');
    const [items, head] = [own.filter(isData), own.find((row) => !isData(row))];
    // A table with neither a header nor repeated controls lays a page out.
    if (!holder || items.length === 0 || !(head || sharesControl(items))) return [];
    // So does one with a field of another kind in each row, at most a title above, and no "Remove" or the like.
    const hasColumnHeaders = (head?.children.length ?? 0) > 1;
    if (!hasColumnHeaders && isFormPart({ holder, items }) && !sharesControl(items, (one) => !isField(one))) return [];
    return [{ holder, items, headers: headersOf(head, items[0] as Element) }];
  });
}

const isUniform = perElement(({ children }) => new Set(children.map(shapeOf)).size === 1);

/** A grid of cards is often cut into rows, which mean nothing. */
function holderOf(item: Element): Element | undefined {
  const { parent } = item;
  const isGridRow = parent?.tag === 'div' && parent.classes.some((name) => /row/i.test(name));
  return isGridRow && parent.parent && isUniform(parent) && isUniform(parent.parent) ? parent.parent : parent;
}

/** Deepest first. */
function siblingGroups(all: Element[]): Repeat[] {
  const possible = all.filter((element) => element.isShown && !is(element, ...NEVER_ITEMS));
  const firstChildren = new Map(all.map((element) => [element, element.children[0] && holderOf(element.children[0])]));
  return [...groupBy(possible, ({ parent }) => parent && firstChildren.get(parent))]
    .flatMap(([holder, children]) => {
      const byShape = groupBy(children, (child) =>
        is(child, 'li', 'listitem', 'article') ? child.tag : shapeOf(child),
      );
      return holder ? [...byShape.values()].map((items) => ({ holder, items })) : [];
    })
    .filter(({ items }) => items.length > 1)
    .reverse();
}

function isMarkedAsList({ holder, items }: Repeat): boolean {
  const [first] = items as [Element];
  if (testIdOf(first) && items.every((item) => testIdOf(item) === testIdOf(first))) return true;
  if (!is(first, 'li', 'listitem', 'article')) return false;
  if ([holder, ...ancestorsOf(holder)].some((above) => is(above, ...MENUS))) return false;
  const { id, 'aria-label': label, 'aria-labelledby': labelledBy } = holder.attributes;
  const isNamed = Boolean(id || label || labelledBy || testIdOf(holder));
  return isNamed || items.every((item) => controlsIn(item).length > (items.length > 2 ? 0 : 1));
}

export function findRepeats(all: Element[]): Repeat[] {
  const repeats: Repeat[] = [];
  const [inside, around] = [new Set<Element>(), new Set<Element>()];
  const take = (repeat: Repeat): void => {
    if (repeat.items.some((item) => inside.has(item) || around.has(item))) return;
    repeats.push(repeat);
    for (const item of repeat.items) {
      for (const element of subtreeOf(item)) inside.add(element);
      for (const element of ancestorsOf(item)) around.add(element);
    }
  };
  const holdsForms = ({ items }: Repeat): boolean => items.some((item) => controlsIn(item).some(isEntry));
  const hasOwnText = ({ items }: Repeat): boolean => slotsOf({ items }).some((slot) => uniqueItems([slot]).length > 1);
  for (const table of tables(all).reverse()) take(table);
  const groups = siblingGroups(all).filter((group) => !group.items.some((item) => inside.has(item)));
  for (const group of groups) {
    const isLong = group.items.length > 2;
    if (sharesControl(group.items) && (isLong || !holdsForms(group)) && hasOwnText(group) && !isFormPart(group))
      take(group);
  }
  for (const group of groups) if (isMarkedAsList(group) && !holdsForms(group)) take(group);
  return repeats.sort((a, b) => a.holder.id - b.holder.id);
}

/** The rows of a form repeat too: each has a field of its own, and perhaps the same "Help" button. */
function isFormPart({ items }: Repeat): boolean {
  const nameOf = (field: Element): string => roughName(field) || (field.attributes.name ?? '').replace(/\d+/g, '');
  const names = items.flatMap((item) => controlsIn(item).filter(isEntry).map(nameOf));
  return names.length > 0 && new Set(names).size === names.length;
}

/** Best first: a heading or a column of names, then words, then numbers, then what changes. */
function slotsOf({ items, headers }: Pick<Repeat, 'items' | 'headers'>): Slot[] {
  const slots = new Map<string, Slot>();
  for (const [index, item] of items.entries()) {
    for (const part of headers ? item.children : [item]) {
      const around = (leaf: Element): Element[] => [leaf, ...ancestorsOf(leaf).filter(({ id }) => id >= part.id)];
      const leaves = textsIn(part).filter((leaf) => !around(leaf).some((one) => isButton(one) || is(one, 'select')));
      const heading = headers ? undefined : leaves.find((leaf) => around(leaf).some(isHeading));
      const others = leaves.filter((leaf) => leaf !== heading).slice(0, headers ? 2 : MOST_SLOTS);
      for (const leaf of heading ? [heading, ...others] : others) {
        const column = headers && part.position;
        const key = `${column}:${others.indexOf(leaf)}`;
        const slot = slots.get(key) ?? { column, isHeading: leaf === heading, texts: items.map(() => undefined) };
        slot.texts[index] = leaf.text;
        slots.set(key, slot);
      }
    }
  }
  const rank = ({ column, isHeading, texts }: Slot): number => {
    if (!isHeading && texts.filter((text) => CHANGES.test(text ?? '')).length * 2 > texts.length) return 3;
    if (isHeading || TELLING_HEADER.test(headers?.get(column ?? 0) ?? '')) return 0;
    return texts.some((text) => /\p{L}/u.test(text ?? '')) ? 1 : 2;
  };
  return [...slots.values()].sort((a, b) => rank(a) - rank(b)).slice(0, MOST_SLOTS);
}

/** The indexes of the items that `slots` tell from all others. */
export function uniqueItems(slots: Slot[]): number[] {
  const indexes = [...(slots[0]?.texts.keys() ?? [])].filter((index) => slots.every(({ texts }) => texts[index]));
  const groups = groupBy(indexes, (index) => slots.map(({ texts }) => texts[index]).join('\n'));
  return [...groups.values()].filter(({ length }) => length === 1).flat();
}

/** The one or two slots that tell the most items apart, best first. */
export function keysOf(repeat: Repeat): Slot[][] {
  const slots = slotsOf(repeat);
  const pairs = slots.flatMap((first, index) => slots.slice(index + 1).map((second) => [first, second]));
  return [...slots.map((slot) => [slot]), ...pairs]
    .map((key) => ({ key, told: uniqueItems(key).length }))
    .filter(({ told }) => told > 0)
    .sort((a, b) => b.told - a.told)
    .map(({ key }) => key);
}
