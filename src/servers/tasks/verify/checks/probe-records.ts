// What the probe writes, one JSON line each, in a file for each process.
import type { NodeTestEvent } from '../../../../reports/readers/node-test.ts';

/** Names the folder that the probe writes to. Without it the probe does nothing. */
export const PROBE_FOLDER = 'QUALIEN_MCP_PROBE';

/** Names the folder in which every process of a check says which lines it ran. */
export const LINES_FOLDER = 'QUALIEN_MCP_LINES';

/** If that folder has this file, whole functions are followed and not their branches. */
export const BY_FUNCTION = 'by-function';

/** Ends the name of a file beside the report of a runner that has started another of its kind. */
export const HANDED_ON = '.handed-on';

/** The entry of a program that has no file. */
export const INLINE_ENTRY = 'node -e';

export type JsRunner = 'jest' | 'vitest' | 'mocha' | 'ava' | 'tap' | 'playwright';

export interface ProbeStart {
  type: 'start';
  /** `file` is one test file under `node --test`. A `script` is any other program. */
  role: JsRunner | 'node --test' | 'file' | 'script';
  entry: string;
  /** The code given to `node -e`. */
  inline?: string | undefined;
  cwd: string;
  report?: string | undefined;
}

export interface ProbeEnd {
  type: 'end';
  code: number;
  hasThrown: boolean;
  /** The file that called `process.exit`, if the process did not end by itself. */
  exitedBy?: string | undefined;
  /** Whether `process.exit` is someone else's function by now. */
  hasLostExit: boolean;
  /** Whether the first asynchronous work of the entry file is still waiting. */
  isStalled: boolean;
  /** The functions of node:assert that are no longer Node's own. */
  replaced: string[];
}

/** Of a script's own file, after its last `exit` listener. */
export interface ProbeCoverage {
  type: 'coverage';
  /** As the engine got it, if that may not be the file's own text. */
  code?: string | undefined;
  ranges?: RanScript['ranges'] | undefined;
  /** In place of `ranges`. */
  written?: NodesCoverage | undefined;
}

/** Where Node itself writes the coverage as the process ends, for a tool such as c8. */
export interface NodesCoverage {
  folder: string;
  pid: number;
  threadId: number;
}

/** From AVA or uvu. A test is `waiting` from when it is known until it has ended. `broken` is about its whole file. */
export interface ProbeResult {
  type: 'result';
  name: string;
  suite?: string;
  file: string;
  status: 'waiting' | 'passed' | 'failed' | 'skipped' | 'broken';
  message?: string | undefined;
  stack?: string | undefined;
}

export interface RanScript {
  path: string;
  /** As the engine got it, if that is known. */
  code?: string | undefined;
  ranges: { startOffset: number; endOffset: number; count: number }[];
}

/** What a process knows of the files whose lines it follows. */
export interface Followed {
  wanted: string[];
  /** The code that the engine got, by its length and the file's path. */
  compiled: Record<string, string>;
  /** Whether all of them pass through Node's `vm`. */
  isLazy: boolean;
}

/** What one process ran of the changed files. */
export interface RanCode {
  language: 'js' | 'py';
  /** It may have run any of them unseen. */
  isBlind?: boolean;
  /** It may have run a bundle of those that it did not load. */
  isIndirect?: boolean;
  written?: NodesCoverage & { followed: Followed };
  scripts?: RanScript[];
  unrun?: Record<string, number[] | null>;
}

export type ProbeRecord =
  | ProbeResult
  | ProbeStart
  | ProbeEnd
  | ProbeCoverage
  | ({ type: 'test' } & NodeTestEvent)
  | { type: 'tests-began' | 'tests-ended' };
