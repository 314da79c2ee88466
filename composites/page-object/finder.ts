// Finds lasting locators in one frame. Each is tried on the live page, where every element bears its scan's mark.
import type { Frame } from 'playwright-core';
import { asObject } from '../../src/core/objects.ts';
import { type Aria, byAttributes, byContent, byKind, byLooks, byMeaning, classSelectors } from './candidates.ts';
import { ancestorsOf, type Element, is, isHeading, looksGenerated, testIdOf } from './elements.ts';
import { type Chain, css, locate, type Role, textsOf } from './locator.ts';
import type { DomElement } from './page/dom.ts';

export const MARK = 'data-qualien-element';
const ARIA_MS = 60_000;
const SEARCHES_AT_ONCE = 8;
const MOST_SCOPES = 5;
const SCOPES = [
  ...[
    'form',
    'fieldset',
    'dialog',
    'nav',
    'header',
    'footer',
    'aside',
    'main',
    'section',
    'article',
    'table',
    'details',
  ],
  ...['search', 'group', 'radiogroup', 'navigation', 'banner', 'contentinfo', 'region', 'toolbar', 'tabpanel', 'menu'],
];

export interface Found {
  chain: Chain;
  /** The ancestor that tells it from others like it. */
  scope?: Element | undefined;
}

function isScope(element: Element): boolean {
  const { id, 'aria-label': label } = element.attributes;
  const isNamed = Boolean(label || testIdOf(element) || (id && !looksGenerated(id)));
  return isNamed || element.isShadowHost || is(element, ...SCOPES) || element.children.some(isHeading);
}

function remembered<Value>(memory: Map<Element, Value>, element: Element, find: () => Value): Value {
  if (!memory.has(element)) memory.set(element, find());
  return memory.get(element) as Value;
}

export class Finder {
  private readonly arias = new Map<Element, Promise<Aria>>();
  private readonly controls = new Map<Element, Promise<Found | undefined>>();
  private readonly containers = new Map<Element, Promise<Found | undefined>>();

  constructor(
    private readonly frame: Frame,
    /** From the page to this frame. */
    readonly root: Chain,
    /** Everything inside the items of a list. */
    private readonly listed: ReadonlySet<Element>,
    readonly holdsSecret: (text: string) => boolean,
    private readonly onCheck: () => void,
  ) {}

  ariaOf(element: Element): Promise<Aria> {
    return remembered(this.arias, element, async () => {
      const locator = this.frame.locator(`[${MARK}="${element.id}"]`);
      const nodes = (await locator.count()) === 1 ? await locator.ariaSnapshotJSON({ depth: 1, timeout: ARIA_MS }) : [];
      const { role, name } = asObject(Array.isArray(nodes) && nodes.length === 1 ? nodes[0] : undefined);
      if (typeof role !== 'string' || /^(generic|text|iframe)$/.test(role)) return { role: undefined, name: '' };
      // An element with no role of its own gives that of its only child.
      const hasRole = element.children.length === 0 || (await locator.and(this.frame.getByRole(role as Role)).count());
      return hasRole ? { role, name: typeof name === 'string' ? name : '' } : { role: undefined, name: '' };
    });
  }

  /** Whether `chain`, from the page, finds these elements and no others. */
  async finds(chain: Chain, elements: readonly Element[], values?: readonly string[]): Promise<boolean> {
    if (textsOf(chain).some(this.holdsSecret)) return false;
    this.onCheck();
    const marks = await locate(this.frame.page(), chain, values).evaluateAll(
      (found, mark) => found.map((element) => (element as DomElement).getAttribute(mark)),
      MARK,
    );
    const wanted = new Set<string | null>(elements.map(({ id }) => String(id)));
    return marks.length === wanted.size && marks.every((mark) => wanted.has(mark));
  }

  async first(chains: readonly Chain[], elements: readonly Element[]): Promise<Chain | undefined> {
    for (const chain of chains) if (await this.finds(chain, elements)) return chain;
    return undefined;
  }

  /** Searches for several controls at once, so that we and the browser do not wait for each other in turn. */
  async searchAhead(elements: readonly Element[]): Promise<void> {
    const waiting = elements.values();
    const search = async (): Promise<void> => {
      for (const element of waiting) await this.control(element);
    };
    await Promise.all(Array.from({ length: SEARCHES_AT_ONCE }, search));
  }

  /** A control, or something that a test reads. */
  control(element: Element): Promise<Found | undefined> {
    return remembered(this.controls, element, () => this.searchControl(element));
  }

  private async searchControl(element: Element): Promise<Found | undefined> {
    const aria = await this.ariaOf(element);
    const meaning = [
      ...byMeaning(element, aria).map((step) => [step]),
      ...(aria.role ? [] : byContent(element, aria, this.listed)),
    ];
    const attributes = byAttributes(element).map((step) => [step]);
    return (
      (await this.anywhere(element, meaning)) ?? this.anywhere(element, [...attributes, ...byLooks(element, aria)])
    );
  }

  /** The label that takes the clicks for `input`. */
  async standIn(label: Element, input: Element): Promise<Found | undefined> {
    const around = byAttributes(input).map((step): Chain => [css('label'), { by: 'has', inner: [step] }]);
    return (await this.control(label)) ?? this.anywhere(label, around);
  }

  /** A form, table, frame or other element that holds controls. */
  container(element: Element): Promise<Found | undefined> {
    return remembered(this.containers, element, async () => {
      const aria = await this.ariaOf(element);
      const named = byMeaning(element, aria).filter((step) => step.by !== 'text');
      const steps = [...named, ...byAttributes(element), ...byKind(element, aria)];
      const byClass = classSelectors(element).map((selector) => [css(selector)]);
      return this.anywhere(element, [
        ...steps.map((step) => [step]),
        ...byContent(element, aria, this.listed),
        ...byClass,
      ]);
    });
  }

  /** Tries `tails` in the whole frame, then within each ancestor that can itself be found. */
  async anywhere(element: Element, tails: Chain[], elements = [element]): Promise<Found | undefined> {
    if (tails.length === 0) return undefined;
    const within = (start: Chain): Chain[] => tails.map((tail) => [...start, ...tail]);
    const plain = await this.first(within(this.root), elements);
    if (plain) return { chain: plain };
    for (const scope of ancestorsOf(element).filter(isScope).slice(0, MOST_SCOPES)) {
      const start = await this.container(scope);
      const chain = start && (await this.first(within(start.chain), elements));
      if (chain) return { chain, scope };
    }
    return undefined;
  }
}
