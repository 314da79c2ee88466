import { expect, test } from 'vitest';
import { serveHttp } from '../../support/web.ts';
import { coversFrom, coverWith, FILES } from './covers.ts';

/** `text` holds for what is shown, `textGone` for what is hidden, and neither for the rest. */
export async function sightOf(rig, text) {
  const looks = await Promise.all(
    [{ text }, { textGone: text }].map((one) => rig.tv('wait_for', { ...one, timeoutMs: 0 })),
  );
  return ['shown', 'hidden'].filter((_name, at) => looks[at].ok).join() || 'unsure';
}

export function testCovers(rig, engine) {
  test('text shows only where no picture of any kind hides it', { timeout: 180_000 }, async () => {
    const cdn = await serveHttp(rig.space, ({ url }, response) => {
      const type = url.replace(/.*\./, 'image/').replace('svg', 'svg+xml');
      if (FILES[url]) response.setHeader('content-type', type).end(FILES[url]);
      else response.writeHead(404).end();
    });
    await rig.openHtml('<p style="position:absolute;left:30px;top:30px;margin:0">Films</p><div id="over"></div>');
    for (const [html, answer, older] of coversFrom(cdn)) {
      await rig.tv('wait_for', { expression: coverWith(html), intervalMs: 20 });
      const wanted = older?.[engine] ?? answer;
      // A background tells nobody that it has loaded.
      if (html.includes('url(http')) await expect.poll(() => sightOf(rig, 'Films'), { message: html }).toBe(wanted);
      else expect.soft(await sightOf(rig, 'Films'), html).toBe(wanted);
    }
  });
}

export function testFrames(rig, engine) {
  test('text in a frame of any origin, in a field or in generated content is as a viewer sees it', async () => {
    const [pages, held] = [{}, []];
    const other = await serveHttp(rig.space, ({ url }, response) => {
      if (pages[url]) response.setHeader('content-type', 'text/html').end(`<!doctype html>${pages[url]}`);
      else if (url === '/hang') held.push(response);
      else response.destroy();
    });
    // Another site, which today's Chromium gives a process of its own.
    const far = other.replace('127.0.0.1', 'localhost');
    const frame = (src, style = '') =>
      `<iframe src="${src}" scrolling="no" style="width:220px;height:130px;${style}"></iframe>`;
    const at = (top) => `style="position:absolute;left:0;top:${top}px;margin:0"`;
    Object.assign(pages, {
      '/near': `Near<p style="display:none">Undrawn</p><p ${at(900)}>Below</p>`,
      '/far': `Distant${frame(`${other}/inner`, 'height:40px')}`,
      '/inner': 'Nested',
      '/half': `<p ${at(0)}>Lidded</p><p ${at(50)}>Open</p><p ${at(110)}>Cropped</p>`,
      '/later': `Rotated<script>onmessage = function () { var x = new XMLHttpRequest(); x.open('GET', '/hang', false); x.send(); }</script>`,
    });
    await rig.openHtml(`<style>#price:after { content: "99" } #price:before { content: attr(title) }</style>
      ${frame(`${other}/near`)}${frame(`${far}/far`)}${frame(`${far}/later`, 'width:1px;height:1px')}
      ${frame(`${far}/later`, 'visibility:hidden')}${frame(`${far}/refused`)}
      <div style="position:relative;height:90px;overflow:hidden">${frame(`${far}/half`)}
        <div style="position:absolute;top:0;width:300px;height:40px;background:#000"></div></div>
      <input value="Valued" placeholder="Replaced"><input placeholder="Hinted"><input type="button" value="Pushed">
      <input type="password" value="Masked"><input value="Dotted" style="-webkit-text-security:disc">
      <input type="hidden" value="Kept"><input type="checkbox" value="Ticked"><textarea id="area">Stale</textarea>
      <select><option>Unchosen</option><option selected>Picked</option></select><p id="price" title="Only">4.</p>
      <script>document.getElementById('area').value = 'Edited'</script>`);
    const sights = {
      text: 'Near Distant Nested Open Valued Hinted Pushed Edited Picked Only4.99',
      textGone: 'Undrawn Below Lidded Cropped Rotated Replaced Masked Dotted Kept Ticked Stale Unchosen',
    };
    for (const [condition, texts] of Object.entries(sights))
      for (const text of texts.split(' '))
        expect.soft((await rig.tv('wait_for', { [condition]: text, timeoutMs: 0 })).actual, text).toBeUndefined();
    for (const text of ['Nested', 'Valued']) expect.soft(await sightOf(rig, text), text).toBe('shown');
    for (const [index, origin, gone] of [
      [0, far, 'Near'],
      [1, far, 'Nested'],
    ]) {
      await rig.value(`document.querySelectorAll('iframe')[${index}].src = '${origin}/later'`);
      await expect.poll(() => sightOf(rig, gone)).toBe('hidden');
      await expect.poll(() => sightOf(rig, 'Rotated')).toBe('shown');
    }
    if (await rig.value('!!Element.prototype.attachShadow')) {
      await rig.value(`document.body.insertBefore(document.createElement('div'), document.body.firstChild)
        .attachShadow({ mode: 'closed' }).innerHTML = '<p>Sealed <b>42</b></p><p style="display:none">Folded</p>'`);
      for (const [text, sight] of Object.entries({ 'sealed 42': 'unsure', 'Sealed 43': 'hidden', Folded: 'hidden' }))
        expect.soft(await sightOf(rig, text), text).toBe(sight);
    }
    // On an old engine, the page would hang with its frame.
    if (engine) return;
    await rig.value('frames[1].postMessage(0, "*")');
    await expect.poll(() => held.length).toBe(1);
    const { actual } = await rig.tv('wait_for', { textGone: 'Absent', timeoutMs: 0 });
    held[0].end();
    expect(actual.cause).toMatch(/frame shows whose text cannot be read.*did not answer/);
  });
}
