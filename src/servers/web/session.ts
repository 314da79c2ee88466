// The web app, as one case has it: its cookies, and from the first step that needs one, a browser context.
import type { BrowserContext, Page } from 'playwright-core';
import { isTimeout, SlowPage } from '../../browser/actions.ts';
import type { Looking } from '../../browser/conditions.ts';
import { PageFailure } from '../../browser/find.ts';
import { nextTask, watchChanges } from '../../browser/in-page.ts';
import { reasonOf } from '../../browser/launch.ts';
import { isAwaited, isWrite, LONGEST_AWAITED_MS } from '../../browser/network/request.ts';
import { untilLoaded } from '../../browser/settle.ts';
import { Tabs } from '../../browser/tabs.ts';
import { SHORT_TIMEOUT_MS, watchTimeouts } from '../../browser/timeouts.ts';
import { type PageRequest, Traffic } from '../../browser/traffic.ts';
import { untraced } from '../../browser/untraced.ts';
import { UserError } from '../../core/errors.ts';
import { OnFirstUse } from '../../core/on-first-use.ts';
import { quote } from '../../core/text.ts';
import { poll, settlesWithin, unlessAborted, withDeadline } from '../../core/waiting.ts';
import { resolveAddress } from '../../http/address.ts';
import type { Redactor } from '../../secrets/redactor.ts';
import { Cookies } from './cookies.ts';
import { ACTION_MS, type BrowserOptions, DEFAULT_BROWSER, NAVIGATION_MS } from './options.ts';
import { Stubs } from './stubs.ts';

/** Beyond a step's own time, after which its page is taken for frozen. */
const FROZEN_MS = 15_000;
const POLL_MS = 20;
const FLUSH_MS = 1000;

export type StorageState = Awaited<ReturnType<BrowserContext['storageState']>>;

export interface SessionStart {
  readonly redactor: Redactor;
  readonly baseUrl: string | undefined;
  /** A login's. */
  readonly state: StorageState | undefined;
  readonly headers: Readonly<Record<string, string>>;
  /** A step checks what a request's body holds. */
  readonly readsBodies: boolean;
  /** Gives a context that has this state, and its current page. */
  open(options: BrowserOptions, state: StorageState): Promise<{ context: BrowserContext; page: Page }>;
  /** Is awaited between opening a tab and loading its first page. */
  prepareTab?(): Promise<unknown> | undefined;
}

export class Session {
  readonly tabs = new Tabs();
  /** The answers with a status that fails a case, until they are taken. */
  readonly errorAnswers: PageRequest[] = [];
  readonly traffic = new Traffic((request) => this.isErrorAnswer(request) && this.errorAnswers.push(request));
  readonly stubs = new Stubs(this.traffic);
  readonly cookies: Cookies;
  options: BrowserOptions = DEFAULT_BROWSER;
  context: BrowserContext | undefined;
  /** The ticks of `traffic` at the last `networkMark`, and as the last action began. */
  markedAt: number | undefined;
  actedAt = 0;
  /** When the last action began, and when it ended. */
  inputAt = 0;
  lastInputAt = 0;
  /** When the page was first found quiet since then. */
  quietAt: number | undefined;
  /** An action that a dialog has stopped half way. */
  unfinished: Promise<unknown> | undefined;
  private opening = this.newOpening();
  /** By page: the tick of the navigation whose load has been waited for. */
  private readonly loaded = new WeakMap<Page, number>();
  private readonly navigations = new WeakMap<Page, number>();
  private isFlushed = true;

  constructor(readonly start: SessionStart) {
    this.cookies = new Cookies(start.state?.cookies ?? []);
  }

  open(): Promise<BrowserContext> {
    return this.opening.get();
  }

  async state(): Promise<StorageState> {
    const state = (await this.context?.storageState({ indexedDB: true })) ?? {
      cookies: await this.cookies.all(),
      origins: [],
    };
    this.start.redactor.learnFrom(state.origins);
    await this.learnSecrets();
    return state;
  }

