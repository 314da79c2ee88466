// The catalog's OpenAPI server reads answers into doubles, so two ids beyond 2^53 can arrive as one.
import { ExactNumber } from '../../src/core/json.ts';
import { isObject, mapValues } from '../../src/core/objects.ts';
import type { ToolContext } from '../../src/core/tool.ts';

export const ROUNDED =
  'The openapi server rounds numbers beyond 2^53, and this answer has some. Read it by api.url to check every digit.';

export function roundsNumbers(tool: string | undefined, context: ToolContext): boolean {
  return context.status().servers.some(({ key, use }) => use === 'openapi' && tool?.startsWith(`${key}__`));
}

/** A copy in which those numbers agree with nothing. Undefined if there are none. */
export function withoutRounded(answer: unknown): { value: unknown } | undefined {
  let isFound = false;
  const visit = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(visit);
    if (!(value instanceof ExactNumber)) return isObject(value) ? mapValues(value, visit) : value;
    isFound = true;
    return `about ${value}`;
  };
  const value = visit(answer);
  return isFound ? { value } : undefined;
}
