// What bench/fuzz.bench.mjs, and files saved as people save them, once broke. A quadratic reader times these out.
import { expect, test } from 'vitest';
import { isMeantAsCase } from '../../src/cases/markdown.ts';
import { parseCase, refusal } from '../../src/cases/source.ts';
import { ExactNumber, parseJson, parseJsonKeeping, stringifyJson } from '../../src/core/json.ts';
import { JsonDocument } from '../../src/core/json-document.ts';
import { deviceSchema } from '../../src/servers/tv/config/device.ts';
import { inspectSql } from '../../src/sql/inspect.ts';

const STEPS = '{"steps":[{"sleep":1}]}';
const FENCED = `\`\`\`json\n${STEPS}\n\`\`\`\n`;

test.each(['{"result":{"a":1},"r\\u0065sult":{"a":2}}', '{"result":{"a":1},"result":{"a":\n2}}'])(
  'of a member that is given twice, the one that was read is sent on: %j',
  (text) => expect(stringifyJson(parseJsonKeeping(text, ['result']).result)).toBe('{"a":2}'),
);

test('a number with a huge exponent keeps its text', () => {
  const text = `1e${'9'.repeat(20_000_000)}`;
  expect(parseJson(text)).toEqual(new ExactNumber(text));
});

test('a long string is read, and keeps the odd spaces that count as plain ones outside it', () => {
  const long = `\u00a0${'x'.repeat(12_000_000)}`;
  expect(new JsonDocument(`[\u00a0${JSON.stringify(long)}]`, 'file').value[0] === long).toBe(true);
});

test.each([
  ['empty lines', '\r\n'.repeat(400_000)],
  ['empty lines in a fence', `\`\`\`json\n${'\n'.repeat(400_000)}\`\`\``],
  ['a long fence', `${'~'.repeat(1_000_000)}\n`.repeat(2)],
  ['a long line that is no fence', `\`\`\`${'a'.repeat(1_000_000)}\``],
])('a Markdown case is found after %s', (_title, before) => {
  expect(isMeantAsCase(before)).toBe(false);
  expect(parseCase(`${before}\n${FENCED}`, 'a.md').case.steps).toEqual([{ sleep: 1 }]);
});

test('Markdown that was copied from a web page keeps its title and devices', () => {
  const source = parseCase(`#\u00a0Title\n-\u00a0**devices:**\u00a0tv\n\u00a0${FENCED}`, 'a.md');
  expect(source).toMatchObject({ name: 'Title', devices: ['tv'] });
});

test('of many faults in a long case, the first are placed and the rest counted', () => {
  const source = parseCase('\n'.repeat(1_000_000) + STEPS, 'a.json');
  const problems = Array(5000).fill({ path: ['steps', 0], message: 'wrong.' });
  expect(refusal(problems.map((problem) => ({ ...problem, source }))).message).toMatch(
    /^a\.json:1000001:11: step 1: wrong\.[\s\S]*and 4990 more\.$/,
  );
});

test('SQL that would unfold to a huge text is refused', async () => {
  const unfolding = `${`format('${'%1$s'.repeat(9)}', `.repeat(40)}' '${')'.repeat(40)}`;
  expect((await inspectSql(`select ts_stat(${unfolding})`, 'postgres')).refusal).toMatch(/cannot be judged/);
});

test("SQL that is too deep for PostgreSQL's parser is not judged as MySQL instead", async () => {
  const deep = `select pg_advisory_lock(1${'+1'.repeat(50_000)})`;
  expect((await inspectSql(deep, undefined)).refusal).toMatch(/too deeply/);
});

test('a file that was pasted with its fence is read', () => {
  expect(new JsonDocument(FENCED, 'file').value).toEqual(JSON.parse(STEPS));
});

test.each([
  ['', 'file:1:1: the file is empty'],
  ['{"id":"a","platform":"Tizen "}', 'Did you mean "tizen"?'],
  ['{"id":"a"}', '"pc", "cdp"; it is missing.'],
  ['{"port":NaN}', 'file:1:9: JSON has no NaN'],
  ['{"headless":True}', 'JSON spells these true, false and null'],
])('the message for %j names its cause', (text, message) => {
  expect(() => new JsonDocument(text, 'file').read(deviceSchema)).toThrow(message);
});

test('a version in quotes is not taken for a later one', () => {
  expect(() => parseCase('{"version":"1","steps":[1]}', 'a.json')).toThrow(
    'version: expected a number, without quotes',
  );
});
