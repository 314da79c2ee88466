// Arranges for each runner that a check may start to report its tests one by one.
import { mkdirSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { statOf } from '../../../../core/files.ts';
import { builtFile } from '../../../../core/installation.ts';
import { findProgram } from '../../../../core/processes/environment.ts';
import { programOf } from './command-line.ts';
import { LINES_FOLDER, PROBE_FOLDER } from './probe-records.ts';
import { askForLines, goProfileIn } from './unrun-lines.ts';

type Environment = Record<string, string>;
type Toolchain = 'go' | 'cargo';

/** What `<tool> test` gets, and loses. Go would answer from its cache, and a quiet cargo names no test. */
const TEST_FLAGS: Record<Toolchain, { added: string[]; dropped: string[] }> = {
  go: { added: ['-json', '-count=1'], dropped: [] },
  cargo: { added: ['--no-fail-fast'], dropped: ['--no-fail-fast', '-q', '--quiet'] },
};

/** What a runner or git hook around us leaves behind. With NODE_TEST_CONTEXT, `node --test` runs nothing and passes. */
const OUTER_RUNNER =
  /^(NODE_TEST_\w+|VITEST\w*|JEST_WORKER_ID|PYTEST_CURRENT_TEST|QUALIEN_MCP_LINES|GIT_(DIR|INDEX_FILE|WORK_TREE))$/;

export const pytestReportIn = (scratch: string): string => join(scratch, 'pytest.xml');
export const hasRun = (tool: Toolchain, scratch: string): boolean => Boolean(statOf(join(scratch, `${tool}.ran`)));

/** Stands first on PATH, for a check that reaches the tool through make or a script. */
function writeShim(tool: Toolchain, folder: string): void {
  const { added, dropped } = TEST_FLAGS[tool];
  const drop = `for arg do shift; case $arg in ${dropped.join('|')}) ;; *) set -- "$@" "$arg";; esac; done`;
  const lines = [
    '#!/bin/sh',
    'here=${0%/*}',
    'PATH=${PATH%%"$here:"*}${PATH#*"$here:"}',
    `[ "$1" = test ] || exec ${tool} "$@"`,
    `: > "$here/../${tool}.ran"`,
    'shift',
    ...(dropped.length ? [drop] : []),
    `exec ${tool} test ${added.join(' ')} "$@"`,
  ];
  writeFileSync(join(folder, tool), `${lines.join('\n')}\n`, { mode: 0o755 });
}

function pathWithShims(path: string, scratch: string): string {
  const tools = process.platform === 'win32' ? [] : (['go', 'cargo'] as const).filter((tool) => findProgram(tool));
  if (tools.length === 0) return path;
  const folder = join(scratch, 'bin');
  mkdirSync(folder);
  for (const tool of tools) writeShim(tool, folder);
  return folder + delimiter + path;
}

export function plainEnvironment(env: Environment, project: string): Environment {
  const kept = Object.entries(env).filter(([name]) => !OUTER_RUNNER.test(name));
  // CI stops watch modes, refuses `.only` in Vitest, and keeps new snapshots from being written.
  const quiet = { CI: 'true', PYTHONDONTWRITEBYTECODE: '1', npm_config_update_notifier: 'false' };
  return withPythonProbe({ ...Object.fromEntries(kept), ...quiet, QUALIEN_MCP_PROJECT: project });
}

function withPythonProbe(env: Environment): Environment {
  const folders = [builtFile('python'), ...(env.PYTHONPATH ? env.PYTHONPATH.split(delimiter) : [])];
  return { ...env, PYTHONPATH: [...new Set(folders)].join(delimiter) };
}

/** Has Python import from `copy` what an editable install would import from one of `origins`. */
export function importingFrom(copy: string, origins: string[], env: Environment): Environment {
  return withPythonProbe({ ...env, QUALIEN_MCP_COPY: copy, QUALIEN_MCP_ORIGINS: origins.join(delimiter) });
}

/** `measured` are the files of which it must be known which lines ran. */
export function instrument(
  cmd: string[],
  given: Environment,
  scratch: string,
  measured: readonly string[],
): { cmd: string[]; env: Environment } {
  const quoted = (text: string): string => JSON.stringify(text.replaceAll('\\', '/'));
  const pytestOptions = [
    quoted(`--junitxml=${pytestReportIn(scratch)}`),
    `-o junit_family=xunit1 -o ${quoted(`cache_dir=${join(scratch, 'pytest')}`)} --continue-on-collection-errors --maxfail=0`,
  ];
  const env: Environment = {
    ...given,
    ...(measured.some((file) => /\.([cm]?[jt]sx?|py)$/.test(file)) && { [LINES_FOLDER]: scratch }),
    [PROBE_FOLDER]: scratch,
    NODE_OPTIONS: `--require ${quoted(builtFile('probe.cjs'))} ${given.NODE_OPTIONS ?? ''}`.trim(),
    PYTEST_ADDOPTS: [given.PYTEST_ADDOPTS ?? '', ...pytestOptions].join(' ').trim(),
  };
  askForLines(scratch, measured);
  const tool = programOf(cmd[0] ?? '');
  const at = cmd.findIndex((word, index) => index > 0 && !/^[-+]/.test(word));
  if ((tool !== 'go' && tool !== 'cargo') || cmd[at] !== 'test') {
    return { cmd, env: env.PATH ? { ...env, PATH: pathWithShims(env.PATH, scratch) } : env };
  }
  writeFileSync(join(scratch, `${tool}.ran`), '');
  const { added, dropped } = TEST_FLAGS[tool];
  const kept = (words: string[]): string[] => words.filter((word) => !dropped.includes(word));
  const isCovered =
    tool === 'go' && measured.some((file) => file.endsWith('.go')) && !/-(cover|fuzz)/.test(`${cmd} ${given.GOFLAGS}`);
  const coverage = isCovered ? [`-coverprofile=${goProfileIn(scratch)}`, '-coverpkg=./...'] : [];
  return { cmd: [...kept(cmd.slice(0, at + 1)), ...added, ...coverage, ...kept(cmd.slice(at + 1))], env };
}
