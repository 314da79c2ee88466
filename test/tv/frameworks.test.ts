// Pages built with the real frameworks. What the page says was selected is the judge.
import { expect, test } from 'vitest';
import { describeWith } from '../support/programs.ts';
import { openPage, PAGES } from './support/frameworks.ts';
import { sharedRig } from './support/rig.ts';

describeWith(['chromium', 'tv-frameworks'], 'TV frameworks', () => {
  const rig = sharedRig(async (made) => [await made.cdp('chromium')]);
  const walks = ['trusted', 'synthetic'].flatMap((inputMode) =>
    PAGES.map(([file, profile]) => ({ file, profile, inputMode })),
  );

  test.each(walks)(
    '$file, $inputMode keys: goto then ENTER selects the named tile',
    async ({ file, profile, inputMode }) => {
      rig.change({ inputMode });
      await openPage(rig, file, profile);
      expect(await rig.tv('goto', { direction: 'RIGHT', text: 'Film 12', select: true })).toMatchObject({
        ok: true,
        presses: 11,
        inputMode,
      });
      // Back over tiles that Norigin has left marked, and past "Film 11" and "Film 10".
      expect(await rig.tv('goto', { direction: 'LEFT', text: 'Film 1' })).toMatchObject({ ok: true, presses: 11 });
      await rig.tv('press', { key: 'ENTER', durationMs: 1 });
      expect(await rig.tv('goto', { direction: 'DOWN', text: 'Live', select: true })).toMatchObject({
        ok: true,
        presses: 2,
      });
      expect(await rig.value('selected')).toEqual(['Film 12', 'Film 1', 'Live 1']);
    },
  );

  test("a new process finds Norigin's focus among its stale marks, and lists its rows", async () => {
    await openPage(rig, 'norigin.jsx');
    await rig.tv('goto', { direction: 'RIGHT', text: 'Film 6' });
    await rig.tv('goto', { direction: 'LEFT', text: 'Film 3' });
    expect(await rig.value('document.querySelectorAll("[data-focused]").length')).toBeGreaterThanOrEqual(6);
    const { tier, focus, rows } = JSON.parse((await rig.space.cli(['call', 'tv__snapshot'])).stdout);
    expect(focus).toMatchObject({ text: 'Film 3', index: 2, total: 14 });
    expect([tier, ...rows.map(({ items }) => items[0].t)]).toEqual(['generic', 'Film 1', 'Show 1', 'Live 1']);

    await openPage(rig, 'lightning.js');
    expect(await rig.tv('state')).toMatchObject({ focus: { index: 0, total: 14 } });
  });
});
