// Takes pictures of an open page until they agree.
import type { Locator, Page } from 'playwright-core';
import { UserError } from '../../../../core/errors.ts';
import { quote } from '../../../../core/text.ts';
import { settlesWithin, sleep } from '../../../../core/waiting.ts';
import {
  compare,
  type Difference,
  describeRegions,
  isSameSize,
  type Region,
  regionsOf,
} from '../../../../visual/compare.ts';
import { decodePng, refuseIfTooLarge } from '../../../../visual/images/decode.ts';
import { isSwallowed, MASK_COLOR, maskedInBoth } from '../../../../visual/masks.ts';
import type { Shot } from '../config/rules.ts';
import type { Limits } from '../config/schema.ts';
import {
  elementsAt,
  holdStill,
  hurryTimers,
  msUntilLastTimeout,
  pageSize,
  scrollThrough,
  shortestSlowTimer,
} from './in-page.ts';
import { textChange, wholeText } from './text.ts';
import type { Visit } from './visit.ts';

/** Timers up to this long are waited out, so that two shots cannot agree by falling between the ticks of a clock. */
const SOON_MS = 1000;
/** Longer timeouts, up to `laterMs`, are waited for once. Other timers, up to `slowMs`, count only for the text. */
export const WATCHED_TIMERS = { soonMs: SOON_MS, laterMs: 3000, slowMs: 10_000 };
const PAUSE_MS = 100;
const MOST_REGIONS = 5;

export class Camera {
  private readonly frame: Locator;

  constructor(
    private readonly page: Page,
    private readonly shot: Shot,
    private readonly limits: Limits,
  ) {
    this.frame = page.locator((shot.look.capture === 'element' && shot.look.selector) || ':root');
  }

  /** A PNG of the page at rest. */
  async settled(visit: Visit): Promise<Buffer> {
    await this.refuseHugePicture();
    if (this.shot.look.capture === 'fullPage') await this.page.evaluate(scrollThrough, false);
    const png = await this.atRest(visit);
    const pendingMs = this.isTimed ? undefined : await this.page.evaluate(msUntilLastTimeout);
    if (pendingMs === undefined) return this.checked(png);
    await sleep(pendingMs);
    return this.checked(await this.atRest(visit));
  }

  /** What the page says once all of it has been scrolled to, and its timers have run. Take the picture first. */
  async text(visit: Visit): Promise<string> {
    const { page, shot, limits } = this;
    await page.evaluate(scrollThrough, true);
    await page.evaluate(hurryTimers);
    const masks = shot.page.maskSelectors.map((selector) => page.locator(selector));
    const giveUpAt = Date.now() + limits.settleTimeoutMs;
    let still = { text: '', since: Infinity };
    for (let isFirst = true; ; isFirst = false, await sleep(PAUSE_MS)) {
      // Asked before the reading: a timer or an answer that comes during it would leave an old text and a quiet page.
      const [readAt, wasLoading] = [Date.now(), visit.loading];
      // A timer may have sent the page on to another.
      const hasTimers = await page.evaluate(holdStill, true).catch(() => true);
      const text = await wholeText(this.frame, masks).catch(() => undefined);
      const isQuiet = !wasLoading && !visit.loading && readAt - still.since >= (hasTimers ? SOON_MS : 0);
      // On a slow machine the time can run out before there are two readings to compare.
      const isLate = !isFirst && readAt > giveUpAt;
      if (text === still.text && (isLate || isQuiet)) return text;
      if (isLate)
        throw new UserError(`Its text never settles: ${textChange(still.text, text ?? '')}. Stop that, or mask it.`);
      if (text !== still.text || wasLoading === 'news' || visit.loading === 'news')
        still = { text: text ?? '', since: Date.now() };
    }
  }

  /** What the page may yet do. To wait for that too would catch a carousel at any of its slides. */
  async remarks(): Promise<string[]> {
    const ms = this.isTimed ? undefined : await this.page.evaluate(shortestSlowTimer).catch(() => undefined);
    return typeof ms === 'number' ? [`A timer of ${Math.round(ms)} ms was still to come.`] : [];
  }

  /** A rule that names its moment may be after something that passes, such as a toast. */
  private get isTimed(): boolean {
    return this.shot.page.steps.length > 0 || this.shot.page.readySelector !== undefined;
  }

