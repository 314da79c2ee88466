// The JSON reports of Jest (whose format Vitest shares) and of Mocha.
import { asObject, type JsonObject } from '../core/objects.ts';
import { failureOf, noResults, type RunnerResults, type TestStatus } from './result.ts';

const objectsIn = (value: unknown): JsonObject[] => (Array.isArray(value) ? value.map(asObject) : []);
const textsIn = (value: unknown): string[] => (Array.isArray(value) ? value.map(String) : []);
const textOf = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);
const numberOf = (value: unknown): number | undefined => (typeof value === 'number' ? value : undefined);

/** `success` is ignored: it is true when every test was skipped. */
export function readJestJson(report: unknown): RunnerResults {
  const results = noResults();
  for (const suite of objectsIn(asObject(report).testResults)) {
    const file = String(suite.name);
    const entries = objectsIn(suite.assertionResults);
    if (suite.status === 'failed' && !entries.some((entry) => entry.status === 'failed')) {
      const failure = failureOf(undefined, textOf(suite.message) ?? '');
      const mayLackTests = /must contain at least one test|No test (suite )?found/.test(failure.details);
      results.broken.push({ unit: file, failure, mayLackTests });
    }
    for (const { title, ancestorTitles, status, duration, location, failureMessages } of entries) {
      results.tests.push({
        name: String(title),
        suites: textsIn(ancestorTitles),
        status: status === 'passed' || status === 'failed' ? status : 'skipped',
        file,
        line: numberOf(asObject(location).line),
        durationMs: numberOf(duration),
        failures: status === 'failed' ? textsIn(failureMessages).map((text) => failureOf(undefined, text)) : [],
      });
    }
  }
  return results;
}

export function readMochaJson(report: unknown): RunnerResults {
  const lists: Record<string, TestStatus> = { passes: 'passed', failures: 'failed', pending: 'skipped' };
  const results = noResults();
  for (const [list, status] of Object.entries(lists)) {
    for (const { title, fullTitle, file, duration, err } of objectsIn(asObject(report)[list])) {
      const name = String(title);
      const suite = String(fullTitle).slice(0, -name.length).trim();
      const failure = failureOf(textOf(asObject(err).message), textOf(asObject(err).stack) ?? '');
      // Mocha lists a failed hook, and an error outside any test, as if they were tests.
      if (status === 'failed' && /^("(before|after) (all|each)" hook|Uncaught error outside test suite)/.test(name)) {
        results.broken.push({ unit: textOf(file) ?? name, failure, mayLackTests: file === undefined });
        continue;
      }
      results.tests.push({
        name,
        suites: suite ? [suite] : [],
        status,
        file: textOf(file),
        durationMs: numberOf(duration),
        failures: status === 'failed' ? [failure] : [],
      });
    }
  }
  return results;
}
