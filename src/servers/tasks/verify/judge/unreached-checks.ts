// Whether a script in a language that has no probe reached its checks. It runs again for that, changed, in a copy.
import { readFileSync } from 'node:fs';
import { join, posix, sep } from 'node:path';
import { statOf } from '../../../../core/files.ts';
import { quote, shorten } from '../../../../core/text.ts';
import { ACCEPTANCE_FILES } from '../acceptance.ts';
import { programOf, soundsLikeBuild, soundsLikeTests, wordsOfLine } from '../checks/command-line.ts';
import type { CheckRun } from '../checks/run-check.ts';
import { isCommentOrBlank } from '../proof/product.ts';
import type { UnrunAssertion } from '../sources/assertions.ts';
import { flipsIn } from '../sources/flips.ts';
import { canFollow, checksIn, noting } from '../sources/script-checks.ts';
import { withScratchFolder } from '../tree/copy.ts';
import type { Evidence, Problem } from './evidence.ts';
import { controlOf, copyFault } from './no-baseline.ts';
import type { Reverted } from './reversal.ts';
import { isCode, isNamedAsTest, isTestPath, TEST_WORDS } from './test-files.ts';
import { runVersion } from './versions.ts';

const MOST_FLIPPED = 20;
export const REACH = 'Have the code call back, settle or return what the script waits for.';

const ALIASES: Record<string, string> = {
  bash: 'sh',
  dash: 'sh',
  zsh: 'sh',
  ruby: 'rb',
  perl: 'pl',
  pm: 'pl',
  t: 'pl',
  cc: 'c',
  cpp: 'c',
  cxx: 'c',
  h: 'c',
  hpp: 'c',
  luajit: 'lua',
};
/** The probes follow the first two. The tests of the others are for their own runners. */
const HAS_PROBE = /^([cm]?[jt]sx?|node|py|python|go|rs)$/;

interface Script {
  /** Empty for code on the command line. */
  file: string;
  language: string;
  source: string;
  /** Whether the check's command names it. If not, it is a test that the check may or may not run. */
  isNamed: boolean;
}

/** The file that holds a check's own command line. */
export const holderOf = ({ baseline }: Evidence, { check }: CheckRun): string =>
  baseline.place.prefix + (check.line.scripts.size > 0 ? 'package.json' : ACCEPTANCE_FILES[0]);

export function neverReached(
  evidence: Evidence,
  run: CheckRun,
  { file, line, text }: Omit<UnrunAssertion, 'noneRan'>,
): Problem {
  const problem = `The ${file ? 'script' : `check ${quote(run.check.name)}`} passed, but never reached ${quote(shorten(text, 160))}.`;
  return {
    kind: 'test-skipped',
    ...(file ? { file, line } : { file: holderOf(evidence, run) }),
    problem,
    action: REACH,
  };
}

function languageNamed(word: string): string {
  const name = word.replace(/[\d.]+$/, '');
  return ALIASES[name] ?? name;
}

const inlineAt = ({ check }: CheckRun): number =>
  check.cmd.findIndex((_word, at) => /^-[a-z]*[ceEr]$/.test(check.cmd[at - 1] ?? ''));

