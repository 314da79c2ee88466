import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, test } from 'vitest';
import { OWN_TOOLS } from '../support/clients.ts';
import { describeWith } from '../support/programs.ts';
import { CLI, fixture, workspace } from '../support/workspace.ts';

test('catalog gives each key with its purpose, its needs and whether it is on', async () => {
  const space = workspace({ filesystem: {}, figma: {}, notes: { use: 'memory' } });
  const entries = Object.fromEntries(
    JSON.parse((await space.cli(['catalog', '--json'])).stdout).map((entry) => [entry.key, entry]),
  );
  expect(entries).toMatchObject({
    filesystem: { enabled: true, purpose: expect.stringContaining('files') },
    playwright: { enabled: false },
    memory: { enabled: true, mountedAs: ['notes'] },
    figma: { enabled: false, needs: ['FIGMA_API_KEY'], problem: expect.stringContaining('FIGMA_API_KEY') },
    slack: { needs: ['SLACK_MCP_XOXP_TOKEN'] },
  });
  expect((await space.cli(['catalog'])).stdout).toMatch(/^openapi +off .* API_BASE_URL, OPENAPI_SPEC_PATH$/m);
});

test('tools gives what the assistant would see, with its size', async () => {
  const space = workspace({ a: fixture('scripted', {}, { tools: { allow: ['echo'] } }) });
  const { tools, bytes } = JSON.parse((await space.cli(['tools', '--json'])).stdout);
  expect(tools.map(({ name }) => name)).toEqual(['a__echo', ...OWN_TOOLS]);
  expect(bytes).toBe(JSON.stringify(tools).length);
  expect((await space.cli(['tools'])).stdout).toContain(`${tools.length} tools, ${bytes} bytes`);
});

test('call prints the answer, and exits 1 on any error', async () => {
  const space = workspace({ a: fixture('scripted') });
  expect(await space.cli(['call', 'a__wire', '{"id": 9007199254740993}'])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('9007199254740993'),
  });
  expect(await space.cli(['call', 'a__echo', '-'], { input: '{"n": 1}' })).toMatchObject({
    code: 0,
    stdout: '{"n":1}\n',
  });
  expect((await space.cli(['call', 'a__big', '{"bytes": 3000000}'])).stdout).toHaveLength(3_000_001);
  expect(JSON.parse((await space.cli(['call', '--json', 'a__echo'])).stdout)).toEqual({
    content: [{ type: 'text', text: '{}' }],
  });
  for (const [args, said] of [
    [['a__crash'], 'out of memory'],
    [['echo'], 'Did you mean'],
    [['a__verbatim', JSON.stringify({ member: '"error":{"code":-5,"message":"declined"}' })], 'declined (error -5)'],
    [['a__echo', '{n: 1}'], 'double quotes'],
    [['a__echo', '[1]'], 'must be a JSON object'],
  ]) {
    const { code, stdout, stderr } = await space.cli(['call', ...args]);
    expect([code, stdout + stderr]).toEqual([1, expect.stringContaining(said)]);
  }
});

test('a misspelt command is not taken for serve', async () => {
  expect(await workspace().cli(['doktor'])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('Did you mean "doctor"?'),
  });
});

test('run by hand in a terminal, serve says what it waits for', async () => {
  const space = workspace({});
  const asTerminal = space.write('terminal.cjs', 'process.stdin.isTTY = true;');
  const child = spawn(process.execPath, ['--require', asTerminal, CLI], { cwd: space.project, env: space.env });
  expect(String(await once(child.stderr, 'data'))).toContain('waiting for an MCP client');
  child.stdin.end();
  expect(await once(child, 'exit')).toEqual([0, null]);
});

test('doctor says how to mend each thing that fails', async () => {
  const space = workspace({
    playwright: {},
    gone: { command: 'no-such-program' },
    figma: {},
    a: fixture('scripted', {}, { tools: { deny: ['ehco'] } }),
  });
  const { code, stdout } = await space.cli(['doctor'], { env: { QUALIEN_MCP_BROWSER: '/bin/false' } });
  expect(code).toBe(1);
  for (const line of [
    /^FAIL {2}playwright: The browser does not open/m,
    /^FAIL {2}gone: .*Install it/m,
    /^FAIL {2}figma: .*FIGMA_API_KEY/m,
    /^ok {4}a: started/m,
    /^warn {2}a: .*Did you mean "echo"/m,
    /3 to mend/,
  ]) {
    expect(stdout).toMatch(line);
  }
});

describeWith(['chromium'], 'with a browser', () => {
  test('doctor passes on the defaults', async () => {
    expect(await workspace().withDesktopBrowser().cli(['doctor'])).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('playwright: the browser opens'),
    });
  });
});
