import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { run, verdictsOf } from '../cases/support/cases.ts';
import { startPlaywrightServer } from '../support/browser-servers.ts';
import { describeWith, program } from '../support/programs.ts';
import { serveHttp } from '../support/web.ts';
import { ROOT, workspace } from '../support/workspace.ts';
import { button, commonRoutes, WEB } from './support/site.ts';

const PAGE = `<!doctype html><input aria-label="Name"><input type="file" aria-label="File" onchange="this.files[0].text().then((text) => said.append(text))">
  <button onclick="said.append('Hello ' + document.querySelector('input').value)">Greet</button>
  <button onclick="throw new Error('Boom')">Throw</button><button onclick="fetch('/answer?status=500')">Save</button>
  <a href="/answer?body=content&content-disposition=attachment">Get</a><p id="said"></p>`;
const GREETS = [
  { open: '/' },
  { fill: { label: 'Name' }, value: 'Ada' },
  { click: button('Greet') },
  { expect: { text: 'Hello Ada' } },
];
/** By name, in the order of a run. */
const VERDICTS = {
  'a-greets': [
    [...GREETS, { upload: { label: 'File' }, files: 'up.txt' }, { expect: { text: { $contains: 'uploaded' } } }],
    'passed',
  ],
  'b-text': [[{ open: '/' }, { expect: { text: 'Bye' }, timeoutMs: 100 }], 'failed'],
  'c-throws': [[{ open: '/' }, { click: button('Throw') }], 'failed'],
  'd-500': [[{ open: '/' }, { click: button('Save') }], 'failed'],
};

async function site(onRequest = () => {}) {
  const space = workspace();
  const baseUrl = await serveHttp(space, (request, response) => {
    if (onRequest(request)) return;
    if (request.url !== '/') return commonRoutes(request, response);
    response.writeHead(200, { 'content-type': 'text/html' }).end(PAGE);
  });
  space.configure(WEB, { cases: { baseUrl } });
  return space;
}

async function expectVerdicts(space, args) {
  space.write('cases/up.txt', 'uploaded');
  for (const [name, [steps]] of Object.entries(VERDICTS)) space.write(`cases/${name}.case.json`, { steps });
  const { results, stdout } = await run(space, args);
  expect(verdictsOf(results.cases), stdout).toEqual(Object.values(VERDICTS).map(([, verdict]) => verdict));
  const kept = results.cases[1].steps[1].evidence.filter(({ path }) => path && existsSync(path));
  expect(
    kept.map(({ name }) => name),
    stdout,
  ).toEqual(['trace', 'browser screenshot', 'browser network']);
  return results;
}

describeWith(['chromium', 'iproute2'], 'browsers elsewhere', () => {
  async function serverIn(space) {
    const playwrightCli = join(ROOT, 'node_modules', 'playwright-core', 'cli.js');
    const server = await startPlaywrightServer({ temp: space.temp, chromium: program('chromium'), playwrightCli });
    space.onDispose(server.kill);
    return server;
  }
  const NO_BROWSER_HERE = { QUALIEN_MCP_BROWSER: '/nowhere' };

  test('a Playwright server gives the same verdicts and evidence, and reaches only the app on this machine', async () => {
    const space = await site();
    const { url } = await serverIn(space);
    Object.assign(space.env, NO_BROWSER_HERE);
    await expectVerdicts(space, ['--connect', url]);
    let calls = 0;
    const other = await serveHttp(space, (_request, response) => response.end(String(++calls)));
    const path = space.write('other.case.json', { steps: [{ open: other }] });
    expect([(await run(space, [path, '--connect', url])).code, calls]).toEqual([2, 0]);
  });

  test.each(['kill', 'cutOff'])(
    '%s: the case of a lost server is an error, and the other takes the rest',
    async (how) => {
      const servers = [];
      const space = await site(({ url }) => url === '/fatal' && [servers[0][how]()]);
      servers.push(...(await Promise.all([serverIn(space), serverIn(space)])));
      space.write('cases/a.case.json', { steps: [{ open: '/fatal', timeoutMs: 2000 }] });
      for (const name of 'bc') space.write(`cases/${name}.case.json`, { steps: GREETS });
      const args = servers.flatMap(({ url }) => ['--connect', url]);
      const { code, results, stdout, stderr } = await run(space, [...args, '--workers', '1'], { env: NO_BROWSER_HERE });
      expect([code, verdictsOf(results.cases)], stdout).toEqual([2, ['error', 'passed', 'passed']]);
      for (const said of [results.cases[0].message, stdout]) expect(said).toMatch(/The browser at ws:\S+ was lost/);
      expect(stdout + stderr).not.toContain('/key');

      await servers[1].kill();
      expect(verdictsOf((await run(space, args)).results.cases)).toEqual(['error', 'error', 'error']);
    },
  );

  test('a CDP address does too, and its browser stays open', async () => {
    const space = await site();
    const flags = ['--headless', '--no-sandbox', '--remote-debugging-port=0', `--user-data-dir=${space.temp}/cdp`];
    const browser = spawn(program('chromium'), flags, { env: space.env, stdio: 'ignore' });
    space.onDispose(() => browser.kill() && once(browser, 'exit'));
    const portFile = join(space.temp, 'cdp', 'DevToolsActivePort');
    await expect.poll(() => existsSync(portFile) && readFileSync(portFile, 'utf8')).toContain('\n');
    const address = `http://127.0.0.1:${readFileSync(portFile, 'utf8').split('\n')[0]}`;
    Object.assign(space.env, NO_BROWSER_HERE);
    await expectVerdicts(space, ['--cdp', address]);
    expect((await fetch(`${address}/json/version`)).status).toBe(200);
  });
});

describe('other engines', () => {
  test('an engine that is not installed is an error for each case that needs it', async () => {
    const space = await site();
    space.write('cases/a.case.json', { steps: GREETS });
    space.write('cases/b.case.json', { steps: [{ http: { url: '/' } }] });
    const { code, results } = await run(space, ['--browser', 'webkit']);
    expect([code, results.cases]).toMatchObject([
      2,
      [
        { verdict: 'error', message: expect.stringContaining("Not run: Playwright's webkit is not installed") },
        { verdict: 'passed' },
      ],
    ]);
    expect(results.cases.map(({ browser }) => browser)).toEqual(['webkit', undefined]);
  });
});
