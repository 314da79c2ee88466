// Finds lasting locators in one frame. Each is tried on the live page, where every element bears its scan's mark.

import { type Chain, css, textsOf } from '../../src/browser/locator.ts';
import { looksGenerated } from '../../src/cases/recording/lasting.ts';
import {
  type Aria,
  byAttributes,
  byContent,
  byFields,
  byKind,
  byLooks,
  byMeaning,
  byNumber,
  classSelectors,
} from './candidates.ts';
import { takesAnyCount } from './changing.ts';
import type { Checker } from './checker.ts';
import { showsChoice } from './dropdowns.ts';
import { ancestorsOf, type Element, is, isHeading, perElement, testIdOf } from './elements.ts';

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
  /** The number in its name does. */
  isByNumber?: boolean;
}

const isScope = perElement((element): boolean => {
  const { id, 'aria-label': label } = element.attributes;
  const isNamed = Boolean(label || testIdOf(element) || (id && !looksGenerated(id)));
  return isNamed || element.isShadowHost || is(element, ...SCOPES) || element.children.some(isHeading);
});

export class Finder {
  /** A name that holds a secret counts as none, so that no part of it is used. */
  readonly ariaOf = perElement((element): Aria => {
    const { role, name } = this.checker.ariaOf(element);
    return { role, name: this.holdsSecret(name) ? '' : name };
  });
  /** A control, or something that a test reads. */
  readonly control = perElement((element) => this.searchControl(element));
  /** The label that takes the clicks for an input, if it has one. */
  readonly standIn = perElement((input) => input.standIn && this.searchStandIn(input.standIn, input));
  /** A form, table, frame or other element that holds controls. */
  readonly container = perElement((element) => this.searchContainer(element));

  constructor(
    private readonly checker: Checker,
    /** From the page to this frame. */
    readonly root: Chain,
    /** Everything inside the items of a list. */
    readonly listed: ReadonlySet<Element>,
    /** Names that another control has too whenever it shows no count: "Issues", beside "Issues 42". */
    private readonly contested: ReadonlySet<string>,
    readonly holdsSecret: (text: string) => boolean,
  ) {}

  /** Whether `chain`, which starts with `root`, finds these elements and no others. */
  async finds(chain: Chain, elements: readonly Element[], values?: readonly string[]): Promise<boolean> {
    if (textsOf(chain).some(this.holdsSecret)) return false;
    return this.checker.finds(chain.slice(this.root.length), elements, values);
  }

  async first(chains: readonly Chain[], elements: readonly Element[]): Promise<Chain | undefined> {
    for (const chain of chains) if (await this.finds(chain, elements)) return chain;
    return undefined;
  }

  private async searchControl(element: Element): Promise<Found | undefined> {
    const aria = this.ariaOf(element);
    const meaning = showsChoice(element)
      ? byMeaning(element, { ...aria, name: element.attributes['aria-label'] ?? '' }).map((step) => [step])
      : [
          ...byMeaning(element, aria).map((step) => [step]),
          ...(aria.role ? [] : byContent(element, aria, this.listed)),
        ];
    const attributes = byAttributes(element).map((step) => [step]);
    // What a tab counts is apt to turn up elsewhere on the page under the same name.
    const isCountedTab = is(element, 'a', 'link', 'tab') && meaning.flat().some(takesAnyCount);
    const mayMeetTwin = isCountedTab || this.contested.has(aria.name);
    const lasting =
      (await this.anywhere(element, meaning, [element], mayMeetTwin)) ??
      (await this.anywhere(element, [...attributes, ...byLooks(element, aria)]));
    if (lasting) return lasting;
    const numbered = await this.anywhere(
      element,
      byNumber(element, aria).map((step) => [step]),
    );
    return numbered && { ...numbered, isByNumber: true };
  }

  private async searchStandIn(label: Element, input: Element): Promise<Found | undefined> {
    const around = byAttributes(input).map((step): Chain => [css('label'), { by: 'has', inner: [step] }]);
    return (await this.control(label)) ?? this.anywhere(label, around);
  }

  private async searchContainer(element: Element): Promise<Found | undefined> {
    const aria = this.ariaOf(element);
    const named = byMeaning(element, aria).filter((step) => step.by !== 'text');
    const steps = [...named, ...byAttributes(element), ...byKind(element, aria)];
    const byClass = classSelectors(element).map((selector) => [css(selector)]);
    return this.anywhere(element, [
      ...steps.map((step) => [step]),
      ...byContent(element, aria, this.listed),
      ...byFields(element),
      ...byClass,
    ]);
  }

  /** Tries `tails` in the whole frame, then within each ancestor that can itself be found. Or the other way round. */
  async anywhere(
    element: Element,
    tails: Chain[],
    elements = [element],
    prefersScope = false,
  ): Promise<Found | undefined> {
    if (tails.length === 0) return undefined;
    const scopes = ancestorsOf(element).filter(isScope).slice(0, MOST_SCOPES);
    for (const scope of prefersScope ? [...scopes, undefined] : [undefined, ...scopes]) {
      const start = scope ? (await this.container(scope))?.chain : this.root;
      const chain =
        start &&
        (await this.first(
          tails.map((tail) => [...start, ...tail]),
          elements,
        ));
      if (!chain) continue;
      // A scope that is only a precaution stays out of the name.
      const isSpare = prefersScope && (await this.finds([...this.root, ...chain.slice(start.length)], elements));
      return { chain, scope: isSpare ? undefined : scope };
    }
    return undefined;
  }
}
