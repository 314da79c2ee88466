import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fixture, NO_DEFAULTS, workspace } from '../support/workspace.ts';
import { startConsole } from './support/console.ts';

test('a run that the rig spoiled is no change of outcome', async () => {
  const space = workspace();
  const path = space.write('count.case.json', {
    name: 'Counts',
    steps: [{ call: 'counter__count', match: { isThird: false } }],
  });
  const exitCodeWith = async (counter) => {
    space.write(join(space.home, 'config.json'), { servers: { ...NO_DEFAULTS, counter } });
    return (await space.cli(['run', path])).code;
  };
  const missing = { command: join(space.top, 'no-such-program') };
  const wrong = { name: 'Counts', steps: [{ call: 'counter__count', match: { isThird: true } }] };

  expect(await exitCodeWith(fixture('counter'))).toBe(0);
  space.write(path, wrong);
  expect(await exitCodeWith(fixture('counter'))).toBe(1);
  expect(await exitCodeWith(missing)).toBe(2);
  expect(await exitCodeWith(fixture('counter'))).toBe(1);

  const { cases } = await (await startConsole(space)).api('flakiness');
  expect(cases).toMatchObject([{ counts: { passed: 1, failed: 2, error: 1 }, flips: 1 }]);
});

test('a case is one row in all checkouts of its project, and another in another project', async () => {
  const space = workspace();
  space.write(join(space.home, 'config.json'), { servers: { ...NO_DEFAULTS, counter: fixture('counter') } });
  for (const [folder, name, isThird] of [
    ['one', 'shop', false],
    ['two', 'shop', true],
    ['blog', 'blog', true],
    ['three', 'shop', false],
  ]) {
    space.write(`${folder}/package.json`, { name });
    space.write(`${folder}/cases/count.case.json`, { steps: [{ call: 'counter__count', match: { isThird } }] });
    await space.cli(['run'], { cwd: space.path(folder) });
  }
  expect((await (await startConsole(space)).api('flakiness')).cases).toMatchObject([
    { project: 'shop', counts: { passed: 2, failed: 1 }, flips: 2 },
    { project: 'blog', flips: 0 },
  ]);
});

test('a result counts once, however often it is merged, and also when its shard ran elsewhere', async () => {
  const space = workspace({});
  for (const name of ['a', 'b']) space.write(`cases/${name}.case.json`, { steps: [{ sleep: 0 }] });
  await space.cli(['run', '--shard', '1/2', '--out', 'shards/1']);
  await space.cli(['run', '--shard', '2/2', '--out', 'shards/2'], { env: { QUALIEN_MCP_HOME: space.path('far') } });
  for (const out of ['one', 'two']) await space.cli(['merge', 'shards', '--out', out]);
  const once = { counts: { passed: 1 } };
  expect((await (await startConsole(space)).api('flakiness')).cases).toMatchObject([once, once]);
});

test('a run in progress is shown as running, wherever its reports go, and a killed one as an error', async () => {
  const space = workspace({});
  space.write('cases/a.case.json', { steps: [{ sleep: 0 }] });
  space.write('cases/b.case.json', { steps: [{ sleep: 600_000 }] });
  const { child, ended } = space.start(['run', '--out', 'out']);
  const { api } = await startConsole(space);
  const newest = async () => (await api('runs')).rows[0];
  await expect.poll(newest).toMatchObject({ value: { isRunning: true, counts: { passed: 1, error: 0 } } });
  child.kill('SIGKILL');
  await ended;
  utimesSync(join(space.home, 'history', (await newest()).id, 'running.lock'), 0, 0);
  expect(await newest()).toMatchObject({
    value: { isRunning: false, verdict: 'error', counts: { passed: 1, error: 1 } },
  });
});
