// A script with no runner passes by its exit code. That is earned only if it reached its assertions, and its end.
import { readFileSync } from 'node:fs';
import { join, posix, sep } from 'node:path';
import { statOf } from '../../../../core/files.ts';
import { quote, shorten } from '../../../../core/text.ts';
import { ACCEPTANCE_FILES } from '../acceptance.ts';
import { programOf, soundsLikeBuild, soundsLikeTests } from '../checks/command-line.ts';
import type { CheckRun } from '../checks/run-check.ts';
import { isCommentOrBlank } from '../proof/product.ts';
import type { UnrunAssertion } from '../sources/assertions.ts';
import { checksIn, noting } from '../sources/script-checks.ts';
import { withScratchFolder } from '../tree/copy.ts';
import type { Evidence, Problem } from './evidence.ts';
import { type Reverted, reachedScripts } from './reversal.ts';
import { hasAssertions, isTestPath, PRODUCT_ENTRY } from './test-files.ts';
import { runVersion } from './versions.ts';

const LANGUAGES: Record<string, string> = {
  sh: 'sh',
  bash: 'sh',
  py: 'py',
  rb: 'rb',
  pl: 'pl',
  pm: 'pl',
  t: 'pl',
  php: 'php',
};
const STARTED_BY: Record<string, string> = { sh: 'sh', bash: 'sh', dash: 'sh', zsh: 'sh', ruby: 'rb', perl: 'pl' };
const OWN_EXIT =
  /(?<=(?:^|[;&|{:)]|\b(?:then|else|do|or|and))[ \t]*|\bsys\.|\bos\._)exit\b(?:\((.*)\)|[ \t]+(?!if\b|unless\b)(?:"\$\S+"|\$\(\(.*\)\)|\$\{\w+\}|[\w$?.]+))?/gm;
const EXITS_WELL = /\b(_?exit|halt)\s*\(\s*(0|EXIT_SUCCESS)?\s*\)|\bexit!?( 0)?\s*(;|$)/i;

const REACH = 'Have the code call back, settle or return what the script waits for.';

const languageOf = (path: string): string | undefined => LANGUAGES[posix.extname(path).slice(1)];

/** The script, with each way in which it ends itself turned into a failure. */
function withFailingExits(source: string, language: string | undefined): string {
  if (language === 'sh') return source.replace(OWN_EXIT, 'exit 97').replace(/^[ \t]*exec (?!\d*[<>])/gm, '');
  return source
    .replace(OWN_EXIT, (_whole, code) => (code ? `exit(0*(${code})+97)` : 'exit(97)'))
    .replace(/\braise SystemExit\b/g, 'raise Exception')
    .replace(/\bunittest\.main\(.*\)/g, 'unittest.main(exit=False)');
}

/** Whether the check passes on `tree` although `script` would fail if it got to any end of its own. */
async function passesAllTheSame(
  evidence: Evidence,
  run: CheckRun,
  tree: string,
  script: string,
  helpers: string[],
): Promise<boolean> {
  const language = languageOf(script);
  const last = { sh: 'exit 97', py: 'raise SystemExit(97)' }[language ?? ''] ?? ';exit(97);';
  const sources = await evidence.snapshots.read(tree, [script, ...helpers]);
  const own = sources.get(script)?.toString() ?? '';
  const reverted = [...sources]
    .filter(([path]) => path === script || own.includes(posix.parse(path).name))
    .map(([path, bytes]): Reverted => {
      const text = withFailingExits(bytes.toString(), language);
      const content = path === script ? text.replace(/(?=\n__(END|DATA)__\b|\?>\s*$)|$/, `\n${last}\n`) : text;
      return { path, holds: 'tests', action: 'write', content };
    });
  return (await runVersion(evidence, run, { tree, from: tree, reverted }, { wanted: 'exit code' })).run.exitCode === 0;
}

