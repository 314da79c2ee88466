// 200,000 mixed calls while servers are killed, hung and reconfigured at random. `SEED` and `CALLS` change the run.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ROOT } from '../scripts/shared.mjs';
import { importSource } from '../scripts/source.mjs';
import { CLI, startNode } from './support/client.mjs';
import { onLines } from './support/lines.mjs';
import { inFlight, median, memoryOf, reportRatio, scratchFolder, seededRandom } from './support/measure.mjs';

const CALLS = Number(process.env.CALLS ?? 200_000);
const STAGES = 10;
const CALLS_PER_FAULT = 2000;
const ANSWER_MS = 30_000;
const KEYS = ['s1', 's2', 's3', 's4', 's5'];

const { descendantsOf, stillAlive } = await importSource('test/support/processes.ts');
const random = seededRandom(Number(process.env.SEED ?? 1));
const pick = (list) => list[Math.floor(random() * list.length)];
const cwd = scratchFolder();
const off = { enabled: false };
const servers = Object.fromEntries(
  KEYS.map((key) => [
    key,
    {
      command: process.execPath,
      args: [join(ROOT, 'test/fixtures/scripted.mjs'), key],
      env: { TOOLS: JSON.stringify(['echo', 'slow', 'big', 'hang', 'about', 'delete_all']), EDITION: '0' },
      timeoutMs: 1000,
      // A server can be hung while it starts, and its callers must hear of that well within ANSWER_MS.
      startupTimeoutMs: 5000,
      allowDestructive: false,
    },
  ]),
);
const saveConfig = () =>
  writeFileSync(
    join(cwd, 'qualien-mcp.config.json'),
    JSON.stringify({ servers: { playwright: off, filesystem: off, ...servers } }),
  );
saveConfig();

const probe = ['--expose-gc', '--import', join(ROOT, 'bench/support/heap-probe.mjs')];
const gateway = startNode([...probe, CLI], {
  cwd,
  env: { PATH: process.env.PATH, QUALIEN_MCP_HOME: join(cwd, 'home') },
});
const send = (message) => gateway.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
const waiting = new Map();
const cancelled = new Set();
let nextId = 1;
onLines(gateway.stdout, (line) => {
  const { id, method, params, ...answer } = JSON.parse(line);
  if (method === 'notifications/progress') assert.equal(params.message, `call ${params.progressToken}`);
  // An answer may cross its cancellation, once.
  if (method || cancelled.delete(id)) return;
  assert.ok(waiting.has(id), `a second answer to ${id}`);
  waiting.get(id)(answer);
  waiting.delete(id);
});

function request(id, method, params) {
  send({ id, method, params });
  const late = setTimeout(() => assert.fail(`no answer to ${JSON.stringify(params).slice(0, 200)}`), ANSWER_MS);
  return new Promise((resolve) => waiting.set(id, resolve)).finally(() => clearTimeout(late));
}

const call = (id, name, args) => request(id, 'tools/call', { name, arguments: args, _meta: { progressToken: id } });
const counts = { answered: 0, 'told of a fault': 0, refused: 0, cancelled: 0 };

/** The right answer, or the word of a fault that names this very server. */
async function expectAnswer(id, key, tool, args, expected) {
  const { result, error } = await call(id, `${key}__${tool}`, args);
  const text = error?.message ?? result.content[0].text;
  const outcome = expected(text) ? (result.isError ? 'refused' : 'answered') : 'told of a fault';
  if (outcome === 'told of a fault') assert.ok((error || result.isError) && text.includes(key), text.slice(0, 500));
  assert.ok(!text.includes('fault in the gateway'), text);
  counts[outcome]++;
}

