// Reads one side of the comparison through a tool, and picks the part to compare.
import { jsonOfResult, tableIn } from '../../src/compare/envelopes.ts';
import { stepsOf, valueAt } from '../../src/compare/fields.ts';
import { asObject, isObject, type JsonObject } from '../../src/core/objects.ts';
import { quote, shorten } from '../../src/core/text.ts';
import type { ToolContext } from '../../src/core/tool.ts';

export interface Side {
  value: unknown;
  /** Column types, where a database server gives them. */
  types?: Record<string, string> | undefined;
}

/** A side gave nothing to compare. The message continues a sentence that starts with its name. */
export class Unreadable extends Error {
  /** `isFinal`: asking again cannot help. */
  constructor(
    message: string,
    readonly isFinal = false,
  ) {
    super(message);
  }
}

/** `path` counts from the whole answer, or else from the rows inside its envelope. A `page` may say that more is to come. */
export function pick(json: unknown, path: string | undefined, source: 'db' | 'api' | 'page'): Side {
  const steps = stepsOf(path ?? '');
  const outer = tableIn(json, { isFromDatabase: source === 'db' });
  const direct = valueAt(json, steps);
  const value = direct === undefined && outer ? valueAt(outer.rows, steps) : direct;
  const inner = steps.length === 0 ? outer : tableIn(value);
  const isCut = source !== 'page' && (outer?.isTruncated || inner?.isTruncated);
  if (isCut || (asObject(json).truncated === true && Array.isArray(inner?.rows ?? value))) {
    throw new Unreadable('gave a truncated result. Raise its row limit (maxRows), or narrow both sides');
  }
  if (value === undefined) {
    const fields = isObject(json) ? `. It has: ${shorten(Object.keys(json).join(', '), 300)}` : '';
    throw new Unreadable(`gave nothing at the path ${quote(path ?? '')}${fields}`);
  }
  // A path that leads into a row leaves the columns behind.
  const isRows = value === outer?.rows || outer?.rows.includes(value);
  return inner ? { value: inner.rows, types: inner.types } : { value, types: isRows ? outer?.types : undefined };
}

export async function readTool(
  { tool = '', arguments: args = {}, path }: { tool?: string; arguments?: JsonObject; path?: string },
  source: 'db' | 'api',
  context: ToolContext,
): Promise<Side> {
  const reading = jsonOfResult(await context.call(tool, args, { readOnly: true }));
  if (reading.ok) return pick(reading.json, path, source);
  throw new Unreadable(reading.problem, /^failed: (Refused by|Wrong arguments|Unknown tool)/.test(reading.problem));
}
