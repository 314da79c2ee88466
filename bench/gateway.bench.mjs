// The gateway against a direct connection, the raw relay and mcp-hub, in turns. Guards and the audit log are on.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fromNpm } from '../scripts/installers.mjs';
import { loopbackOnly, ROOT } from '../scripts/shared.mjs';
import { CLI, startClient } from './support/client.mjs';
import { startHubClient } from './support/hub-client.mjs';
import { inFlight, median, memoryOf, reportRatio, timed } from './support/measure.mjs';
import { TRIVIAL_SERVER, trivialConfig } from './support/trivial-config.mjs';

const MB = 1024 * 1024;
const LOAD = { calls: 5000, inFlight: 32 };
const ARGUMENTS = { text: 'hello', count: 3 };
const PAYLOADS = {
  base64: 'iVBORw0KGgoAAAANSUhEUgAA+/9z',
  'log text': '2031-04-05 06:07:08 WARN "GET /menü?id=12" took 31.5 ms → retry\n',
};

// mcp-hub listens on every address and fetches a marketplace, so it runs only where there is nothing but loopback.
const hub = process.argv[2];
const isolation = hub || process.env.HUB === 'off' ? [] : loopbackOnly();
if (isolation.length > 0) {
  const installed = join(fromNpm('peers', join(ROOT, 'bench')), 'mcp-hub', 'dist', 'cli.js');
  const inside = [...isolation.slice(1), process.execPath, process.argv[1], installed];
  process.exit(spawnSync(isolation[0], inside, { stdio: 'inherit' }).status ?? 1);
}
if (!hub) console.log('  mcp-hub is left out. It needs a network namespace, and no HUB=off.');

const { keys, plain, options } = trivialConfig(5);

/** A client of its own for each server, as an assistant with no gateway has. */
async function startDirect() {
  const clients = await Promise.all(keys.map(() => startClient([TRIVIAL_SERVER], options)));
  const listOf = async (client, index) =>
    (await client.request('tools/list')).tools.map(({ name }) => ({ name: `${keys[index]}__${name}` }));
  return {
    request: async () => ({ tools: (await Promise.all(clients.map(listOf))).flat() }),
    call: (_name, args) => clients[0].call('echo', args),
    close: () => Promise.all(clients.map((client) => client.close())),
  };
}

const STARTS = {
  ours: () => startClient([CLI], options),
  relay: () => startClient([join(ROOT, 'bench', 'support', 'raw-relay.mjs'), plain], options),
  direct: startDirect,
  ...(hub && { 'mcp-hub': () => startHubClient(hub, plain, options) }),
};

/** Each contender's samples. The order moves on each round, so that none always follows the same one. */
async function inTurns(rounds, measure) {
  const names = Object.keys(STARTS);
  const samples = Object.fromEntries(names.map((name) => [name, []]));
  for (let round = 0; round < rounds; round++) {
    const shift = round % names.length;
    for (const name of [...names.slice(shift), ...names.slice(0, shift)]) samples[name].push(await measure(name));
  }
  return samples;
}

function report(title, samples, { unit, target, field }) {
  const middleOf = (name) => median(samples[name].flat().map((sample) => (field ? sample[field] : sample)));
  const baseline = middleOf('relay');
  reportRatio(title, { ours: middleOf('ours'), baseline, unit, target });
  const others = Object.keys(samples).filter((name) => !['ours', 'relay'].includes(name) && middleOf(name));
  for (const name of others) console.log(`      ${name}: ${(middleOf(name) / baseline).toFixed(2)}`);
}

async function measureStart(name) {
  const startedAt = performance.now();
  const client = await STARTS[name]();
  const { tools } = await client.request('tools/list');
  const sample = { ms: performance.now() - startedAt, mb: client.pid && memoryOf(client.pid) };
  for (const key of keys) assert.ok(tools.some((tool) => tool.name === `${key}__echo`));
  await client.close();
  return sample;
}

await measureStart('ours');
const starts = await inTurns(21, measureStart);
report('spawn to tool list', starts, { field: 'ms', unit: 'ms', target: 1.25 });
report('memory at that point', starts, { field: 'mb', unit: 'MB', target: 1.5 });

const clients = {};
for (const [name, start] of Object.entries(STARTS)) {
  clients[name] = await start();
  await clients[name].request('tools/list');
}
let ourCalls = 0;
async function call(name, args, expected = JSON.stringify(args)) {
  if (name === 'ours') ourCalls++;
  let result;
  const ms = await timed(async () => (result = await clients[name].call('s1__echo', args)));
  assert.ok(result.content[0].text === expected, `${name} gave a wrong answer`);
  return ms;
}

async function roundTrips(name) {
  const microseconds = [];
  while (microseconds.length < 200) microseconds.push(1000 * (await call(name, ARGUMENTS)));
  return microseconds;
}

// An assistant's calls are few, so the first ones count as much as those of a program that has warmed up.
report('median round trip, first 1,000 calls', await inTurns(5, roundTrips), { unit: 'µs', target: 1.7 });
const load = (name) => timed(() => inFlight(LOAD.inFlight, LOAD.calls, (index) => call(name, { ...ARGUMENTS, index })));
report(`${LOAD.calls} calls, ${LOAD.inFlight} in flight`, await inTurns(7, load), { unit: 'ms', target: 2.5 });
report('median round trip, after that load', await inTurns(20, roundTrips), { unit: 'µs', target: 1.7 });

for (const [kind, repeat] of Object.entries(PAYLOADS)) {
  const times = Math.ceil((50 * MB) / Buffer.byteLength(JSON.stringify(repeat).slice(1, -1)));
  const expected = repeat.repeat(times);
  const last = {};
  async function large(name) {
    // mcp-hub takes so long over it that once is enough.
    if (name !== 'mcp-hub' || !last[name]) last[name] = await call(name, { repeat, times }, expected);
    return last[name];
  }
  report(`a 50 MB result of ${kind}`, await inTurns(7, large), { unit: 'ms', target: 1.7 });
}

await Promise.all(Object.values(clients).map((client) => client.close()));
const audit = readFileSync(join(options.env.QUALIEN_MCP_HOME, 'logs', 'audit.jsonl'), 'utf8');
assert.equal(audit.trimEnd().split('\n').length, ourCalls);
