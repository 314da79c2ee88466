// Keeps the page's recorder in place, and drains it by polling: the one way that every engine has.
import { randomUUID } from 'node:crypto';
import { messageOf } from '../../../core/errors.ts';
import { LIMITS } from '../../../core/limits.ts';
import { oneAtATime, settlesWithin, sleep } from '../../../core/waiting.ts';
import { markupOf } from '../config/app-profile.ts';
import { ownTexts, withFrames } from '../driving/words.ts';
import { keyCodes, keyOf } from '../keys.ts';
import { Watcher } from '../network/watcher.ts';
import type { RecorderSetup } from '../page/api.ts';
import { DialogError } from '../protocol/errors.ts';
import type { Page } from '../protocol/page.ts';
import type { Session } from '../session.ts';
import type { Screen, TimelineEvent } from './timeline.ts';

const POLL_MS = 150;
const CATCH_UP_MS = 2000;
const RETRY_MS = 500;
/** The last key has had its effect when nothing has happened for this long. */
const QUIET_MS = 400;
/** A key that has had none yet, or has left the focus nowhere, gets this long. */
const UNANSWERED_MS = 2000;
const MOST_SCREENS_A_KEY = 30;
const LONGEST_SETTLING_MS = 3000;
const LONGEST_RECORDING_MS = 2 * 3_600_000;

/** What the page's own recorder cannot read. */
async function addUnread(screen: Screen, page: Page): Promise<void> {
  const own = await ownTexts(page, true);
  const { lines, canvases, unread } = await withFrames(page, own, true);
  screen.asides = [...(screen.asides ?? []), ...lines.slice(own.lines.length).map(({ text }) => text)];
  screen.hasUnread = unread !== undefined || canvases.length > 0;
}

export class Recorder {
  readonly timeline: TimelineEvent[] = [];
  readonly warnings = new Set<string>();
  keysSeen = 0;
  /** Key events that a script made, such as our own synthetic presses. */
  ignoredKeys = 0;
  /** Why the page cannot be reached just now. */
  problem: string | undefined;
  private readonly startedAt = performance.now();
  private readonly setup: RecorderSetup;
  private readonly watcher: Watcher;
  private readonly keyNames = new Map<unknown, string>();
  private readonly stopping = new AbortController();
  private polling: Promise<void> | undefined;
  private readonly inTurn = oneAtATime();
  private page: Page | undefined;
  /** From the page's clock to ours. */
  private clockShift = 0;
  private lastSerial = 0;
  private screensSinceKey = 0;
  private lastActAt = 0;
  private lastWords = '';
  private isUnanswered = false;

  constructor(
    private readonly session: Session,
    overlay: boolean,
  ) {
    const { profile, device } = session;
    this.setup = {
      id: randomUUID(),
      markup: markupOf(profile),
      focusExpression: profile.focusExpression ?? undefined,
      overlay,
    };
    this.watcher = new Watcher(session.collectors.network, profile);
    for (const [name, code] of keyCodes(device)) if (!this.keyNames.has(code)) this.keyNames.set(code, name);
    for (const letter of 'abcdefghijklmnopqrstuvwxyz') {
      const { keyCode } = keyOf(device, letter);
      if (!this.keyNames.has(keyCode)) this.keyNames.set(keyCode, letter);
    }
  }

  get elapsedMs(): number {
    return Math.round(performance.now() - this.startedAt);
  }

  get isOn(): boolean {
    return !this.stopping.signal.aborted;
  }

  async start(page: Page): Promise<void> {
    await this.install(page);
    this.polling = this.poll();
  }

  /** So that a status is as of now. */
  async catchUp(): Promise<void> {
    if (this.isOn) await settlesWithin(this.drain(), CATCH_UP_MS);
  }

  /** Takes what the page still holds, and leaves nothing in it. */
  async stop(): Promise<void> {
    const giveUpAt = this.elapsedMs + LONGEST_SETTLING_MS;
    const wasOn = this.isOn;
    this.stopping.abort();
    await this.polling;
    if (!wasOn) return;
    try {
      await this.drain();
      while (this.elapsedMs < Math.min(giveUpAt, this.lastActAt + (this.isUnanswered ? UNANSWERED_MS : QUIET_MS))) {
        await sleep(POLL_MS);
        await this.drain();
      }
      await this.page?.module('recorder', { once: true }).stop();
    } catch (error) {
      this.warnings.add(
        `The page could not be read at the end, so the last events may be missing. ${messageOf(error)}`,
      );
    }
  }

