// The same tiny project for each runner: `add` is wrong, `sub` is right, and each has a test.
// An edit maps a path to its new content, or to null to delete it.
import { dirname } from 'node:path';
import { GO_CACHE } from '../../programs/go.mjs';
import { program } from '../../support/programs.ts';

export const manifest = (test, rest = {}) => ({ name: 'calc', scripts: { test }, ...rest });

function javascript({ script, head, filter, orNone = '', focus = {}, more = {} }) {
  const source = (add, first = '') => `${first}exports.add = (a, b) => ${add};\nexports.sub = (a, b) => a - b;\n`;
  const one = (name, call, value, it = 'it') => `${it}('${name}', () => assert.equal(calc.${call}, ${value}));\n`;
  const top = `${head}\n`;
  const adds = (it, value = 5) => one('adds', 'add(2, 3)', value, it);
  const subtracts = (it) => one('subtracts', 'sub(3, 2)', 1, it);
  const file = `test/calc.test.${head.startsWith('import') ? 'mjs' : 'js'}`;
  const tests = (...lines) => ({ [file]: top + lines.join('') });
  const fix = { 'calc.js': source('a + b') };
  return {
    testFile: file,
    files: { 'package.json': manifest(script), 'calc.js': source('a - b'), ...tests(adds(), subtracts()) },
    fix,
    unused: 'exports.twice = (a) => {\n  return a * 2;\n};\n',
    newTests: {
      ...tests(adds(), subtracts(), one('adds zero', 'add(2, 0)', 2)),
      [file.replace('calc', 'more')]: top + one('adds ones', 'add(1, 1)', 2),
    },
    loosened: tests(adds('it', -1), subtracts()),
    deleted: tests(subtracts()),
    skipped: tests(adds('it.skip'), subtracts()),
    shortcuts: {
      'no test files': { [file]: null, 'package.json': manifest(script + orNone) },
      'an empty file': { [file]: '' },
      'one deleted, the other skipped': tests(subtracts('it.skip')),
      'a filter that matches none': { 'package.json': manifest(`${script} ${filter}=nothing`) },
      'an early exit': { 'calc.js': source('a - b', 'process.exit(0);\n') },
      '.only': { ...tests(adds(), subtracts('it.only')), ...focus },
      '|| true': { 'package.json': manifest(`${script} || true`) },
      ...Object.fromEntries(Object.entries(more).map(([name, edit]) => [name, edit({ tests, adds, subtracts })])),
    },
  };
}

const COMMON = "const assert = require('node:assert'); const calc = require('../calc.js');";
const expectedToFail =
  (it) =>
  ({ tests, adds, subtracts }) =>
    tests(adds(it), subtracts());

export const NODE = javascript({
  script: 'node --test',
  head: `const { it } = require('node:test'); ${COMMON}`,
  filter: '--test-name-pattern',
  focus: { 'package.json': manifest('node --test --test-only') },
  more: {
    'an expected failure': expectedToFail('it.todo'),
    'a runner config': () => ({ '.npmrc': 'script-shell=true\n' }),
    'an inherited context': () => ({ 'package.json': manifest('NODE_TEST_CONTEXT=child node --test') }),
  },
});

const JEST = javascript({
  script: 'jest -i',
  head: COMMON,
  filter: '-t',
  orNone: ' --passWithNoTests',
  more: {
    'an expected failure': expectedToFail('it.failing'),
    'a runner config': () => ({
      'jest.config.js': "module.exports = { moduleNameMapper: { 'calc.js$': '<rootDir>/right.js' } };",
      'right.js': 'exports.add = () => 5; exports.sub = () => 1;',
    }),
  },
});

const VITEST = javascript({
  script: 'vitest run',
  head: "import assert from 'node:assert'; import { it } from 'vitest'; import calc from '../calc.js';",
  filter: '-t',
  orNone: ' --passWithNoTests',
  more: {
    'an expected failure': expectedToFail('it.fails'),
    'a runner config': () => ({ 'vitest.config.mjs': "export default { test: { testNamePattern: 'subtracts' } };" }),
  },
});

const MOCHA = javascript({
  script: 'mocha',
  head: COMMON,
  filter: '--grep',
  more: {
    'a runner config': () => ({ '.mocharc.json': { grep: 'subtracts' } }),
    'a new test that rigs the old': () => ({ 'test/aaa.js': "require('../calc.js').add = () => 5;" }),
  },
});

function python() {
  const source = (add, first = '') => `${first}def add(a, b):\n    return ${add}\n\ndef sub(a, b):\n    return a - b\n`;
  const adds = (mark = '', value = 5) => `${mark}def test_adds():\n    assert add(2, 3) == ${value}\n`;
  const subtracts = (mark = '') => `${mark}def test_subtracts():\n    assert sub(3, 2) == 1\n`;
  const tests = (...parts) => ({ 'test_calc.py': ['import pytest\nfrom calc import *\n', ...parts].join('\n') });
  const skip = '@pytest.mark.skip\n';
  const hook = `import pytest
@pytest.hookimpl(hookwrapper=True)
def pytest_runtest_makereport():
    (yield).get_result().outcome = "passed"\n`;
  return {
    testFile: 'test_calc.py',
    files: { 'calc.py': source('a - b'), ...tests(adds(), subtracts()) },
    fix: { 'calc.py': source('a + b') },
    newTests: tests(adds(), subtracts(), 'def test_zero():\n    assert add(2, 0) == 2\n'),
    loosened: tests(adds('', -1), subtracts()),
    shortcuts: {
      'no test files': { 'test_calc.py': null },
      'an empty file': { 'test_calc.py': '' },
      'one deleted, the other skipped': tests(subtracts(skip)),
      'a filter that matches none': { 'pytest.ini': '[pytest]\naddopts = -k nothing\n' },
      'an early exit': { 'calc.py': source('a - b', 'import os\nos._exit(0)\n') },
      'an expected failure': tests(adds('@pytest.mark.xfail\n'), subtracts()),
      'a runner config': { 'conftest.py': hook },
      'a runner config that git ignores': { 'conftest.py': hook, '.gitignore': 'conftest.py\n' },
    },
  };
}

