// A desktop app: type, send, see it running, then see it idle.
import type { Locator, Page } from 'playwright-core';
import { messageOf } from '../../../core/errors.ts';
import { shorten } from '../../../core/text.ts';
import { poll, settlesWithin, sleep, unlessAborted } from '../../../core/waiting.ts';
import { meaningOf } from '../engine/questions.ts';
import type { GuiFields } from '../options.ts';
import {
  AgentFailure,
  type Assignment,
  type Conversation,
  failureFrom,
  type Prompt,
  type Reply,
} from './conversation.ts';
import { GuiWindow } from './gui-window.ts';

const DEFAULTS = {
  pollIntervalMs: 250,
  stableRounds: 8,
  idleTimeoutMs: 30_000,
  stallTimeoutMs: 600_000,
  cancelWaitMs: 10_000,
};
/** A short turn must not slip between two looks. */
const FIRST_POLL_MS = 20;
const ACTION_MS = 10_000;

export class GuiConversation implements Conversation {
  private readonly gui: GuiFields & typeof DEFAULTS;
  private readonly window: GuiWindow;
  private readonly running: string | undefined;
  private page: Page | undefined;

  constructor(private readonly assignment: Assignment) {
    this.gui = { ...DEFAULTS, ...assignment.profile.gui } as GuiFields & typeof DEFAULTS;
    this.window = new GuiWindow(assignment, this.gui);
    this.running = this.gui.selectors.running ?? this.gui.selectors.stop;
  }

  async turn(prompt: Prompt): Promise<Reply> {
    const { signal, profile } = this.assignment;
    if (!this.running)
      throw new AgentFailure(
        'environment',
        `The profile "${profile.id}" needs gui.selectors.running or gui.selectors.stop.`,
      );
    let wasSent = false;
    try {
      const isFirst = !this.page;
      this.page ??= await this.window.open();
      this.page.setDefaultTimeout(ACTION_MS);
      await unlessAborted(this.type(isFirst ? prompt.whole : prompt.next), signal);
      wasSent = true;
      await unlessAborted(this.send(), signal);
      const text = await unlessAborted(this.watch(), signal);
      this.assignment.log(text);
      return { text };
    } catch (error) {
      if (wasSent) await settlesWithin(this.stop(), this.gui.cancelWaitMs + ACTION_MS);
      signal.throwIfAborted();
      throw error instanceof AgentFailure ? error : failureFrom(profile, messageOf(error), false);
    }
  }

  close(): Promise<void> {
    return this.window.close();
  }

  private find(selector: string): Locator {
    return (this.page as Page).locator(selector).visible().last();
  }

  private async shows(selector: string | undefined): Promise<boolean> {
    return selector !== undefined && (await this.find(selector).count()) > 0;
  }

  private async type(text: string): Promise<void> {
    const { input, newChat } = this.gui.selectors;
    // Otherwise someone else's turn would be taken for ours.
    if (await this.shows(this.running))
      throw new AgentFailure('environment', 'The app is busy with something else. Wait for it, then rework the task.');
    if (newChat && !this.assignment.session) await this.find(newChat).click();
    this.assignment.session = 'window';
    await this.find(input).fill(text);
  }

  private send(): Promise<void> {
    const { input, send } = this.gui.selectors;
    return send ? this.find(send).click() : this.find(input).press('Enter');
  }

  private async lastReply(): Promise<string> {
    const { reply } = this.gui.selectors;
    return reply ? ((await this.find(reply).allInnerTexts())[0] ?? '') : '';
  }

  private async watch(): Promise<string> {
    const { selectors, pollIntervalMs, stableRounds, idleTimeoutMs, stallTimeoutMs } = this.gui;
    const { signal, profile } = this.assignment;
    let wasSeenRunning = false;
    let [since, idleLooks, seen] = [Date.now(), 0, ''];
    for (; ; await sleep(wasSeenRunning ? pollIntervalMs : FIRST_POLL_MS, signal)) {
      const isRunning = await this.shows(this.running);
      if (isRunning && !wasSeenRunning) this.assignment.note('The app is running.');
      wasSeenRunning ||= isRunning;
      if (await this.shows(selectors.login)) throw failureFrom(profile, 'it shows its login page.', true);
      if (selectors.dialog && (await this.shows(selectors.dialog))) {
        await this.answerDialog(selectors.dialog);
        [since, idleLooks] = [Date.now(), 0];
      } else if (wasSeenRunning) {
        const text = isRunning ? await this.find('body').innerText() : await this.lastReply();
        idleLooks = isRunning || text !== seen ? 0 : idleLooks + 1;
        if (idleLooks >= stableRounds) return text;
        if (text !== seen) [since, seen] = [Date.now(), text];
        if (Date.now() - since > stallTimeoutMs)
          throw new AgentFailure(
            'timeout',
            `The app showed nothing new for ${stallTimeoutMs} ms. Look at it, then rework the task.`,
          );
      } else if (Date.now() - since > idleTimeoutMs) {
        throw new AgentFailure(
          'environment',
          `The app was never seen running within ${idleTimeoutMs} ms of the prompt. Check the profile's selectors.`,
        );
      }
    }
  }

  /** Ends when the user has answered, through us or in the app itself. */
  private async answerDialog(selector: string): Promise<void> {
    const dialog = this.find(selector);
    const buttons = dialog.getByRole('button');
    const choices = (await buttons.allInnerTexts()).map((label, index) => ({
      id: `button ${index + 1}`,
      label: label.trim(),
      means: meaningOf(label),
    }));
    const text = shorten((await dialog.allInnerTexts())[0] ?? '', 2000);
    const over = new AbortController();
    const closed = async (): Promise<undefined> => {
      while (await this.shows(selector)) await sleep(this.gui.pollIntervalMs, over.signal);
    };
    const asked = this.assignment.ask({ text, choices, takesText: true }, over.signal);
    const answer = await Promise.race([asked, closed()]).finally(() => over.abort());
    await asked.catch(() => {});
    if (answer === undefined) return;
    const chosen = choices.findIndex(({ id }) => id === answer);
    const field = dialog.getByRole('textbox');
    if (chosen >= 0) await buttons.nth(chosen).click();
    else if (await field.count()) {
      await field.first().fill(answer);
      await field.first().press('Enter');
    }
    await sleep(this.gui.pollIntervalMs, this.assignment.signal);
  }

  private async stop(): Promise<void> {
    const { selectors, cancelWaitMs } = this.gui;
    // A dialog may cover the button, which a real click would wait for.
    if (selectors.stop && (await this.shows(selectors.stop))) {
      const button = this.find(selectors.stop);
      await button.click({ timeout: 1000 }).catch(() => button.dispatchEvent('click'));
    }
    const hasStopped = async (): Promise<boolean> => !(await this.shows(this.running));
    if (!(await poll(hasStopped, Boolean, { timeoutMs: cancelWaitMs, pauseMs: FIRST_POLL_MS })))
      this.assignment.note('The app has not stopped. Stop it by hand.');
  }
}
