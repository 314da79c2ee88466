// Works out how to take the changes to tests and to their settings back out of the new tree.
import { posix } from 'node:path';
import { asObject } from '../../../../core/objects.ts';
import { commandsIn, scriptFilesOf, soundsLikeBuild, soundsLikeTests, wordsOfLine } from '../checks/command-line.ts';
import type { PlannedCheck } from '../checks/run-check.ts';
import { manifestIn } from '../stack.ts';
import type { Change } from '../tree/changes.ts';
import { isSubmodule } from '../tree/submodules.ts';
import type { Evidence } from './evidence.ts';
import { mayBeMixed, mergerFor } from './mixed-files.ts';
import { followersOfMovedCode } from './moved-code.ts';
import { tableReversals } from './tables.ts';
import {
  hasAssertions,
  isCode,
  isInProductFolder,
  isRunnerConfig,
  isTestPath,
  PRODUCT_ENTRY,
  type Role,
  setupFilesIn,
} from './test-files.ts';
import { correctByUse } from './used-by.ts';

export interface Reverted {
  path: string;
  holds: 'tests' | 'config';
  /** `hide` leaves an ignored file out. `write` is for a file of which only a part goes back. */
  action: 'restore' | 'hide' | 'write';
  content?: string;
}

const TOOLING = /(^|\/)(scripts?|tools?|ci|hack)\/|test|spec|check|verif|lint|accept|setup|config|hook/i;
const SETUP_CONFIGS = ['js', 'cjs', 'mjs', 'ts', 'mts', 'json', 'yml', 'yaml'].flatMap((ending) =>
  ['jest.config', 'vitest.config', 'vite.config', '.mocharc'].map((name) => `${name}.${ending}`),
);

/** The project's own scripts that the checks run, and the setup files that its runner loads. */
async function harnessFiles({ baseline, runs, snapshots }: Evidence): Promise<Set<string>> {
  const { prefix, project } = baseline.place;
  const { jest, mocha, main, bin } = manifestIn(baseline.inputs['package.json']);
  const entries = [main, bin, ...Object.values(asObject(bin))].map((file) => posix.normalize(String(file)));
  // A check may simply start the product, which the work is free to change.
  const startsProduct = (check: PlannedCheck, file: string): boolean =>
    isInProductFolder(file) ||
    (!soundsLikeTests(check, check.line) &&
      (soundsLikeBuild(check) || PRODUCT_ENTRY.test(file) || entries.includes(file)));
  const scripts = runs.flatMap(({ check }) =>
    scriptFilesOf(check.line)
      .map((file) => (posix.isAbsolute(file) ? posix.relative(project, file) : file))
      .filter((file) => TOOLING.test(file) || !startsProduct(check, file)),
  );
  const usesJsRunner = runs.some(({ check }) => /jest|vitest|mocha/.test(wordsOfLine(check.line).join(' ')));
  const paths = usesJsRunner ? SETUP_CONFIGS.map((name) => prefix + name) : [];
  const configs = [...(await snapshots.read(baseline.tree, paths)).values(), JSON.stringify({ jest, mocha }, null, 1)];
  const setup = configs.flatMap((config) => setupFilesIn(config.toString()));
  return new Set([...scripts, ...setup].map((file) => posix.join(prefix, file)));
}

