import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { describeWith } from '../support/programs.ts';
import { relay, sharedRig } from '../tv/support/rig.ts';
import { validEntries } from './support/har.ts';
import { rigOnStandIn } from './support/inspector.ts';
import { openApi } from './support/traffic.ts';

describeWith(['chromium'], 'the request log', () => {
  let link;
  const rig = sharedRig(async (own) => {
    const device = await own.cdp('chromium');
    link = await relay(own.space, device.port);
    return [{ ...device, port: link.port }];
  });
  const paths = async (filter) => (await rig.tv('network', filter)).requests.map(({ url }) => new URL(url).pathname);
  const mark = () => rig.tv('network', { action: 'mark' });
  const request = (condition) => rig.tv('wait_for', { request: { timeoutMs: 100, ...condition } });

  test('with no mark, the window opens with the call', async () => {
    const api = await openApi(rig);
    await api.send('GET', '/early');
    expect(await request({ urlPattern: '/early' })).toMatchObject({ ok: false, since: 'call' });
    const absent = await request({ urlPattern: '/early', absent: true, timeoutMs: 300 });
    expect(absent.ok).toBe(true);
    expect(absent.elapsedMs).toBeGreaterThanOrEqual(300);
    await rig.value('setInterval(function () { send("GET", "/beat") }, 50)');
    expect((await request({ urlPattern: '/beat', count: { min: 2 }, timeoutMs: 20_000 })).ok).toBe(true);
  });

  test('lists hops, failures and filters', async () => {
    const api = await openApi(rig);
    for (const url of ['/v1/us', '/v1/other', '/missing', '/reset', '/hop/2']) await api.send('GET', url);
    await expect.poll(() => paths({ urlPattern: '/hop/0', status: 200 })).toEqual(['/hop/0']);
    const { requests: hops, dropped } = await rig.tv('network', { urlPattern: '/HOP/\\d$/i' });
    expect(dropped).toBe(0);
    expect(hops).toMatchObject([
      { status: 200, redirectFrom: `${api.origin}/hop/1` },
      { status: 302, redirectFrom: `${api.origin}/hop/2`, redirectedTo: `${api.origin}/hop/0` },
      { status: 302, redirectedTo: `${api.origin}/hop/1` },
    ]);
    expect(await rig.failure('network', { action: 'body', requestId: hops[2].requestId })).toMatch(/redirected/);
    const { path } = await rig.tv('network', { action: 'har', urlPattern: '/hop' });
    const hopOf = ({ response }) => response.headers.find(({ name }) => name === 'x-hop')?.value;
    expect(validEntries(path).map(hopOf)).toEqual(['2', '1', undefined]);

    expect(await paths({ urlPattern: '/v1/us' })).toEqual(['/v1/us']);
    expect(await paths({ urlPattern: api.origin, status: 'failed' })).toEqual(['/reset']);
    expect(await paths({ urlPattern: api.origin, status: { min: 400 } })).toEqual(['/missing']);
    expect(await paths({ method: 'delete' })).toEqual([]);
  });

  test('cuts long bodies, and says when the engine has lost one', async () => {
    const api = await openApi(rig);
    const posted = await api.send('POST', '/in', '"x".repeat(70000) + "needle"');
    expect(posted).toMatchObject({ postData: 'x'.repeat(1000), postDataTruncated: true });
    expect((await rig.tv('network', { action: 'curl', requestId: posted.requestId })).warning).toMatch(/first 64 KB/);
    const { requestId } = await api.send('GET', '/large');
    expect(await rig.tv('network', { action: 'body', requestId })).toMatchObject({
      body: '€'.repeat(Math.floor((256 * 1024) / 3)),
      bytes: 300_000,
      truncated: true,
    });
    await rig.openLantern();
    expect(await rig.failure('network', { action: 'body', requestId })).toMatch(/navigation/);
    expect(await rig.tv('network', { action: 'har', urlPattern: '/large' })).toMatchObject({ bodiesMissing: 1 });
  });

  test('absent does not pass on a request that may match', async () => {
    const api = await openApi(rig);
    await mark();
    await api.send('POST', '/in', '"x".repeat(70000) + "needle"');
    await rig.value('send("GET", "/never")');
    await expect.poll(async () => (await rig.tv('network')).requests[0].inFlight).toBe(true);
    const cut = await request({ bodyContains: 'needle', absent: true });
    expect(cut).toMatchObject({ ok: false, warning: expect.stringContaining('64 KB') });
    const unanswered = await request({ statusMin: 500, absent: true });
    expect(unanswered).toMatchObject({ ok: false, warning: expect.stringContaining('no status yet') });
    expect((await request({ urlPattern: '/in', statusMin: 500, absent: true })).ok).toBe(true);
    const verdicts = [];
    for (const status of [{ min: 200, max: 299 }, 500, 'failed'])
      verdicts.push((await request({ urlPattern: '/in', status })).ok);
    expect(verdicts).toEqual([true, false, false]);
  });

  test('absent does not pass over a lost connection', async () => {
    await mark();
    link.drop();
    await expect.poll(async () => (await rig.gateway.call('tv__state')).isError).toBeFalsy();
    const answer = await request({ urlPattern: '/none', absent: true });
    expect(answer).toMatchObject({ ok: false, warning: expect.stringContaining('connection was lost') });
  });

  test('a mark reaches across a launch until it has been used', async () => {
    const api = await openApi(rig);
    await mark();
    await api.send('GET', '/before');
    await rig.tv('launch', { reload: true });
    expect(await paths({})).toEqual(['/']);
    expect((await request({ urlPattern: '/before', absent: true })).actual.count).toBe(1);
    await rig.tv('launch', { reload: true });
    expect(await request({ urlPattern: '/before', absent: true })).toMatchObject({ ok: true, since: 'launch' });
  });

  test('absent and count.max do not pass once the ring has dropped from their window', async () => {
    const api = await openApi(rig);
    await mark();
    await api.send('GET', '/forbidden');
    await rig.value(`(async () => {
      const url = URL.createObjectURL(new Blob(['']));
      for (let round = 0; round < 10; round++) await Promise.all(Array.from({ length: 100 }, () => fetch(url)));
    })()`);
    await api.send('GET', '/once');
    const list = await rig.tv('network', { urlPattern: '/forbidden' });
    expect(list).toMatchObject({ requests: [], total: 1000 });
    expect(list.dropped).toBeGreaterThan(0);
    const lost = { ok: false, warning: expect.stringContaining('dropped') };
    expect(await request({ urlPattern: '/forbidden', absent: true })).toMatchObject(lost);
    expect(await request({ urlPattern: '/once', count: { max: 1 } })).toMatchObject(lost);
    expect((await request({ urlPattern: '/once' })).ok).toBe(true);
    await mark();
    expect((await request({ urlPattern: '/forbidden', absent: true })).ok).toBe(true);
  });

  test('bad input is refused with its cause', async () => {
    const notes = rig.space.write('notes.har', '{"log": "mine"}');
    for (const [tool, args, cause] of [
      ['network', { action: 'har', path: notes }, /not overwritten/],
      ['network', { action: 'curl' }, /needs requestId/],
      ['network', { requestId: '1' }, /does not take requestId/],
      ['network', { action: 'body', requestId: 'nope' }, /No request "nope"/],
      ['network', { urlPattern: '/(/' }, /regular expression/],
      ['wait_for', { request: { absent: true, count: { max: 1 } } }, /not both/],
      ['wait_for', { request: { count: { min: 0 } } }, /always holds/],
      ['wait_for', { request: { count: { min: 2, max: 1 } } }, /above/],
      ['wait_for', { request: { url: '/events' } }, /unknown key "url"/],
    ]) {
      expect(await rig.failure(tool, args)).toMatch(cause);
    }
    expect(readFileSync(notes, 'utf8')).toBe('{"log": "mine"}');
  });
});

