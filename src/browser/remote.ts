// A browser on another machine: behind a Playwright server, or at a CDP address.
import type { Browser } from 'playwright-core';
import type { BrowserChoice, RemoteAddress } from '../cases/surface.ts';
import { UserError } from '../core/errors.ts';
import { isLoopback } from '../core/loopback.ts';
import { settlesWithin, withDeadline } from '../core/waiting.ts';
import { processRedactor } from '../secrets/redactor.ts';
import { reasonOf, START_MS } from './launch.ts';

const PING_EVERY_MS = 5000;
const ANSWER_MS = 15_000;
const CLOSE_MS = 2000;

/** A Playwright server can send its browser's requests back to this machine. Only those for the app are let through. */
function tunnelTo(baseUrl: string | undefined): string | undefined {
  const url = URL.parse(baseUrl ?? '');
  if (!url || !isLoopback(url.hostname)) return undefined;
  return `${url.hostname}:${url.port || (url.protocol === 'https:' ? 443 : 80)}`;
}

/** It connects when it is made. */
export class RemoteBrowser {
  readonly connected: Promise<Browser>;
  /** Without the path and the query, which often hold a key. */
  private readonly shown: string;
  private lostBecause: string | undefined;
  private ping: (() => Promise<unknown>) | undefined;
  private pinging: NodeJS.Timeout | undefined;

  constructor(
    { url, isCdp }: RemoteAddress,
    engine: NonNullable<BrowserChoice['engine']>,
    baseUrl: string | undefined,
  ) {
    const { protocol, host } = new URL(url);
    this.shown = `${protocol}//${host}`;
    processRedactor.learnFromUrl(url);
    const connect = async (): Promise<Browser> => {
      const type = (await import('./playwright.ts')).playwright[engine];
      // CDP gives no access to the other machine's files, so a `download` step needs a Playwright server.
      const browser = await (isCdp
        ? type.connectOverCDP(url, { timeout: START_MS })
        : type.connect(url, { timeout: START_MS, exposeNetwork: tunnelTo(baseUrl) }));
      const found = browser.browserType().name();
      if (found !== engine) throw new UserError(`it is ${found}, and ${engine} was asked for`);
      // A machine that drops off the network closes no connection, and its pages would look frozen.
      const idle = await browser.newContext();
      this.ping = () => idle.cookies();
      this.pinging = setInterval(() => void this.loss(), PING_EVERY_MS).unref();
      return browser;
    };
    this.connected = withDeadline(connect(), 2 * START_MS, () => 'it does not answer').catch((error: unknown) => {
      const versions = /Server version: *(\S+)[\s\S]*client version: *(\S+)/i.exec(String(error));
      const reason = versions
        ? `it runs Playwright ${versions[1]}, and must run ${versions[2]}`
        : reasonOf(error).replaceAll(url, this.shown);
      throw new UserError(`The browser at ${this.shown} cannot be used: ${reason}`);
    });
    // Whoever needs the browser hears of a failure.
    this.connected.catch(() => {});
  }

  /** Asks it, and says why if it is gone. */
  async loss(): Promise<string | undefined> {
    if (!this.ping || this.lostBecause) return this.lostBecause;
    await withDeadline(this.ping(), ANSWER_MS, () => `it gave no answer for ${ANSWER_MS / 1000} s`).catch(
      (error: unknown) => {
        this.lostBecause ??= `The browser at ${this.shown} was lost, so the app may not be at fault: ${reasonOf(error)}`;
        return this.stop();
      },
    );
    return this.lostBecause;
  }

  get isLost(): boolean {
    return this.lostBecause !== undefined;
  }

  /** It stays open for others. */
  async stop(): Promise<void> {
    clearInterval(this.pinging);
    await settlesWithin(
      this.connected.then((browser) => browser.close()),
      CLOSE_MS,
    );
  }
}
