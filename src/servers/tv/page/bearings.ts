// Where the focus is among its like, and which arrows lead towards a target. The host plans its way from this.
import type { Bearings, Markup, Sighting, Target } from './api.ts';
import { canvasRoot } from './canvas.ts';
import { CONTROLS, turningKeys } from './control.ts';
import {
  all,
  ancestorsOf,
  areAlike,
  classesOf,
  contains,
  hasTestid,
  matches,
  parentOf,
  partsOf,
  pathOf,
  siblingsOf,
} from './elements.ts';
import { findFocus } from './focus.ts';
import { noteOn } from './notes.ts';
import { elementOfRef } from './refs.ts';
import { rowLabel } from './rows.ts';
import { contentOf, LABELS, linesOf, namesOf } from './text.ts';
import { CLOCK, fitOf, squeeze, textMatches } from './text-match.ts';
import { isDrawn, isOnScreen, isVisible } from './visibility.ts';

type Way = Sighting['ways'][number];

const WAYS: Way[] = ['UP', 'DOWN', 'LEFT', 'RIGHT'];
const MOST_CANDIDATES = 40;
const MOST_LEVELS = 8;
const MOST_TABS = 12;

/** The elements that say some or all of `text`. No style is read for this, so that it is quick on a large page. */
function saying(text: string, root: Element): Element[] {
  const [whole, partial]: [Element[], Element[]] = [[], []];
  const wanted = squeeze(text).toLowerCase();
  const visit = (element: Element): void => {
    let own = '';
    for (const part of partsOf(element)) {
      if (part.nodeType === 3) own += part.nodeValue;
      else if (part.nodeType === 1 && !/^(script|style)$/i.test((part as Element).tagName)) visit(part as Element);
    }
    const said = [own].concat(LABELS.map((name) => element.getAttribute(name) ?? '')).filter((one) => /\S/.test(one));
    const lines = said.map((one) => squeeze(one).toLowerCase());
    if (lines.indexOf(wanted) >= 0) whole.push(element);
    else if (lines.some((line) => textMatches(line, wanted) || wanted.indexOf(`${line} `) === 0)) partial.push(element);
  };
  visit(root);
  return whole.concat(partial).slice(0, MOST_CANDIDATES);
}

/** The tile or button around an element, if that can be told. */
function itemAround(element: Element, focused: Element): Element | undefined {
  const path = [element].concat(ancestorsOf(element));
  const peer = path[path.length - 1 - ancestorsOf(focused).length];
  const control = path.slice(0, MOST_LEVELS).filter((one) => matches(one, CONTROLS) && !contains(one, focused))[0];
  return control ?? (peer && areAlike(peer, focused) && path.indexOf(peer) < MOST_LEVELS ? peer : undefined);
}

/** A menu that is folded shows only icons. Each has its label ready, and hides that until the menu has the focus. */
function iconAround(label: Element): Element | undefined {
  const around = isDrawn(label) ? undefined : ancestorsOf(label).slice(0, 2).filter(isVisible)[0];
  const hasLabel = (one: Element): boolean => linesOf(one).length === 0 && linesOf(one, true).length === 1;
  return around && hasLabel(around) && siblingsOf(around).siblings.filter(hasLabel).length > 1 ? around : undefined;
}

const rootOf = (focused: Element): Element => focused.ownerDocument.body ?? (canvasRoot() as Element);

/** Whether another of its kind has the whole text, of which the focused one has only a part. */
export function hasBetterPeer(focused: Element, text: string): boolean {
  return saying(text, rootOf(focused)).some((element) => {
    const item = itemAround(element, focused);
    const isPeer = item && areAlike(item, focused) && ancestorsOf(item).length === ancestorsOf(focused).length;
    return isPeer && item !== focused && isDrawn(item) && fitOf(namesOf(item), text) > 1;
  });
}

/** How `to` lies from `from`: above or below, and to which side. */
function offsets(from: Element, to: Element): Way[] {
  const [here, there] = [from.getBoundingClientRect(), to.getBoundingClientRect()];
  const along = (start: 'left' | 'top', end: 'right' | 'bottom', back: Way, on: Way): Way[] => {
    const [mine, theirs] = [(here[start] + here[end]) / 2, (there[start] + there[end]) / 2];
    const isLevel = (theirs >= here[start] && theirs <= here[end]) || (mine >= there[start] && mine <= there[end]);
    return isLevel ? [] : [theirs < mine ? back : on];
  };
  return along('top', 'bottom', 'UP', 'DOWN').concat(along('left', 'right', 'LEFT', 'RIGHT'));
}

