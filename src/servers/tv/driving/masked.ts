import { poll } from '../../../core/waiting.ts';
import type { App } from './app.ts';

/** For a key that was not waited for. */
const DOT_MS = 150;

/** Call before a key that may type. What it gives tells afterwards whether that went into a masked field. */
export async function watchForDot({ page, markup, signal, session }: App): Promise<() => Promise<true | undefined>> {
  const before = await page.app.entry(markup);
  return async () => {
    if (page.connection.dialog) return undefined;
    const hasDot = ({ masks }: typeof before): boolean => masks > before.masks;
    const polling = { timeoutMs: DOT_MS, pauseMs: 30, signal };
    if (!hasDot(await poll(() => page.app.entry(markup), hasDot, polling))) return undefined;
    await session.collectors.secrets.note(page);
    return true;
  };
}