  /** Tells the redactor the cookies and tokens that the app has sent or been given. */
  async learnSecrets(): Promise<Redactor> {
    const { redactor } = this.start;
    for (const { url, headers, response, postData } of this.traffic.requests) {
      redactor.learnFromHeaders([...headers, ...(response?.headers ?? [])]);
      redactor.learnFromUrl(url);
      if (postData) redactor.learnFrom(String(postData));
    }
    const cookies = await this.cookies.all();
    redactor.learnFromHeaders(cookies.map(({ name, value }) => ({ name: 'set-cookie', value: `${name}=${value}` })));
    return redactor;
  }

  /** A step's time: its own, or its kind's. */
  timeFor(given: number | undefined, usual: number): number {
    return given ?? Math.max(usual, this.options.timeoutMs);
  }

  /** Runs `work` on the current tab. Undefined if a dialog opens first. `needsPage: false` takes an empty tab too. */
  async use<Value>(
    { timeoutMs, signal, needsPage = true }: { timeoutMs: number; signal: AbortSignal; needsPage?: boolean },
    work: (view: Looking) => Promise<Value>,
  ): Promise<{ value: Value } | undefined> {
    const context = await unlessAborted(this.open(), signal);
    this.refuseDialog();
    const page = this.tabs.current ?? (await context.newPage());
    if (needsPage && page.url() === 'about:blank' && !(await page.opener()))
      throw new UserError('No page is open. Put an "open" step before this one.');
    const { redactor, baseUrl } = this.start;
    const resolve = (address: string): URL => resolveAddress(address, baseUrl ?? URL.parse(page.url())?.origin);
    const working = (async (): Promise<Value> => {
      if (needsPage) await this.ready(page, signal);
      return work({ page, timeoutMs, signal, redactor, resolve, testIdAttribute: this.options.testIdAttribute });
    })();
    const longestMs = timeoutMs + NAVIGATION_MS + FROZEN_MS;
    if (!(await settlesWithin(this.tabs.unlessDialog(working), longestMs)))
      throw new PageFailure('The page does not answer. A script may be stuck in a loop.');
    const done = await this.tabs
      .unlessDialog(working)
      .catch((error: unknown) => Promise.reject(this.worded(error, signal)));
    if (!done) this.unfinished = working;
    return done;
  }

  /** `use` for a step that only looks, and so cannot have opened a dialog on purpose. */
  async read<Value>(...given: Parameters<typeof this.use<Value>>): Promise<Value> {
    const done = await this.use(...given);
    if (done) return done.value;
    this.unfinished = undefined;
    this.refuseDialog();
    throw new PageFailure('A dialog came and went.');
  }

  /** `use` for what a user does. If it opens a dialog, the `dialog` step sees it to its end. */
  async act(...given: Parameters<typeof this.use<unknown>>): Promise<{ url: string | undefined }> {
    this.noteAction();
    await this.use(...given)
      .catch((error: unknown) => (error instanceof SlowPage ? this.awaitPage(error, given[0]) : Promise.reject(error)))
      .finally(() => {
        this.lastInputAt = Date.now();
      });
    return { url: this.tabs.current?.url() };
  }

  /** A page that an action leads to gets as long as one that is opened, unless the step has a time of its own. */
  private async awaitPage(
    slow: SlowPage,
    { timeoutMs, signal }: { timeoutMs: number; signal: AbortSignal },
  ): Promise<void> {
    const leftMs = NAVIGATION_MS - timeoutMs;
    if (leftMs <= 0 || timeoutMs !== this.timeFor(undefined, ACTION_MS)) throw slow;
    const hasCome = (): boolean => !this.traffic.pending.some(({ isNavigation }) => isNavigation);
    if (!(await poll(hasCome, Boolean, { timeoutMs: leftMs, pauseMs: POLL_MS, signal })))
      throw new SlowPage(slow.target, NAVIGATION_MS);
  }

  noteAction(): void {
    [this.actedAt, this.isFlushed, this.inputAt, this.lastInputAt] = [this.traffic.tick, false, Date.now(), Date.now()];
    this.quietAt = undefined;
  }

