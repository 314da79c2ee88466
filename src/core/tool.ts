// The contract for our own tools. Annotations, guard rules and the reference all derive from one `Tool` object.
import type * as z from 'zod';
import { stringifyJson } from './json.ts';
import type { JsonObject } from './objects.ts';
import type { GatewayStatus } from './status.ts';

export type Effect = 'read' | 'write' | 'execute' | 'destructive';

/**
 * What a tool does with a path argument. `upload` sends the file elsewhere, `move` can take a whole folder along,
 * and `url` is an address that is a path only when it starts with `file:`.
 */
export type PathAccess = 'read' | 'upload' | 'write' | 'move' | 'url';

/** An MCP tool result. One from another server can hold anything, so look before use. */
export type ToolResult = JsonObject & { content?: unknown; structuredContent?: unknown; isError?: unknown };

export interface Progress {
  progress: number;
  total?: number;
  message?: string;
}

export interface ToolContext {
  /** Aborts when the caller cancels, the deadline passes or the gateway stops. */
  readonly signal: AbortSignal;
  /** The project's folder. Declared path arguments arrive absolute. */
  readonly project: string;
  /** Tells the caller, and starts the call's deadline anew. */
  progress(update: Progress): void;
  /** Calls any tool by its listed name, through guards and audit log. Every failure comes back as `isError`. */
  call(name: string, args: JsonObject): Promise<ToolResult>;
  status(): GatewayStatus;
}

/** An answer that has content blocks, such as a picture, beside its JSON. */
export class RichAnswer {
  constructor(
    readonly json: object,
    readonly blocks: JsonObject[],
  ) {}
}

export interface Tool<Input extends z.ZodObject = z.ZodObject> {
  /** Without the server's prefix. */
  readonly name: string;
  readonly description: string;
  /** A `z.strictObject`, so that an unknown argument is refused. */
  readonly input: Input;
  readonly effect: Effect;
  /** For a tool of which one argument does more than `effect` says. The guards then judge the call by this. */
  effectOf?(args: z.output<Input>): Effect;
  readonly paths?: Readonly<Record<string, PathAccess>>;
  /** For a tool that writes an argument's path in one call and reads it in another. Overrides entries of `paths`. */
  pathsOf?(args: z.output<Input>): Readonly<Record<string, PathAccess>>;
  /** Returns JSON, a negative verdict included. Throws a `UserError` when it cannot do its job. */
  run(args: z.output<Input>, context: ToolContext): Promise<object> | object;
}

export function defineTool<Input extends z.ZodObject>(tool: Tool<Input>): Tool {
  return tool;
}

/** The same JSON goes in both places, because some assistants show the model only one. */
export function jsonResult(answer: object): ToolResult {
  const { json, blocks } = answer instanceof RichAnswer ? answer : { json: answer, blocks: [] };
  return { content: [{ type: 'text', text: stringifyJson(json) }, ...blocks], structuredContent: json };
}

export function errorResult(text: string): ToolResult {
  return { content: [{ type: 'text', text }], isError: true };
}
