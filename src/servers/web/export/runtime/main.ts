// The build bundles this as the runtime.js of exported tests, so that they wait and judge by the very code that cases do.
import type { Locator, Page } from 'playwright-core';
import type { App, AppStart, Condition, Waiting } from '../support/runtime.js';
import { appOf, WebApp } from './app.ts';

export { uniqueText } from '../../../../cases/values.ts';
export { snapshotOf } from './app.ts';
export { data, env, exact, field, must, named, text, words } from './values.ts';

export function startApp(start: AppStart): { app: App; finish(): Promise<void> } {
  const app = new WebApp(start);
  return { app, finish: () => app.finish() };
}

export function shortfallOf(
  subject: Locator | Page,
  condition: Condition,
  waiting: Waiting = {},
): Promise<string | undefined> {
  const target = 'goto' in subject ? undefined : subject;
  return appOf(target?.page() ?? (subject as Page)).shortfall(target, condition, waiting);
}
