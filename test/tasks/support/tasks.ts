import { spawnSync } from 'node:child_process';
import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { connect } from '../../support/clients.ts';
import { NO_DEFAULTS, ROOT, Workspace, workspace } from '../../support/workspace.ts';
import { NODE } from './runners.ts';

export function edit(space, files) {
  for (const [path, content] of Object.entries(files)) {
    if (content === null) rmSync(space.path(path), { force: true });
    else space.write(path, content);
  }
}

export function commit(space, files) {
  edit(space, files);
  space.git('init', '-q');
  space.git('add', '-A');
  space.git('commit', '-qm', 'baseline', '--allow-empty');
}

/** The report of `qualien-mcp verify`, once its exit code is seen to agree. */
export async function verify(space, args = [], options = {}) {
  const { code, stdout, stderr } = await space.cli(['verify', '--json', ...args], options);
  if (!stdout) throw new Error(stderr);
  const report = JSON.parse(stdout);
  if (code !== (report.passed ? 0 : 1)) throw new Error(`exit code ${code} for ${stdout}`);
  return report;
}

export const kindsOf = (report) => [...new Set(report.repairSteps.map((step) => step.kind))];

/** A profile for test/fixtures/agent.mjs, and the turns that it has been given so far. */
export function scriptedAgent(space, turns, { name = 'agent', ...fields } = {}) {
  const script = space.write(join(space.top, `${name}.json`), turns);
  const argsTemplate = [
    join(ROOT, 'test', 'fixtures', 'agent.mjs'),
    script,
    ...(fields.driver === 'acp' ? ['acp'] : []),
  ];
  return {
    profile: { command: process.execPath, ...fields, argsTemplate: [...argsTemplate, ...(fields.argsTemplate ?? [])] },
    turns: () => space.lines(`${script}.log`),
  };
}

/** A gateway whose config is in the home folder, so that the project holds nothing of ours. */
export async function tasksGateway(space, fields, options = {}) {
  if (fields) space.write(join(space.home, 'config.json'), { servers: { ...NO_DEFAULTS, tasks: fields } });
  const gateway = await connect(space, options);
  const tool = (name, args) => gateway.json(`tasks__${name}`, args, { timeout: 210_000 });
  // Proof runs the tests six more times, so a task needs it only where a test unsets `refactoring`.
  const start = async (args) =>
    (await tool('run_task', { task: 'Make add right', projectPath: space.project, refactoring: true, ...args })).taskId;
  const wait = (taskId) => tool('wait_task', { taskId, timeoutMs: 200_000 });
  return {
    ...gateway,
    tool,
    start,
    wait,
    finish: async (args) => wait(await start(args)),
    statusOf: async (taskId) => (await tool('query_task', { taskId })).status,
    refusal: (name, args) => gateway.failure(`tasks__${name}`, args),
  };
}

/** The node:test project, committed, with a check that spares the start of npm. */
export function calcProject(space, more = {}) {
  const checks = [{ name: 'test', cmd: 'node --test' }];
  commit(space, { ...NODE.files, '.qualien-mcp/acceptance.json': { checks }, ...more });
  return space;
}

/** Gives the project a real `node_modules` folder with one package of test/programs, and all that it needs. */
export function installPackage(space, from, name) {
  const { packages } = JSON.parse(readFileSync(join(from, '.package-lock.json'), 'utf8'));
  const needed = new Set([name]);
  for (const one of needed) {
    const own = Object.keys(packages).filter((path) => `${path}/`.startsWith(`node_modules/${one}/`));
    for (const { dependencies, optionalDependencies, peerDependencies } of own.map((path) => packages[path]))
      for (const next of Object.keys({ ...dependencies, ...optionalDependencies, ...peerDependencies }))
        if (packages[`node_modules/${next}`]) needed.add(next);
  }
  const target = space.path('node_modules');
  const copy = (flags) => {
    rmSync(target, { recursive: true, force: true });
    mkdirSync(target);
    return spawnSync('cp', [flags, '--parents', ...needed, '.bin', '.package-lock.json', target], { cwd: from }).status;
  };
  // Hard links spare the time, where both are on one disk.
  if (copy('-al') !== 0 && copy('-a') !== 0) throw new Error(`${from} could not be copied`);
}

/**
 * One gateway for a file's tests, which spares each the start of the program. `check` is `verify_task` on a workspace.
 * Those from `project` all lie in one place, so tests with the same baseline share its kept results.
 */
export function sharedVerifier() {
  const shared = new Workspace();
  const place = join(shared.top, 'work', 'project');
  let gateway;
  beforeAll(async () => {
    gateway = await tasksGateway(shared, { env: { PYTEST_DISABLE_PLUGIN_AUTOLOAD: '1' } });
  });
  afterAll(() => shared.dispose());
  return {
    shared,
    check: (space, terms = {}) => gateway.tool('verify_task', { projectPath: space.project, ...terms }),
    project() {
      mkdirSync(place, { recursive: true });
      onTestFinished(() => rmSync(place, { recursive: true, force: true }));
      return Object.assign(workspace(), { project: place });
    },
  };
}

/** The last part of each test's title. */
export const namesOf = (tests) => tests.map(({ title }) => title.split(/ > |::/).at(-1));
