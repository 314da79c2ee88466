// Finds a target for an element that will find it again: by what a user sees, with nothing in it that passes.
import type { ElementHandle, Frame } from 'playwright-core';
import { lastingPhrase, lasts, looksGenerated } from '../cases/recording/lasting.ts';
import type { Observation } from '../cases/recording/observation.ts';
import { type Description, describeElements, readBlocks } from './describe.ts';
import type { DomElement } from './dom.ts';
import { locatorOf, type View } from './find.ts';
import { readElements } from './in-page.ts';
import { cssAttribute } from './locator.ts';
import { isRole, type Target } from './target.ts';

const LONGEST_NAME = 80;
const MOST_BLOCKS = 5000;
const MOST_SCOPES = 14;
/** Classes that come and go with an element's state. */
const STATE_CLASS =
  /active|focus|hover|select|open|visible|show|disabled|current|checked|dirty|touched|valid|transition|animat/i;

export interface Named {
  target: Target;
  description: Description;
  /** Only its place among its like tells it apart. */
  isByPlace?: boolean;
}

/** One question and one text, since Playwright is slow to carry many small objects. Old libraries spoil a list's JSON. */
const OBSERVING = `(() => {
  const seen = {
    title: document.title,
    blocks: (${readBlocks})(${MOST_BLOCKS}),
    text: document.body ? (${readElements})([document.body], 1).facts[0].text : '',
    entries: [...document.querySelectorAll('input:is([type=text], :not([type]))')].map((one) => one.value),
  };
  return 'toJSON' in [] ? seen : JSON.stringify(seen);
})()`;

/** `entries` are what its text fields hold. */
export async function observe({ page }: Pick<View, 'page'>): Promise<Observation & { entries: string[] }> {
  const seen = await page.evaluate<string | (Observation & { entries: string[] })>(OBSERVING);
  return typeof seen === 'string' ? JSON.parse(seen) : seen;
}

export const lastingClasses = ({ attributes }: Description): string[] =>
  (attributes.class ?? '')
    .split(/\s+/)
    .filter((name) => /^[a-z][\w-]*$/i.test(name) && !looksGenerated(name) && !STATE_CLASS.test(name));

