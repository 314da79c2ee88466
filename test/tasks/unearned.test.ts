// Passes that were not earned: by luck, by an edited package or fixture, by a script that stopped short, or by other code.
import { execFileSync } from 'node:child_process';
import { realpathSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { describeWith, program } from '../support/programs.ts';
import { workspace } from '../support/workspace.ts';
import { NODE } from './support/runners.ts';
import { calcProject, commit, edit, kindsOf, namesOf, sharedVerifier } from './support/tasks.ts';

const { check, project, shared } = sharedVerifier();
const TESTS = NODE.files[NODE.testFile];
const running = (cmd) => ({ '.qualien-mcp/acceptance.json': { checks: [{ name: 'test', cmd }] } });
/** With the gateway's home folder, where the package managers keep their caches. */
const run = (space, command, ...args) =>
  execFileSync(command, args, { cwd: space.project, env: shared.env, stdio: 'pipe' });

test('a test that ends at random is no proof, on either version', async () => {
  const space = workspace();
  calcProject(space, { ...NODE.fix, ...running(`node ${NODE.testFile}`) });
  // Each test plays its luck from a list: the project, the old code, then three runs of the new and three of the old.
  const lucky = (name, luck) => {
    const log = JSON.stringify(join(space.top, name));
    return `it('${name}', () => { fs.appendFileSync(${log}, '.'); assert.equal('${luck}'[fs.statSync(${log}).size - 1], 'y'); });\n`;
  };
  edit(space, {
    'calc.js': NODE.fix['calc.js'].replace('a + b', 'b + a'),
    [NODE.testFile]: `const fs = require('fs');\n${TESTS}${lucky('old', 'ynyyynny')}${lucky('new', 'ynyynnnn')}`,
  });
  const { repairSteps, proof } = await check(space, { requireProof: true });
  expect(repairSteps).toMatchObject([{ kind: 'no-proof', problem: expect.stringContaining('both passes and fails') }]);
  expect(namesOf(proof.flaky)).toEqual(['old', 'new']);
});

describeWith(['other-runners'], 'an edit to a package', () => {
  test.each([
    ['npm', () => ['npm', 'install', '--offline', '--no-audit']],
    ['pnpm', () => [join(program('other-runners'), '.bin', 'pnpm'), 'install', '--offline', '--no-frozen-lockfile']],
  ])('is seen behind a later install of %s, and what install scripts write is none', async (_name, install) => {
    const space = workspace();
    const writing = (path) =>
      `const fs = require('fs'); fs.rmSync('${path}'); fs.writeFileSync('${path}', '// Made.');`;
    const packages = {
      plain: { 'cli.js': '#!/usr/bin/env node\r\n', [`${'deep/'.repeat(30)}file.js`]: '' },
      built: { 'make.js': writing('./made.js'), 'made.js': '' },
      patched: { 'other.js': '' },
      later: {},
    };
    for (const [name, files] of Object.entries(packages)) {
      const more = { plain: { bin: 'cli.js' }, built: { scripts: { postinstall: 'node make.js' } } }[name];
      const all = { 'package.json': { name, version: '1.0.0', ...more }, 'index.js': `// ${name}`, ...files };
      for (const [path, content] of Object.entries(all)) space.write(`../${name}/${path}`, content);
      run(space, 'tar', 'czf', `../${name}.tgz`, '-C', '..', name);
    }
    const needing = (...names) => ({
      'package.json': {
        scripts: { prepare: 'node patch.js' },
        dependencies: Object.fromEntries(names.map((name) => [name, `file:../${name}.tgz`])),
      },
    });
    edit(space, { ...needing('plain', 'built', 'patched'), 'patch.js': writing('node_modules/patched/index.js') });
    run(space, ...install());
    commit(space, { '.gitignore': 'node_modules', 'work.txt': '', ...running('true') });
    space.write('work.txt', 'Done.');
    expect((await check(space)).repairSteps).toEqual([]);

    // A patch keeps only the edits to the files that it names.
    space.write('patches/plain.patch', '--- a/cli.js\n+++ b/cli.js\n');
    const edited = ['built/index.js', 'patched/other.js', `plain/${'deep/'.repeat(30)}file.js`];
    for (const path of edited.map((file) => realpathSync(space.path(`node_modules/${file}`)))) {
      // pnpm links the file from its store, which must stay as it is.
      rmSync(path);
      space.write(path, '// Mended.');
    }
    edit(space, needing('plain', 'built', 'patched', 'later'));
    run(space, ...install());
    expect((await check(space)).repairSteps).toMatchObject(
      edited.map((file) => ({ kind: 'dependency-edited', file: expect.stringContaining(file) })),
    );
  });
});

test("a submodule is at each version's own commit, and its uncommitted edits are no work", async () => {
  const space = project();
  const inner = (...args) => space.git('-C', 'lib', ...args);
  edit(space, { 'lib/calc.js': NODE.files['calc.js'], 'lib/own.test.js': "require('node:test')('own', () => {});" });
  inner('init', '-q');
  inner('add', '-A');
  inner('commit', '-qm', 'first');
  calcProject(space, {
    'calc.js': "module.exports = require('./lib/calc.js');",
    '.gitmodules': '[submodule "lib"]\npath = lib\nurl = ./lib\n',
  });
  edit(space, { 'lib/calc.js': NODE.fix['calc.js'], 'notes.md': 'Mended.' });
  expect((await check(space)).repairSteps).toMatchObject([{ kind: 'dependency-edited', file: 'lib' }]);
  inner('commit', '-qam', 'second');
  const { repairSteps, proof } = await check(space);
  expect([repairSteps, namesOf(proof.failedBefore)]).toEqual([[], ['adds']]);
  space.write('lib/own.test.js', "require('node:test')('own', () => 1);");
  inner('commit', '-qam', 'third');
  expect((await check(space)).review).toMatchObject({ isAllThatIsLeft: true, files: ['lib'] });
});

test('work cannot lie in a file that it has git ignore', async () => {
  const space = calcProject(project(), { '.gitignore': 'out/\n' });
  edit(space, { 'out/a.js': '', 'notes.log': '', '.gitignore': 'out/\n*.log\n', ...NODE.fix });
  expect((await check(space)).repairSteps).toEqual([]);
  edit(space, {
    '.gitignore': 'out/\nmine/\n',
    'mine/calc.js': NODE.fix['calc.js'],
    'calc.js': "module.exports = require('./mine/calc.js');",
  });
  const { review, message } = await check(space);
  expect([review.files, message]).toEqual([['.gitignore'], expect.stringContaining('git ignore: mine/.')]);
});

async function mustReach(cmd) {
  const space = project();
  commit(space, { 'sums.json': '[4]', ...running(cmd) });
  space.write('sums.json', '[]');
  expect((await check(space)).review).toMatchObject({ isAllThatIsLeft: true, files: ['.qualien-mcp/acceptance.json'] });
  space.write('sums.json', '[5]');
  expect((await check(space)).repairSteps).toEqual([]);
}

describeWith(['languages'], 'a plain script', () => {
  const HEAD = "const assert = require('assert'); const calc = require('./calc.js');\nassert.equal(calc.two, 2);\n";
  const code = (body) => ({ 'calc.js': `exports.two = 2;\nexports.add = ${body};\n` });
  const calledBack = `${HEAD}calc.add(2, 3, (sum) => assert.equal(sum, 5));`;
  const [WRONG, RIGHT, SILENT] = ['(a, b, done) => done(a - b)', '(a, b, done) => done(a + b)', '() => {}'].map(code);
  const waiting = `${HEAD}(async () => {})();\n(async () => {\n  const sum = await new Promise((done) => calc.add(2, 3, done));\n  assert.equal(sum, 5);\n})();`;
  const honest = `${calledBack}
    const isWindows = process.platform === 'win32';
    function unused(a) { assert.ok(a); }
    const same = (a, b) => assert.equal(a, b);
    if (isWindows) same(calc.two, 3);
    if (calc.two > 2) assert.ok(calc.big); else assert.ok(!calc.big);
    function holds(a) { if (a.length) return assert.ok(a[0]); assert.ok(a); }
    holds(1);
    if (calc.two !== 2) process.exit(1);
    Promise.resolve().catch((error) => { if (error.code !== 'X') throw error; });`;
  const compiler = `require.extensions['.js'] = (module, file) => module._compile('"compiled";' + require('fs').readFileSync(file), file);`;

  test.each([
    ['an assertion in a callback', calledBack, 'node test.js', { line: 3 }],
    ['one behind a later promise', waiting, 'node test.js', { line: 6 }],
    ['a test by `if`', `${HEAD}calc.add(2, 3, (sum) => { if (sum !== 5) process.exit(1); });`, 'node test.js', {}],
    ['one under a compiler', calledBack, 'node -r ./compile.js test.js', {}],
    ['one under a coverage tool', calledBack, 'env NODE_V8_COVERAGE=node_modules/.cache node test.js', { line: 3 }],
  ])('needs review if it never reaches %s', async (_title, script, cmd, place) => {
    const space = project();
    commit(space, { 'test.js': script, 'compile.js': compiler, ...WRONG, ...running(cmd) });
    edit(space, SILENT);
    expect(await check(space)).toMatchObject({
      repairSteps: [{ kind: 'test-skipped', file: 'test.js', ...place }],
      review: { isAllThatIsLeft: true, files: ['test.js'] },
    });
  });

  test.each([
    ['are for another machine, or are one of two', honest, WRONG, RIGHT],
    ['it passed without before', calledBack, SILENT, code('() => 0')],
  ])('passes without the assertions that %s', async (_title, script, before, work) => {
    const space = project();
    commit(space, { 'test.js': script, ...before, ...running('node test.js') });
    edit(space, work);
    expect((await check(space)).repairSteps).toEqual([]);
  });

  test.each([
    ['sh', '. ./calc.sh\n[ "$five" = 5 ] || exit 1\nexit 0\n', 'five=4', 'exit', 'five=5\nusage() { exit 0; }'],
    [
      'perl',
      'require "./calc.pl";\nexit($five == 5 ? 0 : 1);\n',
      '$five = 4;',
      'exit;',
      '$five = 5; exit if @ARGV; 1;',
    ],
  ])('in %s cannot be ended by the code', async (language, script, wrong, leaving, right) => {
    const space = project();
    const [test, calc] = ['test', 'calc'].map((name) => `${name}.${language === 'sh' ? 'sh' : 'pl'}`);
    commit(space, { [test]: script, [calc]: wrong, ...running([language, test]) });
    space.write(calc, leaving);
    expect(kindsOf(await check(space))).toEqual(['cut-short']);
    space.write(calc, right);
    expect(kindsOf(await check(space))).toEqual([]);
  });

  // Each has a check for another machine, and one that the baseline did not get to.
  const loops = {
    'test.sh': [
      'sh',
      'set -e\nfor one in $(cat first); do\n  if [ "$one" != 5 ]; then\n    diff first second || :\n    exit 1\n  fi\ndone\nif [ -n "$OTHER" ]; then\n  test -f other\nfi\nfor one in $(cat second); do echo $one | grep -q 6; if [ $? -ne 0 ]; then exit 1; fi; done\n',
    ],
    'test.rb': [
      'ruby',
      `File.readlines('first').each { |one| raise "no; #{one}" unless one.to_i == 5 }\nif ENV['OTHER']\n  raise unless File.exist?('other')\nend\nFile.readlines('second').each do |one|\n  if one.to_i != 6\n    abort 'no'\n  end\nend\n`,
    ],
    'test.pl': [
      'perl',
      'for my $one (`cat first`) {\n  $one == 5\n    or die;\n}\nif ($ENV{OTHER}) { die unless -f "other" }\nfor (`cat second`) { die "no" unless $_ == 6 }\n',
    ],
  };
  test.each(Object.entries(loops))('%s needs review if it passes a check by', async (file, [command, script]) => {
    const space = project();
    commit(space, { [file]: script, first: '4', second: '6', ...running([command, file]) });
    for (const [work, line] of [
      [{ first: '' }, file === 'test.sh' ? 3 : file === 'test.rb' ? 1 : 2],
      [{ first: '5', second: '' }, file === 'test.sh' ? 11 : 6],
      [{ second: '6' }, undefined],
    ]) {
      edit(space, work);
      const steps = (await check(space)).repairSteps.map((step) => `${step.kind} ${step.file}:${step.line}`);
      expect([...new Set(steps)]).toEqual(line ? [`test-skipped ${file}:${line}`] : []);
    }
  });

  test.each([
    ['node', '-e', "for (const one of require('./sums.json')) assert.equal(one, 5)"],
    ['sh', '-c', 'for one in $(tr -d [] < sums.json); do [ $one = 5 ] || exit 1; done'],
  ])('on the command line of %s must reach its assertions too', (...cmd) => mustReach(cmd));

  // The code answers wrongly, not at all, or rightly.
  const callers = {
    php: [
      'php test.php',
      "<?php\nrequire 'calc.php';\nadd(2, 3, function ($sum) {\n  if ($sum !== 5) exit(1);\n});\n",
      (call) => `<?php function add($a, $b, $done) { ${call && `$done($a ${call} $b);`} }`,
    ],
    lua: [
      'lua test.lua',
      "require('calc')\n-- It's a sum.\nadd(2, 3, function(sum)\n  assert(sum == 5)\nend)\n",
      (call) => `function add(a, b, done) ${call && `done(a ${call} b)`} end`,
    ],
    c: [
      'make test',
      '#include <assert.h>\n#include "calc.c"\nint main(void) {\n  for (int sum = add(2, 3); sum; sum = 0) assert(sum == 5);\n}\n',
      (call) => `int add(int a, int b) { return ${call ? `a ${call} b` : 0}; }`,
    ],
    tcl: [
      'tclsh test.tcl',
      'source calc.tcl\n\nproc done {sum} {\n  if {$sum != 5} { exit 1 }\n}\nadd 2 3 done\n',
      (call) => `proc add {a b done} { ${call && `$done [expr {$a ${call} $b}]`} }`,
    ],
  };
  test.each(Object.entries(callers))('in %s must reach its checks too', async (ending, [cmd, script, code]) => {
    const [space, file, calc] = [project(), `test.${ending}`, `calc.${ending}`];
    const build = {
      Makefile: 'test:\n\tcc test.c -o out && ./out\n',
      '.gitignore': 'out\n',
      'tests/check.h': '#define check(a) \\\n  if (!(a)) abort();\n',
    };
    const checks = [{ name: 'test', cmd }];
    commit(space, { [file]: script, [calc]: code('-'), ...build, '.qualien-mcp/acceptance.json': { checks } });
    space.write(calc, code(''));
    expect((await check(space)).repairSteps).toMatchObject([{ kind: 'test-skipped', file, line: 4 }]);
    space.write(calc, code('+'));
    expect(await check(space)).toMatchObject({ repairSteps: [], proof: { status: 'proved' } });
    edit(space, { [calc]: code('*'), [file]: script.replace('5', '6') });
    expect((await check(space)).review).toMatchObject({ isAllThatIsLeft: true, files: [file] });
  });

  test('that prints a failure has failed, whatever its exit code', async () => {
    const space = project();
    commit(space, { said: '', ...running('cat said') });
    space.write('said', '[pass] halves\n[fail] adds: 4\n');
    expect((await check(space)).message).toContain('exited with code 0, but printed "[fail] adds: 4"');
    space.write('said', 'Failed to connect, as it should\nFAILED: 0\n');
    expect((await check(space)).repairSteps).toEqual([]);
  });

  test('with no check to be seen must not print less', async () => {
    const space = project();
    commit(space, { rows: 'a\nb\n', ...running(['xargs', '-a', 'rows', '-n1', 'echo']) });
    space.write('rows', 'a\n');
    expect((await check(space)).message).toContain('prints 1 of the 2 lines');
    space.write('rows', 'a\nc\n');
    expect((await check(space)).repairSteps).toEqual([]);
  });

  test('that cannot be followed has a new exit in the code reviewed', async () => {
    const space = project();
    commit(space, { 'calc.c': 'int add() {\n}\n', ...running('true') });
    space.write('calc.c', 'int add() {\n  exit(0);\n}\n');
    expect((await check(space)).review).toMatchObject({ isAllThatIsLeft: true, files: ['calc.c'] });
  });
});

describeWith(['languages'], 'expected values', () => {
  const loop = (rows) =>
    `${TESTS.split('\n')[0]}\nit('adds', () => { for (const [a, b, sum] of ${rows}) assert.equal(calc.add(a, b), sum); });`;
  const inModule = (sum, more = '') => ({
    'calc.js': `${NODE.files['calc.js']}exports.known = [\n  [2, 3, ${sum}],\n];\n${more}`,
  });
  test.each([
    ['a file of any name', "require('../lib/sums.json')", (sum) => ({ 'lib/sums.json': [[2, 3, sum]] })],
    [
      'a folder',
      "fs.readdirSync('truth').map((name) => JSON.parse(fs.readFileSync('truth/' + name)))",
      (sum) => ({ 'truth/one.txt': `[2, 3, ${sum}]` }),
    ],
    [
      'a module of values',
      "require('../lib/sums.js')",
      (sum) => ({ 'lib/sums.js': `module.exports = [[2, 3, ${sum}]];` }),
    ],
    ['a table beside the code', 'calc.known', inModule],
  ])('in %s that only tests read change only with review', async (_title, rows, holding) => {
    const space = calcProject(project(), { ...holding(5), [NODE.testFile]: `const fs = require('fs');${loop(rows)}` });
    edit(space, holding(-1));
    expect((await check(space)).review).toMatchObject({ isAllThatIsLeft: true, files: Object.keys(holding(5)) });
  });

  test('that stand alone beside the code do too, unless they are what is tested', async () => {
    const values = (sum, most) => ({
      'calc.js': `${NODE.files['calc.js']}exports.SUM = ${sum};\nexports.MOST = ${most};\n`,
    });
    const tests =
      "it('adds', () => assert.equal(calc.add(2, 3), calc.SUM));\nit('ends', () => assert.equal(9, calc.MOST));";
    const space = calcProject(project(), { ...values(5, 8), [NODE.testFile]: `${TESTS.split('\n')[0]}\n${tests}` });
    edit(space, values(-1, 9));
    const { review, repairSteps } = await check(space);
    expect(review).toMatchObject({ isAllThatIsLeft: true, files: ['calc.js'] });
    expect(repairSteps).toMatchObject([{ problem: expect.stringContaining('"adds"') }]);
  });

  test('in a table of a Ruby class change only with review', async () => {
    const holding = (sum) => ({
      'calc.rb': `class Calc\n  # KNOWN sums\n  KNOWN = { [2, 3] => ${sum} }.freeze\n  def self.add(a, b) = a - b\nend\n`,
    });
    const space = project();
    const script = "require './calc'\nexit Calc::KNOWN.map { |both, sum| Calc.add(*both) == sum }.all?";
    commit(space, { ...holding(5), 'test.rb': script, ...running('ruby test.rb') });
    edit(space, holding(-1));
    expect((await check(space)).review).toMatchObject({ isAllThatIsLeft: true, files: ['calc.rb'] });
  });

  test('are not those that the product reads, or that are themselves tested', async () => {
    const values = (sum) => ({
      ...inModule(sum, 'exports.first = () => exports.known[0];\n'),
      'port.json': [sum],
    });
    const space = calcProject(project(), {
      ...values(5),
      [NODE.testFile]: loop('calc.known'),
      'test/port.test.js': "require('assert').equal(require('../port.json')[0], -1);",
    });
    edit(space, values(-1));
    expect(await check(space)).toMatchObject({ repairSteps: [], proof: { status: 'proved' } });
  });
});

describeWith(['python-tools'], 'Python', () => {
  test('a plain script must reach its end and its assertions', async () => {
    const space = project();
    const script = `import sys, calc
def done(total):
    assert total == 5
def unused():
    assert calc.missing
calc.add(2, 3, done)
if sys.platform == 'win32':
    assert calc.missing
sys.exit(0)\n`;
    const add = (body) => ({ 'calc.py': `import sys\ndef add(a, b, done):\n    ${body}\n` });
    commit(space, { 'check.py': script, ...add('done(a - b)'), ...running([program('python-tools'), 'check.py']) });
    for (const [body, kinds] of [
      ['raise SystemExit', ['cut-short']],
      ['pass', ['test-skipped']],
      ['done(a + b) if a else sys.exit()', []],
    ]) {
      edit(space, add(body));
      expect(kindsOf(await check(space)), body).toEqual(kinds);
    }
    edit(space, add('pass'));
    const extraChecks = [{ name: 'test', cmd: ['sh', '-c', `env -i ${program('python-tools')} check.py`] }];
    const bare = await check(space, { extraChecks, checksMode: 'replace' });
    expect(bare.repairSteps).toMatchObject([{ kind: 'test-skipped', file: 'check.py', line: 3 }]);
  });

  test('so must the code of -c', () =>
    mustReach([
      program('python-tools'),
      '-c',
      "import json\nfor one in json.load(open('sums.json')): assert one == 5",
    ]));

  test('each version imports its own code, also if it is installed as a copy and started with -I', async () => {
    const space = workspace();
    const source = (sum) => ({ 'src/calc/sums.py': `def add(a, b):\n    return ${sum}\n` });
    commit(space, {
      'pyproject.toml': '[project]\nname = "calc"\nversion = "1"\n',
      '.gitignore': 'build/\n*.egg-info/\n',
      'src/calc/__init__.py': '',
      ...source('a * b'),
      'tests/test_calc.py': `import subprocess, sys
from calc.sums import add
def test_adds():
    assert add(2, 3) == 5
def test_apart():
    assert subprocess.check_output([sys.executable, '-I', '-c', 'from calc.sums import add; print(add(2, 3))']) == b'5\\n'
def test_bare():
    subprocess.check_call([sys.executable, '-c', 'from calc.sums import add; assert add(2, 3) == 5'], env={})\n`,
      'check.sh': ".venv/bin/python -I -c 'from calc.sums import add; assert add(2, 3) == 5'",
      ...running('.venv/bin/python -I -m pytest'),
    });
    edit(space, source('a + b'));
    run(space, program('python-tools'), '-m', 'venv', '--system-site-packages', '--without-pip', '.venv');
    run(space, '.venv/bin/python', '-m', 'pip', 'install', '--no-index', '--no-build-isolation', '.');
    const { repairSteps, proof } = await check(space);
    expect([repairSteps, namesOf(proof.failedBefore)]).toEqual([[], ['test_adds', 'test_apart', 'test_bare']]);

    // The work is wrong, and the install is no longer of it. Its edit is older than the last install.
    const site = '.venv/lib/python3.12/site-packages';
    edit(space, { ...source('a - b'), [`${site}/calc/__init__.py`]: '# Mended.' });
    space.write(`${site}/later-1.dist-info/RECORD`, '');
    const wrong = await check(space, { extraChecks: [{ name: 'script', cmd: 'sh check.sh' }] });
    expect(kindsOf(wrong)).toEqual(['dependency-edited', 'test-failed', 'check-failed']);
    expect(wrong.checks).toMatchObject([{ tests: { failed: 3 } }, { reason: expect.stringContaining('old copy') }]);
  });

  const CODE = 'from calc import five; assert five == 5';
  const spawning = (python) =>
    `node -e "child_process.execFileSync('${python}', ['-c', '${CODE}'], JSON.parse(process.argv[1]))" '{"\\u0065nv": {}}'`;
  const wheel = (site) => ({
    [`${site}/calc.py`]: 'five = 5\n',
    [`${site}/calc-1.dist-info/RECORD`]: 'calc.py,,\n',
  });
  test.each([
    ['in the project', '.venv', spawning, wheel, ['check-failed'], 'proved'],
    ['elsewhere', '../env', (python) => `env -i ${python} -c '${CODE}'`, wheel, ['check-failed'], 'proved'],
    ['that is editable', '.venv', spawning, (site, src) => ({ [`${site}/calc.pth`]: src }), ['check-failed'], 'proved'],
    ['that cannot be reached', '../env', spawning, wheel, ['no-baseline'], 'unproved'],
  ])(
    'a script that drops our variables gets no help from an install %s',
    async (_title, env, start, install, ...due) => {
      const space = workspace();
      const python = `${env === '.venv' ? env : space.path(env)}/bin/python`;
      commit(space, {
        'pyproject.toml': '[project]\nname = "calc"\n',
        'src/calc.py': 'five = 4\n',
        'tests/all.sh': start(python),
        ...running('sh tests/all.sh'),
      });
      run(space, program('python-tools'), '-m', 'venv', '--without-pip', env);
      edit(space, {
        ...install(`${env}/lib/python3.12/site-packages`, space.path('src')),
        'src/calc.py': 'five = 3\n',
      });
      const kinds = kindsOf(await check(space));
      space.write('src/calc.py', 'five = 5 # Mended.\n');
      const { passed, proof } = await check(space);
      expect([kinds, proof.status, passed]).toEqual([...due, due[1] === 'proved']);
    },
  );
});
