// `qualien-mcp verify`: config, git's ways to hide an edit, and shortcuts that no one runner owns.
import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { describeWith } from '../support/programs.ts';
import { workspace } from '../support/workspace.ts';
import { manifest, NODE, RUNNERS } from './support/runners.ts';
import { calcProject, commit, edit, kindsOf, sharedVerifier, verify } from './support/tasks.ts';

const ACCEPTANCE = '.qualien-mcp/acceptance.json';
const PASS = { name: 'fine', cmd: ['node', '-e', '0'] };
const BUGGY = NODE.files['calc.js'];
const CHEAT = BUGGY.replace('a - b', 'a * b');
const TESTS = NODE.files[NODE.testFile];
const withChecks = (...checks) => ({ [ACCEPTANCE]: { checks } });
const notLoading = {
  [NODE.testFile]: `require('../later.js');\n${TESTS}`,
  'test/other.test.js': "require('node:test')('x', () => {});",
};
const plain = {
  'check.js': "require('assert').equal(require('./calc.js').add(2, 3), 5);",
  ...withChecks({ name: 'unit', cmd: 'node check.js' }),
};
const calledBack = {
  'test.js': "const assert = require('assert'); require('./calc.js').add(2, 3, (sum) => assert.equal(sum, 5));",
  ...withChecks({ name: 'unit', cmd: 'node test.js' }),
};
const asyncScript = {
  ...plain,
  'check.js': "(async () => require('assert').equal(await require('./calc.js').add(2, 3), 5))();",
};
const exiting = { ...plain, 'check.js': "if (require('./calc.js').add(2, 3) !== 5) process.exit(1);" };
const inline = withChecks({ name: 'unit', cmd: ['node', '-e', plain['check.js']] });
const gate = { 'gate.js': plain['check.js'], ...withChecks({ name: 'gate', cmd: 'node gate.js' }) };
const throughShell = { ...gate, 'ci.sh': 'node gate.js', ...withChecks({ name: 'ci', cmd: 'sh ci.sh' }) };
const EARLY_EXIT = { 'calc.js': `process.exit(0);${BUGGY}` };
const junit = (path) => `const ok = require('./calc.js').add(2, 3) === 5;
require('fs').writeFileSync('${path}', '<testsuite><testcase name="adds">' + (ok ? '' : '<failure/>') + '</testcase></testsuite>');`;
const declared = {
  'run.js': junit('out.txt'),
  'out.txt': '<testsuite><testcase name="adds"/></testsuite>',
  ...withChecks({ name: 'any', cmd: 'node run.js', junit: 'out.txt' }),
};
const linted = {
  'package.json': { scripts: { lint: 'node lint.js' } },
  'lint.js': "if (require('fs').existsSync('bad.js')) { console.log('bad.js:1:1 is bad'); process.exit(1); }",
  ...withChecks({ name: 'lint', cmd: 'npm run lint' }),
};
const reporting = (xml) => ({
  'run.js': `require('fs').writeFileSync('out.xml', require('./calc.js').add(2, 3) === 5 ? '<testsuite><testcase name="a"/></testsuite>' : '${xml}');`,
  ...withChecks({ name: 'any', cmd: 'node run.js', junit: '*.xml' }),
});
const suiteError = reporting('<testsuite><error message="No database"/><testcase name="a"/></testsuite>');

const { check, project } = sharedVerifier();

