// Whatever happens to a device fails one call, and the next one works.

import { once } from 'node:events';
import { existsSync, readdirSync } from 'node:fs';
import { connect as connectTcp, createServer } from 'node:net';
import { expect, test } from 'vitest';
import { connect } from '../support/clients.ts';
import { descendantsOf, stillAlive } from '../support/processes.ts';
import { describeWith } from '../support/programs.ts';
import { serveHttp } from '../support/web.ts';
import { freePort, startEngine } from './support/engines.ts';
import { DESKTOP, LANTERN, ownRig, relay } from './support/rig.ts';

const browsersOf = (rig) => descendantsOf(rig.gateway.pid).filter(({ command }) => /chrom/.test(command));
const mainBrowser = (rig) => browsersOf(rig).find(({ parent }) => parent === rig.gateway.pid).pid;

/** Starts a wait that never ends by itself, lets `disturb` act while it runs, and returns its error. */
async function during(rig, disturb) {
  const waiting = rig.failure('wait_for', { expression: '(window.isWaiting = true) && false', timeoutMs: 60_000 });
  await rig.tv('wait_for', { expression: 'window.isWaiting' });
  disturb();
  return waiting;
}

describeWith(['chromium'], 'a browser of our own', () => {
  test('is launched anew after it was killed, and leaves nothing behind', async () => {
    const rig = await ownRig();
    await rig.start([rig.pc(DESKTOP)]);
    await Promise.all([rig.tv('state'), rig.tv('launch', { attach: true }), rig.tv('state')]);
    expect(browsersOf(rig).filter(({ parent }) => parent === rig.gateway.pid)).toHaveLength(1);
    expect(await during(rig, () => process.kill(mainBrowser(rig), 'SIGKILL'))).toMatch(/lost.*Call again/);
    expect((await rig.tv('press', { key: 'RIGHT' })).after.text).toBe('The Salt Road');

    // A crash between two calls must not pass unnoticed either.
    process.kill(mainBrowser(rig), 'SIGKILL');
    await expect.poll(() => browsersOf(rig)).toEqual([]);
    expect((await rig.tv('console')).messages).toMatchObject([{ text: expect.stringContaining('ready') }]);
    expect(await rig.failure('press', { key: 'RIGHT' })).toMatch(/gone since the last call/);
    expect((await rig.tv('state')).focus.text).toBe('Paper Moons');

    const pids = browsersOf(rig).map(({ pid }) => pid);
    process.kill(rig.gateway.pid, 'SIGKILL');
    await expect.poll(() => stillAlive(pids)).toEqual([]);
    await expect.poll(() => readdirSync(rig.space.temp)).toEqual([]);
  });

  test('starts once for a read and a launch that come together, and goes on after an endless expression', async () => {
    const rig = await ownRig();
    await rig.start([rig.pc()]);
    const [state, launched] = await Promise.all([rig.tv('state'), rig.tv('launch')]);
    expect(state.url).toBe(`${rig.origin}/`);
    expect(launched.attached).toMatchObject({ how: 'started', bootReady: { ok: true } });

    await rig.tv('press', { key: 'RIGHT' });
    // It waits in each round, so as to take no CPU time.
    const slow = await serveHttp(rig.space, (_request, response) => setTimeout(() => response.end(), 100));
    const round = `const x = new XMLHttpRequest(); x.open('GET', '${slow}', false); try { x.send() } catch {}`;
    expect(
      await rig.failure('evaluate', { expression: `for (;;) { ${round}; for (let n = 0; n < 1e6; n++); }` }),
    ).toMatch(/did not answer/);
    expect((await rig.tv('state')).focus.text).toBe('The Salt Road');
  });

  test('keeps a given profile, ignores its stale port file, and has web security only when asked', async () => {
    const rig = await ownRig();
    const other = await serveHttp(rig.space, (_request, response) => response.end('from elsewhere'));
    const expression = `fetch("${other}").then((response) => response.text())`;
    rig.space.write('profile/DevToolsActivePort', '1\n/devtools/browser/stale');
    await rig.start([rig.pc({ profileDir: 'profile', webSecurity: false })]);
    expect(await rig.value(expression)).toBe('from elsewhere');

    await rig.openLantern('?late=300');
    await rig.value('addEventListener("keydown", () => setTimeout(() => location.reload(), 100))');
    expect(await rig.failure('goto', { direction: 'RIGHT', text: 'Low Orbit' })).toMatch(/reloaded.*call again/);
    expect((await rig.tv('goto', { direction: 'RIGHT', text: 'Night Ferry' })).ok).toBe(true);

    rig.change({ webSecurity: undefined });
    expect(await rig.failure('evaluate', { expression })).toMatch(/Failed to fetch/);
    for (const tool of ['console', 'network'])
      expect(JSON.stringify(await rig.tv(tool))).toMatch(/blocked by CORS.*webSecurity/);
    const pids = browsersOf(rig).map(({ pid }) => pid);
    await rig.gateway.client.close();
    await expect.poll(() => stillAlive(pids)).toEqual([]);
    await expect.poll(() => readdirSync(rig.space.temp)).toEqual([]);
    expect(existsSync(rig.space.path('profile/Default'))).toBe(true);
  });
});

