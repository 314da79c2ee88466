// A Python that starts without our probe imports the project as it is installed: an old copy, or the work in place of the baseline.
import { dirname, isAbsolute, join } from 'node:path';
import { statOf } from '../../../../core/files.ts';
import { isInside } from '../../../../core/paths.ts';
import { findProgram } from '../../../../core/processes/environment.ts';
import { quote } from '../../../../core/text.ts';
import { commandsIn, soundsLikeBuild, soundsLikeTests } from '../checks/command-line.ts';
import { isPackaged, startsIsolated } from '../checks/isolated-python.ts';
import type { PythonInstall } from '../checks/python-installs.ts';
import type { CheckRun } from '../checks/run-check.ts';
import { dependencyFolders } from '../tree/dependencies.ts';
import { isVirtualEnvironment } from '../tree/python-environment.ts';
import type { Evidence, Problem } from './evidence.ts';
import { failuresOf } from './failures.ts';
import { controlOf } from './no-baseline.ts';
import { reachedScripts } from './reversal.ts';
import { isCode, isTestPath } from './test-files.ts';

const NAMES_PYTHON = /python|pytest/i;
/** Ways to start a program with other variables that no copy can undo. */
const OWN_VARIABLES =
  /\b(sudo|su|runuser|exec -c|env_clear|unsetenv_others|clearenv)\b|\benv['"]?: *\{(?!\s*\.\.\.)|\.Env *=|%ENV *=|\bENV\.(clear|replace)\b/;

/** Asks each Python that a script may start: the project's own, those on PATH, and those that `texts` name. */
async function installsAround({ baseline, ignored, runner }: Evidence, texts: string[]): Promise<PythonInstall[]> {
  const { top } = baseline.place;
  const named = commandsIn(texts.join('\n').replace(/['"`(),]/g, ' '))
    .flat()
    .map((word) => word.replace(/^.*=/, ''));
  const folders = [
    ...dependencyFolders(top, ignored).flatMap((folder) => ['bin', 'Scripts'].map((name) => join(top, folder, name))),
    ...named.filter(isAbsolute).flatMap((path) => [path, dirname(path)]),
    '/usr/bin',
  ];
  const programs = ['python3', 'python'].map((name) => findProgram(name, runner.site.env));
  for (const folder of folders)
    programs.push(['python3', 'python', 'python.exe'].map((name) => join(folder, name)).find(statOf));
  const installs: PythonInstall[] = [];
  for (const program of new Set(programs)) if (program) installs.push(...(await runner.askPython(program)));
  return installs;
}

/** `run` passed on the work. */
export async function staleInstall(evidence: Evidence, run: CheckRun): Promise<Problem[]> {
  const { snapshots, tree, baseline, changes, runs } = evidence;
  const { check } = run;
  const { top, project, origin } = baseline.place;
  if (soundsLikeBuild(check) || !isPackaged(project)) return [];
  const scripts = await reachedScripts(evidence, [check]);
  const texts = [...check.line.commands.map((words) => words.join(' ')), ...scripts.values()];
  const isDirect = scripts.size === 0 && NAMES_PYTHON.test(check.cmd[0] ?? '') && run.pythons.length > 0;
  const isPlain = isDirect && !(await startsIsolated(snapshots, tree));
  const installs = [...run.pythons, ...(isPlain ? [] : await installsAround(evidence, texts))];
  // A copy has its own version of a virtual environment in the project, unless a script names the original.
  const isCopied = ({ prefix }: PythonInstall): boolean =>
    isInside(top, prefix) &&
    isVirtualEnvironment(prefix) &&
    ![...scripts.values()].some((text) => text.includes(prefix));
  const outside = installs.find((one) => one.state !== 'none' && !isCopied(one));

  // In a copy, Python gets the sources. For a task's worktree, an editable install is of other code too.
  if (installs.some(({ state }) => state === 'stale') || (origin && outside && !isPlain)) {
    const failures = failuresOf(await controlOf(evidence, run), undefined, baseline.place).map((failure) => ({
      ...failure,
      problem: `On the project's sources, and not the old copy that is installed: ${failure.problem}`,
      action: `${failure.action} Installing the project again, or with -e, shows the same.`,
    }));
    if (failures.length > 0) return failures;
  }

  if (!outside || !changes.some(({ path }) => path.endsWith('.py'))) return [];
  // Our probe follows what a Python starts.
  const others = isDirect ? [] : await snapshots.filesWith(tree, 'python|pytest');
  const tests = await snapshots.read(
    tree,
    others.filter((path) => isTestPath(path) && isCode(path) && !path.endsWith('.py')),
  );
  const setsVariables = [...(isDirect ? [] : texts), ...[...tests.values()].map(String)].some(
    (text) => OWN_VARIABLES.test(text) && NAMES_PYTHON.test(text),
  );
  const startsPython =
    texts.some((text) => NAMES_PYTHON.test(text)) ||
    (soundsLikeTests(check, check.line) && runs.every(({ pythons }) => pythons.length === 0));
  const isUnseen = async (): Promise<boolean> =>
    run.pythons.length === 0 && (await controlOf(evidence, run)).pythons.length === 0;
  if (!setsVariables && !(startsPython && (await isUnseen()))) return [];
  const imported = outside.state === 'stale' ? 'an old copy of the project' : 'the new code also for the baseline';
  return [
    {
      kind: 'no-baseline',
      problem: `The check ${quote(check.name)} may start Python without the variables that it was given. It would then import ${imported}, as installed in ${outside.prefix}.`,
      action:
        'The work is not at fault. Have the check pass PYTHONPATH and the QUALIEN_MCP_ variables on, or install the project only in a virtual environment in its own folder, named by a relative path.',
    },
  ];
}
