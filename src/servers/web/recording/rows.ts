// In a list, other rows may say the same as the tester's. So what its row says is checked within that row.
import type { DomElement } from '../../../browser/dom.ts';
import { locatorOf, type View } from '../../../browser/find.ts';
import { isDated, lasts, respells } from '../../../cases/recording/lasting.ts';
import type { OwnValues } from '../../../cases/recording/own-values.ts';
import type { JsonObject } from '../../../core/objects.ts';

const ROW = 'tr, [role=row], li, [role=listitem]';
const MOST = 3;
const LONGEST = 30;

interface Row {
  css: string;
  texts: string[];
  icons: string[];
  /** All that it says, and all that its list does. */
  whole: string;
  list: string;
}

export interface RowChecks {
  checks: JsonObject[];
  /** A check of this on the whole page is covered by `checks`, or would be met by another row. */
  makesNeedless(text: string): boolean;
}

/** Runs in the page. The short texts and the icons of the innermost row, but for those of its controls. */
function readRow(rows: DomElement[]): Row | undefined {
  const innermost = rows.filter(
    (one) =>
      !rows.some((other) => other !== one && one.contains(other)) &&
      !one.closest('nav, [role=alert], [role=status], [role=menu]'),
  );
  // A notice or a breadcrumb that names the record is often an item of a list, and never a row of a table.
  const inTables = innermost.filter((one) => one.matches('tr, [role=row]'));
  const [row, second] = inTables.length > 0 ? inTables : innermost;
  const field = 'textarea, input:not([type=checkbox], [type=radio], [type=hidden], [type=submit], [type=button])';
  if (!row || second || row.querySelector(field)) return undefined;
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
    whole: row.textContent ?? '',
    list: row.parentElement?.textContent ?? '',
  };
}

/** Conditions for the row that holds one of `values`. */
export async function rowChecks(view: View, values: readonly string[], given: OwnValues): Promise<RowChecks> {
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
    if (!row || checks.length === 0) continue;
    const isOthers = (text: string): boolean =>
      given.isUnique(hasText) && !given.isUnique(text) && row.list.includes(text) && !row.whole.includes(text);
    return {
      checks: checks.slice(0, most),
      makesNeedless: (text) => texts.slice(0, most).includes(text) || isOthers(text),
    };
  }
  return { checks: [], makesNeedless: () => false };
}