for (const engine of ['chromium', 'webkit-538']) {
  describeWith([engine], `an inspector of ${engine}`, () => {
    test('is reconnected after a dropped socket, with the app and its console as they were', async () => {
      const rig = await ownRig();
      const device = await rig.cdp(engine);
      const { port, drop } = await relay(rig.space, device.port);
      await rig.start([{ ...device, port }]);
      await rig.tv('goto', { direction: 'RIGHT', text: 'Night Ferry' });
      await rig.value('console.log("once")');
      expect(await during(rig, drop)).toMatch(/lost.*Call again/);
      expect((await rig.tv('press', { key: 'RIGHT' })).after.text).toBe('Amber Signal');
      expect((await rig.tv('console')).messages.map(({ text }) => text)).toEqual([
        'Lantern is ready with 50 films',
        'once',
      ]);
    });
  });
}

describeWith(['chromium'], 'hosted apps', () => {
  test('VIDAA is found by its usual ports, a bare socket works too, and the lock holds between processes', async () => {
    const rig = await ownRig();
    await startEngine(rig.space, 'chromium', `${rig.origin}/`, 9226);
    await rig.start([{ id: 'hisense', platform: 'vidaa', host: '127.0.0.1', app: LANTERN }]);
    await rig.tv('goto', { direction: 'RIGHT', text: 'Night Ferry' });
    expect((await rig.tv('launch')).attached.how).toBe('attached');
    expect((await rig.tv('state')).focus.text).toBe('Night Ferry');
    expect((await rig.tv('launch', { relaunch: true })).attached).toMatchObject({
      how: 'reloaded',
      bootReady: { ok: true },
    });
    expect(await rig.failure('install', { path: rig.space.write('a.wgt', 'x') })).toMatch(/hosted/);

    const second = await connect(rig.space);
    await second.json('tv__state');
    await rig.value('log = []; onkeydown = onkeyup = (e) => { log.push(e.keyCode); }; 0');
    const held = rig.tv('press', { key: 'RED', durationMs: 1000 });
    await rig.tv('wait_for', { expression: 'log.length' });
    await Promise.all([held, second.json('tv__press', { key: 'GREEN' }), rig.tv('press', { key: 'GREEN' })]);
    expect(await rig.value('log')).toEqual([403, 403, 404, 404, 404, 404]);

    const [{ webSocketDebuggerUrl: wsUrl }] = (await (await fetch('http://127.0.0.1:9226/json/list')).json()).filter(
      ({ type }) => type === 'page',
    );
    rig.setDevices({ id: 'box', platform: 'cdp', wsUrl, keys: { back: 27 } });
    expect(await rig.tv('press', { key: 'BACK' })).toMatchObject({ keyCode: 27, after: { text: 'Home' } });
  });
});

describeWith(['webkit-538'], 'an old engine', () => {
  test('is found through /pagelist.json, as webOS 2 lists it', async () => {
    const rig = await ownRig();
    const device = await rig.cdp('webkit-538');
    const pages = [
      { id: 1, url: 'about:blank' },
      { id: 2, url: 'file:///media/developer/apps/lantern/index.html' },
    ];
    const front = createServer((near) =>
      near
        .on('error', () => {})
        .once('data', (request) => {
          if (request.includes('/pagelist.json')) return near.end(`HTTP/1.1 200 OK\r\n\r\n${JSON.stringify(pages)}`);
          if (!request.includes('/devtools/')) return near.destroy();
          const far = connectTcp(device.port, '127.0.0.1').on('error', () => {});
          far.write(request);
          near.pipe(far).pipe(near);
        }),
    ).listen(await freePort(), '127.0.0.1');
    rig.space.onDispose(() => void front.close());
    await once(front, 'listening');
    await rig.start([{ ...device, port: front.address().port }]);
    expect((await rig.tv('wait_for', { focusText: 'Paper Moons' })).ok).toBe(true);
  });

  test('has its abilities and lacks printed by doctor --device', async () => {
    const rig = await ownRig();
    await rig.start([await rig.cdp('webkit-538')]);
    const { code, stdout } = await rig.space.cli(['doctor', '--device', 'tv']);
    for (const ability of ['launch', 'boot', 'focus', 'keys', 'evaluate', 'console'])
      expect(stdout).toContain(`ok    tv: tv: ${ability}:`);
    for (const ability of ['video', 'screenshot', 'metrics']) expect(stdout).toContain(`warn  tv: tv: ${ability}:`);
    expect(code).toBe(0);
  });
});
