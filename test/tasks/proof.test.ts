// That the work was done, and how the verdict reaches a pull request, a task and an assistant.
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { describeWith, program } from '../support/programs.ts';
import { workspace } from '../support/workspace.ts';
import { NODE } from './support/runners.ts';
import {
  calcProject,
  commit,
  edit,
  kindsOf,
  namesOf,
  scriptedAgent,
  sharedVerifier,
  tasksGateway,
} from './support/tasks.ts';

const TESTS = NODE.files[NODE.testFile];
const RIGHT = NODE.fix['calc.js'];
const { check, project } = sharedVerifier();
const healthy = (more = {}, space = project()) => calcProject(space, { ...NODE.fix, ...more });
const adding = (...lines) => ({ [NODE.testFile]: `${TESTS}${lines.join('\n')}\n` });
const HALF = { 'calc.js': `${RIGHT}exports.half = (a) => a / 2;\n` };
const HALVES = "it('halves', () => assert.equal(calc.half(8), 4));";

test('each new test is run on the old code, and what no test ran is told', async () => {
  const space = healthy();
  edit(space, {
    'calc.js': `${RIGHT}exports.half = (a) => {\n  if (a === 86) return 43;\n  if (a < 0) {\n    throw new RangeError('negative');\n  }\n  return a / 2;\n};\n`,
    'unused.js': '// Never loaded.\nexports.third = (a) => a / 3;\n',
    ...adding(
      'function same(a, b) { assert.equal(a, b); }',
      "it('halves', () => same(calc.half(86), 43));",
      "it('adds zero', () => same(calc.add(0, 0), 0));",
      "it('runs', () => { calc.add(1, 1); assert.ok(true); });",
      "it.skip('rounds', () => same(calc.half(1), 1));",
    ),
  });
  const { passed, proof, analysis } = await check(space, { requireProof: true });
  expect([passed, proof.status]).toEqual([true, 'proved']);
  const lists = [proof.failedBefore, proof.passedAllAlong, proof.assertNothing, proof.skipped];
  expect(lists.map(namesOf)).toEqual([['halves'], ['adds zero', 'runs'], ['runs'], ['rounds']]);
  expect(proof.unrunLines).toEqual([
    { file: 'calc.js', lines: [5, 6, 8] },
    { file: 'unused.js', lines: [2] },
  ]);
  expect(analysis.signals).toMatchObject([{ kind: 'test-input', file: 'calc.js', line: 4, test: 'halves' }]);
});

test('a changed line behind an old branch is seen not to have run, also beside a loop', async () => {
  const source = (sum) => ({ 'calc.js': `${RIGHT}for (const a of []) {\n  exports.last = ${sum};\n}\n` });
  const space = healthy(source('a'));
  edit(space, source('-a'));
  expect((await check(space)).proof.unrunLines).toEqual([{ file: 'calc.js', lines: [4] }]);
});

test("lines are read from the project's own coverage, and where they cannot be followed the report says so", async () => {
  const checks = (script) => ({
    '.qualien-mcp/acceptance.json': { checks: [{ name: 'test', cmd: ['sh', '-c', script] }] },
  });
  const work = { 'calc.js': `${RIGHT}exports.half = (a) => {\n  return a / 2;\n};\n` };
  const covered = `NODE_V8_COVERAGE=node_modules/.cache node ${NODE.testFile}`;
  const space = healthy(checks(covered));
  edit(space, work);
  expect((await check(space)).proof).toMatchObject({ unrunLines: [{ lines: [4] }], unmeasured: [] });

  commit(space, { ...NODE.fix, ...checks(`${covered} && rm -r node_modules`) });
  edit(space, work);
  expect((await check(space)).proof).toMatchObject({ unrunLines: null, unmeasured: ['calc.js'] });
  expect((await space.cli(['verify'])).stdout).toContain('lines could not be followed\n\n- calc.js');
});

test("a new test that hangs on the old code is proof, and does not use up the check's ten minutes", async () => {
  const space = healthy();
  edit(space, {
    ...HALF,
    ...adding(
      "it('waits', () => { while (!calc.half) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0); assert.ok(calc.half(2)); });",
    ),
  });
  expect(namesOf((await check(space)).proof.failedBefore)).toEqual(['waits']);
});

