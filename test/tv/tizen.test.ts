import { expect, test } from 'vitest';
import { describeWith } from '../support/programs.ts';
import { freePort, showing } from './support/engines.ts';
import { LANTERN, ownRig } from './support/rig.ts';
import { APP_ID, TizenStandIn } from './support/tizen-stand-in.ts';

async function setUp(state = {}, fields = {}) {
  const rig = await ownRig();
  const tv = Object.assign(new TizenStandIn(rig.space, `${rig.origin}/`), state);
  rig.space.env.PATH = `${rig.space.top}/tools:${rig.space.env.PATH}`;
  await rig.start([{ id: 'samsung', platform: 'tizen', host: '127.0.0.1', appId: APP_ID, app: LANTERN, ...fields }]);
  return { rig, tv };
}

const debugs = (tv) => tv.commands.filter((command) => command.includes(' debug '));

describeWith(['chromium'], 'Tizen, against a stand-in sdb', () => {
  test('launches once, drives, and leaves the forward for another process to attach by', async () => {
    const localPort = await freePort();
    const { rig, tv } = await setUp({}, { localPort });
    expect(await rig.failure('launch')).toMatch(/sdb.*not found.*Tizen Studio/);
    await tv.install();
    const launches = await Promise.all([rig.tv('launch'), rig.tv('launch'), rig.tv('launch')]);
    expect(launches.map(({ attached }) => attached.bootReady.ok)).toEqual([true, true, true]);
    await rig.tv('goto', { direction: 'RIGHT', text: 'Night Ferry', select: true });
    expect(await rig.tv('press', { key: 'BACK' })).toMatchObject({
      keyCode: 10009,
      inputMode: 'synthetic',
      after: { text: 'Night Ferry' },
    });

    const hide = `function () { ${showing(false)} }`;
    await rig.value(`tizen = { application: { getCurrentApplication: () => ({ hide: ${hide} }) } }; 0`);
    for (const [action, hidden] of [
      ['suspend', true],
      ['resume', false],
    ])
      expect(await rig.tv('lifecycle', { action })).toEqual({ ok: true, hidden });

    await rig.gateway.client.close();
    expect([...tv.forwards.keys()]).toEqual([localPort]);
    expect(JSON.parse((await rig.space.cli(['call', 'tv__launch', '{"attach": true}'])).stdout).attached.how).toBe(
      'attached',
    );
    expect(JSON.parse((await rig.space.cli(['call', 'tv__state'])).stdout).focus.text).toBe('Night Ferry');
    expect(debugs(tv)).toEqual([`sdb shell 0 debug ${APP_ID}`]);
  });

  test('old firmware gets the form with a timeout, also when it hides its version', async () => {
    const { rig, tv } = await setUp({ version: '3.0' });
    await tv.install();
    await rig.tv('launch');
    tv.tellsVersion = false;
    expect((await rig.tv('launch')).attached.bootReady.ok).toBe(true);
    expect(debugs(tv).map((command) => command.endsWith(' 30'))).toEqual([true, false, true]);
    expect(tv.forwards.size).toBe(1);
    await tv.closeApp();
    expect(await rig.failure('state')).toMatch(/gone|lost/);
    expect(await rig.failure('launch', { attach: true })).toMatch(/nothing to attach to/);
  });

  test('a TV that is off, silence, "closed" and a wrong certificate each name a cure; an unregistered key is warned of', {
    timeout: 180_000,
  }, async () => {
    const { rig, tv } = await setUp({ isOn: false, hasOtherSigner: true, isSilent: true, hasInputDevice: true });
    await tv.install();
    expect((await rig.tv('devices')).devices).toMatchObject([
      { reachable: false, problem: expect.stringContaining('developer mode') },
    ]);
    tv.isOn = true;
    const path = rig.space.write('my app.wgt', 'a package');
    expect(await rig.failure('install', { path })).toMatch(/certificate.*uninstallFirst/);
    expect(await rig.tv('install', { path, uninstallFirst: true })).toMatchObject({ ok: true, installed: path });
    expect(await rig.failure('install', { path: rig.space.write('app.ipk', 'x') })).toMatch(/takes a \.wgt/);
    expect(await rig.failure('launch')).toMatch(/no answer.*Wake or restart the TV/);
    tv.isSilent = false;
    expect((await rig.tv('launch')).attached.bootReady.ok).toBe(true);

    expect((await rig.tv('press', { key: 'RED' })).warning).toBeUndefined();
    await rig.tv('launch', { reload: true });
    expect((await rig.tv('press', { key: 'RED' })).warning).toMatch(/registerKey\("ColorF0Red"\)/);
    expect((await rig.tv('sequence', { steps: [{ press: 'RED' }] })).verdict).toBe('failed');
    expect((await rig.tv('press', { key: 'PLAY' })).warning).toBeUndefined();
    rig.change({ appId: 'Other.app' });
    expect(await rig.failure('launch')).toMatch(/closed.*Other\.app is installed/);
  });
});
