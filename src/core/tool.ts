// The contract for our own tools. Annotations, guard rules and the reference all derive from one `Tool` object.
import type * as z from 'zod';
import type { Redactor } from '../secrets/redactor.ts';
import type { CaseSettings } from './case-settings.ts';
import { stringifyJson } from './json.ts';
import { asObject, type JsonObject } from './objects.ts';
import type { GatewayStatus, MountedServer } from './status.ts';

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

/** What the gateway knows of a tool that can be called. */
export interface ToolInfo {
  /** The key of its server, and the catalog entry behind that. */
  readonly server: string;
  readonly use: string | undefined;
  /** The server's own name for it. */
  readonly name: string;
  readonly inputSchema: JsonObject;
  /** Defined for our own tools. */
  readonly definition: Tool | undefined;
  /** While its server runs: the folder in which the catalog's `scratchVariables` have it keep files. */
  readonly scratchFolder?: string | undefined;
}

/** Is told of a call before it is made. The function that it gives is told of the result. */
export type CallObserver = (name: string, args: JsonObject) => Promise<(result: ToolResult) => void>;

/** The config's `qe` and `cases` blocks as they hold, after every layer. */
export interface QeSettings {
  /** Where our tools may send requests, besides loopback. The base URL and each `API_BASE_URL` count. */
  readonly allowedOrigins: readonly string[];
  /** The guards of the servers that stand for an API, which a bare request must not get round. */
  readonly apis: readonly { key: string; origin: string; readOnly: boolean; allowDestructive: boolean }[];
  readonly cases: CaseSettings;
  /** The variables that a case from an assistant may read. */
  readonly env: readonly string[];
}

export interface CallOptions {
  /** The guards refuse the call, and any that it leads to, unless it only reads, whatever its server allows. */
  readOnly?: boolean;
  /** In place of the tool's own signal, for cleaning up after that has aborted. */
  signal?: AbortSignal | undefined;
  /** Added to the `_meta` that travels with the call and with those that it makes, also to another gateway. */
  meta?: JsonObject | undefined;
  /** Knows the secrets of the case that calls, which the files that a server leaves must not hold. */
  redactor?: Redactor | undefined;
}

export interface ToolContext {
  /** Aborts when the caller cancels, the deadline passes or the gateway stops. */
  readonly signal: AbortSignal;
  /** The project's folder. Declared path arguments arrive absolute. */
  readonly project: string;
  readonly qe: QeSettings;
  /** This call was made with `readOnly`. A tool that can both read and write must then only read. */
  readonly isHeldReadOnly: boolean;
  /** Tells the caller, and starts the call's deadline anew. */
  progress(update: Progress): void;
  /** Calls any tool by its listed name, through guards and audit log. Every failure comes back as `isError`. */
  call(name: string, args: JsonObject, options?: CallOptions): Promise<ToolResult>;
  /** Whether that call would pass the guards with `readOnly`, and so can be repeated. It is not made. */
  isReadOnly(name: string, args: JsonObject): Promise<boolean>;
  /** Starts the tool's server if its list is not known. Throws if the tool is unknown or turned off. */
  lookUp(name: string): Promise<ToolInfo>;
  readonly meta: JsonObject | undefined;
  /** That of the case that calls, if this gateway runs it. */
  readonly redactor?: Redactor | undefined;
  /** The tools through which this call was made, outermost first. Empty for the assistant's own. */
  readonly via: readonly string[];
  /** Asks the user by elicitation. The call's deadline waits meanwhile. */
  confirm(question: string): Promise<'yes' | 'no' | 'cannot ask'>;
  /** A key for what belongs to the calling assistant alone. Undefined if its next call cannot be told to be its. */
  readonly client: string | undefined;
  /** Shows `observer` the calls that this assistant makes itself, until the returned function is called. */
  observe(observer: CallObserver): () => void;
  /** Cheap, where `status` goes through every tool. */
  servers(): MountedServer[];
  status(): GatewayStatus;
}

/** An answer that has content blocks, such as a picture, beside its JSON. */
export class RichAnswer {
  constructor(
    readonly json: object,
    readonly blocks: JsonObject[],
  ) {}
}

