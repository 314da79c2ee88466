// Keeps a page to the allowed origins, and knows what it is still loading.
import type { Page, Request } from 'playwright-core';
import { UserError } from '../../../../core/errors.ts';
import { showUrl } from '../../../../core/network.ts';

/** A request that is open for longer is taken for a long poll. */
const LONGEST_REQUEST_MS = 5000;
const SHOWN = /^(document|stylesheet|image|media|font)$/i;

const originOf = (url: string): string => new URL(url).origin.replace(/^ws/, 'http');

export class Traffic {
  private readonly allowed: Set<string>;
  private readonly open = new Map<Request, { since: number; isRepeat: boolean }>();
  private readonly asked = new Set<string>();
  /** By origin: whether the page would have shown what it asked for. */
  private readonly blocked = new Map<string, boolean>();
  private document: { status: number; url: string } | undefined;

  constructor(origins: string[]) {
    this.allowed = new Set(origins.map(originOf));
  }

  async watch(page: Page): Promise<void> {
    const context = page.context();
    page.on('request', (request) => {
      if (/^(eventsource|media)$/.test(request.resourceType())) return;
      const [address = ''] = request.url().split('?', 1);
      this.open.set(request, { since: Date.now(), isRepeat: this.asked.has(address) });
      this.asked.add(address);
    });
    page.on('requestfinished', (request) => this.open.delete(request));
    page.on('requestfailed', (request) => this.open.delete(request));
    page.on('response', (response) => {
      if (!response.request().isNavigationRequest() || response.frame() !== page.mainFrame()) return;
      this.document = { status: response.status(), url: response.url() };
    });
    await context.route(
      (url) => this.isForeign(url.href),
      (route) => {
        this.block(route.request().url(), route.request().resourceType());
        return route.abort('blockedbyclient');
      },
    );
    await context.routeWebSocket(
      (url) => this.isForeign(url.href),
      (socket) => {
        this.block(socket.url(), 'websocket');
        return socket.close();
      },
    );
    // Playwright's routes do not see where a redirect leads.
    const session = await context.newCDPSession(page);
    session.on('Fetch.requestPaused', ({ requestId, request, resourceType }) => {
      const isForeign = this.isForeign(request.url);
      if (isForeign) this.block(request.url, resourceType);
      const sent = isForeign
        ? session.send('Fetch.failRequest', { requestId, errorReason: 'BlockedByClient' })
        : session.send('Fetch.continueRequest', { requestId });
      sent.catch(() => {});
    });
    await session.send('Fetch.enable');
  }

  /** With `repeats`, it waits only for addresses that it has asked before, as a page does that polls. */
  get loading(): 'news' | 'repeats' | undefined {
    const open = [...this.open.values()].filter(({ since }) => Date.now() - since < LONGEST_REQUEST_MS);
    if (open.length === 0) return undefined;
    return open.every(({ isRepeat }) => isRepeat) ? 'repeats' : 'news';
  }

  get blockedOrigins(): string[] {
    return [...this.blocked.keys()];
  }

  /** An error page, or a page with a part missing, is no picture of the product. */
  throwIfBroken(): void {
    const missed = this.blockedOrigins.filter((origin) => this.blocked.get(origin));
    if (missed.length > 0) {
      throw new UserError(
        `It shows content from ${missed.join(', ')}, which is not in visual.allowedOrigins. Serve that from the project, or have the user allow it.`,
      );
    }
    if (this.document && this.document.status >= 400) {
      throw new UserError(`${showUrl(this.document.url)} answered with HTTP ${this.document.status}.`);
    }
  }

  private isForeign(url: string): boolean {
    return /^(http|ws)s?:/.test(url) && !this.allowed.has(originOf(url));
  }

  private block(url: string, type: string): void {
    const origin = originOf(url);
    this.blocked.set(origin, this.blocked.get(origin) || SHOWN.test(type));
  }
}
