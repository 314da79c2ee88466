// The part of the probe that knows each runner's own way to report its tests.
import { EventEmitter } from 'node:events';
import { appendFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { HANDED_ON, type JsRunner, PROBE_FOLDER, type ProbeRecord } from './probe-records.ts';
import { asPath, entryAt } from './ran-code.ts';

type Write = (record: ProbeRecord) => void;

const RUNNER_PROGRAMS: [JsRunner, RegExp][] = [
  ['jest', /\/(jest(-cli)?\/bin\/jest|react-scripts\/scripts\/test)\.js$/],
  ['vitest', /\/vitest\/vitest\.mjs$/],
  ['mocha', /\/mocha\/bin\/_?mocha(\.js)?$/],
  ['ava', /\/ava\/(entrypoints\/)?cli\.m?js$/],
  ['tap', /\/tap\/(dist\/\w+\/run\.m?js|bin\/run\.js)$/],
  ['playwright', /\/(@playwright\/test|playwright)\/cli\.js$/],
];
/** A runner's commands that run no test. */
const OTHER_COMMAND = /^(reset-cache|build|plugin|report|config|list|version|--version)$/;
// Taken now, so that the code under test cannot change it.
const append = appendFileSync;

export function runnerAt(entry: string): JsRunner | undefined {
  const runner = RUNNER_PROGRAMS.find(([, program]) => program.test(entry.replace(/\\/g, '/')))?.[0];
  const command = process.argv[2] ?? '';
  if (runner === 'playwright') return command === 'test' ? runner : undefined;
  return (runner === 'ava' || runner === 'tap') && OTHER_COMMAND.test(command) ? undefined : runner;
}

export function fileOfFrame(frame = ''): string | undefined {
  const file = /(?:\(|at (?!.*\())(?:async )?(.*?):\d+:\d+\)?$/.exec(frame)?.[1];
  return file && entryAt(file);
}

function beforeEachEvent(listener: (emitter: object, event: unknown, first: unknown) => void): void {
  const { emit } = EventEmitter.prototype;
  EventEmitter.prototype.emit = function (this: EventEmitter, ...args: unknown[]): boolean {
    listener(this, args[0], args[1]);
    return Reflect.apply(emit, this, args);
  };
}

interface AvaEvent {
  type: string;
  title?: string;
  skip?: boolean;
  todo?: boolean;
  knownFailing?: boolean;
  err?: { message?: string; stack?: string; formattedDetails?: { label: string; formatted: string }[] };
}

/** AVA's own reports put a file's name before a title only when there are several files, so its workers are listened to. */
function listenToAva(write: Write): void {
  const files = new WeakMap<object, string>();
  const threads = require('node:worker_threads');
  threads.Worker = class extends threads.Worker {
    constructor(program: unknown, settings?: { workerData?: { options?: { file?: string } } }) {
      super(program, settings);
      files.set(this, settings?.workerData?.options?.file ?? '');
    }
  };
  const processes = require('node:child_process');
  const { fork } = processes;
  processes.fork = (...args: unknown[]) => {
    const child = fork(...args);
    const { send } = child;
    child.send = (message: { ava?: { options?: { file?: string } } }, ...rest: unknown[]) => {
      if (message?.ava?.options?.file) files.set(child, message.ava.options.file);
      return send.call(child, message, ...rest);
    };
    return child;
  };
  require('node:module').syncBuiltinESMExports();
  beforeEachEvent((worker, event, first) => {
    const said = event === 'message' && (first as { ava?: AvaEvent } | undefined)?.ava;
    if (!said) return;
    const { type, title: name = '', err } = said;
    const details = err?.formattedDetails?.map(({ label, formatted }) => `${label}\n${formatted}`) ?? [];
    const message = [err?.message, ...details].filter(Boolean).join('\n');
    const test = { type: 'result', name, file: asPath(files.get(worker) ?? ''), message, stack: err?.stack } as const;
    if (type === 'selected-test') write({ ...test, status: said.skip || said.todo ? 'skipped' : 'waiting' });
    if (type === 'test-passed') write({ ...test, status: said.knownFailing ? 'skipped' : 'passed' });
    if (type === 'test-failed') write({ ...test, status: 'failed' });
    if (/^(hook-failed|uncaught-exception|unhandled-rejection|internal-error|process-exit)$/.test(type))
      write({ ...test, status: 'broken', message: message || type });
  });
}

interface UvuTest {
  name: string;
  handler(state: unknown): unknown;
}

/** uvu has no reporters. It binds each suite to its runner, and queues that in a global. */
export function listenToUvu(write: Write): void {
  function watch({ tests, only }: { tests: UvuTest[]; only: UvuTest[] }, suite: string, file: string): void {
    for (const one of [...tests, ...only]) {
      const { name, handler } = one;
      const test = { type: 'result', name, suite, file } as const;
      write({ ...test, status: only.length > 0 && !only.includes(one) ? 'skipped' : 'waiting' });
      one.handler = async (state) => {
        try {
          await handler.call(one, state);
          write({ ...test, status: 'passed' });
        } catch (error) {
          const { message, stack, details = '' } = Object(error);
          write({ ...test, status: 'failed', message: `${message}\n${details}`, stack });
          throw error;
        }
      };
    }
  }
  function set(value: unknown): void {
    Object.defineProperty(globalThis, 'UVU_QUEUE', { value, writable: true, configurable: true });
    Function.prototype.bind = new Proxy(Function.prototype.bind, {
      apply(bind, self, args) {
        if (self.name === 'runner' && Array.isArray(args[1]?.bEach)) {
          const frames = String(new Error().stack).split('\n').slice(2).map(fileOfFrame);
          watch(args[1], args[2], frames.find((file) => file && !file.includes('node_modules')) ?? '');
        }
        return Reflect.apply(bind, self, args);
      },
    });
  }
  Object.defineProperty(globalThis, 'UVU_QUEUE', { set, configurable: true });
}

/** Keeps the TAP of a library such as tape, which a script may pipe into a formatter. */
export function copyTap(path: string): void {
  let isTap = false;
  // biome-ignore lint/suspicious/noConsole: it is watched, not called.
  console.log = new Proxy(console.log, {
    apply(log, self, args) {
      isTap ||= typeof args[0] === 'string' && args[0].startsWith('TAP version ');
      if (isTap && typeof args[0] === 'string') append(path, `${args[0]}\n`);
      return Reflect.apply(log, self, args);
    },
  });
}

/** For coverage, tap up to version 16 starts itself again under nyc. It is that one which must report. */
function followRestart(report: string): void {
  const [, entry = ''] = process.argv;
  const { prototype } = require('node:child_process').ChildProcess;
  prototype.spawn = new Proxy(prototype.spawn, {
    apply(spawn, self, [options]: [{ args?: string[]; envPairs?: string[] }]) {
      if (options.args?.includes(entry)) {
        options.envPairs?.push(`${PROBE_FOLDER}=${dirname(report)}`);
        append(report + HANDED_ON, '');
      }
      return Reflect.apply(spawn, self, [options]);
    },
  });
}

function copyOutput(path: string): void {
  process.stdout.write = new Proxy(process.stdout.write, {
    apply(write, self, args) {
      append(path, args[0]);
      return Reflect.apply(write, self, args);
    },
  });
}

export function askForReport(runner: JsRunner, report: string, write: Write): void {
  if (runner === 'ava') {
    listenToAva(write);
    return;
  }
  const { argv } = process;
  const given = [...argv];
  // A second one of these would be an error, so the project's own gives way.
  const single = runner === 'mocha' ? /^(--reporter|-R)(=|$)/ : /^--output-?file(\.json)?(=|$)/i;
  const own = argv.findIndex((arg) => single.test(arg));
  if (own > 1 && runner !== 'tap') argv.splice(own, argv[own]?.includes('=') ? 1 : 2);
  const usual = argv.some((arg) => arg.startsWith('--reporter')) ? [] : ['--reporter=default'];
  // A run that stops at its first failure names no later test, and those would seem to be added or removed.
  const added = {
    jest: [
      '--no-bail',
      ...(argv.includes('--json') ? [] : ['--json']),
      `--outputFile=${report}`,
      '--testLocationInResults',
    ],
    vitest: [...usual, '--reporter=json', `--outputFile.json=${report}`],
    mocha: [...(argv.includes('--parallel') ? ['--no-bail'] : []), '--reporter', join(__dirname, 'mocha-reporter.cjs')],
    tap: ['--reporter=tap'],
    playwright: ['--reporter=line,json'],
  }[runner];
  argv.splice(argv.includes('--') ? argv.indexOf('--') : argv.length, 0, ...added);
  if (runner === 'mocha') process.env.QUALIEN_MCP_MOCHA_REPORT = report;
  if (runner === 'tap') {
    copyOutput(report);
    followRestart(report);
  }
  if (runner === 'playwright')
    process.env.PLAYWRIGHT_JSON_OUTPUT_FILE = process.env.PLAYWRIGHT_JSON_OUTPUT_NAME = report;

  // These two can run tests in their own process, and the tests must see the command line as it was given.
  const restore = (): unknown => argv.splice(0, argv.length, ...given);
  if (runner === 'jest') setImmediate(restore);
  if (runner === 'mocha') beforeEachEvent((_suite, event) => event === 'pre-require' && restore());
}
