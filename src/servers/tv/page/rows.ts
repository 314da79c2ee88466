// Finds the rows of a screen, by the app profile or else by the likeness of elements.
import type { Markup } from './api.ts';
import { CONTROLS } from './control.ts';
import {
  all,
  ancestorsOf,
  areAlike,
  childrenOf,
  contains,
  matches,
  parentOf,
  partsOf,
  siblingsOf,
  withWrappers,
} from './elements.ts';
import { noteOn } from './notes.ts';
import { linesOf } from './text.ts';
import { isDrawn } from './visibility.ts';

export interface Group {
  container: Element;
  items: Element[];
}

const MOST_LEVELS_UP = 4;
const LONGEST_LABEL = 80;

function grouped(items: Element[], containerOf: (item: Element) => Element | null | undefined): Group[] {
  const groups: Group[] = [];
  const byId: Record<number, Group> = {};
  items.filter(isDrawn).forEach((item) => {
    const container = containerOf(item);
    if (!container) return;
    const { id } = noteOn(container);
    if (!byId[id]) groups.push({ container, items: [] });
    byId[id] ??= groups[groups.length - 1] as Group;
    byId[id].items.push(item);
  });
  return groups;
}

/** The parent, or the grandparent where each item has a wrapper of its own. */
function listAround(item: Element): Element | null {
  const parent = parentOf(item);
  const above = parent && parentOf(parent);
  const isWrapper = (one: Element): boolean => childrenOf(one).length === 1;
  return parent && above && isWrapper(parent) && childrenOf(above).every(isWrapper) ? above : parent;
}

export function profileGroups({ rows, tile, menu }: Markup): Group[] {
  const item = rows?.item ?? [tile, menu?.item].filter(Boolean).join(',');
  const containers = rows?.row ? all(rows.row) : [];
  if (!item) return containers.map((container) => ({ container, items: childrenOf(container).filter(isDrawn) }));
  const rowAround = (one: Element): Element | undefined =>
    ancestorsOf(one).filter((above) => containers.indexOf(above) >= 0)[0];
  return grouped(all(item), (one) => rowAround(one) ?? listAround(one));
}

/** The heading that stands before the list of an item. */
export function rowLabel(item: Element): string | undefined {
  let list = parentOf(siblingsOf(item).own);
  for (let level = 0; list && level < MOST_LEVELS_UP; level++) {
    const own = withWrappers(list).pop() ?? list;
    list = parentOf(own);
    const parts = list ? childrenOf(list) : [];
    const before = parts
      .slice(0, parts.indexOf(own))
      .filter((one) => /\S/.test(one.textContent) && isDrawn(one))
      .pop();
    const lines = before && before.textContent.length < LONGEST_LABEL ? linesOf(before) : [];
    if (before) return lines.length === 1 ? lines[0] : undefined;
  }
  return undefined;
}

/** The lists that lie as deep as `list`, under a near ancestor. Wrappers do not count as levels. */
function listsLike(list: Element): Element[] {
  const forks = ancestorsOf(list).filter((one) => childrenOf(one).length > 1);
  const around = forks.slice(0, MOST_LEVELS_UP).pop();
  if (!around) return [list];
  let level = [around];
  for (const step of [list].concat(ancestorsOf(list).slice(0, ancestorsOf(list).indexOf(around))).reverse())
    level = level.reduce(
      (found: Element[], one) => found.concat(childrenOf(one).filter((child) => areAlike(step, child))),
      [],
    );
  return level;
}

/** A grid keeps all its rows in one list, in any order. */
function byLine({ container, items }: Group): Group[] {
  const placed = items.map((item) => ({ item, box: item.getBoundingClientRect() }));
  const lines: (typeof placed)[] = [];
  for (const one of placed.sort((first, second) => first.box.top - second.box.top)) {
    const line = lines[lines.length - 1];
    const start = line?.[0]?.box;
    if (line && start && one.box.top < (start.top + start.bottom) / 2) line.push(one);
    else lines.push([one]);
  }
  const inOrder = lines.map((line) => line.sort((one, other) => one.box.left - other.box.left).map(({ item }) => item));
  if (lines.length < items.length) return inOrder.map((line) => ({ container, items: line }));
  return [{ container, items: inOrder.map((line) => line[0] as Element) }];
}

/** Beside a field there can be whole rows, as of a keyboard. */
function withInnerControls({ container, items }: Group): Group {
  const controlsOf = (item: Element): Element[] => {
    const inner = matches(item, CONTROLS)
      ? []
      : childrenOf(item).filter((one) => matches(one, CONTROLS) && isDrawn(one));
    return inner.length > 1 ? inner : [item];
  };
  return { container, items: items.reduce((found: Element[], item) => found.concat(controlsOf(item)), []) };
}

/** The focused element's siblings, and the like of them in containers near theirs. */
export function genericGroups(focused: Element): Group[] {
  const { own, siblings } = siblingsOf(focused);
  const list = parentOf(own);
  if (!list) return [];
  const groups = listsLike(list)
    .map((container) => ({
      container,
      items: (container === list
        ? siblings
        : childrenOf(container).filter((item) => areAlike(own, item) && partsOf(item).length > 0)
      ).filter(isDrawn),
    }))
    .filter((group) => group.items.length > 1 || (group.items.length === 1 && contains(group.container, focused)));
  if (!groups.some((group) => group.items.length > 1)) return [];
  return groups.reduce((found: Group[], group) => found.concat(byLine(withInnerControls(group))), []);
}
