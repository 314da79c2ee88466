// tv__record, with a second inspector client as the remote.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { tourLantern } from '../../examples/tv-app/remote.mjs';
import { describeWith } from '../support/programs.ts';
import { ROOT } from '../support/workspace.ts';
import { openPage, PAGES } from '../tv/support/frameworks.ts';
import { LANTERN, relay, sharedRig } from '../tv/support/rig.ts';
import { run, textIn } from './support/cases.ts';
import { cdpDevice, engineWithRemote, placeOf, record, replay } from './support/remotes.ts';

const APP = readFileSync(join(ROOT, 'examples', 'tv-app', 'public', 'app.js'), 'utf8');
const SLOW = 240_000;

const row = (
  titles,
) => `<div id="row">${titles.map((title) => `<p class="tile" style="float:left;width:70px;height:50px">${title}</p>`).join('')}</div>
  <script>var at = 0, tiles = row.children; tiles[0].className += ' focused';
  onkeydown = function (e) { var to = tiles[at + (e.keyCode === 39) - (e.keyCode === 37)]; if (!to) return;
    tiles[at].className = 'tile'; to.className = 'tile focused'; at = [].indexOf.call(tiles, to); };</script>`;

describeWith(['chromium', 'tv-frameworks'], 'recording the remote', () => {
  let remote;
  let link;
  let tour;
  const rig = sharedRig(async (made) => {
    const engine = await engineWithRemote(made.space, 'chromium', `${made.origin}/`);
    remote = engine.remote;
    link = await relay(made.space, engine.port);
    return [cdpDevice(link.port, LANTERN)];
  });

  test('a tour of the example app becomes a case with no sleep, and replays from the shell', {
    timeout: SLOW,
  }, async () => {
    const plain = await rig.tv('launch', { relaunch: true }).then(() => rig.tv('state'));
    const badges = () => rig.value('document.querySelectorAll("[data-qualien-overlay]").length');
    tour = await record(
      rig,
      async () => {
        expect([await badges(), await rig.tv('state')]).toEqual([1, plain]);
        expect((await rig.tv('wait_for', { text: '● REC', timeoutMs: 0 })).ok).toBe(false);
        await tourLantern(remote);
        expect(await rig.tv('record', { action: 'status' })).toMatchObject({ recording: true, keysSeen: 16 });
      },
      { assert: 'rich' },
    );
    expect(await badges()).toBe(0);
    expect(tour.steps.filter((step) => !step.wait && !step.expect)).toEqual([
      { launch: { relaunch: true } },
      { goto: { text: 'Desert Clocks', exact: true } },
      { longpress: 'ENTER', durationMs: expect.toSatisfy((ms) => ms >= 1400) },
      { goto: { text: 'Add to My List', exact: true } },
      ...['ENTER', 'ENTER', 'BACK'].flatMap((press) => [
        { networkMark: true },
        { press },
        { expectRequest: expect.objectContaining({ urlPattern: '/events', method: 'POST' }) },
      ]),
      { press: 'BACK' },
      { goto: { text: 'My List', exact: true } },
      { press: 'ENTER' },
    ]);
    expect(tour.warnings).toEqual([expect.stringMatching(/1 press of DOWN did not move/)]);
    expect([tour.exists, existsSync(tour.wouldWriteTo)]).toEqual([false, false]);

    expect(await rig.tv('record', { action: 'write' })).toMatchObject({
      written: true,
      path: rig.space.path('cases/recorded/a-walk.md'),
    });
    expect(textIn(rig.space, tour.wouldWriteTo)).toBe(tour.markdown);
    expect((await run(rig.space, [])).results.totals).toMatchObject({ total: 1, passed: 1 });
  });

  test('write keeps an existing file and the draft, and takes edited steps only if they are sound', async () => {
    const write = (args) => rig.tv('record', { action: 'write', ...args });
    expect(await write({ steps: [{ press: 'UP' }] })).toMatchObject({ written: false, conflict: tour.wouldWriteTo });
    expect(await rig.failure('record', { action: 'write', overwrite: true, steps: [] })).toMatch(/must not be empty/);
    expect(await rig.failure('record', { action: 'write', overwrite: true, steps: [{ pres: 'UP' }] })).toMatch(
      /step 1/,
    );
    expect(await rig.failure('record', { action: 'write', overwrite: true, path: 'qualien-mcp.config.json' })).toMatch(
      /own files/,
    );
    expect(textIn(rig.space, tour.wouldWriteTo)).toBe(tour.markdown);
    await write({ path: 'edited.case.json', steps: [{ press: 'UP' }] });
    expect(JSON.parse(textIn(rig.space, 'edited.case.json'))).toMatchObject({
      steps: [{ press: 'UP' }],
      checklist: Array(3).fill(expect.stringContaining('from the original')),
    });
  });

  test.each([
    [
      'a film is missing',
      'films = answer;',
      'films = answer; films = films.filter(function (film) { return film.title !== "Desert Clocks"; });',
      { goto: { text: 'Desert Clocks', exact: true } },
    ],
    ['a long press does nothing', 'return openDialog();', 'return;', { expect: { selector: '.dialog' } }],
    ['the video never starts', "hasBug('stall')", 'true', { expect: { videoAdvancing: true } }],
    ['BACK does not leave the player', "key === 'back' || key === 'stop'", 'false', { wait: { scene: 'screen-home' } }],
  ])('the tour goes red at the right step when %s', async (_bug, sound, faulty, step) => {
    rig.pages.set('/app.js', APP.replace(sound, faulty));
    const [action] = Object.keys(step);
    const at = tour.steps.findLastIndex((one) => JSON.stringify(one[action]) === JSON.stringify(step[action]));
    const steps = tour.steps.map((one, index) =>
      index !== at ? one : one.goto ? { goto: { ...one.goto, maxSteps: 12 } } : { ...one, timeoutMs: 1000 },
    );
    const result = await rig.tv('sequence', { steps }, { timeout: 80_000 }).finally(() => rig.pages.delete('/app.js'));
    expect(result).toMatchObject({ verdict: 'failed', failedStep: at + 1 });
  });

  test('random walks, recorded and replayed, end on the same element in the same scene', {
    timeout: SLOW,
  }, async () => {
    const taps = fc.tuple(
      fc.constantFrom('RIGHT', 'RIGHT', 'DOWN', 'UP', 'LEFT', 'ENTER', 'BACK'),
      fc.integer({ min: 1, max: 3 }),
    );
    const tap = taps.map(([key, times]) => Array(/ENTER|BACK/.test(key) ? 1 : times).fill(key));
    const gesture = fc.oneof({ weight: 6, arbitrary: tap }, fc.constantFrom('hold RIGHT', 'hold DOWN', 'hold ENTER'));
    const walks = fc.asyncProperty(fc.array(gesture, { minLength: 5, maxLength: 9 }), async (walk) => {
      const { steps } = await record(rig, async () => {
        for (const one of walk) {
          if (Array.isArray(one)) await remote.tap(...one);
          else await (one === 'hold ENTER' ? remote.hold('ENTER', 1400) : remote.hold(one.slice(5), 300, 3));
        }
      });
      const recorded = await placeOf(rig);
      await replay(rig, steps);
      expect(await placeOf(rig)).toEqual(recorded);
    });
    await fc.assert(walks, { seed: 5, numRuns: Number(process.env.WALKS ?? 3), endOnFailure: true });
  });

  test('keys that run ahead of a slow app still give the film that was chosen', async () => {
    await rig.openLantern('?late=700');
    const { steps } = await record(rig, async () => {
      await remote.tap('RIGHT', 'RIGHT', 'ENTER');
      await rig.tv('wait_for', { scene: 'player' });
    });
    expect(steps).toContainEqual({ goto: { text: 'Night Ferry', exact: true } });
  });

  test('a target singles out its tile among repeated, overlapping and blank titles', async () => {
    await rig.openHtml(row(['Start', 'Film 12', 'Film 1 II', 'Film 1', 'Twin', 'Twin', '', '${cost}', 'End']));
    const { steps } = await record(rig, async () => {
      for (const count of [3, 2, 1, 1]) await remote.tap(...Array(count).fill('RIGHT'), 'ENTER');
    });
    expect(steps.flatMap(({ goto }) => goto ?? [])).toEqual([
      { text: 'Film 1', exact: true },
      { selector: '#row > p:nth-child(6)', text: 'Twin', exact: true },
      { selector: '#row > p:nth-child(7)' },
      { text: '$${cost}', exact: true },
    ]);
    await replay(
      rig,
      steps.filter(({ press }) => !press),
    );
    expect(await rig.value('at')).toBe(7);
  });

  test('the recorder is put back after a page load and after a dropped socket, with a warning for each', async () => {
    rig.pages.set('/next', `<!doctype html><body>${row(['One', 'Two', 'Three'])}`);
    await rig.openHtml('<a id="go" href="/next">Next</a><script>go.focus()</script>');
    const told = (pattern) =>
      expect.poll(async () => String((await rig.tv('record', { action: 'status' })).warnings)).toMatch(pattern);
    const { steps } = await record(rig, async () => {
      await remote.tap('ENTER');
      await told(/loaded anew.*may be missing/);
      link.drop();
      await remote.tap('RIGHT');
      await told(/connection dropped.*may be missing/);
      await remote.tap('RIGHT');
    });
    expect(steps.slice(2)).toEqual([
      { press: 'ENTER' },
      { expect: { focusText: 'One', exact: true }, timeoutMs: steps[3].timeoutMs },
      { goto: { text: 'Three', exact: true } },
    ]);
    expect(await rig.value('sessionStorage.length')).toBe(0);
  });

  test('keys inside a frame are recorded, and a frame of another origin is a warning', async () => {
    rig.pages.set('/inner', `<!doctype html><body>${row(['One', 'Two', 'Three'])}`);
    await rig.openHtml(`<button id="go">Go</button><script>go.focus(); go.onclick = function () {
      var frame = document.body.appendChild(document.createElement('iframe'));
      frame.onload = function () { frame.contentWindow.focus(); }; frame.src = '/inner'; };</script>`);
    await rig.tv('record', { action: 'start', collapse: false, longPressMs: 60_000 });
    await remote.tap('ENTER');
    await rig.tv('wait_for', { focusText: 'One' });
    await remote.tap('RIGHT', 'RIGHT');
    const { steps, warnings, wouldWriteTo } = await rig.tv('record', { action: 'stop', note: 'In a frame' });
    expect(steps.flatMap(({ press }) => press ?? [])).toEqual(['ENTER', 'RIGHT', 'RIGHT']);
    expect(warnings).toEqual([]);
    await rig.tv('record', { action: 'write', title: 'Framed' });
    expect(textIn(rig.space, wouldWriteTo)).toMatch(/^# Framed\n[\s\S]*"description": "In a frame"/);
    await replay(rig, steps);
    expect((await placeOf(rig)).text).toBe('Three');

    await rig.openHtml('<iframe sandbox src="/inner"></iframe>');
    await rig.value('document.querySelector("iframe").focus()');
    expect(String((await record(rig, () => {}, { relaunch: false })).warnings)).toMatch(/another origin/);
  });

  test("a tool's keys are not the remote's, and no key gives no case", async () => {
    await rig.openLantern();
    const stopped = await record(rig, () => rig.tv('press', { key: 'RIGHT' }), { relaunch: false });
    expect(stopped).toMatchObject({
      ok: false,
      keysSeen: 0,
      warnings: [expect.stringContaining('no relaunch'), expect.stringContaining('from a tool')],
    });
    expect(await rig.failure('record', { action: 'write' })).toMatch(/no recorded case/);
  });

  test("qe__record_case merges the remote and the assistant's calls by time, and counts a trusted press once", async () => {
    rig.change({ inputMode: 'trusted' });
    await rig.gateway.json('qe__record_case', { action: 'start', device: 'tv', assert: 'minimal' });
    await remote.tap('RIGHT', 'RIGHT');
    await rig.tv('state');
    await rig.tv('press', { key: 'DOWN' });
    await rig.tv('state');
    await remote.tap('RIGHT');
    const { steps } = await rig.gateway.json('qe__record_case', { action: 'stop' });
    rig.change({ inputMode: undefined });
    expect(steps.slice(1)).toEqual([
      { goto: { text: 'Night Ferry', exact: true } },
      { press: 'DOWN' },
      { goto: { text: 'Small Thunder', exact: true } },
    ]);
  });

  test.each(PAGES.map(([file, profile]) => ({ file, profile })))(
    '$file records and replays',
    async ({ file, profile }) => {
      await openPage(rig, file, profile);
      const { steps } = await record(rig, async () => {
        await remote.tap('RIGHT', 'RIGHT', 'RIGHT', 'LEFT', 'ENTER', 'DOWN', 'ENTER');
      });
      const selected = await rig.value('selected');
      expect([selected[0], selected.length, steps.filter(({ goto }) => goto).length]).toEqual([
        'Film 3',
        2,
        profile ? 3 : 2,
      ]);
      await replay(rig, steps);
      expect(await rig.value('selected')).toEqual(selected);
    },
  );
});
