import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import {
  chmodSync,
  copyFileSync,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { parse as parseJsonc } from 'jsonc-parser';
import { getStaticTOMLValue, parseTOML } from 'toml-eslint-parser';
import { expect, test } from 'vitest';
import { connect } from '../support/clients.ts';
import { CLI, fixture, workspace } from '../support/workspace.ts';

const textAt = (path) => readFileSync(path, 'utf8');
const valueAt = (path) =>
  path.endsWith('.toml') ? getStaticTOMLValue(parseTOML(textAt(path))) : parseJsonc(textAt(path));

/** Every file of the workspace, with its content. */
function snapshot({ top }) {
  const files = readdirSync(top, { recursive: true }).filter((name) => statSync(join(top, name)).isFile());
  return Object.fromEntries(files.map((name) => [name, textAt(join(top, name))]));
}

function keepsAllOf(longer, shorter) {
  let at = 0;
  for (const character of longer) if (character === shorter[at]) at++;
  return at === shorter.length;
}

const jsonWith = (block) =>
  `// mine\r\n{\r\n\t"id": 12345678901234567890, /* big */\r\n\t"${block}": {\r\n\t\t"other": { "command": "x" } // keep\r\n\t},\r\n}\r\n`;
const TOML = '# mine\nmodel = "m" # keep\n\n[mcp_servers.other]\ncommand = "x"\n# the end';
const APPS = process.platform === 'darwin' ? 'Library/Application Support' : '.config';

test.each([
  ['claude-code', '.mcp.json', '.claude.json', 'mcpServers'],
  ['claude-desktop', undefined, `${APPS}/Claude/claude_desktop_config.json`, 'mcpServers'],
  ['cursor', '.cursor/mcp.json', '.cursor/mcp.json', 'mcpServers'],
  ['vscode', '.vscode/mcp.json', `${APPS}/Code/User/mcp.json`, 'servers'],
  ['codex', '.codex/config.toml', '.codex/config.toml', 'mcp_servers'],
  ['opencode', 'opencode.jsonc', '.config/opencode/opencode.json', 'mcp'],
  ['gemini', '.gemini/settings.json', '.gemini/settings.json', 'mcpServers'],
  ['devin', '.devin/mcp_config.json', '.config/devin/mcp_config.json', 'mcpServers'],
  ['windsurf', undefined, '.codeium/windsurf/mcp_config.json', 'mcpServers'],
])(
  '%s gets an entry that starts this installation, keeps all else, and is left alone the second time',
  async (client, inProject, inHome, block) => {
    const space = workspace({});
    const before = client === 'codex' ? TOML : jsonWith(block);
    const file = space.write(inProject ?? join(space.userHome, inHome), before);
    const first = await space.cli(['init', '--client', client]);
    expect(first.code).toBe(0);
    expect(keepsAllOf(textAt(file), before)).toBe(true);
    const [, backup] = /\(backup: (.*)\)/.exec(first.stdout);
    expect([backup.startsWith(space.home), textAt(backup), existsSync(`${file}.bak`)]).toEqual([true, before, false]);
    const { qualien: entry, ...others } = valueAt(file)[block];
    expect(others).toEqual({ other: { command: 'x' } });
    expect(entry.type).toBe({ vscode: 'stdio', opencode: 'local' }[client]);

    const written = snapshot(space);
    expect((await space.cli(['init', '--client', client])).stdout).toMatch(/already set up/);
    expect(snapshot(space)).toEqual(written);

    const env = { QUALIEN_MCP_HOME: '', ...entry.env, ...entry.environment };
    const cwd = inProject ? space.project : space.userHome;
    const gateway = await connect(space, { command: [entry.command, entry.args ?? []].flat(), env, cwd });
    expect(await gateway.json('qe__status')).toMatchObject({ project: space.project, servers: [] });
    if (!inProject) return;
    await space.cli(['init', '--client', client, '--user']);
    expect(valueAt(join(space.userHome, inHome))).toEqual({ [block]: { qualien: entry } });
  },
);

test('with no name it finds the assistants in use, and a dry run writes nothing', async () => {
  const space = workspace();
  expect((await space.cli(['init', '--dry-run'])).stdout).toMatch(/^claude-code: .*\.mcp\.json/);
  expect((await space.cli(['init', '--user'])).stderr).toMatch(/No assistant was found/);
  expect((await space.cli(['init', '--client', 'curser'])).stderr).toMatch(/Did you mean "cursor"/);
  expect((await space.cli(['init'], { cwd: space.userHome })).stderr).toMatch(/add --user/);
  expect(snapshot(space)).toEqual({});
  space.write('.cursor/rules.md', '');
  space.write('.gemini/settings.json', '');
  await space.cli(['init']);
  expect(
    ['.cursor/mcp.json', '.gemini/settings.json'].map((file) => valueAt(space.path(file)).mcpServers.qualien.args),
  ).toEqual([[CLI], [CLI]]);
  expect(existsSync(space.path('.mcp.json'))).toBe(false);
});

test.each([
  ['brew/Cellar/node@20/20.1.0/bin', 'brew/Cellar/node@20/20.1.0', 'brew/opt/node@20', 'brew/opt/node@20/bin'],
  ['snap/node/9001/bin', 'snap/node/9001', 'snap/node/current', 'snap/node/current/bin'],
  ['versions/v20.1.0/bin', 'versions/v20.1.0/bin', 'default', 'default'],
  ['versions/v20.1.0/bin', 'versions/v20.1.0/bin', 'fnm_multishells/77_1700', 'versions/v20.1.0/bin'],
])('Node in %s is named by a path that outlasts an upgrade or a shell: %s as %s', (folder, target, link, expected) => {
  const space = workspace();
  const at = (path) => join(space.top, path);
  for (const made of [folder, dirname(link)]) mkdirSync(at(made), { recursive: true });
  copyFileSync(process.execPath, at(`${folder}/node`));
  symlinkSync(at(target), at(link));
  execFileSync(at(`${folder}/node`), [CLI, 'init'], { cwd: space.project, env: { ...space.env, PATH: at(link) } });
  expect(valueAt(space.path('.mcp.json')).mcpServers.qualien.command).toBe(at(`${expected}/node`));
});

test('the skill is installed and renewed, and one that the user changed is never overwritten', async () => {
  const space = workspace();
  for (const folder of ['.cursor/mcp.json', '.gemini/settings.json', '.mcp.json']) space.write(folder, '{}');
  const [shared, claudes] = ['.agents', '.claude'].map((top) => space.path(`${top}/skills/qualien/SKILL.md`));
  await space.cli(['init', '--no-skill']);
  expect([shared, claudes].filter(existsSync)).toEqual([]);
  await space.cli(['init']);
  const skill = textAt(shared);
  expect(skill).toMatch(/^---\nname: qualien\ndescription: .*qe__record_case/s);

  const earlier = 'What an earlier release taught.\n';
  const seal = /<!--.*\n$/
    .exec(skill)[0]
    .replace(/\w{12} -->/, `${createHash('sha256').update(earlier).digest('hex').slice(0, 12)} -->`);
  space.write(shared, (earlier + seal).replaceAll('\n', '\r\n'));
  const edited = skill.replace('# Testing', 'Use the staging database.\n# Testing');
  space.write(claudes, edited);
  expect((await space.cli(['init'])).stdout).toContain(`${claudes} has your changes`);
  expect([textAt(shared), textAt(claudes)]).toEqual([skill, edited]);
});

test('an older entry is pointed here and keeps its settings, and the file its link, mode and encoding', async () => {
  const space = workspace();
  const older = { command: 'npx', args: ['-y', 'qualien-mcp@latest', '--config', 'qa.json'], env: { A: '1' } };
  const files = { command: 'npx', args: ['server-filesystem', '/src/qualien-mcp'] };
  const real = space.write(
    'dotfiles/mcp.json',
    Buffer.from(`\uFEFF${JSON.stringify({ mcpServers: { files, qa: older } })}`, 'utf16le'),
  );
  chmodSync(real, 0o664);
  symlinkSync(real, space.path('.mcp.json'));
  await space.cli(['init']);
  const qa = {
    command: process.execPath,
    args: [CLI, '--config', 'qa.json'],
    env: { A: '1', QUALIEN_MCP_HOME: space.home },
  };
  expect(JSON.parse(readFileSync(real, 'utf16le').replace(/^\uFEFF/, ''))).toEqual({ mcpServers: { files, qa } });
  expect([lstatSync(space.path('.mcp.json')).isSymbolicLink(), statSync(real).mode & 0o777]).toEqual([true, 0o664]);
});

test.each([
  ['.mcp.json', '{\n  "mcpServers": {\n    "a": {} "b": {}\n}}', /\.mcp\.json:3:\d+: a comma is missing/],
  ['.mcp.json', '{"mcpServers": []}', /not an object of servers/],
  ['.mcp.json', '{"mcpServers": {"qualien": {"url": "http://lab.test/mcp"}}}', /another server named "qualien"/],
  ['.codex/config.toml', 'a = 1\n[b\n', /config\.toml:\d:\d+: this is not TOML/],
])('a %s that cannot be changed is named, and nothing is written: %j', async (file, content, reason) => {
  const space = workspace();
  space.write(file, content);
  space.write('.cursor/mcp.json', '{}');
  const before = snapshot(space);
  expect(await space.cli(['init'])).toMatchObject({ code: 1, stderr: expect.stringMatching(reason) });
  expect(snapshot(space)).toEqual(before);
});

test('--import moves the servers behind the gateway, and leaves those that would not work there', async () => {
  const space = workspace();
  const config = space.write(
    'qualien-mcp.config.json',
    '{\n  // ours\n  "servers": { "playwright": { "enabled": false }, "taken": { "command": "a" } }\n}\n',
  );
  space.git('init');
  space.git('add', '.');
  const bench = JSON.stringify({ type: 'stdio', ...fixture('scripted', { WHERE: '${workspaceFolder}/x' }) });
  const file = space.write(
    '.vscode/mcp.json',
    `{ "servers": {
      // first
      "bench": ${bench}, // second
      "asks": { "command": "b", "env": { "KEY": "\${input:key}" } },
      "dotenv": { "command": "b", "envFile": ".env" },
      "taken": { "command": "b" } } }`,
  );
  const { stdout } = await space.cli(['init', '--import']);
  expect(stdout).toMatch(
    /"asks" stays.*\$\{input:key\}.*"dotenv" stays.*"envFile".*"taken" stays.*another server.*Trusted/s,
  );
  expect(Object.keys(valueAt(file).servers)).toEqual(['asks', 'dotenv', 'taken', 'qualien']);
  expect(textAt(file) + textAt(config)).toMatch(/\/\/ first.*\/\/ second.*\/\/ ours/s);
  const written = snapshot(space);
  await space.cli(['init', '--import']);
  expect(snapshot(space)).toEqual(written);
  expect((await (await connect(space)).json('bench__about')).env.WHERE).toBe(space.path('x'));
});

test("--import translates each assistant's own fields, restrictions included", async () => {
  const space = workspace();
  const url = 'https://mcp.test/';
  const inHome = (path, content) => space.write(join(space.userHome, path), content);
  const codex = inHome(
    '.codex/config.toml',
    `[mcp_servers.a]\ncommand = "sh"\nargs = ["-c", "echo \${X}"]\nenv_vars = ["A_KEY"]\ndisabled_tools = ["rm"]\ntool_timeout_sec = 1.5\n
[mcp_servers.a.env]\nB = "2"\n\n# kept\n[mcp_servers.b]\nurl = "${url}"\nbearer_token_env_var = "B_TOKEN"\n`,
  );
  inHome('.gemini/settings.json', {
    mcpServers: { c: { httpUrl: url, headers: { K: '$C_KEY' }, includeTools: ['get'], trust: true } },
  });
  inHome('.config/opencode/opencode.json', {
    mcp: {
      d: {
        type: 'local',
        command: ['npx', 'd'],
        environment: { K: '{env:D_KEY}' },
        enabled: false,
        timeout: 1_800_000,
      },
      e: { type: 'remote', url, oauth: { clientId: 'id', scope: 'x y' } },
    },
  });
  inHome('.codeium/windsurf/mcp_config.json', { mcpServers: { f: { serverUrl: url, disabledTools: ['rm'] } } });
  inHome('.config/devin/mcp_config.json', { mcpServers: { g: { url, transport: 'sse', oauthClientId: 'id' } } });
  inHome('.cursor/mcp.json', { mcpServers: { h: { command: 'npx h "a b"' }, i: { command: '/opt/My Tools/i' } } });
  await space.cli(['init', '--user', '--import']);
  expect(valueAt(join(space.home, 'config.json')).servers).toEqual({
    h: { command: 'npx', args: ['h', 'a b'] },
    i: { command: '/opt/My Tools/i' },
    a: {
      command: 'sh',
      args: ['-c', 'echo $${X}'],
      env: { A_KEY: '${A_KEY:-}', B: '2' },
      tools: { deny: ['rm'] },
      timeoutMs: 1500,
    },
    b: { url, headers: { Authorization: 'Bearer ${B_TOKEN}' } },
    c: { url, headers: { K: '${C_KEY}' }, tools: { allow: ['get'] } },
    d: {
      command: 'npx',
      args: ['d'],
      env: { K: '${D_KEY}' },
      enabled: false,
      startupTimeoutMs: 1_800_000,
      timeoutMs: 1_800_000,
    },
    e: { url, oauth: true, clientId: 'id', scopes: ['x', 'y'] },
    f: { url, tools: { deny: ['rm'] } },
    g: { url, type: 'sse', clientId: 'id' },
  });
  expect(valueAt(join(space.userHome, '.config/opencode/opencode.json')).mcp.qualien.timeout).toBe(1_800_000);
  expect(textAt(codex)).toContain('# kept');
  expect(valueAt(codex).mcp_servers).toEqual({
    qualien: expect.objectContaining({ env_vars: expect.arrayContaining(['A_KEY', 'B_TOKEN']) }),
  });
  const written = snapshot(space);
  await space.cli(['init', '--user', '--import']);
  expect(snapshot(space)).toEqual(written);
  expect((await space.cli(['config'])).code).toBe(0);
});
