// What a case runs on: the gateway's call path, and the environment that it may read.
import { jsonOfResult } from '../compare/envelopes.ts';
import { UserError } from '../core/errors.ts';
import { asObject, type JsonObject, objectsIn } from '../core/objects.ts';
import type { ToolContext, ToolResult } from '../core/tool.ts';

export interface Rig extends Pick<ToolContext, 'call' | 'lookUp' | 'isReadOnly' | 'status' | 'signal' | 'meta'> {
  /** The variables that `${env.NAME}` may name. Undefined for all, in a run that the user typed. */
  readonly allowedVariables: readonly string[] | undefined;
}

export function textOf({ content }: ToolResult): string {
  return objectsIn(content)
    .flatMap(({ text }) => (typeof text === 'string' ? [text] : []))
    .join('\n');
}

/** The answer of one of our own tools. Throws its error. */
export function answerOf(result: ToolResult): JsonObject {
  const reading = jsonOfResult(result);
  if (!reading.ok) throw new UserError(textOf(result));
  return asObject(reading.json);
}
