// Exported cases and the fixture, under the real @playwright/test. steps.test.ts and http.test.ts export their rows too.
import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { run, textIn } from '../cases/support/cases.ts';
import { startPostgres } from '../support/databases.ts';
import { playwrightTest, suiteIn } from '../support/playwright-test.ts';
import { describeWith, program } from '../support/programs.ts';
import { serveHttp } from '../support/web.ts';
import { ROOT, workspace } from '../support/workspace.ts';
import { Rig } from '../tv/support/rig.ts';
import { commonRoutes, WEB } from './support/site.ts';

const ODD = 'It\'s "a" `b` \\ $${c} */ \u2028\n// d';
const verdicts = (all) => Object.fromEntries(all.map(({ name, verdict }) => [name, verdict]));
const echo = (query, match, more) => ({
  http: { url: '/echo', query },
  match: { json: { method: 'GET', ...match } },
  timeoutMs: 0,
  ...more,
});

function expectSoundTypes(space) {
  const compilerOptions = { strict: true, noEmit: true, module: 'nodenext', target: 'es2022', skipLibCheck: true };
  space.write('tsconfig.json', {
    compilerOptions: { ...compilerOptions, types: ['node'], typeRoots: [join(ROOT, 'node_modules', '@types')] },
    include: ['tests'],
  });
  const tsc = join(ROOT, 'node_modules', 'typescript', 'bin', 'tsc');
  const { status, stdout } = spawnSync(process.execPath, [tsc, '-p', space.project], { encoding: 'utf8' });
  expect([status, stdout]).toEqual([0, '']);
}

test('what cannot be exported is an error, and nothing is written or replaced', async () => {
  const space = workspace(WEB, { cases: { baseUrl: 'http://127.0.0.1:1' } });
  const env = { QUALIEN_MCP_BROWSER: '/nowhere' };
  const exported = (...args) => space.cli(['export', '--out', 'tests', ...args], { env });
  space.write('cases/a.case.json', { steps: [{ open: '/' }] });
  space.write('odd/b.case.json', { vars: { it: { css: 'p' } }, steps: [{ open: '/' }, { click: '${vars.it}' }] });
  space.write('odd/c.case.json', { steps: [{ todo: 'Check the total' }] });
  expect(await exported('cases', 'odd')).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(
      /b.case.json:\d+:\d+: step 2: cannot be exported[\s\S]*c.case.json.*still to be written/,
    ),
  });
  expect(existsSync(space.path('tests'))).toBe(false);

  expect([(await exported()).code, (await exported()).code]).toEqual([0, 0]);
  space.write('tests/a.spec.ts', `${textIn(space, 'tests/a.spec.ts')}// Mine\n`);
  expect([(await exported()).code, textIn(space, 'tests/a.spec.ts')]).toEqual([2, expect.stringContaining('Mine')]);
  expect([(await exported('--force')).code, textIn(space, 'tests/a.spec.ts')]).toEqual([
    0,
    expect.not.stringContaining('Mine'),
  ]);
});

