import { appendFileSync, mkdirSync, readdirSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Workspace, workspace } from '../support/workspace.ts';
import { startConsole } from './support/console.ts';

const SECRET = 'not-for-the-console';
const RUN = '20260101T000000-abcdef';
const EVIDENCE = `history/${RUN}/evidence`;
const space = new Workspace();
const inHome = (name) => join(space.home, name);
let served;

beforeAll(async () => {
  served = await startConsole(space);
});
afterAll(() => space.dispose());

test('it refuses a missing or wrong token, a foreign Host or Origin, and anything but GET', async () => {
  const statusOf = async (...given) => (await served.send(...given)).status;
  for (const path of ['/', '/page.js', '/api/calls']) {
    const right = `${path}?token=${served.token}`;
    expect([await statusOf(right), await statusOf(path), await statusOf(`${right}0`)]).toEqual([200, 401, 401]);
    for (const headers of [
      { host: 'shop.example' },
      { origin: 'http://shop.example' },
      { origin: 'http://127.0.0.1:1' },
      { origin: 'null' },
    ])
      expect(await statusOf(right, { headers })).toBe(403);
    expect(await statusOf(right, { headers: { origin: served.origin } })).toBe(200);
    for (const method of ['POST', 'PUT', 'DELETE']) expect(await statusOf(right, { method })).toBe(405);
  }
  expect(served.origin).toMatch(/^http:\/\/127\.0\.0\.1:/);
  expect((await served.get('/')).headers['content-security-policy']).toMatch(/^default-src 'none'; script-src 'self';/);
});

test('a port that is taken, or none at all, gets a clear error', async () => {
  expect(await space.cli(['console', '--port', new URL(served.origin).port])).toMatchObject({
    code: 1,
    stdout: '',
    stderr: expect.stringContaining('Give another with --port'),
  });
  expect((await space.cli(['console', '--port', 'eighty'])).stderr).toContain('--port takes a number');
});

test('it serves nothing but records, and follows no link', async () => {
  const own = [
    'credentials.json',
    'config.json',
    'logins/a.json',
    'trust/a.json',
    'tasks/a/request.json',
    'artifacts/note.png',
  ];
  for (const name of own) space.write(inHome(name), `${SECRET}\n`);
  const outside = space.write('outside/agent.log', `${SECRET}\n`);
  const links = [`${EVIDENCE}/1.png`, 'tasks/a/visual/0/a.png', 'tasks/a/agent.log', 'logs/audit.jsonl'];
  for (const name of links) {
    mkdirSync(join(inHome(name), '..'), { recursive: true });
    symlinkSync(name.endsWith('png') ? inHome('credentials.json') : outside, inHome(name));
  }
  symlinkSync(space.path('outside'), inHome(`${EVIDENCE}/folder`));
  symlinkSync(space.path('outside'), inHome('tasks/b'));

  const climbs = [`${EVIDENCE}/../../../credentials.json`, 'tasks/a/visual/../../../artifacts/note.png'];
  for (const path of [...own, ...links, ...climbs, outside, `${EVIDENCE}/folder/agent.log`, '', '\0']) {
    expect([path, (await served.get('/file', { path })).status]).toEqual([path, 404]);
    expect((await served.get(`/${encodeURI(path)}`)).text).not.toContain(SECRET);
  }
  for (const id of ['a', 'b', '../../project/outside'])
    expect((await served.get('/api/log', { id })).text).not.toContain(SECRET);
  expect(await served.api('calls')).toMatchObject({ items: [], unreadable: 0 });
  rmSync(inHome('logs/audit.jsonl'));
});

test('evidence that could be a page is only a download', async () => {
  for (const name of ['a.html', 'a.svg', 'a.har']) {
    space.write(inHome(`${EVIDENCE}/${name}`), '<script>1</script>');
    expect((await served.get('/file', { path: `${EVIDENCE}/${name}` })).headers).toMatchObject({
      'content-type': 'application/octet-stream',
      'content-disposition': `attachment; filename="${name}"`,
      'content-security-policy': expect.stringMatching(/^sandbox;/),
      'x-content-type-options': 'nosniff',
    });
  }
});

test('paging back through any log gives each line once, in order', async () => {
  const line = fc.tuple(
    fc.constantFrom('', 'é', '\r', '<b>', '€'),
    fc.constantFrom(0, 1, 80, 60_000),
    fc.constantFrom(1, 2, 170),
  );
  const linesOf = ([text, length, times]) => Array(length > 100 ? 1 : times).fill(text.repeat(length));
  await fc.assert(
    fc.asyncProperty(
      fc.array(line, { maxLength: 20, size: 'max' }),
      fc.constantFrom('', 'half'),
      async (parts, unfinished) => {
        const lines = parts.flatMap(linesOf);
        space.write(inHome('tasks/c/agent.log'), lines.map((text) => `${text}\n`).join('') + unfinished);
        const pages = [await served.api('log', { id: 'c' })];
        while (pages.at(-1).older) pages.push(await served.api('log', { id: 'c', before: pages.at(-1).older }));
        expect(pages.flatMap(({ items }) => items.map(({ item }) => item)).reverse()).toEqual(lines);
        expect(pages[0].unfinished).toBe(unfinished);
      },
    ),
    { seed: 1, numRuns: 25 },
  );
});

