import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { messageOf } from '../../../../core/errors.ts';
import { statOf } from '../../../../core/files.ts';
import { foldersUpFrom, isInside } from '../../../../core/paths.ts';
import { type Finished, runToEnd } from '../../../../core/processes/run.ts';
import { quote, shorten } from '../../../../core/text.ts';
import { readCargoTest } from '../../../../reports/readers/cargo-test.ts';
import { goOutputAsText, readGoTestJson } from '../../../../reports/readers/go-test.ts';
import { noResults, type RunnerResults } from '../../../../reports/readers/result.ts';
import { redact } from '../../../../secrets/redact.ts';
import type { Check } from '../acceptance.ts';
import { hasAssertions, isInProductFolder, isNamedAsTest, isTestPath, PRODUCT_ENTRY } from '../judge/test-files.ts';
import type { UnrunAssertion } from '../sources/assertions.ts';
import { OUR_TSC } from '../stack.ts';
import { withScratchFolder } from '../tree/copy.ts';
import { isVirtualEnvironment, probeFolderOf, pythonLogIn } from '../tree/python-environment.ts';
import type { Place } from '../tree/repository.ts';
import {
  type CommandLine,
  scriptFilesOf,
  soundsLikeBuild,
  soundsLikeTests,
  startsTestRunner,
  wordsOfLine,
} from './command-line.ts';
import { hasRun, importingFrom, instrument, plainEnvironment, pytestReportIn } from './instrument.ts';
import { withoutIsolation } from './isolated-python.ts';
import { junitResults, USUAL_JUNIT_FILES, watchForFiles } from './junit-files.ts';
import { BY_FUNCTION } from './probe-records.ts';
import { loggedTap, type ProbeResults, readProbe, type ScriptRules } from './probe-results.ts';
import { type PythonInstall, readPythonLog } from './python-installs.ts';
import { tapResults } from './tap-results.ts';
import { type TestRun, toTestRun } from './test-run.ts';
import { readUnrunAssertions } from './unrun-assertions.ts';
import { readUnrunLines, type UnrunLines } from './unrun-lines.ts';

