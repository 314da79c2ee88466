// What `prove` and `repair` ask of a case's page.
import type { BrowserContext, Page } from 'playwright-core';
import type { DomElement } from '../../../browser/dom.ts';
import { nameElement, observe } from '../../../browser/naming.ts';
import { Relay, TAPPED } from '../../../browser/network/tap.ts';
import { likenessOf, successorOf } from '../../../browser/successor.ts';
import { describeTarget, likeness, target as targetSchema } from '../../../browser/target.ts';
import type { Tap } from '../../../cases/proving/tap.ts';
import type { PlannedCall, Sight, Successor } from '../../../cases/surface.ts';
import { UserError } from '../../../core/errors.ts';
import { log } from '../../../core/log.ts';
import { untilQuiet } from '../checks.ts';
import { ACTION_MS, NAVIGATION_MS } from '../options.ts';
import type { Session } from '../session.ts';

/** Gives the wait for a new tab's tap, which is put in as the tab opens. */
export async function tapPages(
  context: BrowserContext,
  tap: Tap,
  homes: readonly (string | undefined)[],
): Promise<() => Promise<unknown>> {
  if (context.browser()?.browserType().name() !== 'chromium')
    throw new UserError('`prove` needs Chromium or Chrome. Run it with one of those.');
  const tapPage = async (page: Page): Promise<void> => {
    const protocol = await context.newCDPSession(page);
    const relay = new Relay(tap, () => [...homes, page.url()]);
    protocol.on('Fetch.requestPaused', (paused) => {
      // The page may have given the request up meanwhile, and then wants no answer.
      const send = (method: string, params = {}): Promise<unknown> =>
        protocol
          .send(`Fetch.${method}` as 'Fetch.continueRequest', { requestId: paused.requestId, ...params })
          .catch(() => undefined);
      relay.answer({ ...paused }, send).then((isAnswered) => isAnswered || send('continueRequest'), log.bug);
    });
    await protocol.send('Fetch.enable', { patterns: TAPPED as never });
  };
  let newest: Promise<unknown> = Promise.resolve();
  context.on('page', (page) => {
    newest = tapPage(page).catch((error: unknown) => page.isClosed() || log.bug(error));
  });
  await Promise.all(context.pages().map(tapPage));
  return () => newest;
}

/** With `isAfresh` the page is loaded again, unless that would send a form again. */
export async function sightOf(
  session: Session,
  { values, isAfresh }: { values: readonly string[]; isAfresh: boolean },
  signal: AbortSignal,
): Promise<Sight | undefined> {
  const { tabs, traffic, errorAnswers } = session;
  if (!tabs.current?.url().startsWith('http') || tabs.dialog) return undefined;
  if (isAfresh && traffic.requests.findLast(({ isNavigation }) => isNavigation)?.method !== 'GET') return undefined;
  await session.settle(signal);
  const seen = await session.use({ timeoutMs: NAVIGATION_MS, signal }, async (view) => {
    const { page } = view;
    const response = isAfresh ? await page.reload({ timeout: NAVIGATION_MS }) : undefined;
    await untilQuiet(session, signal);
    if (response && !response.ok()) return undefined;
    const fields = page.locator('input:not([type=password]), textarea').filter({ visible: true });
    const held = await fields.evaluateAll((all: DomElement[]) => all.map(({ value }) => String(value)));
    const checks = held.map(async (value, index) => {
      const element = values.includes(value) && (await fields.nth(index).elementHandle({ timeout: ACTION_MS }));
      const named = element && (await nameElement(view, element, values));
      return named && !named.isByPlace ? [{ target: named.target, value }] : [];
    });
    return { ...(await observe(view)), fields: (await Promise.all(checks)).flat() };
  });
  // The case did not ask for this load, so what it brought up is not the case's.
  if (isAfresh) {
    errorAnswers.length = 0;
    tabs.errors.clear();
  }
  return seen?.value;
}

export async function successorIn(
  session: Session,
  { args, info }: PlannedCall,
  kept: readonly string[],
  signal: AbortSignal,
): Promise<Successor | undefined> {
  if (info.use !== 'web' || info.definition?.effect !== 'write' || !session.tabs.current || session.tabs.dialog)
    return undefined;
  const seen = await session.use({ timeoutMs: ACTION_MS, signal }, async (view): Promise<Successor | undefined> => {
    for (const argument of ['target', 'to']) {
      const given = targetSchema.safeParse(args[argument]).data;
      const was = argument === 'target' ? likeness.safeParse(args.was).data : undefined;
      const named = given && (await successorOf(view, given, was, kept));
      if (!named) continue;
      const { target } = named;
      return { argument, target: { ...target }, was: was && likenessOf(named, kept), words: describeTarget(target) };
    }
    return undefined;
  });
  return seen?.value;
}
