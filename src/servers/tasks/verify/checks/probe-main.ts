// Loaded into every Node process of a check. It has the real runner report each test, however the runner was
// started and whatever the project's scripts do with its output and exit code.
import { appendFileSync, realpathSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { isMainThread } from 'node:worker_threads';
import { watchCoverage, watchLines } from './probe-coverage.ts';
import { INLINE_ENTRY, LINES_FOLDER, PROBE_FOLDER, type ProbeRecord, type ProbeStart } from './probe-records.ts';
import { askForReport, copyTap, fileOfFrame, listenToUvu, runnerAt } from './probe-runners.ts';
import { asPath } from './ran-code.ts';

interface EventData {
  name: string;
  nesting: number;
  file?: string;
  line?: number;
  skip?: unknown;
  todo?: unknown;
  expectFailure?: unknown;
  details?: { type?: string; error?: Error & { cause?: Partial<Error> } };
}

type Write = (record: ProbeRecord) => void;

/** Programs in packages that load the project's code as it is, and those that compile it through `vm` first. */
const LOADS_CODE = /[\\/](mocha|ava|tape|uvu|tap|@tapjs|tsx|ts-node)[\\/]/;
const COMPILES_CODE = /[\\/](jest|jest-cli|jest-worker|react-scripts|vitest|tinypool)[\\/]/;
const MOST_PROMISES_LOOKED_AT = 2000;
// Taken now, so that the code under test cannot change them.
const { stringify } = JSON;
const append = appendFileSync;
/** Whether node:test has said anything in this process. */
let hasBegun = false;

function entryFile(): string {
  try {
    const entry = realpathSync(require.resolve(process.argv[1] ?? ''));
    // ts-node runs a script in its own process.
    const script =
      /[\\/]ts-node[\\/]dist[\\/]bin/.test(entry) && process.argv.slice(2).find((arg) => /\.[cm]?tsx?$/.test(arg));
    return script ? realpathSync(script) : entry;
  } catch {
    return '';
  }
}

/** node:test has no way to add a reporter that works with any command line, so its event stream is listened to. */
function listenToNodeTest(write: Write, role: ProbeStart['role']): void {
  function note(event: string, data: EventData): void {
    if (!hasBegun) write({ type: 'tests-began' });
    if (role === 'script') delete process.env[PROBE_FOLDER];
    hasBegun = true;
    if (event === 'test:plan' && data.nesting === 0) write({ type: 'tests-ended' });
    if (role === 'file' || !/^test:(start|pass|fail)$/.test(event)) return;
    const { name, nesting, file, line, details } = data;
    const error = details?.error?.cause?.stack ? details.error.cause : details?.error;
    const isExcused = [data.skip, data.todo, data.expectFailure].some((mark) => mark !== undefined && mark !== false);
    const place = { name, nesting, file: file && asPath(file), line, isSuite: details?.type === 'suite' };
    write({ type: 'test', event, ...place, isExcused, message: error?.message, stack: error?.stack });
  }
  const { emit } = Readable.prototype;
  Readable.prototype.emit = function (this: Readable, event: string | symbol, ...args: unknown[]): boolean {
    if (typeof event === 'string' && event.startsWith('test:') && this.constructor.name === 'TestsStream') {
      note(event, args[0] as EventData);
    }
    return Reflect.apply(emit, this, [event, ...args]);
  };
}

/** Node exits with 0 when nothing is left to wake a script's `main()`, whose assertions then never run. */
function watchForStall(entry: string): () => boolean {
  let first: Promise<unknown> | undefined;
  let looks = 0;
  const stop = require('node:v8').promiseHooks.onInit((promise: Promise<unknown>) => {
    // A runner notices a stall by itself, and each look costs a stack trace.
    if (hasBegun) return stop();
    const frames = String(new Error().stack).split('\n').slice(2);
    const maker = frames.find((frame) => !/promise_hooks|at (Promise|Function)\.\w+ \(<anonymous>\)/.test(frame));
    // A module with a top-level `await` has a promise at its very start, which never settles.
    if (!maker?.endsWith(':1:1') && fileOfFrame(maker)?.endsWith(entry)) first = promise;
    if (first || ++looks > MOST_PROMISES_LOOKED_AT) stop();
  });
  return () => first !== undefined && /^Promise \{\s*<pending>/.test(require('node:util').inspect(first, { depth: 0 }));
}

/** `script` is the entry of a program that may be a test with no runner. */
function watchEnd(write: Write, script: string | undefined, inline: string | undefined): void {
  const assert = require('node:assert');
  const functions = (): [string, unknown][] =>
    [assert, assert.strict].flatMap((holder) =>
      Object.keys(holder).flatMap((name): [string, unknown][] => (/^[a-z]/.test(name) ? [[name, holder[name]]] : [])),
    );
  const original = new Set(functions().map(([, value]) => value));
  const names = new Set(functions().map(([name]) => name));
  let hasThrown = false;
  let exitedBy: string | undefined;
  const { exit } = process;
  process.exit = (...args): never => {
    exitedBy ??= fileOfFrame(String(new Error().stack).split('\n')[2]) ?? 'unknown code';
    return exit.apply(process, args);
  };
  const watchedExit = process.exit;
  const isStalled = script ? watchForStall(script) : () => false;
  if (script) {
    // A listener of our own would keep Node from failing on a rejection.
    const { emit } = process;
    const takeCoverage = watchCoverage(script, inline);
    process.emit = ((...args: unknown[]) => {
      hasThrown ||= args[0] === 'unhandledRejection';
      const wasHeard = Reflect.apply(emit, process, args);
      // Scripts also assert in their own `exit` listeners.
      const coverage = args[0] === 'exit' && takeCoverage();
      if (coverage) write(coverage);
      return wasHeard;
    }) as typeof emit;
  }
  process.on('uncaughtExceptionMonitor', () => {
    hasThrown = true;
  });
  process.on('exit', (code) => {
    const replaced = functions().filter(([name, value]) => names.has(name) && !original.has(value));
    const state = { hasThrown, exitedBy, hasLostExit: process.exit !== watchedExit, isStalled: isStalled() };
    write({ type: 'end', code, ...state, replaced: replaced.map(([name]) => name) });
  });
}

function probe(folder: string): void {
  const base = join(folder, `${process.pid}-${process.hrtime.bigint()}`);
  const write: Write = (record) => {
    try {
      append(`${base}.jsonl`, `${stringify(record)}\n`);
    } catch {
      // The verifier takes a record that is missing for a run that was cut short.
    }
  };
  const isParent = process.execArgv.includes('--test') && !process.env.NODE_TEST_CONTEXT;
  const inline = process.execArgv.find((_arg, index, all) => /^(-e|-p|--eval|--print)$/.test(all[index - 1] ?? ''));
  const entry = isParent ? '' : inline ? INLINE_ENTRY : entryFile();
  const runner = runnerAt(entry);
  if (/[\\/]npm[\\/]bin[\\/]/.test(entry)) return;
  const role = runner ?? (isParent ? 'node --test' : process.env.NODE_TEST_CONTEXT ? 'file' : 'script');
  const report = runner && `${base}.report`;
  write({ type: 'start', role, entry, inline, cwd: process.cwd(), report });
  // A runner that the tests themselves start is their business.
  if (runner || role === 'file') delete process.env[PROBE_FOLDER];
  if (runner && report) askForReport(runner, report, write);
  else listenToNodeTest(write, role);
  if (role === 'script') {
    listenToUvu(write);
    copyTap(`${base}.tap`);
  }
  watchEnd(write, runner || entry.includes('node_modules') ? undefined : entry, inline);
}

function probeLines(folder: string): void {
  const entry = entryFile();
  const isLazy = entry.includes('node_modules') && COMPILES_CODE.test(entry);
  const isParent = process.execArgv.includes('--test') && !process.env.NODE_TEST_CONTEXT;
  // Linters and package managers would only be slowed.
  if (isLazy || (!isParent && (!entry.includes('node_modules') || LOADS_CODE.test(entry))))
    watchLines(folder, entry, isLazy);
}

const { [PROBE_FOLDER]: folder, [LINES_FOLDER]: linesFolder } = process.env;
try {
  if (linesFolder) probeLines(linesFolder);
} catch {
  // A process that may not use the folder, as under Node's permission model, must still run.
}
if (folder && isMainThread) probe(folder);
