// The part of the probe that asks the engine which code ran.
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import type { Profiler } from 'node:inspector';
import { join } from 'node:path';
import { threadId } from 'node:worker_threads';
import { BY_FUNCTION, type Followed, type ProbeCoverage, type RanCode } from './probe-records.ts';
import { asPath, entryAt, ranCodeOf } from './ran-code.ts';

type Take = () => Profiler.ScriptCoverage[] | undefined;
let started: Take | undefined;
let ownSession: object | undefined;

/** Covers what is compiled from now on. The function that it gives ends that, and then always gives the same. */
function startCoverage(detailed: boolean): Take {
  // Taking it would reset the counts of the project's own coverage tool.
  if (process.env.NODE_V8_COVERAGE || !process.features.inspector) return () => undefined;
  try {
    const { Session }: typeof import('node:inspector') = require('node:inspector');
    const session = new Session();
    ownSession = session;
    session.connect();
    session.post('Profiler.enable');
    session.post('Profiler.startPreciseCoverage', { callCount: false, detailed });
    let scripts: Profiler.ScriptCoverage[] | undefined;
    let isTaken = false;
    return () => {
      // A session within the process answers at once.
      if (!isTaken)
        session.post('Profiler.takePreciseCoverage', (_error, taken) => {
          scripts = taken?.result;
        });
      isTaken = true;
      session.disconnect();
      return scripts;
    };
  } catch {
    // Node's permission model has no inspector.
    return () => undefined;
  }
}

/** Its assertions have no runner to say whether they ran, so its branches are followed. */
function isPlainScript(entry: string, inline?: string): boolean {
  const source = inline ?? (entry.includes('node_modules') || !existsSync(entry) ? '' : readFileSync(entry, 'utf8'));
  return /assert|expect|equal|throw|exit/i.test(source) && !source.includes('node:test');
}

/** What the engine got for `entry`, which a compiler may have changed. */
function compiledCode(entry: string): string | undefined {
  const { Session }: typeof import('node:inspector') = require('node:inspector');
  const session = new Session();
  let [scriptId, code]: (string | undefined)[] = [];
  session.connect();
  session.on('Debugger.scriptParsed', ({ params }) => {
    if (entryAt(params.url) === entry) ({ scriptId } = params);
  });
  session.post('Debugger.enable');
  if (scriptId)
    session.post('Debugger.getScriptSource', { scriptId }, (_error, source) => {
      code = source?.scriptSource;
    });
  session.disconnect();
  return code;
}

/** Call before `entry` is loaded. The function that it gives tells what of it ran. */
export function watchCoverage(entry: string, inline: string | undefined): () => ProbeCoverage | undefined {
  if (!isPlainScript(entry, inline)) return () => undefined;
  const { NODE_V8_COVERAGE: folder } = process.env;
  const { length } = inline ?? readFileSync(entry, 'utf8');
  started ??= startCoverage(true);
  return () => {
    const ranges = started?.()
      ?.filter(({ url }) => entryAt(url) === entry)
      .pop()
      ?.functions.flatMap((one) => one.ranges);
    if (!ranges && !folder) return undefined;
    const code = ranges?.[0]?.endOffset === length ? undefined : compiledCode(entry);
    return { type: 'coverage', code, ranges, written: folder ? { folder, pid: process.pid, threadId } : undefined };
  };
}

/** Calls `see` with the code that a runner or a loader compiles for a file, which its source map leads back to. */
function watchCompiling(see: (code: unknown, file: unknown) => void): void {
  const [vm, Module] = [require('node:vm'), require('node:module')];
  const named = (options: { filename?: string; identifier?: string } | string | undefined): unknown =>
    typeof options === 'string' ? options : (options?.filename ?? options?.identifier);
  const watched = (original: () => unknown, at: number): unknown =>
    new Proxy(original, {
      apply(target, self, args) {
        see(args[0], named(args[at]));
        return Reflect.apply(target, self, args);
      },
      construct(target, args, newTarget) {
        see(args[0], named(args[at]));
        return Reflect.construct(target, args, newTarget);
      },
    });
  for (const [name, at] of Object.entries({ compileFunction: 2, runInThisContext: 1, Script: 1, SourceTextModule: 1 }))
    if (vm[name]) vm[name] = watched(vm[name], at);
  Module.prototype._compile = watched(Module.prototype._compile, 1);
}

