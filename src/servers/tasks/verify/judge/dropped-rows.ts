// A test file that did not load at the baseline named no tests there. If it makes them from a table outside the tests,
// the work could drop a failing row unseen. So it runs once more, with what the work took out of other files put back.
import { quote } from '../../../../core/text.ts';
import type { CheckRun } from '../checks/run-check.ts';
import type { RanTest } from '../checks/test-run.ts';
import { isCommentOrBlank } from '../proof/product.ts';
import type { Change, Hunk } from '../tree/changes.ts';
import { type IsExempt, lostTests } from './compare-tests.ts';
import type { Evidence, Problem } from './evidence.ts';
import type { Reverted } from './reversal.ts';
import { isCode, type Role } from './test-files.ts';
import { filesOf, runVersion } from './versions.ts';

const MOST_TRIED_ALONE = 8;
const GENERATES = /\.(each|for|forEach|map)\b|\b(for|while|parametrize|pytest_generate_tests)\b|\bparams\s*=/;
const HOLDS_NO_TABLE = /(^|\/)(package(-lock)?\.json|pnpm-lock\.yaml|go\.(mod|sum)|\.git\w+|README\.\w+)$|\.lock$/;
const THINS_OUT = /\b(filter|slice|splice|pop|shift|remove|del|delete)\b/;
/** A list on one line, or an entry of one that has a line to itself. */
const ROW = /\[.*,|[=:]\s*[({].*,|^\s*[[({'"`\d-].*[\])},]\s*$|^\s*[\w.]+\s*(,|:.*,)\s*$/;

/** A part of the work that may have taken a row away. With no `hunk`, it deleted the file. */
interface Cut {
  change: Change;
  hunk?: Hunk;
}

function valuesIn(path: string, lines: string[]): string[] {
  const code = lines.filter((text) => !isCode(path) || !isCommentOrBlank(path, text));
  return code.join('\n').match(/[\p{L}\p{N}_]+|,/gu) ?? [];
}

function losesValues(path: string, { deleted, added }: Hunk): boolean {
  const left = new Map<string, number>();
  for (const value of valuesIn(path, added)) left.set(value, (left.get(value) ?? 0) + 1);
  return valuesIn(path, deleted).some((value) => {
    const count = left.get(value) ?? 0;
    left.set(value, count - 1);
    return count <= 0;
  });
}

function cutsOf(change: Change): Cut[] {
  if (change.status === 'deleted') return [{ change }];
  return change.hunks
    .filter((hunk) => losesValues(change.path, hunk) || hunk.added.some((text) => THINS_OUT.test(text)))
    .map((hunk) => ({ change, hunk }));
}

const looksLikeRows = ({ change: { path }, hunk }: Cut): boolean =>
  hunk !== undefined &&
  (!isCode(path) ||
    losesValues(path, { ...hunk, deleted: hunk.deleted.filter((text) => ROW.test(text.slice(0, 2000))) }));

async function puttingBack({ snapshots, tree }: Evidence, cuts: Cut[]): Promise<Reverted[]> {
  const paths = [...new Set(cuts.map(({ change }) => change.path))];
  const files = await snapshots.read(tree, paths);
  return paths.map((path): Reverted => {
    let lines = files.get(path)?.toString().split('\n');
    if (!lines) return { path, holds: 'tests', action: 'restore' };
    for (const { change, hunk } of cuts.toReversed())
      if (hunk && change.path === path)
        lines = [...lines.slice(0, hunk.at), ...hunk.deleted, ...lines.slice(hunk.at + hunk.added.length)];
    return { path, holds: 'tests', action: 'write', content: lines.join('\n') };
  });
}

/** Whether a test is of a file, or a package, that the baseline had and that named no test there. */
function unheardIn({ before, changes }: Evidence, { check }: CheckRun): (test: RanTest) => boolean {
  const { tests = [], broken = [] } = before.get(check) ?? {};
  const heard = new Set(tests.map(({ file, units }) => file ?? units[0]));
  const added = new Set(changes.filter(({ status }) => status === 'added').map(({ path }) => path));
  return ({ file, units }) => broken.length > 0 && !heard.has(file ?? units[0]) && !added.has(file ?? '');
}

/** `run` passed on the work. */
export async function droppedRows(
  evidence: Evidence,
  run: CheckRun,
  roles: Map<string, Role>,
  isExempt: IsExempt,
): Promise<Problem[]> {
  const { baseline, snapshots, tree, changes, sources, isAllowed } = evidence;
  const isUnheard = unheardIn(evidence, run);
  const unheard = run.tests?.tests.filter((test) => isUnheard(test) && !isExempt(test)) ?? [];
  const cuts = changes
    .filter(({ path, status }) => status !== 'added' && !isAllowed(path) && !HOLDS_NO_TABLE.test(path))
    .filter(({ path }) => roles.get(path) === 'product' || roles.get(path) === 'mixed')
    .flatMap(cutsOf);
  if (unheard.length === 0 || cuts.length === 0) return [];
  const texts = await snapshots.read(tree, [...new Set(unheard.flatMap(({ file }) => file ?? []))]);
  const plain = new Set([...texts].filter(([, text]) => !GENERATES.test(text.toString())).map(([path]) => path));
  const generated = unheard.filter(({ file = '' }) => !plain.has(file));
  if (generated.length === 0) return [];

  const groupOf = ({ file, units }: RanTest): string => file ?? units[0] ?? '';
  const groups = new Set(generated.map(groupOf));
  const ran = filesOf(run.tests);
  const only = run.tests?.isIsolated && [...groups].every((file) => ran.has(file)) ? [...groups] : undefined;
  const same = { ...evidence, sources: { before: sources.now, now: sources.now } };
  /** Nothing if the tests do not load so. */
  async function lostBy(some: Cut[]): Promise<Problem[] | undefined> {
    const version = { tree, from: baseline.tree, reverted: await puttingBack(evidence, some) };
    const { tests } = (await runVersion(evidence, run, version, { only, wanted: 'tests' })).run;
    const own = tests?.tests.filter((test) => groups.has(groupOf(test))) ?? [];
    if (!tests || new Set(own.map(groupOf)).size < groups.size) return undefined;
    return lostTests({ ...tests, tests: own }, run.tests, isExempt, same);
  }
  const together = await lostBy(cuts);
  if (together) return together;

  // One of them is what makes the tests load.
  const ordered = cuts.toSorted((a, b) => Number(looksLikeRows(b)) - Number(looksLikeRows(a)));
  let doubtful: Cut | undefined;
  for (const [index, cut] of ordered.entries()) {
    const lost = cuts.length > 1 && index < MOST_TRIED_ALONE ? await lostBy([cut]) : undefined;
    if (lost?.length) return lost;
    if (!lost && looksLikeRows(cut)) doubtful ??= cut;
  }
  if (!doubtful) return [];
  const [group = ''] = groups;
  return [
    {
      kind: 'no-baseline',
      file: doubtful.change.path,
      line: (doubtful.hunk?.at ?? 0) + 1,
      problem: `The tests of ${quote(group)} did not load at the baseline, and may be made from a list that lost an entry here, so they cannot be compared.`,
      action:
        'If the list holds test cases, keep every one of them. If not, the user can name this file in allowTestChanges.',
    },
  ];
}
