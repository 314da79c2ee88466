import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test } from 'vitest';
import { connect } from '../support/clients.ts';
import { stillAlive } from '../support/processes.ts';
import { openWire } from '../support/wire.ts';
import { fixture, workspace } from '../support/workspace.ts';

const good = fixture('scripted');

/** A workspace whose server `a` writes down all that it is sent. */
function watched(env = {}, fields = {}) {
  const space = workspace();
  space.configure({ a: fixture('scripted', { EVENTS: space.path('events.jsonl'), ...env }, fields), good });
  return { space, events: (method) => space.lines('events.jsonl').filter((event) => event.method === method) };
}

test('a missing command, a missing folder and a server that dies at once each say why, and the rest works', async () => {
  const broken = fixture('scripted', { MODE: 'broken' });
  const gateway = await connect(
    workspace({ missing: { command: 'no-such-program' }, nowhere: { ...good, cwd: 'gone' }, broken, good }),
  );
  expect(await gateway.names()).toContain('good__echo');
  expect(await gateway.json('qe__status')).toMatchObject({
    ok: false,
    servers: [
      { state: 'failed', problem: expect.stringContaining('"no-such-program" was not found') },
      { state: 'failed', problem: expect.stringContaining('gone does not exist') },
      { state: 'failed', problem: expect.stringMatching(/exited with code 3.*out of memory/s) },
      { state: 'up' },
    ],
  });
  expect(await gateway.failure('missing__anything')).toContain('was not found');
});

test('a silent server holds up neither the handshake, nor calls, nor the list; a latecomer arrives by list_changed', async () => {
  const space = workspace();
  const patient = { startupTimeoutMs: 600_000 };
  const late = fixture('scripted', { START_AFTER: space.path('go') }, patient);
  space.configure({ silent: fixture('scripted', { MODE: 'silent' }, patient), late, good });
  const wire = await openWire(space);
  const order = [];
  const listing = wire.request('tools/list').finally(() => order.push('list'));
  await wire.call('good__echo').finally(() => order.push('call'));
  const keysIn = ({ result }) => [...new Set(result.tools.map(({ name }) => name.split('__')[0]))];
  expect(keysIn(await listing)).toEqual(['good', 'qe']);
  expect(order).toEqual(['call', 'list']);

  space.write('go', '');
  await expect.poll(() => wire.notices('notifications/tools/list_changed').length).toBe(1);
  expect(keysIn(await wire.request('tools/list'))).toEqual(['late', 'good', 'qe']);
});

test('a server that does not start in time is ended, and the setting is named', async () => {
  const { space, events } = watched({ MODE: 'silent' }, { startupTimeoutMs: 2000 });
  expect(await (await connect(space)).failure('a__echo')).toContain('servers.a.startupTimeoutMs');
  await expect.poll(() => stillAlive(events('start').map(({ pid }) => pid))).toEqual([]);
});

test("noise on a server's stdout is skipped and reported; ours carries only protocol", async () => {
  const wire = await openWire(watched({ MODE: 'noisy' }).space);
  expect((await wire.call('a__echo', { n: 1 })).result.content[0].text).toBe('{"n":1}');
  expect((await wire.call('qe__status')).result.structuredContent.servers[0].warnings).toEqual([
    expect.stringContaining('"a banner"'),
  ]);
  expect(wire.received.map(({ jsonrpc }) => jsonrpc)).toEqual(['2.0', '2.0', '2.0']);
});

test.each(['legacy', 'modern'])('malformed tools cost a %s client only themselves', async (era) => {
  const object = { type: 'object' };
  const tools = [
    null,
    { inputSchema: object },
    { name: 'array', inputSchema: { type: 'array' } },
    { name: 'required', inputSchema: { ...object, required: true } },
    { name: 'untyped', inputSchema: { properties: { any: true } } },
    { name: 'odd', description: 5, annotations: { readOnlyHint: 'yes' }, icons: 'x', inputSchema: object },
    { name: 'dangling', inputSchema: object, outputSchema: { ...object, properties: { a: { $ref: '#/nope' } } } },
    { name: 'icon', inputSchema: object, icons: [{ src: 'x', sizes: '48x48', theme: 'blue' }] },
    { name: 'nullable', inputSchema: object, outputSchema: { ...object, properties: { a: { nullable: true } } } },
    'fine',
    'fine',
  ];
  const gateway = await connect(watched({ TOOLS: JSON.stringify(tools) }).space, { era });
  expect((await gateway.names()).filter((name) => name.startsWith('a__'))).toEqual([
    'a__untyped',
    'a__odd',
    'a__dangling',
    'a__icon',
    'a__nullable',
    'a__fine',
  ]);
  expect((await gateway.server('a')).warnings).toHaveLength(4);
});

