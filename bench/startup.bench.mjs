// Spawn to full tool list with five trivial servers and a warm cache, against the raw relay, in turns.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../scripts/shared.mjs';
import { CLI, startClient } from './support/client.mjs';
import { median, memoryOf, reportRatio, scratchFolder } from './support/measure.mjs';

const ROUNDS = 21;
const support = (name) => join(ROOT, 'bench', 'support', name);
const cwd = scratchFolder();
const keys = ['s1', 's2', 's3', 's4', 's5'];
const mcpServers = Object.fromEntries(
  keys.map((key) => [key, { command: process.execPath, args: [support('trivial-server.mjs'), key] }]),
);
const config = join(cwd, 'qualien-mcp.config.json');
writeFileSync(
  config,
  JSON.stringify({ mcpServers, servers: { playwright: { enabled: false }, filesystem: { enabled: false } } }),
);

async function measure(args) {
  const startedAt = performance.now();
  const client = await startClient(args, { cwd, env: { PATH: process.env.PATH, QUALIEN_MCP_HOME: join(cwd, 'home') } });
  const { tools } = await client.request('tools/list');
  const sample = { ms: performance.now() - startedAt, mb: memoryOf(client.pid) };
  assert.deepEqual(
    tools.map(({ name }) => name).slice(0, keys.length),
    keys.map((key) => `${key}__echo`),
  );
  await client.close();
  return sample;
}

await measure([CLI]);
const [ours, relay] = [[], []];
for (let round = 0; round < ROUNDS; round++) {
  ours.push(await measure([CLI]));
  relay.push(await measure([support('raw-relay.mjs'), config]));
}
const medians = (field) => ({
  ours: median(ours.map((one) => one[field])),
  baseline: median(relay.map((one) => one[field])),
});
reportRatio('spawn to tool list', { ...medians('ms'), unit: 'ms', target: 1.25 });
reportRatio('memory at that point', { ...medians('mb'), unit: 'MB', target: 1.5 });
