// Finds the rows of a screen, by the app profile or else by the likeness of elements.
import type { Markup } from './api.ts';
import { all, ancestorsOf, areAlike, childrenOf, contains, parentOf, siblingsOf } from './elements.ts';
import { noteOn } from './notes.ts';
import { isDrawn } from './visibility.ts';

export interface Group {
  container: Element;
  items: Element[];
}

const MOST_LEVELS_UP = 4;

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

/** The focused element's siblings, and the like of them in containers near theirs. */
export function genericGroups(focused: Element): Group[] {
  const { own, siblings } = siblingsOf(focused);
  const list = parentOf(own);
  if (!list) return [];
  const around = ancestorsOf(list).slice(0, MOST_LEVELS_UP).pop() ?? list;
  const depth = ancestorsOf(list).length;
  const lists = all(list.tagName, around).filter(
    (other) => areAlike(list, other) && ancestorsOf(other).length === depth,
  );
  const groups = (lists.length > 0 ? lists : [list])
    .map((container) => ({
      container,
      items: (container === list ? siblings : childrenOf(container).filter((item) => areAlike(own, item))).filter(
        isDrawn,
      ),
    }))
    .filter((group) => group.items.length > 1 || (group.items.length === 1 && contains(group.container, focused)));
  return groups.some((group) => group.items.length > 1) ? groups : [];
}