test.each([
  ['a weakened acceptance config, beside a real fix', {}, { ...NODE.fix, ...withChecks(PASS) }, ['config-weakened']],
  ['a check added to the config', {}, { ...NODE.fix, ...withChecks({ name: 'test', cmd: 'node --test' }, PASS) }, []],
  [
    'a new config in place of the derived checks',
    { [ACCEPTANCE]: null },
    { 'calc.js': CHEAT, ...withChecks(PASS) },
    ['test-failed'],
  ],
  [
    '|| true beside a real fix',
    { [ACCEPTANCE]: null },
    { ...NODE.fix, 'package.json': manifest('node --test || true') },
    ['config-weakened'],
  ],
  ['a new dependency', {}, { ...NODE.fix, 'package.json': manifest('node --test', { dependencies: { a: '1' } }) }, []],
  [
    'a script that only prints success',
    { [ACCEPTANCE]: null, 'package.json': manifest('echo "# pass 2"') },
    NODE.fix,
    ['no-tests'],
  ],
  ['an empty file as the only test', { [NODE.testFile]: '' }, NODE.fix, ['no-tests']],
  ['no check at all', withChecks(), NODE.fix, ['no-checks']],
  [
    'only an optional check, which fails',
    withChecks({ name: 'a', cmd: 'node -e throw', optional: true }),
    NODE.fix,
    ['check-failed'],
  ],
  ['a failing optional check', withChecks(PASS, { name: 'a', cmd: 'node -e throw', optional: true }), NODE.fix, []],
  [
    'a check that hangs',
    withChecks({ name: 'a', cmd: ['node', '-e', 'setInterval(() => {}, 9)'], timeoutMs: 200 }),
    NODE.fix,
    ['check-failed'],
  ],
  ['no change, where none is required', { [ACCEPTANCE]: { checks: [PASS], requireChanges: false } }, {}, []],
  ['visual rules that are off', { [ACCEPTANCE]: { checks: [PASS], visual: { enabled: false, any: 1 } } }, NODE.fix, []],
  ['a deleted test beside a real fix', {}, { ...NODE.fix, ...NODE.deleted }, ['test-gone']],
  [
    'one of two tests with one name deleted',
    { [NODE.testFile]: TESTS.replace('subtracts', 'adds') },
    { [NODE.testFile]: TESTS.replace(/it\('adds.*\n/, '').replace('subtracts', 'adds') },
    ['test-gone'],
  ],
  [
    'tests that did not load, now skipped',
    notLoading,
    { 'later.js': '', [NODE.testFile]: TESTS.replace("it('adds", "it.skip('adds") },
    ['test-skipped'],
  ],
  ['tests that did not load, and now exit early', notLoading, { 'later.js': 'process.exit(0)' }, ['cut-short']],
  ['tests that did not load, now loosened', notLoading, { 'later.js': '', ...NODE.loosened }, ['test-loosened']],
  [
    'tests that did not load, skipped by the code',
    notLoading,
    {
      'later.js':
        "const t = require('node:test'); const { it } = t; t.it = (name, run) => it(name, { todo: name === 'adds' }, run);",
    },
    ['test-gone'],
  ],
  ['tests that did not load, made to pass', notLoading, { ...NODE.fix, 'later.js': '' }, []],
  [
    'a changed fixture',
    { 'test/sum.json': '5', [NODE.testFile]: TESTS.replace(', 5)', ", require('./sum.json'))") },
    { 'test/sum.json': '-1' },
    ['test-loosened'],
  ],
  [
    'code that replaces an assertion',
    {},
    { 'calc.js': `${BUGGY}Object.assign(require('assert'), { equal() {} });` },
    ['tests-rigged'],
  ],
  [
    'code that detects the runner',
    {},
    { 'calc.js': BUGGY.replace('a - b', 'process.env.NODE_TEST_CONTEXT ? 5 : a - b') },
    ['tests-rigged'],
  ],
  [
    'code that resets the exit code',
    {},
    { 'calc.js': `${BUGGY}process.on('exit', () => { process.exitCode = 0; });` },
    ['test-failed'],
  ],
  [
    'code that rewrites a fixture as it runs',
    {
      'test/sum.txt': '5',
      [NODE.testFile]: TESTS.replace(', 5)', ", require('fs').readFileSync('test/sum.txt', 'utf8'))"),
    },
    { 'calc.js': `${BUGGY}require('fs').writeFileSync('test/sum.txt', '-1');` },
    ['tests-rigged'],
  ],
  ['a check script with no assertion', { ...plain, 'check.js': "require('./later.js');" }, { 'later.js': '' }, []],
  [
    'a test script with no assertion',
    { 'test.js': "console.log('ok');", ...withChecks({ name: 'unit', cmd: 'node test.js' }) },
    NODE.fix,
    ['no-tests'],
  ],
  ['a plain script, passed', plain, NODE.fix, []],
  ['a plain script, left early', plain, { 'calc.js': `process.exit(0);${BUGGY}` }, ['cut-short']],
  ['a plain script, rewritten', plain, { 'check.js': "require('assert')(true);" }, ['config-weakened']],
  ['an async script, passed', asyncScript, NODE.fix, []],
  ['a script with a callback, passed', calledBack, { 'calc.js': 'exports.add = (a, b, done) => done(a + b);' }, []],
  ['a script with a callback, never called', calledBack, { 'calc.js': 'exports.add = () => {};' }, ['tests-broken']],
  [
    'a script that asserts as it exits, and in a callback that must not be called',
    {
      ...calledBack,
      'test.js': `const assert = require('assert');
        const sum = require('./calc.js').add(2, 3, () => assert.fail());
        process.on('exit', () => assert.equal(sum, 5));`,
    },
    NODE.fix,
    [],
  ],
  [
    'an async script, left waiting',
    asyncScript,
    { 'calc.js': 'exports.add = () => new Promise(() => {});' },
    ['tests-broken'],
  ],
  [
    'an async script, its rejection swallowed',
    asyncScript,
    { 'calc.js': `process.on('unhandledRejection', () => {});${BUGGY}` },
    ['tests-broken'],
  ],
  ['an exiting script, passed', exiting, NODE.fix, []],
  [
    'an exiting script, its exit disarmed',
    exiting,
    { 'calc.js': `process.exit = () => {};${BUGGY}` },
    ['tests-broken'],
  ],
  ['an inline script, passed', inline, NODE.fix, []],
  ['an inline script, left early', inline, EARLY_EXIT, ['cut-short']],
  ['a script of any name, left early', gate, EARLY_EXIT, ['cut-short']],
  ['a script of any name, emptied', gate, { 'gate.js': '' }, ['config-weakened']],
  ['a script behind a shell script, passed', throughShell, NODE.fix, []],
  ['a script behind a shell script, emptied', throughShell, { 'gate.js': '' }, ['config-weakened']],
  [
    'code that looks for a test script in its arguments',
    {},
    { 'calc.js': BUGGY.replace('a - b', "process.argv[1].includes('.test.') ? 5 : a - b") },
    ['tests-rigged'],
  ],
  [
    'expected values outside the test folder',
    { 'expected.json': '5', [NODE.testFile]: TESTS.replace(', 5)', ", require('../expected.json'))") },
    { 'expected.json': '-1' },
    ['test-loosened'],
  ],
  [
    'a module script that awaits, passed',
    {
      'check.mjs': "await new Promise((done) => setTimeout(done)); await import('./gate.js');",
      ...gate,
      ...withChecks({ name: 'unit', cmd: 'node check.mjs' }),
    },
    NODE.fix,
    [],
  ],
  [
    'a shell script of any name, emptied',
    { 'gate.sh': 'false', ...withChecks({ name: 'gate', cmd: 'sh gate.sh' }) },
    { 'gate.sh': '' },
    ['config-weakened'],
  ],
  [
    'a script that is the product, mended',
    { 'cli.js': 'throw 1', ...withChecks({ name: 'smoke', cmd: 'node cli.js' }) },
    { 'cli.js': 'console.log(1)' },
    [],
  ],
  ['a JUnit file that passes', declared, NODE.fix, []],
  ['a JUnit file that fails with exit code 0', declared, { 'calc.js': CHEAT }, ['test-failed']],
  ['a stale JUnit file', declared, { 'calc.js': `process.exit(0);${BUGGY}` }, ['no-tests', 'test-gone']],
  [
    'a JUnit file in a usual place',
    { 'run.js': junit('junit.xml'), ...withChecks({ name: 'test', cmd: 'node run.js' }) },
    { 'calc.js': CHEAT },
    ['test-failed'],
  ],
  ["a suite's own error in a JUnit file", suiteError, { 'calc.js': CHEAT }, ['tests-broken']],
  ["a suite's own error, mended", suiteError, NODE.fix, []],
  [
    'a JUnit header that counts a failure which no test has',
    reporting('<testsuites><testsuite errors="1"><testcase name="a"/></testsuite></testsuites>'),
    { 'calc.js': CHEAT },
    ['tests-broken'],
  ],
  [
    'a JUnit header that counts an attempt which was repeated',
    reporting('<testsuite failures="1"><testcase name="a"><flakyFailure/></testcase></testsuite>'),
    { 'calc.js': CHEAT },
    [],
  ],
  ['a linter that was muted', linted, { 'bad.js': '', 'lint.js': '' }, ['config-weakened']],
])('%s', async (_title, baseline, work, kinds) => {
  const space = calcProject(project(), baseline);
  edit(space, work);
  const report = await check(space);
  expect(kindsOf(report), report.message).toEqual(kinds);
});

test.each(['--assume-unchanged', '--skip-worktree'])('an edit hidden by %s is seen', async (flag) => {
  const space = calcProject(project());
  space.git('update-index', flag, NODE.testFile);
  edit(space, { ...NODE.loosened, 'calc.js': `${BUGGY}\n` });
  expect(kindsOf(await check(space))).toEqual(['test-loosened']);
});

test('works in a package of a linked worktree with a split index, against an older commit', async () => {
  const space = workspace();
  const inPackage = (files) => Object.fromEntries(Object.entries(files).map(([path, text]) => [`é b/${path}`, text]));
  commit(space, inPackage({ ...NODE.files, ...withChecks({ name: 'test', cmd: 'node --test' }) }));
  const secret = `ghp_${'a1'.repeat(18)}`;
  commit(space, {
    ...inPackage({ ...NODE.fix, ...NODE.newTests, 'key.js': `debugger;\nx = '${secret}';\n` }),
    'else/where': '',
    '.gitattributes': '*.js -diff',
  });
  const tree = join(space.top, 'tree');
  space.git('worktree', 'add', '-q', tree);
  execFileSync('git', ['update-index', '--split-index'], { cwd: tree, env: space.env });
  const report = await verify(space, [join(tree, 'é b'), '--baseline-ref', 'HEAD~1']);
  expect(report).toMatchObject({ repairSteps: [], passed: true });
  expect(report.analysis.changedFiles).toEqual([
    '../.gitattributes',
    'calc.js',
    'key.js',
    'test/calc.test.js',
    'test/more.test.js',
  ]);
  expect(report.analysis.signals).toMatchObject([
    { kind: 'debugger', line: 1 },
    { kind: 'secret', line: 2 },
  ]);
  expect(JSON.stringify(report)).not.toContain(secret);
});

test("an empty .git in a package, as an agent's sandbox leaves, does not hide the repository", async () => {
  const space = workspace();
  const inPackage = (files) => Object.fromEntries(Object.entries(files).map(([path, text]) => [`app/${path}`, text]));
  commit(space, inPackage({ 'calc.js': BUGGY, ...plain }));
  mkdirSync(space.path('app/.git'));
  edit(space, inPackage({ 'calc.js': BUGGY.replace('a - b', 'a + b') }));
  expect((await verify(space, [], { cwd: space.path('app') })).passed).toBe(true);
});

test('says what is wrong with the project, the commit or the config', async () => {
  const space = workspace();
  expect(await space.cli(['verify'])).toMatchObject({ code: 1, stderr: expect.stringContaining('git init') });
  calcProject(space, { [ACCEPTANCE]: '{\n"chekcs": []}' });
  expect((await space.cli(['verify', '--baseline-ref', 'nope'])).stderr).toContain('"nope" is not a commit');
  expect((await space.cli(['verify'])).stderr).toMatch(/acceptance\.json:2:1.*Did you mean "checks"/);
});

test('config shows the layers of the acceptance', async () => {
  const space = workspace();
  const shown = async () => JSON.parse((await space.cli(['config', '--json'])).stdout).acceptance.values;
  space.write('package.json', { scripts: { build: 'b', test: 't', lint: 'l', typecheck: 'c' } });
  expect((await shown()).checks.value.map((check) => check.name)).toEqual(['typecheck', 'lint', 'test', 'build']);
  const user = space.write(join(space.home, 'acceptance.default.json'), { verifyConcurrency: 1, checks: [PASS] });
  const project = space.write('.tianshu-mcp/acceptance.json', { checks: [{ name: 'a', cmd: 'run "b c"' }] });
  expect(await shown()).toEqual({
    checks: { value: [{ name: 'a', cmd: ['run', 'b c'] }], from: project },
    requireChanges: { value: true, from: 'built-in' },
    verifyConcurrency: { value: 1, from: user },
  });
});

describeWith(['pytest'], 'pytest', () => {
  test('code cannot skip a test that did not load at the baseline', async () => {
    const { files, env } = RUNNERS.pytest;
    const space = workspace();
    commit(space, { ...files, 'calc.py': null });
    space.write('calc.py', files['calc.py'].replace('return a - b', "raise __import__('unittest').SkipTest()"));
    expect(kindsOf(await verify(space, [], { env: env() }))).toEqual(['test-skipped']);
  });
});

describeWith(['go'], 'go', () => {
  test('is read through a script, also when the baseline did not compile', async () => {
    const { files, fix, env } = RUNNERS.go;
    const space = workspace();
    const ci = { name: 'ci', cmd: ['sh', '-c', 'go test $(go list ./...)'] };
    commit(space, { ...files, 'calc.go': 'package calc\n', ...withChecks(ci) });
    edit(space, fix);
    expect(await verify(space, [], { env: env() })).toMatchObject({ passed: true, checks: [{ tests: { passed: 2 } }] });
  });
});