test.each([
  ['cannot be sent to', true, undefined, /could not be inspected/],
  ['refuses', true, { error: { code: -32000, message: 'No' } }, /could not be inspected/],
  ['runs and never answers', false, null, /before its inspector answered/],
  ['answers', false, { result: {} }, undefined],
])('with a worker that %s, a request is absent only if it would be heard', async (_how, isWaiting, reply, warning) => {
  const rig = await rigOnStandIn({
    'Runtime.evaluate': () => ({ result: { value: 0 } }),
    'Runtime.callFunctionOn': () => ({ result: { value: '[[]]' } }),
    'Target.setAutoAttach'(emit) {
      const targetInfo = { type: 'worker', url: 'http://app/beacons.js' };
      emit('Target.attachedToTarget', { sessionId: 'one', targetInfo, waitingForDebugger: isWaiting });
    },
    'Target.sendMessageToTarget'(emit, _socket, { sessionId, message }) {
      if (reply === undefined) throw new Error('No session with given id');
      const answer = JSON.stringify({ id: JSON.parse(message).id, ...reply });
      if (reply) emit('Target.receivedMessageFromTarget', { sessionId, message: answer });
    },
  });
  const answer = await rig.tv('wait_for', { request: { urlPattern: '/track', absent: true, timeoutMs: 50 } });
  expect([answer.ok, answer.warning]).toEqual([!warning, warning && expect.stringMatching(warning)]);
});

test('a HAR stays within 50 MB, and a pattern that backtracks is stopped', async () => {
  const rig = await rigOnStandIn({
    'Runtime.evaluate': () => ({ result: { value: 0 } }),
    'Network.enable'(emit) {
      for (let index = 0; index < 220; index++) {
        const requestId = String(index);
        emit('Network.requestWillBeSent', {
          requestId,
          request: { url: `http://app/${'a'.repeat(40)}/${index}`, method: 'GET' },
        });
        emit('Network.responseReceived', { requestId, response: { status: 200 } });
        emit('Network.loadingFinished', { requestId });
      }
    },
    'Network.getResponseBody': () => ({ body: ' '.repeat(250_000) }),
  });
  const { path, bytes, bodiesMissing, warning } = await rig.tv('network', { action: 'har' });
  const entries = validEntries(path);
  expect(bytes).toBeLessThanOrEqual(50 * 2 ** 20);
  expect(warning).toMatch(/50 MB/);
  expect(entries).toHaveLength(220);
  expect(entries.filter(({ response }) => !response.content.text)).toHaveLength(bodiesMissing);
  expect(new Set(Object.values(entries[0].timings))).toEqual(new Set([-1]));
  expect(await rig.failure('network', { urlPattern: '/(a+)+$/' })).toMatch(/Simplify/);
});
