// Finds the element that a step names, and says what is there instead.
import type { Locator, Page } from 'playwright-core';
import { UserError } from '../core/errors.ts';
import { nearest, quote, shorten, shortenList } from '../core/text.ts';
import { type ElementFacts, readElements } from './in-page.ts';
import { locate } from './locator.ts';
import { chainOf, describeTarget, type Finding, type Target } from './target.ts';
import { untraced } from './untraced.ts';

const MOST_NAMED = 6;
const FIELD_ROLES = ['textbox', 'searchbox', 'combobox', 'checkbox', 'radio', 'spinbutton', 'slider', 'switch'];
const SNAPSHOT_MS = 2000;

/** The page is not as a step needs it. That is the app's fault, not the rig's. */
export class PageFailure extends UserError {}

/** A page, and how a step looks at it. */
export interface View extends Finding {
  readonly page: Page;
  readonly timeoutMs: number;
  readonly signal: AbortSignal;
}

export function locatorOf(view: View, target: Target, withHidden = false): Locator {
  return locate(view.page.mainFrame(), chainOf(target, { ...view, withHidden }));
}

export function elementsOf(locator: Locator, most: number): Promise<{ count: number; facts: ElementFacts[] }> {
  return untraced(locator.page(), () => locator.evaluateAll(readElements, most));
}

export function severalFound(target: Target, count: number, facts: readonly ElementFacts[]): string {
  const named = facts
    .slice(0, MOST_NAMED)
    .map(
      ({ tag, text, around, attributes: { id } }) =>
        `<${tag}${id ? ` id=${quote(id)}` : ''}> ${shorten(text, 40)}`.trim() +
        (around ? ` in ${shorten(around, 40)}` : ''),
    );
  return `${count} elements match ${describeTarget(target)}: ${named.join('; ')}. Narrow it with "within", "hasText" or "nth".`;
}

/** The names that the page has for elements of these roles. */
async function namesOf(scope: Locator, roles: readonly string[]): Promise<string[]> {
  const snapshot = await scope.ariaSnapshot({ timeout: SNAPSHOT_MS });
  const found = [...snapshot.matchAll(/^ *- '?(\w+) "((?:[^"\\\n]|\\.)*)"/gm)];
  return [
    ...new Set(found.flatMap(([, role = '', name = '']) => (roles.includes(role) ? name.replace(/\\(.)/g, '$1') : []))),
  ];
}

async function othersLike(view: View, { role, name, label, within, frame }: Target): Promise<string> {
  const wanted = name ?? label;
  if (wanted === undefined) return '';
  const scope = locatorOf(view, within ? { frame, ...within } : { css: 'body', frame }, true).first();
  const names = await namesOf(scope, role ? [role].flat() : FIELD_ROLES);
  const holding = names.find((one) => one.toLowerCase().includes(wanted.toLowerCase()));
  const likeliest = holding ?? nearest(wanted, names);
  if (likeliest !== undefined) return ` The nearest is ${quote(likeliest)}.`;
  const listed = shortenList(
    names.map((one) => quote(shorten(one, 40))),
    MOST_NAMED * 2,
  );
  return names.length > 0 ? ` ${role ? `Those of that role` : 'The fields'} are: ${listed.join(', ')}.` : '';
}

/** Why no single element was found. Undefined if one is there now. */
export async function whyNotFound(view: View, target: Target): Promise<string | undefined> {
  for (const outer of [target.frame, target.within && { frame: target.frame, ...target.within }]) {
    if (outer && (await locatorOf(view, outer, true).count()) === 0) return whyNotFound(view, outer);
  }
  const { count, facts } = await elementsOf(locatorOf(view, target), MOST_NAMED);
  if (count > 0) return count > 1 ? severalFound(target, count, facts) : undefined;
  const sought = describeTarget(target);
  if ((await locatorOf(view, target, true).count()) > 0) return `The ${sought} is in the page, but hidden.`;
  // A hint is not worth a second failure.
  return `Found no ${sought}.${await othersLike(view, target).catch(() => '')}`;
}