  private async atRest(visit: Visit): Promise<Buffer> {
    const startedAt = Date.now();
    const giveUpAt = startedAt + Math.min(this.limits.settleTimeoutMs, this.limits.itemTimeoutMs / 2);
    let still: { png: Buffer; since: number; shots: number; hadTimers: boolean } | undefined;
    let previous: Buffer | undefined;
    for (;;) {
      // A page that is moving on to another cannot be asked.
      const hasTimers = await this.page.evaluate(holdStill, this.shot.look.capture !== 'viewport').catch(() => true);
      const takenAt = Date.now();
      const loading = takenAt > giveUpAt ? undefined : visit.loading;
      const png = await this.take();
      if (still && this.agree(still.png, png)) {
        still.hadTimers ||= hasTimers;
        // An answer can start a timer of its own, so the rest counts from the last new request.
        if (loading === 'news') still.since = Date.now();
        const isLongEnough = takenAt - still.since >= PAUSE_MS + (still.hadTimers ? SOON_MS : 0);
        if (++still.shots >= this.limits.stabilitySamples && isLongEnough && !loading) return png;
      } else {
        // On a slow machine the time can run out before the page has had a chance.
        if (still && previous && takenAt > giveUpAt) throw await this.restless(still.png, png, takenAt - startedAt);
        previous = still?.png;
        still = { png, since: Date.now(), shots: 1, hadTimers: hasTimers };
      }
      await sleep(PAUSE_MS);
    }
  }

  /** The largest regions of `difference`, each with what the page has there. */
  async locate(difference: Difference): Promise<Region[]> {
    const regions = regionsOf(difference).slice(0, MOST_REGIONS);
    const scale = this.shot.viewport.deviceScaleFactor;
    const points = regions.map(({ x, y, width, height }) => [(x + width / 2) / scale, (y + height / 2) / scale]);
    const isFramed = this.shot.look.capture !== 'viewport';
    const asking = this.frame.evaluate(elementsAt, { points, isFramed }).catch(() => []);
    const elements = (await settlesWithin(asking, this.limits.stepTimeoutMs)) ? await asking : [];
    return regions.map((region, index) => ({ ...region, element: elements[index] || undefined }));
  }

  private async refuseHugePicture(): Promise<void> {
    const { look, viewport } = this.shot;
    const size = look.capture === 'fullPage' ? await this.page.evaluate(pageSize) : undefined;
    const box = look.capture === 'element' ? await this.frame.boundingBox() : undefined;
    const { width, height } = size ?? box ?? viewport;
    const scaled = (length: number): number => Math.ceil(length * viewport.deviceScaleFactor);
    refuseIfTooLarge({ width: scaled(width), height: scaled(height) }, this.limits);
  }

  private async take(): Promise<Buffer> {
    await this.refuseHugePicture();
    const { page, look } = this.shot;
    const mask = page.maskSelectors.map((selector) => this.page.locator(selector).filter({ visible: true }));
    const timeout = this.limits.itemTimeoutMs;
    // Playwright waits for the fonts.
    const options = { animations: 'disabled', caret: 'hide', mask, maskColor: MASK_COLOR, timeout } as const;
    if (look.capture === 'element') return this.frame.screenshot(options);
    return this.page.screenshot({ ...options, fullPage: look.capture === 'fullPage' });
  }

  private difference(first: Buffer, second: Buffer): Difference {
    const [before, now] = [decodePng(first, this.limits), decodePng(second, this.limits)];
    const isMasked = this.shot.page.maskSelectors.length > 0 && isSameSize(before, now);
    return compare(before, now, 0, isMasked ? maskedInBoth(before, now) : undefined);
  }

  private agree(first: Buffer, second: Buffer): boolean {
    if (first.equals(second)) return true;
    return this.shot.page.maskSelectors.length > 0 && this.difference(first, second).diffPixels === 0;
  }

  private async restless(first: Buffer, second: Buffer, ms: number): Promise<UserError> {
    const where = describeRegions(await this.locate(this.difference(first, second)));
    return new UserError(
      `It never settles, and is still changing after ${ms} ms: ${where}. Stop that, or mask an element around it that holds still.`,
    );
  }

  private async checked(png: Buffer): Promise<Buffer> {
    const { maskSelectors } = this.shot.page;
    const swallowed = new UserError('Its masks cover the page, and leave nothing to compare. Mask only what changes.');
    for (const selector of maskSelectors) {
      const masked = this.page.locator(selector);
      if ((await masked.count()) === 0)
        throw new UserError(
          `The mask ${quote(selector)} matches nothing. Put the element back, or correct maskSelectors.`,
        );
      if ((await masked.and(this.page.locator('html, body')).count()) > 0) throw swallowed;
    }
    if (maskSelectors.length > 0 && isSwallowed(decodePng(png, this.limits))) throw swallowed;
    return png;
  }
}
