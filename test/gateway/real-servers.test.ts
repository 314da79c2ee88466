import { execFile } from 'node:child_process';
import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { CATALOG } from '../../src/config/catalog.ts';
import { catalogEntrySchema } from '../../src/config/catalog-entry.ts';
import { connect, OWN_TOOLS } from '../support/clients.ts';
import { describeWith, program } from '../support/programs.ts';
import { serveHttp } from '../support/web.ts';
import { CLI, ROOT, workspace } from '../support/workspace.ts';

const html = (page) => (_request, response) => response.setHeader('content-type', 'text/html').end(page);
const countOf = (names, key) => names.filter((name) => name.startsWith(`${key}__`)).length;

test('every catalog file is valid, and the tests run the versions that it pins', () => {
  const dependenciesIn = (folder) => JSON.parse(readFileSync(join(ROOT, folder, 'package.json'), 'utf8')).dependencies;
  const installed = { ...dependenciesIn('.'), ...dependenciesIn('test/programs/catalog-servers') };
  expect(CATALOG.size).toBe(readdirSync(join(ROOT, 'catalog')).length);
  for (const [key, entry] of CATALOG) {
    expect(catalogEntrySchema.parse(entry)).toEqual(entry);
    if (entry.package && key !== 'slack') expect(installed[entry.package.name], key).toBe(entry.package.version);
  }
});

describeWith(['chromium', 'iproute2'], 'the default servers', () => {
  test('the first start, with no config and no network, lists and runs both', async () => {
    const space = workspace().withDesktopBrowser();
    space.write('notes.txt', 'x'.repeat(4_000_000));
    const gateway = await connect(space, { command: ['unshare', '-rn', process.execPath, CLI] });
    const names = await gateway.names();
    expect(['playwright', 'filesystem'].map((key) => countOf(names, key))).toEqual([25, 14]);
    await gateway.text('playwright__browser_navigate', { url: 'data:text/html,<h1>Offline</h1>' });
    expect(await gateway.text('playwright__browser_snapshot')).toContain('heading "Offline"');
    expect(await gateway.text('filesystem__read_text_file', { path: 'notes.txt' })).toHaveLength(4_000_000);
  });

  test('a modern client drives them, and the guards hold', async () => {
    const space = workspace();
    const origin = await serveHttp(space, html('<h1>Shop</h1>'));
    const gateway = await connect(space, { era: 'modern' });
    await gateway.text('playwright__browser_navigate', { url: origin });
    await gateway.text('playwright__browser_take_screenshot', { filename: 'shop.png' });
    expect(readFileSync(space.path('shop.png'), 'latin1')).toMatch(/^.PNG/);
    for (const filename of [join(space.temp, 'shop.png'), join(space.home, 'artifacts', 'shop.png')]) {
      await gateway.text('playwright__browser_take_screenshot', { filename });
      expect(readFileSync(filename, 'latin1')).toMatch(/^.PNG/);
    }
    for (const url of [`file://${space.project}/`, ' FILE:/etc/hostname', 'view-source:file:///etc/hostname']) {
      expect(await gateway.failure('playwright__browser_navigate', { url })).toContain('Refused');
      expect(await gateway.failure('playwright__browser_tabs', { action: 'new', url })).toContain('Refused');
    }
    expect(await gateway.failure('playwright__browser_file_upload', { paths: ['/etc/hostname'] })).toContain(
      'roots guard',
    );
    expect(await gateway.text('filesystem__list_directory', { path: '.' })).toContain('shop.png');

    expect(await gateway.failure('playwright__browser_take_screenshot', { filename: '../shop.png' })).toContain(
      'roots guard',
    );
    expect(
      await gateway.failure('playwright__browser_snapshot', { filename: 'qualien-mcp.config.local.json' }),
    ).toContain('own files');
    expect(await gateway.failure('playwright__browser_run_code_unsafe', { code: 'async () => 1' })).toContain(
      'allowDestructive',
    );
    space.configure({ playwright: { allowDestructive: true } });
    await expect.poll(gateway.names).not.toContain('filesystem__list_directory');
    expect(
      await gateway.text('playwright__browser_run_code_unsafe', { code: "async (page) => page.textContent('h1')" }),
    ).toContain('"Shop"');
  });
});

