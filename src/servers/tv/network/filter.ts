import { createContext, runInContext } from 'node:vm';
import { codeOf, messageOf, UserError } from '../../../core/errors.ts';
import { quote } from '../../../core/text.ts';
import type { Request } from './request.ts';

const MATCH_MS = 2000;

export interface Range {
  min?: number | undefined;
  max?: number | undefined;
}

interface Address {
  urlPattern?: string | undefined;
  method?: string | undefined;
}

export type Selector = <Entry extends { url: string; method: string }>(entries: Entry[]) => Entry[];

export const isWithin = (value: number | undefined, { min = 0, max = Infinity }: Range): boolean =>
  value !== undefined && value >= min && value <= max;

export function hasStatus({ errorText, response }: Request, status: 'failed' | number | Range | undefined): boolean {
  if (status === 'failed') return errorText !== undefined;
  if (typeof status === 'object') return isWithin(response?.status, status);
  return status === undefined || response?.status === status;
}

/** `/api/films` and `/v1/us` are paths, so only `i` and `g` count as flags. */
function regexOf(pattern: string): RegExp | undefined {
  const [, source, flags = ''] = /^\/(.+)\/(g?i?|ig)$/s.exec(pattern) ?? [];
  try {
    return source === undefined ? undefined : new RegExp(source, flags.replace('g', ''));
  } catch (error) {
    throw new UserError(
      `urlPattern ${quote(pattern)}: ${messageOf(error)}. For a substring, leave out the last slash.`,
    );
  }
}

/** Picks the requests that have this URL and method. */
export function selectorOf({ urlPattern = '', method }: Address): Selector {
  const regex = regexOf(urlPattern);
  const part = urlPattern.toLowerCase();
  const select: Selector = (entries) =>
    entries.filter(
      (entry) =>
        (method === undefined || entry.method === method.toUpperCase()) &&
        (regex ? regex.test(entry.url) : entry.url.toLowerCase().includes(part)),
    );
  if (!regex) return select;
  // Only a script's time limit can stop a regular expression that backtracks without end.
  const scope = createContext({ select });
  return (entries) => {
    try {
      return runInContext('select(entries)', Object.assign(scope, { entries }), { timeout: MATCH_MS });
    } catch (error) {
      if (codeOf(error) !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
      throw new UserError(`urlPattern ${quote(urlPattern)} took more than ${MATCH_MS} ms to match. Simplify it.`);
    }
  };
}
