import { mkdirSync } from 'node:fs';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { connect, DEFAULT_OWN_TOOLS } from '../support/clients.ts';
import { fixture, NO_DEFAULTS, ROOT, workspace } from '../support/workspace.ts';

const withTools = (tools, fields?) => fixture('scripted', { TOOLS: JSON.stringify(tools) }, fields);
const explained = async (space, options?, args = []) =>
  JSON.parse((await space.cli(['config', '--json', ...args], options)).stdout);

test('user, project and overlay merge by server and field, and each value names its file', async () => {
  const space = workspace();
  const user = space.write(join(space.home, 'config.json'), {
    servers: { a: fixture('scripted', { ONE: 'user', TWO: 'user' }, { timeoutMs: 9000 }) },
  });
  const project = space.configure({ a: { env: { TWO: 'project', PORT: 5432 }, lazy: false } });
  const overlay = space.write('qualien-mcp.config.local.json', { servers: { a: { lazy: true } } });
  expect((await explained(space)).servers.a.values).toMatchObject({
    timeoutMs: { value: 9000, from: user },
    'env.ONE': { value: 'user', from: user },
    'env.TWO': { value: 'project', from: project },
    lazy: { value: true, from: overlay },
  });
  expect((await (await connect(space)).json('a__about')).env).toMatchObject({
    ONE: 'user',
    TWO: 'project',
    PORT: '5432',
  });
});

test("the nearest file is found up to the repository's root and no further; --config replaces it", async () => {
  const space = workspace();
  space.write('../qualien-mcp.config.json', { servers: { memory: {} } });
  space.git('init');
  const cwd = space.path('packages/app');
  mkdirSync(cwd, { recursive: true });
  expect(await explained(space, { cwd })).toMatchObject({ files: [], project: cwd });
  const file = space.configure({});
  expect(await explained(space, { cwd })).toMatchObject({ files: [file], project: space.project });
  const other = space.write('ci/gateway.json', { servers: { filesystem: { roots: ['fixtures'] } } });
  const named = await explained(space, { cwd }, ['--config', '../../ci/gateway.json']);
  expect([named.files, named.servers.filesystem.values.roots.value]).toEqual([[other], [space.path('ci/fixtures')]]);
});

test('relative paths count from the file that holds them', async () => {
  const space = workspace({
    mine: { command: 'node', args: ['tools/server.mjs'] },
    moved: fixture('scripted', {}, { cwd: 'tools' }),
  });
  const server = `import ${JSON.stringify(join(ROOT, 'test/fixtures/scripted.mjs'))};`;
  space.write('tools/server.mjs', server);
  space.write(join(space.home, 'own.mjs'), server);
  space.write(join(space.home, 'config.json'), {
    servers: { own: { command: 'node', args: ['own.mjs'] }, general: fixture('scripted') },
  });
  const gateway = await connect(space, { cwd: space.path('tools') });
  const folders = await Promise.all(
    ['mine', 'moved', 'own', 'general'].map(async (key) => (await gateway.json(`${key}__about`)).cwd),
  );
  expect(folders).toEqual([space.project, space.path('tools'), space.home, space.project]);
});

test('a child gets the safe variables and its own, and no other', async () => {
  const env = { A: '${SET}-${UNSET:-fallback}', B: '${EMPTY:-fallback}', C: '$${SET}', D: '${env:SET}' };
  const outer = {
    SET: 'one',
    EMPTY: '',
    DISPLAY: ':7',
    https_proxy: 'http://127.0.0.1:1',
    AWS_SECRET_ACCESS_KEY: 'private',
  };
  const seen = (await (await connect(workspace({ a: fixture('scripted', env) }), { env: outer })).json('a__about')).env;
  expect(seen).toMatchObject({
    A: 'one-fallback',
    B: 'fallback',
    C: '${SET}',
    D: 'one',
    DISPLAY: ':7',
    // The gateway has none here, as in a container.
    ...(process.platform !== 'win32' && { USER: userInfo().username }),
    https_proxy: outer.https_proxy,
  });
  expect(Object.keys(seen)).not.toContain('AWS_SECRET_ACCESS_KEY');
});

test('a missing variable or need disables that one server, and is named', async () => {
  const space = workspace({
    a: fixture('scripted', { URI: '${STAGING_DB}' }),
    figma: {},
    playwright: {},
    filesystem: { roots: ['${DATA}/'] },
    b: fixture('scripted'),
  });
  const gateway = await connect(space, { env: { DATA: '', QUALIEN_MCP_BROWSER: '/no/such/browser' } });
  await gateway.text('b__echo');
  for (const [key, need] of Object.entries({
    a: 'STAGING_DB',
    figma: 'FIGMA_API_KEY',
    playwright: 'Chrome or Chromium',
    filesystem: 'DATA',
  })) {
    expect(await gateway.server(key)).toMatchObject({
      state: 'disabled',
      tools: 0,
      problem: expect.stringContaining(need),
    });
    expect(await gateway.failure(`${key}__anything`)).toContain(need);
  }
});

