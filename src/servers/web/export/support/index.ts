import { dirname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { test as base, expect as baseExpect, type ExpectMatcherState, type Locator, type Page } from '@playwright/test';
import { type App, type Condition, shortfallOf, snapshotOf, startApp, uniqueText, type Waiting } from './runtime.js';
import { settings } from './settings.js';

export type { Answer, LoginStart } from './runtime.js';
export { data, env, exact, field, must, named, text, words } from './runtime.js';

interface Fixtures {
  app: App;
  /** New for each test, for the names of its data. */
  unique: string;
  /** A test checks what a request's body holds. */
  readsBodies: boolean;
  /** The app's address, unless Playwright's config has a `baseURL`. */
  appURL: string | undefined;
  noTimeLimit: undefined;
}

const { viewport, locale, timezoneId, colorScheme, ignoreHTTPSErrors, testIdAttribute } = settings.browser;
const option = { scope: 'test', option: true } as const;

export const test = base.extend<Fixtures>({
  viewport: [viewport, option],
  locale: [locale, option],
  timezoneId: [timezoneId, option],
  colorScheme: [colorScheme, option],
  ignoreHTTPSErrors: [ignoreHTTPSErrors, option],
  testIdAttribute,
  appURL: [settings.baseUrl, option],
  readsBodies: [false, option],
  // Each step has a deadline of its own, and `finally` must get its turn.
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  noTimeLimit: [({}, use, info) => use(void info.setTimeout(0)), { auto: true }],
  // biome-ignore lint/correctness/noEmptyPattern: as above
  unique: ({}, use) => use(uniqueText()),
  // For an error with no context, Playwright saves a snapshot of its own, which holds what was typed.
  async page({ page }, use, info) {
    await use(page);
    const [error] = info.errors;
    if (error) error.errorContext = (await snapshotOf(page)) ?? error.errorContext;
  },
  async app({ browser, context, page, baseURL, appURL, readsBodies }, use) {
    const { app, finish } = startApp({
      ...{ browser, context, page, readsBodies },
      settings: { ...settings, baseUrl: baseURL ?? appURL },
      step: (title, body) => base.step(title, body),
    });
    await use(app);
    await finish();
  },
});

async function meets({ isNot }: ExpectMatcherState, subject: Locator | Page, condition: Condition, waiting?: Waiting) {
  if (isNot) throw new Error('Write toBeGone(), or { $not: … } in the condition, which wait for the page.');
  const shortfall = await shortfallOf(subject, condition, waiting);
  return { pass: shortfall === undefined, message: () => shortfall ?? '' };
}

/** Unlike Playwright's own, these take a transparent element for hidden, and wait for a page that is still drawing. */
export const expect = baseExpect.extend({
  toShow(subject: Locator, waiting?: Waiting) {
    return meets(this, subject, { visible: true }, waiting);
  },
  toBeGone(subject: Locator, waiting?: Waiting) {
    return meets(this, subject, { visible: false }, waiting);
  },
  /** Whole words. A list has the whole text of each match. */
  toShowText(subject: Locator | Page, text: unknown, waiting?: Waiting) {
    return meets(this, subject, { text }, waiting);
  },
  toMeet(subject: Locator | Page, condition: Condition, waiting?: Waiting) {
    return meets(this, subject, condition, waiting);
  },
});

/** A failure in `body` fails the test, which still goes on. */
export async function softly(body: () => Promise<void>): Promise<void> {
  await body().catch((error: Error) => baseExpect.soft(false, error.message).toBe(true));
}

/** A path that counts from the folder that holds `support`. */
export function file(...parts: string[]): string {
  // Neither __dirname nor import.meta exists in both kinds of module.
  const [, here = ''] = /\((.*):\d+:\d+\)/.exec(new Error().stack ?? '') ?? [];
  return resolve(dirname(here.startsWith('file:') ? fileURLToPath(here) : here), '..', ...parts);
}
