// An address that works in a database's own client works here, and means the same.
import { execFile, execFileSync } from 'node:child_process';
import { chmodSync, chownSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { PGlite } from '@electric-sql/pglite';
import { PGLiteSocketServer } from '@electric-sql/pglite-socket';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { connect, textOf } from '../support/clients.ts';
import { freePort, PASSWORD, startMysql, startPgBouncer, startPostgres } from '../support/databases.ts';
import { describeWith, program } from '../support/programs.ts';
import { workspace } from '../support/workspace.ts';

/** A private certificate for the name `localhost`, which the owner of `folder` can use. */
function certificateIn(folder, name) {
  const [cert, key] = ['crt', 'key'].map((end) => join(folder, `${name}.${end}`));
  const request = ['req', '-x509', '-newkey', 'rsa:2048', '-nodes', '-keyout', key, '-out', cert];
  execFileSync('openssl', [...request, '-subj', '/CN=db', '-addext', 'subjectAltName=DNS:localhost'], {
    stdio: 'pipe',
  });
  chownSync(key, statSync(folder).uid, statSync(folder).gid);
  return { cert, key };
}

/** For each address, the first value that `sql` gives through it, or the error. */
async function answersTo(use, addresses, sql, env = {}) {
  const servers = addresses.map((DATABASE_URI, index) => [`db${index}`, { use, env: { ...env, DATABASE_URI } }]);
  const gateway = await connect(workspace(Object.fromEntries(servers)));
  const results = await Promise.all(servers.map(([key]) => gateway.call(`${key}__query`, { sql })));
  return results.map((result) =>
    result.isError ? textOf(result) : Object.values(result.structuredContent.rows[0])[0],
  );
}

describeWith(['postgres', 'pgbouncer'], 'PostgreSQL', () => {
  let plain;
  let tls;
  let pooler;
  let own;
  let foreign;
  beforeAll(async () => {
    [plain, tls] = await Promise.all([startPostgres(program('postgres')), startPostgres(program('postgres'))]);
    [own, foreign] = ['own', 'foreign'].map((name) => certificateIn(tls.folder, name));
    for (const setting of ['ssl = on', `ssl_cert_file = '${own.cert}'`, `ssl_key_file = '${own.key}'`])
      await tls.admin(`alter system set ${setting}`);
    await tls.admin(`create user strict password 'a+b c'`);
    const rules = ['host all qe', 'hostssl all strict'].map((rule) => `${rule} 127.0.0.1/32 scram-sha-256\n`);
    writeFileSync(join(tls.folder, 'data', 'pg_hba.conf'), rules.join(''));
    await tls.admin('select pg_reload_conf()');
    await plain.admin(`create schema "App"; create schema app;
      create table t as select 'public' as v; create table app.t as select 'app' as v; create table "App".t as select 'App' as v`);
    pooler = await startPgBouncer(program('pgbouncer'), plain);
  });
  afterAll(() => Promise.all([pooler, plain, tls].map((server) => server?.dispose())));

  test('each address reaches what psql reaches, with TLS or without, and fails where psql does', async () => {
    const strict = `postgres://strict:a+b%20c@127.0.0.1:${tls.port}/postgres`;
    const named = strict.replace('127.0.0.1', 'localhost');
    const login = `qe:${encodeURIComponent(PASSWORD)}`;
    const [passfile, PGSERVICEFILE] = ['passwords', 'services'].map((name) => join(tls.folder, name));
    writeFileSync(passfile, '*:1:*:strict:wrong\n127.0.0.1:*:postgres:strict:a+b\\ c\n', { mode: 0o600 });
    const service = `host=127.0.0.1\nport=${tls.port}\nuser=strict\npassword=a+b c\ndbname=postgres\nsslmode=require`;
    writeFileSync(PGSERVICEFILE, `[first]\nport=1\n[shop]\n# Staging\n${service}\n[last]\nport=2\n`);
    const expected = [
      [plain.url, 'plain'],
      [`${plain.url}?sslmode=prefer`, 'plain'],
      [`${plain.url}?sslmode=require`, /does not support SSL/],
      [tls.url, 'tls'],
      [`${tls.url}?sslmode=allow`, 'plain'],
      [strict, 'tls'],
      [`${strict}?sslmode=allow`, 'tls'],
      [`${strict}?sslmode=require`, 'tls'],
      [`${strict}?sslmode=require&channel_binding=require`, 'tls'],
      [`${plain.url}?sslmode=disable&channel_binding=require`, /no channel binding/],
      [`${strict}?sslmode=disable`, /no encryption.*Check the TLS options/],
      [strict.replace('a+b', 'wrong'), /password authentication failed.*Check the user and password/],
      [`${strict}?sslmode=verify-ca&sslrootcert=${own.cert}`, 'tls'],
      [`${strict}?sslmode=verify-ca&sslrootcert=${foreign.cert}`, /self.signed/],
      [`${strict}?sslmode=require&sslrootcert=${foreign.cert}`, /self.signed/],
      [`${strict}?sslmode=verify-full&sslrootcert=${own.cert}`, /127\.0\.0\.1 is not in the cert/],
      [`${named}?sslmode=verify-full&sslrootcert=${own.cert}&hostaddr=127.0.0.1`, 'tls'],
      [`${named}?sslmode=verify-full`, /self.signed/],
      [`${strict}?sslmode=sure`, /"sure" is not known/],
      [`host=127.0.0.1 port=${tls.port} dbname = postgres user=strict password='a+b c'`, 'tls'],
      [`postgresql://${login}@127.0.0.1:${await freePort()},127.0.0.1:${tls.port}/postgres`, 'tls'],
      [`${plain.url}?target_session_attrs=standby`, /is not standby/],
      [`${plain.url}?dbname=missing`, /"missing" does not exist/],
      [`${plain.url}?service=staging`, /service "staging" is not in/],
      [`postgresql://${login}@:${tls.port}/postgres?host=127.0.0.1`, 'tls'],
      [`postgres://strict@127.0.0.1:${tls.port}/postgres?passfile=${passfile}`, 'tls'],
      [`postgres://qe@127.0.0.1:${tls.port}/postgres?passfile=${passfile}`, /needs a password/],
      ['service=shop', 'tls'],
      ['service=shop sslmode=disable', /no encryption/],
    ];
    const sql = `select case when ssl then 'tls' else 'plain' end from pg_stat_ssl where pid = pg_backend_pid()`;
    const answers = await answersTo(
      'postgres',
      expected.map(([address]) => address),
      sql,
      { PGSERVICEFILE },
    );
    for (const [index, [address, answer]] of expected.entries()) {
      const psql = promisify(execFile)(join(program('postgres'), 'psql'), ['-XwAtc', sql, address], {
        env: { PGSERVICEFILE },
      });
      const ofPsql = await psql.then(({ stdout }) => stdout.trim()).catch(() => 'fails');
      expect(ofPsql, address).toBe(answer instanceof RegExp ? 'fails' : answer);
      expect(answers[index], address).toMatch(answer instanceof RegExp ? answer : new RegExp(`^${answer}$`));
    }
  });

  test('the schema that an address names is the one that is read', async () => {
    const expected = {
      [plain.url]: 'public',
      [`${plain.url}?schema=app&connection_limit=5`]: 'app',
      [`${pooler.url}?schema=App&pgbouncer=true`]: 'App',
      [pooler.url]: 'public',
      [`jdbc:${plain.url}?currentSchema=none,app`]: 'app',
      [`${plain.url}?options=-c%20search_path%3Dapp`]: 'app',
      [`${plain.url}?schema=it's`]: expect.stringContaining('"t" does not exist'),
      [`${plain.url}?default_schema=app`]: expect.stringContaining('"default_schema" is not known'),
    };
    expect(await answersTo('postgres', Object.keys(expected), 'select v from t')).toEqual(Object.values(expected));
  });

  test("through PgBouncer a write commits, and leaves nothing to the pool's other clients", async () => {
    const writer = (DATABASE_URI) => ({ use: 'postgres', readOnly: false, env: { DATABASE_URI } });
    const gateway = await connect(workspace({ db: writer(pooler.url), app: writer(`${pooler.url}?schema=app`) }));
    const settings = () =>
      pooler.admin(`select name, setting from pg_settings where source = 'session' and name <> 'application_name'`);
    await gateway.json('app__query', { sql: `create table made as select 1 as n` });
    await gateway.json('db__query', { sql: 'vacuum t' });
    await gateway.json('db__query', { sql: 'do $$ begin insert into app.made values (2); commit; end $$' });
    expect(await gateway.failure('app__query', { sql: 'vacuum t' })).toContain("the database's own address");
    expect(await gateway.failure('db__query', { sql: 'insert into app.made values (1 / 0)' })).toContain('by zero');
    expect(await plain.admin('select n from app.made')).toEqual([{ n: 1 }, { n: 2 }]);
    expect(await settings()).toEqual([]);
  });

  test('through PgBouncer a slow statement is stopped by our request, and the pooler lives', async () => {
    const gateway = await connect(workspace({ postgres: { env: { DATABASE_URI: pooler.url } } }));
    const sleepers = () => plain.admin(`select pid from pg_stat_activity where wait_event = 'PgSleep'`);
    for (let round = 0; round < 8; round++) {
      const abort = new AbortController();
      const call = gateway.call('postgres__query', { sql: 'select pg_sleep(600)' }, { signal: abort.signal });
      await expect.poll(sleepers).toHaveLength(1);
      abort.abort();
      await expect(call).rejects.toThrow();
      await expect.poll(sleepers).toEqual([]);
    }
    expect(await pooler.admin('select 1 as n')).toEqual([{ n: 1 }]);
  });
});

test('a server with no TLS that takes one connection at a time is reached, as PGlite is', async () => {
  const db = await PGlite.create();
  const server = new PGLiteSocketServer({ db, host: '127.0.0.1', port: 0 });
  await server.start();
  onTestFinished(() => server.stop().then(() => db.close()));
  expect(await answersTo('postgres', [`postgres://postgres@${server.getServerConn()}/postgres`], 'select 7')).toEqual([
    7,
  ]);
});

describeWith(['mariadb'], 'MySQL', () => {
  test('with no mode, TLS is used where the server has it', async () => {
    const space = workspace();
    const { cert, key } = certificateIn(space.top, 'own');
    for (const path of [space.top, key]) chmodSync(path, 0o755);
    const settings = [[], [`--ssl-cert=${cert}`, `--ssl-key=${key}`]];
    const [plain, tls] = await Promise.all(settings.map((flags) => startMysql(program('mariadb'), flags)));
    for (const server of [plain, tls]) space.onDispose(() => server.dispose());
    await tls.admin('set global require_secure_transport = on');
    await plain.admin(`create user qe@localhost identified by '${PASSWORD}'`);
    await plain.admin('grant select on *.* to qe@localhost');
    const [{ socket }] = await plain.admin('select @@socket as socket');
    const expected = {
      [plain.url]: '',
      [`${plain.url}?ssl-mode=PREFERRED`]: '',
      [plain.url.replace(/@[^/]+/, `@(${socket})`)]: '',
      [plain.url.replace(/@[^/]+/, `@${encodeURIComponent(socket)}`)]: '',
      [`${plain.url}?ssl-mode=REQUIRED`]: expect.stringContaining('does not support secure'),
      [tls.url]: expect.stringMatching(/^TLS/),
      [`${tls.url}?ssl-mode=DISABLED`]: expect.stringContaining('Cannot log in'),
    };
    const sql = `select variable_value from information_schema.session_status where variable_name = 'SSL_VERSION'`;
    expect(await answersTo('mysql', Object.keys(expected), sql)).toEqual(Object.values(expected));
  });
});