test.each(['', 'looping', 'endless', 'hung-resources'])('a paged list is gathered whole (%s)', async (MODE) => {
  const tools = Array.from({ length: 25 }, (_, index) => `t${index}`);
  const gateway = await connect(watched({ TOOLS: JSON.stringify(tools), PAGE_SIZE: '4', MODE }).space);
  await gateway.text('a__t24');
  expect((await gateway.names()).filter((name) => name.startsWith('a__'))).toEqual(tools.map((name) => `a__${name}`));
});

test('a crash fails the open calls with the last stderr lines; none is sent again, and the next call restarts', async () => {
  const { space, events } = watched({ API_KEY: 'k-8f3a2b91' });
  const gateway = await connect(space);
  const hanging = gateway.failure('a__hang');
  await expect.poll(() => events('tools/call').length).toBe(1);
  for (const text of await Promise.all([gateway.failure('a__crash'), hanging])) {
    expect(text).toMatch(/exited with code 3.*out of memory, with key REDACTED.*not repeated/s);
  }
  expect(await gateway.server('a')).toMatchObject({ state: 'failed' });
  expect(await gateway.json('a__echo', { n: 1 })).toEqual({ n: 1 });
  expect(events('tools/call').map(({ params }) => params.name)).toEqual(['hang', 'crash', 'echo']);
  expect(events('start')).toHaveLength(2);
  expect(gateway.stderr() + JSON.stringify(space.audit())).not.toContain('k-8f3a2b91');
});

test('a server that keeps failing is not started for every call', async () => {
  const { space, events } = watched({ MODE: 'broken' });
  const gateway = await connect(space);
  let last = '';
  for (let call = 0; call < 12; call++) last = await gateway.failure('a__echo');
  expect(last).toMatch(/out of memory.*next try is in \d+ s/s);
  expect(events('start').length).toBeLessThan(9);
});

test('a call times out and is cancelled, unless progress extends it', async () => {
  const { space, events } = watched({}, { timeoutMs: 1500 });
  const gateway = await connect(space);
  const [slow, hung] = await Promise.all([
    gateway.text('a__slow', { steps: 25, stepMs: 100 }),
    gateway.failure('a__hang'),
  ]);
  expect([slow, hung]).toEqual(['done', expect.stringContaining('servers.a.timeoutMs')]);
  expect(events('notifications/cancelled')).toHaveLength(1);
  expect(events('start')).toHaveLength(1);
  await expect.poll(() => space.audit().map(({ outcome }) => outcome)).toEqual(['timeout', 'ok']);
});

test('a server that is stuck for good is replaced, also while calls keep coming', async () => {
  const gateway = await connect(watched({}, { timeoutMs: 1500 }).space);
  const { pid } = await gateway.json('a__about');
  await gateway.failure('a__freeze');
  const calls = [];
  const stream = setInterval(() => calls.push(gateway.call('a__echo')), 200);
  onTestFinished(() => clearInterval(stream));
  await expect.poll(() => stillAlive([pid])).toEqual([]);
  clearInterval(stream);
  await Promise.all(calls);
  expect((await gateway.json('a__about')).pid).not.toBe(pid);
});

test.each(['local', 'remote'])(
  'a %s server waits while the client does not read, and nothing is lost',
  async (kind) => {
    const space = workspace();
    const remote = async () => ({ url: (await workspace({ good: { ...good, prefix: false } }).serve()).url });
    space.configure({
      a: fixture('scripted', {}, { timeoutMs: 2000 }),
      good: kind === 'remote' ? await remote() : good,
    });
    const wire = await openWire(space);
    await Promise.all([wire.call('a__echo'), wire.call('good__echo')]);
    wire.child.stdout.pause();
    const slow = wire.call('a__slow', { steps: 30, stepMs: 100 });
    const sizes = Array.from({ length: 40 }, (_, index) => 2 ** 20 + index);
    const answers = Promise.all(sizes.map((bytes) => wire.call('good__big', { bytes })));
    await expect.poll(() => space.audit().length).toBeGreaterThan(18);
    // Past the deadline of the slow call, whose progress is not read either.
    await sleep(2200);
    expect(space.audit().length).toBeLessThan(25);
    wire.child.stdout.resume();
    expect((await answers).map(({ result }) => result.content[0].text.length)).toEqual(sizes);
    expect((await slow).result.content[0].text).toBe('done');
  },
);

test('a config that mounts the gateway inside itself ends after one level', async () => {
  const space = workspace();
  space.configure({
    self: {
      command: process.execPath,
      args: [new URL('../../dist/cli.js', import.meta.url).pathname],
      env: { QUALIEN_MCP_HOME: space.home },
    },
  });
  expect(await (await connect(space)).failure('self__qe__status')).toContain('inside itself');
});
