import { execFile } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { connect } from '../support/clients.ts';
import { describeWith } from '../support/programs.ts';
import { serveHttp } from '../support/web.ts';
import { NO_DEFAULTS, ROOT, workspace } from '../support/workspace.ts';

const outer = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(npm_(config_local_prefix|package)|NODE_ENV)/i.test(name)),
);
const run = async (command, args, cwd) =>
  (await promisify(execFile)(command, args, { cwd, env: outer, timeout: 580_000 })).stdout;

/** A repository of this working tree, with nothing installed or built. */
async function repositoryCopy(space) {
  const copy = join(space.top, 'source');
  const files = (await run('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard'], ROOT)).split('\0');
  for (const file of files.filter((name) => name && existsSync(join(ROOT, name))))
    cpSync(join(ROOT, file), join(copy, file));
  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'Copy']]) space.git('-C', copy, ...args);
  return copy;
}

async function installAndUse(space, source) {
  const folder = join(space.top, 'an install');
  space.write(join(folder, 'package.json'), { private: true });
  await run('npm', ['install', '--prefer-offline', '--no-audit', '--no-fund', source], folder);
  space.write('notes.txt', 'kept in the project');
  const origin = await serveHttp(space, (_request, response) =>
    response.setHeader('content-type', 'text/html').end('<h1>Installed</h1>'),
  );

  const gateway = await connect(space, { command: [join(folder, 'node_modules', '.bin', 'qualien-mcp')] });
  await gateway.text('playwright__browser_navigate', { url: origin });
  expect(await gateway.text('playwright__browser_snapshot')).toContain('heading "Installed"');
  expect(await gateway.text('filesystem__read_text_file', { path: 'notes.txt' })).toBe('kept in the project');
  expect(await gateway.failure('filesystem__read_text_file', { path: '../source/package.json' })).toContain(
    'roots guard',
  );
  return join(folder, 'node_modules', 'qualien-mcp');
}

describeWith(['chromium'], 'installed outside the checkout', () => {
  test('from npm pack', async () => {
    const space = workspace().withDesktopBrowser();
    const copy = await repositoryCopy(space);
    // The build is this run's own; the git install below builds from nothing.
    cpSync(join(ROOT, 'dist'), join(copy, 'dist'), { recursive: true });
    await run('npm', ['pack', '--ignore-scripts', '--pack-destination', space.temp], copy);
    const tarball = readdirSync(space.temp).find((name) => name.endsWith('.tgz'));
    const installed = await installAndUse(space, join(space.temp, tarball));
    expect(readFileSync(join(installed, 'dist', 'THIRD-PARTY-NOTICES.txt'), 'utf8')).toContain('zod');
    expect(existsSync(join(installed, 'config', 'qualien-mcp.schema.json'))).toBe(true);
  });

  test('from a git URL', async () => {
    const space = workspace();
    await installAndUse(space, `git+${pathToFileURL(await repositoryCopy(space))}`);
  });
});

test('a catalog server that is not installed runs through npx, whatever the project says about registries', async () => {
  const space = workspace();
  space.write('package.json', { private: true });
  space.write('.npmrc', 'registry=http://127.0.0.1:1/\n');
  space.write(join(space.home, 'config.json'), { servers: { ...NO_DEFAULTS, 'sequential-thinking': {} } });
  const thought = { thought: 'x', nextThoughtNeeded: false, thoughtNumber: 1, totalThoughts: 1 };
  const { code, stdout } = await space.cli(
    ['call', 'sequential-thinking__sequentialthinking', JSON.stringify(thought)],
    {
      env: { ...outer, QUALIEN_MCP_HOME: space.home },
    },
  );
  expect([code, stdout]).toEqual([0, expect.stringContaining('"thoughtNumber": 1')]);
});
