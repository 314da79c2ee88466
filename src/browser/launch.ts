// A browser of our own for Playwright. It starts as a `Child`, so it cannot outlive the gateway.
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import type { Browser } from 'playwright-core';
import { messageOf, UserError } from '../core/errors.ts';
import { Child } from '../core/processes/child.ts';
import { safeEnvironment } from '../core/processes/environment.ts';
import { unlessAborted, withDeadline } from '../core/waiting.ts';
import { redact } from '../secrets/redact.ts';
import { browserTempIn, findBrowser, NO_ADDRESS_BAR_PAGES, NO_BROWSER, ownBrowserArgs } from './program.ts';
import { plainTransport } from './transport.ts';

export const START_MS = 45_000;

const HEADLESS = ['--headless=new', '--hide-scrollbars', '--mute-audio'];
const UNDER_TEST = [
  '--no-startup-window',
  // The same pixels on every run, whatever the screen, the graphics card and the load.
  ...['--force-color-profile=srgb', '--font-render-hinting=none', '--disable-lcd-text', '--disable-gpu'],
  ...[
    '--disable-partial-raster',
    '--disable-skia-runtime-opts',
    '--disable-checker-imaging',
    '--disable-smooth-scrolling',
  ],
  '--enable-unsafe-swiftshader',
  // Pictures stand still, and a page sees a mouse even where the machine has none.
  '--blink-settings=imageAnimationPolicy=2,primaryHoverType=2,availableHoverTypes=2,primaryPointerType=4,availablePointerTypes=4',
  // A page works at full speed though nobody looks at it, and Back loads it anew.
  ...[
    '--disable-background-timer-throttling',
    '--disable-backgrounding-occluded-windows',
    '--disable-renderer-backgrounding',
  ],
  ...['--disable-ipc-flooding-protection', '--disable-back-forward-cache', '--allow-pre-commit-input'],
  // Nothing stops to ask.
  ...['--disable-popup-blocking', '--disable-prompt-on-repost', '--disable-hang-monitor'],
  ...['--disable-field-trial-config', '--disable-default-apps', '--disable-component-extensions-with-background-pages'],
  // Each context has a hidden window, whose address bar would cost more than the page.
  `${NO_ADDRESS_BAR_PAGES},PreloadTopChromeWebUI,HttpsUpgrades,PaintHolding,Translate,MediaRouter,OptimizationHints,LensOverlay`,
];

/** The address that a browser, or its server, prints on `output`. */
export function endpointOf(child: Child, output: Readable, cure: string): Promise<string> {
  const announced = new Promise<string>((resolve, reject) => {
    let seen = '';
    output.on('data', (chunk: Buffer) => {
      seen = seen.slice(-1000) + chunk;
      const endpoint = /(?:^|DevTools listening on )(ws:\S+)\s/m.exec(seen)?.[1];
      if (endpoint) resolve(endpoint);
    });
    void child.exited.then(({ text }) =>
      reject(new UserError(`The browser ${text}. ${cure}\n${child.lastStderr()}`.trim())),
    );
  });
  return withDeadline(announced, START_MS, () => `The browser did not start within ${START_MS} ms. Try it by hand.`);
}

export interface Launch {
  /** Default: the user's installed Chrome, Chromium or Edge. */
  command?: string | undefined;
  isHeaded?: boolean | undefined;
}

/** It starts when it is made. */
export class OwnBrowser {
  readonly connected: Promise<Browser>;
  /** Where Playwright keeps downloads and traces. It goes with the browser. */
  readonly folder: string;
  private readonly child: Child;

  constructor({ command = findBrowser(), isHeaded }: Launch = {}) {
    if (!command) throw new UserError(NO_BROWSER);
    const scratchFolder = mkdtempSync(join(tmpdir(), 'qualien-page-'));
    const args = [...ownBrowserArgs(join(scratchFolder, 'profile')), ...(isHeaded ? [] : HEADLESS), ...UNDER_TEST];
    const env = { ...safeEnvironment(), ...browserTempIn(scratchFolder) };
    this.folder = join(scratchFolder, 'artifacts');
    this.child = new Child({ command, args, env, cwd: tmpdir(), scratchFolder });
    this.child.stdout.resume();
    const announced = endpointOf(this.child, this.child.stderr, 'Set QUALIEN_MCP_BROWSER to another.');
    const opened = announced.then((endpoint) => plainTransport(endpoint, START_MS));
    this.connected = Promise.all([opened, import('./playwright.ts')]).then(([transport, { playwright }]) =>
      playwright.chromium.connectOverCDP(transport, { timeout: START_MS, artifactsDir: this.folder, isLocal: true }),
    );
    // Whoever needs the browser hears of a failure. It may be stopped before anyone does.
    this.connected.catch(() => {});
  }

  stop(): Promise<void> {
    return this.child.stop();
  }
}

export async function withBrowser<Value>(
  signal: AbortSignal,
  use: (browser: Browser) => Promise<Value>,
  launch?: Launch,
): Promise<Value> {
  const own = new OwnBrowser(launch);
  try {
    return await unlessAborted(own.connected.then(use), signal);
  } finally {
    await own.stop();
  }
}

/** Playwright's own words, without its call log. */
export function reasonOf(error: unknown): string {
  return redact(messageOf(error).split('\n', 1)[0] ?? '').replace(/^\w+\.\w+: /, '');
}
