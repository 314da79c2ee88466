// Ways to press real keys from outside, on each engine.
import { execFile } from 'node:child_process';
import { existsSync, renameSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import { connectRemote } from '../../../examples/tv-app/remote.mjs';
import { program } from '../../support/programs.ts';
import { startEngine, startScreen } from '../../tv/support/engines.ts';

const NAMES = { LEFT: 'Left', UP: 'Up', RIGHT: 'Right', DOWN: 'Down', ENTER: 'Return', BACK: 'BackSpace' };

/** `send` takes `keydown`, `keyup` or `key` (both), and a key's X11 name. */
function remoteOf(send) {
  return {
    async tap(...keys) {
      for (const key of keys) await send('key', NAMES[key]).then(() => sleep(80));
    },
    async hold(key, ms) {
      await send('keydown', NAMES[key]);
      await sleep(ms);
      await send('keyup', NAMES[key]);
    },
  };
}

/** PhantomJS's own script takes each key from a file, and gives it to the page. */
async function phantom(space, url) {
  const file = space.path('next-key.json');
  const script = `var fs = require('fs'), file = ${JSON.stringify(file)};
  setInterval(function () {
    if (!fs.exists(file)) return;
    var key = JSON.parse(fs.read(file));
    (key[0] === 'key' ? ['keydown', 'keyup'] : [key[0]]).forEach(function (type) {
      page.sendEvent(type, page.event.key[key[1].replace('Space', 'space')]);
    });
    fs.remove(file);
  }, 20);`;
  const { port } = await startEngine(space, 'webkit-538', url, undefined, { script });
  const send = async (...key) => {
    renameSync(space.write('draft-key.json', key), file);
    await expect.poll(() => existsSync(file)).toBe(false);
  };
  return { port, remote: remoteOf(send) };
}

async function underXvfb(space, engine, url) {
  const DISPLAY = await startScreen(space);
  const { port } = await startEngine(space, engine, url, undefined, { display: DISPLAY });
  const xdotool = (...args) => promisify(execFile)(program('xdotool'), args, { env: { DISPLAY }, timeout: 30_000 });
  // With no window manager, nothing else gives the window the keyboard.
  const windowNow = async () =>
    /window:(\d+)/.exec((await xdotool('mousemove', '600', '300', 'getmouselocation')).stdout)[1];
  const [root] = (await xdotool('search', '--name', '.*')).stdout.split('\n');
  await expect.poll(windowNow).not.toBe(root);
  await xdotool('windowfocus', await windowNow());
  return { port, remote: remoteOf(xdotool) };
}

/** An engine on `url`, and its remote. */
export async function engineWithRemote(space, engine, url) {
  if (engine === 'webkit-538') return phantom(space, url);
  if (engine !== 'chromium') return underXvfb(space, engine, url);
  const { port } = await startEngine(space, engine, url);
  const remote = await connectRemote(port);
  space.onDispose(remote.close);
  return { port, remote };
}

export const cdpDevice = (port, app?, id = 'tv') => ({ id, platform: 'cdp', host: '127.0.0.1', port, app });

export async function record(rig, walk, options = {}) {
  await rig.tv('record', { action: 'start', ...options });
  await walk();
  return rig.tv('record', { action: 'stop', title: 'A walk' });
}

export async function replay(rig, steps) {
  const result = await rig.tv('sequence', { steps }, { timeout: 80_000 });
  expect(result.message, JSON.stringify(steps)).toBeUndefined();
  expect(result.steps.filter(({ ok }) => ok)).toHaveLength(steps.length);
}

/** The element and the scene. */
export async function placeOf(rig) {
  const { focus, scenes, popups } = await rig.tv('state');
  return { text: focus?.text, path: focus?.path, scenes, popups };
}
