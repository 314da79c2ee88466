// A test's JavaScript values, as the JSON that tools and checks work on. JSON would make `{}` of most of them.
import { ExactNumber, withOwnNumbers } from '../../core/json.ts';
import { isObject, mapValues } from '../../core/objects.ts';

function kindOf(value: unknown): string {
  if (value instanceof Promise) return 'a promise. Put "await" before it';
  if (value instanceof RegExp) return `${value}. A pattern can stand only in "match", with no flag but i`;
  if (value === undefined) return 'undefined, which would check nothing. For a missing field, write { $absent: true }';
  const name = typeof value === 'number' ? value : `a ${Object(value).constructor?.name ?? typeof value}`;
  return `${name}, which JSON cannot hold. Give plain data, or in "match" a matcher such as { $contains: … }`;
}

/** `place` names the value in an error. In what `isExpected`, a pattern is a matcher, and undefined is a mistake. */
export function asJson(given: unknown, place: string, isExpected = false): unknown {
  if (Array.isArray(given)) return given.map((item, at) => asJson(item, `${place}[${at}]`, isExpected));
  if (isObject(given)) return mapValues(given, (item, name) => asJson(item, `${place}.${name}`, isExpected));
  const value = withOwnNumbers(given);
  if (value === null || value instanceof ExactNumber || Number.isFinite(value)) return value;
  if (typeof value === 'string' || typeof value === 'boolean' || (value === undefined && !isExpected)) return value;
  if (typeof value === 'bigint')
    return Number.isSafeInteger(Number(value)) ? Number(value) : new ExactNumber(`${value}`);
  if (value instanceof Date && !Number.isNaN(value.getTime())) return value.toISOString();
  if (value instanceof RegExp && isExpected && /^i?$/.test(value.flags))
    return { $pattern: (value.ignoreCase ? '(?i)' : '') + value.source };
  throw new Error(`${place} is ${kindOf(value)}.`);
}