  /** Waits for what the last action set off and for the requests under way, whose answer may be an error. */
  async settle(signal: AbortSignal): Promise<void> {
    const flush = async (): Promise<void> => {
      const page = this.tabs.current;
      // A page that is being left cannot be asked, and has no more to say.
      if (!page || this.tabs.dialog) return;
      await settlesWithin(this.tabs.unlessDialog(untraced(page, () => page.evaluate(nextTask))), FLUSH_MS);
    };
    if (!this.isFlushed) await flush();
    this.isFlushed = true;
    const isQuiet = (): boolean => !this.traffic.pending.some((request) => isAwaited(request) && !request.isHeld);
    if (isQuiet()) return;
    await poll(isQuiet, Boolean, { timeoutMs: LONGEST_AWAITED_MS, pauseMs: POLL_MS, signal });
    await flush();
  }

  /** No step has acted on the page since it began to load. */
  get isFresh(): boolean {
    return this.traffic.after(this.actedAt).some(({ isNavigation }) => isNavigation);
  }

  /** The app is saving something, or loading its next page. */
  get isBusy(): boolean {
    return this.traffic.pending.some(
      (request) => !request.isHeld && (request.isNavigation || (isWrite(request) && request.tick > this.actedAt)),
    );
  }

  /** A page that answers with an error, or a server error of the app's own. */
  isErrorAnswer({ response, stubbed, url, pageOrigin, isNavigation }: PageRequest): boolean {
    const status = response?.status ?? 0;
    if (status < 400 || stubbed === 'answered') return false;
    return (
      isNavigation ||
      (status >= 500 && [pageOrigin, URL.parse(this.start.baseUrl ?? '')?.origin].includes(new URL(url).origin))
    );
  }

  refuseDialog(): void {
    const { dialog } = this.tabs;
    if (dialog)
      throw new PageFailure(`${describeDialog(dialog)} is open. If it should be, answer it with a "dialog" step.`);
  }

  /** Playwright's error as ours. */
  worded(error: unknown, signal: AbortSignal): unknown {
    if (signal.aborted) return signal.reason;
    if (error instanceof UserError) return error;
    if (this.tabs.hasCrashed) return new UserError('The tab crashed. The machine may be short of memory.');
    const reason = reasonOf(error);
    if (!this.context?.browser()?.isConnected()) return new UserError(`The browser is gone: ${reason}`);
    return isTimeout(error) || /has been closed/.test(reason) ? new PageFailure(reason) : new UserError(reason);
  }

  /** A page's buttons show before its scripts have made them work. */
  async ready(page: Page, signal: AbortSignal): Promise<void> {
    const navigation = this.navigations.get(page) ?? 0;
    if (this.loaded.get(page) === navigation) return;
    await page.waitForLoadState('domcontentloaded', { timeout: NAVIGATION_MS, signal });
    await untilLoaded(page, signal);
    this.loaded.set(page, navigation);
  }

  async unstub(): Promise<void> {
    await this.stubs.clear(this.context);
    if (this.context) await this.routeForBodies(this.context);
  }

  /** Only a request that is routed gives a body that the page has sent as a file. */
  private async routeForBodies(context: BrowserContext): Promise<void> {
    if (this.start.readsBodies) await context.route('**', (route) => route.fallback());
  }

  private newOpening(): OnFirstUse<BrowserContext> {
    return new OnFirstUse(async () => {
      const state = { origins: this.start.state?.origins ?? [], cookies: await this.cookies.all() };
      const late = (): string => `The browser opened no page within ${NAVIGATION_MS * 2} ms.`;
      const { context, page } = await withDeadline(this.start.open(this.options, state), NAVIGATION_MS * 2, late);
      await Promise.all([context.addInitScript(watchChanges), context.addInitScript(watchTimeouts, SHORT_TIMEOUT_MS)]);
      await this.routeForBodies(context);
      this.traffic.watch(context);
      this.tabs.watch(context, page);
      const count = (one: Page): void =>
        void one.on(
          'framenavigated',
          (frame) => frame.parentFrame() || this.navigations.set(one, (this.navigations.get(one) ?? 0) + 1),
        );
      context.on('page', count).pages().forEach(count);
      context.on('close', () => {
        [this.context, this.cookies.context, this.opening] = [undefined, undefined, this.newOpening()];
      });
      this.context = this.cookies.context = context;
      return context;
    });
  }
}

export function describeDialog(dialog: { type(): string; message(): string }): string {
  return `The ${dialog.type()} dialog ${quote(dialog.message())}`;
}
