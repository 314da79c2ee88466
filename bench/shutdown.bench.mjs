// How long descendants that ignore SIGTERM outlive the gateway, against the 3 s that the docs promise.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { ROOT } from '../scripts/shared.mjs';
import { importSource } from '../scripts/source.mjs';
import { CLI, startClient } from './support/client.mjs';
import { reportRatio, scratchFolder } from './support/measure.mjs';

const PROMISED_MS = 3000;
const { stillAlive } = await importSource('test/support/processes.ts');
const cwd = scratchFolder();
const off = { enabled: false };
const stubborn = {
  command: process.execPath,
  args: [join(ROOT, 'test/fixtures/scripted.mjs')],
  env: { MODE: 'stubborn' },
};
writeFileSync(
  join(cwd, 'qualien-mcp.config.json'),
  JSON.stringify({ servers: { playwright: off, filesystem: off, stubborn } }),
);

for (const how of ['stdin closes', 'SIGTERM', 'SIGKILL']) {
  const client = await startClient([CLI], {
    cwd,
    env: { PATH: process.env.PATH, QUALIEN_MCP_HOME: join(cwd, 'home') },
  });
  const pids = JSON.parse((await client.call('stubborn__breed')).content[0].text);
  client.call('stubborn__hang').catch(() => {});
  const startedAt = performance.now();
  if (how === 'stdin closes') void client.close();
  else process.kill(client.pid, how);
  while (stillAlive(pids).length > 0 && performance.now() - startedAt < 3 * PROMISED_MS) await sleep(20);
  reportRatio(how, { ours: performance.now() - startedAt, baseline: PROMISED_MS, unit: 'ms', target: 1 });
}
