// Chromium tells a page that it has asked for a shared worker's script, and tells only the worker of the answer.
import type { Page, Request } from 'playwright-core';
import { sleep } from '../core/waiting.ts';

const PAUSE_MS = 50;
const MOST_LOOKS = 100;

/** The browser fetches a worker's script by itself, without the headers that a page would add. */
export function mayBeForWorker(sent: Request): boolean {
  return sent.resourceType() === 'script' && !('user-agent' in sent.headers());
}

/** Whether a shared worker comes to run the script at `url`, which shows that its request was answered. */
export async function startsSharedWorker(page: Page, url: string, isOpen: () => boolean): Promise<boolean> {
  await sleep(PAUSE_MS);
  if (!isOpen()) return false;
  const inspector = await page.context().newCDPSession(page);
  try {
    const { targetInfo: own } = await inspector.send('Target.getTargetInfo');
    for (let looks = 0; looks < MOST_LOOKS && isOpen(); looks++) {
      const { targetInfos } = await inspector.send('Target.getTargets', { filter: [{ type: 'shared_worker' }] });
      if (targetInfos.some((one) => one.url === url && one.browserContextId === own.browserContextId)) return true;
      await sleep(PAUSE_MS);
    }
    return false;
  } finally {
    await inspector.detach();
  }
}
