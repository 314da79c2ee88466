// Asks Playwright, inside one frame, what locators find. Questions that arise together share one trip.
// Its public API takes a trip and a reading of the whole page for each, so this file and page/resolver.ts use its
// insides. Its version is pinned, and the tests try generated locators again through the public API.
import type { Frame, JSHandle } from 'playwright-core';
import { withDeadline } from '../../src/core/waiting.ts';
import type { Aria } from './candidates.ts';
import type { Element } from './elements.ts';
import { type Chain, locate } from './locator.ts';
import { type InjectedScript, makeResolver, type Question, type Resolver } from './page/resolver.ts';

/** The attribute in which each element bears its index in the scan. */
export const MARK = 'data-qualien-element';
/** Between trips, progress is told. */
const SLICE_MS = 1000;
const TRIP_MS = 120_000;

interface FrameInsides {
  _connection: {
    toImpl(frame: Frame): { utilityContext(): Promise<{ injectedScript(): Promise<JSHandle<InjectedScript>> }> };
  };
}

interface Asked {
  question: Question;
  resolve(answer: unknown): void;
  reject(error: unknown): void;
}

export class Checker {
  private waiting: Asked[] = [];
  private resolver: JSHandle<Resolver> | undefined;

  constructor(
    private readonly frame: Frame,
    private readonly onTrip: () => void,
  ) {}

  ariaOf({ id }: Element): Promise<Aria> {
    return this.ask({ ariaOf: id });
  }

  /** Whether `chain`, from this frame, finds these elements and no others. */
  finds(chain: Chain, elements: readonly Element[], values?: readonly string[]): Promise<boolean> {
    const { _selector: selector } = locate(this.frame.page(), chain, values) as unknown as { _selector: string };
    return this.ask({ selector, finds: elements.map(({ id }) => id) });
  }

  private ask<Answer>(question: Question): Promise<Answer> {
    return new Promise((resolve, reject) => {
      if (this.waiting.push({ question, resolve, reject }) === 1) setImmediate(() => void this.answerAll());
    });
  }

  private async answerAll(): Promise<void> {
    try {
      while (this.waiting.length > 0) {
        this.onTrip();
        const late = (): string => `The page did not answer within ${TRIP_MS} ms. Open a smaller page.`;
        const answers: unknown[] = JSON.parse(await withDeadline(this.trip(), TRIP_MS, late));
        for (const [index, { resolve }] of this.waiting.splice(0, answers.length).entries()) resolve(answers[index]);
      }
    } catch (error) {
      for (const { reject } of this.waiting.splice(0)) reject(error);
    }
  }

  private async trip(): Promise<string> {
    if (!this.resolver) {
      const context = await (this.frame as unknown as FrameInsides)._connection.toImpl(this.frame).utilityContext();
      const injected = await context.injectedScript();
      this.resolver = await injected.evaluateHandle(makeResolver, { mark: MARK, sliceMs: SLICE_MS });
    }
    const questions = JSON.stringify(this.waiting.map(({ question }) => question));
    return this.resolver.evaluate((resolver, asked) => resolver(asked), questions);
  }
}
