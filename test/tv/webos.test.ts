import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { descendantsOf, stillAlive } from '../support/processes.ts';
import { describeWith, program } from '../support/programs.ts';
import { LANTERN, ownRig } from './support/rig.ts';
import { APP_ID, PASSWORD, WebosStandIn } from './support/webos-stand-in.ts';

const PACKAGE = 'a package '.repeat(100);

describeWith(['chromium', 'webos-cli', 'iproute2'], 'webOS, with the real ares commands and a stand-in TV', () => {
  test('installs, launches, drives, recovers from a dead tunnel, and leaves no tunnel behind', {
    timeout: 240_000,
  }, async () => {
    const rig = await ownRig();
    const tv = new WebosStandIn(rig.space, `${rig.origin}/?${APP_ID}`);
    const { env } = rig.space;
    env.PATH = `${join(program('webos-cli'), '.bin')}:${env.PATH}`;
    const login = JSON.stringify({
      host: '127.0.0.1',
      port: await tv.listen(),
      username: 'prisoner',
      password: PASSWORD,
    });
    await promisify(execFile)('ares-setup-device', ['-a', 'lg', '-i', login], { env });
    const device = { platform: 'webos', appId: APP_ID, app: LANTERN };
    await rig.start([
      { id: 'lg', device: 'lg', ...device },
      { id: 'typo', device: 'gl', ...device },
    ]);
    const tunnels = () => descendantsOf(rig.gateway.pid).filter(({ command }) => command.includes('ares-inspect'));

    expect((await rig.tv('devices')).devices).toMatchObject([
      { reachable: true, capabilities: { install: '.ipk' } },
      { reachable: false, problem: expect.stringMatching(/No matched device.*ares-setup-device/) },
    ]);
    expect(await rig.failure('launch')).toMatch(/cannot launch.*is installed/);
    expect((await rig.tv('install', { path: rig.space.write('lantern.ipk', PACKAGE), uninstallFirst: true })).ok).toBe(
      true,
    );
    expect(String(tv.uploaded)).toBe(PACKAGE);

    tv.calls.length = 0;
    expect((await rig.tv('launch', { params: { contentId: 'film 7' } })).attached.bootReady.ok).toBe(true);
    expect(tv.params).toMatchObject({ contentId: 'film 7' });
    const { stdout: listeners } = await promisify(execFile)('ss', ['-Hltnp']);
    const ofTunnel = listeners.split('\n').filter((line) => tunnels().some(({ pid }) => line.includes(`pid=${pid},`)));
    expect(ofTunnel.map((line) => /(\S+):\d+ /.exec(line)[1])).toEqual(['127.0.0.1', '127.0.0.1']);
    expect(tv.calls.filter((call) => /close|launch/.test(call)).slice(0, 2)).toEqual(['closeByAppId', 'launch']);
    await rig.tv('goto', { direction: 'RIGHT', text: 'Amber Signal', select: true });
    await expect.poll(() => rig.events).toEqual([{ event: 'play', filmId: 4 }]);
    expect(await rig.tv('press', { key: 'BACK' })).toMatchObject({ keyCode: 461, after: { text: 'Amber Signal' } });
    expect(await rig.failure('press', { key: 'EXIT' })).toMatch(/not known.*"keys"/);

    for (const [action, hidden] of [
      ['suspend', true],
      ['resume', false],
    ])
      expect(await rig.tv('lifecycle', { action })).toEqual({ ok: true, hidden });

    const waiting = rig.failure('wait_for', { text: 'never', timeoutMs: 60_000 });
    await rig.tv('state');
    process.kill(tunnels()[0].pid);
    expect(await waiting).toMatch(/lost.*Call again/);
    expect((await rig.tv('state')).focus.text).toBe('Amber Signal');

    const pids = tunnels().map(({ pid }) => pid);
    expect(pids).toHaveLength(1);
    await rig.gateway.client.close();
    await expect.poll(() => stillAlive(pids)).toEqual([]);
  });
});
