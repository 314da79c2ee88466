// What a failed case keeps, what it hides, and pictures against baselines.
import { cpSync, existsSync, readdirSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { run } from '../cases/support/cases.ts';
import { contentsOf } from '../support/files.ts';
import { describeWith } from '../support/programs.ts';
import { serveHttp } from '../support/web.ts';
import { workspace } from '../support/workspace.ts';
import { button, commonRoutes, WEB } from './support/site.ts';

async function site(page) {
  const space = workspace();
  const baseUrl = await serveHttp(space, (request, response) =>
    request.url === '/'
      ? response.writeHead(200, { 'content-type': 'text/html' }).end(`<!doctype html>${page()}`)
      : commonRoutes(request, response),
  );
  space.configure(WEB, { cases: { baseUrl } });
  return { space, baseUrl };
}

describeWith(['chromium'], 'evidence', () => {
  test('a failed API check keeps what the browser saw, and no secret', async () => {
    const [password, typed, session] = ['p&ss "wört"/77+x', 'plum-orchard-31', 'c0ffee11c0ffee22c0ffee33'];
    const { space, baseUrl } = await site(
      () => `<input type=password aria-label=Password><input type=password aria-label=Again><button onclick="send()">Go</button><p id=out>
        <script>async function send() {
          const [one, two] = [...document.querySelectorAll('input')].map((field) => field.value);
          console.error('login of', one, two);
          await fetch('/echo?pw=' + encodeURIComponent(one), { method: 'POST', body: JSON.stringify({ one, two }),
            headers: { authorization: 'Basic ' + btoa(unescape(encodeURIComponent('ada:' + one))) } });
          out.textContent = 'sent ' + one;
        }</script>`,
    );
    space.write('cases/login.case.json', {
      steps: [
        { http: { url: '/echo', headers: { cookie: 'sid=${env.SESSION}' } } },
        { open: '/' },
        { fill: { label: 'Password' }, value: '${env.PASSWORD}' },
        { fill: { label: 'Again' }, value: typed },
        { click: button('Go') },
        { expect: { text: 'sent' } },
        { http: { url: '/answer?status=409&body=Taken' } },
      ],
    });
    const env = { PASSWORD: password, SESSION: session };
    const { stdout, results } = await run(space, ['--reporter', 'html,junit'], { env });
    const [{ verdict, steps, baseUrl: shown }] = results.cases;
    expect([verdict, shown]).toEqual(['failed', baseUrl]);
    expect(readdirSync(space.temp).filter((name) => name.startsWith('playwright-'))).toEqual([]);
    expect(stdout).toMatch(/answered 409 with .*Taken/);
    expect(steps[6].evidence.flatMap(({ path }) => path?.replace(/.*\./, '') ?? [])).toEqual(['zip', 'png', 'har']);
    expect(steps[6].evidence).toContainEqual({ name: 'browser console', text: expect.stringContaining('login of') });

    const everything = [['stdout', stdout], ...contentsOf(space.path('out')), ...contentsOf(space.home)];
    const trace = everything.filter(([name]) => /\.zip\/.*\.(trace|network)$/.test(name));
    const events = trace.flatMap(([, text]) => text.split('\n').filter(Boolean).map(JSON.parse));
    expect(events.map(({ type }) => type)).toEqual(expect.arrayContaining(['frame-snapshot', 'resource-snapshot']));
    const forms = [password, typed, session].flatMap((secret) => [secret, encodeURIComponent(secret)]);
    forms.push('77+x', Buffer.from(`ada:${password}`).toString('base64'));
    expect(
      everything.flatMap(([name, text]) => forms.filter((form) => text.includes(form)).map((form) => [name, form])),
    ).toEqual([]);
  });

  test('a picture needs an approved baseline, passes over its mask, and fails on a change', {
    timeout: 240_000,
  }, async () => {
    let colour = 'navy';
    const { space } = await site(() => `<h1 style="background:${colour}">Shop</h1><p id=clock>${Math.random()}</p>`);
    space.write('cases/home.case.json', {
      steps: [{ open: '/' }, { picture: 'top', mask: [{ css: '#clock' }], timeoutMs: 300 }],
    });
    const baseline = `cases/baselines/home/top.${process.platform}.png`;
    expect(await run(space, [])).toMatchObject({ code: 2, stdout: expect.stringMatching(/no baseline .* approve/s) });
    expect(existsSync(space.path(baseline))).toBe(false);
    expect(await space.cli(['approve'])).toMatchObject({ code: 0, stdout: `Added ${baseline}\n` });
    expect(await run(space, [])).toMatchObject({ code: 0 });

    colour = 'teal';
    const { code, results } = await run(space, []);
    expect([code, results.cases[0].message]).toEqual([1, expect.stringMatching(/\d+ pixels differ/)]);
    const names = results.cases[0].steps[1].evidence.map(({ name }) => name);
    expect(names).toEqual(expect.arrayContaining(['expected', 'actual', 'difference']));

    // As when the folder comes from CI.
    cpSync(space.path('out'), space.path('fetched'), { recursive: true });
    rmSync(space.path('out'), { recursive: true });
    expect(await space.cli(['approve', 'fetched'])).toMatchObject({ code: 0, stdout: `Replaced ${baseline}\n` });
    expect(await run(space, [])).toMatchObject({ code: 0 });
  });
});
