// Says what locators find, inside one frame. Playwright reads the whole page for each query, so to ask it about every
// candidate would take time that grows with the square of the page. Candidates are therefore counted in batches by
// page/resolver.ts, and Playwright confirms those that pass.
import type { Frame, JSHandle } from 'playwright-core';
import { type Chain, locate } from '../../src/browser/locator.ts';
import { withDeadline } from '../../src/core/waiting.ts';
import type { Aria } from './candidates.ts';
import type { Element } from './elements.ts';
import type { DomElement } from './page/dom.ts';
import { makeResolver, type Question, type Resolver } from './page/resolver.ts';
import { readRoles } from './roles.ts';

/** The attribute in which each element bears its index in the scan. */
export const MARK = 'data-qualien-element';
/** Of each kind of locator. Further ones go by our count alone, unless Playwright has disagreed about that kind. */
const MOST_CONFIRMED = 100;
/** Each confirmation reads all elements, so a page of more than this many gets fewer in proportion. */
const LARGE_PAGE = 2000;
const LEAST_CONFIRMED = 20;
/** Between trips, progress is told. */
const SLICE_MS = 1000;
const TRIP_MS = 120_000;

interface Asked {
  question: Question;
  resolve(answer: boolean): void;
  reject(error: unknown): void;
}

const inTime = <Value>(trip: Promise<Value>): Promise<Value> =>
  withDeadline(trip, TRIP_MS, () => `The page did not answer within ${TRIP_MS} ms. Open a smaller page.`);
const kindOf = (chain: Chain): string =>
  chain.map((step) => (step.by === 'has' ? `has(${kindOf(step.inner)})` : step.by)).join();
const withPatterns = (_key: string, value: unknown): unknown =>
  value instanceof RegExp ? { source: value.source } : value;

export class Checker {
  /** By kind of locator: what Playwright said of the first ones. */
  private readonly confirmed = new Map<string, Promise<boolean>[]>();
  private readonly trusted = new Map<string, Promise<boolean>>();
  private waiting: Asked[] = [];

  private constructor(
    private readonly frame: Frame,
    private readonly aria: ReadonlyMap<number, Aria>,
    private readonly resolver: JSHandle<Resolver>,
    private readonly mostConfirmed: number,
    private readonly onTrip: () => void,
  ) {}

  static async of(frame: Frame, elementCount: number, onTrip: () => void): Promise<Checker> {
    onTrip();
    const roles = await inTime(readRoles(frame, MARK, TRIP_MS));
    const given = { mark: MARK, sliceMs: SLICE_MS, roles: JSON.stringify(roles) };
    const resolver = await inTime(frame.evaluateHandle(makeResolver, given));
    const aria = new Map(roles.map(([id, role, name]) => [id, { role, name }]));
    const mostConfirmed = Math.max(LEAST_CONFIRMED, MOST_CONFIRMED * Math.min(1, LARGE_PAGE / elementCount));
    return new Checker(frame, aria, resolver, mostConfirmed, onTrip);
  }

  ariaOf({ id }: Element): Aria {
    return this.aria.get(id) ?? { role: undefined, name: '' };
  }

  /** Whether `chain`, from this frame, finds these elements and no others. */
  async finds(chain: Chain, elements: readonly Element[], values: readonly string[] = []): Promise<boolean> {
    const question = { chain, values, finds: elements.map(({ id }) => id) };
    if (!(await this.ask(question))) return false;
    const kind = kindOf(chain);
    const first = this.confirmed.get(kind) ?? [];
    this.confirmed.set(kind, first);
    if (first.length < this.mostConfirmed) return first[first.push(this.confirm(question)) - 1] ?? false;
    if (!this.trusted.has(kind))
      this.trusted.set(
        kind,
        Promise.all(first).then((all) => all.every(Boolean)),
      );
    return (await this.trusted.get(kind)) || this.confirm(question);
  }

  private async confirm({ chain, values, finds }: Question): Promise<boolean> {
    const marksOf = (found: DomElement[], mark: string) => found.map((one) => one.getAttribute(mark));
    const marks = await inTime(locate(this.frame, chain, values).evaluateAll(marksOf, MARK));
    this.onTrip();
    return marks.sort().join() === finds.map(String).sort().join();
  }

  private ask(question: Question): Promise<boolean> {
    return new Promise((resolve, reject) => {
      if (this.waiting.push({ question, resolve, reject }) === 1) setImmediate(() => void this.answerAll());
    });
  }

  private async answerAll(): Promise<void> {
    try {
      while (this.waiting.length > 0) {
        this.onTrip();
        const questions = JSON.stringify(
          this.waiting.map(({ question }) => question),
          withPatterns,
        );
        const trip = this.resolver.evaluate((resolver, asked) => resolver(asked), questions);
        const answers: boolean[] = JSON.parse(await inTime(trip));
        for (const [index, { resolve }] of this.waiting.splice(0, answers.length).entries())
          resolve(answers[index] === true);
      }
    } catch (error) {
      for (const { reject } of this.waiting.splice(0)) reject(error);
    }
  }
}
