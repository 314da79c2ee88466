// `toMatchDb`: the comparison of qe__verify_api_vs_db, on what the test has fetched itself.
import { input } from '../../../composites/verify-api-vs-db/input.ts';
import { pick, type Side, Unreadable } from '../../../composites/verify-api-vs-db/sides.ts';
import { compare } from '../../../composites/verify-api-vs-db/verify.ts';
import { jsonOfText } from '../../compare/envelopes.ts';
import { stringifyJson } from '../../core/json.ts';
import { objectsIn } from '../../core/objects.ts';
import { check, showProblems } from '../../core/validation.ts';
import { redact } from '../../secrets/redact.ts';
import { table } from '../output.ts';
import type { DbMatch } from './types.js';
import { asJson } from './values.ts';

const OPTIONS = input.omit({ api: true, db: true, timeoutMs: true });

interface Response {
  /** Playwright's is a function, and that of `fetch` a number. */
  status: number | (() => number);
  text(): Promise<string>;
}

/** A response is parsed here, since its own `json()` rounds large numbers. */
async function jsonOf(api: unknown): Promise<unknown> {
  const response = api as Response | undefined;
  if (typeof response?.text !== 'function') return asJson(api, 'api');
  const status = typeof response.status === 'function' ? response.status() : response.status;
  if (status >= 300) throw new Unreadable(`answered ${status}`);
  const reading = jsonOfText(await response.text());
  if (!reading.ok) throw new Unreadable(reading.problem);
  return reading.json;
}

/** It throws, so that `.not` cannot pass on what was never compared. */
async function sideOf(title: string, read: () => Promise<Side>): Promise<Side> {
  return read().catch((error: unknown) =>
    Promise.reject(error instanceof Unreadable ? new Error(redact(`${title} ${error.message}.`)) : error),
  );
}

/** Undefined if they agree. Either side may be a promise. */
export async function differenceOf(api: unknown, db: unknown, given: DbMatch): Promise<string | undefined> {
  const options = check(OPTIONS, given);
  if (!options.ok) throw new Error(`toMatchDb: ${showProblems(options.problems)}`);
  const [fromApi, fromDb] = await Promise.all([
    sideOf('The API', async () => pick(await jsonOf(await api), given.path, 'api')),
    sideOf('The database', async () => pick(asJson(await db, 'db'), undefined, 'db')),
  ]);
  const { match, reason, differences, totalDifferences } = compare(fromApi, fromDb, options.value);
  if (match) return undefined;
  // Nothing was compared, which must not pass under `.not` either.
  if (!totalDifferences) throw new Error(redact(String(reason)));
  const shown = (value: unknown): string => (value === undefined ? 'missing' : stringifyJson(value));
  const rows = objectsIn(differences).map((one) => [String(one.path || 'the answer'), shown(one.api), shown(one.db)]);
  const more = Number(totalDifferences) - rows.length;
  const parts = [
    'The API does not agree with the database.',
    reason,
    rows.length > 0 && table([['Field', 'API', 'Database'], ...rows]),
    more > 0 && `And ${more} more.`,
  ];
  return redact(parts.filter(Boolean).join('\n\n'));
}