async function scriptsOf(evidence: Evidence, run: CheckRun, started: string[]): Promise<Script[]> {
  const { baseline, snapshots, tree, isAllowed } = evidence;
  const { check } = run;
  const { prefix } = baseline.place;
  const words = new Set(wordsOfLine(check.line).map((word) => posix.join(prefix, word)));
  // A compiler, make or a loop may start any of them.
  const tests = (soundsLikeTests(check, check.line) ? await snapshots.files(TEST_WORDS) : []).filter(
    (path) =>
      path.startsWith(prefix) &&
      isTestPath(path.slice(prefix.length)) &&
      isCode(path) &&
      !HAS_PROBE.test(posix.extname(path).slice(1)),
  );
  const scripts = [...(await snapshots.read(tree, [...new Set([...started, ...tests])]))].map(
    ([file, bytes]): Script => {
      const source = bytes.toString();
      const word = posix.extname(file).slice(1) || (/^#!(?:\S*env +(?:-\S+ +)*)?(\S+)/.exec(source)?.[1] ?? '');
      return {
        file,
        source,
        language: languageNamed(programOf(word)),
        isNamed: started.includes(file) || words.has(file),
      };
    },
  );
  const language = languageNamed(programOf(check.cmd[0] ?? ''));
  if (!soundsLikeBuild(check) && canFollow(language) && inlineAt(run) > 0)
    scripts.push({ file: '', language, source: check.cmd[inlineAt(run)] ?? '', isNamed: true });
  // A Python that was started without our variables had no probe.
  const isProbed = (language: string): boolean =>
    HAS_PROBE.test(language) && !(language.startsWith('py') && run.pythons.length === 0);
  return scripts.filter(
    ({ file, language, source }) =>
      !isProbed(language) && !source.includes('\0') && !isAllowed(file || holderOf(evidence, run)),
  );
}

/** Runs the check on `tree`, with other text for some of its scripts. */
async function runWith(
  evidence: Evidence,
  run: CheckRun,
  tree: string,
  texts: [file: string, string][],
): Promise<CheckRun> {
  const inline = texts.find(([file]) => !file)?.[1];
  const cmd = inline === undefined ? run.check.cmd : run.check.cmd.with(inlineAt(run), inline);
  const reverted = texts
    .filter(([file]) => file)
    .map(([path, content]): Reverted => ({ path, holds: 'tests', action: 'write', content }));
  const changed = { ...run, check: { ...run.check, cmd } };
  return (await runVersion(evidence, changed, { tree, from: tree, reverted }, { wanted: 'exit code' })).run;
}

/** Each script notes the checks that it reaches. Nothing if they do not pass so, or if none is seen to run. */
async function byNotes(evidence: Evidence, run: CheckRun, scripts: Script[]): Promise<Problem[] | undefined> {
  const followed = scripts.map((one) => ({ ...one, checks: checksIn(one.language, one.source) }));
  const all = followed.flatMap(({ file, checks, isNamed, language, source }) => {
    // Of a library of assertions, much is never used.
    const isLibrary = /^(c|java)$/.test(language) && !isNamedAsTest(file) && !/\bmain *\(/.test(source);
    return checks.map((one) => ({ ...one, file, isNamed, isOptional: one.isOptional || isLibrary }));
  });
  const reachedIn = (version: string): Promise<{ hasPassed: boolean; reached: Set<(typeof all)[number]> }> =>
    withScratchFolder(async (folder) => {
      const notes = new Map(followed.map(({ file }, at) => [file, join(folder, String(at)).replaceAll(sep, '/')]));
      const texts = followed.map(({ file, language, source, checks }): [string, string] => [
        file,
        noting(language, source, checks, notes.get(file) ?? ''),
      ]);
      const { exitCode } = await runWith(evidence, run, version, texts);
      const seen = new Map(
        [...notes].map(([file, path]) => [file, new Set(statOf(path) ? readFileSync(path, 'utf8').split('\n') : [])]),
      );
      return {
        hasPassed: exitCode === 0,
        reached: new Set(all.filter(({ file, at }) => seen.get(file)?.has(String(at)))),
      };
    });
  const now = await reachedIn(evidence.tree);
  if (!now.hasPassed) return undefined;
  if (now.reached.size === all.length) return [];
  const old = await reachedIn(evidence.baseline.tree);
  const started = new Set([...now.reached, ...old.reached].map(({ file }) => file));
  if (started.size === 0 && !old.hasPassed && !scripts.some(({ isNamed }) => isNamed)) return undefined;
  // A baseline that failed did not get to its later checks.
  const isDue = (one: (typeof all)[number]): boolean =>
    old.hasPassed
      ? old.reached.has(one)
      : !one.isInFailure && (old.reached.has(one) || (!one.isOptional && (one.isNamed || started.has(one.file))));
  return all.filter((one) => !now.reached.has(one) && isDue(one)).map((one) => neverReached(evidence, run, one));
}

function unfollowed(evidence: Evidence, run: CheckRun, file: string, why: string): Problem {
  return {
    kind: 'test-skipped',
    file: file || holderOf(evidence, run),
    problem: `The check ${quote(run.check.name)} gives only an exit code, and ${why}.`,
    action: 'Make sure that all of its checks run. To show that, have it print TAP or write JUnit.',
  };
}

/** In any language, a check that is turned round fails the script if it is reached. */
async function byFlips(evidence: Evidence, run: CheckRun, { file, source, isNamed }: Script): Promise<Problem[]> {
  const flips = flipsIn(source);
  const passes = async (tree: string, text: string): Promise<boolean> =>
    (await runWith(evidence, run, tree, [[file, text]])).exitCode === 0;
  const { tree } = evidence.baseline;
  // A file that the check does not run can hold anything.
  if (flips.length === 0 || (!isNamed && (await passes(evidence.tree, source.replace(/^(<\?php)?/, `$1 )]}" ' @@\n`)))))
    return [];
  const possible = flips.flatMap(({ source: changed, ...place }) => (changed ? [{ changed, ...place }] : []));
  if (possible.length === 0 || possible.length > MOST_FLIPPED)
    return [unfollowed(evidence, run, file, 'it cannot be seen whether this script reached its checks')];
  // What the script passed without at the baseline is not the work's doing.
  const wasSkipped = async (changed: string): Promise<boolean> => (await passes(tree, changed)) && passes(tree, source);
  for (const { changed, line, text } of possible)
    if ((await passes(evidence.tree, changed)) && !(await wasSkipped(changed)))
      return [neverReached(evidence, run, { file, line, text })];
  return [];
}

/** Where no check is known, the output is all that tells how far the tests got. */
async function byOutput(evidence: Evidence, run: CheckRun): Promise<Problem[]> {
  const old = await runWith(evidence, run, evidence.baseline.tree, []);
  if (old.exitCode !== 0 || old.printedLines <= run.printedLines) return [];
  // In the project, a build has less to do and to say.
  const { printedLines } = await controlOf(evidence, run);
  const why = `prints ${printedLines} of the ${old.printedLines} lines that it printed at the baseline`;
  return printedLines < old.printedLines ? [unfollowed(evidence, run, '', why)] : [];
}

/** `run` passed on the work with no result for each test. `started` are the scripts that its command starts. */
export async function unreachedChecks(evidence: Evidence, run: CheckRun, started: string[]): Promise<Problem[]> {
  const { changes, baseline } = evidence;
  const { check } = run;
  const scripts = await scriptsOf(evidence, run, started);
  const followed = scripts.filter(({ language, source }) => checksIn(language, source).length > 0);
  const noted = followed.length > 0 ? await byNotes(evidence, run, followed) : [];
  const changesCode = changes.some(
    ({ path, addedLines, deletedLines }) =>
      !/\.(md|rst|adoc)$/.test(path) &&
      !isTestPath(path.slice(baseline.place.prefix.length)) &&
      ![...addedLines.map(({ text }) => text), ...deletedLines].every((text) => isCommentOrBlank(path, text)),
  );
  if (noted?.length || !changesCode) return noted ?? [];

  const rest = scripts.filter((one) => (followed.includes(one) ? !noted : !canFollow(one.language)));
  const fault = rest.some(({ source }) => flipsIn(source).length > 0) && (await copyFault(evidence, run, {}));
  if (fault) return [fault];
  for (const script of rest) {
    const problems = await byFlips(evidence, run, script);
    if (problems.length > 0) return problems;
  }
  const isSeen =
    followed.length > 0 ||
    scripts.some(({ source, isNamed }) => isNamed && flipsIn(source).length > 0) ||
    started.some((file) => HAS_PROBE.test(posix.extname(file).slice(1)));
  const isTests =
    check.runsTests !== false &&
    soundsLikeTests(check, check.line) &&
    /test|spec/i.test([check.name, ...check.cmd].join(' '));
  return isSeen || !isTests || evidence.isAllowed(holderOf(evidence, run)) ? [] : byOutput(evidence, run);
}