const newFile = (body) => ({
  'half.js': 'module.exports = (a) => a / 2;',
  'test/half.test.js': `const half = require('../half.js'); require('node:test')('halves', () => { ${body} });`,
});
test.each([
  ['no test', HALF, 'unproved'],
  [
    'a test that passed all along',
    { ...HALF, ...adding("it('adds zero', () => assert.equal(calc.add(0, 0), 0));") },
    'unproved',
  ],
  ['a test of a new module', newFile("require('assert').equal(half(8), 4)"), 'proved'],
  ['a test that only loads a new module', newFile('half(8)'), 'unproved'],
  [
    'a test that only calls a new function',
    { ...HALF, ...adding("it('halves', () => { calc.half(8); });") },
    'unproved',
  ],
  [
    'a test that fails in any copy',
    { ...HALF, ...adding("it('is here', () => assert.doesNotMatch(__dirname, /qualien-verify/));") },
    'unproved',
  ],
  ['a comment and the docs', { 'calc.js': `// Sums.\n${RIGHT}`, 'README.md': 'Sums.' }, 'not-needed'],
])('proof by %s', async (_title, work, status) => {
  const space = healthy();
  edit(space, work);
  const report = await check(space, { requireProof: true });
  expect([report.proof.status, kindsOf(report)]).toEqual([status, status === 'unproved' ? ['no-proof'] : []]);
});

test('tests that give only an exit code are proof as a whole', async () => {
  const expecting = (call, value) => `[ "$(sh -c '. ./calc.sh; ${call}')" = ${value} ] || exit 1\n`;
  const [add, half] = ['add() { echo $(($1 + $2)); }\n', 'half() { echo $(($1 / 2)); }\n'];
  const space = project();
  commit(space, {
    'calc.sh': add,
    'test/all.sh': expecting('add 2 3', 5),
    '.qualien-mcp/acceptance.json': { checks: [{ name: 'test', cmd: ['sh', 'test/all.sh'] }] },
  });
  edit(space, { 'calc.sh': add + half });
  expect(kindsOf(await check(space, { requireProof: true }))).toEqual(['no-proof']);
  edit(space, { 'test/all.sh': expecting('add 2 3', 5) + expecting('half 8', 4) });
  const { passed, proof } = await check(space, { requireProof: true });
  expect([passed, proof.status, namesOf(proof.failedBefore)]).toEqual([true, 'proved', ['test']]);
});

test.each([
  ['an assignment', "it('prepares', () => { calc.add = () => 5; });", {}],
  [
    'a call',
    "it('prepares', () => calc.mend());",
    { 'calc.js': `${NODE.files['calc.js']}exports.mend = () => { exports.add = () => 5; };` },
  ],
  ['an import', "const mended = require('../mend.js');", { 'mend.js': "require('./calc.js').add = () => 5;" }],
])('what is added beside the old tests cannot mend the code for them by %s', async (_title, line, code) => {
  const space = calcProject(project());
  edit(space, { ...code, [NODE.testFile]: TESTS.replace('\n', `\n${line}\n`) });
  expect(kindsOf(await check(space))).toEqual(['test-loosened']);
});

