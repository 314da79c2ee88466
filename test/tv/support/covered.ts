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
