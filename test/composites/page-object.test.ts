import { execFile } from 'node:child_process';
import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { build } from 'esbuild';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { connect } from '../support/clients.ts';
import { descendantsOf, stillAlive } from '../support/processes.ts';
import { describeWith, program } from '../support/programs.ts';
import { serveHttp } from '../support/web.ts';
import { ROOT, Workspace } from '../support/workspace.ts';

const TOOL = 'qe__page_object_from_url';
const PAGES = join(ROOT, 'test', 'data', 'pages');
const ACCOUNT = 'account?tab=1&access_token=abcd1234';
const WITH_DATA = `<a href="/a/replies">2 Replies</a> <a href="https://shop.example.test/orders/4711">ORD-4711</a>
  <button>Pay $42.00</button><button>Use OAuth2</button><button>Buy now</button><p><button>7</button><button>8</button><button>9</button></p>
  <label>Address line 1 <input></label><label><input type="checkbox"> Red (12)</label>`;
const SLOW = { timeout: 180_000 };

describeWith(['chromium', 'component-library', 'playwright-test'], TOOL, () => {
  const space = new Workspace();
  const made = {};
  const notices = [];
  let [gateway, origin, bundle, stalled] = [];

  function serve({ url, headers }, response) {
    const html = (text) => response.setHeader('content-type', 'text/html; charset=utf-8').end(text);
    const rows = Array.from(
      { length: 300 },
      (_, id) => `<tr><td>Order ${id}<td><button>${id === 150 ? 'Undo' : 'Ship'}</button>`,
    );
    if (url === '/components.js') response.end(bundle);
    else if (url === '/components')
      html('<meta charset="utf-8"><title>Orders</title><div id="root"></div><script src="/components.js"></script>');
    else if (url === '/stall') stalled++;
    else if (url.startsWith('/account') && headers.cookie !== 'session=open-sesame') response.writeHead(403).end('No');
    else if (url.startsWith('/account'))
      html(`<h1>Account</h1><table><tr><th>Order<th>${rows.join('')}</table>${WITH_DATA}`);
    else if (url.endsWith('.html')) html(readFileSync(join(PAGES, url)));
    else response.writeHead(404).end('No');
  }

  async function node(script, ...args) {
    const running = promisify(execFile)(process.execPath, [script, ...args], {
      cwd: space.project,
      env: { ...space.env, ORIGIN: origin },
    });
    return (await running.catch(({ stdout, stderr }) => Promise.reject(new Error(stdout + stderr)))).stdout;
  }

  beforeAll(async () => {
    const options = {
      bundle: true,
      write: false,
      minify: true,
      jsx: 'automatic',
      // Ours is for Preact.
      tsconfigRaw: {},
      nodePaths: [program('component-library')],
    };
    bundle = (await build({ entryPoints: [join(PAGES, 'components.jsx')], ...options })).outputFiles[0].text;
    origin = await serveHttp(space, serve);
    space.configure({});
    symlinkSync(program('playwright-test'), space.path('node_modules'));
    gateway = await connect(space);
    space.write('settings.mjs', 'mine');
    space.write('labels.py', 'mine');
    const cookie = { name: 'session', value: 'open-sesame', domain: '127.0.0.1', path: '/', expires: -1 };
    space.write('state.json', `\ufeff${JSON.stringify({ cookies: [cookie], origins: [] })}`);
    const typed = (name, page = `${name}.html`) => [name, page, { path: `pages/${name}.ts` }];
    const waiting = [
      ['settings', 'settings.html', { className: 'Settings', path: 'settings.mjs' }],
      ['account', ACCOUNT, { storageState: 'state.json' }],
      typed('components', 'components'),
      ...['login', 'table', 'frames', 'labels', 'legacy', 'menus'].map((name) => typed(name)),
      ['python', 'labels.html', { className: 'Labels', path: 'labels.py', overwrite: true }],
    ];
    const generate = async () => {
      while (waiting.length > 0) {
        const [name, page, args] = waiting.shift();
        const onprogress = ({ message }) => name === 'account' && notices.push(message);
        made[name] = await gateway.json(TOOL, { url: `${origin}/${page}`, ...args }, { ...SLOW, onprogress });
      }
    };
    // Much of a call is waiting for the page to come to rest.
    await Promise.all([generate(), generate(), generate()]);
  }, 400_000);
  afterAll(() => space.dispose());

  test(
    'the code passes strict tsc, and real Playwright tests that use it act on the right elements',
    SLOW,
    async () => {
      const use = { baseURL: origin, launchOptions: { executablePath: program('chromium') } };
      space.write(
        'playwright.config.mjs',
        `export default ${JSON.stringify({ use, workers: 1, reporter: 'line', timeout: 90_000 })};`,
      );
      for (const spec of ['pages.spec.ts', 'settings.spec.mjs']) space.write(spec, readFileSync(join(PAGES, spec)));
      space.write('pages/settings.mjs', made.settings.code);
      const strict = [
        '--strict',
        '--noEmit',
        '--noUnusedLocals',
        '--skipLibCheck',
        '--target',
        'es2022',
        '--module',
        'preserve',
      ];
      const [, report] = await Promise.all([
        node(join(ROOT, 'node_modules', 'typescript', 'bin', 'tsc'), ...strict, 'pages.spec.ts'),
        node(space.path('node_modules/@playwright/test/cli.js'), 'test'),
      ]);
      expect(report).toContain('8 passed');
    },
  );

  test('what has no lasting locator is reported, and a typed password is nowhere', () => {
    expect(made.login.unstable.map(({ element }) => element)).toEqual(Array(3).fill('button with no name'));
    expect(JSON.stringify(made.login)).not.toContain('hunter2');
    for (const { code } of Object.values(made)) expect(code).not.toMatch(/\.nth\(|\.first\(|:r\d|qualien/);
    for (const name of ['table', 'frames', 'components', 'labels', 'settings']) expect(made[name].unstable).toEqual([]);
  });

  test('a row is not keyed by a time, and a field is not submitted by a button that deletes', () => {
    expect(made.settings.code).toContain('jobsRow(owner)');
    expect(made.settings).toMatchObject({ forms: ['saveChanges', '送信'], warnings: [] });
  });

  test('a session id and a read-only field stay out of the code, and what a dialog hides is told', () => {
    expect(made.legacy.code).not.toMatch(/jsessionid|values\.branch/);
    expect(made.legacy.warnings).toContainEqual(expect.stringContaining('An open dialog'));
  });

  test('Python compiles, and a file is replaced only when asked', async () => {
    expect(made.settings).toMatchObject({
      language: 'js',
      written: false,
      conflict: expect.stringContaining('overwrite'),
    });
    expect(readFileSync(space.path('settings.mjs'), 'utf8')).toBe('mine');
    const { code } = made.python;
    expect(readFileSync(space.path('labels.py'), 'utf8')).toBe(code);
    expect(code).toContain('self.größe_ändern_button = page.get_by_role("button", name="Größe ändern", exact=True)');
    await promisify(execFile)('python3', ['-m', 'py_compile', space.path('labels.py')]);
  });

  test('storageState opens a page behind a login, and a long table is sampled with its odd row', SLOW, async () => {
    expect(made.account.lists).toEqual([{ name: 'accountRow', items: 300, checked: 25 }]);
    expect(made.account.code).toContain('accountUndoButton(order: string)');
    expect(made.account.code).toContain("goto(url = '/account?tab=1')");
    expect(notices).toContain('Checking locators');
    expect(await gateway.failure(TOOL, { url: `${origin}/${ACCOUNT}` }, SLOW)).toMatch(/HTTP 403.*storageState/);
  });

  test("counts, prices and ids stay out of locators, and an author's numbers stay in", () => {
    const names = [...made.account.code.matchAll(/= page.getByRole\('\w+', \{ name: (.*?)(?:, exact: true)? \}\);/g)];
    expect(names.map(([, name]) => name)).toEqual([
      ...["'Account'", String.raw`/^\d\S* Repl/`, "'Pay'", "'Use OAuth2'", "'Buy now'", "'7'", "'8'", "'9'"],
      ...["'Address line 1'", String.raw`/^Red\W*(\d\S*)?$/`],
    ]);
    expect(made.account.unstable).toEqual([{ element: 'link "ORD-4711"', reason: expect.stringContaining('is data') }]);
  });

  test('bad input is refused before a browser starts', async () => {
    const url = `${origin}/login.html`;
    expect(await gateway.failure(TOOL, { url: `file://${space.path('page.html')}` })).toContain('over HTTP');
    expect(await gateway.failure(TOOL, { url, className: 'A {}' })).toContain('cannot name a class');
    expect(await gateway.failure(TOOL, { url, storageState: 'none.json' })).toContain('does not exist');
    expect(await gateway.failure(TOOL, { url, path: 'qualien-mcp.config.json' })).toContain('own files guard');
  });

  test.each(['a cancellation', 'a SIGKILL of the gateway'])('no browser outlives %s', SLOW, async (how) => {
    const controller = new AbortController();
    stalled = 0;
    const call = gateway.call(TOOL, { url: `${origin}/stall` }, { signal: controller.signal }).catch(() => {});
    await expect.poll(() => stalled, { timeout: 60_000 }).toBe(1);
    const browser = descendantsOf(gateway.pid).filter(({ command }) => command.includes('qualien-page-'));
    expect(browser.length).toBeGreaterThan(0);
    if (how === 'a cancellation') controller.abort();
    else process.kill(gateway.pid, 'SIGKILL');
    await call;
    await expect.poll(() => stillAlive(browser.map(({ pid }) => pid))).toEqual([]);
  });
});
