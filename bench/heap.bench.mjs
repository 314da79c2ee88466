// Real V8 snapshots of 200 and 600 MB: our streamed summary against JSON.parse of the whole file.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { createReadStream, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { WebSocketServer } from 'ws';
import { CLI, startClient } from './support/client.mjs';
import { median, reportRatio, scratchFolder } from './support/measure.mjs';

const ROUNDS = 3;
const ITEMS_PER_MB = 2780;
const cwd = scratchFolder();
const env = { PATH: process.env.PATH, QUALIEN_MCP_HOME: join(cwd, 'home') };

writeFileSync(
  join(cwd, 'peak.mjs'),
  `import { writeFileSync } from 'node:fs';
   process.on('exit', () => writeFileSync('peak', String(process.resourceUsage().maxRSS / 1024)));`,
);
const notingPeak = `--import=${pathToFileURL(join(cwd, 'peak.mjs'))}`;
const lastPeak = () => Number(readFileSync(join(cwd, 'peak'), 'utf8'));
const node = (...args) => spawnSync(process.execPath, args, { cwd, env, encoding: 'utf8', timeout: 20 * 60_000 });

function writeSnapshot(megabytes) {
  const [path, items] = [join(cwd, `${megabytes}.heapsnapshot`), megabytes * ITEMS_PER_MB];
  const script = `class LeakedTile { constructor(id) { this.title = 'Film ' + id; this.box = { id, sizes: [id] }; } }
    globalThis.app = { cache: Array.from({ length: ${items} }, (_item, id) => new LeakedTile(id)) };
    require('v8').writeHeapSnapshot(${JSON.stringify(path)});`;
  assert.equal(node('--max-old-space-size=8192', '-e', script).status, 0);
  return { path, items, mb: Math.round(statSync(path).size / 2 ** 20) };
}

/** Only the parse is timed: no start of Node, and no counting. */
function parseWhole({ path }) {
  const script = `const at = performance.now(); JSON.parse(require('fs').readFileSync(process.argv[1], 'utf8')); console.log(performance.now() - at)`;
  const { status, stdout, stderr } = node(notingPeak, '-e', script, path);
  return status === 0 ? { ms: Number(stdout), mb: lastPeak() } : { error: /Error.*/.exec(stderr)?.[0] };
}

/** One call in a new gateway, which is asked for its status all the while. `mb` is the peak of the whole process. */
async function callHeap(args) {
  const client = await startClient([notingPeak, CLI], { cwd, env });
  await client.call('qe__status');
  const startedAt = performance.now();
  let ms;
  const call = client.call('tv__heap', args).finally(() => {
    ms = performance.now() - startedAt;
  });
  const waits = [];
  for (; ms === undefined; await sleep(20)) {
    const askedAt = performance.now();
    await client.call('qe__status');
    waits.push(performance.now() - askedAt);
  }
  const { isError, content, structuredContent: answer } = await call;
  assert(!isError, content[0].text);
  await client.close();
  return { ms, mb: lastPeak(), answer, waits };
}

const describe = ({ ms, mb, waits }) =>
  `${ms.toFixed(0)} ms, ${mb.toFixed(0)} MB; ${waits.length} other calls answered meanwhile, the slowest in ${Math.max(...waits).toFixed(0)} ms`;

/** A diff against an empty app is the summary of a file that is already on disk. */
async function summarize({ path, items }) {
  const result = await callHeap({ action: 'diff', before: empty.path, after: path });
  assert.deepEqual(result.answer.topNewObjects.find(({ name }) => name === 'LeakedTile')?.deltaCount, items);
  return result;
}

/** An inspector that sends the 200 MB file as its snapshot. */
const inspector = new WebSocketServer({ host: '127.0.0.1', port: 0 }).on('connection', (socket) =>
  socket.on('message', async (data) => {
    const { id, method } = JSON.parse(data);
    const send = (message) => new Promise((resolve) => socket.send(JSON.stringify(message), resolve));
    if (method === 'HeapProfiler.takeHeapSnapshot') {
      for await (const chunk of createReadStream(usual.path, { encoding: 'utf8', highWaterMark: 100 * 1024 }))
        await send({ method: 'HeapProfiler.addHeapSnapshotChunk', params: { chunk } });
    }
    send({ id, result: {} });
  }),
);
await once(inspector, 'listening');
const devices = [{ id: 'tv', platform: 'cdp', wsUrl: `ws://127.0.0.1:${inspector.address().port}/` }];
const servers = { playwright: { enabled: false }, filesystem: { enabled: false }, tv: { devices } };
writeFileSync(join(cwd, 'qualien-mcp.config.json'), JSON.stringify({ servers }));

const empty = writeSnapshot(0);
const usual = writeSnapshot(200);
const [ours, parsed] = [[], []];
for (let round = 0; round < ROUNDS; round++) {
  ours.push(await summarize(usual));
  parsed.push(parseWhole(usual));
}
const medians = (field) => ({
  ours: median(ours.map((one) => one[field])),
  baseline: median(parsed.map((one) => one[field])),
});
reportRatio(`summary of ${usual.mb} MB, time`, { ...medians('ms'), unit: 'ms', target: 1 });
reportRatio(`summary of ${usual.mb} MB, peak memory`, { ...medians('mb'), unit: 'MB', target: 0.33 });
const taken = await callHeap({ action: 'snapshot', path: 'taken.heapsnapshot' });
inspector.close();
assert.equal(taken.answer.bytes, statSync(usual.path).size);
reportRatio('the same from a socket, peak memory', { ...medians('mb'), ours: taken.mb, unit: 'MB', target: 0.33 });
for (const path of [usual.path, taken.answer.path]) rmSync(path);

const large = writeSnapshot(600);
const whole = parseWhole(large);
console.log(`  JSON.parse of ${large.mb} MB: ${whole.error ?? `${whole.ms.toFixed(0)} ms`}`);
console.log(`  summary of ${large.mb} MB: ${describe(await summarize(large))}`);
const held = await callHeap({ action: 'retainers', path: large.path, className: 'LeakedTile' });
assert.deepEqual([held.answer.groups[0].count, held.answer.groups[0].heldBy], [large.items, 'Object.cache']);
console.log(`  retainers in ${large.mb} MB: ${describe(held)}`);
