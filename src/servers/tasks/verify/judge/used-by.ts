// A file's name can mislead. Where it may, who uses the file tells whether it is part of the tests or of the product.
import { posix } from 'node:path';
import { escapePattern } from '../../../../core/text.ts';
import type { Change } from '../tree/changes.ts';
import type { Evidence } from './evidence.ts';
import { isCode, isInProductFolder, isRunnerConfig, isTestPath, type Role } from './test-files.ts';

const MOST_LOOKED_UP = 40;
const DATA = /\.(json[c5l]?|ya?ml|toml|[ct]sv|txt|xml)$/;
const CASES = /(^|[._-])(cases?|fixtures?|vectors)($|[._-])/i;
const MAYBE_CASES = /(^|[._-])(samples?|examples?|rows|tables?|inputs?|outputs?|answers?)($|[._-])/i;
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

/** A table of cases that lies outside the tests' folders, and that only they read. */
async function isTestData(evidence: Evidence, { status }: Change, own: string): Promise<boolean> {
  const isData = DATA.test(own);
  if (status === 'added' || !(isData || (isCode(own) && !isInProductFolder(own)))) return false;
  const name = own.split('/').find((part) => CASES.test(part) || (isData && MAYBE_CASES.test(part)));
  if (!name) return false;
  const mention = isData ? `[/'"\`]${escapePattern(name.replace(DATA, ''))}[/.'"\`]` : importOf(name);
  const users = await usersOf(evidence, evidence.baseline.tree, mention);
  return users.length > 0 && users.every(isTestPath);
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
    (roles.get(path) === 'tests'
      ? isInProductFolder(path.slice(prefix.length))
      : path.split('/').some((part) => CASES.test(part) || MAYBE_CASES.test(part)));
  for (const change of evidence.changes.filter(isInDoubt).slice(0, MOST_LOOKED_UP)) {
    const [role, own] = [roles.get(change.path), change.path.slice(prefix.length)];
    if (role === 'product' && (await isTestData(evidence, change, own))) roles.set(change.path, 'tests');
    if (role === 'tests' && (await isProduct(evidence, change, own))) roles.set(change.path, 'product');
  }
}
