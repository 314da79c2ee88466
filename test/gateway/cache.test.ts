import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { connect, OWN_TOOLS } from '../support/clients.ts';
import { fixture, workspace } from '../support/workspace.ts';

async function warmed(env = {}, fields = {}) {
  const space = workspace();
  space.write('tools.json', ['echo', 'grow', 'about']);
  const configure = (more = {}) =>
    space.configure({
      a: fixture('scripted', { EVENTS: 'events.txt', TOOLS_FILE: 'tools.json', ...env, ...more }, fields),
    });
  configure();
  expect((await space.cli(['call', 'a__echo'])).code).toBe(0);
  const starts = () => space.lines('events.txt').filter(({ method }) => method === 'start').length - 1;
  return { space, configure, starts };
}

test('with a warm cache nothing starts until the first call, and racing calls start it once', async () => {
  const { space, starts } = await warmed({}, { tools: { deny: ['about'] } });
  const gateway = await connect(space);
  expect(await gateway.names()).toEqual(['a__echo', 'a__grow', ...OWN_TOOLS]);
  await gateway.failure('a__about');
  expect([starts(), (await gateway.server('a')).state]).toEqual([0, 'idle']);
  const numbers = Array.from({ length: 20 }, (_, n) => ({ n }));
  expect(await Promise.all(numbers.map((args) => gateway.json('a__echo', args)))).toEqual(numbers);
  expect([starts(), (await gateway.server('a')).state]).toEqual([1, 'up']);
});

test('lazy: false starts it at once', async () => {
  const { space, starts } = await warmed({}, { lazy: false });
  await connect(space);
  await expect.poll(starts).toBe(1);
});

test('another definition does not get the old list', async () => {
  const { space, configure } = await warmed();
  configure({ TOOLS_FILE: '', TOOLS: '["other"]' });
  expect(await (await connect(space)).names()).toEqual(['a__other', ...OWN_TOOLS]);
});

test('a change to a file that the server is given renews the list, between runs and during one', async () => {
  const { space, starts } = await warmed();
  space.write('tools.json', ['second']);
  const gateway = await connect(space);
  expect(await gateway.names()).toEqual(['a__second', ...OWN_TOOLS]);
  space.write('tools.json', ['third', 'second']);
  await expect.poll(gateway.names).toEqual(['a__third', 'a__second', ...OWN_TOOLS]);
  expect(starts()).toBe(2);
});

test('a call to a name that the list lacks renews it', async () => {
  const { space } = await warmed();
  const gateway = await connect(space);
  await gateway.text('a__grow', { name: 'unannounced', quietly: true });
  expect(await gateway.names()).not.toContain('a__unannounced');
  expect((await gateway.json('a__unannounced')).tool).toBe('unannounced');
  await gateway.client.close();

  // The cache now names a tool that a fresh server does not have.
  const next = await connect(space);
  expect(await next.names()).toContain('a__unannounced');
  await expect(next.call('a__unannounced')).rejects.toThrow('Unknown tool');
  expect(await next.names()).not.toContain('a__unannounced');
});

test('the cache holds no secret, and a damaged one is as none', async () => {
  const { space } = await warmed({ API_TOKEN: 'tok-55aa66bb' });
  const [file] = readdirSync(join(space.home, 'cache')).map((name) => join(space.home, 'cache', name));
  const text = readFileSync(file, 'utf8');
  expect(text).not.toContain('tok-55aa66bb');
  for (const damaged of [text.slice(0, 40), text.replace('"entries":[', '"entries":[null,')]) {
    writeFileSync(file, damaged);
    expect((await space.cli(['tools'])).stdout).toContain('a__echo');
  }
});

test('a home that cannot be written costs only the cache and the audit file', async () => {
  const space = workspace({ a: fixture('scripted') });
  const gateway = await connect(space, { env: { QUALIEN_MCP_HOME: join(space.write('a-file', ''), 'home') } });
  expect(await gateway.json('a__echo', { n: 1 })).toEqual({ n: 1 });
  await expect.poll(gateway.stderr).toContain('audit file cannot be written');
});

test('an assistant that can do more than the last one has the list renewed, once', async () => {
  const { space, starts } = await warmed();
  const able = { capabilities: { elicitation: {} } };
  const first = await connect(space, able);
  await expect.poll(async () => (await first.server('a')).state).toBe('up');
  await first.client.close();
  for (const options of [able, {}]) expect((await (await connect(space, options)).server('a')).state).toBe('idle');
  expect(starts()).toBe(1);
});

test('our own tools are listed from the cache too, and their first call is judged by their definition', async () => {
  const space = workspace({ web: { enabled: true, readOnly: true } });
  const cold = await (await connect(space)).client.listTools();
  // By its listed annotations it destroys. Only its definition says that a GET reads.
  const request = { method: 'GET', url: 'http://127.0.0.1:2/' };
  const firstCalls = [
    ['web__request', request, 'ECONNREFUSED'],
    ['web__request', { ...request, method: 'POST' }, 'readOnly'],
    ['qe__status', { colour: 1 }, 'unknown key "colour"'],
    [
      'qe__replay_case',
      { case: { steps: [{ call: 'web__request', arguments: { ...request, url: 1 } }] } },
      'expected text',
    ],
  ];
  for (const [tool, args, said] of firstCalls) {
    const gateway = await connect(space);
    expect(await gateway.client.listTools()).toEqual(cold);
    expect(
      JSON.stringify(await gateway.client.callTool({ name: tool, arguments: args })).replaceAll('\\', ''),
    ).toContain(said);
  }
  expect((await (await connect(space)).server('web')).state).toBe('idle');
});
