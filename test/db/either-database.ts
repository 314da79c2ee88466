// What must hold for both databases alike.
import { expect, test } from 'vitest';
import { connect } from '../support/clients.ts';
import { freePort, PASSWORD } from '../support/databases.ts';
import { workspace } from '../support/workspace.ts';

/** `shared()` gives the suite's `server` and a `gateway` with `ro`, `rw` and `hasty` mounted on it. */
export function testEitherDatabase(use, shared, { sleep, sleepers, endless, connectionId, killConnection }) {
  test('stops reading at the cap', async () => {
    const { gateway } = shared();
    for (const sql of [endless, `${endless} limit 900000000`]) {
      const { rows, rowCount, truncated } = await gateway.json('ro__query', { sql, maxRows: 3 });
      expect([rows.length, rowCount, truncated]).toEqual([3, 3, true]);
    }
    expect(await gateway.json('ro__query', { sql: endless })).toMatchObject({ rowCount: 1000, truncated: true });
    const exactly = await gateway.json('ro__query', { sql: 'select id from users', maxRows: 3 });
    expect(exactly).toMatchObject({ rowCount: 3, truncated: false });
  });

  test('keeps every column of a repeated name, and the columns of an empty result', async () => {
    const { gateway } = shared();
    const { rows } = await gateway.json('ro__query', { sql: 'select 1 as id, 2 as id, 3 as id_2, 4 as id' });
    expect(rows).toEqual([{ id: 1, id_3: 2, id_2: 3, id_4: 4 }]);
    const empty = await gateway.json('ro__query', { sql: 'select id, name from users where id < 0' });
    expect(empty).toMatchObject({ columns: [{ name: 'id' }, { name: 'name' }], rows: [], rowCount: 0 });
  });

  test('a timeout and a cancellation both stop the statement on the server', async () => {
    const { gateway, server } = shared();
    const running = async () => (await server.admin(sleepers)).length;
    expect(await gateway.failure('hasty__query', { sql: sleep })).toMatch(/Timed out.*hasty\.statementTimeoutMs/);
    await expect.poll(running).toBe(0);

    const controller = new AbortController();
    const call = gateway.call('ro__query', { sql: sleep }, { signal: controller.signal }).catch(() => 'cancelled');
    await expect.poll(running).toBe(1);
    controller.abort();
    expect(await call).toBe('cancelled');
    await expect.poll(running, { timeout: 10_000 }).toBe(0);
  });

  test('more calls than connections all get their own answer', async () => {
    const numbers = Array.from({ length: 20 }, (_, index) => index);
    const answers = await Promise.all(
      numbers.map((n) => shared().gateway.json('ro__query', { sql: `select ${n} as n` })),
    );
    expect(answers.map(({ rows }) => rows[0].n)).toEqual(numbers);
  });

  test('describes tables, and one table with its keys and indexes', async () => {
    const { gateway, server } = shared();
    await server.admin(`create table items (order_id int, line int, sku varchar(9) not null default 'x',
      primary key (order_id, line), constraint of_order foreign key (order_id) references orders (id));
      create unique index by_sku on items (sku, line)`);
    const { tables } = await gateway.json('ro__describe');
    expect(tables).toContainEqual({ schema: expect.any(String), name: 'active_users', kind: 'view' });
    const items = await gateway.json('ro__describe', { table: `${tables[0].schema}.items` });
    expect(items.columns.map(({ name, nullable }) => `${name} ${nullable}`)).toEqual([
      'order_id false',
      'line false',
      'sku false',
    ]);
    expect(items.columns[2]).toMatchObject({
      type: expect.stringContaining('(9)'),
      default: expect.stringContaining('x'),
    });
    expect(items.primaryKey).toEqual(['order_id', 'line']);
    expect(items.foreignKeys).toEqual([
      { name: 'of_order', columns: ['order_id'], table: 'orders', references: ['id'] },
    ]);
    expect(items.indexes).toContainEqual({ name: 'by_sku', columns: ['sku', 'line'], unique: true });
    expect(await gateway.failure('ro__describe', { table: 'itemz' })).toContain('Did you mean "items"?');
    expect(await gateway.failure('ro__describe', { table: "x'; drop table items; --" })).toContain('no table');
  });

  test('readOnly: false lifts both layers and says so, except under the composite', async () => {
    const { gateway, server } = shared();
    const { tools } = await gateway.client.listTools();
    const annotationsOf = (name) => tools.find((tool) => tool.name === name).annotations;
    expect(annotationsOf('ro__query')).toEqual({ readOnlyHint: true });
    expect(annotationsOf('rw__query')).toEqual({ readOnlyHint: false, destructiveHint: true });

    await gateway.json('rw__query', { sql: 'create table notes (n int)' });
    expect(await gateway.json('rw__query', { sql: 'insert into notes values (1), (2)' })).toMatchObject({
      rowCount: 2,
    });
    expect(await gateway.failure('rw__query', { sql: 'begin' })).toContain('cannot span calls');
    const read = { tool: 'rw__query', arguments: { sql: 'select n from notes' } };
    expect(await gateway.json('qe__verify_api_vs_db', { api: read, db: read })).toMatchObject({ match: true });
    for (const sql of ['delete from notes', 'select touch_user(1)']) {
      const report = await gateway.json('qe__verify_api_vs_db', { api: read, db: { ...read, arguments: { sql } } });
      expect(report).toMatchObject({ match: false, reason: expect.stringMatching(/^The database.*read-only/) });
    }
    expect(await server.admin('select n from notes order by n')).toEqual([{ n: 1 }, { n: 2 }]);
  });

  test('a wrong password, a closed port, a broken URL and a SQL error are clear, and show no secret', async () => {
    const { server } = shared();
    const at = (url) => ({ use, env: { DATABASE_URL: url } });
    const space = workspace({
      good: at(server.url),
      wrong: at(server.url.replace(encodeURIComponent(PASSWORD), 'not-the-password')),
      down: at(server.url.replace(`:${server.port}`, `:${await freePort()}`)),
      broken: at(server.url.replace(encodeURIComponent(PASSWORD), PASSWORD)),
      unset: { use },
    });
    const gateway = await connect(space);
    const said = [];
    for (const key of ['wrong', 'down', 'broken', 'good', 'unset']) {
      said.push(await gateway.failure(`${key}__query`, { sql: 'select nme from users' }));
    }
    expect(said).toEqual([
      expect.stringMatching(/Cannot log in .*127\.0\.0\.1.*user and password in servers\.wrong\.env/),
      expect.stringMatching(/Cannot connect .*ECONNREFUSED.*running/),
      expect.stringContaining('Percent-encode'),
      expect.stringMatching(/SQL error .*nme/),
      expect.stringContaining('DATABASE_URI'),
    ]);
    const doctor = await space.cli(['doctor']);
    expect(doctor.stdout).toMatch(/ok +good: .* answers, read-only/);
    expect(doctor.stdout).toMatch(/FAIL +wrong: Cannot log in/);
    const everything = [...said, doctor.stdout, gateway.stderr(), JSON.stringify(space.audit())].join();
    expect(everything).not.toMatch(/s3cret|not-the-password/);
  });

  test('a connection lost during a call costs that call, and a restart costs none', async () => {
    const { gateway, server } = shared();
    const lost = gateway.failure('ro__query', { sql: sleep });
    await expect.poll(async () => (await server.admin(sleepers)).length).toBe(1);
    await server.admin(killConnection((await server.admin(sleepers))[0].id));
    expect(await lost).toMatch(/was lost.*next call connects anew/);

    const idOf = async () => (await gateway.json('ro__query', { sql: `select ${connectionId} as id` })).rows[0].id;
    expect(await idOf()).toBeGreaterThan(0);
    await server.stop();
    await server.start();
    expect(await idOf()).toBeGreaterThan(0);
  });
}

export function mountsOn(use, env) {
  return { ro: { use, env }, rw: { use, env, readOnly: false }, hasty: { use, env, statementTimeoutMs: 300 } };
}
