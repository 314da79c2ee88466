// A server that `init --import` moves must work as before. One that cannot must stay.
import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import { expect, test } from 'vitest';
import { fixture, ROOT, workspace } from '../support/workspace.ts';

const textAt = (path) => readFileSync(path, 'utf8');
const FILES = join(ROOT, 'node_modules', '@modelcontextprotocol', 'server-filesystem', 'dist', 'index.js');

test.each([[[]], [['--config', 'qa/gateway.json']]])(
  'folders, programs and variables keep their meaning: %j',
  async (args) => {
    const space = workspace();
    const notes = space.write(join(space.userHome, 'notes', 'a.txt'), 'hello');
    const scripted = fixture('scripted');
    chmodSync(space.write('tools/run.sh', `#!/bin/sh\nexec "${scripted.command}" "${scripted.args[0]}" "$@"\n`), 0o755);
    space.write('.mcp.json', {
      mcpServers: {
        filesystem: { command: process.execPath, args: [FILES, join(notes, '..')] },
        bridge: {
          command: './run.sh',
          cwd: 'tools',
          args: ['--header', 'Authorization:${AUTH}', '${WHO}'],
          env: { AUTH: 'x', WHO: '${WHO}' },
        },
      },
    });
    expect((await space.cli(['init', '--import', ...args])).stdout).not.toContain('stays');
    const call = async (...given) => (await space.cli(['call', ...given, ...args], { env: { WHO: 'me' } })).stdout;
    expect(await call('filesystem__read_text_file', JSON.stringify({ path: notes }))).toMatch(/^hello/);
    expect(JSON.parse(await call('bridge__about'))).toMatchObject({
      cwd: space.path('tools'),
      argv: ['--header', 'Authorization:${AUTH}', 'me'],
    });
  },
);

test('comments inside a moved entry stay, and what changes is said', async () => {
  const space = workspace();
  const cursor = space.write(
    '.cursor/mcp.json',
    `{ "mcpServers": {\r\n  "a": { // one\r\n    "command": "a", /* two\r\n three */ "timeout": 600000, "autoApprove": ["x"] },\r\n
  "postgres": { "command": "p", "args": ["postgres://u:hunter22@db.test/x"] }, "memory": { "command": "m" } } }`,
  );
  space.write('.vscode/mcp.json', { servers: { memory: { type: 'stdio', command: 'm' } } });
  const codex = space.write(
    '.codex/config.toml',
    '[mcp_servers.b]\ncommand = "b"\nargs = [\n  "x", # four\n  # "five",\n]\n',
  );
  const { stdout } = await space.cli(['init', '--import']);
  expect(stdout).toMatch(/"a" moves.*"autoApprove".*\n.*"postgres" moves.*read-only.*secret.*\n.*MEMORY_FILE_PATH/);
  expect(stdout).not.toContain('stays');
  expect(textAt(cursor) + textAt(codex)).toMatch(/\/\/ one\r\n.*\/\* two\r\n three \*\/.*# four\n# "five",\n/s);
  expect(parse(textAt(space.path('qualien-mcp.config.json'))).servers.a).toEqual({ command: 'a', timeoutMs: 600_000 });
});

test('a server stays if the assistant restricts it elsewhere, or our config would change its meaning', async () => {
  const space = workspace();
  const entries = (...keys) => Object.fromEntries(keys.map((key) => [key, { command: key }]));
  space.write(join(space.home, 'config.json'), { servers: { mine: { command: 'other', args: ['--prod'] } } });
  space.write('.mcp.json', { mcpServers: entries('denied', 'off', 'mine', 'den') });
  space.write('.claude/settings.json', { permissions: { deny: ['mcp__denied__drop'] } });
  space.write('.claude/settings.local.json', { disabledMcpjsonServers: ['off'] });
  space.write('.gemini/settings.json', { mcp: { excluded: ['excluded'] }, mcpServers: entries('excluded') });
  space.write('opencode.json', { tools: { 'hidden*': false }, mcp: entries('hidden') });
  const { stdout } = await space.cli(['init', '--import']);
  const staying = [...stdout.matchAll(/"(\w+)" stays/g)].map(([, key]) => key);
  expect(staying).toEqual(['denied', 'off', 'mine', 'hidden', 'excluded']);
  expect(parse(textAt(space.path('qualien-mcp.config.json'))).servers).toEqual(entries('den'));

  space.write(join(space.userHome, '.cursor/mcp.json'), { mcpServers: { near: { command: './bin/server' } } });
  expect((await space.cli(['init', '--user', '--import'])).stdout).toMatch(/"near" stays.*relative path/);
});
