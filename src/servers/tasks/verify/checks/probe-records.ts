// What the probe writes, one JSON line each, in a file for each process.
import type { NodeTestEvent } from '../../../../results/node-test.ts';

/** Names the folder that the probe writes to. Without it the probe does nothing. */
export const PROBE_FOLDER = 'QUALIEN_MCP_PROBE';

export type JsRunner = 'jest' | 'vitest' | 'mocha';

export interface ProbeStart {
  type: 'start';
  /** `file` is one test file under `node --test`. A `script` is any other program. */
  role: JsRunner | 'node --test' | 'file' | 'script';
  entry: string;
  cwd: string;
  report?: string | undefined;
}

export interface ProbeEnd {
  type: 'end';
  code: number;
  hasThrown: boolean;
  /** The file that called `process.exit`, if the process did not end by itself. */
  exitedBy?: string | undefined;
  /** The functions of node:assert that are no longer Node's own. */
  replaced: string[];
}

export type ProbeRecord =
  ProbeStart | ProbeEnd | ({ type: 'test' } & NodeTestEvent) | { type: 'tests-began' | 'tests-ended' };
