import { messageOf } from '../../../core/errors.ts';
import { asObject } from '../../../core/objects.ts';
import { shorten } from '../../../core/text.ts';
import { sleep } from '../../../core/waiting.ts';
import type { newCollectors } from '../collectors/index.ts';
import { type AppProfile, markupOf } from '../config/app-profile.ts';
import type { Device } from '../config/device.ts';
import type { Markup, Playback, Sample, Target } from '../page/api.ts';
import { fitOf, squeeze } from '../page/text-match.ts';
import { PageError } from '../protocol/errors.ts';
import type { Page } from '../protocol/page.ts';
import type { NetworkRemote } from '../remotes/socket.ts';
import type { Pace } from './pace.ts';
import type { Refs } from './refs.ts';
import type { Speed } from './speed.ts';

/** What outlasts a call to a device. */
export interface DeviceState {
  readonly device: Device;
  readonly inputMode: NonNullable<Device['inputMode']>;
  readonly speed: Speed;
  readonly pace: Pace;
  readonly refs: Refs;
  readonly livePage: Page | undefined;
  readonly collectors: ReturnType<typeof newCollectors>;
  readonly networkFaults: { misses(player: Playback): boolean };
  networkRemote(signal: AbortSignal): Promise<NetworkRemote>;
  disconnect(reason: string): void;
}

/** The running app, for the length of one call. */
export class App {
  readonly markup: Markup;

  constructor(
    readonly session: DeviceState,
    readonly page: Page,
    readonly profile: AppProfile,
    readonly signal: AbortSignal,
  ) {
    this.markup = markupOf(profile);
  }

  pause(ms: number): Promise<void> {
    return sleep(Math.max(0, ms), this.signal);
  }

  /** Where the focus is, and whether that is `target`. */
  async sample(target: Target = {}): Promise<Sample> {
    const { page, session } = this;
    let inDom = await page.app.sample(this.markup, target);
    if (inDom.wantsObjects && (await page.offerObjects('app'))) inDom = await page.app.sample(this.markup, target);
    // A video's start and stalls can be told only if they are watched for.
    if (session.pace.follow(inDom.document)) await page.module('video').watch();
    session.speed.noteFrames(inDom);
    const { focusExpression } = this.profile;
    return focusExpression ? { ...inDom, ...(await this.sampleCanvas(focusExpression, target)) } : inDom;
  }

  private async sampleCanvas(expression: string, target: Target): Promise<Partial<Sample>> {
    const notOfDom = { beside: undefined, line: undefined, isAroundTiles: false, leftTarget: false };
    const none = { ...notOfDom, focus: null, node: 0, content: '', isTarget: false };
    let value: unknown;
    try {
      ({ value } = await this.page.evaluate(expression, { awaitPromise: false }));
    } catch (error) {
      if (!(error instanceof PageError)) throw error;
      return { ...none, warning: `"focusExpression" failed. ${messageOf(error)}` };
    }
    const given = typeof value === 'object' ? asObject(value) : { text: value };
    const text = squeeze(String(given.text ?? ''));
    const path = given.path === undefined || given.path === null ? undefined : shorten(String(given.path), 500);
    if (!text && !path) return { ...none, warning: '"focusExpression" gave neither a text nor {text, path}.' };
    return {
      ...none,
      focus: { text: shorten(text, 200), path },
      warning: undefined,
      node: -1,
      content: `${path}|${text}`,
      isTarget: target.text !== undefined && fitOf([text], target.text) > Number(target.exact ?? false),
    };
  }
}
