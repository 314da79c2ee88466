// Finds the plain test script that ended well only because the code under test never called it back.
import type { ProbeCoverage } from './probe-records.ts';

/** Not `assert.fail()` and its like, which honest scripts put where the code must never go. */
const ASSERTS = String.raw`\b(?:assert(?:\.strict)?(?:\.(?!fail|ifError)\w+)?|expect|\w*[eE]qual)\((?!false\b)`;
const FAILS_BY_ITSELF = String.raw`\bthrow\b|\.exitCode\b|\.exit\((?!0?\))`;
const SITE = new RegExp(String.raw`^[ \t]*//.*|(${ASSERTS})|${FAILS_BY_ITSELF}`, 'gm');
/** Its functions may run in another process, a thread or a browser. */
const RUNS_ELSEWHERE = /\b(child_process|cluster|worker_threads|vm|toString\(\)|evaluate\w*|execute\w*)(?!\w)/;

/** Whether it has assertions, and all that can make it fail lies in functions that never ran. */
export function assertedNothing(source: string, coverage: ProbeCoverage | undefined): boolean {
  // With another length, a compiler stood between the file and the engine.
  if (coverage?.length !== source.length || RUNS_ELSEWHERE.test(source)) return false;
  const isUnrun = new Uint8Array(source.length);
  for (const [start, end] of coverage.unrun) isUnrun.fill(1, start, end);
  const sites = [...source.matchAll(SITE)].filter(([found]) => !found.includes('//'));
  return sites.some(([, assertion]) => assertion) && sites.every(({ index }) => isUnrun[index]);
}
