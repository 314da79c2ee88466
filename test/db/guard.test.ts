// The SQL guard in front of servers that are not ours. The scripted server accepts anything, so only the guard refuses.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { inspectSql } from '../../src/sql/inspect.ts';
import { connect } from '../support/clients.ts';
import { fixture, workspace } from '../support/workspace.ts';
import { statementsFor, wrongVerdicts } from './statements.ts';

const tool = (name, fields = {}) => ({ name, inputSchema: { type: 'object' }, ...fields });
const READS = { annotations: { readOnlyHint: true } };
const TOOLS = [
  tool('execute_sql', { annotations: { readOnlyHint: false, destructiveHint: true } }),
  tool('query', READS),
  tool('run'),
  tool('search_issues', READS),
  tool('save_report'),
  tool('list_tables'),
  tool('vacuum'),
];
const outside = (fields = {}, env = {}) => fixture('scripted', { TOOLS: JSON.stringify(TOOLS), ...env }, fields);

test.each(['postgres', 'mysql'])('%s statements get their verdicts on outside servers', async (dialect) => {
  const space = workspace({
    [dialect]: outside(),
    hinted: outside({ readOnly: true }, { DSN: `${dialect}://127.0.0.1:1/none` }),
    unknown: outside({ readOnly: true }),
  });
  const gateway = await connect(space);
  const statements = statementsFor(dialect, { hidden: false });
  for (const name of [`${dialect}__execute_sql`, 'hinted__run']) {
    expect(await wrongVerdicts(gateway, name, statements), name).toEqual([]);
  }
  // With no dialect to go by, every effect is still refused, and so is a plan that MySQL might evaluate.
  const doubtful = await wrongVerdicts(gateway, 'unknown__query', statements);
  expect(doubtful.map((line) => line.split(' -> ')[0])).toEqual(
    dialect === 'mysql' ? [] : ["allow: EXPLAIN SELECT nextval('invoice_seq'), touch_user(1)"],
  );
});

test('only arguments that hold SQL are judged as SQL', async () => {
  const gateway = await connect(workspace({ any: outside({ readOnly: true }), postgres: outside(), open: outside() }));
  const passes = async (name, args) => !(await gateway.call(name, args)).isError;
  const calls = [
    ['any__search_issues', { query: 'delete button is broken' }, true],
    ['any__query', { query: '{ orders { id } }' }, true],
    ['any__query', { query: 'DELETE FROM orders' }, false],
    ['any__query', { input: { statements: ['SELECT 1', '/* */ DROP TABLE t'] } }, false],
    ['any__run', { sqlQuery: 'SELECT 1' }, true],
    ['any__run', { query: 'mutation { pay }' }, false],
    ['any__run', { sql: "SELECT [a] FROM t WHERE x = '\\'; DELETE FROM t --'" }, false],
    ['any__run', { sql: 'SELECT 1 DELETE FROM t' }, false],
    ['any__save_report', { sql: 'SELECT 1' }, false],
    ['any__list_tables', {}, false],
    ['postgres__list_tables', {}, true],
    ['postgres__vacuum', {}, false],
    ['postgres__query', { query: 'not sql' }, false],
    ['open__run', { sql: 'DELETE FROM t' }, true],
  ];
  for (const [name, args, expected] of calls)
    expect([name, args, await passes(name, args)]).toEqual([name, args, expected]);
});

test('a refusal names the rule and the setting, is audited, and reaches no database', async () => {
  const space = workspace({ postgres: { env: { DATABASE_URI: 'postgres://127.0.0.1:1/none' } } });
  const gateway = await connect(space);
  expect(await gateway.failure('postgres__query', { sql: 'select 1 for update' })).toMatch(
    /readOnly guard: "postgres" is read-only.*locks rows.*servers\.postgres\.readOnly: false/,
  );
  await expect.poll(() => space.audit()).toMatchObject([{ outcome: 'refused', rule: 'readOnly' }]);
  expect(await gateway.failure('postgres__query', { sql: `select '${'x'.repeat(2 ** 20)}'` })).toContain('SQL length');
  const deep = `select ${'('.repeat(200_000)}1${')'.repeat(200_000)}`;
  expect(await gateway.failure('postgres__query', { sql: deep })).toContain('cannot be parsed');
  expect(await gateway.failure('postgres__query', { sql: 'select 1' })).toContain('ECONNREFUSED');

  space.configure({ postgres: { env: { DATABASE_URI: 'postgres://127.0.0.1:1/none' }, readOnly: false } });
  await expect.poll(() => gateway.failure('postgres__query', { sql: 'delete from t' })).toContain('ECONNREFUSED');
});

const NOISE = fc.string({
  unit: fc.constantFrom(...`'"\`\\;#-/*!$ \n`, 'delete ', ' into ', ' for update', '*/', '--'),
});
const HIDING_PLACES = {
  postgres: [
    (text) => `'${text.replaceAll("'", "''")}'`,
    (text) => `E'${text.replace(/['\\]/g, '\\$&')}'`,
    (text) => `$q$${text} $q$`,
    (text) => `1 as "a${text.replaceAll('"', '""')}"`,
    (text) => `1 --${text.replaceAll('\n', '')}\n`,
  ],
  mysql: [
    (text) => `'${text.replace(/['\\]/g, '\\$&')}'`,
    (text) => `"${text.replace(/["\\]/g, '$&$&')}"`,
    (text) => `1 as \`a${text.replaceAll('`', '``')}\``,
    (text) => `1 #${text.replaceAll('\n', '')}\n`,
    (text) => `1 /* ${text.replaceAll('/', '')} */`,
  ],
};

test.each(['postgres', 'mysql'])('%s: quoted text neither makes a read an effect nor hides one', async (dialect) => {
  const item = fc.tuple(fc.constantFrom(...HIDING_PLACES[dialect]), NOISE).map(([hide, text]) => hide(text));
  const effect = fc.constantFrom('; delete from t', ' from t for update', ', nextval(s)', ' into x');
  const property = fc.asyncProperty(fc.array(item, { minLength: 1 }), effect, async (items, ending) => {
    expect((await inspectSql(`select ${items}`, dialect)).refusal).toBeUndefined();
    for (const readAs of [dialect, undefined]) {
      expect((await inspectSql(`select ${items}${ending}`, readAs)).refusal).toBeDefined();
    }
  });
  await fc.assert(property, { seed: 5, numRuns: 400 });
});
