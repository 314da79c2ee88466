// What runtime.js offers. It holds the rules by which cases wait and judge, and needs nothing but Playwright.
import type { Browser, BrowserContext, FrameLocator, Locator, Page } from '@playwright/test';

// biome-ignore lint/suspicious/noExplicitAny: a test reads any field of an answer
export type Answer = any;

/** Texts match as a part, or as a "/regular expression/". */
export interface Allowance {
  pageError?: string;
  status?: number;
  urlPattern?: string;
}

export interface Settings {
  baseUrl?: string;
  allow: Allowance[];
  browser: {
    viewport: { width: number; height: number };
    locale: string;
    timezoneId?: string;
    colorScheme: 'light' | 'dark';
    testIdAttribute: string;
    ignoreHTTPSErrors: boolean;
    /** No step gives up sooner, unless it has a time of its own. */
    timeoutMs: number;
  };
}

export interface Timed {
  timeoutMs?: number;
}

export interface Waiting extends Timed {
  /** As `timeoutMs`, but it goes on while the app is still saving or loading. */
  atLeastMs?: number;
  /** It must keep holding this long. */
  stableMs?: number;
}

/** Each value may be a matcher, such as `{ $pattern: '^\\d+$' }` or `{ $not: 'Open' }`. */
export type Condition = Partial<
  Record<'text' | 'value' | 'count' | 'url' | 'title', unknown> &
    Record<'visible' | 'checked' | 'enabled' | 'focused' | 'ignoreCase', boolean> & {
      attribute: Record<string, unknown>;
      expression: string;
    }
>;

export interface Checks extends Timed {
  /** All of it must be in the answer, and agree. Lists match whole. */
  match?: unknown;
  contains?: string;
}

export interface HttpRequest {
  method?: string;
  url: string;
  query?: Record<string, unknown>;
  headers?: Record<string, unknown>;
  json?: unknown;
  form?: Record<string, unknown>;
  body?: unknown;
  file?: string;
  fileField?: string;
  followRedirects?: boolean;
  anonymous?: boolean;
}

export interface LoginStart {
  app: App;
  page: Page;
  unique: string;
}

export interface LoggedIn {
  headers: Record<string, unknown>;
  saved: Answer;
}

/**
 * The app under test. An action waits until the page has loaded and just one of the locator's elements shows. After
 * each step, an uncaught error, a 5xx answer of the app or a page that answers with an error fails the test.
 */
export interface App {
  /** The current tab. */
  readonly page: Page;
  readonly baseURL: string;
  allow(...allowances: Allowance[]): void;
  /** Runs the login once in each worker, and starts from where it ended. Call it before any step. */
  logIn<Extra extends unknown[]>(
    login: (start: LoginStart, ...extra: Extra) => Promise<LoggedIn>,
    ...extra: Extra
  ): Promise<Answer>;
  /** Waits for the requests that the page has under way. */
  settle(): Promise<void>;

  open(url: string, options?: Timed & { newTab?: boolean }): Promise<Answer>;
  back(options?: Timed): Promise<Answer>;
  forward(options?: Timed): Promise<Answer>;
  reload(options?: Timed): Promise<Answer>;
  click(
    target: Locator,
    options?: Timed & {
      button?: 'left' | 'right' | 'middle';
      count?: number;
      modifiers?: ('Alt' | 'Control' | 'ControlOrMeta' | 'Meta' | 'Shift')[];
    },
  ): Promise<Answer>;
  fill(target: Locator, value: unknown, options?: Timed): Promise<Answer>;
  type(target: Locator, value: unknown, options?: Timed): Promise<Answer>;
  /** Also in a dropdown that is no `select`. */
  select(target: Locator, value: unknown, options?: Timed & { frame?: Locator }): Promise<Answer>;
  check(target: Locator, options?: Timed): Promise<Answer>;
  uncheck(target: Locator, options?: Timed): Promise<Answer>;
  hover(target: Locator, options?: Timed): Promise<Answer>;
  press(key: unknown, options?: Timed & { target?: Locator; repeat?: number }): Promise<Answer>;
  drag(target: Locator, to: Locator, options?: Timed): Promise<Answer>;
  scroll(options?: Timed & { target?: Locator; x?: number; y?: number }): Promise<Answer>;
  upload(target: Locator, files: string[], options?: Timed & { as?: string }): Promise<Answer>;
  download(target?: Locator, options?: Timed): Promise<Answer>;
  dialog(answer: 'accept' | 'dismiss', options?: Timed & { text?: unknown; value?: unknown }): Promise<Answer>;
  tab(which: 'new' | number | { url?: unknown; title?: unknown }, options?: Timed): Promise<Answer>;
  closeTab(options?: Timed): Promise<Answer>;
  viewport(size: { width: number; height: number }): Promise<Answer>;
  evaluate(expression: string, options?: Timed): Promise<Answer>;
  read(target?: Locator, options?: Checks & { pattern?: string }): Promise<Answer>;

  networkMark(): Promise<Answer>;
  /** Looks at the requests since the last mark, or else since the last action began. */
  expectRequest(request: Record<string, unknown>, options?: Waiting): Promise<Answer>;
  stub(stub: { urlPattern: string } & Record<string, unknown>): Promise<Answer>;
  unstub(): Promise<Answer>;
  offline(isOffline: boolean): Promise<Answer>;
  /** It shares its cookies with the page. A status outside 2xx fails, unless `match` names it. */
  http(request: HttpRequest, checks?: Checks): Promise<Answer>;
  verify(answer: Promise<Answer>, checks: Checks): Promise<Answer>;
}

export interface AppStart {
  browser: Browser;
  context: BrowserContext;
  page: Page;
  settings: Settings;
  readsBodies: boolean;
  /** Shows a step in Playwright's reports. */
  step<Value>(title: string, body: () => Promise<Value>): Promise<Value>;
}

/** `finish` fails if the page has a fault that no step has reported. */
export declare function startApp(start: AppStart): { app: App; finish(): Promise<void> };

/** The page as text, without secrets. Undefined if the test has no `app`. */
export declare function snapshotOf(page: Page): Promise<string | undefined>;

/** Looks again until the condition holds, and otherwise says what was there. */
export declare function shortfallOf(
  subject: Locator | Page,
  condition: Condition,
  waiting?: Waiting,
): Promise<string | undefined>;

/** A whole name, but for icons around it and a star or colon after it. */
export declare function named(name: unknown, options?: { ignoreCase?: boolean }): RegExp;
/** Whole words: "valid" is not in "invalid", nor "5" in "5.50". */
export declare function words(text: unknown): RegExp;
/** A field, by its label or else its placeholder. */
export declare function field(
  scope: Page | Locator | FrameLocator,
  label: unknown,
  options?: { ignoreCase?: boolean },
): Locator;
/** Throws if the variable is not set, and there is no default. */
export declare function env(name: string, fallback?: string): string;
/** Throws if the value is missing, which would otherwise check nothing. */
export declare function must<Value>(value: Value): Value;
/** As `must`, for an expected value in which nothing is a matcher. */
export declare function data(value: unknown): Answer;
/** As `must`, and as text. */
export declare function text(value: unknown): string;
/** A number that a double cannot hold. */
export declare function exact(digits: string): Answer;
export declare function uniqueText(): string;
