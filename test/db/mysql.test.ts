import { readdirSync } from 'node:fs';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { connect } from '../support/clients.ts';
import { PASSWORD, startMysql } from '../support/databases.ts';
import { describeWith, program } from '../support/programs.ts';
import { Workspace } from '../support/workspace.ts';
import { mountsOn, testEitherDatabase } from './either-database.ts';
import { readData, statementsFor, wrongVerdicts } from './statements.ts';

/** The path of a `mysqld` runs this suite against MySQL itself, in place of MariaDB. */
const MYSQLD = process.env.QUALIEN_TEST_MYSQLD;

const FUNCTIONS = `
  create function unmarked_count() returns int begin declare n int; select count(*) into n from users; set n := n + 0; return n; end;
  create function looks_stable() returns int reads sql data return get_lock('held', 0);
  create function through_another() returns int no sql return looks_stable();
  create view locking_view as select get_lock('viewed', 0) as got;
  create table digits (d int); insert into digits values (0), (1), (2), (3), (4), (5), (6), (7), (8), (9)`;

const STATE = `checksum table users, orders, audit_log, orders_archive ${MYSQLD ? '' : ', invoice_seq'}; show full tables;
  select is_used_lock('deploy'), is_used_lock('x'), is_used_lock('held'), is_used_lock('viewed'), @@max_connections`;

describeWith(['mariadb'], 'mysql', () => {
  const space = new Workspace();
  let server;
  let gateway;
  beforeAll(async () => {
    server = await startMysql(MYSQLD ? { server: MYSQLD } : program('mariadb'), ['--default-time-zone=+03:00']);
    await server.admin(readData('schema.mysql.sql'));
    await server.admin(FUNCTIONS);
    const env = {
      MYSQL_HOST: '127.0.0.1',
      MYSQL_PORT: server.port,
      MYSQL_USER: 'qe',
      MYSQL_PASS: PASSWORD,
      MYSQL_DB: 'shop',
    };
    space.configure(mountsOn('mysql', env));
    // The config's own variables win over an address that happens to be in the environment.
    gateway = await connect(space, { env: { TZ: 'America/St_Johns', DATABASE_URL: 'mysql://127.0.0.1:1/other' } });
  });
  afterAll(() => space.dispose().finally(() => server?.dispose()));

  test('a ZEROFILL decimal comes without its padding', async () => {
    await server.admin('create table padded (n decimal(6,2) zerofill); insert into padded values (0.5), (19.9)');
    const { rows } = await gateway.json('ro__query', { sql: 'select n from padded order by n' });
    expect(rows).toEqual([{ n: '0.50' }, { n: '19.90' }]);
  });

  test('every statement gets its verdict, and nothing has changed afterwards', async () => {
    const before = await server.admin(STATE);
    const runs = ({ truth }) => truth?.[MYSQLD ? 'mysql9' : 'mariadb10'].runs ?? true;
    const statements = statementsFor('mysql', { hidden: true });
    expect(await wrongVerdicts(gateway, 'ro__query', statements, { files: server.files, runs })).toEqual([]);
    expect(await server.admin(STATE)).toEqual(before);
    expect(readdirSync(server.files)).toEqual([]);
  });

  test('the session stops a write that the catalog does not show', async () => {
    await server.admin(`create user blind@'127.0.0.1' identified by 'no-peeking'; grant select, execute on shop.* to blind@'127.0.0.1';
      create function sly() returns int reads sql data begin delete from audit_log; return 1; end`);
    const url = `mysql://blind:no-peeking@127.0.0.1:${server.port}/shop`;
    const config = space.write('blind.json', { servers: { mysql: { env: { DATABASE_URI: url } } } });
    const { stdout } = await space.cli(['call', '--config', config, 'mysql__query', '{"sql": "select sly()"}']);
    expect(stdout).toMatch(/read-only, and the database said.*1792/);
    expect(await server.admin('select id from audit_log')).toHaveLength(2);
  });

  test("values are exact, whatever the process's and the server's zone", async () => {
    const values = [
      ['bigint unsigned', '18446744073709551615', '"18446744073709551615"'],
      ['bigint', '42', '42'],
      ['decimal(10,2)', '19.90', '"19.90"'],
      ['float', '0.1', '0.1'],
      ['date', "'2024-03-10'", '"2024-03-10"'],
      ['datetime(6)', "'2024-03-10 12:00:00.123456'", '"2024-03-10 12:00:00.123456"'],
      ['timestamp(6)', "'2024-03-10 15:00:00.123456'", '"2024-03-10 12:00:00.123456+00:00"'],
      ['time', "'-100:00:01'", '"-100:00:01"'],
      ['json', `'{"id": 1790000000000000001}'`, '{"id":1790000000000000001}'],
      ['varbinary(4)', "x'00ff'", '"0x00ff"'],
      ['bit(3)', "b'101'", '5'],
      ["set('a','b')", "'a,b'", '"a,b"'],
      ['varchar(9) character set latin1', "'café'", '"café"'],
      ['text collate utf8mb4_bin', "'żółć 😀'", '"żółć 😀"'],
      ['int', 'null', 'null'],
    ];
    await server.admin(`create table kinds (${values.map(([type], at) => `c${at} ${type}`)});
      insert into kinds values (${values.map(([, sql]) => sql)})`);
    const expected = values.map(([, , json], at) => `"c${at}":${json}`);
    expect(await gateway.text('ro__query', { sql: 'select * from kinds' })).toContain(`"rows":[{${expected}}]`);
  });

  test.each(['', 'NO_BACKSLASH_ESCAPES,ANSI_QUOTES'])(
    'any text comes back from params as it went in, in mode "%s"',
    async (mode) => {
      await server.admin(`set global sql_mode = '${mode}'`);
      const text = fc.string({ unit: fc.constantFrom(...`'"\\?;#-/* \n\0é😀a`) });
      const property = fc.asyncProperty(text, text, async (a, b) => {
        const { rows } = await gateway.json('ro__query', {
          sql: "select ? as a, '?' as q, /* ? */ ? as b",
          params: [a, b],
        });
        expect(rows).toEqual([{ a, q: '?', b }]);
      });
      await fc.assert(property, { seed: 3, numRuns: 30 }).finally(() => server.admin('set global sql_mode = default'));
    },
  );

  test("a statement is judged again by the session's own sql_mode", async () => {
    await server.admin(`set global sql_mode = 'NO_BACKSLASH_ESCAPES'`);
    const sql = `select 'a\\' into outfile "${server.files}/mode" -- '`;
    const said = await gateway
      .failure('ro__query', { sql })
      .finally(() => server.admin('set global sql_mode = default'));
    expect(said).toContain('read-only');
    expect(readdirSync(server.files)).toEqual([]);
  });

  testEitherDatabase('mysql', () => ({ server, gateway }), {
    sleep: 'select sleep(600)',
    sleepers: `select id as id from information_schema.processlist where info = 'select sleep(600)'`,
    endless: `select a.d from ${[...'abcdefghi'].map((alias) => `digits ${alias}`)}`,
    connectionId: 'connection_id()',
    killConnection: (id) => `kill ${id}`,
  });
});