const DEFAULT_TIMEOUT_MS = 10 * 60_000;
const TAIL_LINES = 60;
/** How a script with no runner says that a test failed. A count of none, or a sentence in a log, is not that. */
const SAYS_FAILED = /^[ \t]*(\[ *([Ff]ail(ed)?|FAIL(ED)?) *\]|FAIL(ED)?\b|not ok\b)(?!\W*(\w+\W+)?0\b(?![.\w])).*/m;
const NOT_FOUND =
  /(?:Cannot find (?:module|package)|Failed to resolve import|No module named|no required module provides package) ['"]?([@\w][\w@./-]*)(?![\w:])/g;

export interface PlannedCheck extends Check {
  /** As the baseline's scripts have it. */
  line: CommandLine;
}

/** Where checks run: the user's own tree, or a copy whose top is `top`. */
export interface Site {
  place: Place;
  top: string;
  env: Record<string, string>;
  signal: AbortSignal;
  /** The files, from the top, of which it must be known which lines the tests ran. */
  measured?: readonly string[];
  /** Whether it is enough to know which functions ran. */
  byFunction?: boolean;
  /** Ends a check before its own time is up. */
  deadlineMs?: number | undefined;
}

export interface CheckRun {
  check: PlannedCheck;
  /** Null if it has none, or if its 0 is belied by what it printed. */
  exitCode: number | null;
  /** Follows the check's name: `exited with code 3`. */
  ending: string;
  timedOut: boolean;
  durationMs: number;
  outputTail: string;
  /** Absent if no runner reported. */
  tests?: TestRun | undefined;
  /** The packages and modules that it asked for in vain, if some tests did not load. */
  notFound: string[];
  unrunLines: UnrunLines;
  unrunAssertions: UnrunAssertion[];
  /** The Pythons that our probe was loaded into. */
  pythons: PythonInstall[];
  /** How many lines it printed on standard output. */
  printedLines: number;
  /** The files of the work that it mended, in a copy. */
  fixed?: string[];
  repeats?: CheckRun[];
}

/** Without what a shell takes away. */
const bare = (code: string): string => code.replace(/[\\'"]/g, '');

function tailOf(output: string, cwd: string): string {
  const lines = redact(stripVTControlCharacters(output.slice(-200_000)))
    .replaceAll(cwd + sep, '')
    .trim()
    .split(/\r?\n/);
  return lines
    .slice(-TAIL_LINES)
    .map((line) => shorten(line, 400))
    .join('\n');
}

function scriptRules(check: PlannedCheck, cwd: string): ScriptRules {
  const named = soundsLikeTests(check, check.line) ? scriptFilesOf(check.line).map((file) => resolve(cwd, file)) : [];
  const isPackage = (file: string): boolean => file.includes(`${sep}node_modules${sep}`);
  const isOwn = (file: string): boolean => file !== '' && isInside(cwd, file) && !isPackage(file);
  const fromProject = (file: string): string => relative(cwd, file).replaceAll(sep, '/');
  return {
    isTest: (file) => isOwn(file) && (named.includes(file) || isNamedAsTest(fromProject(file))),
    mayBeCheck: (file) => isOwn(file) && !isInProductFolder(fromProject(file)),
    mayAssert: (file) =>
      isOwn(file) &&
      (named.includes(file) ||
        isTestPath(fromProject(file)) ||
        (!isInProductFolder(fromProject(file)) &&
          !PRODUCT_ENTRY.test(fromProject(file)) &&
          statOf(file) !== undefined &&
          hasAssertions(readFileSync(file, 'utf8')))),
    mustAssert: (file) => check.runsTests === true || startsTestRunner(check.line) || isNamedAsTest(fromProject(file)),
    mayExit: (file) => isPackage(file) || (isOwn(file) && isTestPath(fromProject(file))),
  };
}

const unreadable = (error: unknown): RunnerResults => ({
  ...noResults(),
  unfinished: [`the tests (${messageOf(error)})`],
});

async function runnerResults(scratch: string, rules: ScriptRules, output: Finished): Promise<ProbeResults[]> {
  const pytest = pytestReportIn(scratch);
  return [
    ...readProbe(scratch, rules, output.stderr),
    ...(statOf(pytest) ? [await junitResults(pytest, { isPytest: true }).catch(unreadable)] : []),
    ...(hasRun('go', scratch) ? [readGoTestJson(output.stdout) ?? noResults()] : []),
    ...(hasRun('cargo', scratch) ? [readCargoTest(output.stdout, output.stderr) ?? noResults()] : []),
  ];
}

/** JUnit files, or else TAP, count where no runner reported, and in place of the script that wrote them. */
async function withReports(
  parts: ProbeResults[],
  newFiles: () => string[],
  isDeclared: boolean,
  tap: () => RunnerResults[],
): Promise<ProbeResults[]> {
  if (!parts.every((part) => part.isScript)) return parts;
  const reports: ProbeResults[] = [];
  for (const path of newFiles()) {
    // A file that we only guessed at may be any other XML.
    const results = await junitResults(path).catch((error) => isDeclared && unreadable(error));
    if (results) reports.push(results);
  }
  const isJUnit = reports.length > 0;
  if (!isJUnit) reports.push(...tap());
  // A script that crashed before it printed any TAP is missing from it.
  const keepsFaults = !isJUnit && reports.every(({ tests }) => tests.every(({ status }) => status !== 'failed'));
  return reports.length
    ? [...reports, ...parts.map((part) => ({ ...part, tests: [], broken: keepsFaults ? part.broken : [] }))]
    : parts;
}

/** A copy must not reach back into the user's tree, nor share its compiled code. */
function relocate(check: Check, { place, top, env }: Site): { cmd: string[]; env: Site['env']; junit?: string } {
  if (top === place.top) return { ...check, env };
  const isInCopiedEnvironment = (word: string): boolean =>
    isInside(place.top, word) &&
    foldersUpFrom(join(top, relative(place.top, word))).some((one) => isInside(top, one) && isVirtualEnvironment(one));
  const isShared = (word: string): boolean =>
    /[\\/](node_modules|\.?venv)[\\/]/.test(word) && !isInCopiedEnvironment(word);
  const moved = (word: string): string =>
    word === place.top ? top : isShared(word) ? word : word.replaceAll(place.top + sep, top + sep);
  const target = { CARGO_TARGET_DIR: join(top, place.prefix, 'target') };
  const paths = ['NODE_PATH', 'PYTHONPATH'].flatMap((name) =>
    env[name] ? [[name, env[name].split(delimiter).map(moved).join(delimiter)]] : [],
  );
  const activated = ['PATH', 'VIRTUAL_ENV'].flatMap((name) => {
    const entries = env[name]
      ?.split(delimiter)
      .map((one) => (isAbsolute(one) && isInCopiedEnvironment(one) ? moved(one) : one));
    return entries ? [[name, entries.join(delimiter)]] : [];
  });
  const origins = [place.top, ...(place.origin ? [place.origin] : [])];
  return {
    cmd: check.cmd.map(moved),
    junit: check.junit && moved(check.junit),
    env: importingFrom(top, origins, { ...env, ...Object.fromEntries([...paths, ...activated]), ...target }),
  };
}

/** The project never asked for that check, so the faults of its packages' own types are not held against the work. */
function failsOnlyInPackages({ cmd }: Check, { code, stdout, truncated }: Finished): boolean {
  if (code === 0 || truncated || cmd.join() !== OUR_TSC.join()) return false;
  const errors = stdout.split('\n').filter((line) => /\berror TS\d+/.test(line));
  return errors.length > 0 && errors.every((line) => /^[^(:]*node_modules\//.test(line));
}

/** Its tests may have run any of the lines, whatever the other checks say of them. */
async function runUnfollowed(check: PlannedCheck, site: Site): Promise<CheckRun> {
  const run = await runCheck(check, { ...site, measured: [] });
  return { ...run, unrunLines: new Map(site.measured?.map((path) => [path, 'unknown'])) };
}

export function runCheck(check: PlannedCheck, site: Site): Promise<CheckRun> {
  return withScratchFolder(async (scratch) => {
    const cwd = resolve(site.top, site.place.prefix);
    const { junit, ...own } = relocate(check, site);
    const copy = site.top === site.place.top ? undefined : site.top;
    const pythonLogs = [scratch, ...(copy ? [probeFolderOf(copy)] : [])].map(pythonLogIn);
    for (const log of pythonLogs.slice(1)) rmSync(log, { force: true });
    const plain = {
      cmd: withoutIsolation(own.cmd, copy),
      env: { ...plainEnvironment(own.env, cwd), QUALIEN_MCP_PYTHONS: pythonLogIn(scratch) },
    };
    const guesses = check.runsTests !== false && soundsLikeTests(check, check.line);
    const measured = (guesses ? (site.measured ?? []) : []).map((path) => join(site.top, path));
    const { cmd, env } =
      junit || check.runsTests === false ? plain : instrument(plain.cmd, plain.env, scratch, measured);
    if (site.byFunction) writeFileSync(join(scratch, BY_FUNCTION), '');
    const guessed = [...wordsOfLine(check.line).filter((word) => word.endsWith('.xml')), ...USUAL_JUNIT_FILES];
    const newFiles = watchForFiles(cwd, junit ? [junit] : guesses ? guessed : []);

    const startedAt = performance.now();
    const output = await runToEnd(
      { command: cmd[0] ?? '', args: cmd.slice(1), cwd, env },
      { timeoutMs: Math.min(check.timeoutMs ?? DEFAULT_TIMEOUT_MS, site.deadlineMs ?? Infinity), signal: site.signal },
    );
    const durationMs = Math.round(performance.now() - startedAt);

    if (failsOnlyInPackages(check, output))
      return { ...(await runCheck({ ...check, cmd: [...check.cmd, '--skipLibCheck'] }, site)), check };
    // Some installations of Go lack a part of its coverage tools.
    if (measured.length > 0 && /no such tool "cov/.test(output.stdout + output.stderr))
      return runUnfollowed(check, site);

    const rules = scriptRules(check, cwd);
    const parts = await withReports(await runnerResults(scratch, rules, output), newFiles, Boolean(junit), () =>
      guesses && !junit ? tapResults(loggedTap(scratch) || output.stdout) : [],
    );
    const stdout = hasRun('go', scratch) ? goOutputAsText(output.stdout) : output.stdout;
    const tests = parts.length ? toTestRun(parts, site.top, cwd) : undefined;
    // Following lines slows the code, which must not cost a test its deadline.
    const isLate = tests?.tests.some(({ failure }) => /\b(timed out|timeout of)\b/i.test(failure?.message ?? ''));
    if (isLate && measured.length > 0) return runUnfollowed(check, site);
    const hasLoaded = tests?.tests.length && tests.broken.length === 0;
    const said =
      hasLoaded || output.code === 0
        ? []
        : [
            stdout,
            output.stderr,
            ...(tests?.broken.map(({ failure }) => `${failure.message}\n${failure.details}`) ?? []),
          ];
    const unrunLines = [...readUnrunLines(scratch, measured)];
    const fromTop = (path: string): string => relative(site.top, path).replaceAll(sep, '/');
    // Where a runner reports the tests, other scripts are their business.
    const isPlain = (file: string): boolean =>
      tests
        ? tests.plainFiles.includes(fromTop(file)) && parts.some((part) => !part.isScript || part.tests.length > 0)
        : !soundsLikeBuild(check) && rules.mayAssert(file);
    // Other code on a command line may be the product's, or a package's.
    const isOwnCommand = (code: string): boolean =>
      !soundsLikeBuild(check) &&
      [...check.cmd, ...check.line.scripts.values()].some((text) => bare(text).includes(bare(code)));
    const unrunAssertions = await readUnrunAssertions(
      scratch,
      ({ file, inline }) => (inline ? isOwnCommand(inline) : isPlain(file)),
      output.code,
    );
    const isScript = guesses && output.code === 0 && parts.every((part) => part.isScript);
    const [failure] = (isScript && SAYS_FAILED.exec(stripVTControlCharacters(`${stdout}\n${output.stderr}`))) || [];
    return {
      check,
      exitCode: failure ? null : output.code,
      ending: failure ? `${output.text}, but printed ${quote(shorten(redact(failure.trim()), 300))}` : output.text,
      timedOut: output.timedOut,
      durationMs,
      outputTail: `${tailOf(stdout, cwd)}\n${tailOf(output.stderr, cwd)}`.trim(),
      tests,
      notFound: [...new Set([...said.join('\n').matchAll(NOT_FOUND)].map(([, name = '']) => name))],
      unrunLines: new Map(unrunLines.map(([path, lines]) => [fromTop(path), lines])),
      unrunAssertions: unrunAssertions.map((one) => ({ ...one, file: one.file && fromTop(one.file) })),
      pythons: pythonLogs.flatMap(readPythonLog),
      printedLines: stdout.match(/\S.*/g)?.length ?? 0,
    };
  });
}
