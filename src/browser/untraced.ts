// A trace copies the whole page before and after each call. A check that polls would spend most of its time on that.
import type { Page } from 'playwright-core';

/** How Playwright keeps its own polling out of a trace. It has no public way. */
interface Owner {
  _wrapApiCall?<Value>(ask: () => Promise<Value>, options: { internal: true; title: string }): Promise<Value>;
}

/** `ask` is one call that changes nothing. Under a Playwright that cannot leave it out, it is traced as usual. */
export function untraced<Value>(page: Page, ask: () => Promise<Value>): Promise<Value> {
  return (page as Owner)._wrapApiCall?.(ask, { internal: true, title: 'page.evaluate' }) ?? ask();
}
