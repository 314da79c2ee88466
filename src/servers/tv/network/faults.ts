// Stubs, a slow line and no line. They are put back on each new connection, until they are cleared.
import { selectorOf } from '../../../browser/network/filter.ts';
import { headersOf, headerValue } from '../../../browser/network/request.ts';
import { contentOf, isAnswering, type Stub, unusedStub } from '../../../browser/network/stub.ts';
import { Relay, TAPPED } from '../../../browser/network/tap.ts';
import type { Tap } from '../../../cases/proving/tap.ts';
import { UserError } from '../../../core/errors.ts';
import { log } from '../../../core/log.ts';
import { asObject, type JsonObject, objectsIn } from '../../../core/objects.ts';
import { slashedPattern } from '../../../core/patterns.ts';
import { settlesWithin, sleep } from '../../../core/waiting.ts';
import type { PageStub, Playback } from '../page/api.ts';
import { DisconnectedError, ProtocolError } from '../protocol/errors.ts';
import { moduleSource, type Page } from '../protocol/page.ts';
import { type Asked, Escapes, STUB_PHRASE } from './escapes.ts';
import { orderWorkers, type Send } from './workers.ts';

const IN_PAGE =
  'This engine cannot intercept requests, so this works inside the page: on XMLHttpRequest and fetch, and not on images, media, workers or navigator.onLine. If a worker gets past a stub or offline, the case fails.';
const HBBTV = /^application\/(vnd\.hbbtv\.xhtml|ce-html)\+xml/i;

interface Line {
  offline?: boolean | undefined;
  kbps?: number | undefined;
  latencyMs?: number | undefined;
}

interface Entry {
  id: number;
  stub: Stub;
  hits: number;
}

export class NetworkFaults {
  /** The engine's ids of the requests that a stub answered. Their status is no fault of the app's. */
  readonly answered = new Set<string>();
  /** A desktop browser would download a page of HbbTV's media type, so that is given to it as XHTML. */
  servesHbbtv = false;
  readonly escapes = new Escapes();
  private entries: Entry[] = [];
  private unused = new Set<Entry>();
  private lastId = 0;
  private line: Line = {};
  private ending = new AbortController();
  private page: Page | undefined;
  private relay: Relay | undefined;
  /** On an engine with no Fetch domain, the script that puts the stubs into each new page. */
  private script: unknown;
  private areWorkersOrdered = false;

  async listen(page: Page): Promise<void> {
    const { connection } = page;
    [this.page, this.script, this.areWorkersOrdered] = [page, undefined, false];
    this.escapes.listen(connection);
    connection.on('Fetch.requestPaused', (paused) =>
      this.answer(paused, (method, params) => connection.send(method, params), this.relay),
    );
    if (this.entries.length > 0 || this.servesHbbtv || this.relay) await this.applyStubs();
    if (Object.values(this.line).some(Boolean)) await this.applyLine();
  }

  /** What the faults that are in place do not reach on this engine. */
  get caveat(): string | undefined {
    return this.script === undefined ? undefined : IN_PAGE;
  }

  /** Of two that match, the later one answers. */
  async add(stub: Stub): Promise<string | undefined> {
    selectorOf(stub);
    await this.countPageHits();
    const entry = { id: ++this.lastId, stub, hits: 0 };
    this.entries.unshift(entry);
    if (!stub.optional) this.unused.add(entry);
    return this.applyStubs();
  }

  /** What is being delayed goes on at once. */
  async clearStubs(): Promise<undefined> {
    if (this.entries.length === 0) return;
    await this.countPageHits();
    this.ending.abort();
    [this.ending, this.entries] = [new AbortController(), []];
    await this.applyStubs();
  }

  async setLine(line: Line): Promise<string | undefined> {
    const before = this.line;
    this.line = { ...before, ...line };
    return this.applyLine().catch((error: unknown) => {
      this.line = before;
      throw error;
    });
  }

  /** Whether the line is slow or cut, and this player fetches past it. In the page, we reach only what scripts fetch. */
  misses({ source, src = '' }: Playback): boolean {
    if (!Object.values(this.line).some(Boolean)) return false;
    return source === 'avplay' || (this.script !== undefined && /^https?:/.test(src));
  }

