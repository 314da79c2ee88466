// Closes an app, sends it to the background and brings it back, and gives it a link or a clean start.
import { UserError } from '../../../core/errors.ts';
import type { JsonObject } from '../../../core/objects.ts';
import { poll } from '../../../core/waiting.ts';
import type { Page } from '../protocol/page.ts';
import type { Session } from '../session.ts';
import type { DeviceCall } from '../tools/define.ts';

const CHANGE_MS = 10_000;
const IS_HIDDEN = '!!(document.hidden || document.webkitHidden)';

/** The tab that stands in front of each suspended app. */
const covers = new WeakMap<Page, unknown>();

/** A browser hides a page behind another tab. */
async function behindTab(page: Page, isHidden: boolean): Promise<void> {
  const { connection } = page;
  const targetId = covers.get(page);
  if (!isHidden) {
    covers.delete(page);
    if (targetId) await connection.attempt('Target.closeTarget', { targetId });
    await connection.attempt('Page.bringToFront');
  } else if (!targetId)
    covers.set(page, (await connection.attempt('Target.createTarget', { url: 'about:blank' }))?.targetId);
  await connection.attempt('Emulation.setFocusEmulationEnabled', { enabled: !isHidden });
}

export async function lifecycle(
  action: 'close' | 'suspend' | 'resume',
  { session, app, context }: DeviceCall,
): Promise<object> {
  const { platform, device } = session;
  const { signal } = context;
  if (action === 'close') {
    if (!platform.stop)
      throw new UserError(
        `A ${device.platform} device cannot close its app, which is hosted. Use launch with relaunch.`,
      );
    session.disconnect('the app was closed');
    await platform.stop(signal);
    return { ok: true };
  }
  const isHidden = action === 'suspend';
  // A TV can freeze a hidden app, which then answers nothing.
  const page = session.livePage ?? (await app()).page;
  if (platform.setHidden) await platform.setHidden(isHidden, page, signal);
  else await behindTab(page, isHidden);
  const look = async (): Promise<boolean> => (await page.evaluate(IS_HIDDEN)).value === isHidden;
  if (await poll(look, Boolean, { timeoutMs: CHANGE_MS, pauseMs: 50, signal })) return { ok: true, hidden: isHidden };
  return {
    ok: false,
    hidden: !isHidden,
    warning: `After ${CHANGE_MS / 1000} s the page is still ${isHidden ? 'visible. This device may not be able to suspend an app' : 'hidden'}.`,
  };
}

/** The address of a hosted app with these parameters, or of any app with this link. */
export function addressFor(
  { device, platform }: Session,
  shown: string,
  link: string | undefined,
  params: JsonObject | undefined,
): string | undefined {
  const query = platform.takesParams ? undefined : params;
  if (link === undefined && !query) return undefined;
  const home = new URL(device.platform === 'pc' ? (device.url ?? shown) : shown);
  const url = URL.parse(link ?? '', home.href);
  if (
    url?.origin !== home.origin ||
    url.protocol !== home.protocol ||
    (url.protocol === 'file:' && url.pathname !== home.pathname)
  )
    throw new UserError('"link" must stay within the app. Give a path, a query or a #route.');
  for (const [name, value] of Object.entries(query ?? {}))
    url.searchParams.set(name, typeof value === 'string' ? value : JSON.stringify(value));
  return url.href;
}
