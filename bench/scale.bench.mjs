// 50 servers with 2,000 tools against 5 with 200, in turns.
import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { CLI, startClient } from './support/client.mjs';
import { inFlight, median, memoryOf, reportRatio, timed } from './support/measure.mjs';
import { trivialConfig } from './support/trivial-config.mjs';

const ROUNDS = 5;
const TOOLS_EACH = 40;
const SIZES = { baseline: trivialConfig(5, TOOLS_EACH), ours: trivialConfig(50, TOOLS_EACH) };

async function measure({ keys, options }) {
  let client;
  async function startAndList() {
    client = await startClient([CLI], options);
    // On a slow machine the first list can leave late servers out.
    const listed = async () => (await client.request('tools/list')).tools.filter(({ name }) => name.startsWith('s'));
    for (let tries = 0; (await listed()).length < keys.length * TOOLS_EACH; tries++) assert.ok(tries < 10_000);
  }
  async function echo(index) {
    const { content } = await client.call(`${keys[index % keys.length]}__echo_7`, { index });
    assert.equal(content[0].text, JSON.stringify({ index }));
  }

  rmSync(options.env.QUALIEN_MCP_HOME, { recursive: true, force: true });
  const sample = { 'start with no cache': await timed(startAndList) };
  await client.close();
  sample['start with a warm cache'] = await timed(startAndList);
  sample['the first call to each server'] = await timed(() => inFlight(1, keys.length, echo));
  sample['memory with every server up'] = memoryOf(client.pid);
  sample['2,000 calls'] = await timed(() => inFlight(1, 2000, echo));
  sample.stop = await timed(() => client.close());
  return sample;
}

const samples = { baseline: [], ours: [] };
for (let round = 0; round < ROUNDS; round++) {
  for (const [name, size] of Object.entries(SIZES)) samples[name].push(await measure(size));
}
for (const name of Object.keys(samples.ours[0])) {
  const [ours, baseline] = [samples.ours, samples.baseline].map((some) => median(some.map((sample) => sample[name])));
  reportRatio(name, { ours, baseline, unit: name.startsWith('memory') ? 'MB' : 'ms', target: 10 });
}
