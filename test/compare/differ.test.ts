import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compareRows, compareSubset } from '../../src/compare/compare.ts';
import { jsonOfResult, tableIn } from '../../src/compare/envelopes.ts';
import { ExactNumber, parseJson } from '../../src/core/json.ts';

const UUID = 'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11';
const buffer = (bytes) => JSON.stringify(Buffer.from(bytes));

/** The API's value and the database's, as JSON; then the column's type, or options. All model-labelled. */
const SAME = [
  ['19.9', '"19.90"'],
  ['"19.9"', '19.90'],
  ['"19.9"', '"19.90"', 'numeric'],
  ['1e21', '"1e+21"'],
  ['0', '"-0.00"'],
  ['42', '"42"', 'varchar'],
  ['true', '1'],
  ['true', '"t"'],
  ['true', buffer([1])],
  ['5', buffer([0, 5])],
  ['"AP8="', buffer([0, 255])],
  ['"AP8="', '"\\\\x00ff"'],
  ['"00FF"', '"0x00ff"', 'varbinary'],
  [`"${UUID}"`, buffer(Buffer.from(UUID.replaceAll('-', ''), 'hex'))],
  ['"ab"', '"ab   "', 'bpchar'],
  ['["a","b c",null]', '"{a,\\"b c\\",NULL}"'],
  ['[]', '"{}"'],
  ['{}', '"{}"'],
  ['["b","a"]', '"a,b"', 'set'],
  ['[1.1]', '["1.10"]', 'numeric[]'],
  ['"2024-03-10T12:00:00Z"', '"2024-03-10 12:00:00"'],
  ['"2024-03-10T00:00:00.000Z"', '"2024-03-10"'],
  ['"2024-03-10T15:00:00+0300"', '"2024-03-10 12:00:00.000000+00"'],
  ['"2024-07-01T10:00:00Z"', '"2024-07-01 12:00:00"', { timeZone: 'Europe/Berlin' }],
  ['"2024-03-31T00:59:59Z"', '"2024-03-31 01:59:59"', { timeZone: 'Europe/Berlin' }],
  ['"2024-03-31T01:00:00Z"', '"2024-03-31 03:00:00"', { timeZone: 'Europe/Berlin' }],
  ['"2024-03-09T21:00:00Z"', '"2024-03-10"', { timeZone: '+03:00' }],
  ['"12:00"', '"12:00:00.000"'],
  ['"22:00:00Z"', '"01:00:00+03"'],
  ['"Sun, 10 Mar 2024 12:00:00 GMT"', '"2024-03-10 15:00:00+03"'],
  ['{"a":1,"seen":2}', '{"a":1}', { ignore: ['v.seen'] }],
  ['1.1', '"1.09"', { tolerance: 0.01 }],
  ['"2024-03-10T12:00:00.123Z"', '"2024-03-10 12:00:00.123999+00"', { tolerance: { v: 1 } }],
];
const DIFFERENT = [
  ['"19.9"', '"19.90"'],
  ['1.1', '"1.10"', 'text'],
  ['7', '"007"'],
  ['"007"', '7', 'int4'],
  ['1000', '"1E3"'],
  ['0.1', '"0.1000000000000000001"'],
  ['0', 'null'],
  ['""', 'null'],
  ['0', '""'],
  ['false', 'null'],
  ['true', '2'],
  ['"true"', 'true'],
  ['null', '"NaN"'],
  ['16', '"0x10"'],
  ['"Ann"', '"ann"'],
  ['"ab"', '"ab "'],
  ['"\\u00e9"', '"e\\u0301"'],
  ['"ap8="', buffer([0, 255])],
  ['[1,2]', '[2,1]'],
  ['[1]', '[1,1]'],
  ['[]', '{}'],
  ['[]', 'null'],
  ['{"a":1}', '{}'],
  ['{"read":true,"admin":true}', '{"read":true}'],
  ['[{"a":{"b":1,"c":2}}]', '[{"a":{"b":1}}]'],
  ['49', '"\\\\x31"', 'bytea'],
  ['"12:00:00Z"', '"12:00:00+03"'],
  ['"09:00-17:00"', '"10:00-16:00"'],
  ['"Sun, 10 Mar 2024 12:00:00 GMT"', '"2024-03-10 12:00:00.5+00"'],
  ['{"userId":41}', '{"user_id":42}', { tolerance: 1 }],
  ['["a"]', '"a"'],
  ['"2024-03-01"', '"2024-02-30"'],
  ['"0024-01-01"', '"1924-01-01"'],
  ['"2024-03-09T21:00:00.000Z"', '"2024-03-10"'],
  ['"2024-03-10T23:00:00Z"', '"2024-03-10"'],
  ['"2024-03-10T12:00:00.123Z"', '"2024-03-10 12:00:00.123456+00"'],
  ['"2024-03-10T12:00:01Z"', '"2024-03-10 12:00:00+00"', { tolerance: 5000 }],
  ['"2024-10-27T00:30:00Z"', '"2024-10-27 01:30:00+00"', { timeZone: 'Europe/Berlin' }],
  ['1.1', '"1.0899999999999999999"', { tolerance: 0.01 }],
  ['1790000000000000000', '1790000000000000001', { tolerance: 0.5 }],
];

