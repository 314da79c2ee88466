// The types of `qualien-mcp/playwright`.
import type { test as base, Expect, TestType } from '@playwright/test';

// biome-ignore lint/suspicious/noExplicitAny: a test reads any field of an answer
export type Answer = any;

export interface Checks {
  /** All of it must be in the answer, and agree. Lists match whole. It may hold a RegExp, a Date or a bigint. */
  match?: unknown;
  contains?: string;
  /** Calls a read-only tool again until the checks hold, for this long. */
  timeoutMs?: number;
  /** The call must fail. As text: with an error that holds this text. */
  expectError?: boolean | string;
}

/** The gateway of this project. Every call passes its guards, and is in its audit log. */
export interface Qualien {
  /** The TV. Default: the config's default device. The test holds its lock from its first call to its end. */
  device: string | undefined;
  /** Gives the answer, parsed if it is JSON. Throws on an error, a refusal or a negative verdict such as `ok: false`. */
  call(tool: string, args?: Record<string, unknown>, checks?: Checks): Promise<Answer>;
  /** One step as a case writes it, such as `{ press: 'DOWN' }`. A `picture` uses the baselines of the file `baselinesOf`. */
  step(step: Record<string, unknown>, options?: { baselinesOf?: string }): Promise<Answer>;
  /** Hides the values of these environment variables in the calls' titles, errors and evidence. */
  hideVariables(...names: string[]): void;
  /** Faults of a TV's app that do not fail this test. */
  allow(...allowances: { pageError?: string; status?: number; urlPattern?: string }[]): void;
}

export interface QualienFixtures {
  qualien: Qualien;
}

export interface QualienOptions {
  /** In place of the qualien-mcp.config.json that is found from Playwright's config. */
  qualienConfig: string | undefined;
}

/** As for `qe__verify_api_vs_db`. */
export interface DbMatch {
  /** The part of the API's answer to compare, such as `data.items`. */
  path?: string;
  /** `subset` (default): every column is in the API and agrees. `exact`: no extra API fields either. */
  match?: 'subset' | 'exact';
  key?: string | string[];
  ordered?: boolean;
  allowEmpty?: boolean;
  /** Column to API path. */
  map?: Record<string, string>;
  ignore?: string[];
  tolerance?: number | Record<string, number>;
  nullEqualsMissing?: boolean;
  timeZone?: string;
  epoch?: Record<string, 's' | 'ms' | 'us'>;
}

type Base = typeof base extends TestType<infer Test, infer Worker> ? [Test, Worker] : never;

export declare const test: TestType<Base[0] & QualienFixtures, Base[1] & QualienOptions>;

export declare const expect: Expect<{
  /** `api` is a response of Playwright's or of `fetch`, or parsed JSON. `db` is the answer of a query. */
  toMatchDb(api: unknown, db: unknown, options?: DbMatch): Promise<{ pass: boolean; message(): string }>;
}>;
