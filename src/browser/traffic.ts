// The requests of a browser context, in the form that a TV's have.
import type { BrowserContext, Page, Request as Sent } from 'playwright-core';
import { type Header, isUnanswered, keepPostData, type Request } from './network/request.ts';
import { mayBeForWorker, startsSharedWorker } from './shared-worker.ts';

const KEPT = 5000;

export interface PageRequest extends Request {
  readonly sent: Sent;
  /** Undefined for a worker's. */
  readonly page: Page | undefined;
  /** It loads a tab's own page, not a frame's. */
  readonly isNavigation: boolean;
  /** The origin of the page that sent it. */
  readonly pageOrigin: string | undefined;
  /** A stub holds it back, or answers it. */
  stubbed?: 'delayed' | 'answered';
  /** A stub holds it for longer than a step would wait, as when a case looks at a spinner. */
  isHeld?: boolean;
}

const listOf = (headers: Record<string, string>): Header[] =>
  Object.entries(headers).map(([name, value]) => ({ name, value }));

/** The first request of a new tab, and those of a service worker, have no frame. */
function placeOf(sent: Sent): { page: Page | undefined; isTop: boolean } {
  try {
    const frame = sent.frame();
    return { page: frame.page(), isTop: frame.parentFrame() === null };
  } catch {
    return { page: undefined, isTop: sent.serviceWorker() === null };
  }
}

export class Traffic {
  /** Oldest first. */
  readonly requests: PageRequest[] = [];
  /** Counts requests, which gives them an order without a clock. */
  tick = 0;
  /** The tick of the last request that `requests` had to let go. */
  droppedUpTo = 0;
  /** When a request last began or was answered. */
  activeAt = 0;
  private readonly open = new Map<Sent, PageRequest>();
  private readonly connection = { closedBecause: undefined };

  constructor(private readonly onAnswer?: (request: PageRequest) => void) {}

  watch(context: BrowserContext): void {
    context.on('request', (sent) => this.begin(sent));
    context.on('response', (response) => {
      const request = this.open.get(response.request());
      if (!request) return;
      const headers = response.headers();
      const [mimeType] = headers['content-type']?.split(';') ?? [];
      const [status, statusText] = [response.status(), response.statusText()];
      request.response = { status, statusText, mimeType, protocol: undefined, headers: listOf(headers), timing: {} };
      this.activeAt = Date.now();
      this.onAnswer?.(request);
    });
    context.on('requestfinished', (sent) => this.end(sent));
    context.on('requestfailed', (sent) => this.end(sent, sent.failure()?.errorText ?? 'It failed.'));
    const watchPage = (page: Page): void => {
      page.on('close', () => this.abandon(page, Infinity));
      page.on('framenavigated', (frame) => {
        const loading = [...this.open.values()].findLast(
          (one) => one.page === page && one.isNavigation && one.response,
        );
        if (frame === page.mainFrame() && loading) this.abandon(page, loading.tick);
      });
    };
    context.on('page', watchPage).pages().forEach(watchPage);
  }

  after(tick: number): PageRequest[] {
    return this.requests.slice(Math.max(0, this.requests.length - (this.tick - tick)));
  }

  /** Those whose end has not been seen. */
  get inFlight(): PageRequest[] {
    return [...this.open.values()];
  }

  /** Those with no answer yet that can change what the page does. */
  get pending(): PageRequest[] {
    return this.inFlight.filter(
      (one) => isUnanswered(one) && /^(document|xhr|fetch|script)$/.test(one.resourceType ?? ''),
    );
  }

  of(sent: Sent): PageRequest | undefined {
    return this.open.get(sent);
  }

  private begin(sent: Sent): void {
    const { page, isTop } = placeOf(sent);
    const [body, from] = [sent.postDataBuffer(), sent.redirectedFrom()];
    this.activeAt = Date.now();
    const request: PageRequest = {
      ...{ sent, page, connection: this.connection, isDone: false, hasPostData: body !== null },
      tick: ++this.tick,
      requestId: String(this.tick),
      receivedAt: this.activeAt,
      sentAt: undefined,
      startedAt: this.activeAt / 1000,
      method: sent.method(),
      url: sent.url(),
      resourceType: sent.resourceType(),
      headers: listOf(sent.headers()),
      isNavigation: isTop && sent.isNavigationRequest(),
      pageOrigin: URL.parse(page?.url() ?? '')?.origin,
      redirectFrom: from?.url(),
    };
    if (body) keepPostData(request, body);
    const earlier = from && this.requests.findLast((one) => one.sent === from);
    if (earlier) earlier.redirectedTo = request.url;
    this.open.set(sent, request);
    if (this.requests.push(request) > KEPT) this.droppedUpTo = this.requests.shift()?.tick ?? 0;
    if (page && mayBeForWorker(sent)) void this.endWithWorker(page, sent);
  }

  /** Else it would seem to be loading for as long as the page lives, and keep the page from being quiet. */
  private async endWithWorker(page: Page, sent: Sent): Promise<void> {
    // Another engine, or a page that has closed, cannot be asked. The request is then waited for like any other.
    const hasStarted = await startsSharedWorker(page, sent.url(), () => this.open.has(sent)).catch(() => false);
    if (!hasStarted) return;
    this.activeAt = Date.now();
    this.end(sent);
  }

  private end(sent: Sent, errorText?: string): void {
    const request = this.open.get(sent);
    if (!request) return;
    this.open.delete(sent);
    Object.assign(request, { isDone: true, endedAt: Date.now() / 1000, errorText });
  }

  /** The browser does not always tell of the requests that it gives up when a page is left. */
  private abandon(page: Page, beforeTick: number): void {
    for (const { sent, page: owner, tick, response } of this.inFlight)
      if (owner === page && tick < beforeTick) this.end(sent, response ? undefined : 'net::ERR_ABORTED');
  }
}
