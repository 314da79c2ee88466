import { describeWith } from '../support/programs.ts';
import { behaviour } from './support/behaviour.ts';
import { DESKTOP, sharedRig } from './support/rig.ts';

for (const inputMode of ['trusted', 'synthetic']) {
  describeWith(['chromium'], `today's Chromium with ${inputMode} keys`, () => {
    behaviour(
      sharedRig((rig) => [rig.pc(inputMode === 'trusted' ? DESKTOP : { inputMode })]),
      { inputMode, hasScreenshot: true, isOnlyKeys: inputMode === 'synthetic' },
    );
  });
}
