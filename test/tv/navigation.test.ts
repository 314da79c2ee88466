// Apps that are slow, deaf or oddly built must be neither overshot nor called stuck.
import { expect, test } from 'vitest';
import { describeWith } from '../support/programs.ts';
import { sharedRig } from './support/rig.ts';

/** A row whose keys move `at`; `draw` shows it. */
const row = (draw, { size = 5, wraps = false, html = '' } = {}) => `${html}<div id="row"></div>
  <style>i { display: inline-block; width: 80px; height: 50px }</style><script>
  let at = 0;
  const tiles = (inside) => Array.from({ length: ${size} }, (_, n) => inside(n)).join('');
  const draw = () => { ${draw} };
  addEventListener('keydown', ({ keyCode }) => {
    const to = at + (keyCode === 39) - (keyCode === 37);
    at = ${wraps} ? to % ${size} : Math.max(0, Math.min(${size - 1}, to));
    draw();
  });
  draw();
</script>`;
const KEEP = (mark, inside) => `if (!row.innerHTML) row.innerHTML = tiles((n) => ${inside});
  [...row.children].forEach((tile, n) => tile.classList.toggle('${mark}', n === at));`;
const REDRAW = "row.innerHTML = tiles((n) => `<i class='t ${n === at ? 'focused' : ''}'>Item ${n}</i>`);";

