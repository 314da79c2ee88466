// In a list, other rows may say the same as the tester's. So what its row says is checked within that row.
import type { DomElement } from '../../../browser/dom.ts';
import { locatorOf, type View } from '../../../browser/find.ts';
import { isDated, lasts, respells } from '../../../cases/recording/lasting.ts';
import type { OwnValues } from '../../../cases/recording/own-values.ts';
import type { JsonObject } from '../../../core/objects.ts';

const ROW = 'tr, [role=row], li, [role=listitem]';
const MOST = 3;
const LONGEST = 30;

/** Runs in the page. The short texts and the icons of the innermost row, but for those of its controls. */
function readRow(rows: DomElement[]): { css: string; texts: string[]; icons: string[] } | undefined {
  const [row, second] = rows.filter((one) => !rows.some((other) => other !== one && one.contains(other)));
  if (
    !row ||
    second ||
    row.closest('nav, [role=alert], [role=status], [role=menu]') ||
    row.querySelector('input:not([type=checkbox]), textarea')
  )
    return undefined;
  const parts = [...row.querySelectorAll('*')].filter(
    (one) =>
      one.checkVisibility({ visibilityProperty: true, opacityProperty: true }) &&
      one.getBoundingClientRect().width > 1 &&
      !one.closest('a, th, button, label, select, [role=button]'),
  );
  const role = row.getAttribute('role');
  return {
    css: role ? `[role=${role}]` : row.localName,
    texts: parts
      .filter((one) => [...one.children].length === 0)
      .map((one) => (one.textContent ?? '').replace(/\s+/g, ' ').trim()),
    icons: parts.flatMap((one) => (one.localName === 'img' && one.getAttribute('alt')) || []),
  };
}

/** Conditions for the row that holds one of `values`, and the texts that they cover. */
export async function rowChecks(
  view: View,
  values: readonly string[],
  given: OwnValues,
): Promise<{ checks: JsonObject[]; texts: string[] }> {
  const own = given.all;
  for (const hasText of values) {
    const row = await locatorOf(view, { css: ROW, hasText }).evaluateAll(readRow);
    const isState = (text: string): boolean =>
      text.length <= LONGEST &&
      /[\p{L}\d]/u.test(text) &&
      !isDated(text) &&
      lasts(text, own) &&
      !text.endsWith(':') &&
      !own.some((value) => value.length > 3 && text.includes(value));
    // Another row may have the same choice or amount.
    const isEntered = (text: string): boolean =>
      text !== hasText && own.some((value) => (text === value && !given.isUnique(value)) || respells(text, value));
    const entered = [...new Set(row?.texts)].filter(isEntered);
    const [states = [], icons = []] = [row?.texts, row?.icons].map((all) => [...new Set(all)].filter(isState));
    const texts = [...new Set([...entered, ...states])];
    const most = Math.max(MOST, entered.length);
    const within = { css: row?.css, hasText };
    const checks = [
      ...texts.map((text) => ({ target: { text, within } })),
      ...icons.map((alt) => ({ target: { alt, within } })),
    ];
    if (checks.length > 0) return { checks: checks.slice(0, most), texts: texts.slice(0, most) };
  }
  return { checks: [], texts: [] };
}