/** The arrows that lead from one element towards another, the likelier first. */
function waysTo(from: Element, to: Element): Way[] {
  const here = from.getBoundingClientRect();
  // From a list to a menu beside it, going down would only scroll the list.
  const partFor = (own: Element, other: Element): Rect =>
    (
      [own]
        .concat(ancestorsOf(own))
        .filter((one) => !contains(one, other))
        .pop() ?? own
    ).getBoundingClientRect();
  const [mine, theirs] = [partFor(from, to), partFor(to, from)];
  const isAbove = mine.bottom <= theirs.top + 1 || theirs.bottom <= mine.top + 1;
  const isBeside =
    !isAbove && Math.min(mine.right, theirs.right) - Math.max(mine.left, theirs.left) < (here.right - here.left) / 2;
  return isBeside ? offsets(from, to).reverse() : offsets(from, to);
}

function candidatesFor({ text, selector, testid, ref }: Target, focused: Element): Element[] {
  if (ref !== undefined) return [elementOfRef(ref)].filter(Boolean) as Element[];
  if (text !== undefined) return saying(text, rootOf(focused));
  const found = all(selector ?? '[data-testid], [data-export-id]', focused.ownerDocument);
  return found.filter((one) => testid === undefined || hasTestid(one, testid)).slice(0, MOST_CANDIDATES);
}

function sightingsOf(target: Target, focused: Element): Sighting[] {
  const { text, selector, row } = target;
  const here = focused.getBoundingClientRect();
  const sightings = candidatesFor(target, focused).map((element): Sighting | undefined => {
    const item = text === undefined ? element : itemAround(element, focused);
    const shown = item && isDrawn(item) ? item : (iconAround(element) ?? item ?? element);
    const box = shown.getBoundingClientRect();
    const fit = text === undefined ? 3 : fitOf(namesOf(shown, true), text);
    const isShown = isDrawn(shown);
    if (fit === 0 || box.right <= box.left || contains(focused, shown) || (!isShown && !matches(shown, CONTROLS)))
      return undefined;
    if (item && selector !== undefined && !matches(item, selector) && !/focus/i.test(selector)) return undefined;
    if (item && row !== undefined && !textMatches(rowLabel(item) ?? '', row, true)) return undefined;
    const distance = Math.abs(box.left - here.left) + Math.abs(box.top - here.top);
    return {
      id: `${noteOn(shown).id} ${contentOf(shown)}`,
      isWhole: fit > 1,
      ways: waysTo(focused, shown),
      cost: (3 - fit) * 1e7 + Number(!item) * 1e6 + Number(!isShown) * 1e5 + distance,
    };
  });
  return (sightings.filter(Boolean) as Sighting[]).sort((one, other) => one.cost - other.cost).slice(0, 5);
}

/** The list that holds an item. Rows that are used again differ by their label. */
export function groupOf(item: Element): string {
  const list = parentOf(siblingsOf(item).own);
  return `${list ? pathOf(list) : ''}|${rowLabel(item) ?? ''}`;
}

/** What tells an item from the others, also after its list has scrolled or been drawn anew. */
function keyOf(item: Element, group: string): string {
  const { own, siblings } = siblingsOf(item);
  const content = contentOf(item).replace(CLOCK, '');
  // Pictures with no text are twins only if they are the same, as placeholders are.
  const look = content && !/\S/.test(own.textContent) ? contentOf(own) : undefined;
  const twins = siblings
    .slice(0, siblings.indexOf(own))
    .filter((one) => one.textContent === own.textContent && (look === undefined || contentOf(one) === look));
  return `${group}|${content}|${twins.length}`;
}

export function bearings(markup: Markup, target: Target): Bearings | null {
  const focused = findFocus(markup).element;
  if (!focused) return null;
  const { own, siblings } = siblingsOf(focused);
  const ways = siblings.filter((one) => one !== own && isDrawn(one)).map((one) => offsets(own, one));
  const leadsOn = (way: Way): boolean => ways.some((both) => both.indexOf(way) >= 0);
  const isRow = ways.length > 0 && !leadsOn('UP') && !leadsOn('DOWN');
  const isColumn = ways.length > 0 && !leadsOn('LEFT') && !leadsOn('RIGHT');
  const isBeyond = siblings.some((one) => isDrawn(one) && !isOnScreen(one));
  const isMenu =
    (isRow || isColumn) &&
    !isBeyond &&
    siblings.length <= MOST_TABS &&
    siblings.filter((one) => squeeze(one.textContent).length === 1).length <= siblings.length / 2;
  // A menu that unfolds can hide or show the heading above it.
  const group = isMenu && isColumn ? pathOf(parentOf(own) as Element) : groupOf(focused);
  return {
    key: keyOf(focused, group),
    // Two tabs can show their lists in one place.
    group: `${group}|${classesOf(focused)[0] ?? ''}`,
    size: siblings.length,
    isRow,
    ends: WAYS.filter((way) => !leadsOn(way)),
    isCut: siblings.length > 7 || isBeyond,
    menu: isMenu ? squeeze(siblings.map((one) => one.textContent).join(' ')).slice(0, 2000) : undefined,
    held: `${siblings.length} ${contentOf(siblings[0] ?? own)} ${contentOf(siblings[siblings.length - 1] ?? own)}`,
    turningKeys: turningKeys(focused),
    sightings: sightingsOf(target, focused),
  };
}
