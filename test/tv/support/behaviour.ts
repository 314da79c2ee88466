// What every engine must do, and how it must say what it cannot.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { serveHttp } from '../../support/web.ts';
import { testCovers, testFrames } from './covered.ts';
import { LANTERN } from './rig.ts';

/** Each key changes the title, or it would be waited out as on a slow TV. */
const KEY_LOG = `<button id="one" onclick="log.push('click')">One</button><input id="pin"><script>
  var log = [];
  ['keydown', 'keyup'].forEach(function (type) {
    window.addEventListener(type, function (e) { document.title = log.push(type + ' ' + e.keyCode + ' ' + e.target.id); });
  });
  document.getElementById('one').focus();
</script>`;

export function behaviour(
  rig,
  {
    inputMode,
    engine,
    hasVideo = true,
    hasScreenshot = false,
    hasPromise = true,
    hasDialogs = true,
    isOnlyKeys = false,
  },
) {
  // These do not depend on how keys are sent.
  const keyless = isOnlyKeys ? () => {} : test;

  test('launch waits for the boot, and state describes the screen', async () => {
    const launched = await rig.tv('launch', { relaunch: true });
    expect(launched).toMatchObject({
      inputMode,
      attached: { title: 'Lantern', bootReady: { ok: true, condition: { selector: '.card' } } },
    });
    expect(launched.attached.bootReady.elapsedMs).toBeGreaterThanOrEqual(300);
    expect(await rig.tv('state')).toMatchObject({
      url: `${rig.origin}/`,
      scenes: ['screen-home'],
      focus: { text: 'Paper Moons', className: 'card is-focused', index: 0, total: 24 },
      popups: [],
      counts: { tiles: 38, menuItems: 4 },
    });
  });

  test('press, goto and select reach the film that the app then reports', async () => {
    await rig.openLantern();
    const globals = await rig.value('Object.getOwnPropertyNames(window).sort()');
    expect(await rig.tv('press', { key: 'right', repeat: 2 })).toMatchObject({
      inputMode,
      moved: true,
      before: { text: 'Paper Moons' },
      after: { text: 'Night Ferry' },
    });
    expect(await rig.tv('goto', { direction: 'RIGHT', text: 'winter radio' })).toMatchObject({ ok: true, presses: 4 });
    expect(await rig.tv('goto', { direction: 'LEFT', testid: 'film-5', select: true })).toMatchObject({
      ok: true,
      presses: 2,
      selected: true,
      inputMode,
    });
    await expect.poll(() => rig.events).toEqual([{ event: 'play', filmId: 5 }]);
    expect(await rig.tv('wait_for', { sceneName: 'player' })).toMatchObject({
      ok: true,
      resolvedFrom: { scene: 'screen-player' },
    });
    await rig.tv('snapshot');
    expect(await rig.value('Object.getOwnPropertyNames(window).sort()')).toEqual(globals);
  });

  keyless('video_state tells playing from paused, or says that the engine has no video', async () => {
    await rig.openLantern();
    expect(await rig.tv('video_state')).toMatchObject({ found: false, advancing: false });
    await rig.tv('press', { key: 'ENTER' });
    const waited = await rig.tv('wait_for', { videoAdvancing: true, timeoutMs: 30_000 });
    if (!hasVideo) {
      expect(waited).toMatchObject({ ok: false, warning: expect.stringContaining('cannot play video') });
      expect(await rig.tv('video_state')).toMatchObject({ advancing: null, warning: expect.any(String) });
      return;
    }
    expect(waited.ok).toBe(true);
    for (const video of await Promise.all([
      rig.tv('video_state', { sampleGapMs: 1200 }),
      rig.tv('video_state', { sampleGapMs: 900 }),
    ])) {
      expect(video).toMatchObject({
        advancing: true,
        width: 480,
        muted: true,
        src: `${rig.origin}/film.webm`,
        error: null,
      });
    }
    // An old engine's <video> is out of a fault's reach.
    const slowed = await rig.tv('sequence', {
      steps: [{ throttle: { latencyMs: 1 } }, { wait: { videoAdvancing: true } }],
    });
    expect(slowed.message ?? 'plays').toMatch(engine ? /do not reach/ : 'plays');
    await rig.tv('press', { key: 'PAUSE' });
    expect(await rig.tv('video_state', { sampleGapMs: 200 })).toMatchObject({ advancing: false, paused: true });
  });

  test('a long press opens the popup, and menu picks a section', async () => {
    await rig.openLantern();
    expect((await rig.tv('press', { key: 'ENTER', durationMs: 1100 })).after.text).toBe('Play');
    expect((await rig.tv('state')).popups).toEqual([
      { text: 'Paper Moons Play Add to My List Close', className: 'dialog' },
    ]);
    expect((await rig.tv('snapshot')).rows[0]).toMatchObject({
      focused: true,
      items: [{ t: 'Play' }, {}, { t: 'Close' }],
    });
    await rig.tv('goto', { direction: 'DOWN', text: 'Add to', select: true });
    expect((await rig.tv('wait_for', { selectorGone: '.dialog' })).ok).toBe(true);
    expect(await rig.tv('menu')).toMatchObject({ ok: true, items: ['Home', 'Series', 'My List', 'Settings'] });
    expect(await rig.tv('menu', { item: 'my l' })).toMatchObject({
      ok: true,
      item: 'My List',
      focusAfter: { text: 'Paper Moons' },
    });
    expect((await rig.tv('state')).scenes).toEqual(['screen-my-list']);
  });

  keyless('snapshot keeps to the screen, and goto takes its refs', async () => {
    await rig.openLantern();
    const text = await rig.gateway.text('tv__snapshot');
    const { tier, bytes, rows, neighbours, focus } = JSON.parse(text);
    expect([tier, bytes]).toEqual(['profile', Buffer.byteLength(text)]);
    expect(bytes).toBeLessThan(2000);
    expect(rows[0]).toMatchObject({ label: 'Trending now', focused: true, more: 19 });
    expect(rows[0].items.map(({ t }) => t)).toEqual([
      'Paper Moons',
      'The Salt Road',
      'Night Ferry',
      'Amber Signal',
      'Low Orbit',
    ]);
    expect(focus).toEqual({ text: 'Paper Moons', ref: rows[0].items[0].ref, index: 0, total: 24 });
    expect(neighbours).toEqual({ LEFT: null, UP: null, RIGHT: rows[0].items[1].ref, DOWN: rows[1].items[0].ref });
    expect(await rig.tv('goto', { direction: 'RIGHT', ref: rows[0].items[3].ref })).toMatchObject({
      ok: true,
      focus: { text: 'Amber Signal' },
    });
    await rig.tv('launch', { reload: true });
    expect(await rig.failure('goto', { direction: 'RIGHT', ref: focus.ref })).toMatch(/navigated/);
  });

  test('keys carry their code, come from the focused element, and do what the remote does', async () => {
    await rig.openHtml(KEY_LOG);
    for (const key of ['ENTER', 'red', 10009]) await rig.tv('press', { key });
    expect(await rig.value('log')).toEqual([
      'keydown 13 one',
      'click',
      'keyup 13 one',
      'keydown 403 one',
      'keyup 403 one',
      'keydown 10009 one',
      'keyup 10009 one',
    ]);
    await rig.value('document.getElementById("pin").focus()');
    const unsettled = await rig.tv('press', { key: '5', repeat: 2, settle: false });
    expect(unsettled).toEqual({ key: 'DIGIT_5', keyCode: 53, inputMode, presses: 2, settled: false });
    for (const key of ['DIGIT_7', '2', 'BACK']) await rig.tv('press', { key });
    expect(await rig.value('document.getElementById("pin").value')).toBe('557');
  });

  keyless('only what is on screen and not transparent is visible', async () => {
    await rig.openHtml(`<p id="shown">Item 12</p><div style="opacity:0"><p class="no">Clear</p></div>
      <p class="no" style="visibility:hidden">Unseen</p><p class="no" style="position:absolute;left:-900px">Away</p>
      <div style="height:20px;overflow:hidden"><p style="height:40px"></p><p class="no">Clipped</p></div>`);
    const holds = async (condition) => (await rig.tv('wait_for', { ...condition, timeoutMs: 0 })).ok;
    for (const condition of [{ selector: '#shown' }, { selectorGone: '.no' }, { text: 'item 12' }])
      expect(await holds(condition)).toBe(true);
    for (const text of ['Item 1', 'Clear', 'Unseen', 'Away', 'Clipped'])
      expect(await holds({ text }), text).toBe(false);
    expect(await rig.tv('wait_for', { selector: '.no', timeoutMs: 100 })).toMatchObject({
      ok: false,
      actual: { visible: 0, inDom: 4 },
    });
    expect(await rig.failure('wait_for', { selectorGone: 'p[[' })).toMatch(/not a CSS selector/);
  });

  keyless('text under an opaque cover does not show', async () => {
    const full = 'position:fixed;left:0;top:0;width:100%;height:100%';
    await rig.openHtml(`<div style="${full};z-index:2;background:rgba(0,0,0,.5)"></div><p id="films" data-scene="films">Films</p>
      <div style="${full};background:#fff;pointer-events:none"><h1>Error <b>42</b></h1></div>
      <p style="position:relative;z-index:1;margin-top:200px">Try again</p>`);
    const holds = async (condition) => (await rig.tv('wait_for', { ...condition, timeoutMs: 0 })).ok;
    for (const condition of [{ text: 'Error 42', exact: true }, { text: 'Try again' }, { textGone: 'Films' }])
      expect(await holds(condition), JSON.stringify(condition)).toBe(true);
    for (const condition of [
      { text: 'Films' },
      { selector: '#films' },
      { scene: 'films' },
      { selectorGone: '#films' },
      { textGone: 'Error' },
      { text: 'Error', exact: true },
    ])
      expect(await holds(condition), JSON.stringify(condition)).toBe(false);
  });

  if (!isOnlyKeys) testCovers(rig, engine);
  if (!isOnlyKeys) testFrames(rig, engine);

  keyless('clearData leaves no database, no cookie, and nothing that the app saves as it leaves', async () => {
    const api = await serveHttp(rig.space, ({ url, headers }, response) => {
      if (url === '/login') response.setHeader('set-cookie', 'session=1; HttpOnly; Path=/');
      if (url === '/logout') response.setHeader('set-cookie', 'session=; Max-Age=0; Path=/');
      response.end(`isOut = ${url === '/logout'}; cookie = ${JSON.stringify(headers.cookie ?? '')}`);
    });
    await rig.openHtml(`<script src="${api}/me"></script><script>var found = { cookie: cookie, saved: localStorage.saved || '' };
      onpagehide = onunload = function () { localStorage.saved = 'yes'; };
      var opening = indexedDB.open('shop', 1), isNew = false;
      opening.onupgradeneeded = function () { isNew = true; opening.result.createObjectStore('films'); };
      opening.onsuccess = function () { found.indexed = !isNew; };
      if (!window.openDatabase) found.sql = false;
      else openDatabase('shop', '', '', 9).transaction(function (work) {
        work.executeSql('CREATE TABLE films (id)', [], function () { found.sql = false; }, function () { found.sql = true; });
      });</script><script src="${api}/login"></script><button id="go">Go</button><script>go.focus()</script>`);
    const stored = () => rig.tv('wait_for', { expression: '"indexed" in found && "sql" in found' });
    await stored();
    const kept = async (clearData) => {
      await rig.tv('launch', { reload: true, clearData });
      await stored();
      return rig.value('found');
    };
    expect(await kept()).toMatchObject({ cookie: 'session=1', saved: 'yes', indexed: true });
    if (engine === 'webkit-538') {
      expect(await rig.failure('launch', { reload: true, clearData: true })).toMatch(
        /remove the HttpOnly cookie session/,
      );
      await rig.value(`document.body.appendChild(document.createElement('script')).src = '${api}/logout'`);
      await rig.tv('wait_for', { expression: 'window.isOut' });
    }
    expect(await kept(true)).toEqual({ cookie: '', saved: '', indexed: false, sql: false });
  });

  test('goto finds its own way, and type confirms a field', async () => {
    await rig.openLantern();
    expect(await rig.tv('goto', { text: 'Small Thunder' })).toMatchObject({
      ok: true,
      focus: { text: 'Small Thunder' },
    });
    await rig.openHtml('<input id="f"><script>document.getElementById("f").focus()</script>');
    expect(await rig.tv('type', { text: 'Zoë 7' })).toMatchObject({ ok: true, with: 'remote' });
    await rig.tv('press', { key: 'x', settle: false });
    expect(await rig.value('document.getElementById("f").value')).toBe('Zoë 7x');
  });

  keyless('a stub answers from the first request of a page, and ends with its case', async () => {
    await rig.openHtml(`<script>function ask() { var x = new XMLHttpRequest(); x.open('GET', '/stubbed');
      x.onload = x.onerror = function () { document.body.innerHTML = 'Got ' + x.status + ' ' + x.responseText.slice(0, 7); }; x.send(); } ask()</script>`);
    const run = async (...steps) => (await rig.tv('sequence', { steps })).message;
    const asked = (text) => [{ eval: 'ask()' }, { expect: { text } }];
    const stub = { stub: { urlPattern: '/stubbed', status: 500, json: { a: 1 } } };
    const once = { stub: { urlPattern: '/stub+ed$/', abort: true, delayMs: 50, times: 1 } };
    const booted = [{ launch: { reload: true, waitBoot: false } }, { expect: { text: 'Got 500 {"a":1}' } }];
    expect(await run(stub, ...booted, once, ...asked('Got 0'), ...asked('Got 500'))).toBeUndefined();
    expect(await run(...asked('Got 404'), { stub: { urlPattern: '/never', status: 200 } })).toMatch(/No request met/);
    const offline = await run(
      { offline: true },
      ...asked('Got 0'),
      { offline: false },
      { throttle: { latencyMs: 50 } },
      ...asked('Got 404'),
    );
    expect(offline).toBeUndefined();
    if (engine) expect(await run({ throttle: { kbps: 800 } })).toMatch(/cannot limit its bandwidth/);
  });

  keyless('a fault reaches workers and frames, or the case says that it did not', async () => {
    const ask = `function ask(say) { var x = new XMLHttpRequest(); x.open('GET', '/data?' + Math.random());
      x.onload = x.onerror = function () { say(x.status); }; x.send(); }`;
    const frame = `<script>${ask} onmessage = function () { ask(function (got) { parent.postMessage(got, '*'); }); }</script>`;
    const far = await serveHttp(rig.space, (_request, response) =>
      response.setHeader('content-type', 'text/html').end(frame),
    );
    rig.pages.set('/worker.js', `${ask} onmessage = function () { ask(function (got) { postMessage(got); }); }`);
    rig.pages.set(
      '/service.js',
      'onmessage = (e) => fetch("/data").catch(() => ({ status: 0 })).then((got) => e.source.postMessage(got.status))',
    );
    rig.pages.set(
      '/shared.js',
      `${ask} onconnect = function (e) { e.ports[0].onmessage = function () { ask(function (got) { e.ports[0].postMessage(got); }); }; }`,
    );
    const newer = `<iframe src="${far.replace('127.0.0.1', 'localhost')}"></iframe><script>
      const { port } = new SharedWorker('/shared.js'); port.onmessage = navigator.serviceWorker.onmessage = onmessage;
      askers.push(port, { postMessage: () => frames[0].postMessage(0, '*') });
      navigator.serviceWorker.register('/service.js').then(() => navigator.serviceWorker.ready).then((own) => askers.push((service = own).active))</script>`;
    await rig.openHtml(`<script>var got, askers = [new Worker('/worker.js')];
      askers[0].onmessage = onmessage = function (e) { got.push(e.data); };
      function go() { got = []; askers.forEach(function (one) { one.postMessage(0); }); }</script>${engine ? '' : newer}`);
    const count = engine ? 1 : 4;
    await rig.tv('wait_for', { expression: `askers.length === ${count}` });
    const asked = [{ eval: 'go()' }, { wait: { expression: `got.length === ${count}` } }];
    // No engine lets a stub answer a shared worker that already runs.
    for (const [fault, got] of [
      [{ stub: { urlPattern: '/data', status: 503 } }, engine ? [404] : [404, 503, 503, 503]],
      [{ offline: true }, engine ? [404] : [0, 0, 0, 0]],
    ]) {
      const { message, steps } = await rig.tv('sequence', { steps: [fault, ...asked] });
      expect(await rig.value('got.sort()')).toEqual(got);
      expect(message ?? 'passed').toMatch(got.includes(404) ? /GET .*\/data.* got past/ : 'passed');
      if (engine) expect(steps[0].result.warning).toMatch(/not on .*workers/);
    }
    await rig.tv('sequence', { steps: asked });
    expect(await rig.value('got')).not.toContain(0);
    if (!engine) await rig.value('service.unregister()');
  });

  keyless('evaluate gives values and settles promises; a throw or a rejection is an error', async () => {
    expect(await rig.value('({ list: [1, "Привет €\\u2028", null], deep: { ok: true } })')).toEqual({
      list: [1, 'Привет €\u2028', null],
      deep: { ok: true },
    });
    expect(await rig.value('6 * 7')).toBe(42);
    expect(await rig.tv('evaluate', { expression: 'undefined' })).toEqual({ value: null, type: 'undefined' });
    expect(await rig.tv('evaluate', { expression: '0 / 0' })).toEqual({ value: 'NaN', type: 'number' });
    expect(await rig.value('(function () { var o = {}; o.me = o; return o; })()')).toEqual({ me: '[circular]' });
    const promise = (body) =>
      hasPromise ? `new Promise(function (yes, no) { ${body} })` : `({ then: function (yes, no) { ${body} } })`;
    expect(await rig.value(promise('setTimeout(yes, 50, { n: 7 })'))).toEqual({ n: 7 });
    expect(await rig.failure('evaluate', { expression: promise('no(new Error("no licence"))') })).toMatch(/no licence/);
    expect(await rig.failure('evaluate', { expression: 'null.x' })).toMatch(/TypeError/);
    expect(await rig.failure('evaluate', { expression: 'throw "plain"' })).toMatch(/plain/);
    expect(
      await rig.failure('evaluate', { expression: promise('setTimeout(function () { location.reload(); }, 50)') }),
    ).toMatch(/reloaded/);
    expect(await rig.value('1 + 1')).toBe(2);
  });

  keyless("an expression has tv-debug-mcp's helpers, and they take no name from the app", async () => {
    await rig.openHtml(
      `<meta http-equiv="Content-Security-Policy" content="script-src 'unsafe-inline'">
      <div id="scenes" class="_scene stage s-home"><div class="_on row"><h2>Films</h2><p class="tile" aria-label="Blank"></p>
        <p class="_on tile" data-export-id="b">Two <i style="display:none">hid</i> words</p></div></div>
      <div class="_scene s-away" style="display:none"></div><p class="popup" style="position:absolute;left:-900px">Away</p>
      <script>var firstToken, rawTxt = function () { return 'own'; };</script>`,
      { focus: ['._on'], scene: { container: '._scene', strip: '_scene|stage' } },
    );
    const globals = await rig.value('Object.getOwnPropertyNames(window).sort()');
    const place = { path: 'stage > row > tile', index: 1, total: 2 };
    const answers = {
      'focusInfo()': { text: 'Two words', className: '_on tile', tag: 'P', testid: 'b', visible: true, ...place },
      'focusPos(focusLeaf())': place,
      'focusSig()': 'stage > row > tile#1/2::Two hid words',
      'scenes()': ['s-home'],
      'popupList()': [{ className: 'popup', text: 'Away' }],
      '[txt(focusLeaf(), 3), txt(document.querySelector(".tile")), txt(null)]': ['Two', 'Blank', ''],
      '[].filter.call(document.querySelectorAll("._scene, .popup"), visible).length': 2,
      '[inViewport(focusLeaf()), inViewport(document.querySelector(".popup")), visible(null)]': [true, false, false],
      'rectOf(document.querySelector(".popup")).x': -900,
      'cls(closestSel(focusLeaf(), ".row"))': '_on row',
      '[matchesSel(focusLeaf(), "._on"), containsEl(focusLeaf(), document.body)]': [true, false],
      '({ then: function (yes) { setTimeout(function () { yes(txt(focusLeaf())); }, 0); } })': 'Two words',
      'rawTxt(focusLeaf())': 'own',
      'typeof visible': 'undefined',
    };
    for (const [expression, value] of Object.entries(answers))
      expect(await rig.value(expression), expression).toEqual(value);
    expect(await rig.value('Object.getOwnPropertyNames(window).sort()')).toEqual(globals);

    expect(await rig.value('var kept = focusInfo().index; kept + 1 // a remark')).toBe(2);
    expect(await rig.value('window.cls = function () { return kept; }; cls()')).toBe(1);
    expect(await rig.value('function txt() { return "mine"; } txt(focusLeaf())')).toBe('mine');
    // The app has not set its flag yet, nor given a value to the function that it declared.
    for (const expression of ['visible && focusLeaf()', 'firstToken(focusLeaf())'])
      expect((await rig.tv('wait_for', { expression, timeoutMs: 0 })).ok, expression).toBe(false);
    expect(await rig.tv('wait_for', { expression: 'visible(focusLeaf())', withState: true })).toMatchObject({
      ok: true,
      state: { focus: { text: 'Two words' } },
    });
  });

  keyless('an app that never boots is a finding, and the console has each line once', async () => {
    await rig.open('/?bug=no-boot', { ...LANTERN, bootReady: { selector: '.card', timeoutMs: 500 } });
    expect((await rig.tv('launch', { reload: true })).attached.bootReady).toMatchObject({
      ok: false,
      actual: { inDom: 0 },
    });
    await expect.poll(async () => (await rig.tv('console')).messages.length).toBe(1);
    await rig.value(
      'console.warn("low %s", "disk", { free: 1 }); for (var i = 0; i < 2; i++) console.log("twice"); setTimeout(function () { throw new Error("boom"); }, 0)',
    );
    await expect
      .poll(async () => (await rig.tv('console')).exceptions)
      .toEqual([expect.objectContaining({ text: expect.stringContaining('boom') })]);
    const { messages, failedRequests, dropped } = await rig.tv('console');
    expect(messages.map(({ level, text }) => `${level} ${text}`)).toEqual([
      'error GET /api/broken answered 500',
      'warning low disk {free: 1}',
      'log twice',
      'log twice',
    ]);
    expect(failedRequests).toMatchObject([{ url: `${rig.origin}/api/broken`, status: 500 }]);
    expect(dropped).toBe(0);
  });

  test.runIf(hasDialogs)('an open alert is named, and ENTER closes it', async () => {
    await rig.openHtml(
      '<button onclick="alert(\'No signal\'); this.textContent = \'Seen\'">Go</button><script>document.querySelector("button").focus()</script>',
    );
    const dialog = { type: 'alert', message: 'No signal' };
    expect(await rig.tv('press', { key: 'ENTER' })).toMatchObject({ dialog });
    expect(await rig.tv('state')).toMatchObject({ dialog });
    expect(await rig.failure('wait_for', { text: 'Seen' })).toMatch(/alert.*No signal/);
    expect(await rig.tv('press', { key: 'ENTER' })).toMatchObject({ closedDialog: dialog });
    expect((await rig.tv('wait_for', { focusText: 'Seen' })).ok).toBe(true);
  });

  keyless('screenshot gives a PNG, or a warning and no hang', async () => {
    await rig.openLantern();
    const result = await rig.gateway.call('tv__screenshot', { timeoutMs: hasScreenshot ? 30_000 : 700 });
    const answer = result.structuredContent;
    if (hasScreenshot) {
      expect(readFileSync(answer.path).toString('latin1', 1, 4)).toBe('PNG');
      expect(result.content[1]).toMatchObject({ type: 'image', data: readFileSync(answer.path, 'base64') });
    } else {
      expect(answer).toMatchObject({ ok: false, warning: expect.stringMatching(/screenshot/) });
      for (const timeoutMs of [200, 120_000]) expect((await rig.tv('screenshot', { timeoutMs })).ok).toBe(false);
    }
    expect((await rig.tv('state')).focus.text).toBe('Paper Moons');
  });
}
