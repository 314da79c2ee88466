import assert from 'node:assert/strict';
import { fileURLToPath } from 'node:url';
import installChromium from '../../test/programs/chromium.mjs';
import { tvApp } from '../tv-app/server.mjs';

export default async function (stage) {
  const url = `${await stage.serve(tvApp())}/?bug=double-event,jank,leak`;
  const app = fileURLToPath(new URL('../tv-app/apps/lantern.json', import.meta.url));
  const devices = [{ id: 'faulty-build', platform: 'pc', url, app, chromePath: await installChromium() }];
  const off = { enabled: false };
  stage.write(
    'qualien-mcp.config.json',
    JSON.stringify({ servers: { playwright: off, filesystem: off, tv: { devices } } }),
  );
  await stage.startGateway();
  const tv = async (tool, args) => JSON.parse(await stage.call(`tv__${tool}`, args, { isQuiet: true }));

  stage.step('On a build with three planted bugs, play a film while the network, the CPU and the heap are watched');
  const before = (await tv('heap', { action: 'snapshot' })).path;
  await tv('network', { action: 'mark' });
  await tv('profile', { action: 'start' });
  for (const key of ['RIGHT', 'ENTER', 'BACK']) await tv('press', { key });
  const { summary, frames } = await tv('profile', { action: 'stop' });
  const after = (await tv('heap', { action: 'snapshot' })).path;

  stage.step('Name each cause');
  const request = { urlPattern: '/events', bodyContains: '"play"', count: { max: 1 }, timeoutMs: 500 };
  const { actual } = await tv('wait_for', { request });
  stage.show(`${actual.requests[0].postData} was sent ${actual.count} times`);
  assert.equal(actual.count, 2);
  const hot = summary.topFunctions.find((one) => one.url);
  stage.show(
    `${hot.name} (line ${hot.line}) took ${hot.selfMs} ms; the longest frame took ${frames?.longestFrameMs} ms`,
  );
  assert.equal(hot.name, 'layOutEveryCardAgain');
  const { topNewObjects } = await tv('heap', { action: 'diff', before, after });
  assert(topNewObjects.some(({ name }) => name === 'LeakedPlayer'));
  const [leak] = (await tv('heap', { action: 'retainers', path: after, className: 'LeakedPlayer' })).groups;
  stage.show(`A LeakedPlayer is held by ${leak.heldBy}: ${leak.path.slice(-4).join(', ')}`);
  assert.equal(leak.heldBy, 'closure variable leaked');
}
