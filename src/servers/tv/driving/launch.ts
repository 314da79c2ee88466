import { UserError } from '../../../core/errors.ts';
import { asObject, type JsonObject } from '../../../core/objects.ts';
import { poll, TimeoutError } from '../../../core/waiting.ts';
import { sentences } from '../../../core/warnings.ts';
import { NoInspectorError } from '../protocol/discovery.ts';
import { DialogError } from '../protocol/errors.ts';
import type { Page } from '../protocol/page.ts';
import type { Session } from '../session.ts';
import { App } from './app.ts';
import { awaitBoot } from './boot.ts';
import { clearData } from './clear-data.ts';
import { addressFor } from './lifecycle.ts';

const RELOAD_MS = 30_000;

interface LaunchRequest {
  reload?: boolean | undefined;
  relaunch?: boolean | undefined;
  attach?: boolean | undefined;
  link?: string | undefined;
  params?: JsonObject | undefined;
  clearData?: boolean | undefined;
  waitBoot: boolean;
}

type How = 'started' | 'reloaded' | 'attached';

const latest = new WeakMap<Session, { request: string; turn: number; endedAt: number; answer: object }>();

/** Returns once the new page is there, so that nothing is read from the old one. */
async function reload(session: Session, page: Page, signal: AbortSignal, url?: string): Promise<void> {
  if (page.connection.dialog) await page.connection.answerDialog(false);
  const { document } = await page.app.about();
  session.resetCollectors();
  // The old page can go on logging until the new one is there.
  const stopListening = page.connection.on('Page.frameNavigated', ({ frame }) => {
    if (asObject(frame).parentId) return;
    stopListening();
    session.collectors.console.reset();
  });
  try {
    // A change of the #route alone loads nothing, so the address is changed in place and then loaded.
    if (url) await page.evaluate(`history.replaceState(null, "", ${JSON.stringify(url)})`);
    await page.connection.send('Page.reload', { ignoreCache: true });
    const isNew = async (): Promise<boolean> => (await aboutOrDialog(page)).document !== document;
    if (!(await poll(isNew, Boolean, { timeoutMs: RELOAD_MS, pauseMs: 25, signal })))
      throw new TimeoutError(`The page did not reload within ${RELOAD_MS} ms. Check the server that hosts the app.`);
  } finally {
    stopListening();
  }
}

async function aboutOrDialog(page: Page): Promise<{ document?: string; [field: string]: unknown }> {
  try {
    return await page.app.about();
  } catch (error) {
    if (error instanceof DialogError) return { dialog: error.dialog };
    throw error;
  }
}

const isAfresh = ({ link, params, clearData: clears }: Partial<Record<keyof LaunchRequest, unknown>>): boolean =>
  link !== undefined || params !== undefined || clears === true;

async function reach(
  session: Session,
  request: LaunchRequest,
  signal: AbortSignal,
  notes: { warning?: string | undefined },
): Promise<{ page: Page; how: How }> {
  const canStart = session.platform.start !== undefined;
  const { link, params } = request;
  const isOwnBrowser = session.device.platform === 'pc';
  const start = async (): Promise<{ page: Page; how: How }> => {
    const url = isOwnBrowser ? addressFor(session, '', link, params) : undefined;
    const page = await session.start(signal, { params, url });
    if (request.clearData || (link !== undefined && !isOwnBrowser)) await renew(page);
    if (params) await session.platform.sendParams?.(params, page);
    return { page, how: 'started' };
  };
  const renew = async (page: Page): Promise<void> => {
    if (link === undefined && !params && !request.clearData) return reload(session, page, signal);
    const shown = await poll(
      () => page.app.about(),
      ({ url }) => url !== 'about:blank',
      { timeoutMs: RELOAD_MS, pauseMs: 25, signal },
    );
    const url = addressFor(session, shown.url, link, params);
    if (request.clearData) notes.warning = await clearData(page, session.collectors.network.after(0));
    await reload(session, page, signal, url);
  };
  if (canStart && !request.attach && !request.reload) return start();
  let page: Page;
  try {
    page = session.livePage ?? (await session.attach());
  } catch (error) {
    if (!(error instanceof NoInspectorError && canStart)) throw error;
    // A browser of our own holds no state that a start could lose.
    if (request.reload || isOwnBrowser) return start();
    throw new UserError(`There is nothing to attach to. ${error.message} Launch without attach.`);
  }
  if (!request.reload && !request.relaunch && !isAfresh(request)) return { page, how: 'attached' };
  await renew(page);
  return { page, how: 'reloaded' };
}

export function checkLaunch(request: Partial<Record<keyof LaunchRequest, unknown>>): void {
  const { relaunch, attach, reload, params } = request;
  if ((attach === true && isAfresh(request)) || (reload === true && params !== undefined))
    throw new UserError('link, params and clearData start the app anew. Leave attach and reload out.');
  if (relaunch === true && (attach === true || reload === true))
    throw new UserError('relaunch ends the app, and attach and reload keep it. Give one of them.');
}

export function launch(session: Session, request: LaunchRequest, signal: AbortSignal): Promise<object> {
  checkLaunch(request);
  const calledAt = performance.now();
  const { device, profile, inputMode } = session;
  const asked = JSON.stringify([
    [request.reload, request.relaunch, request.attach, request.waitBoot].map(Boolean),
    request.link,
    request.params,
    request.clearData,
  ]);
  return session.exclusively(signal, async () => {
    // The same launch was under way when this one was called, and nothing has driven the app since.
    const last = latest.get(session);
    if (last?.request === asked && last.endedAt > calledAt && last.turn === session.turns - 1) {
      last.turn = session.turns;
      return last.answer;
    }
    // So was a start that a reading tool made, which a second start would cut short.
    const { startForReading: start, livePage } = session;
    const notes: { warning?: string | undefined } = {};
    const isStarted =
      start && livePage && !isAfresh(request) && start.endedAt > calledAt && start.turn === session.turns - 1;
    const { page, how } = isStarted ? { page: livePage, how: 'started' } : await reach(session, request, signal, notes);
    if (how !== 'attached') session.speed.hasLaunched = true;
    if (how !== 'attached' && !isStarted) session.speed.launchMs = undefined;
    let bootReady = isStarted ? start.bootReady : undefined;
    if (!isStarted && how !== 'attached' && request.waitBoot)
      bootReady = await awaitBoot(new App(session, page, profile, signal));
    const { url, title, userAgent, dialog } = await aboutOrDialog(page);
    const answer = {
      device: device.id,
      engine: device.engine,
      inputMode,
      attached: {
        how,
        url,
        title,
        userAgent,
        dialog,
        bootReady,
        readyMs: how === 'attached' ? undefined : session.speed.launchMs,
      },
      warning: sentences(notes.warning, session.networkFaults.caveat) || undefined,
    };
    latest.set(session, { request: asked, turn: session.turns, endedAt: performance.now(), answer });
    return answer;
  });
}