  /** For `prove`. A TV app's API is seldom on the site of its pages. */
  async tapWith(tap: Tap | undefined): Promise<void> {
    if (!tap && !this.relay) return;
    this.relay = tap && new Relay(tap, () => 'any');
    await this.applyStubs();
  }

  async clear(): Promise<void> {
    await this.tapWith(undefined);
    this.unused.clear();
    this.escapes.take();
    if (Object.values(this.line).some(Boolean)) {
      this.line = {};
      await this.applyLine();
    }
    await this.clearStubs();
  }

  /** A page that is left takes its count with it, so this is called after each step. */
  async countPageHits(): Promise<void> {
    const hits = this.script === undefined ? [] : ((await this.livePage?.module('stubs').takeHits()) ?? []);
    for (const entry of this.entries) entry.hits += hits.filter((id) => id === entry.id).length;
    if (hits.some(Boolean)) await this.applyStubs();
  }

  /** A case whose stub was never asked has not tested what it says. */
  takeUnused(): string[] {
    const unused = [...this.unused].filter(({ hits }) => hits === 0);
    this.unused.clear();
    return unused.map(({ stub }) => unusedStub(stub));
  }

  private get livePage(): Page | undefined {
    return this.page?.connection.closedBecause === undefined ? this.page : undefined;
  }

  private get conditions(): JsonObject {
    const { offline = false, kbps, latencyMs = 0 } = this.line;
    const rate = kbps === undefined ? -1 : 125 * kbps;
    return { offline, latency: latencyMs, downloadThroughput: rate, uploadThroughput: rate };
  }

  /** A stub that only delays lets it through, and one with `times` may be used up. */
  private stops(request: Asked): boolean {
    const stubs = this.entries.map(({ stub }) => stub).filter((stub) => selectorOf(stub)([request]).length > 0);
    if (stubs.length === 0) return this.line.offline === true;
    return stubs.every(isAnswering) && stubs.some(({ times }) => times === undefined);
  }

  private apply(change: () => Promise<string | undefined>): Promise<string | undefined> {
    return this.escapes.during(change, (request) => this.stops(request));
  }

  /** Some old engines accept a slow line and then ignore it, so only those with the Fetch domain are asked. */
  private applyLine(): Promise<string | undefined> {
    return this.apply(async () => {
      const inPage = await this.intercept();
      if (inPage && this.line.kbps !== undefined)
        throw new UserError('This engine cannot limit its bandwidth. Give only "latencyMs".');
      if (!inPage) await this.livePage?.connection.send('Network.emulateNetworkConditions', this.conditions);
      return inPage;
    });
  }

  private applyStubs(): Promise<string | undefined> {
    return this.apply(() => this.intercept());
  }

  /** Shared and service workers, and frames of another site, are past the page's own inspector. */
  private async interceptWorkers({ connection }: Page): Promise<void> {
    const hasStubs = this.entries.length > 0;
    const hasFaults = hasStubs || Object.values(this.line).some(Boolean);
    if (!hasFaults && !this.areWorkersOrdered) return;
    this.areWorkersOrdered = hasFaults;
    await orderWorkers(connection, {
      commands: {
        [hasStubs ? 'Fetch.enable' : 'Fetch.disable']: {},
        'Network.emulateNetworkConditions': this.conditions,
      },
      onPaused: (paused, send) => this.answer(paused, send),
    });
  }

