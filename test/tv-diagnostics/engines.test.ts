// The planted bugs of the example app, named on every real engine.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { transformSync } from 'esbuild';
import { expect, test } from 'vitest';
import { describeWith } from '../support/programs.ts';
import { ROOT } from '../support/workspace.ts';
import { sharedRig } from '../tv/support/rig.ts';
import { validEntries } from './support/har.ts';
import { COOKIE, openApi, runInShell, TOKEN } from './support/traffic.ts';

const SOURCE = readFileSync(join(ROOT, 'examples', 'tv-app', 'public', 'app.js'), 'utf8');
const EVENTS = { urlPattern: '/events', method: 'POST' };
const AWKWARD = `@it's "quoted"\n$(touch ran) \`touch ran\` $HOME \\n %s ! é€“日本😀\n\n`;

const ENGINES = {
  chromium: { hasMetrics: true, showsCookies: true },
  'chromium-69': { hasMetrics: true, showsCookies: true },
  'chromium-56': {},
  'webkit-538': { lacksHeap: true },
};

for (const [engine, { hasMetrics, showsCookies, lacksHeap }] of Object.entries(ENGINES)) {
  describeWith([engine, 'curl'], engine, () => {
    const rig = sharedRig(async (own) => [engine === 'chromium' ? own.pc() : await own.cdp(engine)]);

    test('names the request that is sent twice, and the field that its body lacks', async () => {
      await rig.openLantern('?bug=double-event,no-film-id');
      await rig.tv('network', { action: 'mark' });
      await rig.tv('press', { key: 'ENTER' });
      expect((await rig.tv('wait_for', { request: { ...EVENTS, statusMax: 299, count: { min: 2 } } })).ok).toBe(true);

      const once = await rig.tv('wait_for', { request: { ...EVENTS, count: { min: 1, max: 1 }, timeoutMs: 50 } });
      expect(once).toMatchObject({ ok: false, since: 'mark', actual: { count: 2 } });
      const field = await rig.tv('wait_for', { request: { ...EVENTS, bodyContains: 'filmId', timeoutMs: 50 } });
      const sent = { method: 'POST', url: `${rig.origin}/events`, status: 201, postData: '{"event":"play"}' };
      expect(field).toMatchObject({ ok: false, actual: { count: 0, nearMisses: [sent, sent] } });
      const { requests } = await rig.tv('network', { urlPattern: '/api/films', limit: 1 });
      const { body } = await rig.tv('network', { action: 'body', requestId: requests[0].requestId });
      expect(JSON.parse(body)[0].title).toBe('Paper Moons');
    });

    test("no worker's request and no WebSocket is taken for absent", async () => {
      const ask =
        'var x = new XMLHttpRequest(); x.open("GET", "/from-worker"); x.onloadend = function () { DONE }; x.send();';
      rig.pages.set('/from-worker', 'Heard');
      rig.pages.set('/worker.js', ask.replace('DONE', 'postMessage(1)'));
      rig.pages.set(
        '/outer.js',
        'if (self.Worker) new Worker("/worker.js").onmessage = function () { postMessage(1) }; else postMessage(0)',
      );
      rig.pages.set('/shared.js', `onconnect = function (e) { ${ask.replace('DONE', 'e.ports[0].postMessage(1)')} }`);
      await rig.openHtml('<p>Page</p>');
      const isAbsent = () =>
        rig.tv('wait_for', { request: { urlPattern: '/from-worker', absent: true, timeoutMs: 50 } });
      for (const start of ['Worker("/worker.js")', 'Worker("/outer.js")', 'SharedWorker("/shared.js")']) {
        if (!(await rig.value(`'${start.split('(')[0]}' in window`))) continue;
        await rig.tv('network', { action: 'mark' });
        await rig.value(`sent = null; w = new ${start}; (w.port || w).onmessage = function (e) { sent = e.data }; 0`);
        expect((await rig.tv('wait_for', { expression: 'sent !== null' })).ok, start).toBe(true);
        expect((await isAbsent()).ok, start).toBe((await rig.value('sent')) === 0);
        if (start === 'Worker("/worker.js")' && engine === 'chromium') {
          const [{ requestId }] = (await rig.tv('network', { urlPattern: '/from-worker' })).requests;
          await expect.poll(async () => (await rig.tv('network', { action: 'body', requestId })).body).toBe('Heard');
        }
        // Once it runs and is heard, silence counts again.
        await rig.tv('network', { action: 'mark' });
        expect((await isAbsent()).ok, start).toBe(true);
      }
      await rig.value('new WebSocket("ws://" + location.host + "/from-worker"); 0');
      expect((await rig.tv('wait_for', { request: { urlPattern: '/from-worker' } })).ok).toBe(true);
      expect((await isAbsent()).ok).toBe(false);
    });

    test('names the hot function of a minified build', async () => {
      const { code, map } = transformSync(SOURCE, {
        minify: true,
        sourcemap: true,
        target: 'es5',
        sourcefile: 'src/app.js',
      });
      expect(code).not.toContain('layOutEveryCardAgain');
      rig.pages.set('/app.js', code);
      await rig.openLantern('?bug=jank').finally(() => rig.pages.delete('/app.js'));
      await rig.tv('profile', { action: 'start' });
      expect(await rig.failure('heap', { action: 'snapshot' })).toMatch(/Stop the profile first/);
      await rig.tv('press', { key: 'RIGHT', repeat: 4, intervalMs: 50 });
      const { path, summary, frames, metrics, warning } = await rig.tv('profile', {
        action: 'stop',
        sourceMap: rig.space.write('app.js.map', map),
      });

      const line = SOURCE.split('\n').findIndex((text) => text.includes('function layOutEveryCardAgain')) + 1;
      const hottest = summary.topFunctions.find(({ url }) => url);
      expect(hottest).toMatchObject({ name: 'layOutEveryCardAgain', url: 'src/app.js', line });
      expect(hottest.totalMs).toBeGreaterThan(240);
      expect(summary.topFiles.map(({ url }) => url)).toContain('src/app.js');
      expect(summary.topFunctions.filter(({ name, url }) => name === '(idle)' || /qualien/.test(url))).toEqual([]);
      expect(frames.longFrames).toBeGreaterThan(0);
      expect(frames.longestFrameMs).toBeGreaterThanOrEqual(115);
      expect(metrics.diff.Nodes).toBe(metrics.after.Nodes - metrics.before.Nodes);
      expect('JSHeapUsedSize' in metrics.after).toBe(hasMetrics === true);
      expect(/no heap figure/.test(warning)).toBe(!hasMetrics);
      const { nodes, samples, timeDeltas } = JSON.parse(readFileSync(path, 'utf8'));
      expect(timeDeltas).toHaveLength(samples.length);
      const sampled = samples.map((id) => nodes.find((node) => node.id === id).callFrame.functionName);
      expect(sampled).toContain('layOutEveryCardAgain');
    });

    test.runIf(lacksHeap)('warns that it has no heap snapshots, and leaves no file', async () => {
      const answer = await rig.tv('heap', { action: 'snapshot', path: 'heaps/none.heapsnapshot' });
      expect(answer).toEqual({ ok: false, warning: expect.stringContaining('no heap snapshots') });
      expect(readdirSync(rig.space.path('heaps'))).toEqual([]);
    });

    test.skipIf(lacksHeap)('names the leaking constructor, what holds it, and its detached nodes', async () => {
      await rig.openLantern('?bug=leak,stall');
      const before = (await rig.tv('heap', { action: 'snapshot' })).path;
      for (const key of ['ENTER', 'BACK', 'ENTER', 'BACK', 'ENTER', 'BACK']) await rig.tv('press', { key });
      const { path, summary } = await rig.tv('heap', { action: 'snapshot' });
      expect(summary.totalNodes).toBe(JSON.parse(readFileSync(path, 'utf8')).snapshot.node_count);

      const diff = await rig.tv('heap', { action: 'diff', before, after: path });
      expect(diff.topNewObjects).toContainEqual({ name: 'LeakedPlayer', deltaCount: 3 });
      expect(diff.delta.detachedCount).toBeGreaterThanOrEqual(3);
      const { groups } = await rig.tv('heap', { action: 'retainers', path, className: 'LeakedPlayer' });
      expect(groups).toMatchObject([{ count: 3, heldBy: 'closure variable leaked' }]);
      expect(groups[0].path.slice(-2)).toEqual(['leaked → Array', '[] → LeakedPlayer']);
      expect(groups[0].detachedCount).toBeGreaterThanOrEqual(3);
      const detached = await rig.tv('heap', { action: 'retainers', path, className: 'Detached' });
      expect(detached.groups.map(({ heldBy }) => heldBy)).toContain('LeakedPlayer.element');
    });

    test('curl delivers the same bytes through a real shell, and the HAR is valid and free of secrets', async () => {
      const api = await openApi(rig);
      const headers = { Authorization: `Bearer ${TOKEN}`, 'X-Note': "it's $(touch ran)", 'Content-Type': 'text/plain' };
      const bodies = [
        [JSON.stringify(AWKWARD), headers],
        [JSON.stringify(`-${AWKWARD}\r\n\t\x001`), headers],
        ['new Uint8Array([0, 255, 128, 10, 39, 37, 92])', { 'Content-Type': 'application/octet-stream' }],
      ];
      for (const [index, [body, sentHeaders]] of bodies.entries()) {
        const { requestId } = await api.send('POST', `/in?a[]=${index}&b={c}`, body, sentHeaders);
        const original = api.received.at(-1);
        const { command, warning } = await rig.tv('network', { action: 'curl', requestId, raw: true });
        for (const shell of ['sh', 'bash']) {
          api.received.length = 0;
          await runInShell(rig.space, shell, command);
          expect(api.received).toMatchObject([{ method: 'POST', body: original.body }]);
          expect(decodeURI(api.received[0].url)).toBe(decodeURI(original.url));
          for (const name of ['authorization', 'x-note', 'content-type', ...(showsCookies ? ['cookie'] : [])])
            expect(api.received[0].headers[name]).toBe(original.headers[name]);
        }
        expect(/before it adds cookies/.test(warning)).toBe(!showsCookies);
        const safe = await rig.tv('network', { action: 'curl', requestId });
        expect(safe.command).not.toMatch(new RegExp(`${TOKEN}|${COOKIE}`));
      }
      expect(existsSync(rig.space.path('ran'))).toBe(false);

      await api.send('GET', '/hop/2');
      const har = await rig.tv('network', { action: 'har' });
      const entries = validEntries(har.path);
      expect(entries).toHaveLength(har.entries);
      expect(entries.find(({ request }) => request.url.includes('/in?')).request.postData.text).toBe(AWKWARD);
      const raw = await rig.tv('network', { action: 'har', raw: true });
      validEntries(raw.path);
      for (const secret of [TOKEN, COOKIE]) {
        expect(readFileSync(har.path, 'utf8')).not.toContain(secret);
        expect(readFileSync(raw.path, 'utf8')).toContain(secret);
      }
    });
  });
}
