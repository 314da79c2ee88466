// The steps of a case, for a test that has a Playwright page in place of a lease.
import type { BrowserContext, Locator, Page } from 'playwright-core';
import * as actions from '../../../../browser/actions.ts';
import type { Looking } from '../../../../browser/conditions.ts';
import { PageFailure } from '../../../../browser/find.ts';
import type { Condition as RequestCondition } from '../../../../browser/network/condition.ts';
import type { Stub } from '../../../../browser/network/stub.ts';
import type { Target } from '../../../../browser/target.ts';
import { untraced } from '../../../../browser/untraced.ts';
import { describeFault, faultMessage, isAllowed } from '../../../../cases/faults.ts';
import { judge } from '../../../../cases/judge.ts';
import type { Moment, PlannedCall } from '../../../../cases/surface.ts';
import { uniqueText } from '../../../../cases/values.ts';
import { messageOf } from '../../../../core/errors.ts';
import { withOwnNumbers } from '../../../../core/json.ts';
import { asObject, type JsonObject, mapValues } from '../../../../core/objects.ts';
import { AppFailure, jsonResult } from '../../../../core/tool.ts';
import { poll } from '../../../../core/waiting.ts';
import { Redactor } from '../../../../secrets/redactor.ts';
import { webDialect } from '../../cases/dialects.ts';
import { expectCondition, expectRequest, read } from '../../checks.ts';
import { evaluate } from '../../evaluate.ts';
import { answerDialog, takeDownload } from '../../events.ts';
import { takeFaults } from '../../faults.ts';
import { history, open, switchTab, type TabChoice } from '../../navigation.ts';
import { ACTION_MS, CHECK_MS } from '../../options.ts';
import { Session, type StorageState } from '../../session.ts';
import type * as Api from '../support/runtime.js';
import { send } from './http.ts';
import { plain } from './values.ts';

type Options<Name extends keyof Api.App, At extends number> = Api.App[Name] extends (...given: infer Given) => unknown
  ? NonNullable<Given[At]>
  : never;
type Done = Promise<object>;

