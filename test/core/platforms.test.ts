// Nothing here runs on Windows or macOS: the code is told that it does, and judged by what those systems document.
import * as fs from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { assistants } from '../../src/cli/init/assistants.ts';
import { writeFileAtomic } from '../../src/core/files.ts';
import { findProgram } from '../../src/core/processes/environment.ts';
import { forWindows } from '../../src/core/processes/windows.ts';
import { fixture, workspace } from '../support/workspace.ts';

vi.mock('node:fs', async (original) => {
  const real = await original();
  return { ...real, renameSync: vi.fn(real.renameSync) };
});

function onWindows(env = {}) {
  const real = Object.getOwnPropertyDescriptor(process, 'platform');
  Object.defineProperty(process, 'platform', { value: 'win32' });
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  onTestFinished(() => {
    Object.defineProperty(process, 'platform', real);
    vi.unstubAllEnvs();
  });
}

describe('on Windows', () => {
  test('a program is found by PATHEXT, also with a dot in its name or quotes round its folder', () => {
    const space = workspace();
    const [, npx, python] = ['npx', 'npx.cmd', 'python3.12.exe'].map((name) => space.write(`my tools/${name}`, ''));
    onWindows({ PATHEXT: '.EXE;;.CMD;' });
    const env = { Path: `${space.temp}${delimiter}"${space.path('my tools')}"` };
    expect(['npx', 'npx.cmd', 'python3.12'].map((name) => findProgram(name, env))).toEqual([npx, npx, python]);
  });

  test("the config's spelling of a variable wins, and a program on PATH wins over the project's", () => {
    const space = workspace();
    space.write('npm.cmd', '');
    const npm = space.write('../tools/npm.cmd', '');
    onWindows();
    const env = { PATH: space.temp, HTTP_PROXY: 'ours', Path: dirname(npm), http_proxy: 'theirs' };
    const command = { command: 'npm', args: ['test'], cwd: space.project, env };
    expect(forWindows(command)).toEqual({
      ...command,
      command: npm,
      env: { Path: dirname(npm), http_proxy: 'theirs' },
    });
    expect(() => forWindows({ ...command, args: ['two\nlines'] })).toThrow(/batch file.*line break.*stdin/);
  });

  test('a file that is in use for a moment is still replaced', () => {
    const path = workspace().write('task.json', 'old');
    onWindows();
    vi.mocked(fs.renameSync).mockImplementationOnce(() => {
      throw Object.assign(new Error('in use'), { code: 'EPERM' });
    });
    writeFileAtomic(path, 'new');
    expect(fs.readFileSync(path, 'utf8')).toBe('new');
  });

  test("the packaged Claude Desktop's own config comes before the usual one", () => {
    const space = workspace();
    const packaged = space.write('Local/Packages/Claude_abc/LocalCache/Roaming/Claude/claude_desktop_config.json', {});
    onWindows({ LOCALAPPDATA: space.path('Local'), APPDATA: space.path('Roaming') });
    const { userFiles } = assistants().find(({ name }) => name === 'claude-desktop');
    expect(userFiles).toEqual([packaged, space.path('Roaming/Claude/claude_desktop_config.json')]);
  });
});

test('a script that asks for node starts although PATH has none, as under a desktop assistant on macOS', async () => {
  const space = workspace();
  const [script] = fixture('counter').args;
  const command = space.write('server.mjs', `#!/usr/bin/env node\nimport ${JSON.stringify(script)};\n`);
  fs.chmodSync(command, 0o755);
  space.configure({ own: { command } });
  const { stdout } = await space.cli(['tools'], { env: { PATH: join(space.temp, 'bin') } });
  expect(stdout).toContain('own__');
});
