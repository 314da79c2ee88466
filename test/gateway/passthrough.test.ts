import { expect, test } from 'vitest';
import { connect } from '../support/clients.ts';
import { openWire } from '../support/wire.ts';
import { fixture, workspace } from '../support/workspace.ts';

const MB = 1024 * 1024;
const open = () => openWire(workspace({ a: fixture('scripted'), b: fixture('scripted', { INSTRUCTIONS: 'b' }) }));

test('results and errors pass byte for byte', async () => {
  const wire = await open();
  for (const member of [
    '"result":{"content":[{"type":"hologram","extra":1.0}], "structuredContent":{"2":9007199254740993,"1":1e400,"e":"\\u00e9"}}',
    '"error":{"code":-32099,"message":"no such order","data":{"id":12345678901234567890}}',
  ]) {
    expect((await wire.call('a__verbatim', { member })).line).toContain(member);
  }
});

test('arguments and request ids keep every digit', async () => {
  const wire = await open();
  const args = '{"id":9007199254740993,"list":[-12345678901234567890,0.1234567890123456789012],"__proto__":{"x":1}}';
  wire.sendText(
    `{"jsonrpc":"2.0","id":9007199254740995,"method":"tools/call","params":{"name":"a__wire","arguments":${args}}}`,
  );
  const { line, result } = await wire.answerTo(Number('9007199254740995'));
  expect(line).toContain('"id":9007199254740995,');
  expect(result.content[0].text).toContain(`"arguments":${args}`);
});

test('a 50 MB reply arrives whole; one past 128 MB fails by name, and the server goes on', async () => {
  const wire = await open();
  const { pid } = JSON.parse((await wire.call('a__about')).result.content[0].text);
  expect((await wire.call('a__big', { bytes: 50 * MB })).result.content[0].text.length).toBe(50 * MB);
  expect((await wire.call('a__big', { bytes: 128 * MB })).result).toMatchObject({
    isError: true,
    content: [{ text: expect.stringContaining('message size (128 MB)') }],
  });
  expect(JSON.parse((await wire.call('a__about')).result.content[0].text).pid).toBe(pid);
});

test('a request that is too large, too deep or no JSON is refused, and the next one works', async () => {
  const wire = await open();
  expect((await wire.call('a__echo', { text: 'x'.repeat(128 * MB) })).error.message).toContain('message size (128 MB)');
  const nested = (depth) => JSON.parse(`${'['.repeat(depth)}${']'.repeat(depth)}`);
  expect((await wire.call('a__echo', { deep: nested(510) })).error.message).toContain('nesting depth (512 levels)');
  expect((await wire.call('a__echo', { deep: nested(509) })).result.isError).toBeUndefined();
  for (const [text, code] of [
    ['{oops', -32700],
    ['[1]', -32600],
  ]) {
    wire.sendText(text);
    expect((await wire.answerTo(null)).error.code).toBe(code);
  }
  expect((await wire.request('no/such')).error.code).toBe(-32601);
  expect((await wire.request('tools/call', { name: 'a__echo', arguments: [] })).error.code).toBe(-32602);
  expect((await wire.call('a__ehco')).error).toEqual({
    code: -32602,
    message: 'Unknown tool "a__ehco". Did you mean "a__echo"?',
  });
  expect((await wire.call('a__echo', { n: 1 })).result.content[0].text).toBe('{"n":1}');
});

test.each(['"result":{"content":[}', '"result":"text"', '"error":"text"'])(
  'the malformed answer %s fails that call at once',
  async (member) => {
    const wire = await open();
    expect((await wire.call('a__verbatim', { member })).result.isError).toBe(true);
  },
);

test('calls past the limit in flight are refused at once, and room comes back', async () => {
  const wire = await open();
  for (let index = 0; index < 1023; index++)
    wire.send({ id: `held-${index}`, method: 'tools/call', params: { name: 'a__hang' } });
  expect((await wire.call('b__echo')).result.isError).toBeUndefined();
  wire.send({ id: 'last', method: 'tools/call', params: { name: 'a__hang' } });
  expect((await wire.call('b__echo')).result.content[0].text).toContain('calls in flight (1024 calls)');
  wire.send({ method: 'notifications/cancelled', params: { requestId: 'last' } });
  await expect.poll(async () => (await wire.call('b__echo')).result.isError).toBeUndefined();
  expect(wire.received.filter(({ id }) => id === 'last')).toEqual([]);
});

test('parallel calls each get their own answer', async () => {
  const gateway = await connect(workspace({ a: fixture('scripted'), b: fixture('scripted') }));
  const labels = Array.from({ length: 200 }, (_, index) => `call ${index}`);
  const answers = labels.map((label, index) =>
    gateway.text(`${'ab'[index % 2]}__slow`, { label, stepMs: (index * 7) % 40 }),
  );
  expect(await Promise.all(answers)).toEqual(labels);
});

test('requests that are piped in are answered before the exit', async () => {
  const { code, stdout } = await workspace({}).cli([], { input: '{"jsonrpc":"2.0","id":1,"method":"tools/list"}' });
  expect([code, JSON.parse(stdout).result.tools[0].name]).toEqual([0, 'qe__status']);
});