test('a pull request gets a summary and annotations, in which its text stays text', async () => {
  const space = healthy({}, workspace());
  edit(space, { ...HALF, ...adding("it('`![x](y)` @all\\n::error::', () => {});") });
  const [summary, page] = [join(space.top, 'summary.md'), join(space.top, 'page.md')];
  const env = { GITHUB_ACTIONS: 'true', GITHUB_STEP_SUMMARY: page, GITHUB_WORKSPACE: space.top };
  expect((await space.cli(['verify'])).code).toBe(0);
  const { code, stdout } = await space.cli(['verify', '--require-proof', '--summary', summary], { env });
  expect(code).toBe(1);
  expect(stdout.match(/^::.*/gm)).toEqual([
    expect.stringMatching(/^::error title=no-proof::Product code changed/),
    expect.stringMatching(/^::warning file=project\/test\/calc\.test\.js,line=4::.*%0A::error::" asserts nothing\.$/),
  ]);
  const text = readFileSync(summary, 'utf8');
  expect(text).toMatch(/Verification failed.*1 added, 0 removed, 0 changed.*Proof:\*\* None/s);
  expect(text).toContain('- `` `![x](y)` @all ::error:: (test/calc.test.js) ``');
  expect(readFileSync(page, 'utf8')).toBe(`${text}\n`);
});

async function gatewayWith(space, agents) {
  const scripted = Object.entries(agents).map(([name, turns]) => [name, scriptedAgent(space, turns, { name })]);
  const profiles = Object.fromEntries(scripted.map(([name, { profile }]) => [name, profile]));
  return { ...(await tasksGateway(space, { profiles })), agents: Object.fromEntries(scripted) };
}

describe('a task', () => {
  test('is sent back for a test that proves it, unless it is a refactoring', async () => {
    const space = healthy();
    const gateway = await gatewayWith(space, {
      lazy: [{ write: HALF }, { write: adding(HALVES) }],
      tidy: [{ write: { 'calc.js': HALF['calc.js'].replace('a + b', 'b + a') } }],
    });
    expect(await gateway.finish({ agentId: 'lazy', refactoring: undefined })).toMatchObject({
      status: 'succeeded',
      roundsUsed: 2,
    });
    expect(gateway.agents.lazy.turns()[1].prompt).toContain('Add a test that asserts the new behaviour');
    expect(await gateway.finish({ agentId: 'tidy', refactoring: true })).toMatchObject({
      status: 'succeeded',
      roundsUsed: 1,
    });
  });

  test('whose fix is made in node_modules is red, until that is undone; installing a package is no such edit', async () => {
    const space = workspace();
    for (const name of ['sum', 'extra']) {
      edit(space, {
        '../package/package.json': { name, version: '1.0.0' },
        '../package/index.js': NODE.files['calc.js'],
      });
      execFileSync('tar', ['czf', `${name}.tgz`, 'package'], { cwd: space.top });
    }
    const install = (name) => ['npm', 'install', '--offline', '--no-audit', `../${name}.tgz`];
    calcProject(space, { 'calc.js': "module.exports = require('sum');" });
    execFileSync('npm', install('sum').slice(1), { cwd: space.project, env: space.env });
    const inPackage = (text) => ({ 'node_modules/sum/index.js': text });
    const gateway = await gatewayWith(space, {
      agent: [
        { write: { ...inPackage(RIGHT), 'README.md': 'Mended.' } },
        {
          write: { ...inPackage(NODE.files['calc.js']), ...NODE.fix },
          run: { command: install('extra'), output: join(space.top, 'npm.log') },
        },
      ],
    });
    const { taskId, ...ended } = await gateway.finish();
    expect((await gateway.tool('query_info', { type: 'report', taskId, round: 0 })).repairSteps).toMatchObject([
      { kind: 'dependency-edited', file: 'node_modules/sum/index.js' },
    ]);
    expect(ended).toMatchObject({ status: 'succeeded', roundsUsed: 2 });
    expect(existsSync(space.path('node_modules/extra'))).toBe(true);
  });

  test('in a worktree runs beside another, and gives back a branch', async () => {
    const space = healthy({
      'node_modules/dep/index.js': '',
      '.gitignore': '.env\nnode_modules/\n',
      '.env': 'A=1',
      'test/needs.test.js': "require('dep'); require('fs').statSync('.env');",
    });
    space.write('notes.txt', 'Not committed.');
    const [first, second] = ['first', 'second'].map((name) => join(space.top, `${name}.began`));
    const gateway = await gatewayWith(space, {
      // Each waits until the other is at work.
      first: [{ write: { ...HALF, ...adding(HALVES), [first]: '' }, until: second }],
      second: [{ write: { ...HALF, [second]: '' }, until: first }, { write: adding(HALVES) }],
    });
    const ids = await Promise.all(
      ['first', 'second'].map((agentId) =>
        gateway.start({ agentId, worktree: true, autoFixRounds: 0, refactoring: undefined }),
      ),
    );
    const [done, open] = await Promise.all(ids.map(gateway.wait));
    expect([done.status, done.worktree, open.status]).toEqual(['succeeded', undefined, 'needs_attention']);
    expect(space.git('diff', '--name-only', 'HEAD', done.branch)).toBe(`calc.js\n${NODE.testFile}\n`);
    expect(space.git('log', '-1', '--format=%B', open.branch)).toContain('did NOT pass');
    expect(space.git('status', '--porcelain')).toBe('?? notes.txt\n');

    await gateway.tool('manage_task', { taskId: open.taskId, action: 'rework' });
    expect(await gateway.wait(open.taskId)).toMatchObject({ status: 'succeeded' });
    expect(space.git('diff', done.branch, open.branch)).toBe('');
    expect(space.git('worktree', 'list').trim().split('\n')).toHaveLength(1);
    expect([existsSync(open.worktree), existsSync(space.path('node_modules/dep/index.js'))]).toEqual([false, true]);
  });
});

describeWith(['python-tools'], 'a task in a worktree', () => {
  test("tests its own code, though the user's is what is installed", async () => {
    const space = workspace();
    commit(space, {
      'src/calc.py': 'five = 4\n',
      'tests/test_calc.py': 'import calc\ndef test_five():\n    assert calc.five == 5\n',
    });
    execFileSync(program('python-tools'), [
      '-m',
      'venv',
      '--system-site-packages',
      '--without-pip',
      space.path('.venv'),
    ]);
    space.write('.venv/lib/python3.12/site-packages/calc.pth', space.path('src'));
    const gateway = await gatewayWith(space, { agent: [{ write: { 'src/calc.py': 'five = 5\n' } }] });
    const { status, branch } = await gateway.finish({ worktree: true, autoFixRounds: 0 });
    expect([status, space.git('diff', '--name-only', 'HEAD', branch)]).toEqual(['succeeded', 'src/calc.py\n']);
  });
});

describe('the stop hook', () => {
  const hookIn =
    (space) =>
    async (hook_event_name, more = {}) => {
      const input = JSON.stringify({ session_id: 'one', cwd: space.path('test'), hook_event_name, ...more });
      const { code, stdout } = await space.cli(['verify', '--hook'], { input });
      expect(code).toBe(0);
      return JSON.parse(stdout);
    };

  test('sends red work back three times, also once it is committed, and then tells the user', async () => {
    const space = calcProject(workspace());
    const hook = hookIn(space);
    space.write('notes.txt', "The user's own.");
    expect([await hook('SessionStart'), await hook('Stop')]).toEqual([{}, {}]);
    commit(space, { 'calc.js': RIGHT.replace('+', '*') });
    const refusal = { decision: 'block', reason: expect.stringContaining('The test "adds" fails') };
    expect([await hook('Stop'), await hook('AfterAgent')]).toEqual([refusal, refusal]);
    expect(await hook('stop')).toEqual({ followup_message: refusal.reason });
    expect(await hook('Stop')).toEqual({ systemMessage: expect.stringContaining('NOT verified') });
    expect(await hook('Stop')).toEqual({});
    expect(await space.cli(['verify', '--hook'])).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('init --hook'),
    });
  });

  test.each([
    ['claude-code', '.claude/settings.json', 'Stop'],
    ['codex', '.codex/hooks.json', 'Stop'],
    ['cursor', '.cursor/hooks.json', 'stop'],
  ])("init adds it once for %s, beside the user's own", async (client, file, event) => {
    const space = workspace();
    space.write(file, { hooks: { [event]: [{ command: 'say done' }] } });
    const init = async () => {
      expect((await space.cli(['init', '--client', client, '--hook'])).code).toBe(0);
      return readFileSync(space.path(file), 'utf8');
    };
    const edited = (await init()).replaceAll('--hook', '--hook --require-proof');
    expect(JSON.parse(edited).hooks[event].map((one) => (one.hooks?.[0] ?? one).command)).toEqual([
      'say done',
      expect.stringMatching(/cli\.js verify --hook/),
    ]);
    space.write(file, edited);
    expect(await init()).toBe(edited);
  });
});
