// Ways to press real keys from outside, on each engine.
import { execFile } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import { connectRemote } from '../../../examples/tv-app/remote.mjs';
import { program } from '../../support/programs.ts';
import { serveHttp } from '../../support/web.ts';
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

/** PhantomJS's own script fetches the keys, and gives them to the page. */
async function phantom(space, url) {
  const queue = [];
  const keys = await serveHttp(space, (_request, response) => {
    const next = queue.shift();
    response.setHeader('access-control-allow-origin', '*').end(JSON.stringify(next?.key ?? null));
    next?.done();
  });
  const script = `setInterval(function () {
    var request = new XMLHttpRequest();
    request.open('GET', '${keys}/', false);
    request.send();
    var key = JSON.parse(request.responseText);
    if (key) (key[0] === 'key' ? ['keydown', 'keyup'] : [key[0]]).forEach(function (type) {
      page.sendEvent(type, page.event.key[key[1].replace('Space', 'space')]);
    });
  }, 50);`;
  const { port } = await startEngine(space, 'webkit-538', url, undefined, { script });
  return { port, remote: remoteOf((...key) => new Promise((done) => queue.push({ key, done }))) };
}

async function underXvfb(space, engine, url) {
  const DISPLAY = await startScreen(space);
  const { port } = await startEngine(space, engine, url, undefined, { display: DISPLAY });
  const xdotool = (...args) => promisify(execFile)(program('xdotool'), args, { env: { DISPLAY } });
  // With no window manager, keys go to the window under the pointer.
  await xdotool('mousemove', '600', '300');
  await xdotool('search', '--sync', '--onlyvisible', '--class', 'qmlscene', 'windowfocus');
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
