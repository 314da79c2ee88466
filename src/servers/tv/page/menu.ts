import type { Markup, Menu } from './api.ts';
import { all, contains } from './elements.ts';
import { findFocus } from './focus.ts';
import { textOf } from './text.ts';
import { cut, squeeze } from './text-match.ts';
import { styleOf } from './visibility.ts';

function itemsOf({ menu }: Markup): Element[] {
  if (!menu) return [];
  const roots = menu.root ? all(menu.root) : [document.documentElement];
  return all(menu.item).filter(
    (item) => styleOf(item)?.display !== 'none' && roots.some((root) => contains(root, item)),
  );
}

function titleOf(item: Element, { menu }: Markup): string {
  const title = (menu?.title && all(menu.title, item)[0]) || item;
  // A folded menu hides its titles.
  return textOf(title) || squeeze((title as Element & { textContent: string }).textContent);
}

/** The first-level item that has the focus, or -1. A section's own entries can lie inside its item. */
export function menuIndexOf(focused: Element, markup: Markup): number {
  const isFocused = (item: Element): boolean =>
    item === focused || (contains(item, focused) && textOf(focused).indexOf(titleOf(item, markup)) >= 0);
  return itemsOf(markup).map(isFocused).lastIndexOf(true);
}

export function menu(markup: Markup): Menu {
  const items = itemsOf(markup);
  const focused = findFocus(markup).element;
  const roots = markup.menu?.root ? all(markup.menu.root) : [];
  const first = items[0]?.getBoundingClientRect();
  const second = items[1]?.getBoundingClientRect();
  return {
    items: items.map((item) => cut(titleOf(item, markup), 200)),
    index: focused ? menuIndexOf(focused, markup) : -1,
    isInRoot: focused !== undefined && roots.some((root) => contains(root, focused)),
    isHorizontal: !!first && !!second && Math.abs(second.left - first.left) > Math.abs(second.top - first.top),
  };
}
