import type { ServerSettings } from '../core/in-process-server.ts';
import type { Command } from '../core/processes/child.ts';
import type { GuardRules } from './catalog-entry.ts';
import type { MergedServer } from './merge.ts';
import type { Policy } from './policy.ts';
import type { QeConfig } from './qe-settings.ts';
import type { AssistantSettings, ToolOverride } from './schema.ts';

export interface ProcessLaunch extends Command {
  kind: 'process';
  /** Only what this server is given. The safe environment is added at the start. */
  env: Record<string, string>;
  /** Through npx, which may have to fetch the package first. */
  downloads: boolean;
  /** Local files that the tool list may depend on. */
  givenFiles: GivenFile[];
  /** Folders that must exist before the start. */
  stateFolders: string[];
  scratchVariables: string[];
}

/** `spec` defines the tools; `code` is read once at the start; `data` might be either, or the server's own output. */
export interface GivenFile {
  path: string;
  kind: 'spec' | 'code' | 'data';
}

export interface InProcessLaunch extends Omit<ServerSettings, 'key'> {
  kind: 'in-process';
  name: string;
  /** Only for a server whose tools come from a spec. */
  givenFiles?: GivenFile[];
  /** Its list depends on our code alone, so a later start reads it from the cache and loads none of that code. */
  hasFixedTools?: true | undefined;
}

export interface RemoteLaunch {
  kind: 'remote';
  /** Otherwise Streamable HTTP is tried first. */
  isSse: boolean;
  url: string;
  /** By lower-case name. */
  headers: Record<string, string>;
  /** Undefined if the server takes no login. */
  login: LoginSettings | undefined;
  /** A login or a logout changes the tools. */
  givenFiles: GivenFile[];
}

export interface LoginSettings {
  key: string;
  url: string;
  /** The server is not contacted without a login. */
  isRequired: boolean;
  clientId: string | undefined;
  clientSecret: string | undefined;
  scopes: string[] | undefined;
}

/** The server is on, but lacks something. */
export interface BlockedLaunch {
  kind: 'blocked';
  problem: string;
}

/** All that a running server depends on. When it changes, the server is replaced. */
export type Launch = ProcessLaunch | RemoteLaunch | InProcessLaunch | BlockedLaunch;

/** One server that is on, ready for the gateway. */
export interface ServerPlan {
  key: string;
  /** The catalog entry behind it. */
  use: string | undefined;
  launch: Launch;
  policy: Policy;
  rules: GuardRules | undefined;
  /** The user's own program stands in for the catalog's, so it may have arguments that `rules` does not know. */
  isReplaced: boolean;
  perClient: boolean;
  overrides: Record<string, ToolOverride>;
  prefix: boolean;
  /** Undefined: the budget decides. */
  defer: boolean | undefined;
  lazy: boolean;
  timeoutMs: number;
  startupTimeoutMs: number;
}

export interface Config {
  project: string;
  /** The files that were read, earliest first. */
  files: string[];
  /** What waits for `trust`, a sentence for each file. */
  trustProblems: string[];
  servers: ServerPlan[];
  qe: QeConfig;
  assistant: AssistantSettings;
  /** As written, servers that are off included. */
  merged: MergedServer[];
  /** Paths that no tool may write, besides the home folder. */
  ownFiles: string[];
  /** A change to any of these can change the config. */
  watchedFiles: string[];
  warnings: string[];
}

export const hasFixedTools = (launch: Launch): boolean => launch.kind === 'in-process' && launch.hasFixedTools === true;
