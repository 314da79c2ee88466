import { readdirSync } from 'node:fs';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { connect } from '../support/clients.ts';
import { startPostgres } from '../support/databases.ts';
import { describeWith, program } from '../support/programs.ts';
import { Workspace } from '../support/workspace.ts';
import { mountsOn, testEitherDatabase } from './either-database.ts';
import { readData, statementsFor, wrongVerdicts } from './statements.ts';

const FUNCTIONS = `
  create function unmarked_count() returns bigint language sql as 'select count(*) from users';
  create function unmarked_name(uid int) returns text language plpgsql as $$
    declare found_name text; n int := 0;
    begin select name into found_name from users where id = uid; n := n + unmarked_count();
      if n > 0 then return found_name; end if; return null; end $$;
  create function atomic_count() returns bigint begin atomic select count(*) from orders; end;
  create function looks_stable() returns int stable language plpgsql as $$ begin perform pg_advisory_lock(7); return 1; end $$;
  create function through_another() returns int language sql as 'select looks_stable()';
  create function builds_sql() returns void language plpgsql as $$ begin execute 'select pg_stat_' || 'reset()'; end $$;
  create view locking_view as select pg_try_advisory_lock(8);
  create function behind_operator(int, int) returns int language sql as 'delete from audit_log returning id';
  create operator ### (function = behind_operator, leftarg = int, rightarg = int)`;

const TABLES = ['users', 'orders', 'audit_log', 'orders_archive', 'order_stats'];
const STATE = `select concat(${TABLES.map((table) => `(select json_agg(t) from ${table} t)`)}) as data,
  (select string_agg(relname || relfilenode, ',' order by relname) from pg_class) as relations,
  (select string_agg(coalesce(last_value, 0)::text, ',') from pg_sequences) as sequences,
  (select count(*) from pg_locks where locktype = 'advisory') as locks,
  (select count(*) from pg_largeobject_metadata) as objects, (select count(*) from pg_replication_slots) as slots,
  (select count(*) from pg_statistic) as statistics, (select max(stats_reset) from pg_stat_database) as reset`;

describeWith(['postgres'], 'postgres', () => {
  const space = new Workspace();
  let server;
  let gateway;
  beforeAll(async () => {
    const hostile = [
      'datestyle=German',
      'extra_float_digits=-5',
      'bytea_output=escape',
      'standard_conforming_strings=off',
    ];
    server = await startPostgres(program('postgres'), ['timezone=UTC', ...hostile]);
    await server.admin(readData('schema.postgres.sql') + FUNCTIONS);
    space.configure(mountsOn('postgres', { DATABASE_URI: server.url }));
    gateway = await connect(space, { env: { TZ: 'Asia/Kolkata' } });
  });
  afterAll(() => space.dispose().finally(() => server?.dispose()));

  test('a list in params is an array or a document, as the statement takes it', async () => {
    const sql = 'select $1::jsonb as a, $2::json as b, $3::text[] as c';
    const { rows } = await gateway.json('ro__query', { sql, params: [[], [1, { n: 2 }], ['x']] });
    expect(rows).toEqual([{ a: [], b: [1, { n: 2 }], c: ['x'] }]);
    expect(await gateway.failure('ro__query', { sql: 'select nme, $1', params: [[]] })).toMatch(/SQL error.*nme/);
  });

  test('every statement gets its verdict, and nothing has changed afterwards', async () => {
    const before = await server.admin(STATE);
    expect(await wrongVerdicts(gateway, 'ro__query', statementsFor('postgres', { hidden: true }), server)).toEqual([]);
    expect(await server.admin(STATE)).toEqual(before);
    expect(readdirSync(server.files)).toEqual([]);
  });

  test("values are exact, whatever the process's zone and the server's settings", async () => {
    const values = {
      '9007199254740993::int8': '"9007199254740993"',
      'count(*)': '1',
      '19.90::numeric(10,2)': '"19.90"',
      '0.1::float8 + 0.2': '0.30000000000000004',
      "'NaN'::float8": '"NaN"',
      "'-Infinity'::float4": '"-Infinity"',
      "date '2024-03-10'": '"2024-03-10"',
      "timestamp '2024-03-10 12:00:00.123456'": '"2024-03-10 12:00:00.123456"',
      "timestamptz '2024-03-10 15:00:00.123456+03'": '"2024-03-10 12:00:00.123456+00"',
      "interval '1 day 2 hours'": '"1 day 02:00:00"',
      '\'{"id": 1790000000000000001}\'::jsonb': '{"id":1790000000000000001}',
      "'\\x00ff'::bytea": '"\\\\x00ff"',
      'array[[1.10, null], [9007199254740993, 0]]': '[["1.10",null],["9007199254740993","0"]]',
      "array['a,b', 'NULL', '', 'q\"\\', null]": '["a,b","NULL","","q\\"\\\\",null]',
      "'{}'::int[]": '[]',
      true: 'true',
      null: 'null',
      "'żółć 😀'": '"żółć 😀"',
    };
    const columns = Object.keys(values).map((sql, at) => `${sql} as c${at}`);
    const expected = Object.values(values).map((json, at) => `"c${at}":${json}`);
    expect(await gateway.text('ro__query', { sql: `select ${columns}` })).toContain(`"rows":[{${expected}}]`);
  });

  test('params stay values', async () => {
    const params = ["'; delete from users; --", [1, 2], { a: [1] }, null, true];
    const sql = 'select $1::text as a, $2::int[] as b, $3::jsonb as c, $4::int as d, $5::bool as e';
    expect(Object.values((await gateway.json('ro__query', { sql, params })).rows[0])).toEqual(params);
    const { stdout } = await space.cli([
      'call',
      'ro__query',
      '{"sql": "select $1::int8 as id", "params": [1790000000000000001]}',
    ]);
    expect(JSON.parse(stdout)).toMatchObject({
      columns: [{ name: 'id', type: 'int8' }],
      rows: [{ id: '1790000000000000001' }],
    });
  });

  test('COPY FROM STDIN fails, and does not wait for input', async () => {
    expect(await gateway.failure('rw__query', { sql: 'copy audit_log from stdin' })).toContain('use INSERT');
  });

  testEitherDatabase('postgres', () => ({ server, gateway }), {
    sleep: 'select pg_sleep(600)',
    sleepers: `select pid as id from pg_stat_activity where wait_event = 'PgSleep'`,
    endless: 'select generate_series(1, 1000000000) as n',
    connectionId: 'pg_backend_pid()',
    killConnection: (id) => `select pg_terminate_backend(${id})`,
  });
});
