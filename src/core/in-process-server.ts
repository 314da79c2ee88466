import type * as z from 'zod';
import type { JsonObject } from './objects.ts';
import type { Tool, ToolContext, ToolResult } from './tool.ts';

/** What the config says about one mounted in-process server. */
export interface ServerSettings {
  readonly key: string;
  readonly project: string;
  readonly env: Readonly<Record<string, string>>;
  /** The `readOnly` guard, for a database: it holds its sessions to it as well. Other servers are not told. */
  readonly readOnly?: boolean | undefined;
  /** The fields that only this server takes, each with the folder that its relative paths count from. */
  readonly options: Readonly<Record<string, { value: unknown; folder: string }>>;
}

/** What a server adds to the config. It comes from the server's `options.ts`, which every start reads: keep it light. */
export interface ServerOptions {
  /** The fields of a config entry that only this server takes. */
  readonly fields: Readonly<Record<string, z.ZodOptional>>;
  /** A file that is config as much as ours is, as when it names a program to run. */
  configFile?(settings: Pick<ServerSettings, 'options' | 'env'>): string | undefined;
  /** The parts of one of its fields, also in that file, that need trust, by name. Without an answer, all of it does. */
  grantsIn?(field: string, value: unknown): [name: string, value: unknown][] | undefined;
}

/** By catalog key. */
export type OptionsByServer = Readonly<Record<string, ServerOptions>>;

/** One line of `doctor`. When `ok` is false, `text` says how to mend it. */
export interface Finding {
  ok: boolean;
  text: string;
  /** Worth knowing, with nothing to mend. */
  isWarning?: boolean;
}

export interface CheckOptions {
  /** The TV to try out, from `doctor --device`. */
  device?: string | undefined;
  signal: AbortSignal;
}

/** A tool that someone else defines, such as an API's operation. Guards and cases take it for an outside server's. */
export interface RelayedTool {
  /** As it is listed. */
  readonly entry: JsonObject & { name: string };
  call(args: JsonObject, context: ToolContext): Promise<ToolResult>;
}

export interface InProcessServer {
  readonly tools: readonly Tool[];
  readonly relayed?: readonly RelayedTool[];
  readonly warnings?: readonly string[];
  /** Tries what the server needs, for `doctor`. */
  check?(options: CheckOptions): Promise<Finding[]>;
  close?(): Promise<void>;
}

/** Runs for the tool list, so it only builds tool definitions. Heavy imports and connections wait for the first call. */
export type ServerFactory = (settings: ServerSettings) => InProcessServer | Promise<InProcessServer>;
