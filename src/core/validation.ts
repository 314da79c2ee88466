import * as z from 'zod';
import { stringifyJson } from './json.ts';
import { isObject } from './objects.ts';
import { didYouMean, quote, shorten } from './text.ts';

export type ValuePath = (string | number)[];

export interface Problem {
  path: ValuePath;
  message: string;
}

export function showPath(path: ValuePath): string {
  return path.map((part, index) => (typeof part === 'number' ? `[${part}]` : index ? `.${part}` : part)).join('');
}

/** The keys that `schema` accepts in the object at `path`. */
function keysAt(schema: z.core.$ZodType | undefined, path: ValuePath): string[] {
  const [step, ...rest] = path;
  if (schema instanceof z.ZodObject) {
    return step === undefined ? Object.keys(schema.shape) : keysAt(schema.shape[step], rest);
  }
  if (schema instanceof z.ZodRecord) return keysAt(schema.valueType, rest);
  if (schema instanceof z.ZodArray) return keysAt(schema.element, rest);
  if (schema instanceof z.ZodUnion) return [...new Set(schema.options.flatMap((option) => keysAt(option, path)))];
  if (schema instanceof z.ZodPipe) return [...keysAt(schema.in, path), ...keysAt(schema.out, path)];
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault || schema instanceof z.ZodLazy) {
    return keysAt(schema.unwrap(), path);
  }
  return [];
}

function describeFound(value: unknown): string {
  if (Array.isArray(value)) return 'a list';
  if (isObject(value)) return 'an object';
  // A misplaced string can be a secret, so only the usual slips are shown.
  if (typeof value === 'string' && !/^(true|false|yes|no|\d{1,6})?$/i.test(value)) return 'text';
  return shorten(stringifyJson(value), 40);
}

const EXPECTED: Record<string, string> = {
  array: 'a list in [ ]',
  boolean: 'true or false, without quotes',
  int: 'a whole number',
  number: 'a number, without quotes',
  object: 'an object in { }',
  record: 'an object in { }',
  string: 'text in double quotes',
};

function explain(issue: z.core.$ZodIssue, schema: z.ZodType): Problem[] {
  const path = issue.path as ValuePath;
  if (issue.code === 'unrecognized_keys') {
    const valid = keysAt(schema, path);
    const hint = (key: string): string => didYouMean(key, valid) || ` Valid keys: ${valid.join(', ') || 'none'}.`;
    return issue.keys.map((key) => ({ path: [...path, key], message: `unknown key ${quote(key)}.${hint(key)}` }));
  }
  // A version in quotes is not a later version.
  if (issue.code === 'invalid_value' && typeof issue.values[0] === 'number' && typeof issue.input === 'string')
    return [{ path, message: `expected ${EXPECTED.number}; found ${describeFound(issue.input)}.` }];
  if (issue.code === 'invalid_type') {
    const expected = EXPECTED[issue.expected] ?? issue.expected;
    const found = issue.input === undefined ? 'it is missing' : `found ${describeFound(issue.input)}`;
    return [{ path, message: `expected ${expected}; ${found}.` }];
  }
  return [{ path, message: issue.message }];
}

const UNITS: Record<string, string> = { string: ' characters', array: ' entries' };

/** In place of zod's own words, where the schema has none. */
function wording(issue: z.core.$ZodRawIssue): string | undefined {
  if (issue.code === 'too_big' && issue.inclusive) {
    const unit = UNITS[issue.origin];
    return unit ? `is past the limit of ${issue.maximum}${unit}. Shorten it.` : `must be at most ${issue.maximum}.`;
  }
  if (issue.code !== 'invalid_value') return undefined;
  const valid = issue.values.filter((value) => typeof value === 'string');
  const hint = typeof issue.input === 'string' ? didYouMean(issue.input.normalize('NFKC'), valid) : '';
  const listed = issue.values.map((value) => stringifyJson(value)).join(', ');
  return `expected ${issue.values.length > 1 ? 'one of ' : ''}${listed}${issue.input === undefined ? '; it is missing' : ''}.${hint}`;
}

export type Checked<Value> = { ok: true; value: Value } | { ok: false; problems: Problem[] };

/** Checks `value`, and words each fault for the person or model that wrote it. */
export function check<Schema extends z.ZodType>(schema: Schema, value: unknown): Checked<z.output<Schema>> {
  // Compiling a parser costs more than it saves on inputs that are read once.
  const result = schema.safeParse(value, { reportInput: true, jitless: true, error: wording });
  if (result.success) return { ok: true, value: result.data };
  return { ok: false, problems: result.error.issues.flatMap((issue) => explain(issue, schema)) };
}

export const MOST_SHOWN = 10;

/** One line for each problem; `place` gives the start of its line. */
export function showProblems(problems: Problem[], place: (path: ValuePath) => string = () => ''): string {
  const lines = problems
    .slice(0, MOST_SHOWN)
    .map(({ path, message }) => `${place(path)}${path.length ? `${shorten(showPath(path), 200)}: ` : ''}${message}`);
  if (problems.length > MOST_SHOWN) lines.push(`… and ${problems.length - MOST_SHOWN} more.`);
  return lines.join('\n');
}
