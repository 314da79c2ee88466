// A trace copies the whole page before and after each call. A check that polls would spend most of its time on that.
import type { Page } from 'playwright-core';

/** How Playwright keeps its own polling out of a trace. It has no public way. */
interface Owner {
  _wrapApiCall?<Value>(ask: () => Promise<Value>, options: { internal: true; title: string }): Promise<Value>;
}

/** Leaves the calls of `ask` out of traces and reports. Under a Playwright that cannot, they are shown as usual. */
export function untraced<Value>(page: Page, ask: () => Promise<Value>): Promise<Value> {
  return (page as Owner)._wrapApiCall?.(ask, { internal: true, title: 'page.evaluate' }) ?? ask();
}