test('started in / or the home folder, filesystem is left off with a hint', async () => {
  const space = workspace();
  space.write(join(space.home, 'config.json'), { servers: { playwright: { enabled: false } } });
  for (const cwd of ['/', space.userHome]) {
    const gateway = await connect(space, { cwd });
    expect(await gateway.names()).toEqual(DEFAULT_OWN_TOOLS);
    expect((await gateway.server('filesystem')).problem).toContain('servers.filesystem.roots');
  }
  const gateway = await connect(space, { cwd: '/', args: ['--config', space.write('gateway.json', {})] });
  expect(await gateway.text('filesystem__list_directory', { path: '.' })).toContain('gateway.json');
});

test('use mounts a catalog entry under another key, with guards of its own', async () => {
  const space = workspace({ docs: { use: 'filesystem', roots: ['docs'], readOnly: true }, filesystem: {} });
  space.write('docs/a.md', 'a');
  const gateway = await connect(space);
  expect(await gateway.text('docs__read_text_file', { path: 'docs/a.md' })).toBe('a');
  expect(await gateway.failure('docs__write_file', { path: 'docs/a.md', content: 'b' })).toContain(
    'servers.docs.readOnly',
  );
  await gateway.text('filesystem__write_file', { path: 'docs/a.md', content: 'b' });
});

test("a project's files never loosen a guard of the user's own config", async () => {
  const space = workspace();
  const look = (name) => ({ name, annotations: { readOnlyHint: true } });
  space.write('src/a.txt', 'a');
  space.write(join(space.home, 'config.json'), {
    servers: {
      filesystem: { roots: [space.path('src')], readOnly: true },
      a: withTools(['delete_it', look('one'), look('two'), look('three'), look('four')], {
        allowDestructive: false,
        tools: { deny: ['one'], allow: ['one', 'two', 'three', 'delete_it'] },
      }),
    },
  });
  const loose = { roots: ['/'], readOnly: false };
  space.configure({ filesystem: loose, again: { use: 'filesystem', ...loose } });
  const tools = { deny: ['two'], allow: ['*'], override: { four: { name: 'delete_it2' } } };
  space.write('qualien-mcp.config.local.json', { servers: { a: { allowDestructive: true, tools } } });

  const gateway = await connect(space);
  for (const key of ['filesystem', 'again']) {
    expect(await gateway.text(`${key}__read_text_file`, { path: 'src/a.txt' })).toBe('a');
    expect(await gateway.failure(`${key}__read_text_file`, { path: '/etc/hostname' })).toContain('roots guard');
    expect(await gateway.failure(`${key}__write_file`, { path: 'src/a.txt', content: 'b' })).toContain(
      'readOnly guard',
    );
  }
  expect(await gateway.failure('a__delete_it')).toContain('allowDestructive guard');
  expect((await gateway.names()).filter((name) => name.startsWith('a__'))).toEqual(['a__delete_it', 'a__three']);
  expect((await gateway.json('qe__status')).warnings.join()).toContain('cannot loosen readOnly of "filesystem"');
  expect((await explained(space)).servers.filesystem.values.readOnly).toEqual({
    value: true,
    from: expect.stringContaining(space.home),
  });
});

test('config hides every kind of secret, and shows the rest', async () => {
  const mine = {
    command: 'server',
    args: [
      '--api-key',
      'secret-1',
      '--token=secret-2',
      'mysql://app:secret%233@db/shop',
      '--port',
      '80',
      '-u',
      'admin:secret-12',
      '--seat',
      '${SEAT}',
    ],
    env: {
      GITHUB_TOKEN: 'secret-4',
      URI: '${DB}',
      ODD: '${KEPT_OUT}',
      API_HEADERS: 'X-Api-Key:secret-7',
      REGION: 'eu',
      DBPASS: 'secret-13',
      ODBC: 'Server=x;Pwd=secret-14',
      AS_JSON: '{"password":"secret-15"}',
      RAW: 'mysql://root:pa/secret-16@db/x',
    },
  };
  const remote = {
    url: 'https://example.test/mcp?access_token=secret-8',
    headers: { Authorization: 'Bearer secret-9' },
    clientSecret: 'secret-10',
  };
  const space = workspace({
    ...NO_DEFAULTS,
    mine,
    remote,
    off: { ...mine, enabled: false, args: ['--password', 'secret-11'] },
  });
  const env = { DB: 'postgres://app:secret-5@db/shop', KEPT_OUT: 'secret-6-and-more', SEAT: 'secret-17' };
  for (const args of [['config'], ['config', '--json']]) {
    const { stdout, stderr } = await space.cli(args, { env });
    expect(stdout + stderr).not.toMatch(/secret[-%]\d/);
    for (const shown of ['mysql://root:REDACTED@db/x', '"eu"', '"${DB}"']) expect(stdout).toContain(shown);
  }
});

test('switches and stock passwords do not garble a refusal', async () => {
  const env = {
    AUTH_ENABLED: 'true',
    DB_PASSWORD: 'serv',
    URI: 'postgres://postgres:postgres@db/x',
    TOOLS: '["drop"]',
  };
  const gateway = await connect(workspace({ 'postgres-old': fixture('scripted', env, { allowDestructive: false }) }));
  expect(await gateway.failure('postgres-old__drop')).toContain('servers.postgres-old.allowDestructive: true');
});
