// Going to an address, back, or to another tab.
import type { Page } from 'playwright-core';
import { isTimeout } from '../../browser/actions.ts';
import { type Looking, look } from '../../browser/conditions.ts';
import { PageFailure } from '../../browser/find.ts';
import { reasonOf } from '../../browser/launch.ts';
import { UnreachedError } from '../../core/errors.ts';
import { showUrl } from '../../core/network.ts';
import { shortenList } from '../../core/text.ts';
import { poll } from '../../core/waiting.ts';
import { resolveAddress } from '../../http/address.ts';
import { ACTION_MS, NAVIGATION_MS } from './options.ts';
import type { Session } from './session.ts';

const POLL_MS = 50;
const UNREACHED =
  /ERR_(CONNECTION_REFUSED|NAME_NOT_RESOLVED|ADDRESS_UNREACHABLE|UNSAFE_PORT|CERT_|PROXY_|SOCKS_|TUNNEL_)/;

interface Timed {
  timeoutMs?: number | undefined;
}

type Move = (
  page: Page,
  limits: { timeout: number; signal: AbortSignal; waitUntil: 'domcontentloaded' },
) => Promise<unknown>;

async function navigate(
  session: Session,
  { timeoutMs: given }: Timed,
  signal: AbortSignal,
  where: string,
  move: Move,
  needsPage = true,
): Promise<object> {
  const timeoutMs = session.timeFor(given, NAVIGATION_MS);
  // To leave now would cut off what the last step is still saving.
  await session.settle(signal);
  return session.act({ timeoutMs, signal, needsPage }, async ({ page }) => {
    const go = (): Promise<unknown> => move(page, { timeout: timeoutMs, signal, waitUntil: 'domcontentloaded' });
    const isOvertaken = (error: unknown): boolean =>
      /ERR_ABORTED|interrupted by another navigation/.test(reasonOf(error));
    await go()
      // The page that is being left can still send the tab elsewhere, as after it has saved something.
      .catch((error: unknown) => (isOvertaken(error) ? session.ready(page, signal).then(go) : Promise.reject(error)))
      .catch((error: unknown) => {
        const reason = reasonOf(error).replace(/ at \S+$/, '');
        // The `download` step takes the file. An error status with no body is a fault, which a case may allow.
        if (/Download is starting|ERR_HTTP_RESPONSE_CODE_FAILURE/.test(reason)) return;
        if (isTimeout(error)) throw new PageFailure(`${where} did not load within ${timeoutMs} ms.`);
        if (UNREACHED.test(reason))
          throw new UnreachedError(
            `${where} cannot be reached (${reason}). Check the address, and that the app is running.`,
          );
        throw reason.includes('net::') ? new PageFailure(`${where} did not load: ${reason}.`) : error;
      });
  });
}

export async function open(
  session: Session,
  args: Timed & { url: string; newTab?: boolean | undefined },
  signal: AbortSignal,
): Promise<object> {
  const url = resolveAddress(args.url, session.start.baseUrl);
  session.start.redactor.learnFromUrl(url.href);
  if (args.newTab) {
    await session.settle(signal);
    const limits = { timeoutMs: ACTION_MS, signal, needsPage: false };
    session.tabs.goTo(await session.read(limits, ({ page }) => page.context().newPage()));
    await session.start.prepareTab?.();
  }
  return navigate(session, args, signal, showUrl(url), (page, limits) => page.goto(url.href, limits), false);
}

export function history(
  session: Session,
  args: Timed & { go: 'back' | 'forward' | 'reload' },
  signal: AbortSignal,
): Promise<object> {
  const method = ({ back: 'goBack', forward: 'goForward', reload: 'reload' } as const)[args.go];
  return navigate(session, args, signal, 'The page', (page, limits) => page[method](limits));
}

export type TabChoice = 'new' | number | { url?: unknown; title?: unknown };

async function findTab({ tabs }: Session, view: Looking, which: TabChoice): Promise<Page | undefined> {
  if (which === 'new') return tabs.unvisited[0];
  if (typeof which === 'number') return tabs.all.at(which);
  for (const page of tabs.all.toReversed()) {
    // A tab that is loading or closing cannot be asked, and is not the one yet.
    if (
      await look({ ...view, page }, which).then(
        (shortfall) => !shortfall,
        () => false,
      )
    )
      return page;
  }
  return undefined;
}

export function switchTab(
  session: Session,
  { which, timeoutMs: given }: Timed & { which: TabChoice },
  signal: AbortSignal,
): Promise<object> {
  const timeoutMs = session.timeFor(given, ACTION_MS);
  return session.read({ timeoutMs, signal }, async (view) => {
    const page = await poll(() => findTab(session, view, which), Boolean, { timeoutMs, pauseMs: POLL_MS, signal });
    const { tabs } = session;
    if (!page) {
      const listed = shortenList(
        tabs.all.map((one) => one.url()),
        10,
      ).join(', ');
      throw new PageFailure(
        `Expected ${which === 'new' ? 'a new tab' : `the tab ${view.redactor.show(which)}`} within ${timeoutMs} ms. Open are: ${listed}.`,
      );
    }
    tabs.goTo(page);
    await page.bringToFront();
    return { index: tabs.all.indexOf(page), url: page.url() };
  });
}
