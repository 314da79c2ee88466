// A case's hold on the web app: a fresh context of our own browser, or the page of the Playwright server that it calls.
import { randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import type { BrowserContext, Page, Tracing } from 'playwright-core';
import { reasonOf } from '../../../browser/launch.ts';
import type { HeldBrowser } from '../../../browser/pool.ts';
import type { Collector } from '../../../cases/evidence.ts';
import type { Fault } from '../../../cases/faults.ts';
import type {
  Complaints,
  Gateway,
  Lease,
  LeaseOptions,
  Moment,
  PlannedCall,
  Sight,
  Successor,
} from '../../../cases/surface.ts';
import { messageOf, UserError } from '../../../core/errors.ts';
import { namesIn, statOf } from '../../../core/files.ts';
import { log } from '../../../core/log.ts';
import type { JsonObject } from '../../../core/objects.ts';
import type { ToolResult } from '../../../core/tool.ts';
import { withDeadline } from '../../../core/waiting.ts';
import { takeFaults } from '../faults.ts';
import type { BrowserOptions } from '../options.ts';
import { Session, type StorageState } from '../session.ts';
import { SESSION, SESSIONS } from '../sessions.ts';
import { currentTabIn, NotAttachable, PlaywrightServer } from './attach.ts';
import { causesIn, collectorsByCalls, collectorsOf } from './explain.ts';
import { sightOf, successorIn, tapPages } from './mending.ts';
import { isPlaywright, siblingTool } from './playwright.ts';

const CLOSE_MS = 10_000;

export interface LeaseNeeds {
  holdBrowser(): Promise<HeldBrowser>;
  /** A tool of the Playwright server that the case calls, if it does. */
  playwrightTool: string | undefined;
  /** The tools of further Playwright servers, whose browsers are not watched. */
  otherTools: readonly string[];
  /** Closes the servers' browsers at the end, so that the next case starts anew. */
  closesServer: boolean;
  /** A service worker's requests would pass the stubs by. */
  hasStubs: boolean;
  readsBodies: boolean;
  /** Lets the next case have the servers that have one page for all callers. */
  endTurn(): void;
}

export class WebLease implements Lease {
  private readonly id = randomUUID();
  private readonly meta: JsonObject;
  private readonly session: Session;
  private readonly server: PlaywrightServer | undefined;
  /** Why the server's browser cannot be joined. */
  private blindness: NotAttachable | undefined;
  private own: HeldBrowser | undefined;
  private signal: AbortSignal;
  private tracedSince = Infinity;
  private readonly traces: Tracing[] = [];
  private readonly isTapped: boolean;

  constructor(
    private readonly rig: Gateway,
    { meta, redactor, state, headers, tap }: LeaseOptions,
    private readonly needs: LeaseNeeds,
  ) {
    this.signal = rig.signal;
    this.isTapped = tap !== undefined;
    this.meta = { ...meta, [SESSION]: this.id };
    this.server =
      needs.playwrightTool === undefined ? undefined : new PlaywrightServer(rig, needs.playwrightTool, meta);
    const { baseUrl } = rig.qe.cases;
    let untilTapped: (() => Promise<unknown>) | undefined;
    const open = async (
      options: BrowserOptions,
      given: StorageState,
    ): Promise<{ context: BrowserContext; page: Page }> => {
      const opened = await (this.server ? this.join(this.server, given) : this.newContext(options, given));
      if (tap) untilTapped = await tapPages(opened.context, tap, [baseUrl, ...rig.qe.allowedOrigins]);
      return opened;
    };
    this.session = new Session({
      redactor,
      baseUrl,
      headers,
      state: state as StorageState | undefined,
      open,
      prepareTab: () => untilTapped?.(),
      readsBodies: needs.readsBodies,
    });
    SESSIONS.set(this.id, this.session);
  }

  async call({ tool, args, info }: PlannedCall, signal: AbortSignal): Promise<ToolResult> {
    const { session, server } = this;
    const { tabs } = session;
    this.signal = signal;
    const isForServer = server !== undefined && isPlaywright(info);
    if (isForServer && !this.blindness && !tool.endsWith('browser_close')) {
      await session.open().catch((error: unknown) => {
        if (!(error instanceof NotAttachable) || session.start.state || this.isTapped) throw error;
        this.blindness = error;
      });
    }
    if (isForServer && /browser_(navigate\w*|close)$/.test(tool)) await session.settle(signal);
    if (isForServer && !(await this.rig.isReadOnly(tool, args))) session.noteAction();
    const before = tabs.current;
    const answer = await this.rig.call(tool, args, { signal, meta: this.meta, redactor: session.start.redactor });
    // Both must go on in the same tab.
    const theirs = isForServer ? tabs.all[currentTabIn(answer) ?? Number.NaN] : undefined;
    if (theirs) tabs.goTo(theirs);
    else if (server && !isForServer && before && tabs.current && tabs.current !== before)
      await server.call('browser_tabs', { action: 'select', index: tabs.all.indexOf(tabs.current) }, signal);
    return answer;
  }

  faults(moment: Moment, signal: AbortSignal): Promise<Fault[]> {
    return takeFaults(this.session, moment, signal, this.server !== undefined);
  }

  causes(): Promise<string[]> {
    return causesIn(this.session);
  }

  successorOf(step: PlannedCall, kept: readonly string[], signal: AbortSignal): Promise<Successor | undefined> {
    return successorIn(this.session, step, kept, signal);
  }

  observe(request: { values: readonly string[]; isAfresh: boolean }, signal: AbortSignal): Promise<Sight | undefined> {
    return sightOf(this.session, request, signal);
  }

  async complaints(): Promise<Complaints> {
    if (this.blindness) throw this.blindness;
    const { tabs, traffic } = this.session;
    const failed = traffic.requests.filter(
      ({ response, errorText }) => (response?.status ?? 0) >= 400 || (errorText && !response),
    );
    return {
      consoleErrors: [...tabs.consoleErrors],
      failedRequests: failed.map(({ method, url, response, errorText }) =>
        `${method} ${url} ${response ? `${response.status} ${response.statusText}` : errorText}`.trim(),
      ),
    };
  }

  collectors(): Collector[] {
    return this.server && this.blindness ? collectorsByCalls(this.server) : collectorsOf(this.session);
  }

  state(): Promise<StorageState> {
    return this.session.state();
  }

  async release(): Promise<string | undefined> {
    SESSIONS.delete(this.id);
    const late = (): string => `it did not answer within ${CLOSE_MS} ms`;
    // The case has its verdict, and the browser ends with the run at the latest.
    await withDeadline(this.close(), CLOSE_MS, late)
      .finally(() => this.removeRawTraces())
      .catch((error: unknown) => log.warn(`The browser of a case could not be closed: ${messageOf(error)}`));
    this.needs.endTurn();
    return this.own?.release();
  }

  private async close(): Promise<void> {
    const { session, server } = this;
    const { context } = session;
    // Only this frees a trace's call stacks and their temporary folder, even where it fails as its context is gone.
    await Promise.allSettled(this.traces.map((trace) => trace.stop()));
    await session.stubs.clear(server && context);
    if (!server) {
      await context?.close();
    } else if (this.needs.closesServer) {
      const closers = new Set(
        [this.needs.playwrightTool ?? '', ...this.needs.otherTools].map((tool) => siblingTool(tool, 'browser_close')),
      );
      for (const closer of closers) await this.rig.call(closer, {}, { signal: AbortSignal.timeout(CLOSE_MS) });
      await server.detach();
    } else {
      await Promise.allSettled([context?.setOffline(false)]);
      await server.detach();
    }
  }

  /** As they are taken, they hold every secret, and a server's lie in the project. */
  private async removeRawTraces(): Promise<void> {
    const folder = this.server ? this.server.tracesFolder : this.own?.folder;
    if (folder === undefined) return;
    const pathsIn = (one: string): string[] => namesIn(one).map((name) => join(one, name));
    // Our own browser's are shared among workers, and go with it.
    const bodies = this.server
      ? pathsIn(join(folder, 'resources')).filter((path) => (statOf(path)?.mtimeMs ?? 0) >= this.tracedSince)
      : [];
    const own = pathsIn(folder).filter((path) => path.includes(this.id));
    await Promise.all([...own, ...bodies].map((path) => rm(path, { force: true })));
  }

  private async trace({ tracing }: BrowserContext): Promise<void> {
    await tracing.start({ name: this.id, snapshots: true });
    this.traces.push(tracing);
  }

  private async newContext(
    options: BrowserOptions,
    storageState: StorageState,
  ): Promise<{ context: BrowserContext; page: Page }> {
    const { viewport, locale, timezoneId, colorScheme, ignoreHTTPSErrors } = options;
    this.own ??= await this.needs.holdBrowser();
    const serviceWorkers = this.needs.hasStubs || this.isTapped ? 'block' : 'allow';
    const context = await this.own.browser
      .newContext({ viewport, locale, timezoneId, colorScheme, ignoreHTTPSErrors, storageState, serviceWorkers })
      .catch((error: unknown) => Promise.reject(new UserError(`The browser gave no context: ${reasonOf(error)}`)));
    await this.trace(context);
    return { context, page: await context.newPage() };
  }

  private async join(server: PlaywrightServer, state: StorageState): Promise<{ context: BrowserContext; page: Page }> {
    const { context, page } = await server.attach(this.signal);
    if (state.origins.length > 0) await context.setStorageState(state);
    else await context.addCookies(state.cookies);
    // The assistant may be tracing already. That the case then has no trace is told with its evidence.
    const since = Date.now();
    this.tracedSince = await this.trace(context).then(
      () => since,
      () => Infinity,
    );
    return { context, page };
  }
}
