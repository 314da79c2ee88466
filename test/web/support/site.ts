// A table of small pages, each with the case that is run on it. One `run` plays them all.
import { afterAll, beforeAll, expect, test } from 'vitest';
import { run } from '../../cases/support/cases.ts';
import { playwrightTest, suiteIn } from '../../support/playwright-test.ts';
import { describeWith } from '../../support/programs.ts';
import { serveHttp } from '../../support/web.ts';
import { Workspace } from '../../support/workspace.ts';

export const WEB = { web: { enabled: true } };
export const button = (name) => ({ role: 'button', name });
export const later = (ms, code) => `<script>setTimeout(() => { ${code} }, ${ms})</script>`;

/** `/answer?status=…&ms=…&body=…` answers as told, `/echo` tells what it was sent, and `/away` leads to another origin's. */
export function commonRoutes(request, response) {
  const { pathname, searchParams: query } = new URL(request.url, 'http://any');
  const chunks = [];
  if (pathname === '/away')
    return response.writeHead(302, { location: `http://localhost:${request.socket.localPort}/echo` }).end();
  request.on('data', (chunk) => chunks.push(chunk));
  request.on('end', () => {
    const { method, headers } = request;
    const told = Object.fromEntries([...query].filter(([name]) => name.includes('-') || name === 'location'));
    const echo = JSON.stringify({ method, url: request.url, headers, body: String(Buffer.concat(chunks)) });
    const [type, body] = pathname.endsWith('/echo')
      ? ['application/json', echo]
      : ['text/html', query.get('body') ?? 'done'];
    const status = /\/(echo|answer)$/.test(pathname) ? Number(query.get('status') ?? 200) : 404;
    setTimeout(() => response.writeHead(status, { 'content-type': type, ...told }).end(body), Number(query.get('ms')));
  });
}

/**
 * A row is `[title, html, steps, outcome, rest]`. With `html`, the case first opens that page. `outcome` is `passed`,
 * or a pattern for "verdict at step: message, causes", where the opening does not count as a step. The rows whose
 * titles match `exports` are also exported and run; with EXPORT_ALL_ROWS set, all are.
 */
export function playRows(rows, { servers = {}, config = {}, files = {}, workers = 4, env = {}, exports } = {}) {
  const space = new Workspace();
  const played = { space, resultOf: (title) => played.results.cases.find(({ name }) => name === title) };
  afterAll(() => space.dispose());
  beforeAll(async () => {
    played.baseUrl = await serveHttp(space, (request, response) => {
      const html = rows[/^\/page\/(\d+)/.exec(request.url)?.[1]]?.[1];
      if (html === undefined) return commonRoutes(request, response);
      return response.writeHead(200, { 'content-type': 'text/html; charset=utf-8' }).end(`<!doctype html>${html}`);
    });
    space.configure({ ...WEB, ...servers }, { cases: { baseUrl: played.baseUrl, ...config } });
    for (const [path, content] of Object.entries(files)) space.write(path, content);
    for (const [index, [name, html, steps, , rest]] of rows.entries()) {
      const opening = html === undefined ? [] : [{ open: `/page/${index}` }];
      space.write(`cases/${index}.case.json`, { name, steps: [...opening, ...steps], ...rest });
    }
    Object.assign(played, await run(space, ['--workers', String(workers)], { env, timeout: 280_000 }));
  }, 300_000);

  test.each(rows.map(([title, html, , outcome]) => [title, html, outcome]))('%s', (title, html, outcome) => {
    const { verdict, message, failedStep, steps } = played.resultOf(title);
    const place = failedStep ? ` at ${failedStep - (html === undefined ? 0 : 1)}` : '';
    const failed = steps[failedStep - 1];
    const said = [failed?.message ?? message, ...(failed?.cause ?? []).map((cause) => `Cause: ${cause}`)].join('\n');
    const seen = verdict === 'passed' ? verdict : `${verdict}${place}: ${said}`;
    if (outcome === 'passed') expect(seen).toBe(outcome);
    else expect(seen).toMatch(outcome);
    for (const noise of ['\u001b', 'Call log']) expect(seen).not.toContain(noise);
  });
  if (!exports) return played;

  describeWith(['playwright-test', 'chromium'], 'exported', () => {
    test('they keep their verdicts under Playwright Test', { timeout: 900_000 }, async () => {
      // An error is no verdict on the app.
      const chosen = played.results.cases.filter(
        ({ name, verdict }) => verdict !== 'error' && (process.env.EXPORT_ALL_ROWS || exports.test(name)),
      );
      const exported = await space.cli(['export', ...chosen.map(({ file }) => file), '--out', 'suite/tests']);
      expect(exported).toMatchObject({ code: 0 });
      const { tests, output } = await playwrightTest(suiteIn(space.path('suite')), ['--workers', String(workers)], {
        ...space.env,
        ...env,
      });
      const verdicts = (all) => Object.fromEntries(all.map(({ name, verdict }) => [name, verdict]));
      expect(verdicts(tests), output).toEqual(verdicts(chosen));
    });
  });
  return played;
}
