import type {
  Recording,
  SeenCall,
  StartRecorder,
  SurfaceRecorder,
  Transcript,
} from '../../../cases/recording/surface-recorder.ts';
import { messageOf } from '../../../core/errors.ts';
import { stringifyJson } from '../../../core/json.ts';
import { settlesWithin, withDeadline } from '../../../core/waiting.ts';
import { isPlaywright } from '../cases/playwright.ts';
import { asCallTranscript, todoFor } from './as-call.ts';
import { httpTranscript } from './http.ts';
import { OwnSteps, webKeyOf } from './own-steps.ts';
import { PageRecorder, warnOfBlindness } from './page-recorder.ts';
import { LOOK_MS, Watcher } from './watcher.ts';

class BrowserRecorder implements SurfaceRecorder {
  /** The first Playwright server that the assistant uses. Any other is recorded as calls. */
  private joined: { server: string; watcher: Watcher; page?: PageRecorder } | undefined;
  /** The call to it that is under way. An assistant may send several at once. */
  private turn: Promise<unknown> = Promise.resolve();

  constructor(private readonly recording: Recording) {}

  async before(call: SeenCall): Promise<Transcript | undefined> {
    const { recording } = this;
    const { info, args } = call;
    if (isPlaywright(info) && info.server === (this.joined?.server ?? info.server)) return this.inTurn(call);
    // A request or a query may use what the page has just made.
    if (this.joined?.page?.isOpen) await this.bounded(this.joined.page.close());
    if (!call.isRead) await this.joined?.page?.confirmSaves();
    if (info.use === 'web') return httpTranscript(recording, call);
    if (info.use === 'chrome-devtools' && /"\w*uid":/i.test(stringifyJson(args)))
      return { steps: () => [todoFor(recording, call)] };
    return isPlaywright(info) ? asCallTranscript(recording, call) : undefined;
  }

  async flush(): Promise<void> {
    const { page, watcher } = this.joined ?? {};
    if (page?.isOpen) await this.bounded(page.close());
    await page?.confirmSaves();
    page?.end();
    await watcher?.server.detach();
  }

  private bounded<Value>(work: Promise<Value>): Promise<Value | undefined> {
    const late = (): string => `it did not answer within ${2 * LOOK_MS} ms`;
    return withDeadline(work, 2 * LOOK_MS, late).catch((error: unknown) => warnOfBlindness(this.recording, error));
  }

  private async inTurn(call: SeenCall): Promise<Transcript> {
    const earlier = this.turn;
    let endTurn = (): void => {};
    this.turn = new Promise<void>((resolve) => {
      endTurn = resolve;
    });
    const page = await this.join(call).finally(() => settlesWithin(earlier, 3 * LOOK_MS));
    const transcript =
      (page && (await this.bounded(page.before(call)))) ?? (await asCallTranscript(this.recording, call));
    return {
      ...transcript,
      onEnd() {
        transcript.onEnd?.();
        endTurn();
      },
    };
  }

  private async join({ name, info }: SeenCall): Promise<PageRecorder | undefined> {
    const { recording } = this;
    // Without it, a case could not run browser steps.
    if (webKeyOf(recording) === undefined) return undefined;
    const isFirst = !this.joined;
    this.joined ??= { server: info.server, watcher: new Watcher(recording, name) };
    const { watcher } = this.joined;
    if (!isFirst && (!this.joined.page || name.endsWith('browser_close'))) return this.joined.page;
    try {
      const context = await watcher.session.open();
      if (isFirst && (await context.cookies()).length > 0)
        recording.warnings.push(
          'The browser had cookies before the recording, and a replay starts with none. If it was logged in, give the case a "login".',
        );
    } catch (error) {
      recording.warnings.push(
        `The page cannot be seen, so the case has the calls as they were made, and no checks of its own. ${messageOf(error)}`,
      );
      return undefined;
    }
    if (this.joined.page) return this.joined.page;
    const steps = new OwnSteps(recording, watcher.session);
    // Any step gives the session the web server's settings, such as the attribute that holds test ids.
    await steps.take('mark', {}, true);
    this.joined.page = new PageRecorder(recording, watcher, steps);
    return this.joined.page;
  }
}

export const startRecorder: StartRecorder = async (recording) => new BrowserRecorder(recording);
