import assert from 'node:assert/strict';
import { fileURLToPath } from 'node:url';
import installChromium from '../../test/programs/chromium.mjs';
import { tvApp } from '../tv-app/server.mjs';

export default async function (stage) {
  const lantern = tvApp();
  const app = fileURLToPath(new URL('../tv-app/apps/lantern.json', import.meta.url));
  const device = {
    id: 'chrome',
    platform: 'pc',
    url: await stage.serve(lantern),
    app,
    chromePath: await installChromium(),
  };
  const servers = { playwright: { enabled: false }, filesystem: { enabled: false }, tv: { devices: [device] } };
  stage.write('qualien-mcp.config.json', JSON.stringify({ servers }));
  await stage.startGateway();
  const tv = async (tool, args = {}) => JSON.parse(await stage.call(`tv__${tool}`, args));

  stage.step('Launch the example TV app in a real Chromium, and look at its rails');
  assert((await tv('launch')).attached.bootReady.ok);
  assert.equal((await tv('snapshot', { maxRows: 2, maxItemsPerRow: 3 })).focus.text, 'Paper Moons');

  stage.step('Move to a film with the remote, start it, and see that the video plays');
  assert((await tv('goto', { direction: 'RIGHT', text: 'Harbour Lights', select: true })).ok);
  assert((await tv('wait_for', { videoAdvancing: true })).ok);
  stage.show(`The app's server got: ${JSON.stringify(lantern.events)}`);
  assert.deepEqual(lantern.events, [{ event: 'play', filmId: 10 }]);

  stage.step('Go back, and open a section of the menu');
  await tv('press', { key: 'BACK' });
  assert((await tv('menu', { item: 'Settings' })).ok);
  assert.deepEqual((await tv('state')).scenes, ['screen-settings']);
}