/** An answer that another service wrote. It may be a list or a single value, which `structuredContent` cannot hold. */
export class JsonAnswer {
  constructor(readonly json: unknown) {}
}

/** Returned in place of an answer: an error that the app under test caused. A case then fails, and is no `error`. */
export class AppFailure {
  constructor(readonly message: string) {}
}

export interface Tool<Input extends z.ZodObject = z.ZodObject> {
  /** Without the server's prefix. */
  readonly name: string;
  readonly description: string;
  /** A `z.strictObject`, so that an unknown argument is refused. */
  readonly input: Input;
  readonly effect: Effect;
  /** For the case runner. It is called like any other, and no assistant is shown it. */
  readonly isUnlisted?: boolean;
  /** It can run for minutes. An assistant that cannot wait so long gets a handle, and the call goes on. */
  readonly isLong?: boolean;
  /** For a tool of which one argument does more than `effect` says. The guards then judge the call by this. */
  effectOf?(args: z.output<Input>): Effect;
  readonly paths?: Readonly<Record<string, PathAccess>>;
  /** For a tool that writes an argument's path in one call and reads it in another. Overrides entries of `paths`. */
  pathsOf?(args: z.output<Input>): Readonly<Record<string, PathAccess>>;
  /** The argument that holds SQL. The `readOnly` guard then judges each call by its statement. */
  readonly sql?: string;
  /** Returns JSON, a negative verdict included. Throws a `UserError` when it cannot do its job. */
  run(args: z.output<Input>, context: ToolContext): Promise<object> | object;
}

/** All that is listed of a tool. */
export type ToolHeading<Input extends z.ZodObject = z.ZodObject> = Pick<
  Tool<Input>,
  'name' | 'description' | 'input' | 'effect' | 'isUnlisted' | 'isLong'
>;

export function defineTool<Input extends z.ZodObject>(tool: Tool<Input>): Tool {
  return tool;
}

/** The same JSON goes in both places, because some assistants show the model only one. */
export function jsonResult(answer: object): ToolResult {
  if (answer instanceof AppFailure) return blamed(answer.message, 'app');
  if (answer instanceof JsonAnswer) return { content: [{ type: 'text', text: stringifyJson(answer.json) }] };
  const { json, blocks } = answer instanceof RichAnswer ? answer : { json: answer, blocks: [] };
  return { content: [{ type: 'text', text: stringifyJson(json) }, ...blocks], structuredContent: json };
}

export function errorResult(text: string): ToolResult {
  return { content: [{ type: 'text', text }], isError: true };
}

/** In a result's `_meta`, where it also crosses another gateway: whose fault an error is, if we know. */
const BLAME = 'qualien-mcp/blame';

type Blame = 'rig' | 'app';

function blamed(text: string, blame: Blame): ToolResult {
  return { ...errorResult(text), _meta: { [BLAME]: blame } };
}

/** An error that is not the tool's answer: the call was refused or cut off, or its server is down. */
export function undeliveredResult(text: string): ToolResult {
  return blamed(text, 'rig');
}

export function blameOf(result: ToolResult): unknown {
  return asObject(result._meta)[BLAME];
}

/** The codes of the system, of Chromium and of MCP for a call that did not arrive. */
const UNREACHED_CODE =
  /\b(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|EHOSTUNREACH|ENETUNREACH|ETIMEDOUT|ERR_CONNECTION_REFUSED|ERR_NAME_NOT_RESOLVED)\b|^MCP error -3260[12]/;
const HTTP_STATUS = /\b(HTTP|status|code|error)\W{0,3}[45]\d\d\b/i;

/**
 * Whether the call never reached what lies behind the tool. Our own tools say so by type. An outside server can only
 * name the system's error, and one that quotes an HTTP status has reached its app, whatever that then said.
 */
export function isUnreached(result: ToolResult, text: string): boolean {
  if (result.isError !== true) return false;
  const blame = blameOf(result);
  if (blame !== undefined) return blame === 'rig';
  const at = text.search(UNREACHED_CODE);
  return at >= 0 && !HTTP_STATUS.test(text.slice(0, at));
}
