// A browser of our own for one page. It starts as a `Child`, so it cannot outlive the gateway.
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Browser } from 'playwright-core';
import { browserTempIn, findBrowser, NO_BROWSER, ownBrowserArgs } from '../../src/core/browser.ts';
import { UserError } from '../../src/core/errors.ts';
import { Child } from '../../src/core/processes/child.ts';
import { safeEnvironment } from '../../src/core/processes/environment.ts';
import { unlessAborted, withDeadline } from '../../src/core/waiting.ts';

const START_MS = 45_000;

function endpointOf(child: Child): Promise<string> {
  const announced = new Promise<string>((resolve, reject) => {
    let seen = '';
    child.stderr.on('data', (chunk: Buffer) => {
      seen = seen.slice(-1000) + chunk;
      const endpoint = /DevTools listening on (ws:\S+)\s/.exec(seen)?.[1];
      if (endpoint) resolve(endpoint);
    });
    void child.exited.then(({ text }) =>
      reject(new UserError(`The browser ${text}. Set QUALIEN_MCP_BROWSER to another.\n${child.lastStderr()}`.trim())),
    );
  });
  return withDeadline(announced, START_MS, () => `The browser did not start within ${START_MS} ms. Try it by hand.`);
}

export async function withBrowser<Value>(
  signal: AbortSignal,
  use: (browser: Browser) => Promise<Value>,
): Promise<Value> {
  const command = findBrowser();
  if (!command) throw new UserError(NO_BROWSER);
  const scratchFolder = mkdtempSync(join(tmpdir(), 'qualien-page-'));
  const args = [...ownBrowserArgs(join(scratchFolder, 'profile')), '--headless=new', '--no-startup-window'];
  const env = { ...safeEnvironment(), ...browserTempIn(scratchFolder) };
  const child = new Child({ command, args, env, cwd: tmpdir(), scratchFolder });
  child.stdout.resume();
  const work = async (): Promise<Value> => {
    const [endpoint, { chromium }] = await Promise.all([endpointOf(child), import('playwright-core')]);
    return use(await chromium.connectOverCDP(endpoint, { timeout: START_MS, artifactsDir: scratchFolder }));
  };
  try {
    return await unlessAborted(work(), signal);
  } finally {
    await child.stop();
  }
}
