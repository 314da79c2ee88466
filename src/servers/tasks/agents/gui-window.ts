// Finds a desktop app's window over the DevTools protocol, starting the app if need be.
import type { Browser, Page } from 'playwright-core';
import { reasonOf } from '../../../browser/launch.ts';
import { playwright } from '../../../browser/playwright.ts';
import type { Child } from '../../../core/processes/child.ts';
import { sleep, unlessAborted } from '../../../core/waiting.ts';
import type { GuiFields } from '../options.ts';
import { AgentFailure, type Assignment, argumentsFor, failureFrom, onLines, startAgent } from './conversation.ts';

const START_MS = 30_000;
const RETRY_MS = 100;

export class GuiWindow {
  private child: Child | undefined;
  private browser: Browser | undefined;
  private endpoint: string | undefined;

  constructor(
    private readonly assignment: Assignment,
    private readonly gui: GuiFields,
  ) {
    this.endpoint = gui.cdpPort === undefined ? undefined : `http://127.0.0.1:${gui.cdpPort}`;
  }

  /** The page that shows the prompt's input. */
  async open(): Promise<Page> {
    const { profile, signal } = this.assignment;
    const { input, login } = this.gui.selectors;
    let problem = await this.connect();
    if (!this.browser) this.start(problem);
    for (const giveUpAt = Date.now() + START_MS; Date.now() < giveUpAt; await sleep(RETRY_MS, signal)) {
      problem = this.browser ? `no window shows ${input}` : await this.connect();
      for (const page of this.browser?.contexts().flatMap((context) => context.pages()) ?? []) {
        const shows = (selector: string): Promise<boolean> =>
          unlessAborted(page.locator(selector).visible().count(), signal).then(Boolean, () => false);
        if (login && (await shows(login))) throw failureFrom(profile, 'it shows its login page.', true);
        if (await shows(input)) return page;
      }
    }
    const said = this.child?.lastStderr().slice(-600) ?? '';
    throw new AgentFailure(
      'environment',
      `The app of "${profile.id}" is not ready: ${problem}. Check its profile. ${said}`.trim(),
    );
  }

  /** An app that was already running is only disconnected from. */
  async close(): Promise<void> {
    await this.child?.stop();
    await this.browser?.close().catch(() => {});
  }

  /** Returns what went wrong, if it did. */
  private async connect(): Promise<string> {
    if (!this.endpoint) return 'it has opened no DevTools port';
    try {
      this.browser = await unlessAborted(
        playwright.chromium.connectOverCDP(this.endpoint, { timeout: START_MS }),
        this.assignment.signal,
      );
      return 'it has no window';
    } catch (error) {
      this.assignment.signal.throwIfAborted();
      return reasonOf(error);
    }
  }

  private start(problem: string): void {
    const { assignment, gui } = this;
    const program = gui.exePath ?? assignment.profile.command;
    if (!program) {
      throw new AgentFailure(
        'environment',
        `The app of "${assignment.profile.id}" does not answer (${problem}). Start it with --remote-debugging-port, or set gui.exePath.`,
      );
    }
    const own = [
      `--remote-debugging-port=${gui.cdpPort ?? 0}`,
      ...(gui.userDataDir ? [`--user-data-dir=${gui.userDataDir}`] : []),
    ];
    this.child = startAgent(assignment, program, [...own, ...argumentsFor(assignment, gui.exeArgs)]);
    this.child.stdout.resume();
    onLines(this.child.stderr, (line) => {
      this.endpoint ??= /DevTools listening on (ws:\/\/127\.0\.0\.1:\S+)/.exec(line)?.[1];
    });
  }
}
