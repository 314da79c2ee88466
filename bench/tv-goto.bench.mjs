// `goto` across 20 tiles of the example app, against the same 20 presses with a fixed wait of 325 ms each.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { FILMS } from '../examples/tv-app/films.mjs';
import { tvApp } from '../examples/tv-app/server.mjs';
import { ROOT } from '../scripts/shared.mjs';
import installChromium from '../test/programs/chromium.mjs';
import { CLI, startClient } from './support/client.mjs';
import { median, reportRatio, scratchFolder } from './support/measure.mjs';

const TILES = 20;
const FIXED_WAIT_MS = 325;
const ROUNDS = 5;

const server = createServer(tvApp()).listen(0, '127.0.0.1');
await once(server, 'listening');
const cwd = scratchFolder();
const chromePath = await installChromium();
const pc = (id, query, inputMode) => ({
  ...{ id, platform: 'pc', inputMode, chromePath, headless: true },
  url: `http://127.0.0.1:${server.address().port}/${query}`,
  app: join(ROOT, 'examples', 'tv-app', 'apps', 'lantern.json'),
});
const devices = [
  pc('trusted', ''),
  pc('synthetic', '', 'synthetic'),
  pc('late', '?late=1800'),
  pc('deaf', '?deaf=400'),
];
const servers = { playwright: { enabled: false }, filesystem: { enabled: false }, tv: { devices } };
writeFileSync(join(cwd, 'qualien-mcp.config.json'), JSON.stringify({ servers }));
const client = await startClient([CLI], { cwd, env: { PATH: process.env.PATH, QUALIEN_MCP_HOME: join(cwd, 'home') } });

/** Times one call from the first tile, and checks that it ended on the tile `tiles` further on. */
async function measure(device, tiles, tool, args) {
  const call = async (name, given) => {
    const { isError, content, structuredContent } = await client.call(`tv__${name}`, { device, ...given });
    assert(!isError, content[0].text);
    return structuredContent;
  };
  await call('launch', { reload: true });
  const startedAt = performance.now();
  const { presses } = await call(tool, args);
  const ms = performance.now() - startedAt;
  // A key too many would land by then.
  const stableMs = device === 'late' ? 2000 : 200;
  assert(
    (await call('wait_for', { focusText: FILMS[tiles].title, stableMs, timeoutMs: 0 })).ok,
    `${device} missed its tile`,
  );
  return { ms, presses };
}

const goto = (device, tiles) => measure(device, tiles, 'goto', { direction: 'RIGHT', text: FILMS[tiles].title });

try {
  for (const device of ['trusted', 'synthetic']) {
    const times = [];
    for (let round = 0; round < ROUNDS; round++) times.push((await goto(device, TILES)).ms);
    const paced = await measure(device, TILES, 'press', { key: 'RIGHT', repeat: TILES, intervalMs: FIXED_WAIT_MS });
    // What our own timers add to the fixed waits must not flatter the ratio.
    const baseline = Math.min(paced.ms, TILES * FIXED_WAIT_MS);
    reportRatio(`goto across ${TILES} tiles, ${device} keys`, {
      ours: median(times),
      baseline,
      unit: 'ms',
      target: 0.2,
    });
  }
  for (const [device, tiles, how] of [
    ['late', 5, 'moves 1.8 s late'],
    ['deaf', TILES, 'ignores keys for 400 ms after a move'],
  ]) {
    const { ms, presses } = await goto(device, tiles);
    console.log(
      `  an app that ${how}: ${tiles} tiles reached exactly, in ${presses} presses and ${(ms / 1000).toFixed(1)} s`,
    );
  }
} finally {
  await client.close();
  server.close();
}
