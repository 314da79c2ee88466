// Brings a page to the state that its rule describes, in a browser context of its own.
import type { Browser, BrowserContext, Page } from 'playwright-core';
import { reasonOf } from '../../../../browser/launch.ts';
import { readStorageState, type StorageState } from '../../../../browser/storage-state.ts';
import { UserError } from '../../../../core/errors.ts';
import { isLoopback } from '../../../../core/loopback.ts';
import { showUrl } from '../../../../core/network.ts';
import { quote } from '../../../../core/text.ts';
import { settlesWithin, withDeadline } from '../../../../core/waiting.ts';
import type { Shot } from '../config/rules.ts';
import type { PageRule } from '../config/schema.ts';
import { inProject } from '../project-files.ts';
import { SetupError, type Stage } from '../stage.ts';
import { Camera, WATCHED_TIMERS } from './camera.ts';
import { watchTimers } from './in-page.ts';
import { playSteps } from './steps.ts';
import { Visit } from './visit.ts';

const CLOSE_MS = 5000;

export interface Capture {
  png: Buffer;
  /** Its page is still open. */
  camera: Camera;
  /** It changes the page, so ask it last. */
  text(): Promise<string>;
  browserVersion: string;
  /** Sentences on what the picture does not show. */
  remarks: string[];
}

function storageStateOf({ storageState, source }: PageRule, url: URL, { project }: Stage): StorageState {
  const state = storageState && readStorageState(inProject(project, storageState));
  if (typeof state !== 'object' || source.type !== 'static') return state;
  // Our own server's address was not known when the state was saved.
  const isLocal = (origin: string): boolean => URL.canParse(origin) && isLoopback(new URL(origin).hostname);
  return {
    cookies: state.cookies.map((cookie) => (isLoopback(cookie.domain) ? { ...cookie, domain: url.hostname } : cookie)),
    origins: state.origins.map((entry) => (isLocal(entry.origin) ? { ...entry, origin: url.origin } : entry)),
  };
}

function newContext(browser: Browser, { page, viewport, look }: Shot, url: URL, stage: Stage): Promise<BrowserContext> {
  return browser.newContext({
    baseURL: url.href,
    viewport: { width: viewport.width, height: viewport.height },
    deviceScaleFactor: viewport.deviceScaleFactor,
    locale: look.locale,
    timezoneId: look.timezone,
    colorScheme: look.colorScheme,
    reducedMotion: 'reduce',
    serviceWorkers: 'block',
    acceptDownloads: false,
    ignoreHTTPSErrors: url.protocol === 'https:' && isLoopback(url.hostname),
    storageState: storageStateOf(page, url, stage),
  });
}

async function waitUntilShown(page: Page, field: string, selector: string | undefined): Promise<void> {
  if (selector === undefined) return;
  const shown = page.locator(selector).filter({ visible: true }).first();
  await shown.waitFor().catch((error: unknown) => {
    throw new UserError(`Its ${field} ${quote(selector)} matches nothing visible: ${reasonOf(error)}`);
  });
}

async function bringUp(page: Page, shot: Shot, url: URL, visit: Visit, { rules, signal }: Stage): Promise<Camera> {
  const { limits } = rules;
  const timeoutMs = Math.min(limits.stepTimeoutMs, limits.navigationTimeoutMs, limits.itemTimeoutMs / 2);
  page.setDefaultTimeout(timeoutMs);
  await Promise.all([visit.watch(page), page.addInitScript(watchTimers, WATCHED_TIMERS)]);
  await page.goto(url.href, { timeout: limits.navigationTimeoutMs }).catch((error: unknown) => {
    const reason = reasonOf(error).replace(/ at \S+$/, '');
    const isDown = shot.page.source.type === 'existing' && /CONNECTION_REFUSED|NAME_NOT_RESOLVED/.test(reason);
    if (isDown) throw new SetupError(`Nothing answers at ${showUrl(url)}. Start the app.`);
    throw new UserError(`${showUrl(url)} did not load: ${reason}`);
  });
  visit.throwIfBroken();
  await playSteps({ page, timeoutMs, signal, testIdAttribute: 'data-testid' }, shot.page.steps);
  await waitUntilShown(page, 'readySelector', shot.page.readySelector);
  await waitUntilShown(page, 'selector', shot.look.capture === 'element' ? shot.look.selector : shot.page.selector);
  return new Camera(page, shot, limits);
}

/** `base` is the source's address. What goes wrong with the page is a `UserError`. */
export async function withCapture<Value>(
  browser: Browser,
  shot: Shot,
  base: string,
  stage: Stage,
  use: (capture: Capture) => Promise<Value>,
): Promise<Value> {
  const { limits, allowedOrigins } = stage.rules;
  const url = new URL(shot.page.route ?? '', base);
  const visit = new Visit(url, allowedOrigins);
  let context: BrowserContext | undefined;
  const take = async (): Promise<Capture> => {
    context = await newContext(browser, shot, url, stage);
    const page = await context.newPage();
    const camera = await bringUp(page, shot, url, visit, stage);
    const png = await camera.settled(visit);
    visit.throwIfBroken();
    const remarks = [...visit.remarks(page, shot.page.steps.length > 0), ...(await camera.remarks())];
    const text = (): Promise<string> => withDeadline(camera.text(visit), limits.itemTimeoutMs, late).catch(worded);
    return { png, camera, text, browserVersion: browser.version(), remarks };
  };
  const late = (): string => `It did not load and settle within ${limits.itemTimeoutMs} ms (limits.itemTimeoutMs).`;
  const worded = (error: unknown): never => {
    visit.throwIfBroken();
    throw error instanceof UserError ? error : new UserError(`The browser says: ${reasonOf(error)}`);
  };
  try {
    const taken = await withDeadline(take(), limits.itemTimeoutMs, late).catch(worded);
    return await use(taken);
  } finally {
    await settlesWithin(context?.close() ?? Promise.resolve(), CLOSE_MS);
  }
}