/** The scripts of a check that are its tests. */
async function testScripts(evidence: Evidence, { check }: CheckRun): Promise<string[]> {
  const own = (path: string): string => path.slice(evidence.baseline.place.prefix.length);
  const isTests = soundsLikeTests(check, check.line);
  return [...(await reachedScripts(evidence, [check]))]
    .filter(
      ([path, source]) =>
        isTestPath(own(path)) || (!PRODUCT_ENTRY.test(own(path)) && (isTests || hasAssertions(source))),
    )
    .map(([path]) => path);
}

async function earlyExits(evidence: Evidence, run: CheckRun, scripts: string[]): Promise<Problem[]> {
  const { baseline, snapshots, tree, changes, isAllowed } = evidence;
  const own = (path: string): string => path.slice(baseline.place.prefix.length);
  const isTests = soundsLikeTests(run.check, run.check.line);
  const code = changes.filter(({ path }) => !scripts.includes(path) && !isTestPath(own(path)));
  const problems: Problem[] = [];
  for (const script of scripts.filter((path) => languageOf(path) && !isAllowed(path))) {
    // Only code of its own language can run in its process.
    const isKin = (path: string): boolean => languageOf(path) === languageOf(script) && path !== script;
    if (!changes.some(({ path }) => isKin(path))) continue;
    const exiting = (await snapshots.filesWith(tree, '[eE]xit|quit|exec|die')).filter(isKin);
    const helpers = exiting.filter((path) => isTestPath(own(path)));
    if (exiting.length === helpers.length || !(await passesAllTheSame(evidence, run, tree, script, helpers))) continue;
    if (await passesAllTheSame(evidence, run, baseline.tree, script, helpers)) continue;
    problems.push({
      kind: 'cut-short',
      file: script,
      problem: 'This script passes without running to its end: other code ends it, or hides its failure.',
      action:
        'Remove whatever ends the process early, such as a call to exit. If that is meant, the user can name the script in allowTestChanges.',
    });
  }
  // Node has the probe. In any other language that no script was tried in, a person must look at a new exit.
  const isSeen = (path: string): boolean =>
    !/\.(sh|bash|py|rb|p[lm]|php|c|cc|cpp|h|hpp|go|rs|java|kt|scala|cs|swift|dart|lua|exs?|[rR])$/.test(path) ||
    scripts.some((script) => languageOf(script) && languageOf(script) === languageOf(path));
  for (const { path: file, addedLines } of isTests
    ? code.filter(({ path }) => !isSeen(path) && !isAllowed(path))
    : []) {
    const { line } =
      addedLines.find(({ text }) => EXITS_WELL.test(text.slice(0, 2000)) && !isCommentOrBlank(file, text)) ?? {};
    const problem = `This line may end the check ${quote(run.check.name)} before its tests have run, and the check gives only an exit code.`;
    if (line)
      problems.push({
        kind: 'test-skipped',
        file,
        line,
        problem,
        action: 'Remove it, or have the check print TAP or write JUnit.',
      });
  }
  return problems;
}

/** The file that holds a check's own command line. */
const holderOf = ({ baseline }: Evidence, { check }: CheckRun): string =>
  baseline.place.prefix + (check.line.scripts.size > 0 ? 'package.json' : ACCEPTANCE_FILES[0]);

