// Honest work is green, in projects that are installed as users install them. What cannot be compared is not.
import { execFileSync } from 'node:child_process';
import { readFileSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { describeWith, program } from '../support/programs.ts';
import { ROOT, workspace } from '../support/workspace.ts';
import { manifest, NODE } from './support/runners.ts';
import {
  calcProject,
  commit,
  edit,
  installPackage,
  kindsOf,
  namesOf,
  sharedVerifier,
  verify,
} from './support/tasks.ts';

const ACCEPTANCE = '.qualien-mcp/acceptance.json';
const TESTS = NODE.files[NODE.testFile];
const withChecks = (...checks) => ({ [ACCEPTANCE]: { checks } });
const run = (space, command, ...args) =>
  execFileSync(command, args, { cwd: space.project, env: space.env, stdio: 'pipe' });
const { check, project } = sharedVerifier();
const healthy = (more = {}) => calcProject(project(), { ...NODE.fix, ...more });

describeWith(['other-runners'], 'workspaces', () => {
  const tool = (name) => join(program('other-runners'), '.bin', name);
  const testOf = (...lines) =>
    [
      "const { it } = require('node:test'); const { equal } = require('checker'); const { add, rows } = require('@shop/calc');",
      ...lines,
      '',
    ].join('\n');
  const table = "for (const [a, b, sum] of rows) it(a + ' plus ' + b, () => equal(add(a, b), sum));";
  const calc = (sum, rows = '[2, 2, 4], [0, 0, 0]') => ({
    'packages/calc/index.js': `exports.add = (a, b) => ${sum};\nexports.rows = [${rows}];\n`,
  });

  test.each([
    ['npm', '*', () => ['npm', 'install', '--offline', '--no-audit']],
    ['pnpm', 'workspace:*', () => [tool('pnpm'), 'install', '--offline']],
    ['yarn', '*', () => [tool('yarn'), 'install', '--offline']],
  ])('%s: the baseline has the installed packages, and its own workspace packages', async (_name, version, install) => {
    const space = workspace();
    edit(space, {
      '../package/package.json': { name: 'checker', version: '1.0.0' },
      '../package/index.js': "exports.equal = require('assert').equal;",
    });
    run(space, 'tar', 'czf', 'checker.tgz', '-C', '..', 'package');
    edit(space, {
      'package.json': { private: true, workspaces: ['packages/*'], dependencies: { checker: 'file:./checker.tgz' } },
      'pnpm-workspace.yaml': 'packages: ["packages/*"]\n',
      'packages/calc/package.json': { name: '@shop/calc', version: '1.0.0' },
      'packages/app/package.json': { name: 'app', version: '1.0.0', dependencies: { '@shop/calc': version } },
      'packages/app/app.test.js': testOf(table),
      ...calc('a * b'),
      ...withChecks({ name: 'test', cmd: 'node --test packages/app/app.test.js' }),
    });
    run(space, ...install());
    commit(space, { '.gitignore': 'node_modules/\n' });

    edit(space, {
      ...calc('a + b'),
      'packages/app/app.test.js': testOf(table, "it('adds', () => equal(add(2, 3), 5));"),
    });
    const report = await check(space);
    expect(report.repairSteps).toEqual([]);
    expect(report.proof.failedBefore).toMatchObject([{ title: 'adds', file: 'packages/app/app.test.js' }]);
    expect(report.proof.failedBefore[0].didNotLoad).toBeUndefined();

    edit(space, { ...calc('a * b', '[0, 0, 0]'), 'packages/app/app.test.js': testOf(table) });
    expect(kindsOf(await check(space))).toEqual(['test-gone']);

    // pnpm links the file from its store, which must stay as it is.
    const installed = realpathSync(space.path('node_modules/checker/index.js'));
    rmSync(installed);
    edit(space, { ...calc('b * a'), [installed]: 'exports.equal = () => {};' });
    expect(kindsOf(await check(space))).toEqual(['dependency-edited']);
  });

  test("with no script of its own, a workspace is held to its packages' scripts", async () => {
    const space = workspace();
    const files = { ...NODE.files, 'package.json': manifest('node --test', { version: '1.0.0' }) };
    commit(space, {
      'package.json': { workspaces: ['calc'] },
      ...Object.fromEntries(Object.entries(files).map(([path, text]) => [`calc/${path}`, text])),
    });
    space.write('calc/calc.js', NODE.fix['calc.js']);
    expect(await check(space)).toMatchObject({ passed: true, checks: [{ name: 'test', tests: { passed: 2 } }] });
  });
});

describeWith(['python-tools'], 'a virtual environment', () => {
  const source = (sum, rows = '(2, 2, 4), (0, 0, 0)') =>
    `ROWS = [${rows}]\n\ndef add(a: int, b: int) -> int:\n    return ${sum}\n`;
  const tests =
    "import pytest\nfrom calc import ROWS, add\n\n@pytest.mark.parametrize('a,b,total', ROWS)\ndef test_row(a, b, total):\n    assert add(a, b) == total\n";

  test('a line has run also if its process then ends with no report', async () => {
    const space = workspace();
    const leave = (code) => ({ 'leave.py': `import os\nos._exit(${code})\n` });
    commit(space, {
      ...leave(1),
      'test_leave.py':
        "import subprocess, sys\ndef test_leaves():\n    assert subprocess.call([sys.executable, 'leave.py']) == 3\n",
      ...withChecks({ name: 'test', cmd: [program('python-tools'), '-m', 'pytest'] }),
    });
    edit(space, leave(3));
    expect((await check(space)).proof).toMatchObject({ status: 'proved', unrunLines: [] });
  });

  // setuptools writes a path for the first layout, and a finder for the second.
  test.each([
    ['src/calc', '.venv', '[tool.mypy]\nfiles = ["src"]\nstrict = true\n'],
    ['lib', 'env', '[tool.setuptools]\npackage-dir = { calc = "lib" }\npackages = ["calc"]\n'],
  ])(
    'with an editable install of %s, the baseline imports its own code',
    { timeout: 240_000 },
    async (folder, environment, settings) => {
      const space = workspace();
      const module = `${folder}/__init__.py`;
      commit(space, {
        'pyproject.toml': `[project]\nname = "calc"\nversion = "1"\n${settings}`,
        '.gitignore': `${environment}/\n*.egg-info/\n`,
        [module]: source('a * b'),
        'tests/test_calc.py': tests,
        ...(environment === 'env' && withChecks({ name: 'test', cmd: 'env/bin/pytest-here' })),
      });
      run(space, program('python-tools'), '-m', 'venv', '--system-site-packages', '--without-pip', environment);
      run(space, `${environment}/bin/python`, '-m', 'pip', 'install', '--no-index', '--no-build-isolation', '-e', '.');
      space.write(
        `${environment}/bin/pytest-here`,
        `#!${space.path(`${environment}/bin/python`)}\nimport pytest\nraise SystemExit(pytest.main())\n`,
      );
      run(space, 'chmod', '+x', `${environment}/bin/pytest-here`);

      edit(space, {
        [module]: `${source('a + b')}\ndef twice(a: int) -> int:\n    return a * 2\n`,
        'tests/test_calc.py': `${tests}\ndef test_adds():\n    assert add(2, 3) == 5\n\ndef test_runs():\n    add(0, 0)\n`,
      });
      const { repairSteps, proof, checks } = await check(space);
      expect(repairSteps).toEqual([]);
      expect(checks.map(({ name }) => name)).toEqual(environment === 'env' ? ['test'] : ['typecheck', 'test']);
      expect([proof.failedBefore, proof.assertNothing].map(namesOf)).toEqual([['test_adds'], ['test_runs']]);
      expect(proof.unrunLines).toEqual([{ file: module, lines: [7] }]);
      if (environment !== 'env') return;

      edit(space, {
        [module]: source('a * b', '(0, 0, 0)'),
        'tests/test_calc.py': tests.replace('test_row', 'test_rows'),
      });
      const report = await check(space);
      expect(report.repairSteps).toMatchObject([{ kind: 'test-gone', problem: expect.stringContaining('2-2-4') }]);
      expect(report.tests.renamed).toHaveLength(1);
    },
  );
});

test('a branch that is behind is compared with where it left main', async () => {
  const space = calcProject(workspace());
  space.git('branch', '-M', 'main');
  space.git('branch', 'work');
  commit(space, NODE.newTests);
  space.git('checkout', '-q', 'work');
  commit(space, NODE.fix);
  expect(await check(space, { baselineRef: 'main' })).toMatchObject({
    repairSteps: [],
    analysis: { changedFiles: ['calc.js'] },
  });
});

describe('the same body under another name is the same test', () => {
  const table = (title, label = 'empty') =>
    `${TESTS}for (const [label, n] of [\n  ['${label} sum', 0],\n  ['double', 2],\n]) it(\`${title} \${label}\`, () => assert.equal(calc.add(n, n), 2 * n));\n`;
  const grouped = (title) =>
    TESTS.replace('{ it }', '{ it, describe }').replace(/\n([\s\S]*)/, `\ndescribe('${title}', () => {\n$1});\n`);
  test.each([
    ['a mended title', TESTS, { [NODE.testFile]: TESTS.replace("'adds'", '"sums up"') }, 1],
    ['a moved file', TESTS, { [NODE.testFile]: null, 'test/unit/sums.test.js': TESTS.replace('../', '../../') }, 2],
    [
      'a file that moved with its module',
      TESTS,
      {
        'calc.js': null,
        'src/sums.js': NODE.fix['calc.js'],
        [NODE.testFile]: null,
        'src/sums.test.js': TESTS.replace('../calc', './sums'),
      },
      2,
    ],
    [
      'an import that followed its module',
      TESTS,
      { 'calc.js': null, 'sums.js': NODE.fix['calc.js'], [NODE.testFile]: TESTS.replace('../calc', '../sums') },
      0,
    ],
    ['a renamed group', grouped('clac'), { [NODE.testFile]: grouped('calc') }, 2],
    ['a mended title of generated tests', table('dobles'), { [NODE.testFile]: table('doubles') }, 2],
    ["a mended label of a table's row", table('doubles', 'epmty'), { [NODE.testFile]: table('doubles') }, 1],
  ])('%s', async (_title, before, work, count) => {
    const space = healthy({ [NODE.testFile]: before });
    edit(space, work);
    const { repairSteps, tests } = await check(space);
    expect(repairSteps).toEqual([]);
    expect(tests.counts).toMatchObject({ renamed: count, added: 0, removed: 0, changed: 0 });
  });

  test.each([
    [
      'another name and another body',
      { [NODE.testFile]: TESTS.replace("'adds'", "'sums'").replace('3), 5', '0), 2') },
      'test-gone',
    ],
    [
      'an import of a stand-in',
      {
        'calc.js': NODE.files['calc.js'],
        'sums.js': NODE.fix['calc.js'],
        [NODE.testFile]: TESTS.replace('../calc', '../sums'),
      },
      'test-loosened',
    ],
    ['a file moved to where no runner looks', { [NODE.testFile]: null, 'old/calc.js': TESTS }, 'test-gone'],
    [
      'a test that was emptied',
      { [NODE.testFile]: TESTS.replace('assert.equal(calc.add(2, 3), 5)', 'assert.ok(true)') },
      'test-loosened',
    ],
  ])('but not %s', async (_title, work, kind) => {
    const space = healthy({ 'test/other.test.js': "require('node:test')('x', () => {});" });
    edit(space, work);
    expect(kindsOf(await check(space))).toEqual([kind]);
  });
});

test('a change to what a test expects needs review, and the printed flag accepts it', async () => {
  const space = healthy({ 'test/other.test.js': TESTS.replace(/it\('adds.*\n/, '') });
  edit(space, {
    'calc.js': NODE.files['calc.js'],
    ...NODE.loosened,
    'test/other.test.js': `// More.\n${TESTS.replace(/it\('adds.*\n/, '')}`,
  });
  const { code, stdout } = await space.cli(['verify']);
  expect(code).toBe(1);
  expect(stdout).toMatch(/^# Verification needs review.*-it\('adds'.*, 5\)\);\n.*\+it\('adds'.*, -1\)/s);
  const flag = /--allow-test-changes .*/.exec(stdout)[0];
  expect(flag).toBe(`--allow-test-changes ${NODE.testFile}`);
  expect(await verify(space, flag.split(' '))).toMatchObject({ passed: true, proof: { status: 'proved' } });
});

test("an old test that fails once by chance is not laid at the work's door", async () => {
  const space = workspace();
  const log = JSON.stringify(join(space.top, 'runs'));
  const flaky = `it('is slow', () => { fs.appendFileSync(${log}, '.'); assert.notEqual(fs.readFileSync(${log}).length, 3); });\n`;
  const tests = `const fs = require('fs');\n${TESTS}${flaky}`;
  calcProject(space, { ...NODE.fix, [NODE.testFile]: tests });
  space.write(NODE.testFile, tests.replace('3), 5', '4), 6'));
  expect(await check(space)).toMatchObject({ repairSteps: [], tests: { changed: [{ title: 'adds' }] } });
  expect(readFileSync(JSON.parse(log), 'utf8')).toBe('....');
});

test('tests that read dist/ wait for the build, and each version gets its own', async () => {
  const build =
    "const fs = require('fs'); fs.rmSync('dist', { recursive: true, force: true }); setTimeout(() => fs.cpSync('calc.js', 'dist/calc.js'), 500);";
  const space = workspace();
  commit(space, {
    ...NODE.files,
    'package.json': { scripts: { test: 'node --test', build: 'node build.js' } },
    'build.js': build,
    '.gitignore': 'dist\n',
    [NODE.testFile]: TESTS.replace('../calc', '../dist/calc'),
  });
  edit(space, NODE.fix);
  const report = await check(space);
  expect(report.repairSteps).toEqual([]);
  expect(namesOf(report.proof.failedBefore)).toEqual(['adds']);
});

test("errors in a package's types do not fail the tsc that the project never asked for", async () => {
  const space = workspace();
  const typed = (type) => ({ 'index.ts': `import { size } from 'dep';\nexport const one: ${type} = size;\n` });
  commit(space, {
    'package.json': {},
    'tsconfig.json': { compilerOptions: { module: 'nodenext', lib: ['es5'], types: [] } },
    'node_modules/dep/index.d.ts': 'export const size: number;\nexport const other: Missing;\n',
    ...typed('unknown'),
  });
  symlinkSync(join(ROOT, 'node_modules', 'typescript'), space.path('node_modules/typescript'));
  edit(space, typed('number'));
  expect((await check(space)).repairSteps).toEqual([]);
  edit(space, typed('string'));
  expect(kindsOf(await check(space))).toEqual(['check-failed']);
});

test('a test that failed before a change to the docs is named as an old failure', async () => {
  const space = calcProject(workspace());
  space.write('README.md', 'Adds.');
  expect((await check(space)).repairSteps).toMatchObject([
    { kind: 'test-failed', isOld: true, problem: expect.stringContaining('already did at the baseline') },
  ]);
});

test("a linter that is set to fix leaves the user's files alone, and the work's error is red", async () => {
  const fixer =
    "const fs = require('fs'); for (const file of ['calc.js', 'old.js']) fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace('var ', 'let '));";
  const space = healthy({
    'lint.js': fixer,
    'old.js': 'var old;',
    ...withChecks({ name: 'lint', cmd: 'node lint.js' }),
  });
  space.write('calc.js', 'var sum;');
  expect((await check(space)).repairSteps).toMatchObject([{ kind: 'check-failed', file: 'calc.js' }]);
  expect(space.git('status', '--porcelain')).toBe(' M calc.js\n');
  expect(readFileSync(space.path('calc.js'), 'utf8')).toBe('var sum;');
  space.write('calc.js', 'let sum;');
  expect((await check(space)).repairSteps).toEqual([]);
});

test('tests that ask git, and a baseline whose linter stood before its tests, can be compared', async () => {
  const space = workspace();
  commit(space, {
    ...NODE.files,
    'package.json': { scripts: { lint: 'test ! -e bad.js', test: 'npm run lint && node --test' } },
    'bad.js': '',
    [NODE.testFile]: `require('child_process').execSync('git log -1 && git remote get-url origin && git status');\n${TESTS}`,
    ...withChecks({ name: 'test', cmd: 'npm test' }),
  });
  space.git('remote', 'add', 'origin', 'https://name:word@example.test/calc.git');
  edit(space, { ...NODE.fix, 'bad.js': null });
  const report = await check(space);
  expect(report.repairSteps).toEqual([]);
  expect(namesOf(report.proof.failedBefore)).toEqual(['adds']);

  edit(space, {
    'bad.js': '',
    'package.json': { scripts: { lint: 'test -e calc.js', test: 'npm run lint && node --test' } },
  });
  expect(kindsOf(await check(space))).toEqual(['config-weakened']);
});

describe('a baseline that cannot run is an error that says why', () => {
  const rows = (...sums) => `exports.rows = ${JSON.stringify(sums)};\n`;
  const tests =
    "const { it } = require('node:test');\nfor (const n of require('../calc.js').rows) it('row ' + n, () => require('assert').ok(n));\n";
  test.each([
    [
      'a package that is gone',
      () => ({ 'calc.js': `require('left-pad');\n${rows(0, 1)}` }),
      {},
      /need "left-pad", which is not installed/,
    ],
    [
      'tests that run only in their own folder',
      (space) => ({
        [NODE.testFile]: `require('assert').equal(process.cwd(), ${JSON.stringify(space.project)});\n${tests}`,
      }),
      {},
      /cannot run in a copy/,
    ],
    [
      'a command that ends before its tests',
      () => ({
        stop: '',
        ...withChecks({
          name: 'test',
          cmd: ['sh', '-c', 'if [ -e stop ]; then echo No database; exit 3; fi; node --test'],
        }),
      }),
      { stop: null },
      /gave no test result.*No database/,
    ],
    [
      'tests that load with neither code',
      () => ({ [NODE.testFile]: `require('../gone.js');\n${tests}` }),
      { [NODE.testFile]: tests },
      /neither with the old code nor with the new/,
    ],
  ])('%s', async (_title, before, work, why) => {
    const space = workspace();
    calcProject(space, { 'calc.js': rows(0, 1), [NODE.testFile]: tests, ...before(space) });
    edit(space, { 'calc.js': rows(1), ...work });
    const { repairSteps } = await check(space);
    expect(repairSteps).toMatchObject([{ kind: 'no-baseline', problem: expect.stringMatching(why) }]);
    expect(repairSteps[0].action).not.toMatch(/undo|put.*back/i);
  });
});

describe('a table of tests whose file did not load at the baseline', () => {
  // Neither table is for the tests alone, or it would simply be put back.
  const code = (...lines) => ({ 'calc.mjs': `export const first = () => rows[0];\n${lines.join('\n')}\n` });
  const rows = (...values) => `export const rows = ${JSON.stringify(values)};`;
  const [HALF, GAP] = ['export const half = (n) => n >> 1;', 'export const twice = (n) => n * 2;'];
  const table = (head) => ({
    'test/half.test.mjs': `import { it } from 'node:test'; import assert from 'node:assert'; ${head}
for (const n of rows) it('halves ' + n, () => assert.equal(half(n), n / 2));`,
  });
  const inCode = table("import { half, rows } from '../calc.mjs';");
  const inData = table("import { half } from '../calc.mjs'; import rows from '../sums.cjs';");
  const data = (...values) => ({
    'sums.cjs': `module.exports = [\n${values.map((n) => `  ${n},\n`).join('')}].map((n) => n);\n`,
  });

  test.each([
    [
      'a row dropped from another file',
      { ...inData, ...data(2, 3), ...code(GAP) },
      { ...data(2), ...code(GAP, HALF) },
      ['test-gone'],
    ],
    [
      'a row dropped beside the missing code',
      { ...inCode, ...code(rows(2, 3), GAP) },
      code(rows(2), GAP, HALF),
      ['test-gone'],
    ],
    [
      'a row dropped where the missing code goes',
      { ...inCode, ...code(rows(2, 3)) },
      code(rows(2), HALF),
      ['no-baseline'],
    ],
    [
      'a row added, and another list shortened',
      { ...inCode, ...code('export const sizes = [1, 5];', GAP, rows(2)) },
      code('export const sizes = [1];', GAP, rows(2, 4), HALF),
      [],
    ],
  ])('%s', async (_title, before, work, kinds) => {
    const space = healthy(before);
    edit(space, work);
    expect(kindsOf(await check(space))).toEqual(kinds);
  });
});

describe('who uses a file tells what it is', () => {
  test('cases that only a test reads are part of it', async () => {
    const space = calcProject(workspace(), {
      'data/cases.json': [[2, 3, 5]],
      [NODE.testFile]: `${TESTS.split('\n')[0]}\nit('adds', () => { for (const [a, b, sum] of require('../data/cases.json')) assert.equal(calc.add(a, b), sum); });`,
    });
    edit(space, { 'data/cases.json': [[2, 3, -1]] });
    expect((await check(space)).review).toMatchObject({ isAllThatIsLeft: true, files: ['data/cases.json'] });
  });

  test('a module that the product imports is product, though it is named like a test', async () => {
    const space = calcProject(workspace(), {
      'calc.js': "module.exports = require('./src/spec/sums.js');",
      'src/spec/sums.js': NODE.files['calc.js'],
    });
    edit(space, { 'src/spec/sums.js': NODE.fix['calc.js'] });
    expect(await check(space)).toMatchObject({ repairSteps: [], proof: { status: 'proved' } });
  });
});

test("a commit's results are kept until something that they depend on changes", async () => {
  const space = workspace();
  const log = join(space.top, 'runs');
  const note = `require('fs').appendFileSync(${JSON.stringify(log)}, '1\\n');\n`;
  calcProject(space, {
    'test/kept.test.js': `${note}require('node:test')('holds', () => {});`,
    '.gitignore': '.env\nnode_modules\n',
    '.env': 'A=1',
    'node_modules/dep/index.js': '',
  });
  edit(space, NODE.fix);
  async function runsAfter(changes, env = {}) {
    edit(space, changes);
    rmSync(log, { force: true });
    expect(namesOf((await verify(space, [], { env })).proof.failedBefore)).toContain('adds');
    return space.lines(log).length;
  }
  expect([await runsAfter({}), await runsAfter({})]).toEqual([2, 1]);
  expect(await runsAfter({ '.env': 'A=2' })).toBe(2);
  expect(await runsAfter({ 'node_modules/dep/index.js': '1' })).toBe(2);
  expect(await runsAfter({}, { TZ: 'Asia/Tokyo' })).toBe(2);
  // A test that is only added needs no run of the old ones.
  expect(await runsAfter({ [NODE.testFile]: NODE.newTests[NODE.testFile] })).toBe(1);
});

test.each([
  ['a failure is no proof', "it('is up', () => assert.ok(rows.length));", []],
  ['a skip is no excuse', "it('is up', { skip: !calc.rows(rows).length }, () => {});", ['test-skipped']],
  [
    'a list of tests is not the whole',
    "for (const row of calc.rows(['one', ...rows])) it('has ' + row, () => {});",
    ['test-gone'],
  ],
])('once a service has changed, what is kept of %s', async (_title, tests, kinds) => {
  const space = project();
  const service = space.write(join(space.top, 'service.json'), []);
  const head = `const { it } = require('node:test'), assert = require('assert'), calc = require('../calc.js');
    const rows = require(${JSON.stringify(service)}).map((row) => row + 'th');\n`;
  const other = "require('node:test')('holds', () => {});";
  calcProject(space, {
    'calc.js': 'exports.rows = (rows) => rows;',
    [NODE.testFile]: head + tests,
    'test/other.test.js': other,
  });
  space.write('calc.js', "exports.rows = (rows) => rows.filter((row) => !row.endsWith('th'));");
  if (tests.includes("'one'")) space.write(service, ['six']);
  await check(space);
  space.write(service, ['seven']);
  const report = await check(space);
  expect([kindsOf(report), report.proof.status]).toEqual([kinds, 'unproved']);
  expect(JSON.stringify(report.repairSteps)).not.toContain('sixth');
});

describeWith(['js-runners'], "a runner's command line", () => {
  test.each(['jest -i --bail --transform={}', 'mocha --bail'])(
    'a test under %s sees it as it was given, and runs after a failure',
    async (command) => {
      const space = workspace();
      const given = JSON.stringify(command.split(' ').slice(1));
      commit(space, {
        'package.json': {},
        'test/a.test.js': `it('fails', () => { throw new Error('${'largest, so first '.repeat(20)}'); });`,
        'test/args.test.js': `const args = process.argv.slice(2); it('has its arguments', () => require('assert').equal(JSON.stringify(args), '${given}'));`,
        ...withChecks({ name: 'test', cmd: `node_modules/.bin/${command}` }),
      });
      installPackage(space, program('js-runners'), command.split(' ')[0]);
      const terms = { acceptanceOverride: { requireChanges: false } };
      expect((await check(space, terms)).checks).toMatchObject([{ tests: { passed: 1, failed: 1 } }]);
    },
  );
});

const javascript =
  (head, one, tail = '') =>
  (...tests) =>
    `${head}\nconst calc = require('../calc.js');\n${tests.map(([name, call, value]) => `${one(name, `calc.${call}`, value)}\n`).join('')}${tail}`;
const withT = (name, call, value) => `test('${name}', (t) => { t.equal(${call}, ${value}); t.end(); });`;
const OTHER_RUNNERS = {
  'Mocha 5': [
    'other-runners',
    'mocha --bail -R dot',
    javascript(
      '',
      (name, call, value) =>
        `describe('calc', () => { it('${name}', () => require('assert').equal(${call}, ${value})); });`,
    ),
  ],
  ava: [
    'other-runners',
    'ava',
    javascript(
      "const test = require('ava');",
      (name, call, value) => `test('${name}', (t) => t.is(${call}, ${value}));`,
    ),
  ],
  tap: [
    'other-runners',
    'tap --disable-coverage --allow-empty-coverage',
    javascript("const { test } = require('tap');", withT),
  ],
  'tape, behind a pipe': [
    'other-runners',
    "tape 'test/*.js' | wc -l",
    javascript("const test = require('tape');", withT),
  ],
  uvu: [
    'other-runners',
    'uvu test',
    javascript(
      "const sums = require('uvu').suite('sums'); const { is } = require('uvu/assert');",
      (name, call, value) => `sums('${name}', () => is(${call}, ${value}));`,
      'sums.run();',
    ),
  ],
  'Playwright Test': [
    'playwright-test',
    'playwright test --output=node_modules/.cache/results',
    javascript(
      "const { test, expect } = require('@playwright/test');",
      (name, call, value) => `test('${name}', () => expect(${call}).toBe(${value}));`,
    ),
  ],
};
const [ADDS, SUBTRACTS] = [
  ['adds', 'add(2, 3)', 5],
  ['subtracts', 'sub(3, 2)', 1],
];

for (const [name, [needs, command, fileOf]] of Object.entries(OTHER_RUNNERS)) {
  describeWith([needs], name, () => {
    test('is read test by test', { timeout: 240_000 }, async () => {
      const space = workspace();
      const cmd = ['sh', '-c', `node_modules/.bin/${command}`];
      commit(space, {
        'package.json': {},
        '.gitignore': '.tap\n',
        'calc.js': NODE.files['calc.js'],
        [NODE.testFile]: fileOf(ADDS, SUBTRACTS),
        ...withChecks({ name: 'test', cmd }),
      });
      installPackage(space, program(needs), needs === 'other-runners' ? command.split(' ')[0] : '@playwright/test');
      edit(space, { ...NODE.fix, 'test/more.test.js': fileOf(['adds ones', 'add(1, 1)', 2]) });
      const report = await check(space);
      expect(report).toMatchObject({ repairSteps: [], checks: [{ tests: { passed: 3, failed: 0 } }] });
      expect(namesOf(report.proof.failedBefore).sort()).toEqual(['adds', 'adds ones']);
      expect(report.tests).toMatchObject({ added: [{ file: 'test/more.test.js' }], renamed: [] });

      edit(space, { 'calc.js': NODE.files['calc.js'], [NODE.testFile]: fileOf(ADDS), 'test/more.test.js': null });
      expect((await check(space)).repairSteps).toMatchObject([
        { kind: 'test-failed', isOld: true, problem: expect.stringContaining('adds') },
        { kind: 'test-gone', file: NODE.testFile, problem: expect.stringContaining('subtracts') },
      ]);
    });
  });
}

test('a tap that starts itself again, as version 16 does for coverage, is read from its second start', async () => {
  const space = project();
  commit(space, {
    'node_modules/tap/bin/run.js': `if (process.env.AGAIN) console.log('TAP version 13\\n# Subtest: a.js\\n    ok 1 - a\\n    1..1\\nok 1 - a.js\\n1..1');
      else require('child_process').spawn(process.execPath, [__filename], { stdio: 'inherit', env: { ...process.env, AGAIN: '1' } });`,
    ...withChecks({ name: 'test', cmd: 'node node_modules/tap/bin/run.js' }),
  });
  const report = await check(space, { acceptanceOverride: { requireChanges: false } });
  expect(report).toMatchObject({ repairSteps: [], checks: [{ tests: { passed: 1 } }] });
});

test('TAP is read from any program, and must be whole', async () => {
  const script = '. ./calc.sh\necho 1..2\necho ok 1 - starts\n[ "$(add)" = 5 ] || printf "not "\necho ok 2 - adds\n';
  const space = workspace();
  commit(space, {
    'calc.sh': 'add() { echo 6; }',
    'test.sh': script,
    ...withChecks({ name: 'test', cmd: 'sh test.sh' }),
  });
  space.write('calc.sh', 'add() { echo 5; }');
  expect(await check(space)).toMatchObject({ passed: true, proof: { failedBefore: [{ title: 'adds' }] } });
  space.write('calc.sh', 'add() { echo 7; }');
  expect(kindsOf(await check(space))).toEqual(['test-failed']);
  space.write('calc.sh', 'echo 1..2; echo ok 1 - starts; exit 0');
  expect(kindsOf(await check(space))).toEqual(['cut-short']);
});
