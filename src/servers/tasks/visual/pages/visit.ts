// One visit to a page: keeps it to the allowed origins, and tells what it still loads and what went wrong on the way.
import type { Page } from 'playwright-core';
import { RESTLESS_MS } from '../../../../browser/settle.ts';
import { type PageRequest, Traffic } from '../../../../browser/traffic.ts';
import { UserError } from '../../../../core/errors.ts';
import { showUrl } from '../../../../core/network.ts';
import { quote, shorten, shortenList } from '../../../../core/text.ts';
import { redact } from '../../../../secrets/redact.ts';

const MOST_NAMED = 3;
const SHOWN = /^(document|stylesheet|image|media|font)$/i;

const originOf = (url: string): string => new URL(url).origin.replace(/^ws/, 'http');

const listed = (items: Iterable<string>): string => shortenList([...new Set(items)], MOST_NAMED).join(', ');

/** Without the endings that static servers add or drop by themselves. */
const placeOf = ({ origin, pathname }: URL): string => origin + pathname.replace(/\/?(index)?(\.html)?$/, '');

const addressOf = ({ url }: PageRequest): string => url.split('?', 1)[0] ?? url;

export class Visit {
  private readonly allowed: Set<string>;
  private readonly traffic = new Traffic((request) => this.answered(request));
  private readonly failed = new Set<string>();
  private firstError: string | undefined;
  private page: Page | undefined;
  /** By origin: whether the page would have shown what it asked for. */
  private readonly blocked = new Map<string, boolean>();
  private document: { status: number; url: string } | undefined;

  constructor(
    private readonly url: URL,
    allowedOrigins: string[],
  ) {
    this.allowed = new Set([url.origin, ...allowedOrigins].map(originOf));
  }

  async watch(page: Page): Promise<void> {
    const context = page.context();
    this.page = page;
    this.traffic.watch(context);
    page.on('pageerror', ({ message }) => {
      this.firstError ??= message;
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
    const open = this.open.filter(({ receivedAt }) => Date.now() - receivedAt < RESTLESS_MS);
    if (open.length === 0) return undefined;
    const firstTicks = new Map(this.traffic.requests.toReversed().map((one) => [addressOf(one), one.tick]));
    return open.every((one) => (firstTicks.get(addressOf(one)) ?? one.tick) < one.tick) ? 'repeats' : 'news';
  }

  /** Sentences on what a picture does not show, such as that it is of the login page. */
  remarks(page: Page, mayHaveLeft: boolean): string[] {
    const hasLeft = !mayHaveLeft && placeOf(new URL(page.url())) !== placeOf(this.url);
    // A body that the page does not read may never end.
    const unanswered = this.open.flatMap(({ response, url }) => (response ? [] : this.nameOf(url)));
    return [
      hasLeft && `It led on to ${this.nameOf(page.url())}.`,
      this.blocked.size > 0 && `Requests to ${[...this.blocked.keys()].join(', ')} were blocked.`,
      this.failed.size > 0 && `Requests failed: ${listed(this.failed)}.`,
      unanswered.length > 0 && `It had no answer from ${listed(unanswered)}.`,
      this.firstError && `It threw ${quote(redact(this.firstError))}.`,
    ].flatMap((remark) => remark || []);
  }

  /** An error page, or a page with a part missing, is no picture of the product. */
  throwIfBroken(): void {
    const missed = [...this.blocked.keys()].filter((origin) => this.blocked.get(origin));
    if (missed.length > 0) {
      throw new UserError(
        `It shows content from ${missed.join(', ')}, which is not in visual.allowedOrigins. Serve that from the project, or have the user allow it.`,
      );
    }
    if (this.document && this.document.status >= 400) {
      throw new UserError(`${showUrl(this.document.url)} answered with HTTP ${this.document.status}.`);
    }
  }

  /** Without streams, which never end. */
  private get open(): PageRequest[] {
    return this.traffic.inFlight.filter(
      ({ page, resourceType }) => page === this.page && !/^(eventsource|media)$/.test(resourceType ?? ''),
    );
  }

  private answered({ page, response, url, isNavigation }: PageRequest): void {
    const status = response?.status;
    if (page !== this.page || status === undefined) return;
    if (status >= 400) this.failed.add(`${this.nameOf(url)} (HTTP ${status})`);
    if (isNavigation) this.document = { status, url };
  }

  /** With no query, which may hold a token, and without the page's own origin, whose port may be any. */
  private nameOf(url: string): string {
    const { protocol, origin, pathname } = new URL(url);
    if (!protocol.startsWith('http')) return `an address of the kind ${protocol.slice(0, -1)}`;
    return shorten(redact((origin === this.url.origin ? '' : origin) + pathname), 120);
  }

  private isForeign(url: string): boolean {
    return /^(http|ws)s?:/.test(url) && !this.allowed.has(originOf(url));
  }

  private block(url: string, type: string): void {
    const origin = originOf(url);
    this.blocked.set(origin, this.blocked.get(origin) || SHOWN.test(type));
  }
}
