import type { ServerStatus } from './status.ts';
import type { Tool } from './tool.ts';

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

export interface InProcessServer {
  readonly tools: readonly Tool[];
  /** Tries what the server needs, for `doctor`. */
  check?(options: CheckOptions): Promise<Finding[]>;
  close?(): Promise<void>;
}

/** Runs at every start, so it only builds tool definitions. Heavy imports and connections wait for the first call. */
export type ServerFactory = (settings: ServerSettings) => InProcessServer;

export interface ServerOn extends Pick<ServerStatus, 'key' | 'use'> {
  /** One of ours, or an outside server whose key, address or tools say so. */
  isDatabase: boolean;
}

/** A `qe__` tool. It reaches other servers only through `context.call`. */
export interface Composite {
  readonly tool: Tool;
  /** Whether the servers that it needs are on. Without this it is always listed. */
  isListed?(serversOn: readonly ServerOn[]): boolean;
}
