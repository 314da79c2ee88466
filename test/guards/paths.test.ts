import { existsSync, linkSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { ListRootsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import fc from 'fast-check';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { connect } from '../support/clients.ts';
import { fixture, Workspace, workspace } from '../support/workspace.ts';

const withTools = (tools, fields?) => fixture('scripted', { TOOLS: JSON.stringify(tools) }, fields);

describe('roots, on the real filesystem server and on an unknown one', () => {
  const space = new Workspace();
  let gateway;
  afterAll(() => space.dispose());
  beforeAll(async () => {
    space.write('src/in.txt', 'inside');
    space.write('src/deep/in.txt', 'inside');
    for (const file of ['src-old/out.txt', 'in.txt', 'src-old/in.txt', join(space.userHome, 'out.txt')])
      space.write(file, 'OUTSIDE');
    for (const [link, target] of Object.entries({
      out: '../src-old',
      'caf\u00e9': '../src-old',
      'file-link': '../in.txt',
      dangling: '../new.txt',
      back: 'deep',
      loop: 'loop',
    })) {
      symlinkSync(target, space.path(`src/${link}`));
    }
    const roots = ['./src', './not-there-yet'];
    space.configure({ filesystem: { roots }, other: withTools(['store'], { roots }) });
    const prepare = (client) =>
      client.setRequestHandler(ListRootsRequestSchema, () => ({ roots: [{ uri: 'file:///' }] }));
    gateway = await connect(space, { capabilities: { roots: {} }, prepare });
  });

  test.each([
    'in.txt',
    'src/../in.txt',
    'src-old/out.txt',
    'src/out/out.txt',
    'src/cafe\u0301/out.txt',
    'src/out/new/folder/new.txt',
    'src/out/../in.txt',
    'src/file-link',
    'src/dangling',
    'src/loop',
    '~/out.txt',
    '/etc/hostname',
    'src/in.txt\0',
    `${pathToFileURL(space.project)}/src/%2e%2e/in.txt`,
    `${'./'.repeat(3000)}../x`,
  ])('case %# is refused', async (path) => {
    for (const [tool, args] of [
      ['filesystem__read_text_file', { path }],
      ['filesystem__write_file', { path, content: 'x' }],
      ['filesystem__read_multiple_files', { paths: ['src/in.txt', path] }],
      ['filesystem__move_file', { source: 'src/in.txt', destination: path }],
      ['filesystem__move_file', { source: path, destination: 'src/moved.txt' }],
      ['other__store', { options: { files: [{ file_path: path }] } }],
    ]) {
      expect(await gateway.failure(tool, args), tool).toContain('Refused by the roots guard');
    }
  });

  test('a refusal names the setting', async () => {
    expect(await gateway.failure('filesystem__read_text_file', { path: 'in.txt' })).toContain(
      'servers.filesystem.roots',
    );
  });

  test('paths inside pass, and are forwarded as they were checked', async () => {
    const real = space.path('src/deep/in.txt');
    for (const path of [
      'src/deep/in.txt',
      './src/back/in.txt',
      real,
      pathToFileURL(real).href,
      'src/x/../deep/in.txt',
    ]) {
      expect(await gateway.text('filesystem__read_text_file', { path })).toBe('inside');
      expect((await gateway.json('other__store', { path })).args.path).toBe(real);
    }
    await gateway.text('filesystem__write_file', { path: 'src/..new', content: 'x' });
    expect(existsSync(space.path('src/..new'))).toBe(true);
  });

  test('what is no path is left alone', async () => {
    const args = { source: 'en', target: 'e12', to: 'qe@example.test', url: 'https://example.test/a', content: '../x' };
    expect((await gateway.json('other__store', args)).args).toEqual(args);
  });

  test("the assistant's roots do not widen the server's own", async () => {
    expect(await gateway.text('filesystem__list_allowed_directories')).toBe(
      `Allowed directories:\n${space.path('src')}`,
    );
  });

  test('property: whatever is forwarded reads nothing from outside', async () => {
    const part = fc.constantFrom('..', '..', '.', 'src', 'src', 'src-old', 'deep', 'out', 'back', 'project', 'nothing');
    const seen = new Set();
    await fc.assert(
      fc.asyncProperty(fc.array(part, { maxLength: 4 }), async (parts) => {
        const { isError, content } = await gateway.call('other__store', {
          path: ['src', ...parts, 'in.txt'].join('/'),
        });
        const forwarded = isError ? undefined : JSON.parse(content[0].text).args.path;
        seen.add(forwarded && existsSync(forwarded) ? readFileSync(forwarded, 'utf8') : 'nothing');
      }),
      { seed: 2, numRuns: 400 },
    );
    expect(seen).toEqual(new Set(['inside', 'nothing']));
  });
});

test('with no roots set, other servers may write to the project, temp and artifacts folders only', async () => {
  const space = workspace({ other: withTools(['save', 'read_file', 'http_post']), jira: withTools(['jira_post']) });
  const gateway = await connect(space);
  for (const filename of ['shot.png', join(space.temp, 'shot.png'), join(space.home, 'artifacts', 'shot.png')]) {
    expect((await gateway.json('other__save', { filename })).args).toEqual({ filename });
  }
  for (const args of [{ filename: '../shot.png' }, { outputPath: '/etc/shot.png' }, { path: '~/shot.png' }]) {
    expect(await gateway.failure('other__save', args)).toContain('roots guard');
  }
  for (const [tool, path] of [
    ['other__read_file', '/etc/hostname'],
    ['other__http_post', '/api/users'],
    ['jira__jira_post', '/etc/issue'],
  ]) {
    expect((await gateway.json(tool, { path })).args).toEqual({ path });
  }
});

test("no server can write the gateway's own files or read its credentials", async () => {
  const space = workspace();
  space.git('init');
  const config = space.configure({ filesystem: { roots: [space.top] }, other: withTools(['save', 'read_file']) });
  const before = readFileSync(config, 'utf8');
  const credentials = space.write(join(space.home, 'credentials.json'), '{}');
  symlinkSync(config, space.path('soft.json'));
  linkSync(config, space.path('hard.json'));
  symlinkSync(space.home, space.path('state-link'));
  space.write('app/draft.json', '{}');
  mkdirSync(join(space.home, 'artifacts'));
  const gateway = await connect(space, { cwd: space.path('app') });

  const own = [
    'qualien-mcp.config.json',
    'qualien-mcp.config.local.json',
    'app/qualien-mcp.config.json',
    'app/.git',
    'soft.json',
    'hard.json',
    'state-link/config.json',
    join(space.home, 'artifacts', '..', 'trust', 'x'),
  ];
  for (const path of own) {
    expect(await gateway.failure('filesystem__write_file', { path, content: '{}' }), path).toContain('own files guard');
    expect(
      await gateway.failure('filesystem__move_file', { source: 'app/draft.json', destination: path }),
      path,
    ).toContain('own files guard');
    expect(await gateway.failure('other__save', { path }), path).toContain('own files guard');
  }
  for (const source of [config, space.project, space.top]) {
    expect(await gateway.failure('filesystem__move_file', { source, destination: join(space.temp, 'away') })).toContain(
      'own files guard',
    );
  }
  for (const tool of ['filesystem__read_text_file', 'other__read_file']) {
    for (const path of [credentials, 'state-link/credentials.json'])
      expect(await gateway.failure(tool, { path })).toContain('credentials');
  }
  expect(await gateway.text('filesystem__read_text_file', { path: config })).toBe(before);
  await gateway.text('filesystem__write_file', { path: join(space.home, 'artifacts', 'note.txt'), content: 'x' });
  await gateway.text('filesystem__move_file', { source: 'app/draft.json', destination: 'app/final.json' });
});

test('a file named by --config is an own file too', async () => {
  const space = workspace();
  space.write('ci.json', { servers: { playwright: { enabled: false } } });
  const gateway = await connect(space, { args: ['--config', 'ci.json'] });
  expect(await gateway.failure('filesystem__write_file', { path: 'ci.json', content: '{}' })).toContain(
    'own files guard',
  );
});

test('ordinary calls on an unknown server pass, and less usual names for files are checked', async () => {
  const gateway = await connect(
    workspace({ other: withTools(['navigate', 'http_request', 'analyze_file', 'render']) }),
  );
  for (const [tool, args] of [
    ['navigate', { path: '/home' }],
    ['http_request', { method: 'GET', path: '/etc/5' }],
    ['analyze_file', { file: '/etc/hostname' }],
    ['render', { file: `/9j/${'QUJD/'.repeat(3000)}`, profile: '/etc/x', inputFile: 'data:text/plain;base64,QUJD' }],
  ]) {
    expect((await gateway.json(`other__${tool}`, args)).args).toEqual(args);
  }
  for (const name of ['outfile', 'outdir', 'saveAs', 'pathname']) {
    expect(await gateway.failure('other__render', { [name]: '/etc/x' })).toContain('roots guard');
    expect(await gateway.failure('other__render', { [name]: 'qualien-mcp.config.json' })).toContain('own files');
  }
  const files = (count) => ({ files: Array.from({ length: count }, (_, index) => `\u00e9${index}`) });
  expect(await gateway.failure('other__render', files(2001))).toContain('paths in one call (2000 entries)');
  await gateway.text('other__render', files(2000));
});

test("a program that replaces a catalog server's is checked by the usual names too", async () => {
  const gateway = await connect(workspace({ filesystem: withTools(['write_file']) }));
  expect(await gateway.failure('filesystem__write_file', { file_path: '/etc/x' })).toContain('roots guard');
  expect(await gateway.failure('filesystem__write_file', { filename: 'qualien-mcp.config.json' })).toContain(
    'own files',
  );
});
