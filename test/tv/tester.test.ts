// A tester's job on small pages, each of which once gave a wrong answer.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { connectRemote, portOf } from '../../examples/tv-app/remote.mjs';
import { record } from '../cases/support/remotes.ts';
import { describeWith } from '../support/programs.ts';
import { serveHttp } from '../support/web.ts';
import { sightOf } from './support/covered.ts';
import { coverWith } from './support/covers.ts';
import { DESKTOP, sharedRig } from './support/rig.ts';

/** Buttons in a row. LEFT and RIGHT move among them and all else that takes the focus, but leave a slider alone. */
const buttons = (
  ...labels
) => `${labels.map((label) => (label[0] === '<' ? label : `<button>${label}</button>`)).join('')}<script>
  var all = [...document.querySelectorAll('button, input')]; all[0].focus();
  addEventListener('keydown', ({ keyCode, target }) => {
    if (target.type !== 'range') all[all.indexOf(target) + (keyCode === 39) - (keyCode === 37)]?.focus();
  });</script>`;

describeWith(['chromium'], "a tester's job", () => {
  const rig = sharedRig((made) => [made.pc({ profileDir: 'profile' })]);
  const run = (...steps) => rig.tv('sequence', { steps }, { timeout: 80_000 });

  test('a dialog that holds the keys is not the focus', async () => {
    await rig.openHtml(`<div class="modal" id="box" tabindex="-1"><p class="item lit">English</p><p class="item">Spanish</p></div>
      <script>var at = 0; box.focus(); onkeydown = ({ keyCode }) => {
        if (keyCode === 13) return (document.title = box.children[at].textContent);
        at = Number(keyCode === 40); [...box.children].forEach((item, n) => item.classList.toggle('lit', n === at)); };</script>`);
    await rig.tv('goto', { direction: 'DOWN', text: 'Spanish', select: true });
    expect(await rig.value('document.title')).toBe('Spanish');
  });

  test('a tile that stands alone, with tags, is the focus', async () => {
    const tags = ['Drama', 'Action', 'Family'].map((tag) => `<span class="tag">${tag}</span>`).join('');
    await rig.openHtml(`<div id="hero" tabindex="0"><h2>Tonight</h2>${tags}</div><script>hero.focus()</script>`);
    expect((await rig.tv('state')).focus.text).toBe('Tonight Drama Action Family');
  });

  test.each([
    ['E', ['Clear', 'D', 'E'], 2],
    ['Crimson River', ['Crimson River Returns', 'Up', 'Crimson River'], 2],
    ['River', ['Up', 'Crimson River', 'Down'], 1],
    ['Favourite', ['Play', '<button aria-label="Favourite">\ue838</button>'], 1],
  ])('"%s" among %j is the one at %i', async (text, labels, index) => {
    for (const direction of ['RIGHT', undefined]) {
      await rig.openHtml(buttons(...labels));
      expect((await rig.tv('goto', { direction, text })).focus.index).toBe(index);
    }
  });

  test('a failed request is the reason that a target is missing', async () => {
    await rig.openHtml(`${buttons('Home')}<p>Sorry</p>`);
    const { message } = await run(
      { stub: { urlPattern: '/api/films', status: 503 } },
      { eval: 'fetch("/api/films").then(() => 0)' },
      { goto: { text: 'Amber', deadlineMs: 300 } },
    );
    expect(message).toMatch(/api\/films answered 503.*The screen says "Home Sorry"/);
  });

  test('with no video, videoAdvancing is neither true nor false', async () => {
    await rig.openHtml('<p>Nothing</p>');
    for (const condition of [{ videoAdvancing: false }, { video: { stalls: 0 } }])
      expect((await rig.tv('wait_for', { ...condition, timeoutMs: 0 })).ok).toBe(false);
  });

  test('a video shows only through what is known to be see-through', async () => {
    const full = 'position: fixed; inset: 0; width: 100%; height: 100%; pointer-events: none';
    await rig.openHtml('<video src="/film.webm" width="300" autoplay muted loop></video><div id="over"></div>');
    expect((await rig.tv('wait_for', { videoAdvancing: true })).ok).toBe(true);
    for (const [cover, visible] of [
      [`<svg style="${full}"><rect width="100%" height="100%"/></svg>`, false],
      [`<div style="${full}; background: linear-gradient(transparent, #333)"></div>`, true],
      [`<canvas style="${full}" data-draw="gl = over.firstChild.getContext('webgl')"></canvas>`, null],
    ]) {
      await rig.value(coverWith(cover));
      const video = await rig.tv('video_state', { sampleGapMs: 200 });
      expect(video, cover).toMatchObject(visible ? { visible } : { visible, advancing: false });
      expect(video.droppedFrames).toBeGreaterThanOrEqual(0);
    }
  });

  test('a video that plays under an unreadable cover is recorded by its numbers', async () => {
    await rig.openHtml(`<video id="film" src="/film.webm" width="300" muted loop></video>${buttons('Play')}
      <iframe style="position: fixed; inset: 0; width: 100%; height: 100%" tabindex="-1"></iframe>
      <script>onclick = () => film.play()</script>`);
    const remote = await connectRemote(portOf(rig.space.path('profile')));
    const play = () => remote.tap('ENTER').then(() => rig.tv('wait_for', { video: { position: { min: 0.6 } } }));
    const { steps, warnings } = await record(rig, play, { relaunch: false });
    remote.close();
    expect(warnings.join()).toMatch(/Only its time is checked/);
    const reload = { launch: { reload: true } };
    expect((await run(reload, ...steps.slice(1))).message).toBeUndefined();
    const stuck = await run(reload, { eval: 'film.playbackRate = 0' }, steps.at(-2), {
      ...steps.at(-1),
      timeoutMs: 300,
    });
    expect(stuck.message).toMatch(/position/);
  });

  test('a WebGL canvas whose context has been collected does not pass for empty', async () => {
    await rig.openHtml(`<p>Films</p><canvas id="over" style="position: fixed; inset: 0"></canvas><script>
      { const gl = over.getContext('webgl'); gl.clearColor(0, 0, 0, 1); gl.clear(gl.COLOR_BUFFER_BIT); }</script>`);
    await rig.value('for (let n = 0; n < 3e6; n++) window.litter = [n]');
    expect(await sightOf(rig, 'Films')).toBe('unsure');
  });

  test('a focus that is covered is not reached, unless it only stands for what shows', async () => {
    const full = 'position: fixed; inset: 0; width: 100%; height: 100%';
    const opaque = `<div style="${full}; background: #000"></div>`;
    const draw = { webgl: 'clearColor(0, 0, 0, 1), pen.clear(16384)', '2d': 'fillRect(0, 0, 300, 150)' };
    const canvas = (kind) =>
      `<canvas style="${full}" data-draw="id, pen = over.firstChild.getContext('${kind}'), pen.${draw[kind]}"></canvas>`;
    const twin = '<p style="position: relative">Amber</p>';
    await rig.openHtml(
      `${buttons('Amber', 'Brave')}<div id="over"></div><script>onclick = () => { chosen = 1 }</script>`,
    );
    for (const [cover, holds, style = ''] of [
      [`<div style="${full}; background: #000a"></div>`, true],
      ['<div style="position: fixed; left: 0; top: 0; width: 80px; height: 36px; background: #000"></div>', true],
      [`<iframe style="${full}"></iframe>`, false],
      [
        `<dialog style="border: 0" data-draw="showModal(), all[0].className = 'focused'"></dialog><style>::backdrop { background: #000 }</style>`,
        false,
      ],
      [opaque + twin, true, 'width: 1px; padding: 0; border: 0'],
      [opaque + twin, true, 'position: relative; z-index: -1'],
      [twin + opaque, false, 'position: relative; z-index: -1'],
      [opaque + twin, false],
      [canvas('webgl'), false],
      [canvas('webgl'), false, 'width: 1px; padding: 0; border: 0; overflow: hidden'],
      [canvas('2d'), false, 'color: transparent'],
      [`<canvas style="${full}"></canvas>`, true],
    ]) {
      await rig.value(`all[0].className = ''; ${coverWith(cover)}; all[0].style.cssText = '${style}'; all[0].focus()`);
      expect((await rig.tv('wait_for', { focusText: 'Amber', timeoutMs: 0 })).ok, cover + style).toBe(holds);
    }
    // An app that says where its focus is may draw it on a canvas, but not under a cover.
    rig.change({ app: { focusExpression: '"Drawn"' } });
    for (const [cover, holds] of [
      [canvas('webgl'), true],
      [canvas('webgl') + opaque, false],
    ]) {
      await rig.value(coverWith(cover));
      expect((await rig.tv('wait_for', { focusText: 'Drawn', timeoutMs: 0 })).ok, cover).toBe(holds);
    }
    rig.change({ app: undefined });
    const covered = await rig.tv('goto', { text: 'Brave', select: true, deadlineMs: 2000 });
    expect(covered).toMatchObject({ ok: false, reason: 'covered' });
    expect(await rig.value('window.chosen')).toBe(null);
  });

  test('no request is called absent that AVPlay may have sent', async () => {
    await rig.openHtml(`<script>let state = 'NONE';
      webapis = { avplay: { getState: () => state, open() { state = 'IDLE'; }, close() { state = 'NONE'; } } }</script>`);
    const absent = async (file, request) => {
      const play = { eval: `webapis.avplay.open('http://127.0.0.1:1/${file}'), webapis.avplay.close()` };
      await rig.tv('state');
      return (await run({ networkMark: true }, play, { expectRequest: { ...request, absent: true, timeoutMs: 0 } }))
        .message;
    };
    expect(await absent('ad.mp4', { urlPattern: '/ad.' })).toMatch(/AVPlay fetches outside the page.*ad\.mp4/);
    expect(await absent('film.m3u8', { urlPattern: '/ad.' })).toMatch(/AVPlay/);
    expect(await absent('film.m3u8', { urlPattern: '/beacon', method: 'POST' })).toBeUndefined();
    expect(await absent('film.mp4', { urlPattern: '/ad.' })).toBeUndefined();
  });

  test('a text that is wiped out does not show, and one in a frame does', async () => {
    const wiped = [
      'color: transparent',
      'font-size: 0; padding: 9px',
      'width: 1px; height: 1px; overflow: hidden',
      'position: absolute; clip: rect(0, 0, 0, 0)',
      'clip-path: inset(50%)',
      'filter: opacity(0)',
      'transform: rotateY(180deg); backface-visibility: hidden',
      'height: 0; contain: paint',
    ];
    await rig.openHtml(`${wiped.map((style) => `<p style="${style}">Wiped</p>`).join('')}<details><p>Wiped</p></details>
      <p style="color: transparent; background: red; background-clip: text">Painted</p><iframe srcdoc="Framed"></iframe>`);
    const sights = await Promise.all(['Wiped', 'Painted', 'Framed'].map((text) => sightOf(rig, text)));
    expect(sights).toEqual(['hidden', 'shown', 'shown']);
  });

  test('a text that may not be legible neither shows nor is gone, and one word can span elements', async () => {
    const full = 'position: fixed; inset: 0; width: 100%; height: 100%';
    const write = '<script>c.getContext("2d").fillRect(9, 9, 99, 99)</script>';
    const closed = (host) => `<p>Rented</p><${host} id="host"></${host}>
      <script>host.attachShadow({ mode: 'closed' }).innerHTML = '<div style="${full}; background: red"></div>'</script>`;
    for (const [html, sight] of [
      [closed('div'), 'unsure'],
      [closed('error-screen'), 'unsure'],
      [`<p>Rented</p><div style="${full}"></div>`, 'shown'],
      [`<p>Rented</p><div style="${full}; backdrop-filter: brightness(0)"></div>`, 'unsure'],
      [`<p>Rented</p><div style="${full}; backdrop-filter: brightness(.5)"></div>`, 'shown'],
      ['<body style="background: #123"><p style="color: #123">Rented</p>', 'unsure'],
      ['<div style="background: #123"><p style="color: #123">Rented</p></div>', 'unsure'],
      ['<body style="background: #123"><p style="color: #123; background: #fff">Rented</p>', 'shown'],
      [`<p>Menu</p><iframe sandbox srcdoc="Rented" style="width: 100%; height: 80vh"></iframe>`, 'shown'],
      ['<p><span>Ren</span><span style="display: inline-block">t</span>ed</p>', 'shown'],
      [`<canvas id="c" style="${full}"></canvas><p style="position: fixed">9:41</p>${write}`, 'unsure'],
      [`<canvas id="c" style="${full}; z-index: -1"></canvas>${buttons('Menu')}${write}`, 'hidden'],
      ['<p><span>Ren </span><span>ted</span></p>', 'hidden'],
    ]) {
      await rig.openHtml(html);
      expect.soft(await sightOf(rig, 'Rented'), html).toBe(sight);
    }
  });

  test('a recording beside an advert replays', async () => {
    const ads = await serveHttp(rig.space, (_request, response) =>
      response.setHeader('content-type', 'text/html').end(`Sale! Sign in and save`),
    );
    await rig.openHtml(`<div id="page"><h1>Sign in</h1><h2>Search</h2><h2>Welcome</h2></div><input placeholder="Search">
      <iframe src="${ads.replace('127.0.0.1', 'localhost')}"></iframe><script>onkeydown = () => page.remove()</script>`);
    const remote = await connectRemote(portOf(rig.space.path('profile')));
    const { steps } = await record(rig, () => remote.tap('ENTER'), { relaunch: false });
    remote.close();
    expect(steps.slice(1)).toEqual([{ press: 'ENTER' }, { expect: { textGone: 'Welcome' } }]);
    expect((await run({ launch: { reload: true, waitBoot: false } }, ...steps.slice(1))).message).toBeUndefined();
  });

  test('an app of web components is recorded as any other, with the choice that a setting shows', async () => {
    await rig.openHtml(`<div id="app"><p>Slotted</p></div><script>const root = app.attachShadow({ mode: 'open' });
      root.innerHTML = \`<div style="opacity: 0"><slot></slot></div><div class="focused"><p>Language</p><p id="is">English</p></div>
        <dialog><button>Spanish</button></dialog><input readonly value="Amber"><p id="dots"></p><video src="/film.webm" muted loop></video>\`;
      const $ = (one) => root.querySelector(one), row = $('.focused');
      const acts = [() => { row.className = ''; $('dialog').showModal(); },
        () => { $('dialog').close(); $('#is').textContent = window.wrong ?? 'Spanish'; row.className = 'focused'; },
        () => { $('input').value = ''; }, () => $('video').play()];
      onkeydown = (event) => { event.preventDefault(); if (event.keyCode === 13) acts.shift()(); else $('#dots').textContent += '*'; };</script>`);
    expect(await sightOf(rig, 'Slotted')).toBe('hidden');
    expect((await rig.tv('wait_for', { selectorGone: '#is', timeoutMs: 0 })).ok).toBe(false);
    const remote = await connectRemote(portOf(rig.space.path('profile')));
    const use = async () => {
      for (const [keys, condition] of [
        [['ENTER'], { selector: 'dialog' }],
        [['ENTER'], { focusText: 'Language' }],
        [['ENTER'], { textGone: 'Amber' }],
        [[...'4719'], { text: '****' }],
        [['ENTER'], { videoAdvancing: true }],
      ])
        await remote.tap(...keys).then(() => rig.tv('wait_for', { ...condition, stableMs: 300 }));
    };
    const { steps } = await record(rig, use, { relaunch: false });
    remote.close();
    expect(steps.map((step) => step.expect ?? step.type)).toEqual(
      expect.arrayContaining([
        { focusText: 'Spanish', exact: true },
        { textGone: 'Amber' },
        '${env.PIN}',
        { videoAdvancing: true },
      ]),
    );
  });

  test('what a key opened is checked, though the walk goes on before a slow TV has had a look', async () => {
    await rig.openHtml(`<h1 id="title">Films</h1>${buttons('Open', 'Rent')}<script>const wait = setTimeout;
      setTimeout = (run, ms) => ms < 100 && wait(run, ms); onclick = () => { title.textContent = 'Crimson River'; }</script>`);
    const remote = await connectRemote(portOf(rig.space.path('profile')));
    const { steps } = await record(rig, () => remote.tap('ENTER', 'RIGHT'), { relaunch: false });
    remote.close();
    expect(JSON.stringify(steps)).toMatch(/ENTER.*Crimson River.*Rent/);
  });

  test('a switch with no role has a value, and a PIN with blanks is typed', async () => {
    await rig.openHtml(`${buttons('<button id="one">Autoplay <i></i></button>')}<p id="pin">PIN: _ _</p>
      <script>onkeydown = () => { pin.textContent = pin.textContent.replace('_', '*') }</script>`);
    for (const [own, part, value] of [
      ['', 'knob', undefined],
      ['', 'knob enabled', 'on'],
      ['', 'toggle', 'off'],
      ['', 'toggle active', 'on'],
      ['toggle active', '', 'on'],
    ]) {
      await rig.value(`one.className = '${own}'; one.lastChild.className = '${part}'`);
      expect((await rig.tv('state')).focus.value, own + part).toBe(value);
    }
    expect(await rig.tv('type', { text: '47' })).toMatchObject({ ok: true, isMasked: true });
  });

  test("AVPlay's picture must be there, and show", async () => {
    await rig.openHtml(`<object type="application/avplayer" style="display: block; width: 300px; height: 200px"></object>
      <div id="over"></div><script>var type = 'VIDEO'; webapis = { avplay: { getState: () => 'PLAYING',
        getCurrentTime: () => performance.now(), getCurrentStreamInfo: () => [{ type, extra_info: '{}' }] } }</script>`);
    const look = () => rig.tv('video_state', { sampleGapMs: 50 });
    expect(await look()).toMatchObject({ advancing: true });
    await rig.value('type = "AUDIO"');
    expect((await look()).warning).toMatch(/no picture/);
    await rig.value(coverWith('<div style="position: fixed; inset: 0; background: #000"></div>'));
    expect((await look()).warning).toMatch(/covered/);
    // With no plane of its own, the picture lies behind the page.
    await rig.value('type = "VIDEO", document.querySelector("object").remove()');
    expect((await look()).warning).toMatch(/covered/);
    await rig.value('over.remove()');
    expect(await look()).toMatchObject({ advancing: true });
  });

  test('kbps limits the line, until the throttle ends', async () => {
    rig.pages.set('/large', 'x'.repeat(30_000));
    await rig.openHtml('<p>Page</p>');
    const load = {
      eval: 'window.since = Date.now(), fetch("/large").then((one) => one.text()).then(() => Date.now() - since)',
      save: 'took',
    };
    // 30 KB are 240 kilobits, which take 1.2 s.
    const slowed = await run(
      { throttle: { kbps: 200 } },
      load,
      { expect: { expression: '${took.value} > 1000' }, timeoutMs: 0 },
      { throttle: { kbps: 1 } },
      { throttle: true },
      load,
    );
    expect(slowed.message).toBeUndefined();
  });

  test('a clock on a control does not keep goto from giving up', async () => {
    await rig.openHtml(`${buttons('Play', '<button id="time">0:00</button>')}
      <script>var n = 0; addEventListener('keyup', () => { time.textContent = '0:' + (10 + n++); })</script>`);
    await rig.tv('press', { key: 'RIGHT' });
    expect(await rig.tv('goto', { text: 'Absent', maxSteps: 14 }, { timeout: 80_000 })).toMatchObject({
      reason: 'notFound',
    });
  });

  test('a tab is not left before it has shown its screen', async () => {
    await rig.openHtml(`${buttons('Films', 'Settings', 'Amber')}<script>var timer;
      all[1].onfocus = () => { timer = setTimeout(() => { all[2].textContent = 'Subtitles'; }, 900); };
      all[1].onblur = () => clearTimeout(timer);</script>`);
    await rig.tv('goto', { text: 'Settings' });
    const answer = await rig.tv('goto', { text: 'Subtitles', thisScreen: true });
    expect(answer).toMatchObject({ ok: true, presses: 1 });
  });

  test('a search waits at each tab, and enters it', async () => {
    await rig.openHtml(`<div style="display: flex"><div id="tabs">${['Films', 'Channels', 'Help'].map((tab) => `<p>${tab}</p>`).join('')}</div>
      <div id="list" style="margin-left: 50px"></div></div><script>var tab = tabs.firstChild, at = tab, timer, first = 0;
      var draw = () => { list.innerHTML = [1, 2, 3].map((n) => '<p>' + tab.textContent + ' ' + (first + n) + '</p>').join(''); };
      onkeydown = ({ keyCode }) => {
        var next = { 37: tab, 38: at.previousSibling, 39: list.firstChild, 40: at.nextSibling }[keyCode];
        if (!next && keyCode === 40 && at.parentNode === list && first === 0) first++, draw(), next = list.lastChild;
        if (!next) return;
        at.className = ''; (at = next).className = 'focused'; clearTimeout(timer);
        if (at.parentNode === tabs && at !== tab) timer = setTimeout(() => { tab = at; first = 0; draw(); }, 800);
      }; at.className = 'focused'; draw();</script>`);
    // An app that is known to be prompt is not waited for at each edge.
    for (const key of ['RIGHT', 'LEFT']) await rig.tv('press', { key });
    expect(await rig.tv('goto', { text: 'Channels 4', maxSteps: 60 }, { timeout: 80_000 })).toMatchObject({ ok: true });
  });

  test('a folded menu is headed for by the labels that it hides', async () => {
    const icon = (label) => `<p class="icon" style="height: 50px"><span style="opacity: 0">${label}</span></p>`;
    await rig.openHtml(`<style>.focused span { opacity: 1 !important }</style><div style="display: flex">
      <div style="width: 80px">${icon('Home')}${icon('Settings')}</div><div id="feed">${'<p class="tile">Film</p>'.repeat(60)}</div></div>
      <script>var at = feed.firstChild; at.classList.add('focused'); onkeydown = ({ keyCode }) => {
        var next = { 37: document.querySelector('.icon'), 38: at.previousElementSibling, 40: at.nextElementSibling }[keyCode];
        if (next) at.classList.remove('focused'), (at = next).classList.add('focused'); };</script>`);
    expect(await rig.tv('goto', { text: 'Settings', maxSteps: 5 })).toMatchObject({ ok: true, presses: 2 });
  });

  test('an arrow that changes a screen with no focus is checked', async () => {
    await rig.openHtml(
      '<p id="mode">Dark mode</p><script>onkeydown = () => { mode.textContent = "Light mode" }</script>',
    );
    const remote = await connectRemote(portOf(rig.space.path('profile')));
    const { steps } = await record(rig, () => remote.tap('RIGHT'), { relaunch: false });
    remote.close();
    expect(steps.slice(-2)).toEqual([{ press: 'RIGHT' }, { expect: { text: 'Light mode', exact: true } }]);
  });

  test('a title that a preview repeats is checked there, and not on its tile', async () => {
    await rig.openHtml(`<p id="chosen">Choose</p><div>${buttons('Amber', 'Brave', 'Crimson')}</div>
      <script>onclick = ({ target }) => { chosen.textContent = window.wrong ?? target.textContent; }</script>`);
    const remote = await connectRemote(portOf(rig.space.path('profile')));
    const { steps } = await record(rig, () => remote.tap('RIGHT', 'ENTER'), { relaunch: false });
    remote.close();
    const check = { ...steps.at(-1), timeoutMs: 0 };
    expect(check.expect).toEqual({ text: 'Brave', exact: true, elsewhere: true });
    expect((await run(check)).ok).toBe(true);
    expect((await run({ eval: 'wrong = "Amber"' }, { press: 'ENTER' }, check)).verdict).toBe('failed');
  });

  test.each([
    ['remote', (digit) => rig.tv('press', { key: digit })],
    ['keyboard', (text) => rig.tv('goto', { text, select: true })],
  ])('a PIN that the assistant enters key by key on the %s becomes a variable', async (means, enter) => {
    await rig.openHtml(`${buttons(...'471902356')}<p id="dots"></p><script>
      var add = () => { dots.textContent = dots.textContent.length < 3 ? dots.textContent + '*' : 'Unlocked'; };
      onclick = add; onkeydown = ({ key }) => void (/^\\d$/.test(key) && add());</script>`);
    await rig.gateway.json('qe__record_case', { action: 'start' });
    for (const digit of '4719') await enter(digit);
    await rig.tv('wait_for', { text: 'Unlocked' });
    const { steps } = await rig.gateway.json('qe__record_case', { action: 'stop' });
    expect(steps.slice(1)).toEqual([{ type: '${env.PIN}', with: means }, { wait: { text: 'Unlocked' } }]);
  });

  test('a screenshot that was late does not end screenshots', async () => {
    await rig.openHtml('<p>Page</p>');
    await rig.value('setTimeout(() => { for (const end = Date.now() + 1200; Date.now() < end; ); })');
    expect((await rig.tv('screenshot', { timeoutMs: 100 })).ok).toBe(false);
    expect((await rig.tv('screenshot', { timeoutMs: 30_000 })).ok).toBe(true);
  });

  test('a slider, a PIN and no pointer code are recorded', async () => {
    await rig.openHtml(
      `${buttons('Back', '<input type="password" id="pin">', '<input type="range" aria-label="Volume" max="9" value="3">')}<p id="said"></p>
      <script>pin.oninput = () => pin.value.length === 4 && (said.textContent = 'Unlocked'); throw new Error('no analytics')</script>`,
    );
    const remote = await connectRemote(portOf(rig.space.path('profile')));
    const { steps, markdown, allow } = await record(
      rig,
      async () => {
        for (const windowsVirtualKeyCode of [1536, 1537])
          await remote.send('Input.dispatchKeyEvent', { type: 'rawKeyDown', windowsVirtualKeyCode });
        await remote.tap('RIGHT', '4', '7', '1', '9');
        await rig.tv('wait_for', { text: 'Unlocked', stableMs: 300 });
        await remote.tap('RIGHT', 'RIGHT', 'RIGHT');
      },
      { relaunch: false },
    );
    remote.close();
    expect(steps.slice(3)).toEqual([
      { type: '${env.PIN}', with: 'remote' },
      { expect: { text: 'Unlocked', exact: true } },
      { goto: { text: 'Volume', exact: true, thisScreen: true } },
      { press: 'RIGHT', repeat: 2 },
      { expect: { focusValue: '5' } },
    ]);
    expect(allow).toEqual([{ pageError: 'Uncaught Error: no analytics' }]);
    expect(markdown).not.toMatch(/4719|DIGIT|153[67]/);
  });

  test('a link, parameters, a clean start, the background and the end', async () => {
    rig.pages.set(
      '/deep?film=7',
      '<script>localStorage.runs = Number(localStorage.runs ?? 0) + 1</script><button autofocus>Go</button>',
    );
    // Only a browser with tabs can send an app to the background.
    rig.change(DESKTOP);
    const start = (more) => rig.tv('launch', { link: '/deep#top', params: { film: 7 }, ...more });
    expect((await start()).attached.url).toBe(`${rig.origin}/deep?film=7#top`);
    await rig.tv('launch', { reload: true });
    expect(await rig.value('localStorage.runs')).toBe('2');
    await rig.tv('launch', { reload: true, clearData: true });
    await rig.value('seen = []; document.addEventListener("visibilitychange", () => seen.push(document.hidden))');
    expect((await run({ lifecycle: 'suspend' }, { lifecycle: 'resume' })).message).toBeUndefined();
    expect(await rig.value('[localStorage.runs, seen]')).toEqual(['1', [true, false]]);
    expect(await rig.failure('launch', { link: 'http://127.0.0.1:1/' })).toMatch(/within the app/);
    await rig.tv('lifecycle', { action: 'close' });
    expect((await rig.tv('devices')).devices[0].attached).toBe(false);
  });

  test('a case with rows and a flow measures the app, holds it to a budget, and the report shows it', async () => {
    rig.pages.set(
      '/slow',
      `${buttons('One', 'Two', 'Three', 'Four')}<script>addEventListener('keydown', () => { for (const end = Date.now() + 150; Date.now() < end; ); })</script>`,
    );
    rig.space.write('cases/open.flow.yaml', { steps: [{ launch: { link: '/slow' } }] });
    rig.space.write('cases/walk.case.json', {
      rows: [{ title: 'Four' }],
      steps: [
        { flow: 'open' },
        { goto: { text: '${row.title}' } },
        { budget: { launchMs: 60_000 } },
        { budget: { keyToFocusMs: 100, fps: 40, stalls: 0 } },
      ],
    });
    await rig.tv('lifecycle', { action: 'close' });
    rig.setDevices(rig.pc({ app: undefined }));
    await rig.space.cli(['run', '--out', 'out', '--reporter', 'json,html']);
    const [{ message, measures }] = JSON.parse(readFileSync(rig.space.path('out/results.json'), 'utf8')).cases;
    expect(message).toMatch(/budget.*keyToFocusMs is \d+.*fps is \d+.*stalls was not measured/);
    expect(measures.keyToFocusMs).toBeGreaterThanOrEqual(150);
    expect(readFileSync(rig.space.path('out/report.html'), 'utf8')).toContain('Key to focus');
  });

  test("a page of HbbTV's media type loads, and takes a synthetic digit", async () => {
    const page =
      '<html xmlns="http://www.w3.org/1999/xhtml"><body onload="document.getElementById(\'f\').focus()"><input id="f"/></body></html>';
    const url = await serveHttp(rig.space, (_request, response) =>
      response.setHeader('content-type', 'application/vnd.hbbtv.xhtml+xml').end(page),
    );
    rig.setDevices(rig.pc({ url, app: undefined, inputMode: 'synthetic' }));
    await rig.tv('press', { key: '5' });
    expect(await rig.value('document.getElementById("f").value')).toBe('5');
  });
});
