// Real engines with an open inspector, as a TV has. Each lives as long as the workspace.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { vi } from 'vitest';
import { NO_ADDRESS_BAR_PAGES } from '../../../src/browser/program.ts';
import { Connection } from '../../../src/servers/tv/protocol/connection.ts';
import { findPage, httpGet } from '../../../src/servers/tv/protocol/discovery.ts';
import { program } from '../../support/programs.ts';

/** Chromium as it takes the least CPU time: few processes, and no new frame or spare process for each page. */
export const CHEAP_CHROME = [
  '--window-size=1280,860',
  '--disable-gpu',
  '--in-process-gpu',
  '--enable-features=NetworkServiceInProcess2',
  `${NO_ADDRESS_BAR_PAGES},RenderDocument,SpareRendererForSitePerProcess`,
];

/** Below the ephemeral range and apart for each worker, so that no other socket takes it before its program does. */
let nextPort = 20_000 + Number(process.env.VITEST_POOL_ID ?? 0) * 500;

export async function freePort() {
  for (;;) {
    const server = createServer().listen(++nextPort, '127.0.0.1');
    const isFree = await once(server, 'listening').then(
      () => true,
      () => false,
    );
    if (isFree) return once(server.close(), 'close').then(() => nextPort);
  }
}

function start(space, command, args, env = {}) {
  const child = spawn(command, args, {
    env: { ...space.env, ...env },
    detached: true,
    stdio: ['ignore', 'ignore', 'ignore', 'pipe'],
  });
  const exited = once(child, 'exit');
  const stop = async (signal = 'SIGKILL') => {
    if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid, signal);
    await exited;
  };
  return { child, stop };
}

function startQt(space, name, url, port, env) {
  const view = `WebEngineView { width: 1280; height: 720; focus: true; url: ${JSON.stringify(url)}\n onJavaScriptDialogRequested: request.accepted = true }`;
  const qml = space.write(`host-${port}.qml`, `import QtQuick 2.0\nimport QtWebEngine 1.4\n${view}\n`);
  return start(space, program(name), [qml], {
    QTWEBENGINE_DISABLE_SANDBOX: '1',
    QT_QUICK_BACKEND: 'software',
    QTWEBENGINE_REMOTE_DEBUGGING: `127.0.0.1:${port}`,
    ...env,
  });
}

/** An X server. Returns its DISPLAY. */
export async function startScreen(space) {
  const screen = start(space, 'Xvfb', [
    // Qt 5.12 would turn the repeats of a held key into taps.
    '-r',
    '-displayfd',
    '3',
    '-screen',
    '0',
    '1280x720x24',
    '-nolisten',
    'tcp',
    '-nolisten',
    'unix',
  ]);
  space.onDispose(() => screen.stop('SIGTERM'));
  const [display] = await once(screen.child.stdio[3], 'data');
  return `:${String(display).trim()}`;
}

const STARTERS = {
  chromium: (space, url, port) =>
    start(space, program('chromium'), [
      ...['--headless=new', '--no-sandbox', '--no-first-run', '--disable-dev-shm-usage'],
      ...CHEAP_CHROME,
      `--user-data-dir=${mkdtempSync(join(space.top, 'chromium-'))}`,
      `--remote-debugging-port=${port}`,
      url,
    ]),
  'webkit-538'(space, url, port, { script: more = '' }) {
    const script = `var page = require('webpage').create();
      page.viewportSize = { width: 1280, height: 720 };
      page.onError = function () {};
      page.open(${JSON.stringify(url)});`;
    const host = space.write(`host-${port}.js`, script + more);
    return start(space, program('webkit-538'), [
      `--remote-debugger-port=${port}`,
      '--remote-debugger-autorun=yes',
      host,
    ]);
  },
  async 'chromium-56'(space, url, port, { display }) {
    return startQt(space, 'chromium-56', url, port, { DISPLAY: display ?? (await startScreen(space)) });
  },
  'chromium-69': (space, url, port, { display }) =>
    startQt(space, 'chromium-69', url, port, display ? { DISPLAY: display } : { QT_QPA_PLATFORM: 'offscreen' }),
};

/** Chromium lists an address from the moment that it asks for it, when the page is still blank and named after it. */
function hasLoaded(list, host) {
  if (!list.startsWith('[')) return list.includes(host);
  return JSON.parse(list).some(
    ({ url, title }) => url.includes(host) && !['', 'about:blank'].includes(title) && !title.includes(host),
  );
}

/** Resolves once the engine shows the page at `url`, which needs a title. */
export async function startEngine(space, name, url, chosenPort?, host = {}) {
  const port = chosenPort ?? (await freePort());
  const { stop } = await STARTERS[name](space, url, port, host);
  space.onDispose(stop);
  const list = `http://127.0.0.1:${port}/${name === 'webkit-538' ? '' : 'json/list'}`;
  const isShown = async () => hasLoaded((await httpGet(list).catch(() => ({ body: '' }))).body, new URL(url).host);
  await vi.waitUntil(isShown, { timeout: 60_000, interval: 100 });
  return { port, stop };
}

/** What a page sees when a TV hides its app, or shows it again. */
export const showing = (
  isShown,
) => `Object.defineProperty(document, 'hidden', { value: ${!isShown}, configurable: true });
  document.dispatchEvent(new Event('visibilitychange'))`;

export async function showApp({ port }, isShown) {
  const connection = await Connection.open(await findPage('127.0.0.1', port));
  await connection.send('Runtime.evaluate', { expression: showing(isShown) });
  connection.close('done');
}