  private async intercept(): Promise<string | undefined> {
    const page = this.livePage;
    if (!page) return undefined;
    const { connection } = page;
    const patterns = [
      ...(this.relay ? TAPPED : []),
      ...(this.entries.length > 0 ? [{ urlPattern: '*' }] : []),
      ...(this.servesHbbtv ? [{ resourceType: 'Document', requestStage: 'Response' }] : []),
    ];
    if (
      await (patterns.length > 0
        ? connection.attempt('Fetch.enable', { patterns })
        : connection.attempt('Fetch.disable'))
    ) {
      await this.interceptWorkers(page);
      return undefined;
    }
    if (this.relay)
      throw new UserError('This engine cannot intercept requests. Run `prove` on a newer one, or on a `pc` device.');

    const { offline, latencyMs } = this.line;
    const ofLine =
      offline || latencyMs ? [{ id: 0, hits: 0, stub: { urlPattern: '', abort: offline, delayMs: latencyMs } }] : [];
    const stubs = [...this.entries, ...ofLine].map(({ id, stub, hits }: Entry): PageStub => {
      const regex = slashedPattern(stub.urlPattern, 'urlPattern');
      const { urlPattern, method, status = 200, delayMs = 0, abort = false, times } = stub;
      const answer = isAnswering(stub) ? { status, ...contentOf(stub) } : undefined;
      return {
        id,
        urlPattern,
        regex: regex && [regex.source, regex.flags],
        method,
        delayMs,
        abort,
        answer,
        left: times === undefined ? -1 : Math.max(0, times - hits),
      };
    });
    if (this.script !== undefined)
      await connection.attempt('Page.removeScriptToEvaluateOnLoad', { identifier: this.script });
    const scriptSource = `(${moduleSource('stubs')}).set(${JSON.stringify(stubs).replace(/[\u2028\u2029]/g, (one) => `\\u${one.charCodeAt(0).toString(16)}`)})`;
    this.script =
      stubs.length > 0
        ? (await connection.send('Page.addScriptToEvaluateOnLoad', { scriptSource })).identifier
        : undefined;
    await page.module('stubs').set(stubs);
    return IN_PAGE;
  }

  private answer(paused: JsonObject, inspector: Send, relay?: Relay): void {
    this.handle(paused, inspector, relay).catch((error: unknown) => {
      // The page may have given the request up meanwhile, and then wants no answer.
      if (!(error instanceof ProtocolError || error instanceof DisconnectedError)) log.bug(error);
    });
  }

  private async handle(paused: JsonObject, inspector: Send, relay?: Relay): Promise<unknown> {
    const { requestId, networkId, responseStatusCode, responseErrorReason } = paused;
    const send = async (method: string, params: JsonObject = {}): Promise<JsonObject> =>
      asObject(await inspector(`Fetch.${method}`, { requestId, ...params }));
    if (await relay?.answer(paused, send)) return undefined;
    if (responseStatusCode !== undefined || responseErrorReason !== undefined) {
      const given = objectsIn(paused.responseHeaders);
      if (!given.some(({ value }) => HBBTV.test(String(value)))) return send('continueRequest');
      const responseHeaders = given.map(({ name, value }) => ({
        name,
        value: String(value).replace(HBBTV, 'application/xhtml+xml'),
      }));
      const { body, base64Encoded } = await send('getResponseBody');
      return send('fulfillRequest', {
        responseCode: responseStatusCode,
        responseHeaders,
        body: base64Encoded ? body : Buffer.from(String(body)).toString('base64'),
      });
    }

    const request = asObject(paused.request);
    const sent = headersOf(request.headers);
    const preflightOf = request.method === 'OPTIONS' ? headerValue(sent, 'access-control-request-method') : undefined;
    const asked = [{ url: String(request.url), method: preflightOf ?? String(request.method) }];
    const entry = this.entries.find(
      ({ stub, hits }) => hits < (stub.times ?? Infinity) && selectorOf(stub)(asked).length > 0,
    );
    if (!entry || (preflightOf && !isAnswering(entry.stub))) return send('continueRequest');
    const { stub } = entry;
    const origin = headerValue(sent, 'origin');
    const fulfil = (responseCode: number, own: Record<string, string>, body: string): Promise<unknown> => {
      const cors = origin ? { 'access-control-allow-origin': origin, 'access-control-allow-credentials': 'true' } : {};
      const responseHeaders = Object.entries({ ...cors, ...own }).map(([name, value]) => ({ name, value }));
      return send('fulfillRequest', {
        responseCode,
        responsePhrase: STUB_PHRASE,
        responseHeaders,
        body: Buffer.from(body).toString('base64'),
      });
    };
    if (preflightOf) {
      const wanted = headerValue(sent, 'access-control-request-headers') ?? '';
      return fulfil(204, { 'access-control-allow-methods': preflightOf, 'access-control-allow-headers': wanted }, '');
    }
    entry.hits++;
    if (isAnswering(stub)) this.answered.add(String(networkId));
    if (stub.delayMs) await settlesWithin(sleep(stub.delayMs, this.ending.signal), stub.delayMs);
    if (stub.abort) return send('failRequest', { errorReason: 'Failed' });
    if (!isAnswering(stub)) return send('continueRequest');
    const { headers, body } = contentOf(stub);
    return fulfil(stub.status ?? 200, headers, body);
  }
}
