// Says what locators find, inside one frame. Playwright reads the whole page for each query, so to ask it about every
// candidate would take time that grows with the square of the page. Candidates are therefore counted in batches by
// page/resolver.ts, and Playwright confirms those that pass.
import type { Frame, JSHandle } from 'playwright-core';
import { type Chain, css, cssAttribute, locate, textsOf } from '../../src/browser/locator.ts';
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
/** On such a page, of locators that differ only in plain letters. That leaves room for the odd ones further down. */
const MOST_ALIKE = 10;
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
/** All of a locator but the plain letters and digits of its texts. Playwright and we could differ over any of the rest. */
function shapeOf(chain: Chain, values: readonly string[], { tag }: Pick<Element, 'tag'>): string {
  const roles = chain.flatMap((step) => (step.by === 'role' ? step.role : []));
  const marks = new Set([...textsOf(chain), ...values].join('').replace(/[a-z\d]/gi, ''));
  return JSON.stringify([kindOf(chain), roles, tag, [...marks].sort()]);
}
const keyOf = (chain: Chain): string => JSON.stringify(chain, withPatterns);

export class Checker {
  /** By kind of locator: what Playwright said of the first ones. */
  private readonly confirmed = new Map<string, Promise<boolean>[]>();
  /** By shape: how many were asked about, and whether Playwright had agreed throughout when it got no more. */
  private readonly alike = new Map<string, number>();
  private readonly trusted = new Map<string, Promise<boolean>>();
  /** The mark of the one element that a chain is known to find. */
  private readonly known = new Map<string, number>();
  private waiting: Asked[] = [];

  private constructor(
    private readonly frame: Frame,
    private readonly aria: ReadonlyMap<number, Aria>,
    private readonly resolver: JSHandle<Resolver>,
    private readonly elementCount: number,
    private readonly onTrip: () => void,
  ) {}

  static async of(frame: Frame, elementCount: number, onTrip: () => void): Promise<Checker> {
    onTrip();
    const roles = await inTime(readRoles(frame, MARK, TRIP_MS));
    const given = { mark: MARK, sliceMs: SLICE_MS, roles: JSON.stringify(roles) };
    const resolver = await inTime(frame.evaluateHandle(makeResolver, given));
    const aria = new Map(roles.map(([id, role, name]) => [id, { role, name }]));
    return new Checker(frame, aria, resolver, elementCount, onTrip);
  }

  ariaOf({ id }: Element): Aria {
    return this.aria.get(id) ?? { role: undefined, name: '' };
  }

  /** Whether `chain`, from this frame, finds these elements and no others. */
  async finds(chain: Chain, elements: readonly Element[], values: readonly string[] = []): Promise<boolean> {
    const question = { chain, values, finds: elements.map(({ id }) => id) };
    const isRight =
      (await this.ask(question)) &&
      (await this.isConfirmed(question, shapeOf(chain, values, elements[0] ?? { tag: '' })));
    const [only, second] = question.finds;
    if (isRight && only !== undefined && second === undefined && values.length === 0)
      this.known.set(keyOf(chain), only);
    return isRight;
  }

  private async isConfirmed(question: Question, shape: string): Promise<boolean> {
    const kind = kindOf(question.chain);
    const first = this.confirmed.get(kind) ?? [];
    this.confirmed.set(kind, first);
    const most = Math.max(LEAST_CONFIRMED, MOST_CONFIRMED * Math.min(1, LARGE_PAGE / this.elementCount));
    const alike = this.alike.get(shape) ?? 0;
    this.alike.set(shape, alike + 1);
    const isWanted = first.length < most && (this.elementCount <= LARGE_PAGE || alike < MOST_ALIKE);
    if (isWanted) return first[first.push(this.confirm(question)) - 1] ?? false;
    if (!this.trusted.has(shape))
      this.trusted.set(
        shape,
        Promise.all(first).then((all) => all.every(Boolean)),
      );
    return (await this.trusted.get(shape)) || this.confirm(question);
  }

  private async confirm({ chain, values, finds }: Question): Promise<boolean> {
    const marksOf = (found: DomElement[], mark: string) => found.map((one) => one.getAttribute(mark));
    const marks = await inTime(locate(this.frame, this.shortened(chain), values).evaluateAll(marksOf, MARK));
    this.onTrip();
    return marks.sort().join() === finds.map(String).sort().join();
  }

  /** Each step starts from what the last has found, so a scope that is known need not be searched for again. */
  private shortened(chain: Chain): Chain {
    for (let end = chain.length - 1; end > 0; end--) {
      const id = this.known.get(keyOf(chain.slice(0, end)));
      if (id !== undefined) return [css(cssAttribute(MARK, String(id))), ...chain.slice(end)];
    }
    return chain;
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
