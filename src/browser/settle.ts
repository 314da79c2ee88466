// When a page has loaded, and when it has drawn what it loaded.
import type { Page } from 'playwright-core';
import { settlesWithin } from '../core/waiting.ts';
import { stillForMs } from './in-page.ts';
import type { Traffic } from './traffic.ts';
import { untraced } from './untraced.ts';

/** A page whose pictures or trackers take longer is used as it is. */
const LOAD_MS = 3000;
/** A page that polls is never quiet, and is judged after this long. */
export const RESTLESS_MS = 5000;

export async function untilLoaded(page: Page, signal: AbortSignal): Promise<void> {
  await settlesWithin(page.waitForLoadState('load', { timeout: LOAD_MS, signal }), LOAD_MS);
}

/** No request and no new element for `quietMs`. The page's context needs `watchChanges` as an init script. */
export async function isQuiet(page: Page | undefined, traffic: Traffic, quietMs: number): Promise<boolean> {
  // A page that is loading cannot be asked.
  const stillMs = page ? await untraced(page, () => page.evaluate(stillForMs)).catch(() => 0) : 0;
  const now = Date.now();
  const isLoading = traffic.pending.some(({ receivedAt, isHeld }) => !isHeld && now - receivedAt < RESTLESS_MS);
  return !isLoading && Math.min(stillMs, now - traffic.activeAt) >= quietMs;
}
