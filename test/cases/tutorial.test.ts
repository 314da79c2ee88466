// Plays docs/tutorial.md in one shell, block by block. Its installation is tried by test/online/install.test.ts.
import { spawn } from 'node:child_process';
import { chmodSync, cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test, vi } from 'vitest';
import { connectRemote, portOf } from '../../examples/tv-app/remote.mjs';
import { connect } from '../support/clients.ts';
import { freePort } from '../support/databases.ts';
import { describeWith } from '../support/programs.ts';
import { CLI, ROOT, workspace } from '../support/workspace.ts';
import { explorer } from '../web/support/explorer.ts';
import { textIn } from './support/cases.ts';

/** Runs a line, and gives its exit code and output. */
function shellIn(space, env) {
  const shell = spawn('bash', [], { cwd: space.project, env, detached: true });
  space.onDispose(() => process.kill(-shell.pid, 'SIGKILL'));
  let said = '';
  for (const stream of [shell.stdout, shell.stderr])
    stream.on('data', (chunk) => {
      said += chunk;
    });
  return async (line) => {
    said = '';
    shell.stdin.write(`${line}\necho "code=$?"\n`);
    const hasEnded = () => /code=\d+/.test(said) && (!line.endsWith('&') || said.includes('http://'));
    await vi.waitUntil(hasEnded, { timeout: 240_000 });
    return { code: Number(/code=(\d+)/.exec(said)[1]), said };
  };
}

describeWith(['chromium'], 'the tutorial', () => {
  test('works as it is written', { timeout: 600_000 }, async () => {
    const space = workspace().withDesktopBrowser();
    const [web, tv] = [await freePort(), await freePort()];
    const page = readFileSync(join(ROOT, 'docs', 'tutorial.md'), 'utf8')
      .replaceAll('3000', web)
      .replaceAll('8080', tv);
    cpSync(join(ROOT, 'examples'), space.path('examples'), { recursive: true });
    space.write('qualien-mcp.config.json', {});
    space.write('bin/qualien-mcp', `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@" </dev/null\n`);
    chmodSync(space.path('bin/qualien-mcp'), 0o755);
    const shell = shellIn(space, { ...space.env, PORT: web, PATH: `${space.path('bin')}:${process.env.PATH}` });
    let gateway;
    const editing = (change) => (text) =>
      space.write('cases/play.case.yaml', change(textIn(space, 'cases/play.case.yaml'), text));

    // What the reader or the assistant does, for each block that is no command.
    const byHand = [
      async () => {
        gateway = await connect(space);
        const flow = async (it) => {
          await it.open(`http://127.0.0.1:${web}`);
          await it.type('textbox', 'Buy milk');
          await it.click('button');
        };
        await explorer(gateway.call).record('Add a note', flow, 'cases/note.case.yaml');
        await gateway.client.close();
      },
      (text) => {
        expect(textIn(space, 'cases/note.case.yaml').replace(/^ +was: .*\n/m, '')).toContain(text);
        // A reader with no assistant has only this.
        space.write('cases/note.case.yaml', text);
      },
      (text) => space.write('qualien-mcp.config.json', text.replace('"id"', '"profileDir": "chrome", "id"')),
      async () => {
        gateway = await connect(space);
        await gateway.json('tv__record', { action: 'start' });
        const remote = await connectRemote(portOf(space.path('chrome')));
        for (const key of ['RIGHT', 'RIGHT', 'ENTER', 'ENTER']) await remote.tap(key).then(() => sleep(1000));
        remote.close();
      },
      async () => {
        expect((await gateway.json('tv__record', { action: 'stop' })).ok).toBe(true);
        await gateway.json('tv__record', { action: 'write', path: 'cases/play.case.yaml' });
        await gateway.client.close();
      },
      editing((all, text) => all.replace('steps:\n', () => `steps:\n${text}`)),
      editing((all, text) => all.replace(/^steps:\n( .*\n)+/m, (steps) => steps + text)),
    ];
    const [_install, ...blocks] = page.matchAll(/^```(\w+)\n([\s\S]*?)^```|^> .*/gm);
    for (const [, language, text] of blocks) {
      if (language !== 'sh') await byHand.shift()(text);
      for (const line of language === 'sh' ? text.trim().split('\n') : []) {
        const { code, said } = await shell(line);
        expect(code, `${line}\n${said}`).toBe(Number(/# exits with (\d)/.exec(line)?.[1] ?? 0));
      }
    }
    expect(byHand).toEqual([]);
  });
});
