// The short timeouts that a page has set, since what one of them will show is not absent. These functions run in the
// page. Each is sent as text, so it can use nothing around it.
import type { DomWindow } from './dom.ts';

declare const window: DomWindow & Record<symbol, Pending | undefined>;

/** By id. Times are `Date.now()`. */
type Pending = Map<unknown, { setAt: number; dueAt: number }>;

/** A longer timeout is most often the one that takes a notice away, which a later step may want to see. */
export const SHORT_TIMEOUT_MS = 2000;

/** Runs before the page's own scripts. Their handlers are passed on untouched. */
export function watchTimeouts(longestMs: number): void {
  const pending: Pending = new Map();
  Object.defineProperty(window, Symbol.for('qualien-mcp.timeouts'), { value: pending, configurable: true });
  window.setTimeout = new Proxy(window.setTimeout, {
    apply(set, self, given) {
      const id = Reflect.apply(set, self, given);
      const [setAt, ms] = [Date.now(), Number(given[1])];
      // The oldest come first.
      for (const [old, { dueAt }] of pending) {
        if (dueAt >= setAt) break;
        pending.delete(old);
      }
      if (ms > 0 && ms <= longestMs) pending.set(id, { setAt, dueAt: setAt + ms });
      return id;
    },
  });
  window.clearTimeout = new Proxy(window.clearTimeout, {
    apply(clear, self, given) {
      pending.delete(given[0]);
      return Reflect.apply(clear, self, given);
    },
  });
}

/** Whether one that was set by then has yet to run. */
export function awaitsTimeout(setBy: number): boolean {
  const pending = window[Symbol.for('qualien-mcp.timeouts')]?.values() ?? [];
  return [...pending].some(({ setAt, dueAt }) => setAt <= setBy && dueAt >= Date.now());
}