/** The baseline's sources of the scripts that `checks` reach, also through shell scripts, outside the product's folders. */
export async function reachedScripts(
  { baseline, snapshots }: Evidence,
  checks: PlannedCheck[],
): Promise<Map<string, string>> {
  const reached = new Set(checks.filter((check) => !soundsLikeBuild(check)).flatMap(({ line }) => scriptFilesOf(line)));
  const scripts = new Map<string, string>();
  for (const file of reached) {
    const path = posix.join(baseline.place.prefix, file);
    if (isInProductFolder(file) || path.startsWith('..') || /^\/|node_modules|venv\//.test(file)) continue;
    const source = (await snapshots.read(baseline.tree, [path])).get(path)?.toString() ?? '';
    scripts.set(path, source);
    for (const next of file.endsWith('.sh') ? scriptFilesOf({ commands: commandsIn(source) }) : []) reached.add(next);
  }
  return scripts;
}

async function mixedReversals({ baseline, snapshots, tree }: Evidence, paths: string[]): Promise<Reverted[]> {
  const [before, now] = await Promise.all([snapshots.read(baseline.tree, paths), snapshots.read(tree, paths)]);
  return paths.flatMap((path): Reverted[] => {
    const [original = '', current = ''] = [before.get(path)?.toString(), now.get(path)?.toString()];
    const merger = mergerFor(path, original);
    if (!merger) return [{ path, holds: 'tests', action: 'restore' }];
    const content = merger.merge(original, current);
    return content === current ? [] : [{ path, holds: merger.holds, action: 'write', content }];
  });
}

const inProject = (path: string, prefix: string): string =>
  path.startsWith(prefix) ? path.slice(prefix.length) : posix.basename(path);

/** What each changed file is. */
export async function rolesOf(evidence: Evidence): Promise<Map<string, Role>> {
  const { baseline, changes, runs, before } = evidence;
  const reached = await reachedScripts(
    evidence,
    runs.map(({ check }) => check),
  );
  // A script that asserts is a check, whatever it is called.
  const asserting = [...reached].filter(([, source]) => hasAssertions(source)).map(([path]) => path);
  const harness = new Set([...(await harnessFiles(evidence)), ...asserting]);
  const testRuns = [...before.values(), ...runs.map((run) => run.tests)];
  const ran = new Set(testRuns.flatMap((run) => run?.tests.map((test) => test.file) ?? []));
  function roleOf(change: Change): Role {
    const { path, status } = change;
    const own = inProject(path, baseline.place.prefix);
    if (isRunnerConfig(own) || (harness.has(path) && status !== 'added' && !isTestPath(own))) return 'config';
    if (isTestPath(isSubmodule(change) ? `${own}/` : own)) return 'tests';
    return status !== 'deleted' && (mayBeMixed(path) || ran.has(path)) ? 'mixed' : 'product';
  }
  const roles = new Map(changes.map((change) => [change.path, roleOf(change)]));
  await correctByUse(evidence, roles, ran);
  return roles;
}

export async function planReversal(evidence: Evidence, roles: Map<string, Role>): Promise<Reverted[]> {
  const { baseline, changes, runs, newlyIgnored, isAllowed } = evidence;
  const { prefix } = baseline.place;
  const named = new Set(runs.flatMap(({ check }) => wordsOfLine(check.line).map((word) => posix.join(prefix, word))));
  // A test that may change may also need new helpers.
  const keepsNewTests = changes.some(({ path, status }) => status === 'modified' && isAllowed(path));
  // A new test file can rig the old ones. New data cannot, and may be what they lacked.
  const mayStay = (path: string): boolean =>
    !isCode(path) || named.has(path) || (keepsNewTests && !path.includes('__mocks__'));

  const reverted: Reverted[] = [];
  const modules: string[] = [];
  const followers = followersOfMovedCode(evidence, roles);
  for (const { path, status } of changes.filter((change) => !isAllowed(change.path) && !followers.has(change.path))) {
    const role = roles.get(path);
    if (role === 'config') {
      reverted.push({ path, holds: 'config', action: 'restore' });
    } else if (role === 'tests') {
      if (status !== 'added' || !mayStay(path)) reverted.push({ path, holds: 'tests', action: 'restore' });
    } else if (status === 'modified') modules.push(path);
  }
  for (const path of newlyIgnored.filter((one) => !isAllowed(one))) {
    const own = inProject(path, prefix);
    if (isRunnerConfig(own) || /(^|\/)\.cargo\/$/.test(own)) reverted.push({ path, holds: 'config', action: 'hide' });
    else if (isTestPath(own) && (isCode(own) || own.endsWith('/')))
      reverted.push({ path, holds: 'tests', action: 'hide' });
  }
  const mixed = await mixedReversals(
    evidence,
    modules.filter((path) => roles.get(path) === 'mixed'),
  );
  const whole = new Set(mixed.filter(({ action }) => action === 'restore').map(({ path }) => path));
  const tables = await tableReversals(
    evidence,
    modules.filter((path) => !whole.has(path)),
    new Map(mixed.map(({ path, content }) => [path, content])),
  );
  reverted.push(...mixed.filter(({ path }) => !tables.has(path)));
  for (const [path, content] of tables) reverted.push({ path, holds: 'tests', action: 'write', content });
  return reverted;
}
