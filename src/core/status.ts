/** `idle` starts on its first call. `disabled` lacks something that `problem` names. */
export type ServerState = 'up' | 'idle' | 'starting' | 'failed' | 'needs-login' | 'disabled';

export interface MountedServer {
  key: string;
  /** The catalog entry behind it. */
  use?: string | undefined;
  state: ServerState;
}

export interface ServerStatus extends MountedServer {
  /** How many of its tools the assistant can call. */
  tools: number;
  /** Its tools are not listed, and `qe__find_tools` finds them. */
  deferred?: true | undefined;
  /** What is wrong, and what the user must do. */
  problem?: string | undefined;
  warnings?: string[] | undefined;
  instructions?: string | undefined;
}

export interface GatewayStatus {
  /** False when the user has something to mend. */
  ok: boolean;
  version: string;
  project: string;
  configFiles: string[];
  servers: ServerStatus[];
  /** What is wrong with the config as a whole, and what the user must do. */
  problems: string[];
  warnings: string[];
}