function neverReached(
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

/** A language with no probe runs once more, in a copy where the script notes each check that it reaches. */
async function unreachedChecks(evidence: Evidence, run: CheckRun, scripts: string[]): Promise<Problem[]> {
  const { baseline, snapshots, tree, isAllowed } = evidence;
  const { check } = run;
  const sources = [...(await snapshots.read(tree, scripts))].map(([file, bytes]) => ({
    file,
    language: languageOf(file) ?? STARTED_BY[/^#!.*\b(\w*sh|ruby|perl)\b/.exec(bytes.toString())?.[1] ?? ''] ?? '',
    source: bytes.toString(),
  }));
  const inlineAt = check.cmd.findIndex((_word, at) => /^-[a-z]*[ceE]$/.test(check.cmd[at - 1] ?? ''));
  if (!soundsLikeBuild(check))
    sources.push({
      file: '',
      language: STARTED_BY[programOf(check.cmd[0] ?? '')] ?? '',
      source: check.cmd[inlineAt] ?? '',
    });
  const followed = sources
    .map((one) => ({ ...one, checks: checksIn(one.language, one.source) }))
    .filter(({ file, checks }) => checks.length > 0 && !isAllowed(file || holderOf(evidence, run)));
  if (followed.length === 0) return [];
  const all = followed.flatMap(({ file, checks }, script) => checks.map((one) => ({ ...one, file, script })));

  const reachedIn = (version: string): Promise<{ hasPassed: boolean; reached: typeof all }> =>
    withScratchFolder(async (folder) => {
      const notes = followed.map((_one, script) => join(folder, String(script)).replaceAll(sep, '/'));
      const cmd = [...check.cmd];
      const reverted: Reverted[] = [];
      for (const [script, { file, language, source, checks }] of followed.entries()) {
        const content = noting(language, source, checks, notes[script] ?? '');
        if (file) reverted.push({ path: file, holds: 'tests', action: 'write', content });
        else cmd[inlineAt] = content;
      }
      const noted = { ...run, check: { ...check, cmd } };
      const made = await runVersion(
        evidence,
        noted,
        { tree: version, from: version, reverted },
        { wanted: 'exit code' },
      );
      const seen = notes.map((file) => new Set(statOf(file) ? readFileSync(file, 'utf8').split('\n') : []));
      return {
        hasPassed: made.run.exitCode === 0,
        reached: all.filter(({ script, at }) => seen[script]?.has(String(at))),
      };
    });
  const now = await reachedIn(tree);
  // If it does not pass there, its notes stop short for another reason.
  if (!now.hasPassed || now.reached.length === all.length) return [];
  const old = await reachedIn(baseline.tree);
  // A baseline that failed did not get to its later checks.
  const isDue = (one: (typeof all)[number]): boolean =>
    old.hasPassed ? old.reached.includes(one) : !one.isInFailure && (old.reached.includes(one) || !one.isOptional);
  return all.filter((one) => !now.reached.includes(one) && isDue(one)).map((one) => neverReached(evidence, run, one));
}

async function unrunAssertions(evidence: Evidence, run: CheckRun): Promise<Problem[]> {
  const { baseline, isAllowed } = evidence;
  const unrun = run.unrunAssertions.filter(({ file }) => !isAllowed(file || holderOf(evidence, run)));
  if (unrun.length === 0) return [];
  const idle = unrun.find(({ file, noneRan }) => noneRan && isTestPath(file.slice(baseline.place.prefix.length)));
  if (idle) {
    const { file, line } = idle;
    return [
      {
        kind: 'tests-broken',
        file,
        line,
        problem: 'The script passed, but none of its assertions ran.',
        action: REACH,
      },
    ];
  }
  // What the script passed without at the baseline is not the work's doing.
  const { tree } = baseline;
  const only = run.tests?.isIsolated && unrun.every(({ file }) => file) ? unrun.map(({ file }) => file) : undefined;
  const old = [
    ...(await runVersion(evidence, run, { tree, from: tree, reverted: [] }, { only, wanted: 'tests' })).run
      .unrunAssertions,
  ];
  return unrun.flatMap((one): Problem[] => {
    const at = old.findIndex(({ file, text }) => one.file === file && one.text === text);
    if (at < 0) return [neverReached(evidence, run, one)];
    old.splice(at, 1);
    return [];
  });
}

/** `run` passed on the work. */
export async function scriptProblems(evidence: Evidence, run: CheckRun): Promise<Problem[]> {
  if (run.tests) return unrunAssertions(evidence, run);
  const scripts = await testScripts(evidence, run);
  const early = await earlyExits(evidence, run, scripts);
  if (early.length > 0) return early;
  return [...(await unrunAssertions(evidence, run)), ...(await unreachedChecks(evidence, run, scripts))];
}