/** The engine has one set of counts. So where the runner measures coverage too, `onTaken` gets what that reads. */
function watchRunnersCoverage(onStart: () => void, onTaken: (all: Profiler.ScriptCoverage[]) => void): void {
  if (!process.features.inspector) return;
  const { prototype } = require('node:inspector').Session;
  const { post } = prototype;
  prototype.post = function (this: object, method: string, ...rest: unknown[]): unknown {
    if (this !== ownSession && method === 'Profiler.startPreciseCoverage') onStart();
    const answer = rest.at(-1);
    if (this !== ownSession && method === 'Profiler.takePreciseCoverage' && typeof answer === 'function')
      rest[rest.length - 1] = (error: unknown, taken?: Profiler.TakePreciseCoverageReturnType): unknown => {
        if (taken) onTaken(taken.result);
        return answer(error, taken);
      };
    return Reflect.apply(post, this, [method, ...rest]);
  };
}

/** Records what ran of the files that `folder` asks for. With `isLazy`, all of them pass through Node's `vm`. */
export function watchLines(folder: string, entry: string, isLazy: boolean): void {
  const wanted: string[] = JSON.parse(readFileSync(join(folder, 'wanted.json'), 'utf8'));
  const paths = new Set(wanted);
  const followed: Followed = { wanted, compiled: {}, isLazy };
  const newRecord = (): string => join(folder, `${process.pid}-${process.hrtime.bigint()}.lines`);
  const { NODE_V8_COVERAGE: nodesFolder } = process.env;
  let record = newRecord();
  let measurer: 'us' | 'runner' | 'both' | undefined;
  let isFinished = false;
  const save = (ran: RanCode): void => writeFileSync(record, JSON.stringify(ran));
  function start(): void {
    // If the process is killed, this is left to say that the picture is incomplete.
    if (measurer !== 'us') save({ language: 'js', isBlind: true });
    measurer ??= 'us';
    if (measurer === 'us')
      started ??= startCoverage(!existsSync(join(folder, BY_FUNCTION)) || !entry || isPlainScript(entry));
  }
  function finish(): void {
    // A worker that has said goodbye may be killed at any moment, also halfway through a second write.
    if (measurer !== 'us' || isFinished) return;
    isFinished = true;
    const all = started?.();
    if (all) save(ranCodeOf(all, followed));
    else if (nodesFolder) {
      const written = { folder: nodesFolder, pid: process.pid, threadId, followed };
      save({ language: 'js', isBlind: true, written });
    }
  }
  watchRunnersCoverage(
    () => {
      measurer = measurer && measurer !== 'runner' ? 'both' : 'runner';
    },
    (all) => {
      if (measurer !== 'runner') return;
      save(ranCodeOf(all, followed));
      record = newRecord();
    },
  );
  if (!isLazy) start();
  watchCompiling((code, file) => {
    if (typeof code !== 'string' || typeof file !== 'string' || !paths.has(asPath(file))) return;
    start();
    followed.compiled[`${code.length} ${asPath(file)}`] = code;
  });
  const { emit, send } = process;
  process.emit = ((...args: unknown[]) => {
    const wasHeard = Reflect.apply(emit, process, args);
    if (args[0] === 'exit') finish();
    return wasHeard;
  }) as typeof emit;
  // Vitest kills a worker once it has said this.
  if (send && isLazy)
    process.send = (...args: unknown[]) => {
      if ((args[0] as { type?: string } | undefined)?.type === 'stopped') finish();
      return Reflect.apply(send, process, args);
    };
}
