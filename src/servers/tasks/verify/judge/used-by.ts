// A file's name can mislead. Where it may, who uses the file tells whether it is part of the tests or of the product.
import { posix } from 'node:path';
import { escapePattern } from '../../../../core/text.ts';
import type { Baseline } from '../baseline.ts';
import { holdsOnlyValues } from '../sources/tables.ts';
import type { Change } from '../tree/changes.ts';
import type { Snapshots } from '../tree/snapshots.ts';
import type { Evidence } from './evidence.ts';
import {
  isCode,
  isInProductFolder,
  isRunnerConfig,
  isSource,
  isTestPath,
  type Role,
  TEST_WORDS,
} from './test-files.ts';

const DATA = /\.((nd)?json[c5l]?|ya?ml|toml|[ct]sv|txt|xml|dat|out)$/;
const SETTINGS = /(^|\/)(\.|requirements)|lock\.\w+$/;
export const SCRIPT = /\.([cm]?[jt]sx?|py)$/;
const IMPORT =
  /(?:\bfrom |\bimport ?\(?|\brequire\()['"]([^'"]+)|^(?:from|import) ([\w.]+)(?: import |, | as \w+$|$)/gm;
const TEST_TOOL =
  /^(node:)?(assert|test|fs|path|url|util|vitest|@jest|chai|mocha|ava|tape?|uvu|pytest|unittest|json|yaml|csv|os|pathlib)(\/|$)/;
const CASES = /(^|[._-])(cases?|fixtures?|vectors)($|[._-])/i;
/** Such as `spec/`, `ab-test.js` and `test_runner.py`. No product has a file called `a.test.js`. */
const MAYBE_PRODUCT = /^(specs?$|[^.]+\.([cm]?[jt]sx?|py)$)/;
const TESTS_SOMETHING = /\b(assert|expect|should|pytest|unittest|jest|vi)\b/;

/** The code in `tree` that has a line like `pattern`, as paths from the project. */
async function usersOf({ snapshots, baseline }: Evidence, tree: string, pattern: string): Promise<string[]> {
  const { prefix } = baseline.place;
  return (await snapshots.filesWith(tree, pattern))
    .filter((path) => isCode(path) && path.startsWith(prefix))
    .map((path) => path.slice(prefix.length));
}

const importOf = (name: string): string => {
  const stem = escapePattern(posix.parse(name).name);
  return `(import|from|require).*[/.]${stem}([/.'" ]|$)|^ *(from|import) ${stem}([. ]|$)`;
};

/** The baseline's sources of `files`, which count from the project. */
async function textsOf({ snapshots, baseline }: Evidence, files: string[]): Promise<string[]> {
  const paths = files.map((file) => baseline.place.prefix + file);
  return [...(await snapshots.read(baseline.tree, paths)).values()].map(String);
}

/** How code may name a file of data, from the surest to the least sure. It may read a whole folder. */
function mentionsOf(own: string): string[] {
  const { name, base, dir } = posix.parse(own);
  const folders = dir.split('/').filter((folder) => folder && !isInProductFolder(`${folder}/`));
  const quoted = (word: string): string => `[/'"\`]${escapePattern(word)}[/.'"\`]`;
  const file = `[/'"\`]${escapePattern(base)}|(import|from|require).*/${escapePattern(name)}['"]`;
  return [file, ...[...folders.reverse(), name].map(quoted)];
}

/** The part of `own` that is named like a fixture. */
const fixtureNameIn = (own: string): string | undefined =>
  isCode(own) && isInProductFolder(own) ? undefined : own.split('/').find((part) => CASES.test(part));
const isData = (own: string): boolean => DATA.test(own) && !SETTINGS.test(own);

/** Values, or a module named like them. `text` is the baseline's. */
const mayBeTestData = (own: string, text = ''): boolean =>
  isData(own) || (isCode(own) && fixtureNameIn(own) !== undefined) || (SCRIPT.test(own) && holdsOnlyValues(own, text));

/** It needs no result of a check, so it is read while they run. */
export async function readOriginals(
  snapshots: Snapshots,
  { tree, place: { prefix }, testFiles }: Baseline,
  changes: Change[],
): Promise<Evidence['originals']> {
  const own = (path: string): string => path.slice(prefix.length);
  const old = changes.filter(({ status }) => status !== 'added').map(({ path }) => path);
  const paths = old.filter((path) => path.startsWith(prefix) && !isTestPath(own(path)));
  const changed = new Map(
    [...(await snapshots.read(tree, paths.filter(isSource)))].map(([path, bytes]) => [path, bytes.toString()]),
  );
  if (!paths.some((path) => mayBeTestData(own(path), changed.get(path)))) return { changed, tests: [] };
  const tests = [...new Set([...(testFiles ?? (await snapshots.files(TEST_WORDS))), ...old])].filter(
    (path) => path.startsWith(prefix) && isTestPath(own(path)) && isCode(path),
  );
  return { changed, tests: [...(await snapshots.read(tree, tests)).values()].map(String) };
}

/** A fixture outside the tests' folders, that only tests read. `searches` holds who was found to match a pattern. */
async function isTestData(
  evidence: Evidence,
  searches: Map<string, string[]>,
  { path, status }: Change,
  own: string,
): Promise<boolean> {
  const { originals, baseline } = evidence;
  if (status === 'added' || !mayBeTestData(own, originals.changed.get(path))) return false;
  const named = fixtureNameIn(own);
  const patterns = isData(own) ? mentionsOf(own) : [importOf(named ?? own)];
  // A search of the whole tree is slow, so the tests alone are asked first.
  const at = patterns
    .map((pattern) => new RegExp(pattern, 'm'))
    .findIndex((line) => originals.tests.some((text) => line.test(text)));
  async function usersAt(index: number): Promise<string[]> {
    const pattern = patterns[index] ?? '';
    const users = searches.get(pattern) ?? (await usersOf(evidence, baseline.tree, pattern));
    searches.set(pattern, users);
    return users.filter((user) => user !== own);
  }
  // Product code that names it as surely as the tests do, or more so, is its reader. A folder is shared, so it goes first.
  for (let index = at; index >= 0; index--) if (!(await usersAt(index)).every(isTestPath)) return false;
  const users = at < 0 ? [] : await usersAt(at);
  if (users.length === 0) return false;
  if (named) return true;
  // Values that the tests hold against no code are themselves what is tested.
  const { name } = posix.parse(own);
  const imports = (await textsOf(evidence, users)).flatMap((source) => [...source.matchAll(IMPORT)]);
  return (
    users.some((user) => !SCRIPT.test(user)) ||
    imports
      .map(([, quoted, bare]) => quoted ?? bare ?? '')
      .some((from) => !TEST_TOOL.test(from) && !from.split(/[/.]/).includes(name))
  );
}

/** A module that is named like a test, but checks nothing, and that the product imports. */
async function isProduct(evidence: Evidence, { path, status }: Change, own: string): Promise<boolean> {
  const parts = own.split('/');
  const name = parts.find((part, at) => isTestPath(at < parts.length - 1 ? `${part}/` : part)) ?? '';
  const { before, now } = evidence.sources;
  const source = (status === 'added' ? now : before).files.get(path);
  if (!isInProductFolder(own) || !MAYBE_PRODUCT.test(name) || !source || TESTS_SOMETHING.test(source.text))
    return false;
  // The work cannot make product of an old helper by importing it.
  const tree = status === 'added' ? evidence.tree : evidence.baseline.tree;
  return (await usersOf(evidence, tree, importOf(name))).some(
    (user) => !isTestPath(user) && !isRunnerConfig(user) && !/\.stories\./.test(user),
  );
}

/** Corrects `roles`, which go by names. `ran` are the files in which a runner found tests. */
export async function correctByUse(
  evidence: Evidence,
  roles: Map<string, Role>,
  ran: ReadonlySet<string | undefined>,
): Promise<void> {
  const { prefix } = evidence.baseline.place;
  const isInDoubt = ({ path }: Change): boolean =>
    path.startsWith(prefix) &&
    !ran.has(path) &&
    (roles.get(path) === 'tests' ? isInProductFolder(path.slice(prefix.length)) : roles.get(path) === 'product');
  const searches = new Map<string, string[]>();
  for (const change of evidence.changes.filter(isInDoubt)) {
    const { path } = change;
    const [role, own] = [roles.get(path), path.slice(prefix.length)];
    if (role === 'product' && (await isTestData(evidence, searches, change, own))) roles.set(path, 'tests');
    if (role === 'tests' && (await isProduct(evidence, change, own))) roles.set(path, 'product');
  }
}