const NEVER = new AbortController().signal;
const POLLING = { pauseMs: 50, longestPauseMs: 500 };
const OWN_FRAME = /[\\/]support[\\/](runtime\.js|index\.ts)/;
/** The pattern that `named` makes, which a message shows as the name again. */
const NAMED = /\/\^\[\\s\\u200b[^\]]*\]\*(.*?)\[\\s\\u200b[^\]]*\]\*\$\//g;
/** What `words` makes: escaped text, with what may not stand before and after it. */
const WORDS = /(?<=hasText: )\/(\(\?<![^/]*?\]\))?((?:\\.|[^\\/()])+)(\(\?!\[[^/]*\))?\//g;

const apps = new WeakMap<BrowserContext, WebApp>();
/** A failure is kept too: a wrong password, tried again and again, would lock the account. */
const logins = new Map<unknown, Promise<Api.LoggedIn & { state: StorageState }>>();

const targetOf = (locator: Locator | undefined): Target | undefined => locator && { locator };
const quoted = (source: string): string => `'${source.replaceAll('\\s+', ' ').replace(/\\(.)/g, '$1')}'`;
const readable = (text: string): string =>
  text
    .replace(NAMED, (_all, name: string) => quoted(name))
    .replace(WORDS, (all, before, words: string, after) => (before || after ? quoted(words) : all));
const optionalText = (value: unknown): string | undefined => (value === undefined ? undefined : plain(value));

export function appOf(page: Page): WebApp {
  const app = apps.get(page.context());
  if (!app) throw new Error('This assertion needs the `app` fixture. Add it to the test: async ({ page, app }) => …');
  return app;
}

export const snapshotOf = async (page: Page): Promise<string | undefined> => apps.get(page.context())?.snapshot();

export class WebApp implements Api.App {
  private readonly redactor = new Redactor();
  private readonly allowances: Api.Allowance[];
  private login: (Api.LoggedIn & { state: StorageState }) | undefined;
  private opened: Session | undefined;

  constructor(private readonly start: Api.AppStart) {
    this.allowances = [...start.settings.allow];
    apps.set(start.context, this);
  }

  get page(): Page {
    return this.opened?.tabs.current ?? this.start.page;
  }

  get baseURL(): string {
    return plain(this.start.settings.baseUrl).replace(/\/$/, '');
  }

  private get session(): Session {
    const { context, page, settings, readsBodies } = this.start;
    const { login } = this;
    this.opened ??= new Session({
      ...{ redactor: this.redactor, baseUrl: settings.baseUrl, state: login?.state, readsBodies },
      headers: mapValues(login?.headers ?? {}, String),
      async open() {
        if (login?.state.origins.length) await context.setStorageState(login.state);
        else if (login) await context.addCookies(login.state.cookies);
        return { context, page };
      },
    });
    this.opened.options = settings.browser;
    return this.opened;
  }

  allow(...allowances: Api.Allowance[]): void {
    this.allowances.push(...allowances);
  }

  async logIn<Extra extends unknown[]>(
    login: (start: Api.LoginStart, ...extra: Extra) => Promise<Api.LoggedIn>,
    ...extra: Extra
  ): Promise<unknown> {
    if (this.opened) throw new Error('Call logIn before the first step.');
    const run = async (): Promise<Api.LoggedIn & { state: StorageState }> => {
      const context = await this.start.browser.newContext();
      try {
        const app = new WebApp({ ...this.start, context, page: await context.newPage(), readsBodies: true });
        const loggedIn = await login({ app, page: app.page, unique: uniqueText() }, ...extra);
        await app.finish();
        return { ...loggedIn, state: await app.session.state() };
      } finally {
        await context.close();
      }
    };
    const running = logins.get(login) ?? this.start.step('log in', run);
    logins.set(login, running);
    this.login = await running;
    return this.login.saved;
  }

  settle(): Promise<void> {
    return this.refuseFaults('leaving');
  }

  async finish(): Promise<void> {
    await this.refuseFaults('ending').finally(() => this.opened?.stubs.clear(this.opened.context));
  }

  async snapshot(): Promise<string> {
    return this.redactor.text(await this.page.ariaSnapshot({ timeout: CHECK_MS }).catch(messageOf)) || 'No text.';
  }

  open(url: string, options: Options<'open', 1> = {}): Done {
    return this.step(`open ${url}`, () => open(this.session, { url: plain(url), ...options }, NEVER));
  }

  back(options: Api.Timed = {}): Done {
    return this.step('back', () => history(this.session, { go: 'back', ...options }, NEVER));
  }

  forward(options: Api.Timed = {}): Done {
    return this.step('forward', () => history(this.session, { go: 'forward', ...options }, NEVER));
  }

  reload(options: Api.Timed = {}): Done {
    return this.step('reload', () => history(this.session, { go: 'reload', ...options }, NEVER));
  }

  click(locator: Locator, options: Options<'click', 1> = {}): Done {
    return this.act(`click ${locator}`, options, (view) => actions.click(view, { target: { locator }, ...options }));
  }

  fill(locator: Locator, value: unknown, options: Api.Timed = {}): Done {
    return this.act(`fill ${locator}`, options, (view) => this.enter(actions.fill, view, locator, plain(value)));
  }

  type(locator: Locator, value: unknown, options: Api.Timed = {}): Done {
    return this.act(`type into ${locator}`, options, (view) => this.enter(actions.type, view, locator, plain(value)));
  }

  select(locator: Locator, value: unknown, options: Options<'select', 2> = {}): Done {
    const target = { locator, frame: targetOf(options.frame) };
    return this.act(`select in ${locator}`, options, (view) => actions.select(view, target, [value].flat().map(plain)));
  }

  check(locator: Locator, options: Api.Timed = {}): Done {
    return this.act(`check ${locator}`, options, (view) => actions.setChecked(view, { locator }, true));
  }

  uncheck(locator: Locator, options: Api.Timed = {}): Done {
    return this.act(`uncheck ${locator}`, options, (view) => actions.setChecked(view, { locator }, false));
  }

  hover(locator: Locator, options: Api.Timed = {}): Done {
    return this.act(`hover over ${locator}`, options, (view) => actions.hover(view, { locator }));
  }

  press(key: unknown, { target, repeat = 1, ...options }: Options<'press', 1> = {}): Done {
    return this.act(`press ${key}`, options, async (view) => {
      for (let count = 0; count < repeat; count++)
        await actions.press(view, plain(key), count === 0 ? targetOf(target) : undefined);
    });
  }

  drag(locator: Locator, to: Locator, options: Api.Timed = {}): Done {
    return this.act(`drag ${locator}`, options, (view) => actions.drag(view, { locator }, { locator: to }));
  }

  scroll({ target, x, y, ...options }: Options<'scroll', 0> = {}): Done {
    return this.act('scroll', options, (view) => actions.scroll(view, targetOf(target), { x, y }));
  }

  upload(locator: Locator, files: string[], options: Api.Timed & { as?: string } = {}): Done {
    return this.act(`upload to ${locator}`, options, (view) => actions.upload(view, { locator }, files, options.as));
  }

  download(locator?: Locator, options: Api.Timed = {}): Done {
    return this.step('download', () => takeDownload(this.session, { target: targetOf(locator), ...options }, NEVER));
  }

  dialog(answer: 'accept' | 'dismiss', { text, value, timeoutMs }: Options<'dialog', 1> = {}): Done {
    const given = { answer, text: optionalText(text), value: optionalText(value), timeoutMs };
    return this.step(`${answer} the dialog`, () => answerDialog(this.session, given, NEVER));
  }

  tab(which: TabChoice, options: Api.Timed = {}): Done {
    return this.step('go to a tab', () => switchTab(this.session, { which, ...options }, NEVER));
  }

  closeTab(options: Api.Timed = {}): Done {
    return this.act('close the tab', options, ({ page }) => page.close());
  }

  viewport(size: { width: number; height: number }): Done {
    const limits = { timeoutMs: ACTION_MS, signal: NEVER, needsPage: false };
    return this.step('viewport', () => this.session.act(limits, ({ page }) => page.setViewportSize(size)));
  }

  evaluate(expression: string, options: Api.Timed = {}): Done {
    return this.step('evaluate', () => evaluate(this.session, { expression, ...options }, NEVER));
  }

  read(locator?: Locator, { pattern, ...checks }: Options<'read', 1> = {}): Done {
    const look = (): Done => read(this.session, { target: targetOf(locator), pattern }, NEVER);
    return this.step(`read ${locator ?? 'the page'}`, () => this.judged('read', {}, checks, look, true));
  }

  networkMark(): Done {
    this.session.markedAt = this.session.traffic.tick;
    return Promise.resolve({ ok: true });
  }

  expectRequest({ count, ...rest }: JsonObject, waiting: Api.Waiting = {}): Done {
    const request = { ...rest, count: typeof count === 'number' ? { min: count, max: count } : count };
    const look = (): Done => expectRequest(this.session, request as RequestCondition, waiting, NEVER);
    return this.step(`expect a request to ${rest.urlPattern ?? 'any address'}`, () =>
      this.judged('expect', {}, {}, look),
    );
  }

  stub(given: Options<'stub', 0>): Done {
    const { body, headers } = given;
    const stub = { ...given, body: optionalText(body), headers: headers && mapValues(asObject(headers), plain) };
    return this.step(`stub ${given.urlPattern}`, async () => {
      await this.session.stubs.add(await this.session.open(), withOwnNumbers(stub) as Stub);
      return { ok: true };
    });
  }

  unstub(): Done {
    return this.step('unstub', () => this.session.unstub().then(() => ({ ok: true })));
  }

  offline(isOffline: boolean): Done {
    return this.step('offline', async () =>
      (await this.session.open()).setOffline(isOffline).then(() => ({ ok: true })),
    );
  }

  http(given: Api.HttpRequest, checks: Api.Checks = {}): Done {
    const request = { ...withOwnNumbers(given), method: (given.method ?? 'GET').toUpperCase() };
    const onlyReads = /^(GET|HEAD|OPTIONS)$/.test(request.method);
    return this.step(`${request.method} ${request.url}`, async () => {
      await this.session.settle(NEVER);
      return this.judged('request', request, checks, () => send(request, this.session, this.start.browser), onlyReads);
    });
  }

  verify(answer: Done, checks: Api.Checks): Done {
    return this.judged('verify', {}, checks, () => answer);
  }

  async shortfall(
    locator: Locator | undefined,
    condition: Api.Condition,
    waiting: Api.Waiting,
  ): Promise<string | undefined> {
    if (Object.values(condition).every((value) => value === undefined)) return 'The condition has no value.';
    const patience = waiting.atLeastMs === undefined ? 'check' : 'wait';
    const args = { ...withOwnNumbers(condition), ...waiting, target: targetOf(locator), patience } as const;
    return this.explained(() => this.judged('expect', {}, {}, () => expectCondition(this.session, args, NEVER))).then(
      () => undefined,
      messageOf,
    );
  }

  /** Playwright puts what is typed into the title of its own step. */
  private enter(action: typeof actions.fill, view: Looking, locator: Locator, value: string): Promise<void> {
    const perform = (): Promise<void> => action(view, { locator }, value);
    return this.redactor.text(value) === value ? perform() : untraced(view.page, perform);
  }

  private act(title: string, { timeoutMs }: Api.Timed, perform: (view: Looking) => Promise<unknown>): Done {
    const { session } = this;
    return this.step(title, () =>
      session.act({ timeoutMs: session.timeFor(timeoutMs, ACTION_MS), signal: NEVER }, perform),
    );
  }

  private step(title: string, work: () => Done): Done {
    // A failure is to point at the test's own line.
    const frames = (new Error().stack ?? '').split('\n').filter((line) => /^ +at /.test(line) && !OWN_FRAME.test(line));
    return this.start.step(this.redactor.text(readable(title)), () =>
      this.explained(work).catch((error: Error) => {
        throw Object.assign(error, { stack: [`Error: ${error.message}`, ...frames].join('\n') });
      }),
    );
  }

  /** Does the work, and then looks for the app's faults, which are also the likely cause if the work has failed. */
  private async explained(work: () => Done): Done {
    try {
      const answer = await work();
      await this.refuseFaults('staying');
      return answer;
    } catch (error) {
      const causes = (await this.faults('staying')).map((fault) => `Likely cause: ${describeFault(fault)}`);
      // Playwright's call log repeats a request's headers.
      const [said = ''] = messageOf(error).split('\nCall log:');
      throw new Error(this.redactor.text(readable([said, ...causes].join('\n'))));
    }
  }

  private async faults(moment: Moment): ReturnType<typeof takeFaults> {
    const all = this.opened ? await takeFaults(this.opened, moment, NEVER) : [];
    return all.filter((fault) => !isAllowed(fault, this.allowances));
  }

  private async refuseFaults(moment: Moment): Promise<void> {
    const [fault] = await this.faults(moment);
    if (fault) throw new Error(this.redactor.text(faultMessage(fault)));
  }

  /** The answer, if it passes as that of the web server's `tool` would. With `mayRepeat`, it is asked again for a while. */
  private async judged(tool: string, args: object, checks: Api.Checks, ask: () => Done, mayRepeat = false): Done {
    const { match, contains, timeoutMs } = withOwnNumbers(checks);
    if (contains !== undefined && plain(contains).trim() === '')
      throw new Error('"contains" is blank, so it would check nothing.');
    const dialect = webDialect(tool);
    const step = { tool, info: {}, args, match, contains: optionalText(contains), dialect } as unknown as PlannedCall;
    const startedAt = performance.now();
    const look = async (): Promise<{ answer: object; message: string | undefined; isFinal: boolean }> => {
      const answer = await ask().catch((error: unknown) =>
        error instanceof PageFailure ? new AppFailure(error.message) : Promise.reject(error),
      );
      const result = jsonResult(answer);
      const { verdict, message = verdict } = judge(step, result, this.redactor.show);
      const awaited = dialect.waitsFor?.(step, result);
      const patienceMs = timeoutMs ?? (awaited ? { target: ACTION_MS, answer: CHECK_MS }[awaited] : 0);
      const isFinal = verdict !== 'failed' || !mayRepeat || performance.now() - startedAt >= patienceMs;
      return { answer, message: verdict === 'passed' ? undefined : message, isFinal };
    };
    const { answer, message } = await poll(look, ({ isFinal }) => isFinal, {
      timeoutMs: timeoutMs ?? ACTION_MS,
      ...POLLING,
    });
    if (message !== undefined) throw new Error(message);
    return answer;
  }
}
