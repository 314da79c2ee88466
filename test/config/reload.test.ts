import { once } from 'node:events';
import { renameSync, rmSync } from 'node:fs';
import { createServer } from 'node:net';
import { expect, test } from 'vitest';
import { connect, OWN_TOOLS } from '../support/clients.ts';
import { stillAlive } from '../support/processes.ts';
import { openWire } from '../support/wire.ts';
import { fixture, NO_DEFAULTS, workspace } from '../support/workspace.ts';

const server = (NAME, fields?) => fixture('scripted', { NAME }, fields);

test('an edit touches only the servers that changed', async () => {
  const space = workspace({
    same: server('same'),
    guarded: server('guarded'),
    changed: server('old'),
    removed: server('removed'),
  });
  const gateway = await connect(space);
  const pidsOf = (...keys) => Promise.all(keys.map(async (key) => (await gateway.json(`${key}__about`)).pid));
  const [same, guarded, changed, removed] = await pidsOf('same', 'guarded', 'changed', 'removed');
  const answerOnceReloaded = gateway.text('changed__slow', { steps: 15, stepMs: 100 });

  const servers = {
    ...NO_DEFAULTS,
    same: server('same'),
    guarded: server('guarded', { tools: { deny: ['echo'] } }),
    changed: server('new'),
    added: server('added'),
  };
  renameSync(space.write('draft.json', { servers }), space.path('qualien-mcp.config.json'));
  await expect.poll(gateway.names).toContain('added__echo');
  expect(await gateway.names()).not.toContain('removed__echo');
  expect(await gateway.failure('guarded__echo')).toContain('tools.deny');
  expect((await gateway.json('changed__about')).env.NAME).toBe('new');
  expect(await pidsOf('same', 'guarded')).toEqual([same, guarded]);
  expect(await answerOnceReloaded).toBe('done');
  await expect.poll(() => stillAlive([changed, removed])).toEqual([]);
});

test('a broken or emptied file keeps the last good config, and qe__status says so', async () => {
  const guarded = { a: server('a', { readOnly: true }) };
  const space = workspace(guarded);
  const gateway = await connect(space);
  const problems = async () => (await gateway.json('qe__status')).problems.join();
  for (const [content, problem] of [
    ['{"servers": {\n"a": {"readonly": false}}}', 'qualien-mcp.config.json:2:7'],
    ['', 'is empty'],
  ]) {
    space.write('qualien-mcp.config.json', content);
    await expect.poll(problems).toContain(problem);
    expect(await gateway.failure('a__echo')).toContain('read-only');
  }
  space.configure({ a: server('a') });
  await expect.poll(problems).toBe('');
  await gateway.text('a__echo');
});

test('an overlay that appears or goes is announced', async () => {
  const space = workspace({ a: server('a') });
  const wire = await openWire(space);
  const count = async () => (await wire.request('tools/list')).result.tools.length;
  const all = await count();
  const overlay = space.write('qualien-mcp.config.local.json', { servers: { a: { tools: { allow: ['echo'] } } } });
  await expect.poll(() => wire.notices('notifications/tools/list_changed').length).toBe(1);
  expect(await count()).toBe(1 + OWN_TOOLS.length);
  rmSync(overlay);
  await expect.poll(count).toBe(all);
});

test('a root that is created later comes into use', async () => {
  const space = workspace({ filesystem: { roots: ['src', 'tests'] } });
  const gateway = await connect(space);
  expect((await gateway.server('filesystem')).problem).toContain('Create one');
  for (const path of ['src/a.txt', 'tests/a.txt']) {
    space.write(path, path);
    await expect.poll(() => gateway.text('filesystem__read_text_file', { path })).toBe(path);
  }
});

test('a changed server waits for the port that the old one holds, and its tools stay listed meanwhile', async () => {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const HOLDS_PORT = probe.address().port;
  await once(probe.close(), 'close');
  const space = workspace({ a: fixture('scripted', { HOLDS_PORT, NAME: 'old' }) });
  const gateway = await connect(space);
  await gateway.text('a__echo');
  const open = gateway.text('a__slow', { steps: 15, stepMs: 100 });
  space.configure({ a: fixture('scripted', { HOLDS_PORT, NAME: 'new' }), b: server('b') });
  await expect.poll(() => gateway.server('b')).toBeDefined();
  expect(await gateway.names()).toContain('a__echo');
  expect(await open).toBe('done');
  await expect.poll(async () => (await gateway.json('a__about')).env.NAME).toBe('new');
});

test('raising the time to start, as the message says, starts the server', async () => {
  const space = workspace();
  const configure = (startupTimeoutMs) =>
    space.configure({ a: fixture('scripted', { START_AFTER: 'go' }, { startupTimeoutMs }) });
  configure(300);
  const gateway = await connect(space);
  expect(await gateway.names()).toEqual(OWN_TOOLS);
  space.write('go', '');
  configure(60_000);
  await expect.poll(gateway.names).toContain('a__echo');
});
