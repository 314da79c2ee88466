// The budget of the tool list, and the way to the tools that it leaves out.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { agreeable } from '../support/assistant.ts';
import { connect, OWN_TOOLS } from '../support/clients.ts';
import { listOf } from '../support/limits.ts';
import { openWire } from '../support/wire.ts';
import { CLI, fixture, workspace } from '../support/workspace.ts';

const WAYS_IN = ['qe__find_tools', 'qe__call_read_tool', 'qe__call_tool'];
const tool = (name, description = '', more = {}) => ({ name, description, inputSchema: { type: 'object' }, ...more });
const serving = (tools, fields = {}) => fixture('scripted', { TOOLS: JSON.stringify(tools) }, fields);
const many = (count, description = '', fields = {}) =>
  serving(
    listOf(count, (n) => tool(`t${n}`, description)),
    fields,
  );
const serversIn = (names) => [...new Set(names.map((name) => name.split('__')[0]))];

const SHOP = [
  tool('getOrder', 'Reads one order.', { annotations: { readOnlyHint: true } }),
  tool('refund_order', 'Pays an order back.'),
  tool('invoices', 'The invoices of a customer.'),
  tool('delete_customer', 'Forgets a customer.'),
  tool('secret_report', 'An order report.'),
  'wire',
];
const shop = (fields = {}) => serving(SHOP, { defer: true, tools: { deny: ['secret_*'] }, ...fields });

test('100 tools are listed whole; with one more, the largest server is deferred and named', async () => {
  const servers = (count) => ({ small: many(30), large: many(count - 30 - OWN_TOOLS.length) });
  const space = workspace(servers(100));
  const assistant = agreeable();
  const gateway = await connect(space, assistant);
  expect(await gateway.names()).toHaveLength(100);
  expect(await gateway.names()).not.toContain('qe__find_tools');

  space.configure(servers(101));
  await expect.poll(async () => serversIn(await gateway.names())).toEqual(['small', 'qe']);
  expect((await gateway.names()).slice(-3)).toEqual(WAYS_IN);
  expect(await gateway.server('large')).toMatchObject({ deferred: true });
  expect((await connect(space)).client.getInstructions()).toMatch(/tools of large \(\d+\) are not listed/);

  const told = assistant.heard('tools/list_changed').length;
  space.configure(servers(101), { assistant: { maxTools: 101 } });
  await expect.poll(() => assistant.heard('tools/list_changed').length).toBeGreaterThan(told);
  expect(await gateway.names()).toHaveLength(101);
});

test('bytes count too, and a pinned server stays', async () => {
  const wordy = (fields) => many(10, 'x'.repeat(4000), fields);
  const space = workspace({ first: wordy({ defer: false }), second: wordy(), short: many(20) });
  const { tools, bytes, deferred } = JSON.parse((await space.cli(['tools', '--json'])).stdout);
  expect(serversIn(tools.map(({ name }) => name))).toEqual(['first', 'short', 'qe']);
  expect(bytes).toBeLessThanOrEqual(80_000);
  expect(deferred).toEqual([{ key: 'second', tools: 10 }]);
  expect((await space.cli(['tools', '--all'])).stdout).toContain('second__t9');

  space.configure({ first: wordy({ defer: false }), second: wordy({ defer: false }) });
  const gateway = await connect(space);
  await gateway.names();
  expect((await gateway.json('qe__status')).warnings).toEqual([expect.stringContaining('past the budget')]);
});

test('the smallest list is under 5 KB, however many servers there are', async () => {
  const database = { use: 'postgres', env: { DATABASE_URI: 'postgres://127.0.0.1:1/none' } };
  const servers = Object.fromEntries(listOf(300, (n) => [`the-database-of-team-${n}`, database]));
  const gateway = await connect(workspace(servers, { assistant: { maxTools: 0, handleAfterMs: 1000 } }));
  const { tools } = await gateway.client.listTools();
  expect(tools.map(({ name }) => name)).toEqual(['qe__status', ...WAYS_IN, 'qe__wait']);
  expect(Buffer.byteLength(JSON.stringify(tools))).toBeLessThan(5000);
  expect(gateway.client.getInstructions().length).toBeLessThanOrEqual(4096);
});

