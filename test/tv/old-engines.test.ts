import { expect, test } from 'vitest';
import { describeWith } from '../support/programs.ts';
import { behaviour } from './support/behaviour.ts';
import { sharedRig } from './support/rig.ts';

const inputMode = 'synthetic';
const rigOn = (engine) => sharedRig(async (rig) => [await rig.cdp(engine)]);

describeWith(['webkit-538'], 'WebKit 538', () => {
  behaviour(rigOn('webkit-538'), {
    inputMode,
    engine: 'webkit-538',
    hasVideo: false,
    hasPromise: false,
    hasDialogs: false,
  });
});

describeWith(['chromium-56'], 'Chromium 56', () => {
  behaviour(rigOn('chromium-56'), { inputMode, engine: 'chromium-56' });
});

describeWith(['chromium-69'], 'Chromium 69', () => {
  const rig = rigOn('chromium-69');
  behaviour(rig, { inputMode, engine: 'chromium-69' });

  test('a key that the engine accepts and never delivers is an error, with no fallback', async () => {
    rig.change({ inputMode: 'trusted' });
    expect(await rig.failure('press', { key: 'RIGHT' })).toMatch(/never arrived.*synthetic/);
    expect((await rig.tv('state')).focus.text).toBe('Paper Moons');
  });
});