test('values agree by meaning, alone and among rows that have no key', () => {
  const verdicts = ([api, db, given = {}]) => {
    const options = typeof given === 'string' ? { types: { v: given } } : given;
    const [record, row, other] = [{ v: parseJson(api) }, { v: parseJson(db) }, { v: 'other' }];
    return [compareRows(record, [row], options).match, compareRows([record, other], [other, row], options).match];
  };
  expect(SAME.filter((pair) => verdicts(pair).includes(false))).toEqual([]);
  expect(DIFFERENT.filter((pair) => verdicts(pair).includes(true))).toEqual([]);
});

const pathsOf = (...given) => compareRows(...given).differences.map(({ path }) => path);

test('rows pair one to one', () => {
  const [a, b] = [{ n: 1 }, { n: 2 }];
  const withId = (rows) => rows.map((row) => ({ id: 1, ...row }));
  expect(compareRows([a, a, b], [a, b, b]).match).toBe(false);
  expect(compareRows(a, [a, a]).match).toBe(false);
  expect(pathsOf(withId([a, a]), withId([a]))).toEqual(['[id=1]']);
  expect(pathsOf(withId([a, b]), withId([b, a]))).toEqual([]);
  expect(pathsOf([a, b], [b, a], { ordered: true })).toEqual(['[0].n', '[1].n']);
  expect(pathsOf([a, b], [b, { n: 3 }], { tolerance: 1 })).toEqual([]);
  const lines = [1, 2].map((line) => ({ order_id: 1, line, n: 1 }));
  const api = [2, 1].map((line) => ({ orderId: 1, line, n: line }));
  expect(pathsOf(api, lines, { key: ['orderId', 'line'] })).toEqual(['[order_id=1,line=2].n']);
  expect(() => compareRows(api, lines, { key: ['lines'] })).toThrow('Did you mean "line"?');
});

test('an option excuses no more than it names', () => {
  const near = (name, options?) => compareRows({ [name]: 41 }, [{ [name]: 42 }], { tolerance: 1, ...options }).match;
  expect(['id', 'user_id', 'orderId', 'ID', 'paid', 'PAID'].filter((name) => near(name))).toEqual(['paid', 'PAID']);
  expect([near('line', { key: ['line'] }), near('id', { tolerance: { id: 1 } })]).toEqual([false, true]);
  expect(() => near('total', { ignore: ['[id=1].total'] })).toThrow('Write "total"');
});

test('nothing compared is no match', () => {
  expect(compareRows([], [])).toMatchObject({ match: false, reason: expect.stringContaining('allowEmpty') });
  expect(compareRows([], [], { allowEmpty: true }).match).toBe(true);
  expect(compareRows([], [{ id: 1 }], { allowEmpty: true }).match).toBe(false);
  expect(compareRows({ id: 1 }, [{ id: 2 }], { ignore: ['id'] }).match).toBe(false);
  expect(compareRows({}, [{}]).match).toBe(false);
  expect(compareRows({}, [{ constructor: 'x', toString: null }]).totalDifferences).toBe(2);
});

test('exact, map, ignore and nullEqualsMissing', () => {
  const api = { id: 1, amount: { gross: 5, net: 4 }, seenAt: 'now', links: [] };
  const db = [{ id: 1, total: '5.00', seen_at: 'then', phone: null }];
  const options = { map: { total: 'amount.gross' }, ignore: ['seen_at'], nullEqualsMissing: true };
  expect(pathsOf(api, db)).toEqual(['total', 'seen_at', 'phone']);
  expect(pathsOf(api, db, options)).toEqual([]);
  expect(pathsOf(api, db, { ...options, map: { 'amount.gross': 'total' } })).toEqual([]);
  expect(pathsOf(api, db, { ...options, exact: true })).toEqual(['amount.net', 'links']);
  expect(pathsOf(api, [{ 'amount.gross': 5 }])).toEqual([]);
  expect(pathsOf([2, 1], [{ id: 1 }, { id: 2 }])).toEqual([]);
});

test('a subset holds at any depth, and an empty list or object asserts emptiness', () => {
  const answer = { rows: [{ n: '1', tags: ['a', 'b'] }, { n: 2 }], rowCount: 2 };
  const matches = (expected) => compareSubset(answer, expected).match;
  expect([{ rows: [{ n: 2 }, { n: 1 }] }, { rowCount: 2 }].map(matches)).toEqual([true, true]);
  expect([{ rows: [] }, { rows: [{ n: 1 }] }, {}, { rows: [{ tags: ['b', 'a'] }, { n: 2 }] }].filter(matches)).toEqual(
    [],
  );
  expect(compareSubset([{ a: 1, b: 2 }, { a: 1 }], [{ a: 1 }, { b: 2 }]).match).toBe(true);
});