test.each(['legacy', 'modern'])('%s: a deferred tool is found, and called through the same guards', async (era) => {
  const space = workspace({ shop: shop({ allowDestructive: false }) });
  const gateway = await connect(space, { era });
  const find = async (query, limit?) => (await gateway.json('qe__find_tools', { query, limit })).tools;
  expect(await find('show the orders', 1)).toEqual([
    {
      name: 'shop__getOrder',
      description: 'Reads one order.',
      inputSchema: { type: 'object' },
      callWith: 'qe__call_read_tool',
    },
  ]);
  for (const query of ['remove a customer', 'get rid of a customer', 'delete custmer', 'shop__delete_customer'])
    expect((await find(query))[0].name, query).toBe('shop__delete_customer');
  expect(JSON.stringify(await find('secret report', 50))).not.toContain('secret_report');
  expect(await find('zzzz')).toEqual([]);

  const [read, any] = ['qe__call_read_tool', 'qe__call_tool'];
  const order = { name: 'shop__getOrder', arguments: { id: 7 } };
  expect(await gateway.json(read, order)).toEqual({ tool: 'getOrder', args: { id: 7 } });
  expect(await gateway.json(any, { name: 'shop__refund_order' })).toMatchObject({ tool: 'refund_order' });
  for (const name of ['shop__refund_order', 'shop__invoices'])
    expect(await gateway.failure(read, { name })).toMatch(/readOnly guard.*use qe__call_tool/);
  expect(await gateway.failure(read, { name: any, arguments: { name: 'shop__refund_order' } })).toContain('readOnly');
  expect(await gateway.failure(any, { name: 'shop__delete_customer' })).toContain('allowDestructive');
  expect(await gateway.failure(any, { name: 'shop__secret_report' })).toContain('tools.deny');
  expect(await gateway.failure(any, { name: 'shop__getOrdr' })).toContain('Did you mean "shop__getOrder"');
  expect(await gateway.failure(any, { name: 'shop__getOrder', args: {} })).toContain('Wrong arguments');
  await expect.poll(() => space.audit().filter((line) => line.tool === 'shop__getOrder')).toHaveLength(1);
});

test('any query gets an answer, and arguments keep every digit', async () => {
  const wire = await openWire(workspace({ shop: shop() }));
  const queries = fc.oneof(fc.string({ unit: 'binary', minLength: 1 }), fc.constantFrom('constructor', '__proto__'));
  await fc.assert(
    fc.asyncProperty(queries, async (query) => {
      expect((await wire.call('qe__find_tools', { query })).result.structuredContent.tools).toBeInstanceOf(Array);
    }),
    { seed: 20, numRuns: 50 },
  );
  const params = '{"name":"qe__call_tool","arguments":{"name":"shop__wire","arguments":{"id":1790000000000000001}}}';
  wire.sendText(`{"jsonrpc":"2.0","id":"exact","method":"tools/call","params":${params}}`);
  expect((await wire.answerTo('exact')).line).toContain('1790000000000000001');
});

test('a recording names the tool itself, and cases, the command line and another gateway call it so', async () => {
  const space = workspace({ shop: shop() });
  const gateway = await connect(space);
  await gateway.json('qe__record_case', { action: 'start', assert: 'rich' });
  await gateway.json('qe__find_tools', { query: 'order' });
  await gateway.json('qe__call_read_tool', { name: 'shop__getOrder', arguments: { id: 7 } });
  const draft = await gateway.text('qe__record_case', { action: 'stop' });
  expect(draft).toContain('shop__getOrder');
  expect(draft).not.toMatch(/call_read_tool|find_tools/);

  const path = space.write('a.case.json', { steps: [{ call: 'shop__getOrder', contains: 'getOrder' }] });
  expect((await space.cli(['run', path])).code).toBe(0);
  expect((await space.cli(['call', 'shop__getOrder'])).stdout).toContain('getOrder');
  expect((await space.cli(['call', 'qe__find_tools', '{"query": "refund"}'])).stdout).toContain('shop__refund_order');
  const outer = workspace({ lab: { command: process.execPath, args: [CLI], cwd: space.project, env: space.env } });
  expect(await (await connect(outer)).names()).toContain('lab__shop__getOrder');
});

test('the workflows whose servers are on are prompts', async () => {
  const { client } = await connect(workspace({ tasks: {} }));
  const names = (await client.listPrompts()).prompts.map(({ name }) => name);
  expect(names).toEqual(expect.arrayContaining(['qe__write_a_test', 'qe__prove_work']));
  expect(names).not.toContain('qe__reproduce_a_bug');
  const { messages } = await client.getPrompt({ name: 'qe__write_a_test', arguments: { subject: 'the checkout' } });
  expect(messages[0].content.text).toMatch(/the checkout.*qe__record_case.*qe__replay_case/s);
});