describeWith(['playwright-test', 'chromium'], 'exported cases', () => {
  test('data, flows, logins and finally keep their meaning, with nothing of ours installed', {
    timeout: 300_000,
  }, async () => {
    const space = workspace();
    const seen = [];
    const baseUrl = await serveHttp(space, (request, response) => {
      seen.push(request.url);
      commonRoutes(request, response);
    });
    space.configure(WEB, { cases: { baseUrl } });
    space.write('cases/ada.login.json', {
      steps: [{ open: '/answer?set-cookie=session=ada' }, echo({ id: 7 }, {}, { save: 'me' })],
      headers: { 'X-Key': '${env.SHOP_KEY}' },
    });
    space.write('cases/ask.flow.json', {
      params: { what: null },
      steps: [echo({ q: '${params.what}' }, {}, { save: 'class' })],
    });
    space.write('cases/rows.csv', 'n,url\n1,/echo?n=1\n2,/echo?n=3\n');
    const cases = {
      'Logged in': {
        login: 'ada',
        tags: ['smoke'],
        steps: [
          echo({ id: '${login.me.json.url}' }, { headers: { cookie: 'session=ada', 'x-key': '${env.SHOP_KEY}' } }),
          { open: '/answer?body=First' },
          { open: '/echo', newTab: true },
          { expect: { text: 'session=ada' } },
          { closeTab: true },
          { expect: { text: 'First' } },
        ],
      },
      [ODD]: {
        description: ODD,
        vars: { 'a-b': `${ODD}\${unique}`, more: '${vars.a-b}!' },
        steps: [
          { flow: 'ask', with: { what: '${vars.more}' }, name: ODD },
          { open: '${class.json.url}', name: ODD },
          { eval: 'new URL(location).searchParams.get(`q`)', match: { value: '${vars.a-b}!' } },
        ],
      },
      Rows: { rows: 'rows.csv', steps: [echo({ n: '${row.n}' }, { url: '${row.url}' })] },
      'A missing value': {
        steps: [echo({}, {}, { save: 'page' }), echo({}, { url: '${page.json.nothing}' })],
        ifFailed: [echo({ at: 'undo' }, { url: 'other' }), echo({ at: 'never' }, {})],
      },
      'Goes on': {
        stopOnFail: false,
        steps: [echo({}, { url: 'other' }), echo({ at: 'second' }, {})],
        ifFailed: [echo({ at: 'soft' }, {})],
        finally: [echo({}, { url: 'other' }), echo({ at: 'last' }, {})],
      },
      'Fails in finally': {
        steps: [{ sleep: 0 }],
        ifFailed: [echo({ at: 'never' }, {})],
        finally: [echo({}, { url: 'other' })],
      },
      'Types a secret': {
        steps: [
          { open: '/answer?content-type=text/html&body=<input id=a type=password><input id=b><p>Sign in' },
          { fill: { css: '#a' }, value: '${env.SHOP_KEY}' },
          { type: { css: '#b' }, value: '${env.SHOP_KEY}' },
          { expect: { text: 'Welcome' }, timeoutMs: 100 },
        ],
      },
      'Finds no row': {
        steps: [{ open: '/echo' }, { expect: { target: { role: 'row', hasText: '5 (a/b) Teas' } }, timeoutMs: 100 }],
      },
    };
    for (const [index, [name, content]] of Object.entries(cases).entries())
      space.write(`cases/${index % 2 ? 'deep/' : ''}${index}.case.json`, { name, ...content });
    const env = { SHOP_KEY: 'made-up-key-1234' };
    const { results, stdout } = await run(space, [], { env });
    expect(results.totals, stdout).toMatchObject({ passed: 3, failed: 6, error: 0 });

    const expectCleanUp = () => {
      expect(seen).toEqual(expect.arrayContaining(['second', 'soft', 'undo', 'last'].map((at) => `/echo?at=${at}`)));
      expect(seen).not.toContain('/echo?at=never');
    };
    expectCleanUp();

    seen.length = 0;
    expect(await space.cli(['export', '--out', 'tests'], { env })).toMatchObject({ code: 0 });
    const written = readdirSync(space.path('tests'), { recursive: true }).filter((name) => /\.[jt]s$/.test(name));
    for (const name of written) expect(textIn(space, `tests/${name}`)).not.toMatch(/from ['"]qualien|made-up-key/);
    const suite = suiteIn(space.project, { type: 'module' });
    // The HTML report lists every step by its title.
    space.write(
      'steps.js',
      'export default class { onStepEnd(_test, _result, step) { console.log(step.title, step.params) } }',
    );
    const args = ['--workers', '2', '--reporter', 'list,json,./steps.js'];
    const { tests, output } = await playwrightTest(suite, args, { ...space.env, ...env });
    const contexts = readdirSync(space.path('test-results'), { recursive: true })
      .filter((name) => name.endsWith('error-context.md'))
      .map((name) => textIn(space, `test-results/${name}`));
    expect(output + contexts.join()).not.toContain(env.SHOP_KEY);
    expect(contexts.join()).toMatch(/textbox.*REDACTED[\s\S]*Sign in/);
    const rowless = results.cases.map((one) => ({ ...one, name: one.name.replace(/(row \d):.*\)/, '$1)') }));
    expect(verdicts(tests), output).toEqual(verdicts(rowless));
    expectCleanUp();
    expect(output).toMatch(/> +\d+ \| +await app\.http/);
    expect(output).toContain("Expected getByRole('row').filter({ hasText: '5 (a/b) Teas' })");
    expectSoundTypes(space);
  });
});

describeWith(['playwright-test', 'chromium', 'postgres'], 'the fixture', () => {
  test('checks a row, compares an API with the database and drives a TV, behind the guards', {
    timeout: 300_000,
  }, async () => {
    const rig = await new Rig().serve();
    const { space } = rig;
    const database = await startPostgres(program('postgres'));
    space.onDispose(() => database.dispose());
    try {
      await database.admin("create table orders as select 9007199254740993::bigint id, 'paid' state");
      const baseURL = await serveHttp(space, commonRoutes);
      space.configure({ postgres: {}, tv: { devices: [rig.pc()] } });
      space.write(
        'tests/mine.spec.ts',
        `import { expect, test } from 'qualien-mcp/playwright';
        const sql = 'select * from orders';
        const order = (id: string, state: string) => '/answer?body={"data":[{"id":' + id + ',"state":"' + state + '"}]}';
        test('agrees', async ({ qualien, request }) => {
          const found = await qualien.call('postgres__query', { sql }, { match: { rows: [{ state: 'paid' }] } });
          await expect(request.get(order('9007199254740993', 'paid'))).toMatchDb(found, { path: 'data' });
          await expect(request.get(order('9007199254740992', 'paid'))).not.toMatchDb(found, { path: 'data' });
        });
        test('differs', async ({ qualien, request }) => {
          const response = await request.get(order('9007199254740993', 'open'));
          await expect(response).toMatchDb(qualien.call('postgres__query', { sql }), { path: 'data' });
        });
        test('is refused', ({ qualien }) => qualien.call('postgres__query', { sql: 'delete from orders' }));
        test('takes the values of JavaScript, and refuses what would check nothing', async ({ qualien, baseURL }) => {
          const [at, id] = [new Date(0), 9007199254740993n];
          const ask = (match: unknown) =>
            qualien.call('postgres__query', { sql: 'select *, $1::timestamptz at from orders where id = $2', params: [at, id] }, { match });
          await expect({ id, at, state: 'paid' }).toMatchDb(ask({ rows: [{ id, at, state: /^PAID/i }] }));
          await expect(fetch(baseURL + order(String(id), 'paid'))).toMatchDb([{ id }], { path: 'data' });
          await expect(ask({ rows: [{ state: { $not: /paid/ } }] })).rejects.toThrow('found "paid"');
          await expect(ask({ rows: { $not: expect.anything() } })).rejects.toThrow('JSON cannot hold');
          await expect(ask(undefined)).rejects.toThrow('would check nothing');
          await expect(expect([]).not.toMatchDb([])).rejects.toThrow('Neither side has a row');
        });
        test('forgets await', ({ qualien }) => void qualien.call('postgres__query', { sql }, { match: { rows: [] } }).catch(() => {}));
        test('waits in vain', async ({ qualien }) => {
          await qualien.step({ launch: { relaunch: true } });
          await qualien.call('tv__wait_for', { sceneName: 'player', timeoutMs: 200 });
        });`,
      );
      space.write('cases/tv.case.json', {
        name: 'A TV and a row',
        steps: [
          { launch: { relaunch: true } },
          { press: 'RIGHT' },
          { call: 'postgres__query', arguments: { sql: 'select id from orders' }, save: 'it' },
          {
            call: 'postgres__query',
            arguments: { sql: 'select state from orders where id = $1', params: ['${it.rows[0].id}'] },
            match: { rows: [{ state: 'paid' }] },
          },
        ],
      });
      space.write('cases/with-secret.case.json', {
        vars: { word: '${env.SHOP_WORD}' },
        steps: [
          {
            call: 'postgres__query',
            arguments: { sql: 'select $1::text a', params: ['${vars.word}'] },
            match: { rows: [] },
          },
        ],
      });
      const env = { DATABASE_URL: database.url, SHOP_WORD: 'Zq8made7up' };
      expect(await space.cli(['export', '--out', 'tests'], { env })).toMatchObject({ code: 0 });
      const suite = suiteIn(space.project, { withOurs: true, use: { baseURL } });
      const { tests, output } = await playwrightTest(suite, ['--timeout', '90000'], { ...space.env, ...env });
      expect(tests, output).toMatchObject([
        { name: 'agrees', verdict: 'passed' },
        { verdict: 'failed', message: expect.stringMatching(/Field +API +Database\n\S+state +"open" +"paid"/) },
        { verdict: 'failed', message: expect.stringContaining('readOnly') },
        { verdict: 'passed' },
        { verdict: 'failed', message: expect.stringContaining('Put "await"') },
        {
          message: expect.stringMatching(/sceneName "player"[\s\S]*> \d+ \|.*tv__wait_for/),
          attachments: expect.arrayContaining(['screenshot']),
        },
        { name: 'A TV and a row', verdict: 'passed' },
        { verdict: 'failed', message: expect.stringContaining('REDACTED') },
      ]);
      expect(output).not.toContain(env.SHOP_WORD);
      expect(space.audit()).toContainEqual(expect.objectContaining({ outcome: 'refused', via: 'playwright' }));
      expectSoundTypes(space);
    } finally {
      await space.dispose();
    }
  });
});