async function mixedCall() {
  const [id, key, chance] = [nextId++, pick(KEYS), random()];
  const label = `call ${id}`;
  if (chance < 0.01) {
    cancelled.add(id);
    send({ id, method: 'tools/call', params: { name: `${key}__hang` } });
    await sleep(5 * random());
    send({ method: 'notifications/cancelled', params: { requestId: id } });
    counts.cancelled++;
  } else if (chance < 0.02) {
    await expectAnswer(id, 'qe', 'status', {}, (text) => text.includes('"servers"'));
  } else if (chance < 0.03) {
    await expectAnswer(id, key, 'big', { bytes: id % 50_000 }, (text) => text === 'x'.repeat(id % 50_000));
  } else if (chance < 0.08) {
    await expectAnswer(id, key, 'delete_all', {}, (text) => text.includes(`${key}__delete_all counts as destructive`));
  } else if (chance < 0.13) {
    await expectAnswer(id, key, 'slow', { steps: 2, stepMs: 1, label }, (text) => text === label);
  } else {
    await expectAnswer(id, key, 'echo', { label }, (text) => text === JSON.stringify({ label }));
  }
}

const everSeen = new Set();
function children() {
  const all = descendantsOf(gateway.pid);
  for (const { pid } of all) everSeen.add(pid);
  return all;
}

function signal(key, name) {
  const server = children().find(({ command }) => command.endsWith(` ${key}`));
  try {
    if (server) process.kill(server.pid, name);
  } catch {
    // It has just been replaced.
  }
}

function reconfigure(change) {
  change();
  saveConfig();
}

const FAULTS = {
  killed: (key) => signal(key, 'SIGKILL'),
  hung: (key) => signal(key, 'SIGSTOP'),
  redefined: (key) => reconfigure(() => (servers[key].env.EDITION = String(nextId))),
  'turned off or on': (key) => reconfigure(() => (servers[key].enabled = servers[key].enabled === false)),
};
const faults = Object.fromEntries(Object.keys(FAULTS).map((name) => [name, 0]));

/** With every server up again and nothing in flight, so that the stages can be compared. */
async function restingSample() {
  reconfigure(() => KEYS.map((key) => delete servers[key].enabled));
  await sleep(1000);
  for (const giveUpAt = Date.now() + 90_000; ; await sleep(200)) {
    const answers = await Promise.all(KEYS.map((key) => call(nextId++, `${key}__echo`, {})));
    const areUp = answers.every(({ result }) => result?.content[0].text === '{}');
    // The watchdog is the one more.
    if (areUp && children().length === KEYS.length + 1) break;
    assert.ok(Date.now() < giveUpAt, `not every server came back: ${JSON.stringify([answers, children()])}`);
  }
  gateway.kill('SIGUSR2');
  const { result: live } = await new Promise((resolve) => waiting.set('heap', resolve));
  return { live, mb: memoryOf(gateway.pid), descriptors: readdirSync(`/proc/${gateway.pid}/fd`).length };
}

await request(0, 'initialize', { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'soak' } });
await restingSample();
const samples = [];
while (samples.length < STAGES) {
  await inFlight(64, CALLS / STAGES, (index) => {
    if (index % CALLS_PER_FAULT === CALLS_PER_FAULT / 4) {
      const fault = pick(Object.keys(FAULTS));
      faults[fault]++;
      FAULTS[fault](pick(KEYS));
    }
    return mixedCall();
  });
  samples.push(await restingSample());
}
gateway.stdin.end();
await once(gateway, 'exit');
await sleep(3000);

const listed = (tally) => Object.entries(tally).map(([name, count]) => `${count} ${name}`);
console.log(`  calls: ${listed(counts).join(', ')}\n  servers: ${listed(faults).join(', ')}`);
console.log(
  `  MB in use / resident: ${samples.map(({ live, mb }) => `${live.toFixed(1)}/${Math.round(mb)}`).join(' ')}`,
);
assert.deepEqual(stillAlive([...everSeen]), []);
console.log(`  none of ${everSeen.size} processes is left`);
assert.ok(counts.answered > CALLS / 2, 'too few calls got through to show anything');
// The first stage is left out: the heap grows to its working size in it.
const ends = (field) => ({
  ours: median(samples.slice(-3).map((sample) => sample[field])),
  baseline: median(samples.slice(1, 4).map((sample) => sample[field])),
});
reportRatio('memory in use, last stages against early ones', { ...ends('live'), unit: 'MB', target: 1.15 });
reportRatio('resident memory', { ...ends('mb'), unit: 'MB', target: 1.15 });
reportRatio('descriptors', { ...ends('descriptors'), unit: 'open', target: 1 });
