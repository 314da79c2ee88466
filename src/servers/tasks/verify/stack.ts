// The checks of a project that has configured none.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { globSync } from 'tinyglobby';
import { namesIn, statOf } from '../../../core/files.ts';
import { asObject, type JsonObject } from '../../../core/objects.ts';
import { findProgram } from '../../../core/processes/environment.ts';
import type { CheckFields } from './acceptance-schema.ts';

/** A file of the project by its relative path; undefined if there is none. */
export type ReadFile = (name: string) => string | undefined;

const PYTHON_FILES = ['pyproject.toml', 'pytest.ini', 'setup.cfg', 'setup.py', 'tox.ini', 'conftest.py'];
const NPM_FILES = ['package.json', 'tsconfig.json', 'pnpm-workspace.yaml'];
const LINTER_FILES = ['mypy.ini', '.mypy.ini', 'ruff.toml', '.ruff.toml'];
export const STACK_FILES = [...NPM_FILES, 'go.mod', 'Cargo.toml', ...PYTHON_FILES, ...LINTER_FILES];

/** For a project that has TypeScript, and no script that runs it. */
export const OUR_TSC = ['node', 'node_modules/typescript/bin/tsc', '--noEmit'];

const MYPY_SECTION = /^\[(tool\.)?mypy\].*(\r?\n(?!\[).*)*/m;

/** Empty when the text is no JSON, which the package's own checks then report. */
export function manifestIn(text: string | undefined): JsonObject {
  try {
    return asObject(JSON.parse(text?.trim() ?? ''));
  } catch {
    return {};
  }
}

function somePackageHas(project: string, script: string): boolean {
  const find = (pattern: string): string[] =>
    globSync(pattern, { cwd: project, ignore: '**/node_modules/**', deep: 6 });
  const hasScript = (file: string): boolean => {
    const text = asObject(manifestIn(readFileSync(join(project, file), 'utf8')).scripts)[script];
    return typeof text === 'string' && !text.includes('no test specified');
  };
  // Taking the script out must not take the check away.
  return find('*/**/package.json').some(hasScript) || (script === 'test' && find('*/**/*.{test,spec}.*').length > 0);
}

function npmChecks(project: string, read: ReadFile): CheckFields[] {
  const manifest = manifestIn(read('package.json'));
  const scripts = asObject(manifest.scripts);
  // Under Plug'n'Play only Yarn can find a package.
  const manager = statOf(join(project, '.pnp.cjs')) ? 'yarn' : 'npm';
  const has = (name: string): boolean => typeof scripts[name] === 'string';
  const run = (name: string, ...spellings: string[]): CheckFields[] => {
    const script = [name, ...spellings].find(has);
    return script ? [{ name, cmd: [manager, 'run', script] }] : [];
  };
  const typecheck = run('typecheck', 'type-check', 'check-types');
  if (typecheck.length === 0 && read('tsconfig.json') && statOf(join(project, 'node_modules', 'typescript'))) {
    typecheck.push({ name: 'typecheck', cmd: OUR_TSC });
  }
  const isPlaceholder = /no test specified/.test(String(scripts.test));
  if (has('test') && !isPlaceholder)
    return [...typecheck, ...run('lint'), { name: 'test', cmd: [manager, 'test'] }, ...run('build')];
  const inEachPackage = (name: string): CheckFields[] => {
    const isWorkspace = manifest.workspaces || read('pnpm-workspace.yaml') !== undefined;
    if (!isWorkspace || !somePackageHas(project, name)) return [];
    if (/^packages:/m.test(read('pnpm-workspace.yaml') ?? ''))
      return [{ name, cmd: ['pnpm', 'run', '--recursive', '--if-present', name] }];
    return manifest.workspaces && manager === 'npm'
      ? [{ name, cmd: ['npm', 'run', name, '--workspaces', '--if-present'] }]
      : [];
  };
  return [
    ...typecheck,
    ...run('lint'),
    ...inEachPackage('test'),
    ...(has('build') ? run('build') : inEachPackage('build')),
  ];
}

function hasPythonTests(project: string): boolean {
  return ['.', 'tests', 'test']
    .flatMap((name) => namesIn(join(project, name)))
    .some((name) => /^test_.*\.py$|_test\.py$/.test(name));
}

function pythonChecks(project: string, read: ReadFile): CheckFields[] {
  if (!PYTHON_FILES.some((name) => read(name) !== undefined) && !hasPythonTests(project)) return [];
  const python = ['.venv', 'venv']
    .flatMap((folder) => [`${folder}/bin/python`, `${folder}/Scripts/python.exe`])
    .find((path) => statOf(join(project, path)));
  const run = (...args: string[]): string[] => [
    // On Windows `python3` is usually a stub that opens the Store.
    python ?? (process.platform !== 'win32' && findProgram('python3') ? 'python3' : 'python'),
    '-m',
    ...args,
  ];
  const uses = (tool: string, ...files: string[]): boolean =>
    files.some((name) => read(name) !== undefined) || Boolean(read('pyproject.toml')?.includes(`[tool.${tool}`));
  const mypy = ['mypy.ini', '.mypy.ini', 'pyproject.toml', 'setup.cfg']
    .map((name) => MYPY_SECTION.exec(read(name) ?? '')?.[0])
    .find(Boolean);
  // An argument would replace the files that the settings name.
  const targets = /^\s*(files|packages|modules)\s*[=:]/m.test(mypy ?? '') ? [] : ['.'];
  return [
    ...(mypy || uses('mypy', 'mypy.ini') ? [{ name: 'typecheck', cmd: run('mypy', ...targets) }] : []),
    ...(uses('ruff', 'ruff.toml', '.ruff.toml') ? [{ name: 'lint', cmd: run('ruff', 'check', '--no-fix', '.') }] : []),
    { name: 'test', cmd: run('pytest') },
  ];
}

const GO_CHECKS: CheckFields[] = [
  { name: 'lint', cmd: ['go', 'vet', './...'] },
  { name: 'test', cmd: ['go', 'test', './...'] },
  // With no output named, a lone main package would leave its program in the project.
  { name: 'build', cmd: ['go', 'build', '-o', process.platform === 'win32' ? 'NUL' : '/dev/null', './...'] },
];

const CARGO_CHECKS: CheckFields[] = [
  { name: 'test', cmd: ['cargo', 'test', '--workspace'] },
  { name: 'build', cmd: ['cargo', 'build', '--workspace'] },
];

export function derivedChecks(project: string, read: ReadFile): CheckFields[] {
  const stacks = Object.entries({
    npm: npmChecks(project, read),
    python: pythonChecks(project, read),
    go: read('go.mod') === undefined ? [] : GO_CHECKS,
    cargo: read('Cargo.toml') === undefined ? [] : CARGO_CHECKS,
  }).filter(([, checks]) => checks.length > 0);
  return stacks.flatMap(([stack, checks], index) =>
    checks.map((check) => (index === 0 ? check : { ...check, name: `${stack} ${check.name}` })),
  );
}
