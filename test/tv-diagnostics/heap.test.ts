import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { connect } from '../support/clients.ts';
import { Workspace } from '../support/workspace.ts';
import { rigOnStandIn } from './support/inspector.ts';
import { snapshotOf } from './support/snapshots.ts';

const ROOT = { type: 'synthetic' };
const SMALL = JSON.stringify(
  snapshotOf([
    { ...ROOT, edges: [['element', 1, 1]] },
    { name: 'Window', size: 8 },
  ]),
);

describe('snapshot files, on a read-only server with no device', () => {
  const space = new Workspace();
  let gateway;
  beforeAll(async () => {
    space.configure({ tv: { readOnly: true } });
    gateway = await connect(space);
  });
  afterAll(() => space.dispose());
  const heap = (args) => gateway.json('tv__heap', args);
  const save = (name, nodes, ...rest) => space.write(name, JSON.stringify(snapshotOf(nodes, ...rest)));

  test("tells each kind of holder in a snapshot of Node's own V8", async () => {
    const script = `class InList {} class InChain {} class InTable {} class InWeakMap {} class InClosure {}
      globalThis.app = { list: [], table: {}, key: {}, weak: new WeakMap() };
      (() => {
        for (let index = 0; index < 50; index++) app.list.push(new InList()), (app.table['id-' + index] = new InTable());
        for (let index = 0; index < 20000; index++) app.chain = Object.assign(new InChain(), { next: app.chain });
        app.weak.set(app.key, new InWeakMap());
        const captured = new InClosure();
        app.deep = { listener: () => captured };
        globalThis.shortcut = new WeakRef(captured);
      })();
      setTimeout(() => require('v8').writeHeapSnapshot('node.heapsnapshot'));`;
    execFileSync(process.execPath, ['-e', script], { cwd: space.project });
    const groupsOf = async (className) =>
      (await heap({ action: 'retainers', path: 'node.heapsnapshot', className })).groups;
    expect(await groupsOf('InList')).toMatchObject([{ count: 50, heldBy: 'Object.list' }]);
    expect(await groupsOf('InTable')).toMatchObject([{ count: 50, heldBy: 'Object.table' }]);
    expect(await groupsOf('InWeakMap')).toMatchObject([{ count: 1, heldBy: 'Object.key' }]);
    expect(await groupsOf('InClosure')).toMatchObject([{ count: 1, heldBy: 'closure variable captured' }]);
    const chain = await groupsOf('InChain');
    expect(chain.map(({ count }) => count)).toEqual([19_999, 1]);
    expect(chain[0].path.slice(-2)).toEqual(['chain → InChain', 'next → InChain']);
    expect(await heap({ action: 'retainers', path: 'node.heapsnapshot', className: 'InLists' })).toMatchObject({
      count: 0,
      warning: expect.stringContaining('Did you mean "InList"'),
    });
  });

  test('counts what JSON.parse counts, however the file is spelled and wherever a buffer ends', async () => {
    const name = fc.oneof(
      fc.constantFrom('A', 'B'),
      fc.string({ unit: fc.constantFrom(...'"\\]},\né😀u0'), maxLength: 8 }),
    );
    const node = fc.record({ name, size: fc.integer({ min: 1, max: 2 ** 31 }) });
    const spellings = [
      (snapshot) => JSON.stringify(snapshot),
      (snapshot) => `\uFEFF${JSON.stringify(snapshot, null, '\t').replaceAll('\n', '\r\n')}\r\n`,
      (snapshot) => JSON.stringify(Object.fromEntries(Object.entries(snapshot).sort())),
      (snapshot) =>
        JSON.stringify(snapshot).replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`),
    ];
    const before = save('empty.heapsnapshot', [ROOT]);
    const cases = [fc.array(node, { minLength: 1, maxLength: 30 }), fc.constantFrom(...spellings), fc.nat(900)];
    await fc.assert(
      fc.asyncProperty(...cases, async (nodes, spell, shift) => {
        const text = spell({ a: 'x'.repeat(2 ** 20 - 350 - shift), ...snapshotOf([ROOT, ...nodes]) });
        const { topGrowth } = await heap({ action: 'diff', before, after: space.write('any', text), topN: 200 });
        const expected = new Map();
        for (const { name, size } of nodes) {
          const [count, bytes] = expected.get(name) ?? [0, 0];
          expected.set(name, [count + 1, bytes + size]);
        }
        expect(new Map(topGrowth.map((row) => [row.name, [row.deltaCount, row.deltaBytes]]))).toEqual(expected);
      }),
      { seed: 7, numRuns: 12 },
    );
  });

  test('detached nodes count by name or by column, also with no size', async () => {
    const natives = [
      { type: 'native', name: 'Detached HTMLDivElement' },
      { type: 'native', name: '<div class="card">', detached: true },
    ];
    const before = save('before', [ROOT, { name: 'Gone', size: 16 }]);
    const diff = await heap({ action: 'diff', before, after: save('after', [ROOT, ...natives]) });
    expect(diff.delta).toEqual({ totalNodes: 1, totalSize: -16, detachedCount: 2 });
    expect(diff.topGrowth.map(({ name }) => name)).toEqual(['Detached HTMLDivElement', 'Detached <div>']);
    expect(diff.topShrink).toEqual([{ name: 'Gone', deltaCount: -1, deltaBytes: -16, countBefore: 1, countAfter: 0 }]);
    const old = await heap({ action: 'diff', before, after: save('old', [ROOT, ...natives], 'trace_node_id') });
    expect(old.after.detachedCount).toBe(1);
  });

  test('a cut-off or foreign file is refused by name', async () => {
    const cuts = [30, SMALL.indexOf('"nodes"') + 14, SMALL.indexOf('"edges"') + 11, SMALL.length - 6, SMALL.length - 1];
    for (const [content, cause] of [
      ...cuts.map((length) => [SMALL.slice(0, length), 'is cut off']),
      ['', 'is empty'],
      ['\x89PNG', 'is not a V8 heap snapshot'],
      ['{"nodes":[{"id":1}],"startTime":0}', 'is not a V8 heap snapshot'],
      ['{"snapshot":true}', 'is not a V8 heap snapshot'],
      [SMALL + SMALL, 'is damaged'],
      [SMALL.replace('"strings"', '"nodes":[],"strings"'), 'is damaged'],
      [SMALL.replace('"node_count":2', '"node_count":3'), 'is damaged'],
      [SMALL.replace('"node_count":2', '"node_count":4000000000'), 'is cut off'],
      [SMALL.replace('"edges":[1,1,6]', '"edges":[1,1,600]'), 'is damaged'],
      ...['1 2', '-12', '--12', '9'.repeat(20)].map((size) => [
        SMALL.replace(/("nodes":\[\d+,\d+,\d+,)\d+/, `$1${size}`),
        'is damaged',
      ]),
      [SMALL.replace(/"nodes":\[\d+/, '"nodes":[259'), 'is damaged'],
      [SMALL.replace(',"Window"]', ']'), 'is damaged'],
    ]) {
      const path = space.write('bad.heapsnapshot', content);
      const text = await gateway.failure('tv__heap', { action: 'retainers', path, className: 'Window' });
      expect(text).toContain(`${path} ${cause}`);
    }
    expect(await gateway.failure('tv__heap', { action: 'diff', before: 'none', after: '.' })).toMatch(/does not exist/);
    expect(await gateway.failure('tv__heap', { action: 'diff', before: '.' })).toMatch(/needs after/);
    expect(await gateway.failure('tv__heap', { action: 'snapshot', path: 'new' })).toMatch(/read-only/);
  });
});

test('an interrupted snapshot leaves no file, and keeps an earlier one', async () => {
  let ending;
  const rig = await rigOnStandIn({
    'HeapProfiler.takeHeapSnapshot'(emit, socket) {
      const send = (chunk) => emit('HeapProfiler.addHeapSnapshotChunk', { chunk });
      send(SMALL.slice(0, 100));
      return ending(() => send(SMALL.slice(100)), socket);
    },
  });
  const never = () => new Promise(() => {});
  const args = { action: 'snapshot', path: 'heaps/a.heapsnapshot' };
  const files = () => readdirSync(rig.space.path('heaps'));
  const expectOnlyTheFirst = async () => {
    await expect.poll(files).toEqual(['a.heapsnapshot']);
    expect(readFileSync(rig.space.path(args.path), 'utf8')).toBe(SMALL);
  };
  ending = (sendRest) => sendRest();
  expect((await rig.tv('heap', args)).summary).toMatchObject({ totalNodes: 2, totalSize: 8, detachedCount: 0 });

  for (const [way, timeoutMs, cause] of [
    [() => {}, 20_000, /cut off/],
    [(_sendRest, socket) => socket.terminate(), 20_000, /connection to the app was lost/],
    [never, 200, /did not end within 200 ms/],
  ]) {
    ending = way;
    expect(await rig.failure('heap', { ...args, timeoutMs })).toMatch(cause);
    await expectOnlyTheFirst();
  }
  const cancelling = new AbortController();
  for (const interrupt of [() => cancelling.abort(), () => process.kill(rig.gateway.pid, 'SIGKILL')]) {
    const options = cancelling.signal.aborted ? {} : { signal: cancelling.signal };
    const call = rig.gateway.call('tv__heap', args, options).catch(() => {});
    await expect
      .poll(() =>
        files().some((name) => name.endsWith('.tmp') && readFileSync(rig.space.path(`heaps/${name}`)).length > 0),
      )
      .toBe(true);
    interrupt();
    await call;
    await expectOnlyTheFirst();
  }
});
