// A script with no runner passes by its exit code. That is earned only if it reached its assertions, and its end.
import { posix } from 'node:path';
import { quote } from '../../../../core/text.ts';
import { soundsLikeTests } from '../checks/command-line.ts';
import type { CheckRun } from '../checks/run-check.ts';
import { isCommentOrBlank } from '../proof/product.ts';
import type { Evidence, Problem } from './evidence.ts';
import { type Reverted, reachedScripts } from './reversal.ts';
import { hasAssertions, isCode, isTestPath, PRODUCT_ENTRY } from './test-files.ts';
import { holderOf, neverReached, REACH, unreachedChecks } from './unreached-checks.ts';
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
const OWN_EXIT =
  /(?<=(?:^|[;&|{:)]|\b(?:then|else|do|or|and))[ \t]*|\bsys\.|\bos\._)exit\b(?:\((.*)\)|[ \t]+(?!if\b|unless\b)(?:"\$\S+"|\$\(\(.*\)\)|\$\{\w+\}|[\w$?.]+))?/gm;
const EXITS_WELL = /\b(_?exit|halt)\s*\(\s*(0|EXIT_SUCCESS)?\s*\)|\bexit!?( 0)?\s*(;|$)/i;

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
    !isCode(path) ||
    /\.[cm]?[jt]sx?$/.test(path) ||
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
