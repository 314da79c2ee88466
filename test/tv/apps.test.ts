// Minified apps on real frameworks, with no profile. What each app reports to its server is the judge.
import { beforeEach, expect, test } from 'vitest';
import { connectRemote, portOf } from '../../examples/tv-app/remote.mjs';
import { describeWith, program } from '../support/programs.ts';
import { LONG_TITLE, serveApps } from './support/apps.mjs';
import { CHEAP_CHROME } from './support/engines.ts';
import { sharedRig } from './support/rig.ts';
import { deviceFor, FLOWS, recordFlow } from './support/truth.mjs';

const FEW_PIXELS = '--force-device-scale-factor=0.5';
const SLOW = { timeout: 240_000 };

describeWith(['chromium', 'tv-apps', 'tv-frameworks', 'tv-media'], 'apps on real frameworks', () => {
  let site;
  const rig = sharedRig(async (made) => {
    site = await serveApps({ modules: [program('tv-apps'), program('tv-frameworks')], media: program('tv-media') });
    made.space.onDispose(site.close);
    return [made.pc()];
  });
  const call = (tool, args = {}) => rig.tv(tool, args, SLOW);
  const use = (app, flags = {}) => {
    Object.assign(site, { flags, events: [] });
    rig.setDevices({ ...deviceFor(app, site, program('chromium')), chromeArgs: [...CHEAP_CHROME, FEW_PIXELS] });
  };
  const record = (flow) => recordFlow(flow, call, rig.space.path('.'));
  beforeEach(() => Object.assign(site, { flags: {}, events: [] }));

  test.each(['blits', 'solid', 'lightning'])('%s: a canvas has a focus, text and rows', SLOW, async (app) => {
    // In SolidTV, all of it lies under a faint picture that a worker fetches.
    use(app, { look: 'scrim' });
    await call('launch');
    expect(await call('goto', { text: 'Hidden Island', select: true })).toMatchObject({ ok: true, presses: 9 });
    await expect.poll(() => site.events).toEqual([{ open: 'Hidden Island' }]);
    expect((await call('wait_for', { heading: 'Hidden Island' })).actual).toBeUndefined();
    expect((await call('wait_for', { text: 'Jade Planet', timeoutMs: 0 })).ok).toBe(false);
    const { rows } = await call('snapshot');
    expect(rows.find(({ focused }) => focused).items.map(({ t }) => t)).toContain(
      app === 'blits' ? 'Rent' : 'Golden Island',
    );
    // An error screen on a canvas of its own.
    const { text } = (await call('state')).focus;
    await rig.value(`var over = document.body.appendChild(document.createElement('canvas'));
      over.style.cssText = 'position: fixed; inset: 0; width: 100%; height: 100%; z-index: 9'; (pen = over.getContext('2d')).fillRect(0, 0, 300, 150)`);
    expect((await call('wait_for', { focusText: text, timeoutMs: 0 })).ok).toBe(false);
    await rig.value('pen.clearRect(0, 0, 300, 150)');
    expect((await call('wait_for', { focusText: text, timeoutMs: 0 })).actual).toBeUndefined();
    await rig.value('over.remove(), document.querySelector("canvas").style.opacity = 0');
    expect((await call('wait_for', { text: 'Hidden Island', timeoutMs: 0 })).ok).toBe(false);
  });

  test.each(['blits', 'solid'])("%s: a poster with no text goes by its item's title", SLOW, async (app) => {
    use(app, { look: 'posters' });
    await call('launch');
    expect((await call('wait_for', { text: 'Brave River', timeoutMs: 0 })).ok).toBe(false);
    await call('goto', { text: 'Brave Garden', select: true });
    await expect.poll(() => site.events).toEqual([{ open: 'Brave Garden' }]);
  });

  test('Sandstone: a late grid, a marquee, a title that has scrolled away, and the keyboard', SLOW, async () => {
    use('enact', { order: 'long', slow: 12_000 });
    await call('launch', { waitBoot: false });
    expect(await call('goto', { text: LONG_TITLE })).toMatchObject({ focus: { index: 1 }, ok: true });
    await call('record', { action: 'start', relaunch: false });
    await call('wait_for', { expression: 'document.activeElement.textContent.split("Remarkable").length > 2' });
    expect((await call('state')).focus.text).toBe(`${LONG_TITLE} 92 min`);
    expect((await call('snapshot')).rows[1].items[0].t).toMatch(/River \d+ min/);
    const remote = await connectRemote(portOf(rig.space.path('profile-enact')));
    await remote.tap('ENTER').finally(remote.close);
    await call('wait_for', { focusText: 'Play', stableMs: 300 });
    const { steps } = await call('record', { action: 'stop' });
    expect(steps.slice(1, 3)).toEqual([{ expect: { focusText: LONG_TITLE, exact: true } }, { press: 'ENTER' }]);
    await call('press', { key: 'BACK' });
    expect((await call('goto', { text: 'Iron Island', exact: true })).focus.text).toBe('Iron Island 99 min');
    expect((await call('goto', { text: 'Search' })).focus.text).toBe('Search');
    expect(await call('type', { text: 'e h' })).toMatchObject({ ok: true, with: 'keyboard' });
    expect(await rig.value('document.querySelector("input").value')).toBe('E H');
    expect((await call('snapshot')).rows.map(({ items }) => items[0].t)).toEqual(
      expect.arrayContaining(['A', 'J', 'S']),
    );
  });

  test.each([
    ['native', 'rent', ['price', 'rentfail'], { order: 'sequel' }],
    ['shaka', 'watch', ['keys'], {}],
  ])(
    '%s: a recording of "%s" goes red on a break, and not on a harmless change',
    SLOW,
    async (app, name, bugs, harmless) => {
      const flow = FLOWS.find((one) => one.app === app && one.name === name);
      use(app);
      const { steps } = await record(flow);
      const chosen = site.events;
      // The first step is a relaunch, which a reload stands in for more quickly.
      const replay = (flags, isHasty) => {
        use(app, flags);
        const rest = steps
          .slice(1)
          .map((step) => (isHasty && step.expect && !step.expect.videoAdvancing ? { ...step, timeoutMs: 1500 } : step));
        return call('sequence', { steps: [{ launch: { reload: true } }, ...rest] });
      };
      expect((await replay(harmless)).message).toBeUndefined();
      expect(site.events).toEqual(chosen);
      for (const [flags, reason] of flow.breaks.filter(([{ bug }]) => bugs.includes(bug)))
        expect(await replay(flags, true)).toMatchObject({ verdict: 'failed', message: expect.stringMatching(reason) });
    },
  );

  test('Shaka: playback as numbers, and what only looks like playback', SLOW, async () => {
    const watch = [{ launch: { reload: true } }, { press: 'ENTER' }];
    const run = (flags, ...steps) => {
      use('shaka', flags);
      return call('sequence', { steps: [...watch, ...steps] });
    };
    const stalled = await run(
      { stall: 'stream0-00004', stallMs: 5000 },
      { wait: { videoAdvancing: true }, stableMs: 6000 },
    );
    expect(stalled.message).toMatch(/held for only/);
    await call('goto', { text: 'Subtitles', select: true });
    const video = { stalls: { min: 1 }, stalledMs: { min: 500 }, firstFrameMs: { max: 30_000 }, height: 180 };
    const tracks = { audio: 'en', subtitles: 'fr', cue: 'bonsoir' };
    expect((await call('wait_for', { video: { ...video, ...tracks } })).actual).toBeUndefined();
    expect(await call('wait_for', { video: { stalls: 0 }, timeoutMs: 0 })).toMatchObject({ ok: false });

    for (const [bug, lack] of [
      ['hidden', /hidden or covered/],
      ['audioonly', /no picture/],
    ]) {
      const { message } = await run(
        { bug },
        { wait: { video: { position: { min: 0.3 } } } },
        { wait: { videoAdvancing: true }, timeoutMs: 0 },
      );
      expect(message).toMatch(lack);
    }
  });
});
