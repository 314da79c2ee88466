import { once } from 'node:events';
import { readFileSync, statSync } from 'node:fs';
import { connect as connectTcp } from 'node:net';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { LIMITS, MB } from '../../src/core/limits.ts';
import { doc, paragraph, startJira } from '../../test/composites/support/jira.ts';
import { startPostgres } from '../../test/support/databases.ts';
import { inBatches, listOf, refusalBy, sized } from '../../test/support/limits.ts';
import { program } from '../../test/support/programs.ts';
import { serveHttp } from '../../test/support/web.ts';
import { openWire } from '../../test/support/wire.ts';
import { fixture, workspace } from '../../test/support/workspace.ts';
import { calcProject, scriptedAgent, tasksGateway } from '../../test/tasks/support/tasks.ts';
import { call, measured } from './measured.ts';

test('a message, to the gateway and from a server', async () => {
  const wire = await openWire(workspace({ a: fixture('scripted') }));
  await measured(LIMITS.message, '"result":{}', async (bytes) => {
    wire.sendText(sized('{"jsonrpc":"2.0","id":"big","method":"ping","params":{"filler":"…"}}', bytes));
    return (await wire.answerTo('big')).line;
  });
  // The gateway's ids have one digit so far.
  const around = JSON.stringify({ jsonrpc: '2.0', id: 1, result: { content: [{ type: 'text', text: '' }] } }).length;
  await measured(LIMITS.message, 'xxx', async (bytes) => (await wire.call('a__big', { bytes: bytes - around })).line);
});

test('rows of one query', async () => {
  const server = await startPostgres(program('postgres'));
  const space = workspace({ postgres: { env: { DATABASE_URI: server.url } } });
  space.onDispose(server.dispose);
  const { max } = LIMITS.queryRows;
  const query = (rows, maxRows) =>
    call(space, 'postgres__query', { sql: `select generate_series(1, ${rows}) n`, maxRows });
  expect((await query(max, max)).slice(-100)).toContain(`"rowCount":${max},"truncated":false`);
  expect((await query(max + 1, max)).slice(-100)).toContain(`"rowCount":${max},"truncated":true`);
  expect(await query(1, max + 1)).toContain(`maxRows: must be at most ${max}`);
});

test("an API's answer, and its pages", async () => {
  const space = workspace();
  const origin = await serveHttp(space, ({ url }, response) => {
    const [, kind, count] = url.split('/');
    if (kind === 'pages' && count > 1) response.setHeader('link', `</pages/${count - 1}>; rel="next"`);
    response.end(
      kind === 'pages' ? `[${count === '1' ? '{"id":1}' : ''}]` : sized('[{"id":1,"a":"…"}]', Number(count)),
    );
  });
  const db = { tool: 'a__read_rows', arguments: { id: 1 }, path: 'args' };
  space.configure({
    a: fixture('scripted', { TOOLS: JSON.stringify([{ name: 'read_rows', annotations: { readOnlyHint: true } }]) }),
    postgres: { env: { DATABASE_URI: 'postgres://127.0.0.1:1/none' } },
  });
  const verify = (path) => call(space, 'qe__verify_api_vs_db', { api: { url: origin + path }, db });
  await measured(LIMITS.apiAnswer, '"match":true', (bytes) => verify(`/bytes/${bytes}`));
  await measured(LIMITS.apiPages, '"match":true', (pages) => verify(`/pages/${pages}`));
});

const post = (url, body, headers = {}) =>
  fetch(url, {
    method: 'POST',
    headers: { ...headers, 'content-type': 'application/json', accept: 'application/json, text/event-stream' },
    body: JSON.stringify({ jsonrpc: '2.0', id: 1, ...body }),
  });

test('sessions over HTTP: an idle one makes room, and busy ones do not', async () => {
  const { url } = await workspace({}).serve();
  const hello = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'a', version: '1' } };
  const open = () => post(url, { method: 'initialize', params: hello });
  const session = async () => ({ 'mcp-session-id': (await open()).headers.get('mcp-session-id') });
  const streams = [];
  const listen = async () =>
    streams.push(await fetch(url, { headers: { ...(await session()), accept: 'text/event-stream' } }));
  const idle = await session();
  const ping = async () => (await post(url, { method: 'ping' }, idle)).status;
  await inBatches(LIMITS.httpSessions.max - 1, listen);
  expect(await ping()).toBe(200);
  await listen();
  expect([await ping(), ...new Set(streams.map(({ status }) => status))]).toEqual([404, 200]);
  expect(await (await open()).text()).toMatch(refusalBy(LIMITS.httpSessions));
});

test('connections over HTTP: one more is closed unanswered', async () => {
  const space = workspace({});
  const { url } = await space.serve();
  const isAnswered = () =>
    new Promise((resolve) => {
      const socket = connectTcp(new URL(url).port, '127.0.0.1').on('error', () => {});
      space.onDispose(() => socket.destroy());
      socket.write('GET /none HTTP/1.1\r\nhost: localhost\r\n\r\n');
      Promise.any([once(socket, 'data'), new Promise((closed) => socket.on('close', closed))]).then(() =>
        resolve(socket.bytesRead > 0),
      );
    });
  await inBatches(LIMITS.httpConnections.max, async () => expect(await isAnswered()).toBe(true));
  expect(await isAnswered()).toBe(false);
});

test("a Jira issue's comments and steps, and the calls to read it", async () => {
  const space = workspace();
  const jira = await startJira(space);
  space.configure({ jira: jira.entry });
  const read = (comments) => {
    const description = 'h2. Steps to reproduce\n# Open the shop';
    jira.issues.set('SHOP-1', {
      description,
      comments: listOf(comments, (n) => ({ body: doc(paragraph(`Remark ${n}.`)) })),
    });
    return call(space, 'qe__repro_from_jira', { issue: 'SHOP-1' });
  };
  // One call for the issue, and one for each page of two comments.
  await measured(LIMITS.jiraCalls, 'Open the shop', (calls) => read(2 * (calls - 1)));
  jira.commentsAPage = 100;
  await measured(LIMITS.issueComments, 'Open the shop', read);
  await measured(LIMITS.issueSteps, 'Open the shop', (steps) => {
    jira.issues.set('SHOP-1', { description: `h2. Steps to reproduce\n${'# Open the shop\n'.repeat(steps)}` });
    return call(space, 'qe__repro_from_jira', { issue: 'SHOP-1' });
  });
});

test('open tasks', async () => {
  const space = calcProject(workspace());
  const { profile } = scriptedAgent(space, [{ until: space.path('never') }]);
  const gateway = await tasksGateway(space, { profiles: { agent: profile }, defaultAgent: 'agent' });
  for (let count = 0; count < LIMITS.openTasks.max; count++) await gateway.start();
  expect(await gateway.refusal('run_task', { task: 'More', projectPath: space.project })).toMatch(
    refusalBy(LIMITS.openTasks),
  );
});

test("an agent's log", async () => {
  const space = calcProject(workspace());
  const { max } = LIMITS.agentLog;
  const flood = `process.stdout.write(('word '.repeat(40) + '\\n').repeat(${(2 * max) / 200}))`;
  const profile = { command: process.execPath, argsTemplate: ['-e', flood] };
  const gateway = await tasksGateway(space, { profiles: { agent: profile }, defaultAgent: 'agent' });
  const { taskId } = await gateway.finish({ autoVerify: false });
  const log = join(space.home, 'tasks', taskId, 'agent.log');
  expect(Math.round(statSync(log).size / MB)).toBe(max / MB);
  expect(readFileSync(log, 'utf8').slice(-100)).toContain('The log ends here');
});
