// The requests of one device, and what is known to be missing from them.

import { requestHeadersOf, responseHeadersOf } from '../../../browser/network/request.ts';
import { objectsIn } from '../../../core/objects.ts';
import { NO_REDACTION, type Redaction, Redactor } from '../../../secrets/redactor.ts';
import { SHORTEST_FOUND } from '../../../secrets/text-index.ts';
import { type Collector, Ring } from '../collectors/collector.ts';
import type { Connection } from '../protocol/connection.ts';
import { followRequests } from './events.ts';
import type { TvRequest } from './request.ts';
import { followWorkers } from './workers.ts';

const KEPT = 1000;
const COOKIES_MS = 2000;

/** The requests that an assertion looks at: those after the tick `from`. */
export interface Window {
  from: number;
  /** The time of that tick. */
  at: number;
  since: 'mark' | 'launch' | 'call';
}

export class NetworkLog implements Collector {
  /** Of the requests since launch. */
  dropped = 0;
  /** Outlives a launch, as the window of a mark does. */
  private readonly ring = new Ring<TvRequest>(KEPT);
  /** Counts requests, launches and connections, which gives them one order without a clock. */
  private tick = 0;
  private readonly last = { launch: 0, drop: 0, reconnect: 0, lateAttach: 0 };
  /** The app was launched, and no request has been seen since. */
  private isStarting = false;
  private marked: (Window & { isUsed: boolean }) | undefined;
  private lateAttachBefore = 0;
  private cookies: string[] = [];
  /** The workers whose requests are not heard now, and the last that was not. */
  private unheard = new Set<{ why: string }>();
  private lastUnheard = { why: '', tick: 0 };

  /** `typed` gives the secrets that were typed into the app. */
  constructor(private readonly typed: () => string[] = () => []) {}

  get now(): number {
    return this.tick;
  }

  /** Oldest first. */
  get sinceLaunch(): TvRequest[] {
    return this.after(this.last.launch);
  }

  after(tick: number): TvRequest[] {
    return this.ring.entries.filter((request) => request.tick > tick);
  }

  async listen(connection: Connection): Promise<void> {
    this.lateAttachBefore = this.last.lateAttach;
    this.last[this.isStarting ? 'lateAttach' : 'reconnect'] = ++this.tick;
    followRequests(
      connection,
      () => ++this.tick,
      (request) => this.add(request),
    );
    connection.on('closed', () => {
      this.isStarting = false;
    });
    await connection.attempt('Network.enable');
    const unheard = new Set<{ why: string }>();
    this.unheard = unheard;
    let isSetUp = false;
    await followWorkers(connection, (why) => {
      const gap = { why };
      unheard.add(gap);
      return () => {
        // What was missed before the connection stood is told of as that.
        if (unheard.delete(gap) && isSetUp) this.lastUnheard = { why, tick: ++this.tick };
      };
    });
    isSetUp = true;
  }

  reset(): void {
    this.last.launch = ++this.tick;
    this.dropped = 0;
    this.isStarting = true;
    this.lateAttachBefore = this.last.lateAttach;
    // A mark that has served belongs to an earlier run of the app.
    if (this.marked?.isUsed) this.marked = { from: this.tick, at: Date.now(), since: 'launch', isUsed: true };
  }

  /** Old engines keep cookies out of the headers, and a URL or a body can still repeat one. */
  async learnCookies(connection: Connection): Promise<void> {
    for (const method of ['Network.getAllCookies', 'Network.getCookies', 'Page.getCookies']) {
      const answer = await connection.attempt(method, {}, { timeoutMs: COOKIES_MS });
      if (!answer) continue;
      const values = objectsIn(answer.cookies).map(({ name, value }) => `${name}=${value}`);
      this.cookies = [...new Set([...values, ...this.cookies])].slice(0, KEPT);
      return;
    }
  }

  secrets(isRaw = false): Redaction {
    return isRaw ? NO_REDACTION : this.redactor();
  }

  /** Knows the cookies and tokens that the app has sent or been given, and the secrets that were typed. */
  redactor(): Redactor {
    const redactor = new Redactor();
    for (const text of this.typed()) if (text.length >= SHORTEST_FOUND) redactor.hide(text);
    for (const request of this.ring.entries) {
      redactor.learnFromHeaders([...request.headers, ...requestHeadersOf(request), ...responseHeadersOf(request)]);
      redactor.learnFromUrl(request.url);
    }
    redactor.learnFromHeaders(this.cookies.map((value) => ({ name: 'set-cookie', value })));
    return redactor;
  }

  mark(): void {
    this.marked = { from: this.tick, at: Date.now(), since: 'mark', isUsed: false };
  }

  /** The window of an assertion that began at the tick `calledAt`. */
  window(calledAt: number): Window {
    if (!this.marked) return { from: calledAt, at: Date.now(), since: 'call' };
    this.marked.isUsed = true;
    return this.marked;
  }

  /** Why requests may be missing from `window`. */
  lossIn({ from, since }: Omit<Window, 'at'>): string | undefined {
    const { drop, reconnect, lateAttach } = this.last;
    if (drop > from) return `The ring of ${KEPT} requests dropped some from this window. Set the mark later.`;
    const [gap = this.lastUnheard.tick > from ? this.lastUnheard : undefined] = this.unheard;
    if (gap) return `${gap.why}, so requests may be missing. Mark once it has started, or launch anew.`;
    if (since === 'call') return undefined;
    if (reconnect > from) return 'The connection was lost during this window, so requests may be missing. Mark again.';
    if (since === 'mark' && lateAttach > from)
      return 'The app started before the inspector attached, so requests may be missing. Mark after the launch, or reload.';
    return undefined;
  }

  private add(request: TvRequest): void {
    // Whoever sees the page itself being loaded has missed nothing.
    if (this.isStarting && request.resourceType === 'Document') this.last.lateAttach = this.lateAttachBefore;
    this.isStarting = false;
    const oldest = this.ring.entries.length === KEPT ? this.ring.entries[0] : undefined;
    this.ring.add(request);
    if (!oldest) return;
    this.last.drop = oldest.tick;
    if (oldest.tick > this.last.launch) this.dropped++;
  }
}
