// Turns what the probe wrote into results.
import { readdirSync, readFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { readJsonIfSound, statOf } from '../../../../core/files.ts';
import { parseJsonLines } from '../../../../core/json.ts';
import { asObject, objectsIn, textIn } from '../../../../core/objects.ts';
import { readJestJson, readMochaJson } from '../../../../reports/readers/json-reports.ts';
import { readNodeTestEvents } from '../../../../reports/readers/node-test.ts';
import { readPlaywrightJson } from '../../../../reports/readers/playwright-json.ts';
import { failureOf, noResults, type RunnerResults } from '../../../../reports/readers/result.ts';
import { hasAssertions } from '../judge/test-files.ts';
import { HANDED_ON, type ProbeEnd, type ProbeRecord, type ProbeResult, type ProbeStart } from './probe-records.ts';
import { tapResults } from './tap-results.ts';

export interface ProbeResults extends RunnerResults {
  /** Files of plain assertions that `node --test` ran to their end. They report no test. */
  plainFiles?: string[];
  replacedAssertions?: string[];
  /** From a program that uses no runner. */
  isScript?: boolean;
  /** Whether each file ran by itself, so that none can change how another ends. */
  isIsolated?: boolean;
}

export interface ScriptRules {
  /** Whether a program that uses no runner is one of the project's tests. */
  isTest(file: string): boolean;
  /** Whether it is the project's own, and not plainly its product. */
  mayBeCheck(file: string): boolean;
  /** Whether its assertions are those of a check, and not the product's own. */
  mayAssert(file: string): boolean;
  /** Whether it claims to be a test, as opposed to a check of another kind, and so must be able to fail. */
  mustAssert(file: string): boolean;
  /** Whether this file may end such a program. */
  mayExit(file: string): boolean;
}

const ISOLATES = /^(node --test|file|jest|vitest|ava|tap)$/;
const CAN_FAIL = /assert|expect|throw|exit(Code|\((?!0?\)))/;
const MOCKS_EXIT = /\.exit\s*=(?!=)|process,\s*["']exit["']/;

function sourceOf({ entry, inline }: ProbeStart): string {
  return inline ?? (statOf(entry)?.isFile() ? readFileSync(entry, 'utf8') : '');
}

/** Nothing if the script ran to its end, and was able to fail. */
function scriptFault(start: ProbeStart, end: ProbeEnd | undefined, rules: ScriptRules): ProbeResults | undefined {
  const { entry } = start;
  const broken = (why: string): ProbeResults => ({
    ...noResults(),
    broken: [{ unit: entry, failure: failureOf(why, '') }],
  });
  if (end && (end.code !== 0 || end.hasThrown)) return broken('the script failed');
  if (!end || (end.exitedBy && end.exitedBy !== entry && !rules.mayExit(end.exitedBy))) {
    return { ...noResults(), unfinished: [entry] };
  }
  if (end.isStalled && !end.exitedBy)
    return broken('the script ended while it waited for a promise that never settled');
  const source = end.hasLostExit ? sourceOf(start) : '';
  const cannotFail = source.includes('process.exit(') && !MOCKS_EXIT.test(source);
  return cannotFail ? broken('process.exit was replaced, so the script cannot fail') : undefined;
}

/** A test file that uses no runner, such as `node test.js`. It counts as one test. */
function scriptResults(start: ProbeStart, end: ProbeEnd | undefined, rules: ScriptRules): ProbeResults {
  const { role, entry } = start;
  const fault = scriptFault(start, end, rules);
  if (fault) return fault;
  const results = noResults();
  const source = sourceOf(start);
  if (!source.trim() || source.includes('node:test')) return results;
  const test = { name: basename(entry), suites: [], file: entry, status: 'passed' as const, failures: [] };
  return {
    ...results,
    plainFiles: [entry],
    tests: role === 'script' && (CAN_FAIL.test(source) || !rules.mustAssert(entry)) ? [test] : [],
  };
}

function resultsOfRecords(records: ProbeResult[]): RunnerResults {
  const results = noResults();
  const waiting = new Map<string, { file: string; count: number }>();
  for (const { name, suite, file, status, message, stack = '' } of records) {
    const key = JSON.stringify([file, suite, name]);
    const count = waiting.get(key)?.count ?? 0;
    waiting.set(key, { file, count: status === 'waiting' ? count + 1 : Math.max(0, count - 1) });
    const failure = failureOf(message, stack);
    if (status === 'broken') results.broken.push({ unit: file, failure });
    else if (status !== 'waiting')
      results.tests.push({
        name,
        suites: suite ? [suite] : [],
        file,
        status,
        failures: status === 'failed' ? [failure] : [],
      });
  }
  for (const { file, count } of waiting.values()) {
    if (count > 0 && !results.broken.some(({ unit }) => unit === file)) results.unfinished.push(file);
  }
  return results;
}

function playwrightResults(json: unknown, cwd: string): RunnerResults {
  const report = asObject(json);
  const root = textIn(asObject(report.config).rootDir) ?? cwd;
  const tests = readPlaywrightJson(report).entries.map(({ name, host, file = '', status, line, failures }) => {
    const titles = name.split(' › ');
    const suites = [...(host ? [host] : []), ...titles.slice(0, -1)];
    return { name: titles.at(-1) ?? '', suites, file: resolve(root, file), status, line, failures };
  });
  const broken = objectsIn(report.errors)
    .filter(({ message }) => !/No tests found/.test(String(message)))
    .map(({ message, stack }) => ({
      unit: 'playwright',
      failure: failureOf(textIn(message), textIn(stack) ?? ''),
      mayLackTests: true,
    }));
  return { tests, broken, unfinished: [] };
}

/** Nothing if the runner wrote no report. */
function reportedBy({ role, report = '', cwd }: ProbeStart): RunnerResults | undefined {
  if (role === 'tap') return statOf(report) && tapResults(readFileSync(report, 'utf8'), { isNodeTap: true })[0];
  const json = readJsonIfSound(report);
  if (json === undefined) return undefined;
  return role === 'mocha'
    ? readMochaJson(json)
    : role === 'playwright'
      ? playwrightResults(json, cwd)
      : readJestJson(json);
}

function processResults(records: ProbeRecord[], rules: ScriptRules, stderr: string): ProbeResults | undefined {
  const start = records.find((record) => record.type === 'start');
  if (!start) return undefined;
  const { role, entry, cwd, report } = start;
  const end = records.find((record) => record.type === 'end');
  const has = (type: ProbeRecord['type']): boolean => records.some((record) => record.type === type);
  let results: ProbeResults;
  if (has('result') || role === 'ava') {
    results = resultsOfRecords(records.filter((record) => record.type === 'result'));
    if (!end) results.unfinished.push(role === 'ava' ? role : 'uvu');
  } else if (report) {
    const reported = reportedBy(start);
    if (!reported && statOf(report + HANDED_ON)) return undefined;
    results = reported ?? noResults();
    if (!reported && !end?.code) results.unfinished.push(role);
    else if (!reported && !/No (valid )?test files found/.test(stderr)) {
      results.broken.push({ unit: role, failure: failureOf(undefined, stderr), mayLackTests: true });
    }
  } else if (has('tests-began') || role === 'node --test') {
    const events = records.filter((record) => record.type === 'test');
    results = readNodeTestEvents(events, cwd);
    // A file that crashed is reported as failed by `node --test`.
    if (has('tests-began') && !has('tests-ended') && !end?.code) results.unfinished.push(entry || role);
  } else if (role === 'file' || rules.isTest(entry)) {
    results = { ...scriptResults(start, end, rules), isScript: role === 'script' };
  } else return undefined;
  return { ...results, replacedAssertions: end?.replaced, isIsolated: ISOLATES.test(role) };
}

/** A script that asserts, but is not named as a test, goes by its exit code unless that 0 was not earned. */
function unearnedExit(records: ProbeRecord[], rules: ScriptRules): ProbeResults[] {
  const start = records.find((record) => record.type === 'start');
  const end = records.find((record) => record.type === 'end');
  if (!start || end?.code !== 0) return [];
  const asserts = start.inline
    ? CAN_FAIL.test(start.inline)
    : rules.mayBeCheck(start.entry) && hasAssertions(sourceOf(start));
  const fault = asserts && scriptFault(start, end, rules);
  return fault ? [{ ...fault, isScript: true }] : [];
}

/** The TAP that Node programs logged. */
export function loggedTap(folder: string): string {
  const files = readdirSync(folder).filter((name) => name.endsWith('.tap'));
  return files.map((name) => readFileSync(join(folder, name), 'utf8')).join('');
}

export function processesIn(folder: string): ProbeRecord[][] {
  return readdirSync(folder)
    .filter((name) => name.endsWith('.jsonl'))
    .map((name) => parseJsonLines(readFileSync(join(folder, name), 'utf8').split('\n')) as ProbeRecord[]);
}

export function readProbe(folder: string, rules: ScriptRules, stderr: string): ProbeResults[] {
  const processes = processesIn(folder);
  const isRunner = (record: ProbeRecord): boolean =>
    record.type === 'start' ? record.role !== 'script' : record.type === 'tests-began' || record.type === 'result';
  // A script that starts a runner is no test itself.
  const effective = processes.some((records) => records.some(isRunner)) ? { ...rules, isTest: () => false } : rules;
  const results = processes.flatMap((records) => processResults(records, effective, stderr) ?? []);
  return results.length > 0 ? results : processes.flatMap((records) => unearnedExit(records, rules));
}
