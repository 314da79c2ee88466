// Playwright's builds of Firefox and WebKit. It must start them itself, so it does that in a `Child`, which cannot outlive us.
import { mkdtempSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Browser } from 'playwright-core';
import { UserError } from '../core/errors.ts';
import { statOf } from '../core/files.ts';
import { Child } from '../core/processes/child.ts';
import { safeEnvironment } from '../core/processes/environment.ts';
import { endpointOf, START_MS } from './launch.ts';

const playwrightCli = (): string =>
  join(dirname(createRequire(import.meta.url).resolve('playwright-core/package.json')), 'cli.js');

/** It starts when it is made. */
export class OtherEngine {
  readonly connected: Promise<Browser>;
  private child: Child | undefined;

  constructor(engine: 'firefox' | 'webkit', isHeaded: boolean) {
    this.connected = import('./playwright.ts').then(async ({ playwright: { [engine]: type } }) => {
      const executablePath = type.executablePath();
      if (!statOf(executablePath))
        throw new UserError(
          `Not run: Playwright's ${engine} is not installed. Get it with: node ${playwrightCli()} install ${engine}`,
        );
      const options = { executablePath, headless: !isHeaded, host: '127.0.0.1' };
      const scratchFolder = mkdtempSync(join(tmpdir(), 'qualien-page-'));
      const config = join(scratchFolder, 'launch.json');
      writeFileSync(config, JSON.stringify(options));
      const args = [playwrightCli(), 'launch-server', '--browser', engine, '--config', config];
      const env = { ...safeEnvironment(), TMPDIR: scratchFolder };
      this.child = new Child({ command: process.execPath, args, env, cwd: tmpdir(), scratchFolder });
      const cure = `Try it with: node ${playwrightCli()} ${engine === 'firefox' ? 'ff' : 'wk'}`;
      return type.connect(await endpointOf(this.child, this.child.stdout, cure), { timeout: START_MS });
    });
    // Whoever needs the browser hears of a failure.
    this.connected.catch(() => {});
  }

  async stop(): Promise<void> {
    if (!this.child) await Promise.allSettled([this.connected]);
    await this.child?.stop();
  }
}
