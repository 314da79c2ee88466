// The JUnit files that a check writes. One that was there before it ran proves nothing.
import { readdirSync } from 'node:fs';
import { join, resolve, sep } from 'node:path';
import picomatch from 'picomatch';
import { stampOf, statOf } from '../../../../core/files.ts';
import { readJUnit } from '../../../../results/junit.ts';
import { failureOf, noResults, type RunnerResults } from '../../../../results/result.ts';

export const USUAL_JUNIT_FILES = [
  '*.xml',
  '{test-results,test-reports,reports,junit,results}/**/*.xml',
  'build/test-results/**/*.xml',
  'target/{surefire,failsafe}-reports/*.xml',
];
const DEEPEST = 12;

function filesUnder(folder: string, depth: number, isWanted: (name: string) => boolean): string[] {
  if (depth < 0 || !statOf(folder)?.isDirectory()) return [];
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (!entry.isDirectory()) return [path];
    return isWanted(entry.name) && entry.name !== 'node_modules' ? filesUnder(path, depth - 1, () => true) : [];
  });
}

function filesMatching(cwd: string, pattern: string): string[] {
  const { base, glob, isGlob } = picomatch.scan(pattern.replaceAll(sep, '/'));
  if (!isGlob) return [resolve(cwd, pattern)];
  const folder = resolve(cwd, base);
  const [first = '', ...rest] = glob.split('/');
  const isMatch = picomatch(glob, { dot: true });
  return filesUnder(folder, glob.includes('**') ? DEEPEST : rest.length, picomatch(first)).filter((path) =>
    isMatch(path.slice(folder.length + 1).replaceAll(sep, '/')),
  );
}

/** Call before the check. The function that it returns gives the files written since. */
export function watchForFiles(cwd: string, patterns: readonly string[]): () => string[] {
  const find = (): string[] => [...new Set(patterns.flatMap((pattern) => filesMatching(cwd, pattern)))];
  const before = new Map(find().map((path) => [path, stampOf(path)]));
  return () => find().filter((path) => ![before.get(path), 'none'].includes(stampOf(path)));
}

export async function junitResults(path: string, { isPytest = false } = {}): Promise<RunnerResults> {
  const results = noResults();
  for await (const test of readJUnit(path)) {
    const [failure = failureOf('it failed', '')] = test.failures;
    // Node names a file that reported no test as if it were one, and pytest does so with one it cannot import.
    const isFile = /\.[cm]?[jt]s$/.test(test.name) && test.className === 'test';
    if (isFile || failure.message === 'collection failure') {
      const unit = test.file ?? test.name;
      if (test.status === 'failed') results.broken.push({ unit, failure, mayLackTests: !isPytest });
    } else if (!test.name) results.unfinished.push('the test runner');
    else results.tests.push(isPytest && test.line !== undefined ? { ...test, line: test.line + 1 } : test);
  }
  return results;
}
