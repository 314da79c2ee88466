// The assistant's browser, as a recording sees it. It only looks, and takes no snapshot, which would renew the refs.
import type { ElementHandle, JSHandle, Page } from 'playwright-core';
import type { DomElement, DomWindow } from '../../../browser/dom.ts';
import type { View } from '../../../browser/find.ts';
import { observe } from '../../../browser/naming.ts';
import type { Observation } from '../../../cases/recording/observation.ts';
import type { Recording } from '../../../cases/recording/surface-recorder.ts';
import { PlaywrightServer } from '../cases/attach.ts';
import { Session } from '../session.ts';

declare const window: DomWindow & Record<symbol, unknown>;

export const LOOK_MS = 20_000;
export const REF = /^(?:aria-ref=)?((?:f\d+)?e\d+)$/;
const LOCATOR_CODE = /^(page\.)?(getBy\w+|locator|frameLocator)\(/;
const HANDED_OVER = 'qualien-mcp/element';

export interface Look extends Observation {
  page: Page;
  url: string;
  /** What its text fields hold. */
  entries: string[];
  /** The elements that showed. */
  shown?: JSHandle<WeakSet<object>> | undefined;
}

export class Watcher {
  readonly session: Session;
  readonly server: PlaywrightServer;

  /** `tool` is any of the Playwright server's. */
  constructor({ context, secrets }: Recording, tool: string) {
    this.server = new PlaywrightServer(context, tool, {});
    this.session = new Session({
      ...{
        redactor: secrets.redactor,
        baseUrl: context.qe.cases.baseUrl,
        state: undefined,
        headers: {},
        readsBodies: false,
      },
      open: () => this.server.detach().then(() => this.server.attach(AbortSignal.timeout(3 * LOOK_MS))),
    });
  }

  /** Undefined while a dialog stops the page, and with no tab. */
  get view(): View | undefined {
    const { tabs, options } = this.session;
    const page = tabs.dialog ? undefined : tabs.current;
    return (
      page && {
        page,
        timeoutMs: LOOK_MS,
        signal: AbortSignal.timeout(LOOK_MS),
        testIdAttribute: options.testIdAttribute,
      }
    );
  }

  /** With `isSettled`, after the requests under way have been answered. */
  async look(isSettled: boolean): Promise<Look | undefined> {
    const { session } = this;
    const once = async (): Promise<Look | undefined> => {
      const { view } = this;
      if (!view) return undefined;
      const { page, signal } = view;
      if (isSettled) await session.settle(signal);
      await page.waitForLoadState('domcontentloaded', { timeout: LOOK_MS });
      const showing = (): WeakSet<object> =>
        new WeakSet(
          [...window.document.querySelectorAll('*')].filter((one) => one.checkVisibility({ visibilityProperty: true })),
        );
      const [observation, shown] = await Promise.all([
        observe(view),
        isSettled ? page.evaluateHandle(showing) : undefined,
      ]);
      return { ...observation, page, url: page.url(), shown };
    };
    // The page may have been replaced under the first try.
    return (await session.tabs.unlessDialog(once().catch(once)))?.value;
  }

  /** What the server will take `target` for. Undefined if that is not one element. */
  async element({ page, signal }: View, target: string): Promise<ElementHandle | undefined> {
    const [, ref] = REF.exec(target) ?? [];
    if (ref === undefined && LOCATOR_CODE.test(target)) {
      // Only the server can read a locator that is written as code.
      const handOver = `(element) => { window[Symbol.for('${HANDED_OVER}')] = element; }`;
      if ((await this.server.call('browser_evaluate', { target, function: handOver }, signal)).isError)
        return undefined;
      const take = (key: string): unknown => {
        const element = window[Symbol.for(key)];
        delete window[Symbol.for(key)];
        return element;
      };
      return (await page.evaluateHandle(take, HANDED_OVER)).asElement() ?? undefined;
    }
    // The server is about to say what is wrong with a selector.
    const [only, second] = await page
      .locator(ref ? `aria-ref=${ref}` : target)
      .elementHandles()
      .catch(() => []);
    return second ? undefined : only;
  }
}

/** Whether the element did not show yet at that look. */
export async function isNewSince({ shown }: Look, element: ElementHandle): Promise<boolean> {
  const had = (all: WeakSet<object>, one: DomElement): boolean => all.has(one);
  // One of another page or frame cannot even be asked about.
  return !(await shown?.evaluate(had, element as never as DomElement).catch(() => false));
}