describeWith(['inspector'], "the MCP Inspector's CLI", () => {
  test.each(['legacy', 'modern'])('lists and calls in the %s era', async (era) => {
    const space = workspace({ filesystem: {} });
    space.write('notes.txt', 'seen by the inspector');
    const config = space.write('inspector.json', {
      mcpServers: { q: { command: process.execPath, args: [CLI], env: space.env } },
    });
    const inspect = async (...args) => {
      const options = { cwd: space.project, env: { ...space.env, MCP_INSPECTOR_SECRET_STORE: 'memory' } };
      const opening = ['--cli', '--config', config, '--server', 'q', '--protocol-era', era, '--method'];
      return JSON.parse(
        (await promisify(execFile)(join(program('inspector'), '.bin', 'mcp-inspector'), [...opening, ...args], options))
          .stdout,
      );
    };
    expect((await inspect('tools/list', '--strict')).tools).toHaveLength(14 + OWN_TOOLS.length);
    const result = await inspect(
      'tools/call',
      '--tool-name',
      'filesystem__read_text_file',
      '--tool-arg',
      'path=notes.txt',
    );
    expect(result.content[0].text).toBe('seen by the inspector');
  });
});

describeWith(['catalog-servers', 'chromium'], 'the other catalog servers', () => {
  async function mount(space, key, fields = {}) {
    symlinkSync(program('catalog-servers'), space.path('node_modules'));
    space.configure({ [key]: fields });
    const gateway = await connect(space);
    // A call waits for the start, however long that takes here.
    await gateway.call(`${key}__none`).catch(() => {});
    expect(await gateway.server(key)).toMatchObject({ state: 'up' });
    return { gateway, count: countOf(await gateway.names(), key) };
  }

  test.each([
    ['sequential-thinking', 1, {}],
    ['figma', 2, { FIGMA_API_KEY: 'unused' }],
  ])('%s lists its tools', async (key, expected, env) => {
    expect((await mount(workspace(), key, { env })).count).toBe(expected);
  });

  test('memory keeps its graph in the home folder', async () => {
    const space = workspace();
    const { gateway, count } = await mount(space, 'memory');
    await gateway.text('memory__create_entities', {
      entities: [{ name: 'checkout', entityType: 'page', observations: [] }],
    });
    const [folder] = readdirSync(join(space.home, 'state'));
    expect([count, readFileSync(join(space.home, 'state', folder, 'memory.jsonl'), 'utf8')]).toEqual([
      9,
      expect.stringContaining('checkout'),
    ]);
  });

  test('chrome-devtools opens a page and saves into the project', async () => {
    const space = workspace();
    const url = await serveHttp(space, html('<h1>Traced</h1>'));
    const { gateway, count } = await mount(space, 'chrome-devtools');
    expect(count).toBe(33);
    await gateway.text('chrome-devtools__navigate_page', { pageId: 1, url });
    await gateway.text('chrome-devtools__take_snapshot', { pageId: 1, filePath: 'page.txt' });
    expect(readFileSync(space.path('page.txt'), 'utf8')).toContain('Traced');
    const credentials = `view-source:file://${space.home}/credentials.json`;
    expect(await gateway.failure('chrome-devtools__new_page', { url: credentials })).toContain('own files');
  });

  test('openapi follows its spec, and its guards go by the HTTP method', async () => {
    const space = workspace();
    const requests = [];
    const API_BASE_URL = await serveHttp(space, (request, response) => {
      requests.push(`${request.method} ${request.url}`);
      response.setHeader('content-type', 'application/json').end('{"id":7}');
    });
    const operation = (operationId) => ({
      operationId,
      parameters: [{ name: 'id', in: 'path', required: true, schema: { type: 'string' } }],
      responses: {},
    });
    const writeSpec = (operations) =>
      space.write('api.json', {
        openapi: '3.0.0',
        info: { title: 't', version: '1' },
        paths: { '/orders/{id}': operations },
      });
    writeSpec({ get: operation('order') });
    const { gateway } = await mount(space, 'openapi', {
      readOnly: true,
      env: { API_BASE_URL, OPENAPI_SPEC_PATH: './api.json' },
    });
    expect(await gateway.json('openapi__order', { id: '7' })).toEqual({ id: 7 });
    writeSpec({ get: operation('order'), delete: operation('getRidOfOrder') });
    await expect.poll(gateway.names).toContain('openapi__get-rid-of-order');
    expect(await gateway.failure('openapi__get-rid-of-order', { id: '7' })).toContain('read-only');
    expect(requests).toEqual(['GET /orders/7']);
  });

  test('kubernetes lists its tools before a stand-in cluster, and deletes nothing', async () => {
    const space = workspace();
    const server = await serveHttp(space, (_request, response) => response.writeHead(404).end());
    const context = { name: 'c', context: { cluster: 'c' } };
    space.write('kube.json', {
      apiVersion: 'v1',
      kind: 'Config',
      clusters: [{ name: 'c', cluster: { server } }],
      contexts: [context],
      'current-context': 'c',
    });
    const { gateway } = await mount(space, 'kubernetes', { env: { KUBECONFIG: 'kube.json' } });
    expect(await gateway.names()).toEqual(expect.arrayContaining(['kubernetes__pods_list', 'kubernetes__pods_delete']));
    expect(await gateway.failure('kubernetes__pods_delete', { name: 'web' })).toContain('allowDestructive');
  });
});