  private async poll(): Promise<void> {
    while (this.isOn) {
      await sleep(this.problem ? RETRY_MS : POLL_MS, this.stopping.signal).catch(() => {});
      const isFull = this.timeline.length > LIMITS.recordedEvents.max || this.elapsedMs > LONGEST_RECORDING_MS;
      if (this.isOn && (isFull || this.session.isClosed)) {
        const cause = isFull
          ? `it passed two hours or the limit on ${LIMITS.recordedEvents.name} (${LIMITS.recordedEvents.max})`
          : "the device's settings changed";
        this.warnings.add(`The recording ended by itself, because ${cause}. Later keys are missing.`);
        this.stopping.abort();
      }
      if (!this.isOn) return;
      this.problem = await this.drain().then(
        () => undefined,
        (error: unknown) => {
          if (error instanceof DialogError)
            this.warnings.add('A dialog of the browser was open. The key that closed it was not seen: add it by hand.');
          return messageOf(error);
        },
      );
    }
  }

  private async install(page: Page): Promise<void> {
    if (await page.module('recorder').wantsObjects()) await page.offerObjects('recorder');
    const { now, tellsTrusted } = await page.module('recorder').start(this.setup, this.lastSerial);
    this.clockShift = this.elapsedMs - now;
    this.page = page;
    if (!tellsTrusted)
      this.warnings.add(
        "This engine has no isTrusted, so keys that tools or the app itself sent cannot be told from the remote's.",
      );
  }

  /** One at a time, or two could take the same events. */
  private drain(): Promise<void> {
    return this.inTurn(() => this.takeEvents());
  }

  private async takeEvents(): Promise<void> {
    const page = this.session.livePage ?? (await this.session.attach());
    const batch = await page.module('recorder').drain(this.setup.id, this.lastSerial);
    if (!batch) {
      const cause = page === this.page ? 'The page loaded anew' : 'The connection dropped';
      this.warnings.add(`${cause} during the recording. The recorder was put back, but events may be missing.`);
      return this.install(page);
    }
    if (batch.wantsObjects) await page.offerObjects('recorder');
    // The quickest answer tells the two clocks apart best.
    this.clockShift = Math.min(this.clockShift, this.elapsedMs - batch.now);
    const shown = batch.entries.findLast(({ event }) => event.type === 'screen')?.event;
    if (shown?.type === 'screen' && shown.screen.hasUnread) await addUnread(shown.screen, page);
    const requests = this.watcher.takeUpTo(batch.now);
    const addRequestsBefore = (at: number): void => {
      while (requests[0] && requests[0].at < at) this.add(requests.shift() as TimelineEvent);
    };
    for (const { serial, event } of batch.entries) {
      this.lastSerial = serial;
      if ('at' in event) addRequestsBefore(event.at);
      if (event.type === 'ignored') this.ignoredKeys++;
      else if (event.type === 'warning') this.warnings.add(event.text);
      else this.add(event);
    }
    addRequestsBefore(Infinity);
    const loss = this.watcher.loss;
    if (loss) this.warnings.add(loss);
  }

  /** A clock that ticks is none. */
  private noteActivity(event: TimelineEvent, at: number): void {
    if (event.type === 'screen') {
      const words = event.screen.blocks.map(({ text }) => text.replace(/\d/g, '')).join('\n');
      if (words === this.lastWords) return;
      this.lastWords = words;
    }
    if (event.type === 'down') this.isUnanswered = true;
    if (event.type === 'view') this.isUnanswered = event.view.focus === null;
    this.lastActAt = at;
  }

  private add(event: TimelineEvent): void {
    const at = Math.max(this.timeline.at(-1)?.at ?? 0, event.at + this.clockShift);
    if (event.type === 'down' && !event.isRepeat) this.keysSeen++;
    if (event.type === 'down') this.screensSinceKey = 0;
    // A clock changes the screen each second, and of a long rest only the start and the end are needed.
    if (event.type === 'screen' && ++this.screensSinceKey > MOST_SCREENS_A_KEY)
      this.timeline.splice(
        this.timeline.findLastIndex(({ type }) => type === 'screen'),
        1,
      );
    this.noteActivity(event, at);
    this.timeline.push(
      'key' in event ? { ...event, at, key: this.keyNames.get(event.key) ?? event.key } : { ...event, at },
    );
  }
}