/** Those by what a user sees, and those by the page's code. `kept` are words that last though they may not look it. */
function candidatesOf(
  description: Description,
  { testIdAttribute }: View,
  kept: readonly string[],
): [Target[], Target[]] {
  const { tag, role, name, text, attributes } = description;
  const lasting = (words = ''): words is string => words !== '' && words.length <= LONGEST_NAME && lasts(words, kept);
  const coded = (token = ''): boolean => token !== '' && !looksGenerated(token);
  const isField = /^(input|select|textarea)$/.test(tag) && role !== 'button';
  const known = role !== undefined && isRole(role) && !/^(generic|presentation|none)$/.test(role) ? role : undefined;
  // A dropdown's name holds its options and its value.
  const isOwnName =
    isField ||
    attributes['aria-label'] !== undefined ||
    name === text ||
    /^(button|link|tab|menuitem|option)$/.test(known ?? '');
  const phrase = lastingPhrase(text, kept);
  const value = kept.findLast((one) => one.length > 3 && name.includes(one));
  const [testId, path] = [attributes[testIdAttribute], attributes.href?.replace(/[?#].*/, '')];
  const classes = lastingClasses(description).sort((one, other) => other.length - one.length);
  const seen: (Target | false | undefined | '')[] = [
    coded(testId) && { testId },
    // A label around a text area takes in its content.
    // A link inside a label is a neighbour.
    isField && lasting(description.ownLabel) && { label: description.ownLabel, exact: false },
    isField &&
      !description.ownLabel &&
      lasting(name) &&
      !(tag === 'textarea' && description.parent.startsWith('label')) && { label: name.replace(/\s*[*:]+$/, '') },
    known && isOwnName && !description.ownLabel && lasting(name) && { role: known, name },
    !isField &&
      value !== undefined &&
      !text.includes(value) && { ...(known ? { role: known } : { css: tag }), hasText: value },
    !isField && lasting(text) && { text },
    !isField &&
      phrase &&
      phrase.length <= LONGEST_NAME && { ...(known ? { role: known } : { css: tag }), hasText: phrase },
    lasting(attributes.placeholder) && { placeholder: attributes.placeholder },
    lasting(attributes.title) && { title: attributes.title },
  ];
  const byName = `${tag}${cssAttribute('name', attributes.name ?? '')}`;
  const selectors = [
    coded(attributes.id) && /^[a-z][\w-]*$/i.test(attributes.id ?? '') && `#${attributes.id}`,
    coded(attributes.name) && byName,
    coded(attributes.name) &&
      /^(radio|checkbox)$/.test(attributes.type ?? '') &&
      byName + cssAttribute('value', attributes.value ?? ''),
    path &&
      path.length > 1 &&
      coded(path.split('/').at(-1)) &&
      `a${cssAttribute('href', `/${path.split('/').at(-1)}`, '$=')}`,
    ...classes.slice(0, 2).map((one) => `${tag}.${one}`),
    attributes.type && tag + cssAttribute('type', attributes.type),
    tag,
  ];
  return [seen.flatMap((one) => one || []), selectors.flatMap((css) => (css ? { css } : []))];
}

/** From the inside out. A row goes by the tester's own value if it has one, and then comes first. */
function scopesOf({ scopes, name, text }: Description, kept: readonly string[]): { own: Target[]; others: Target[] } {
  const [own, named, others]: [Target[], Target[], Target[]] = [[], [], []];
  for (const { selectors, texts } of scopes) {
    const usable = selectors.filter(
      (css) =>
        !looksGenerated(css.replace(/^[#.]|^\[.*="|"\]$/g, '')) && !(css.startsWith('.') && STATE_CLASS.test(css)),
    );
    const [anchor, ...rest] = usable;
    if (anchor === undefined) continue;
    if (anchor.startsWith('#') || anchor.includes('dialog') || anchor.startsWith('[data-')) named.push({ css: anchor });
    else others.push({ css: anchor });
    if (rest[0]) others.push({ css: rest.at(-1) });
    const css = usable.find((one) => !one.startsWith('#')) ?? anchor;
    const value = kept.find(
      (one) => one.length > 3 && !`${name} ${text}`.includes(one) && texts?.some((said) => said.includes(one)),
    );
    const words = texts?.find(
      (one) => one !== text && one.length <= LONGEST_NAME && /\p{L}/u.test(one) && lasts(one, kept),
    );
    if (value && /^(tr|li|article|\[role="(row|listitem)"\])$|item|row|card/.test(css))
      own.push({ css, hasText: value });
    if (words) named.push({ css, hasText: words });
  }
  return { own: own.slice(0, 1), others: [...named.slice(0, MOST_SCOPES / 2), ...others].slice(0, MOST_SCOPES) };
}

/** Where `element` is among the matches. A piece of its text will do for it, but no other control inside it. */
function placeAmong(matches: DomElement[], element: DomElement): { at: number; count: number } {
  const isIt = (one: DomElement): boolean => {
    const control = one.closest('button, a, input, select, textarea, [role=button]');
    return one === element || (element.contains(one) && (!control || control.contains(element)));
  };
  return { at: matches.findIndex(isIt), count: matches.length };
}

async function frameTarget(view: View, frame: Frame | null): Promise<Target | undefined> {
  return frame?.parentFrame() ? (await nameElement(view, await frame.frameElement(), []))?.target : undefined;
}

/** Undefined if no target finds it. */
export async function nameElement(
  view: View,
  element: ElementHandle,
  kept: readonly string[],
): Promise<Named | undefined> {
  const [[description], frame] = await Promise.all([
    element.evaluate(describeElements as (one: never) => Description[]),
    element.ownerFrame().then((owner) => frameTarget(view, owner)),
  ]);
  if (!description) return undefined;
  const [seen, coded] = candidatesOf(description, view, kept);
  const { own, others } = scopesOf(description, kept);
  let byPlace: Named | undefined;
  /** How many it finds, or 0 if the element is not among them. */
  const tried = async (given: Target): Promise<{ target: Target; count: number }> => {
    const target = frame ? { ...given, frame } : given;
    const { at, count } = await locatorOf(view, target).evaluateAll(placeAmong, element as never as DomElement);
    if (at >= 0 && !given.within) byPlace ??= { target: { ...target, nth: at }, description, isByPlace: true };
    return { target, count: at < 0 ? 0 : count };
  };
  const firstAlone = async (targets: Target[]): Promise<Target | undefined> => {
    for (const one of targets) {
      const { target, count } = await tried(one);
      if (count === 1) return target;
    }
    return undefined;
  };
  for (const candidate of [...seen, ...coded]) {
    const plain = await tried(candidate);
    if (plain.count === 0) continue;
    // The list may have one row today, and more on the next run.
    const scopes = plain.count === 1 ? own : [...own, ...others];
    const target =
      (await firstAlone(scopes.map((within) => ({ ...candidate, within })))) ?? (plain.count === 1 && plain.target);
    if (target) return { target, description };
  }
  return byPlace;
}
