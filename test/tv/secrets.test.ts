// No picture of a TV shows a secret. Each is drawn in pure red, of which no pixel may be left.
import { readdirSync, readFileSync } from 'node:fs';
import { PNG } from 'pngjs';
import { expect, test } from 'vitest';
import { run } from '../cases/support/cases.ts';
import { describeWith } from '../support/programs.ts';
import { serveHttp } from '../support/web.ts';
import { CLI, workspace } from '../support/workspace.ts';
import { sharedRig } from './support/rig.ts';

const SECRET = 'plum-otter-77';
const STYLE = `<style>body { font: bold 40px sans-serif } input, .red { color: #f00; font: inherit } h1 { color: #00f }</style>
  <h1>Sign in</h1>`;

function pixelsOf(path) {
  const { data } = PNG.sync.read(readFileSync(path));
  return new Set(new Uint32Array(data.buffer, data.byteOffset, data.length / 4));
}

function coloursIn(path) {
  const pixels = pixelsOf(path);
  return { secret: pixels.has(0xff0000ff), heading: pixels.has(0xffff0000) };
}
const MASKED = { secret: false, heading: true };

describeWith(['chromium'], "a TV's pictures", () => {
  const rig = sharedRig(async (made) => [await made.cdp('chromium')]);
  const picturesOf = async (space, steps, ...args) => {
    space.write('cases/one.case.json', { steps, stopOnFail: false });
    const { results } = await run(space, ['cases', ...args], { env: { WORD: SECRET } });
    const [result] = results.cases;
    expect(JSON.stringify(result).toLowerCase()).not.toContain(SECRET.slice(0, 6));
    const files = readdirSync(space.path('.'), { recursive: true }).filter((file) => file.endsWith('.png'));
    return { result, colours: files.map((file) => coloursIn(space.path(file))) };
  };
  const shown = async () => coloursIn((await rig.tv('screenshot', { timeoutMs: 30_000 })).path);

  test("a case's secret is in no picture, here or with a device of another gateway", async () => {
    const page = `${STYLE}<p class="red">Hello plum-<b>otter</b>-77</p><div id="host"></div>
      <iframe srcdoc="<h2 style='color: #f00; font-size: 40px'>${SECRET}</h2>"></iframe>
      <style>#made::after { content: attr(title) }</style><p id="made" class="red" title="${SECRET}"></p>
      <script>host.attachShadow({ mode: 'open' }).innerHTML = '<b style="color: #f00">${SECRET}</b>'</script>`;
    await rig.openHtml(page);
    expect(await shown()).toEqual({ secret: true, heading: true });
    const check = { expect: { text: '${env.WORD}' } };
    const own = await picturesOf(rig.space, [
      check,
      { expect: { text: 'Absent' }, timeoutMs: 0 },
      { call: 'tv__screenshot', arguments: { path: 'saved.png' } },
      { picture: 'top' },
    ]);
    expect(own.colours.length).toBeGreaterThan(2);
    for (const colours of own.colours) expect(colours).toEqual(MASKED);

    const env = { QUALIEN_MCP_HOME: rig.space.home };
    const front = workspace({ lab: { command: process.execPath, args: [CLI], cwd: rig.space.project, env } });
    const far = await picturesOf(
      front,
      [
        check,
        { expect: { text: 'Absent' }, timeoutMs: 0 },
        { call: 'tv__screenshot', arguments: { path: 'far.png' } },
        { picture: 'top' },
      ],
      '--device',
      'lab/tv',
    );
    expect(far.colours.length).toBeGreaterThan(1);
    for (const colours of [...far.colours, coloursIn(rig.space.path('far.png'))]) expect(colours).toEqual(MASKED);
  });

  test('nor is one that was half typed, in capitals, or onto a canvas', async () => {
    await rig.openHtml(`${STYLE}<input id="f" maxlength="9"><p id="echo" class="red"></p><canvas id="c"></canvas><script>
      f.focus(); f.oninput = () => { echo.textContent = f.value.toUpperCase();
        Object.assign(c.getContext('2d'), { fillStyle: '#f00', font: 'bold 40px sans-serif' }).fillText(f.value, 0, 50); };</script>`);
    const { result, colours } = await picturesOf(rig.space, [{ type: '${env.WORD}' }]);
    expect(result.message).toMatch(/Character 10/);
    for (const one of colours) expect(one).toEqual(MASKED);
  });

  test('nor is one in a picture or a video that the app made or asked for, and its posters stay', async () => {
    const square = (red, green, blue) =>
      PNG.sync.write(Object.assign(new PNG({ width: 1, height: 1 }), { data: Buffer.from([red, green, blue, 255]) }));
    const svg = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 60 20"><text y="15" fill="red">${SECRET}</text></svg>`;
    const inlined = `data:image/png;base64,${square(0, 3, 0).toString('base64')}`;
    const cdn = await serveHttp(rig.space, ({ url }, response) => {
      const [type, body] = /svg/.test(url)
        ? ['svg+xml', svg]
        : ['png', square(/qr/.test(url) * 255, Number(url[1]) || 0, 0)];
      response.setHeader('content-type', `image/${type}`).setHeader('access-control-allow-origin', '*').end(body);
    });
    rig.pages.set('/icons.js', `icon = '${inlined}'`);
    await rig.openHtml(`${STYLE}<style>img, video, p { display: inline-block; width: 140px; height: 90px; margin: 9px }</style>
      <input id="f" type="password" style="color: #000"><br><img src="data:image/png;base64,${square(0, 4, 0).toString('base64')}">
      <script src="/icons.js"></script><script>f.focus(); async function show() {
        const canvas = document.createElement('canvas'), pen = canvas.getContext('2d');
        pen.fillStyle = 'red'; setInterval(() => pen.fillRect(0, 0, 300, 150), 100); pen.fillRect(0, 0, 300, 150);
        const blobs = [await new Promise((go) => canvas.toBlob(go)), await (await fetch('${cdn}/2.png')).blob()];
        const urls = [canvas.toDataURL(), ...blobs.map(URL.createObjectURL), icon, '${cdn}/1.png', '${cdn}/name.svg', '${cdn}/qr?for=' + btoa(f.value)];
        document.body.insertAdjacentHTML('beforeend', urls.map((url) => '<img src="' + url + '">').join('') +
          '<p style="background: url(' + urls[0] + ')"></p><video id="film" muted></video>');
        film.srcObject = canvas.captureStream();
        await Promise.all([film.play(), ...[...document.images].map((one) => one.decode())]);
        await fetch('/login', { method: 'POST', body: 'word=' + f.value });
      }</script>`);
    await rig.tv('launch', { reload: true, waitBoot: false });
    await rig.tv('wait_for', { expression: '!!window.show' });
    await rig.tv('type', { text: SECRET });
    await rig.value('show()');
    const { path } = await rig.tv('screenshot', { timeoutMs: 30_000 });
    expect(coloursIn(path)).toEqual(MASKED);
    const pixels = pixelsOf(path);
    expect([1, 2, 3, 4].filter((green) => pixels.has(0xff000000 + 256 * green))).toEqual([1, 2, 3, 4]);

    expect((await rig.tv('network', { urlPattern: '/login' })).requests[0].postData).toBe('word=REDACTED');
    await rig.value('localStorage.word = f.value; kept = JSON.parse(JSON.stringify([f.value + "!"]))');
    const heap = readFileSync((await rig.tv('heap', { action: 'snapshot' })).path, 'utf8');
    expect([heap.includes(SECRET), JSON.parse(heap).strings.includes('REDACTED!')]).toEqual([false, true]);

    await rig.openHtml(`${STYLE}<canvas id="c"></canvas><script>
      Object.assign(c.getContext('2d'), { fillStyle: '#f00', font: 'bold 40px sans-serif' }).fillText(localStorage.word, 0, 50)</script>`);
    await rig.tv('launch', { reload: true, waitBoot: false });
    await rig.tv('wait_for', { expression: 'window.c' });
    expect(await shown()).toEqual(MASKED);
  });

  test('what tv__type put into a masked field stays hidden when the app reveals it, or moves it', async () => {
    await rig.openHtml(
      `${STYLE}<input id="f" type="password"><p id="boxes" class="red"></p><script>f.focus()</script>`,
    );
    await rig.tv('type', { text: '4719' });
    await rig.value('f.type = "text"; boxes.innerHTML = [...f.value].map((one) => `<span>${one}</span>`).join(" ")');
    expect(await shown()).toEqual(MASKED);
    await rig.value('void boxes.animate({ marginLeft: ["0", "900px"] }, { duration: 3001, iterations: Infinity })');
    expect(await shown()).toEqual({ secret: false, heading: false });
  });
});