test('following misses no late line of a rotated file, and totals forget a dropped one', async () => {
  const file = inHome('logs/audit.jsonl');
  const call = (tool) => `${JSON.stringify({ v: 1, time: '2026-01-01T00:00:00Z', tool, ms: 1, outcome: 'ok' })}\n`;
  const counted = async () => (await served.api('call-totals')).tools.map(({ tool }) => tool).sort();
  let { newer } = await served.api('calls');
  const news = async () => {
    const page = await served.api('calls', { after: newer });
    ({ newer } = page);
    return page.items.map(({ item }) => item.tool);
  };
  space.write(file, call('a') + call('b').slice(0, 9));
  expect([await news(), await counted()]).toEqual([['a'], ['a']]);
  appendFileSync(file, call('b').slice(9));
  renameSync(file, `${file}.1`);
  space.write(file, call('c'));
  expect(await news()).toEqual(['c', 'b']);
  appendFileSync(`${file}.1`, call('d'));
  expect([await news(), await news(), await counted()]).toEqual([['d'], [], ['a', 'b', 'c', 'd']]);
  rmSync(`${file}.1`);
  expect(await counted()).toEqual(['c']);
  await news();
  for (const text of [call('e') + call('f'), '']) {
    space.write(file, text);
    const page = await served.api('calls', { after: newer });
    expect([page.isContinued, page.items.length]).toEqual([false, text ? 2 : 0]);
    ({ newer } = page);
  }
});

function writeTask(taskId, fields) {
  const at = '2026-01-01T00:00:00Z';
  const record = { version: 1, taskId, title: '', agentId: 'a', createdAt: at, updatedAt: at, progress: '' };
  space.write(inHome(`tasks/${taskId}/task.json`), { ...record, roundsUsed: 0, reports: 0, ...fields });
}

test("an agent's rate counts only what says something about its work", async () => {
  rmSync(inHome('tasks'), { recursive: true });
  const tasks = {
    plan: { status: 'succeeded', roundsUsed: 1, reports: 1 },
    unverified: { status: 'needs_attention' },
    login: { status: 'failed', errorType: 'login' },
    later: { status: 'succeeded', version: 2 },
    repaired: { status: 'succeeded', roundsUsed: 3, reports: 3 },
    verifiedByHand: { status: 'succeeded', reports: 1 },
    wrong: { status: 'needs_attention', errorType: 'verification', roundsUsed: 1, reports: 1 },
    slow: { status: 'failed', errorType: 'timeout' },
  };
  for (const [id, fields] of Object.entries(tasks)) writeTask(id, fields);
  space.write(inHome('tasks/plan/request.json'), { dryRun: true });
  await expect
    .poll(async () => (await served.api('task-totals')).agents)
    .toEqual([{ agentId: 'a', tasks: 7, succeeded: 2, unsuccessful: 2, rounds: 3, withRounds: 1 }]);
});

test('tasks come page by page, and one whose gateway is gone is interrupted', async () => {
  rmSync(inHome('tasks'), { recursive: true });
  const ids = Array.from({ length: 120 }, (_none, index) => `tsk_${1119 - index}`);
  for (const [index, taskId] of ids.entries())
    writeTask(taskId, { status: index % 2 ? 'failed' : 'running', owner: { host: 'gone' } });
  const listed = async (query) => {
    const { rows, next } = await served.api('tasks', query);
    return [...rows.map(({ id }) => id), ...(next ? await listed({ ...query, before: next }) : [])];
  };
  expect(await listed({})).toEqual(ids);
  await expect.poll(() => listed({ status: 'interrupted' })).toEqual(ids.filter((_id, index) => index % 2 === 0));
});

test('the history drops its oldest runs, and a home that cannot take it changes no verdict', async () => {
  const other = workspace({});
  const history = join(other.home, 'history');
  const run = () => other.cli(['run', other.write('a.case.json', { steps: [{ call: 'qe__status' }] })]);
  other.write(history, 'a file in the way');
  expect(await run()).toMatchObject({ code: 0, stderr: expect.stringContaining('The console will not show this run') });
  rmSync(history);
  const ids = Array.from({ length: 2000 }, (_none, index) => `20200101T000000-${100_000 + index}`);
  for (const id of ids) mkdirSync(join(history, id), { recursive: true });
  await run();
  expect(readdirSync(history).sort().slice(0, -1)).toEqual(ids.slice(1));
});
