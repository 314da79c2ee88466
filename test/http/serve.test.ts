import { once } from 'node:events';
import { request as httpRequest } from 'node:http';
import { connect as connectTcp } from 'node:net';
import { networkInterfaces } from 'node:os';
import { text as readText } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { agreeable } from '../support/assistant.ts';
import { connect } from '../support/clients.ts';
import { descendantsOf, stillAlive } from '../support/processes.ts';
import { remoteServer } from '../support/remote-server.ts';
import { serveHttp } from '../support/web.ts';
import { openWire } from '../support/wire.ts';
import { fixture, workspace } from '../support/workspace.ts';

const TOKEN = 'lab-token-123';
const BEARER = { authorization: `Bearer ${TOKEN}` };
const rpc = (method, params = {}, id = 1) => JSON.stringify({ jsonrpc: '2.0', id, method, params });
const HELLO = rpc('initialize', { protocolVersion: '2025-11-25', capabilities: {} });
const ENVELOPE = {
  'io.modelcontextprotocol/protocolVersion': '2026-07-28',
  'io.modelcontextprotocol/clientCapabilities': {},
};

/** Resolves as soon as the response begins. */
async function begin(url, { body = HELLO, headers = {}, method = 'POST' } = {}) {
  const request = httpRequest(url, {
    method,
    agent: false,
    headers: { 'content-type': 'application/json', ...headers },
  });
  return (await once(request.end(method === 'POST' ? body : undefined), 'response'))[0];
}

async function send(...given) {
  const response = await begin(...given);
  return { status: response.statusCode, headers: response.headers, text: await readText(response) };
}

const statusOf = async (...given) => (await send(...given)).status;
const openSession = async (url) => ({ 'mcp-session-id': (await send(url)).headers['mcp-session-id'] });

function modernCall(name, args, meta = {}) {
  return {
    headers: { 'mcp-protocol-version': '2026-07-28', 'mcp-method': 'tools/call', 'mcp-name': name },
    body: rpc('tools/call', { name, arguments: args, _meta: { ...ENVELOPE, ...meta } }),
  };
}

async function lab(options) {
  const space = workspace();
  space.configure({ bench: fixture('scripted', { EVENTS: space.path('events.jsonl') }) });
  const heard = (method) => space.lines('events.jsonl').filter((event) => event.method === method).length;
  return { space, heard, ...(await space.serve(options)) };
}