describeWith(['chromium'], 'navigation', () => {
  const rig = sharedRig((made) => [made.pc()]);
  const right = (target) => rig.tv('goto', { direction: 'RIGHT', ...target });

  test('an app that moves 1.8 s late is reached exactly', async () => {
    await rig.openLantern('?late=1800');
    expect(await right({ text: 'Night Ferry', select: true })).toMatchObject({ ok: true, presses: 2 });
    await expect.poll(() => rig.events).toEqual([{ event: 'play', filmId: 3 }]);
  });

  test.each([
    ['The Salt Road', 2],
    ['The Glass Orchard', 6],
  ])('an app that ignores keys for 400 ms after each move selects %s', async (text, filmId) => {
    await rig.openLantern('?deaf=400');
    await rig.tv('launch', { reload: true });
    await rig.tv('wait_for', { selector: '.card', stableMs: 400 });
    expect(await right({ text, select: true })).toMatchObject({ ok: true, focus: { text } });
    await expect.poll(() => rig.events).toEqual([{ event: 'play', filmId }]);
  });

  test('repeated presses make up for one that an animation swallowed', async () => {
    await rig.openLantern('?deaf=400');
    expect(await rig.tv('press', { key: 'RIGHT', repeat: 4 })).toMatchObject({
      moves: 4,
      after: { text: 'Low Orbit' },
    });
  });

  test('a clock on the focused tile of a late app is not taken for a move', async () => {
    await rig.openLantern('?late=1300');
    await rig.value(
      'setInterval(() => { const sun = document.querySelector(".is-focused .sun"); if (sun) sun.textContent = Date.now() }, 90)',
    );
    expect(await right({ text: 'Night Ferry', select: true })).toMatchObject({ ok: true, presses: 2 });
    await expect.poll(() => rig.events).toEqual([{ event: 'play', filmId: 3 }]);
  });

  test('menu backs out of a section in which the menu key does nothing, and names what it lacks', async () => {
    await rig.openLantern();
    await rig.tv('press', { key: 'ENTER' });
    expect(await rig.tv('menu', { item: 'series' })).toMatchObject({ ok: true, focusAfter: { text: 'Episode 1' } });
    expect(await rig.tv('menu', { item: 'Setings' })).toMatchObject({
      ok: false,
      warning: expect.stringContaining('"Settings"'),
    });
    expect(await rig.tv('goto', { direction: 'DOWN', element: 'nav.settings' })).toMatchObject({
      ok: true,
      resolvedFrom: { element: 'nav.settings', selector: '.entry' },
    });
    expect(await rig.tv('menu', { item: 'Home', select: false })).toMatchObject({ ok: true, focus: { text: 'Home' } });
    expect((await rig.tv('state')).scenes).toEqual(['screen-series']);
  });

  test('goto says why it stopped, and then selects nothing', async () => {
    await rig.openHtml(row(REDRAW));
    expect(await right({ text: 'Item 4', maxSteps: 2 })).toMatchObject({ ok: false, reason: 'maxSteps', presses: 2 });
    expect(await right({ text: 'Item', exact: true, deadlineMs: 1000 })).toMatchObject({
      ok: false,
      reason: 'deadline',
    });
    const stuck = await right({ text: 'Item 9', select: true });
    expect(stuck).toMatchObject({ ok: false, reason: 'stuck', focus: { text: 'Item 4' } });
    expect(stuck).not.toHaveProperty('selected');
    for (const draw of [REDRAW, KEEP('focused', '"<i></i>"')]) {
      await rig.openHtml(row(draw, { wraps: true }));
      expect(await right({ text: 'Item 9' })).toMatchObject({ ok: false, reason: 'wrapped' });
    }
  });

  test.each([
    ['have no text', KEEP('focused', '`<i data-export-id="t${n}"></i>`'), { testid: 't3' }],
    ['have only a picture', KEEP('Tile_focused__x1', '`<i><img alt="Poster ${n}"></i>`'), { text: 'Poster 3' }],
    ['share one title', KEEP('_active', '`<i id="t${n}">Same</i>`'), { selector: '#t3' }],
    [
      'have a year after the title',
      KEEP('is-focused', '`<i><span>Part ${n}</span><span>2021</span></i>`'),
      { text: 'Part 3' },
    ],
    [
      'are one element that is used again',
      "row.innerHTML ||= '<i class=focused></i>'; row.firstChild.textContent = 'AABCD'[at] + at;",
      { text: 'C3' },
    ],
    [
      'lie in marked ancestors',
      `row.className = 'focused'; ${KEEP('focused', '`<i>Item ${n}</i>`')}`,
      { text: 'Item 3' },
    ],
    [
      'lie in a root with DOM focus',
      `row.tabIndex = 0; row.focus(); ${KEEP('card--focused', '`<i class="card">Item ${n}</i>`')}`,
      { text: 'Item 3' },
    ],
    [
      'lie in a shadow root',
      "const root = row.shadowRoot ?? row.attachShadow({ mode: 'open' }); root.innerHTML ||= tiles((n) => `<button>Item ${n}</button>`); root.children[at].focus();",
      { text: 'Item 3' },
    ],
  ])('tiles that %s are told apart', async (_name, draw, target) => {
    await rig.openHtml(row(draw));
    expect(await right(target)).toMatchObject({ ok: true, presses: 3 });
    expect(await rig.value('at')).toBe(3);
  });

  test('a ref dies with its snapshot or its element, and says so', async () => {
    await rig.openHtml(
      row(KEEP('focused', '`<i>A title that is far too long to be shown whole ${n}</i>`'), { size: 9 }),
    );
    const first = await rig.tv('snapshot');
    const { g, rows } = await rig.tv('snapshot', { maxItemsPerRow: 4 });
    expect([g, rows[0].more, rows[0].items[0].t.length]).toEqual([first.g + 1, 5, 32]);
    expect(await rig.failure('goto', { direction: 'RIGHT', ref: first.focus.ref })).toMatch(/newer snapshot/);
    await rig.value('row.children[2].remove()');
    expect(await rig.failure('goto', { direction: 'RIGHT', ref: rows[0].items[2].ref })).toMatch(/left the DOM/);
    expect(await rig.tv('snapshot', { release: true })).toEqual({ released: true });
    expect(await rig.failure('goto', { direction: 'RIGHT', ref: rows[0].items[1].ref })).toMatch(/released/);
    await rig.openHtml('<p>Nothing to focus</p>');
    expect(await rig.tv('snapshot')).toMatchObject({
      focus: null,
      rows: [],
      warning: expect.stringContaining('app profile'),
    });
  });

  test('a hold is one keydown, repeats only when asked, and ends when it is cancelled', async () => {
    await rig.openHtml(
      '<script>log = []; onkeydown = onkeyup = (e) => { log.push(e.type + (e.repeat ? " again" : "")); }</script>',
    );
    await rig.tv('press', { key: 'PLAY', durationMs: 200 });
    expect(await rig.value('log.splice(0)')).toEqual(['keydown', 'keyup']);
    await rig.tv('press', { key: 'PLAY', durationMs: 600, holdRepeatMs: 50 });
    expect((await rig.value('log.splice(0)')).join()).toMatch(/^keydown(,keydown again)+,keyup$/);
    const cancel = new AbortController();
    const held = rig.tv('press', { key: 'PLAY', durationMs: 60_000 }, { signal: cancel.signal }).catch(() => {});
    await rig.tv('wait_for', { expression: 'log.length' });
    cancel.abort();
    await held;
    expect(await rig.value('log')).toEqual(['keydown', 'keyup']);
  });

  test('stableMs does not take a flicker for the condition', async () => {
    await rig.openHtml('<script>looks = 0</script>');
    const flicker = { expression: '++looks % 3', intervalMs: 10, timeoutMs: 300 };
    expect((await rig.tv('wait_for', { ...flicker, stableMs: 5000 })).ok).toBe(false);
    expect((await rig.tv('wait_for', flicker)).ok).toBe(true);
  });

  test('video_state reports a stall and a media error, and reads AVPlay', async () => {
    await rig.openLantern('?bug=stall');
    await rig.tv('press', { key: 'ENTER' });
    expect(await rig.tv('wait_for', { videoAdvancing: true, timeoutMs: 500 })).toMatchObject({
      ok: false,
      actual: { found: true, advancedBy: 0 },
    });
    await rig.value('document.querySelector("video").src = "missing.webm"');
    await expect
      .poll(async () => (await rig.tv('video_state', { sampleGapMs: 50 })).error?.name)
      .toBe('MEDIA_ERR_SRC_NOT_SUPPORTED');

    await rig.openHtml(`<script>let stoppedAt, playedAt; webapis = { avplay: {
      getState: () => (playedAt ? 'PLAYING' : 'IDLE'), getCurrentTime: () => (playedAt ? (stoppedAt ?? Date.now()) - playedAt : 0),
      getDuration() { throw new Error('InvalidStateError'); },
      getCurrentStreamInfo: () => [{ type: 'VIDEO', extra_info: '{"fourCC":"h264","Width":"1920","Height":"1080","Bit_rate":"4000000"}' },
        { type: 'AUDIO', extra_info: '{"language":"fr"}' }],
      getStreamingProperty: () => '800000:4000000' } }</script>`);
    await rig.tv('state');
    await rig.value('playedAt = Date.now()');
    expect(await rig.tv('video_state', { sampleGapMs: 200 })).toMatchObject({
      ...{
        source: 'avplay',
        advancing: true,
        duration: null,
        audio: 'fr',
        stalls: 0,
        firstFrameMs: expect.any(Number),
      },
      ...{ codec: 'h264', width: 1920, bitrate: 4_000_000, ladder: [800_000, 4_000_000] },
    });
    const offline = await rig.tv('sequence', { steps: [{ offline: true }, { expect: { videoAdvancing: true } }] });
    expect(offline.message).toMatch(/"offline" and "throttle" do not reach/);
    await rig.value('stoppedAt = Date.now()');
    expect((await rig.tv('wait_for', { video: { stalls: 1, stalledMs: { min: 1200 } } })).ok).toBe(true);
  });

  test('the console keeps the newest 500 lines, filters them, and hides secrets', async () => {
    await rig.openHtml('');
    await rig.tv('launch', { reload: true });
    await rig.value(
      'for (let n = 1; n <= 520; n++) console.log("line " + n); console.error("GET /a?token=abcdef123456")',
    );
    expect(await rig.tv('console', { filter: 'LINE', limit: 2 })).toMatchObject({
      messages: [{ text: 'line 519' }, { text: 'line 520' }],
      more: 497,
      dropped: 21,
    });
    expect((await rig.tv('console', { levels: ['error'] })).messages).toMatchObject([
      { text: 'GET /a?token=REDACTED' },
    ]);
  });
});