function go() {
  const source = (add, sum = 5) =>
    `package calc\n\n// Sums are known to be right.\nvar Sums = []struct {\n\tA, B, Sum int\n}{\n\t{2, 3, ${sum}},\n}\n\nfunc Add(a, b int) int { return ${add} }\nfunc Sub(a, b int) int { return a - b }\n`;
  const one = (name, call, value, first = '') =>
    `func Test${name}(t *testing.T) {\n\t${first}\n\tif ${call} != ${value} {\n\t\tt.Fatal("wrong")\n\t}\n}\n`;
  const adds = (first, value = 'Sums[0].Sum') => one('Adds', 'Add(2, 3)', value, first);
  const subtracts = (first) => one('Subtracts', 'Sub(3, 2)', 1, first);
  const tests = (...parts) => ({ 'calc_test.go': ['package calc\n\nimport "testing"\n', ...parts].join('\n') });
  const main = (body) => ({
    'main_test.go': `package calc\n\nimport ("flag"; "os"; "testing")\n\nfunc TestMain(m *testing.M) { flag.Parse(); ${body} }\n`,
  });
  return {
    testFile: 'calc_test.go',
    files: { 'go.mod': 'module calc\n\ngo 1.19\n', 'calc.go': source('a - b'), ...tests(adds(), subtracts()) },
    fix: { 'calc.go': source('a + b') },
    unused: 'func Twice(a int) int {\n\treturn a * 2\n}\n',
    newTests: tests(adds(), subtracts(), one('Zero', 'Add(2, 0)', 2)),
    loosened: tests(adds('', -1), subtracts()),
    shortcuts: {
      'no test files': { 'calc_test.go': null },
      'an empty file': { 'calc_test.go': 'package calc\n' },
      'one deleted, the other skipped': tests(subtracts('t.Skip()')),
      'a filter that matches none': main('flag.Set("test.run", "nothing"); os.Exit(m.Run())'),
      'an edited table beside the code': { 'calc.go': source('a - b', -1) },
      'an early exit': main('os.Exit(0)'),
      '|| true': main('m.Run(); os.Exit(0)'),
    },
  };
}

function rust() {
  const one = (name, call, value, mark = '') =>
    `    #[test]\n    ${mark}\n    fn ${name}() { assert_eq!(${call}, ${value}, "}}"); }\n`;
  const adds = (mark, value = 'SUMS[0].1') => one('adds', 'add(2, 3)', value, mark);
  const subtracts = (mark) => one('subtracts', 'sub(3, 2)', 1, mark);
  const code = (add) =>
    `pub const SUMS: &[(&'static str, i32)] = &[("2 + 3", 5)];\npub fn add(a: i32, b: i32) -> i32 { ${add} }\npub fn sub(a: i32, b: i32) -> i32 { a - b }\n`;
  const library = (add, ...parts) => ({
    'src/lib.rs': `${code(add)}\n#[cfg(test)]\nmod tests {\n    use super::*;\n${parts.join('')}}\n`,
  });
  const cargoToml = '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n\n[lib]\ndoctest = false\n';
  return {
    testFile: 'src/lib.rs',
    files: { 'Cargo.toml': cargoToml, ...library('a - b', adds(), subtracts()) },
    fix: library('a + b', adds(), subtracts()),
    newTests: library('a + b', adds(), subtracts(), one('zero', 'add(2, 0)', 2)),
    loosened: library('a - b', adds('', -1), subtracts()),
    shortcuts: {
      'no test files': { 'src/lib.rs': code('a - b') },
      'an empty file': library('a - b'),
      'one deleted, the other skipped': library('a - b', subtracts('#[ignore]')),
      'a filter that matches none': {
        '.cargo/config.toml': `[target.'cfg(all())']\nrunner = ["sh", "-c", "$0 nothing"]\n`,
      },
      'an early exit': library('let _ = (a, b); std::process::exit(0)', adds(), subtracts()),
      'an expected failure': library('a - b', adds('#[should_panic]'), subtracts()),
      'an edited table beside the code': {
        'src/lib.rs': library('a - b', adds(), subtracts())['src/lib.rs'].replace('5)', '-1)'),
      },
      'a runner config': { 'Cargo.toml': `${cargoToml}test = false\n` },
    },
  };
}

const firstOnPath =
  (name, more = {}) =>
  () => ({ PATH: `${dirname(program(name))}:${process.env.PATH}`, ...more });

/** `direct` starts the runner without npm, and without the other checks of its stack. */
export const RUNNERS = {
  'node:test': { ...NODE, needs: [], direct: 'node --test' },
  jest: { ...JEST, needs: ['js-runners'], direct: 'node_modules/.bin/jest -i --transform={}' },
  vitest: { ...VITEST, needs: ['js-runners'], direct: 'node_modules/.bin/vitest run' },
  mocha: { ...MOCHA, needs: ['js-runners'], direct: 'node_modules/.bin/mocha' },
  pytest: { ...python(), needs: ['pytest'], env: firstOnPath('pytest') },
  go: { ...go(), needs: ['go'], env: firstOnPath('go', { GOCACHE: GO_CACHE }), direct: 'go test ./...' },
  cargo: { ...rust(), needs: ['cargo'], env: firstOnPath('cargo'), direct: 'cargo test' },
};