const leaf = fc.oneof(
  fc.integer({ min: 2 }),
  fc.boolean(),
  fc.constant(null),
  fc.string(),
  fc.uuid(),
  fc.bigInt({ min: 10n ** 18n, max: 10n ** 19n }).map((big) => new ExactNumber(String(big))),
  fc.date({ min: new Date(0), max: new Date(4e12), noInvalidDate: true }).map((date) => date.toISOString()),
);
const row = fc.record({ first_name: leaf, total: leaf, doc: fc.record({ deep: leaf, list: fc.tuple(leaf, leaf) }) });
const PLACES = [['id'], ['first_name'], ['total'], ['doc', 'deep'], ['doc', 'list', 0], ['doc', 'list', 1]];

/** The least change that a value can have. */
function changed(value) {
  if (value instanceof ExactNumber) return new ExactNumber(String(BigInt(value.text) + 1n));
  if (typeof value === 'string') return /\.\d{3}Z$/.test(value) ? value.replace('Z', '001Z') : `${value} `;
  return value === null ? 0 : typeof value === 'boolean' ? !value : value + 1;
}

function withChange(value, [step, ...rest]) {
  if (step === undefined) return changed(value);
  const inner = withChange(value[step], rest);
  return Array.isArray(value) ? value.with(step, inner) : { ...value, [step]: inner };
}

const asApi = (rows) => rows.map(({ first_name, ...rest }) => ({ ...rest, firstName: first_name, extra: 1 })).reverse();

test.each(['id', 'code'])('changing any one value gives one difference, at its path (rows have "%s")', (key) => {
  const holds = (some, pick, place) => {
    const ids = some.map((_, index) => String(1790000000000000000n + BigInt(index * 2)));
    const db = some.map((one, index) => ({ [key]: ids[index], nth: index, ...one }));
    const records = db.map((one) => ({ ...one, [key]: new ExactNumber(one[key]) }));
    expect(compareRows(asApi(records), db).match).toBe(true);

    const [index, steps] = [pick % db.length, place[0] === 'id' ? [key] : place];
    const faulty = asApi(withChange(records, [index, ...steps]));
    const path = steps.map((step) => (typeof step === 'number' ? `[${step}]` : `.${step}`)).join('');
    expect(compareRows(faulty, db).match).toBe(false);
    expect(pathsOf(faulty, db)).toEqual([`[${key === 'id' ? `id=${ids[index]}` : index}]${path}`]);
  };
  fc.assert(fc.property(fc.array(row, { minLength: 1 }), fc.nat(), fc.constantFrom(...PLACES), holds), {
    seed: 11,
    numRuns: 500,
  });
});

test('large lists without a key pair too, and a long list of differences is cut', () => {
  const db = Array.from({ length: 5000 }, (_, n) => ({ kind: n % 3, price: `${n}.50`, doc: { n } }));
  const compareWith = (change, options?) => {
    const api = db.map((one) => ({ ...one, price: Number(one.price), ...change(one) }));
    return compareRows(api.reverse(), db, options);
  };
  expect(compareWith(() => ({})).match).toBe(true);
  expect(compareWith(({ doc }) => ({ doc: JSON.stringify(doc), extra: 1 })).match).toBe(true);
  expect(compareWith(({ price }) => ({ price: Number(price) + 0.25 }), { tolerance: 0.3 }).match).toBe(true);
  const allWrong = compareWith(() => ({ kind: 9 }));
  expect(allWrong).toMatchObject({ match: false, reason: expect.stringContaining('key') });
  expect(allWrong.differences).toHaveLength(50);
  expect(allWrong.totalDifferences).toBeGreaterThanOrEqual(5000);
});

test("the usual servers' envelopes give their rows", () => {
  const rows = [{ id: 1 }, { id: 2 }];
  const blocks = (...parts) => ({
    content: parts.map((part) => ({ type: 'text', text: typeof part === 'string' ? part : JSON.stringify(part) })),
  });
  const results = [
    blocks(rows, 'Query execution time: 1.2 ms'),
    blocks(...rows),
    blocks({ success: true, data: { statements: [{ sql: 'select', rows, count: 2 }], source_id: 'default' } }),
    blocks({ columns: ['id'], rows: [[1], [2]], database: 'shop' }),
    { ...blocks('2 rows'), structuredContent: { result: rows } },
    { ...blocks(rows), structuredContent: { content: JSON.stringify(rows) } },
  ];
  for (const { json } of results.map(jsonOfResult))
    expect(tableIn(json, { isFromDatabase: true })?.rows ?? json).toEqual(rows);
  expect(tableIn({ id: 7, rows })).toBeUndefined();
  expect(tableIn({ rows, rowCount: 3 }).isTruncated).toBe(true);
  expect(jsonOfResult({ ...blocks('Not found'), structuredContent: { content: 'Not found' } }).ok).toBe(false);
  expect(jsonOfResult({ ...blocks(rows), isError: true }).ok).toBe(false);
});
