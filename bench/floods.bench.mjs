// The gateway's peak memory under a flood, against that under a quarter of it.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ROOT } from '../scripts/shared.mjs';
import { CLI, startClient } from './support/client.mjs';
import { peakMemoryOf, reportRatio, scratchFolder } from './support/measure.mjs';

const MB = 1024 * 1024;
/** In MB. Above the limit on a message, and with four times as much still within what Node lets a server queue. */
const SMALL = 160;
/** In MB. Without a cap the peak shows how late V8 collects. With it, a gateway that kept the flood would die. */
const HEAP_CAP = 96;
const KINDS = ['progress', 'logs', 'noise', 'one endless line', 'stderr', 'pings', 'questions'];
const cwd = scratchFolder();
const off = { enabled: false };
const server = {
  command: process.execPath,
  args: [join(ROOT, 'test/fixtures/scripted.mjs')],
  env: { TOOLS: '["flood","big"]' },
  timeoutMs: 600_000,
};
writeFileSync(
  join(cwd, 'qualien-mcp.config.json'),
  JSON.stringify({ servers: { playwright: off, filesystem: off, server } }),
);

async function peakUnder(work) {
  const options = { cwd, env: { PATH: process.env.PATH, QUALIEN_MCP_HOME: join(cwd, 'home') } };
  const client = await startClient([`--max-old-space-size=${HEAP_CAP}`, CLI], options, { sampling: {} });
  await client.call('server__big', { bytes: 1 });
  await work(client);
  const mb = peakMemoryOf(client.pid);
  await client.close();
  return mb;
}

async function compare(name, work) {
  const baseline = await peakUnder((client) => work(client, SMALL));
  const ours = await peakUnder((client) => work(client, 4 * SMALL));
  reportRatio(name, { ours, baseline, unit: 'MB', target: 1.25 });
}

/** The client reads nothing for a while, and then all of it. */
async function unread(client, answers) {
  client.output.pause();
  await sleep(5000);
  client.output.resume();
  return answers;
}

await compare('a client that stops reading its answers', async (client, mb) => {
  const lengthOf = ({ content }) => content[0].text.length;
  const calls = Array.from({ length: mb / 2 }, () => client.call('server__big', { bytes: 2 * MB }).then(lengthOf));
  assert.deepEqual(new Set(await unread(client, Promise.all(calls))), new Set([2 * MB]));
});

for (const kind of KINDS) {
  await compare(`a server that floods it with ${kind}`, async (client, mb) => {
    const params = { name: 'server__flood', arguments: { kind, bytes: mb * MB }, _meta: { progressToken: 1 } };
    const { content } = await unread(client, client.request('tools/call', params));
    assert.equal(content[0].text, 'flooded');
  });
}
