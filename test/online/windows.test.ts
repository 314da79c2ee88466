// Windows' own Node and npm, under Wine. docs/platforms.md says what that cannot show.
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import {
  closeSync,
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  readFileSync,
  rmSync,
  symlinkSync,
} from 'node:fs';
import { basename, join } from 'node:path';
import { json } from 'node:stream/consumers';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { startPostgres } from '../support/databases.ts';
import { describeWith, program } from '../support/programs.ts';
import { serveHttp } from '../support/web.ts';
import { NO_DEFAULTS, ROOT, Workspace } from '../support/workspace.ts';

const COMMAND_MS = 580_000;
/** From a project's folder. Wine's cmd cannot run the batch file that npm writes for the command. */
const PROGRAM = 'node "..\\npm tools\\node_modules\\qualien-mcp\\dist\\cli.js"';
const onZ = (path) => `Z:${path.replaceAll('/', '\\')}`;

describeWith(['windows', 'postgres'], 'on Windows', () => {
  const space = new Workspace();
  let driveC;
  /** This suite's folder, as Linux and as Windows call it. */
  let top;
  let TOP;
  let commands = 0;

  const onLinux = (text) =>
    text.replace(/\b([CZ]):[\\/][^;"]*/gi, (path, drive) =>
      (/c/i.test(drive) ? driveC : '').concat(path.slice(2).replaceAll('\\', '/')),
    );
  const write = (path, content) => space.write(join(top, path), content);

  /** Runs a line in cmd. Node under Wine cannot use a pipe of Linux, so the output goes through a file. */
  async function cmd(folder, line, env = {}) {
    const { wine, env: ofWine } = program('windows');
    const log = join(space.temp, `${++commands}.log`);
    const output = openSync(log, 'w');
    const script = write(`${commands}.cmd`, `@echo off\r\nchcp 65001 >nul\r\n${line}\r\n`);
    const child = spawn(wine, ['cmd', '/c', `${TOP}\\${basename(script)}`], {
      cwd: join(top, folder),
      env: {
        ...{ PATH: process.env.PATH, HOME: space.userHome, LANG: 'C.UTF-8', QUALIEN_MCP_HOME: `${TOP}\\state` },
        ...{ ...ofWine, WINEPATH: `${ofWine.WINEPATH};${TOP}\\npm tools\\node_modules\\.bin`, ...env },
      },
      stdio: ['ignore', output, output],
      timeout: COMMAND_MS,
    });
    const [code] = await once(child, 'exit');
    closeSync(output);
    return { code, output: readFileSync(log, 'utf8') };
  }

  function gitForWindows(request, response) {
    json(request).then(({ args, cwd, env, input }) => {
      const variables = Object.entries(env).map(([name, value]) => [name, onLinux(value)]);
      const { GIT_DIR, GIT_OBJECT_DIRECTORY = `${GIT_DIR}/objects` } = Object.fromEntries(variables);
      const alternates = join(GIT_OBJECT_DIRECTORY, 'info', 'alternates');
      if (existsSync(alternates)) space.write(alternates, onLinux(readFileSync(alternates, 'utf8')));
      const { status, stdout, stderr } = spawnSync('git', args.map(onLinux), {
        cwd: onLinux(cwd),
        env: { ...space.env, ...Object.fromEntries(variables) },
        input: Buffer.from(input, 'base64'),
      });
      response.end(JSON.stringify({ status, stdout: stdout.toString('base64'), stderr: String(stderr) }));
    });
  }

  beforeAll(async () => {
    driveC = join(program('windows').env.WINEPREFIX, 'drive_c');
    top = mkdtempSync(join(driveC, 'qualien-'));
    TOP = `C:\\${basename(top)}`;
    space.onDispose(() => rmSync(top, { recursive: true, force: true, maxRetries: 5 }));
    const npm = (...args) => execFileSync('npm', args, { cwd: ROOT, encoding: 'utf8', stdio: 'pipe' }).trim();
    // `npm pack` would build anew, under the feet of the other tests.
    const { scripts: _scripts, ...manifest } = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
    for (const name of manifest.files.filter((one) => !one.startsWith('!')))
      cpSync(join(ROOT, name), space.path(name), { recursive: true });
    space.write('package.json', manifest);
    cpSync(join(ROOT, 'test', 'fixtures', 'windows'), join(top, 'fixtures'), { recursive: true });
    write('fixtures/package.json', { name: 'fixtures', version: '1.0.0', bin: { git: 'git.mjs', shop: 'server.mjs' } });
    write('fixtures/origin.txt', await serveHttp(space, gitForWindows));
    const tarballs = npm('pack', space.project, join(top, 'fixtures'), '--pack-destination', top).split('\n');
    write('npm tools/package.json', { private: true });
    const settings = ['registry', 'cache', 'cafile'].map((name) => [name, npm('config', 'get', name)]);
    const env = settings
      .filter(([, value]) => value !== 'null')
      .map(([name, value]) => [`npm_config_${name}`, value.startsWith('/') ? onZ(value) : value]);
    const install = `npm install --prefer-offline --no-audit --no-fund ${tarballs.map((name) => `..\\${name}`).join(' ')}`;
    const { code, output } = await cmd('npm tools', install, Object.fromEntries(env));
    expect(code, output).toBe(0);
  }, COMMAND_MS);
  afterAll(() => space.dispose());

  test('from the entry of init: servers that npm installed, the guards, and nothing left when the gateway is killed', async () => {
    const SHOP = `${TOP}\\My Shop`;
    const args = ['two words', 'a&b "c" %PATH% ^', 'two\nlines'];
    write('My Shop/server.cmd', '@node ..\\fixtures\\server.mjs %*\r\n');
    write('My Shop/qualien-mcp.config.json', {
      servers: {
        ...NO_DEFAULTS,
        filesystem: {},
        shop: { command: 'shop', args, startupTimeoutMs: 200_000 },
        batch: { command: '.\\server.cmd', args: ['two words'], startupTimeoutMs: 200_000 },
      },
    });
    for (const path of ['My Shop/Notes.txt', 'My Shop/.env', 'My Shop 2/notes.txt']) write(path, 'the text');
    write('My Shop/.git/HEAD', '');
    // Wine serves this folder as a share, so a look at it would reach no other machine.
    const host = join(driveC, '..', 'dosdevices', 'unc', basename(top).toLowerCase());
    mkdirSync(host, { recursive: true });
    space.onDispose(() => rmSync(host, { recursive: true }));
    symlinkSync(join(top, 'My Shop 2'), join(host, 'share'));
    const share = `${basename(host)}\\share\\notes.txt`;

    const read = (path) => ['filesystem__read_text_file', { path }];
    const change = (path) => ['filesystem__write_file', { path, content: '{}' }];
    const expected = [
      [['shop__argv'], JSON.stringify(args)],
      [['batch__argv'], '["two words"]'],
      ...['notes.TXT', `${SHOP.toLowerCase()}\\NOTES.txt`, `${SHOP.replaceAll('\\', '/')}/Notes.txt`].map((path) => [
        read(path),
        /^the text$/,
      ]),
      ...['..\\My Shop 2\\notes.txt', `${SHOP} 2\\notes.txt`, '\\windows\\win.ini', onZ(join(ROOT, 'LICENSE'))].map(
        (path) => [read(path), 'outside the roots'],
      ),
      ...[`\\\\${share}`, `//${share}`, `\\\\?\\UNC\\${share}`].map((path) => [read(path), 'on another machine']),
      ...['.ENV', '.env.', '.env::$DATA'].map((path) => [read(path), 'usually holds secrets']),
      ...['QUALIEN-MCP.CONFIG.JSON', 'qualien-mcp.config.json. '].map((path) => [change(path), 'own files guard']),
      [change('.Git\\hooks\\pre-commit'), 'can run code'],
      [['shop__family'], /^\[\d+,\d+,\d+\]$/],
    ];
    write(
      'calls.json',
      expected.map(([call]) => call),
    );
    const init = await cmd('My Shop', `${PROGRAM} init --client claude-code`);
    expect(init.code, init.output).toBe(0);
    const { code, output } = await cmd('My Shop', 'node ..\\fixtures\\assistant.mjs ..\\calls.json');
    expect(code, output).toBe(0);
    const { answers, before, after } = JSON.parse(output);
    for (const [index, [call, answer]] of expected.entries())
      expect.soft(answers[index], JSON.stringify(call)).toMatch(answer);
    expect([before.length, after]).toEqual([3, []]);
  });

  test('run: HTTP and database steps, from a file as Notepad saves it', async () => {
    const database = await startPostgres(program('postgres'));
    space.onDispose(() => database.dispose());
    const baseUrl = await serveHttp(space, (_request, response) => response.end('{"total": 42}'));
    write('api/qualien-mcp.config.json', {
      servers: { ...NO_DEFAULTS, web: {}, postgres: { env: { DATABASE_URI: database.url } } },
      cases: { baseUrl },
    });
    const steps = (total) => [
      '\uFEFFsteps:',
      '  - { call: web__request, arguments: { url: /order }, save: order }',
      '  - call: postgres__query',
      '    arguments: { sql: "select $1::int as total", params: ["${order.json.total}"] }',
      `    match: { rows: [{ total: ${total} }] }`,
    ];
    for (const [name, total] of Object.entries({ right: 42, wrong: 43 }))
      write(`api/cases/${name}.case.yaml`, steps(total).join('\r\n'));
    const { code, output } = await cmd('api', `${PROGRAM} run .\\cases --out out\\today`, {
      NODE_OPTIONS: '--require=../fixtures/no-keep-alive.cjs',
    });
    expect(code, output).toBe(1);
    expect(output).not.toContain('cannot be written');
    const { cases } = JSON.parse(readFileSync(join(top, 'api', 'out', 'today', 'results.json'), 'utf8'));
    expect(cases.map(({ file, verdict }) => `${file} ${verdict}`).sort(), output).toEqual([
      'cases/right.case.yaml passed',
      'cases/wrong.case.yaml failed',
    ]);
  });

  test('verify: work with its test passes, and work that only guts a test does not', async () => {
    const testOf = (...checks) =>
      `const { test } = require('node:test');\nconst assert = require('node:assert');\nconst calc = require('../calc.js');\n${checks.map((check, at) => `test('check ${at}', () => { ${check} });\n`).join('')}`;
    const [adds, doubles] = ['assert.equal(calc.add(2, 3), 5);', 'assert.equal(calc.double(4), 8);'];
    write('calc/package.json', { scripts: { test: 'node --test' } });
    write('calc/calc.js', 'exports.add = (a, b) => a + b;\n');
    write('calc/test/calc.test.js', testOf(adds));
    for (const args of [['init'], ['add', '.'], ['commit', '-m', 'Start']]) space.git('-C', join(top, 'calc'), ...args);
    const verdict = async () => {
      const { code, output } = await cmd('calc', `${PROGRAM} verify`);
      return `${code} ${output}`;
    };
    write('calc/calc.js', 'exports.add = (a, b) => a + b;\nexports.double = (a) => 2 * a;\n');
    write('calc/test/calc.test.js', testOf(adds, doubles));
    expect(await verdict()).toMatch(/^0 /);
    write('calc/calc.js', 'exports.add = (a, b) => a - b;\n');
    write('calc/test/calc.test.js', testOf('assert.ok(calc);'));
    expect(await verdict()).toMatch(/^1 .*check 0/s);
  });
});
