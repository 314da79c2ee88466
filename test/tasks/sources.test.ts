// Reading tests from their source.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { readFunctions } from '../../src/servers/tasks/verify/sources/functions.ts';
import { readJavaScript } from '../../src/servers/tasks/verify/sources/javascript.ts';
import { tablesIn } from '../../src/servers/tasks/verify/sources/tables.ts';

const read = (path, text) => (path.endsWith('.ts') ? readJavaScript : readFunctions)(path, text);

const LANGUAGES = {
  'a.test.ts': (name, text, remark) =>
    `it('${name}', async (): Promise<void> => { //${remark}\n  expect(f(${text})).toBe(1);\n});\n`,
  'test_a.py': (name, text, remark) =>
    `@mark.slow\ndef ${name}(\n    tmp_path,\n):  #${remark}\n    assert f(${text}) == 1\n\n`,
  'a_test.go': (name, text, remark) =>
    `func ${name}(t *testing.T) { //${remark}\n\tif f(${text}) != 1 {\n\t\tt.Fail()\n\t}\n}\n`,
  'lib.rs': (name, text, remark) => `#[test]\nfn ${name}() { //${remark}\n    assert_eq!(f(${text}), 1);\n}\n`,
};
const awkward = fc
  .array(fc.constantFrom(...'{}()[]\'"`#;\\ a', '//', '/*', '"""', 'def test_x(', 'fn x('), { maxLength: 12 })
  .map((parts) => parts.join(''));

test.each(Object.entries(LANGUAGES))(
  'in %s a body depends on its code, and not on its name or comments',
  (path, write) => {
    const name = (index) => `${path.endsWith('.go') ? 'Test' : 'test'}_${index}`;
    const property = fc.property(awkward, awkward, (value, remark) => {
      const text = JSON.stringify(value);
      const { tests } = read(
        path,
        write(name(1), text, '') + write(name(2), text, remark) + write(name(3), JSON.stringify(`${value}!`), remark),
      );
      expect(tests.map((one) => [one.name, one.asserts, one.body === tests[0].body])).toEqual([
        [name(1), true, true],
        [name(2), true, true],
        [name(3), true, false],
      ]);
    });
    fc.assert(property, { seed: 19, numRuns: 150 });
  },
);

test.each([
  ['src/a.test.ts', "import { add } from './a'; test('x', () => { add(1, 2); });", false],
  ['src/a.test.ts', "test('x', () => { /* expect(add(1)).toBe(1) */ expect(true).toBe(true); });", false],
  ['src/a.test.ts', "test('x', (t) => { add('should work'); t.pass(); });", false],
  ['src/a.test.ts', "test('x', (t) => t.is(add(1, 2), 3));", true],
  ['test/a.test.ts', "import { is } from 'uvu/assert'; test('x', () => is(add(1, 2), 3));", true],
  ['test/a.test.ts', "import { sums } from './shared.js'; test('x', () => sums(1, 2, 3));", true],
  ['test/a.test.ts', "test('x', (done) => { request(app).get('/').end(done); });", true],
  ['test_a.py', 'def test_x():\n    add(1, 2)\n    assert True\n', false],
  [
    'test_a.py',
    'def sums(a, b):\n    assert a == b\n\nclass TestA:\n    def test_x(self):\n        sums(1, 1)\n',
    true,
  ],
  ['a_test.go', 'func TestX(t *testing.T) { t.Log(Add(1, 2)) }', false],
  ['a_test.go', 'func TestX(t *testing.T) { sums(t, 1, 2) }', true],
])('in %s, whether this asserts: %s', (path, text, asserts) => {
  expect(read(path, text).tests).toMatchObject([{ asserts }]);
});

test.each([
  ['A.java', 'class A {\n  static final int[][] SUMS = {\n    {2, 3, 5},\n  };\n  int[] own = {1};\n}'],
  ['A.cs', 'class A {\n  public static int[] SUMS = new[]\n  {\n    5,\n  };\n}'],
  ['a.kt', 'val SUMS: List<Int> = listOf(5)\nval made = make(listOf(1))'],
  ['a.c', 'const int SUMS[][3] = {{2, 3, 5}}; /* b = [1] */\nvoid f() {\n  b[0] = (1);\n}'],
  ['a.php', "class A {\n  const SUMS = ['}' => 5];\n}"],
  ['a.go', 'var (\n\tSUMS = map[string]int{`]`: 5}\n\tsteps = []func(){}\n\tstd = Encoding{1}\n)'],
  ['a.py', "class A:\n    SUMS = [5]  # it's\n    def f(self):\n        self.rows = [1]"],
  ['a.js', 'export const SUMS = [{ fn: "add", sum: 5 }];\nexport const api = { add: () => 1 };'],
])('in %s only a constant of plain values is a table', (path, text) => {
  expect([...tablesIn(path, text)]).toEqual([['SUMS', expect.stringMatching(/5[\s,]*[\]})]/)]]);
});
