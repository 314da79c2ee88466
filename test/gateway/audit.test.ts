import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { connect } from '../support/clients.ts';
import { fixture, workspace } from '../support/workspace.ts';

test('each call is one line on stderr and in the audit file, with no argument and no secret', async () => {
  const space = workspace({ a: fixture('scripted', { SERVICE_TOKEN: '${GIVEN}' }, { roots: ['.'] }) });
  const gateway = await connect(space, { env: { GIVEN: 'zq81-very-private' } });
  await gateway.text('a__echo', { password: 'typed-by-the-user' });
  await gateway.failure('a__echo', { path: '/etc/zq81-very-private' });
  await gateway.failure('a__verbatim', {
    member: '"result":{"isError":true,"content":[{"type":"text","text":"typed-by-the-user"}]}',
  });
  await expect(gateway.call('a__nope')).rejects.toThrow();
  expect(await gateway.failure('qe__status', { verbose: true })).toContain('unknown key "verbose"');

  const line = (server, tool, outcome) => ({
    v: 1,
    server,
    tool: `${server}__${tool}`,
    outcome,
    ms: expect.any(Number),
    time: expect.any(String),
  });
  await expect
    .poll(() => space.audit())
    .toMatchObject([
      line('a', 'echo', 'ok'),
      { ...line('a', 'echo', 'refused'), rule: 'roots', reason: expect.stringContaining('/etc/REDACTED') },
      line('a', 'verbatim', 'error'),
      line('a', 'nope', 'error'),
      line('qe', 'status', 'error'),
    ]);
  const onStderr = () =>
    gateway
      .stderr()
      .trim()
      .split('\n')
      .map((text) => JSON.parse(text));
  await expect.poll(onStderr).toEqual(space.audit());
  expect(gateway.stderr()).not.toMatch(/zq81|typed-by/);
  expect(statSync(join(space.home, 'logs', 'audit.jsonl')).mode & 0o777).toBe(0o600);
});

test('a full audit file is rotated, and the oldest is dropped', async () => {
  const space = workspace({});
  const logs = join(space.home, 'logs');
  for (let age = 1; age <= 5; age++) space.write(join(logs, `audit.jsonl.${age}`), `${age}\n`);
  space.write(join(logs, 'audit.jsonl'), Buffer.alloc(10 * 1024 * 1024));
  await space.cli(['call', 'qe__status']);
  expect(space.audit()).toHaveLength(1);
  expect(readdirSync(logs)).toHaveLength(6);
  expect(statSync(join(logs, 'audit.jsonl.1')).size).toBe(10 * 1024 * 1024);
  expect(space.lines(join(logs, 'audit.jsonl.5'))).toEqual([4]);
});