test('on loopback it checks Host and Origin, and turns bad requests away', async () => {
  const { space, url } = await lab();
  const { host, port } = new URL(url);
  expect(host).toMatch(/^127\.0\.0\.1:/);
  expect(await statusOf(url, { headers: { host: `localhost:${port}`, origin: 'http://localhost:6274' } })).toBe(200);
  for (const name of ['evil.test', '127.0.0.1.evil.test', 'localhost.evil.test']) {
    expect(await statusOf(url, { headers: { host: `${name}:${port}` } })).toBe(403);
    expect(await statusOf(url, { headers: { origin: `http://${name}` } })).toBe(403);
  }
  const session = await openSession(url);
  const call = modernCall('bench__echo', {});
  const refused = [
    [403, { headers: { origin: 'null' } }],
    [415, { headers: { 'content-type': 'text/plain' } }],
    [413, { headers: { 'content-length': 200e6 } }],
    [405, { method: 'GET' }],
    [400, { body: '{"jsonrpc":' }],
    [400, { body: `[${HELLO}]` }],
    [400, { body: '['.repeat(1000) }],
    [400, { body: rpc('tools/list') }],
    [400, { body: rpc('tools/list'), headers: { ...session, 'mcp-protocol-version': '1999-01-01' } }],
    [400, { ...call, headers: { ...call.headers, 'mcp-name': 'qe__status' } }],
    [404, { body: rpc('tools/list'), headers: { 'mcp-session-id': 'made-up' } }],
  ];
  for (const [status, request] of refused) {
    expect(await send(url, request)).toMatchObject({ status, text: expect.stringMatching(/"error":.*"message":"\w/) });
  }
  expect(await statusOf(url, { body: rpc('ping'), headers: session })).toBe(200);
  expect(await statusOf(url, { method: 'DELETE', headers: session })).toBe(200);
  expect(await statusOf(url, { body: rpc('ping'), headers: session })).toBe(404);

  for (const [address, reason] of Object.entries({
    [port]: /is in use/,
    '0.0.0.0:0': /QUALIEN_MCP_TOKEN/,
    70000: /no address/,
  })) {
    expect(await space.cli(['serve', '--http', address])).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(reason),
    });
  }
});

// Listening on every address is safe only in the suite's own network.
describe.each(['0', ...(Object.keys(networkInterfaces()).join() === 'lo' ? ['0.0.0.0:0'] : [])])('at %s', (address) => {
  test('a token that is set is always demanded, and /healthz is open', async () => {
    const served = await lab({ address, env: { QUALIEN_MCP_TOKEN: TOKEN } });
    const url = served.url.replace('0.0.0.0', '127.0.0.1');
    expect(await send(url)).toMatchObject({
      status: 401,
      headers: { 'www-authenticate': expect.stringMatching(/^Bearer/) },
    });
    expect(await statusOf(url, { headers: { authorization: `Bearer ${TOKEN}x` } })).toBe(401);
    const session = (await send(url, { headers: BEARER })).headers['mcp-session-id'];
    expect(await statusOf(url, { method: 'GET', headers: { 'mcp-session-id': session } })).toBe(401);
    expect(await statusOf(url, { headers: { ...BEARER, origin: 'https://evil.test' } })).toBe(403);
    expect(await statusOf(url, { headers: { ...BEARER, host: 'lab.test' } })).toBe(address === '0' ? 403 : 200);
    expect(await send(new URL('/healthz', url), { method: 'GET' })).toMatchObject({ status: 200, text: '{"ok":true}' });
    const gateway = await connect(served.space, { url, headers: BEARER });
    expect((await gateway.text('bench__about')) + served.output()).not.toContain(TOKEN);
  });
});

test('one gateway mounts another, with exact results, progress, questions and cancellation', async () => {
  const { url, heard, child, stop } = await lab({ env: { QUALIEN_MCP_TOKEN: TOKEN } });
  const space = workspace({ lab: { url, headers: { Authorization: 'Bearer ${LAB_TOKEN}' } }, locked: { url } });
  const env = { LAB_TOKEN: TOKEN };
  const wire = await openWire(space, { env });
  const member = '"result":{"resultType":"complete","_meta":{},"content":[],"id":9007199254740993,"price":1.10}';
  expect((await wire.call('lab__bench__verbatim', { member })).line).toBe(`{"jsonrpc":"2.0","id":2,${member}}`);

  const gateway = await connect(space, { ...agreeable(), env });
  const ask = (message) =>
    gateway.json('lab__bench__ask', {
      method: 'elicitation/create',
      params: { message, requestedSchema: { type: 'object', properties: {} } },
    });
  const answers = await Promise.all([ask('one'), ask('two')]);
  expect(answers.map(({ content }) => content.reply)).toEqual(['yes to one', 'yes to two']);

  const [controller, progress] = [new AbortController(), []];
  const options = { signal: controller.signal, onprogress: (update) => progress.push(update.progress) };
  gateway.call('lab__bench__slow', { steps: 3, stepMs: 1, thenHang: true }, options).catch(() => {});
  await expect.poll(() => progress).toEqual([1, 2, 3]);
  controller.abort();
  await expect.poll(() => heard('notifications/cancelled')).toBe(1);
  await gateway.text('lab__bench__grow', { name: 'fresh' });
  await expect.poll(gateway.names).toContain('lab__bench__fresh');
  expect((await gateway.server('locked')).problem).toMatch(/servers\.locked\.headers/);

  const children = descendantsOf(child.pid).map(({ pid }) => pid);
  await stop();
  await expect.poll(() => stillAlive(children)).toEqual([]);
});

test('a gateway refuses to mount itself', async () => {
  const { space, url } = await lab();
  space.configure({ lab: { url } });
  const gateway = await connect(space, { url });
  await expect.poll(async () => (await gateway.server('lab'))?.problem).toMatch(/inside itself/);
});

test('fifty clients at once each get only their own answers, progress, logs and questions', async () => {
  const space = workspace();
  const [legacy, modern] = [await remoteServer(space, 'legacy'), await remoteServer(space, 'modern')];
  space.configure({ bench: fixture('scripted'), legacy: { url: legacy.url }, modern: { url: modern.url } });
  const { url, child } = await space.serve();
  const work = async (_none, index) => {
    const [label, assistant] = [`client ${index}`, agreeable(index % 2 ? 'modern' : 'legacy')];
    const gateway = await connect(space, { ...assistant, url });
    const progress = new Set();
    const onprogress = ({ message }) => progress.add(message);
    expect(await gateway.text('bench__slow', { steps: 3, stepMs: 50, label }, { onprogress })).toBe(label);
    for (const key of ['legacy', 'modern']) {
      expect(await gateway.json(`${key}__slow`, { label }, { onprogress })).toBe(label);
      expect(await gateway.json(`${key}__confirm`, { message: label })).toEqual({ reply: `yes to ${label}` });
    }
    expect([...progress]).toEqual([label]);
    expect(assistant.asked).toEqual([label, label]);
    // A modern client gets logs only if it asks for them.
    expect(assistant.heard('message').map(({ data }) => data)).toEqual(index % 2 ? [] : [label, label, label, label]);
  };
  await Promise.all(Array.from({ length: 50 }, work));
  expect(descendantsOf(child.pid).filter(({ command }) => command.includes('scripted.mjs'))).toHaveLength(1);
});

test("a child process's question reaches nobody while it could be another client's", async () => {
  const { space, url, heard } = await lab();
  const [first, second] = [agreeable(), agreeable()];
  const [waiting, asking] = [await connect(space, { ...first, url }), await connect(space, { ...second, url })];
  const params = { message: 'whose?', requestedSchema: { type: 'object', properties: {} } };
  const ask = () => asking.text('bench__ask', { method: 'elicitation/create', params });
  const controller = new AbortController();
  waiting.call('bench__hang', {}, { signal: controller.signal }).catch(() => {});
  await expect.poll(() => heard('tools/call')).toBe(1);
  expect(await ask()).toMatch(/No assistant can be asked/);
  controller.abort();
  await expect.poll(() => heard('notifications/cancelled')).toBe(1);
  expect(await ask()).toMatch(/No assistant can be asked/);
  expect([first.asked, second.asked]).toEqual([[], []]);
});

test.each(['legacy', 'modern'])('what a child logs after it has answered a %s client reaches no other', async (era) => {
  const { space, url } = await lab();
  const listener = agreeable();
  const [first, second] = [await connect(space, { era, url }), await connect(space, { ...listener, url })];
  await first.text('bench__logLater', { data: 'of the first', ms: 400 });
  await second.text('bench__slow', { stepMs: 1200 });
  expect(listener.heard('message')).toEqual([]);
});

test('nor when that client has hung up, and many have come and gone since', async () => {
  const { space, url } = await lab();
  const listener = agreeable();
  const [first, second] = [await connect(space, { url }), await connect(space, { ...listener, url })];
  const others = await Promise.all(Array.from({ length: 10 }, () => connect(space, { url })));
  await first.text('bench__logLater', { data: 'of the first', ms: 1500 });
  await first.client.transport.terminateSession();
  for (const other of others) {
    await other.text('bench__about');
    await other.client.transport.terminateSession();
  }
  await second.text('bench__slow', { stepMs: 2000 });
  expect(listener.heard('message')).toEqual([]);
});

test('each client has a browser of its own, which ends with its session', async () => {
  const space = workspace({ playwright: { enabled: true } });
  const cookies = [];
  const origin = await serveHttp(space, (request, response) => {
    if (request.url === '/second') cookies.push(request.headers.cookie);
    response.writeHead(200, { 'content-type': 'text/html', 'set-cookie': 'user=ada' }).end(`<h1>${request.url}</h1>`);
  });
  const { url, child } = await space.serve();
  const headers = { 'Qualien-Client': 'the second' };
  const [first, second] = [await connect(space, { url }), await connect(space, { url, era: 'modern', headers })];
  await first.text('playwright__browser_navigate', { url: `${origin}/first` });
  await second.text('playwright__browser_navigate', { url: `${origin}/second` });
  expect(cookies).toEqual([undefined]);
  expect(await first.text('playwright__browser_snapshot')).toContain('heading "/first"');
  expect(await second.text('playwright__browser_snapshot')).toContain('heading "/second"');
  const steps = [{ expect: { text: '/first' } }, { call: 'playwright__browser_snapshot', contains: '/first' }];
  space.configure({ playwright: { enabled: true }, web: { enabled: true } });
  await expect.poll(first.names).toContain('web__request');
  expect(await first.json('qe__replay_case', { case: { steps } })).toMatchObject({ verdict: 'passed' });

  const nameless = await connect(space, { url, era: 'modern' });
  expect(await nameless.failure('playwright__browser_snapshot')).toMatch(/Qualien-Client.*perClient/);
  const servers = () => descendantsOf(child.pid).filter(({ command }) => command.includes('--no-webmcp')).length;
  const before = servers();
  await first.client.transport.terminateSession();
  await expect.poll(servers).toBe(before - 1);
});

test('1,000 abandoned connections leave no call, no process and no growth in memory', async () => {
  const probe = "process.on('SIGUSR2', () => { gc(); gc(); console.error('heap', process.memoryUsage().heapUsed) })";
  const { space, url, heard, child, output } = await lab({
    nodeOptions: ['--expose-gc', `--import=data:text/javascript,${probe}`],
  });
  const readings = () => [...output().matchAll(/heap (\d+)\n/g)].map(([, bytes]) => Number(bytes));
  async function heap() {
    const count = readings().length;
    child.kill('SIGUSR2');
    await expect.poll(() => readings().length).toBe(count + 1);
    return readings().at(-1);
  }

  const slow = ['bench__slow', { steps: 2, stepMs: 1, thenHang: true }];
  const abandon = async (request) => (await begin(url, request)).on('error', () => {}).destroy();
  const listen = rpc('subscriptions/listen', { notifications: { toolsListChanged: true }, _meta: ENVELOPE });
  const ways = [
    () => abandon(modernCall(...slow, { progressToken: 1 })),
    () =>
      abandon({
        body: listen,
        headers: { 'mcp-protocol-version': '2026-07-28', 'mcp-method': 'subscriptions/listen' },
      }),
    async () => abandon({ method: 'GET', headers: await openSession(url) }),
    async () =>
      abandon({
        headers: await openSession(url),
        body: rpc('tools/call', { name: slow[0], arguments: slow[1], _meta: { progressToken: 1 } }),
      }),
    async () => {
      const socket = connectTcp(new URL(url).port, '127.0.0.1');
      socket
        .resume()
        .end('POST /mcp HTTP/1.1\r\nhost: localhost\r\ncontent-type: application/json\r\ncontent-length: 99\r\n\r\n{');
      await once(socket, 'close');
    },
  ];
  async function round(number) {
    for (let batch = 0; batch < 20; batch++)
      await Promise.all(Array.from({ length: 50 }, (_none, index) => ways[index % 5]()));
    await expect.poll(() => heard('notifications/cancelled')).toBe(400 * number);
  }
  // Idle sessions are kept up to their limit, so that is reached first.
  for (let batch = 0; batch < 16; batch++) await Promise.all(Array.from({ length: 40 }, () => openSession(url)));
  await round(1);
  const [before, processes] = [await heap(), descendantsOf(child.pid)];
  await round(2);
  // A session that was left behind would cost over 2 kB.
  expect((await heap()) - before).toBeLessThan(400_000);
  expect(descendantsOf(child.pid)).toEqual(processes);
  expect(output()).not.toMatch(/"level":50/);
  expect(await (await connect(space, { url })).json('bench__echo', { still: 'here' })).toEqual({ still: 'here' });
});

test('answers that nobody reads are given up, oldest first, and the newest stay whole', async () => {
  const { url } = await workspace({ bench: fixture('scripted') }).serve();
  const headers = await openSession(url);
  const bytes = 60 * 2 ** 20;
  const responses = [];
  for (let id = 1; id <= 5; id++)
    responses.push(
      await begin(url, { headers, body: rpc('tools/call', { name: 'bench__big', arguments: { bytes } }, id) }),
    );
  await expect(readText(responses[0]).then(({ length }) => length)).rejects.toThrow('aborted');
  expect(JSON.parse(await readText(responses[1])).result.content[0].text.length).toBe(bytes);
  for (const response of responses) response.destroy();
});
