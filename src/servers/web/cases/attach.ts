// Joins the browser of a Playwright server, so that a case's own steps and its calls to that server share a page.
import { join } from 'node:path';
import type { Browser, BrowserContext, Page } from 'playwright-core';
import { textOf } from '../../../cases/answers.ts';
import type { Gateway } from '../../../cases/surface.ts';
import { UserError } from '../../../core/errors.ts';
import { namesIn, readJsonIfSound, statOf } from '../../../core/files.ts';
import { asObject, type JsonObject, textIn } from '../../../core/objects.ts';
import type { ToolResult } from '../../../core/tool.ts';
import { siblingTool } from './playwright.ts';

/** The variable of catalog/playwright.json under which the server lists its browsers. */
const REGISTRY = 'PWTEST_SERVER_REGISTRY';
const CONNECT_MS = 10_000;

/** The server's browser is out of our reach, as when it runs on another machine. */
export class NotAttachable extends UserError {}

/** The place of the tab that the server acts on, if this answer lists the tabs. */
export function currentTabIn(answer: ToolResult): number | undefined {
  const [, index] = /^- (\d+): \(current\)/m.exec(textOf(answer)) ?? [];
  return index === undefined ? undefined : Number(index);
}

export class PlaywrightServer {
  /** Where its browser keeps traces while they are taken. */
  tracesFolder: string | undefined;
  private browser: Browser | undefined;

  /** `tool` is any of its tools, as listed. */
  constructor(
    private readonly rig: Gateway,
    private readonly tool: string,
    private readonly meta: JsonObject,
  ) {}

  call(name: string, args: JsonObject, signal: AbortSignal): Promise<ToolResult> {
    return this.rig.call(siblingTool(this.tool, name), args, { signal, meta: this.meta });
  }

  async attach(signal: AbortSignal): Promise<{ context: BrowserContext; page: Page }> {
    const cannot = (why: string): Error =>
      new NotAttachable(`Browser steps cannot share a page with ${this.tool}: ${why}`);
    // This opens its browser, while we load our half.
    const [tabs, { playwright }] = await Promise.all([
      this.call('browser_tabs', { action: 'list' }, signal),
      import('../../../browser/playwright.ts'),
    ]);
    const { scratchFolder } = await this.rig.lookUp(this.tool);
    const folder = join(scratchFolder ?? '', REGISTRY);
    const [newest] = (scratchFolder ? namesIn(folder) : [])
      .map((name) => join(folder, name))
      .sort((one, other) => (statOf(other)?.mtimeMs ?? 0) - (statOf(one)?.mtimeMs ?? 0));
    if (!newest)
      throw cannot(
        tabs.isError === true
          ? textOf(tabs)
          : "only the catalog's own playwright server, on this machine, can be joined.",
      );
    const { endpoint, browser: { browserName, launchOptions } = {} } = asObject(readJsonIfSound(newest)) as {
      endpoint?: string;
      browser?: JsonObject;
    };
    this.tracesFolder = textIn(asObject(launchOptions).tracesDir);
    const engine = browserName === 'firefox' || browserName === 'webkit' ? browserName : 'chromium';
    const browser: Browser = await playwright[engine]
      .connect(String(endpoint), { timeout: CONNECT_MS })
      .catch((error: Error) => Promise.reject(cannot(error.message.split('\n', 1).join())));
    this.browser = browser;
    const context = browser.contexts().findLast((one) => one.pages().length > 0);
    const page = context?.pages()[currentTabIn(tabs) ?? 0];
    if (!context || !page) throw cannot(`it has no tab open. ${textOf(tabs)}`);
    return { context, page };
  }

  /** Its browser stays as it is. */
  async detach(): Promise<void> {
    await this.browser?.close();
  }
}
