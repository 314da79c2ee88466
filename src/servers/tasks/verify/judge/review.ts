// A change to what the tests expect may be just what was asked for. That is for a person to say.
import { posix } from 'node:path';
import { shellWord, shorten } from '../../../../core/text.ts';
import { redact } from '../../../../secrets/redact.ts';
import type { Evidence, Problem, ProblemKind } from './evidence.ts';
import type { Reverted } from './reversal.ts';
import { filesOf } from './versions.ts';

const REVIEWABLE: ProblemKind[] = ['test-loosened', 'test-gone', 'test-skipped', 'config-weakened'];
const LONGEST_DIFF = 20_000;
const MOST_SHOWN = 100;

export interface Review {
  /** Whether nothing else is wrong. */
  isAllThatIsLeft: boolean;
  /** What `allowTestChanges` must name for these changes to be accepted. Paths count from the project. */
  files: string[];
  flag: string;
  diff: string;
}

export async function reviewOf(
  evidence: Evidence,
  problems: Problem[],
  reverted: Reverted[],
): Promise<Review | undefined> {
  const { baseline, snapshots, tree, changes, runs, before, sources } = evidence;
  const open = problems.filter(({ kind }) => REVIEWABLE.includes(kind));
  if (open.length === 0) return undefined;
  const status = new Map(changes.map((change) => [change.path, change.status]));
  const testFiles = new Set(
    runs.flatMap(({ check, tests }) => [...filesOf(tests, sources.now), ...filesOf(before.get(check), sources.before)]),
  );
  const named = new Set(open.map(({ testFile, file }) => testFile ?? file));
  const wasRerun = open.some(({ kind }) => kind === 'test-loosened' || kind === 'config-weakened');
  const isPlaced = open.every(({ testFile }) => testFile && testFiles.has(testFile));
  // Which fixture, helper or setting made the difference is not known. Which test file did is.
  const isOnlySettings = open.every(({ kind }) => kind === 'config-weakened');
  const shared = reverted.filter(
    ({ path, holds }) =>
      (holds === 'config' || (!isOnlySettings && status.get(path) !== 'added')) && (!testFiles.has(path) || !isPlaced),
  );
  const own = open.flatMap(({ kind, check, testFile, file }) => {
    const path = testFile ?? file ?? '';
    const isCause =
      kind === 'test-gone' || kind === 'test-skipped'
        ? path !== ''
        : status.has(path) && (testFile || (kind === 'config-weakened' && !check));
    return isCause && named.has(path) ? [path] : [];
  });
  const paths = [...new Set([...own, ...(wasRerun || own.length === 0 ? shared.map(({ path }) => path) : [])])].sort();
  if (paths.length === 0) return undefined;

  const shown = paths.some((path) => status.has(path)) ? paths : [...status.keys()];
  const args = [
    'diff-tree',
    '-r',
    '--patch',
    '--no-renames',
    '--no-ext-diff',
    '--no-textconv',
    baseline.tree,
    tree,
    '--',
  ];
  const diff = await snapshots.git([...args, ...shown.slice(0, MOST_SHOWN)], { env: { GIT_LITERAL_PATHSPECS: '1' } });
  const files = paths.map((path) => posix.relative(`/${baseline.place.prefix}`, `/${path}`));
  return {
    isAllThatIsLeft: open.length === problems.length,
    files,
    flag: ['--allow-test-changes', ...files.map((file) => shellWord(file.startsWith('-') ? `./${file}` : file))].join(
      ' ',
    ),
    diff: redact(shorten(diff.replace(/^(diff --git|index) .*\n/gm, ''), LONGEST_DIFF)),
  };
}
