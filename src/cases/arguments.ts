// Checks a call's arguments before it is made.
import { asObject, type JsonObject } from '../core/objects.ts';
import { didYouMean, quote } from '../core/text.ts';
import type { ToolInfo } from '../core/tool.ts';
import { check, type Problem, type ValuePath } from '../core/validation.ts';

/** A reference has no value yet, so the tool judges it when the step runs. */
export function isReferenceAt(args: JsonObject, path: ValuePath): boolean {
  const value = path.reduce<unknown>((outer, step) => (outer as Record<string, unknown> | undefined)?.[step], args);
  return typeof value === 'string' && value.includes('${');
}

/** Other servers coerce types as they please, so only the names are held to their schemas. */
function nameProblems(schema: JsonObject, args: JsonObject): Problem[] {
  const properties = asObject(schema.properties);
  const names = Object.keys(properties);
  const isClosed = schema.additionalProperties === false && schema.patternProperties === undefined;
  const unknown = isClosed ? Object.keys(args).filter((name) => !names.includes(name)) : [];
  const missing = (Array.isArray(schema.required) ? schema.required.map(String) : []).filter(
    (name) => !Object.hasOwn(args, name) && !('default' in asObject(properties[name])),
  );
  const hint = (name: string): string => didYouMean(name, names) || ` Valid keys: ${names.join(', ') || 'none'}.`;
  return [
    ...unknown.map((name) => ({ path: [name], message: `unknown key ${quote(name)}.${hint(name)}` })),
    ...missing.map((name) => ({ path: [], message: `the tool needs ${quote(name)}, which is missing.` })),
  ];
}

export function argumentProblems(tool: Pick<ToolInfo, 'definition' | 'inputSchema'>, args: JsonObject): Problem[] {
  if (!tool.definition) return nameProblems(tool.inputSchema, args);
  const checked = check(tool.definition.input, args);
  if (checked.ok) return [];
  return checked.problems.filter(
    ({ path, message }) => message.startsWith('unknown key') || !isReferenceAt(args, path),
  );
}
