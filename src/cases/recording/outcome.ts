// What an action brought about, from the screen before it and after it. A browser and a TV share these rules.
import { holdsWords } from '../../core/words.ts';
import { isMoney, lastingPhrase, lasts, respells } from './lasting.ts';
import type { Block, Observation } from './observation.ts';

const LONGEST_PHRASE = 80;
const MOST = { notice: 2, value: 5, state: 3, gone: 2, hit: 3 };
/** How many levels up the tree a change may be from what was acted on, and still be about it. */
const NEAR = 5;
const SAME_ROW = 2;
const LONGEST_STATE = 30;
/** A dialog with more texts is a form, of which only the title tells that it has opened. */
const MOST_OF_QUESTION = 4;
const STATE_LABEL = /^(\w+ )?(status|state|result):?$/i;
const STATE_WORDS =
  /^(\w+ )?(status|state|result): |^(\S+ ){0,4}(confirmed|approved|accepted|rejected|declined|(un)?paid|shipped|delivered|cancell?ed|completed?|published|saved|created|updated|deleted|sent|failed|(in)?active|closed)[.!]?$/i;
const IS_EMPTY = /^(no|nothing|empty|there (is|are) no|you (have no|don.t|haven.t))\b/i;

export const saysEmpty = (text: string): boolean => IS_EMPTY.test(text);

export interface Gesture {
  before: Observation;
  /** As soon as the action had ended, and as the next began. */
  soon: Observation;
  after: Observation;
  /** The place of what was acted on. */
  place: string | undefined;
  /** Another page or screen has come. */
  hasLeft: boolean;
  /** The app was asked to save something. */
  hasWritten: boolean;
  /** The page's address names a record that the tester has made. */
  isOwnRecord?: boolean;
  removes: boolean;
  /** It only opened the menu or the form that the next action uses. */
  isOpener: boolean;
  /** The next action types into what it has opened. */
  opensForm?: boolean;
  /** What the tester has typed or chosen so far, and those of them that this screen is still to be checked for. */
  values: readonly string[];
  unchecked: readonly string[];
  /** Those of `values` that other records have too, such as a choice from a list. */
  common?: readonly string[];
  /** One of `values` is made new for each run, and so tells the tester's row from all others. */
  hasOwnName?: boolean;
  /** What was typed since the last save, and so may be a search. */
  typed?: readonly string[];
  /** Places whose text changes by itself. */
  restless: ReadonlySet<string>;
}

export interface Finding {
  text: string;
  /** `heading`: a heading holds it. `whole`: an element says just this. `words`: the screen holds it. */
  as: 'heading' | 'whole' | 'words';
  isGone?: true;
  /** With `isGone`: it stays this many times, in the notice that tells of its end. */
  stays?: number;
  /** It was not there yet when the action ended. */
  isLate?: boolean;
}

function levelsApart(from: string | undefined, { place }: Block): number {
  const [mine, theirs] = [from?.split('/') ?? [], place.split('/')];
  const shared = mine.findIndex((step, index) => step !== theirs[index]);
  return from === undefined ? Infinity : shared < 0 ? 0 : mine.length - shared;
}

/** The like parts of two rows differ in one step of their places. */
function stepsUnlike(one: Block, other: Block): number {
  const [mine, theirs] = [one.place.split('/'), other.place.split('/')];
  return mine.length === theirs.length ? mine.filter((step, index) => step !== theirs[index]).length : Infinity;
}

/** The start of a long text, cut between words. */
const brief = (text: string): string =>
  text.length <= LONGEST_PHRASE ? text : text.slice(0, Math.max(1, text.lastIndexOf(' ', LONGEST_PHRASE)));

function findingOf(block: Block, screen: Observation, values: readonly string[]): Finding[] {
  const phrase = lastingPhrase(block.text, values);
  if (phrase === undefined) return [];
  const text = values.some((value) => phrase.includes(value)) ? phrase : brief(phrase);
  if (!holdsWords(screen.text, text)) return [];
  return [
    {
      text,
      as:
        block.isHeading && block.kind !== 'badge'
          ? 'heading'
          : block.isWhole && text === block.text
            ? 'whole'
            : 'words',
    },
  ];
}

/** A value that shows where it did not, or on a page that has come from the server since it was saved. */
function valuesShown({ before, after, unchecked, hasLeft, hasWritten }: Gesture): Finding[] {
  const timesIn = ({ blocks }: Observation, value: string): number =>
    blocks.filter(({ text }) => holdsWords(text, value)).length;
  return unchecked.flatMap((text): Finding[] => {
    const respelt = hasWritten && after.blocks.find((block) => block.isWhole && respells(block.text, text));
    if (respelt) return [{ text: respelt.text, as: 'whole' }];
    const times = timesIn(after, text);
    if (times === 0 || !holdsWords(after.text, text) || !(hasLeft || hasWritten || times > timesIn(before, text)))
      return [];
    const blocks = after.blocks.filter((block) => holdsWords(block.text, text));
    if (blocks.some(({ isHeading }) => isHeading)) return [{ text, as: 'heading' }];
    if (blocks.some((block) => block.isWhole && block.text === text)) return [{ text, as: 'whole' }];
    // A short one could be any other word or number of the page.
    return text.length > 3 ? [{ text, as: 'words' }] : [];
  });
}

function thingsGone(gesture: Gesture): Finding[] {
  const { before, after, values, place, removes, hasLeft } = gesture;
  if (!removes) return [];
  const isGone = (text: string): boolean => holdsWords(before.text, text) && !holdsWords(after.text, text);
  const own = values.flatMap((text): Finding[] => {
    const holding = after.blocks.filter((block) => holdsWords(block.text, text));
    // Another page need not show it, and another record may.
    if (gesture.common?.includes(text) && hasLeft) return [];
    if (text.length <= 3 || !holdsWords(before.text, text) || holding.some(({ kind }) => kind !== 'notice')) return [];
    const stays = after.text.split(text).length - 1;
    return isGone(text) || holding.length > 0
      ? [{ text, as: 'words', isGone: true, ...(!isGone(text) && { stays }) }]
      : [];
  });
  const beside = before.blocks
    .filter((block) => !hasLeft && !block.isInDialog && block.kind !== 'button' && levelsApart(place, block) <= NEAR)
    .sort((one, other) => levelsApart(place, one) - levelsApart(place, other))
    .filter(({ text }) => text.length > 3 && lasts(text, values) && isGone(text));
  return own.length > 0
    ? own.slice(0, MOST.gone)
    : beside.slice(0, 1).map(({ text }) => ({ text: brief(text), as: 'words', isGone: true }));
}

/** After a search: results that hold what was typed, and the first and the last like them that have gone. */
function searchResult({ before, after, typed = [], values, hasWritten, hasLeft }: Gesture): Finding[] {
  const term = typed.at(-1)?.trim().toLowerCase();
  if (!term || hasWritten) return [];
  const isItem = (block: Block): boolean =>
    block.isWhole &&
    !block.isFrame &&
    !block.isPart &&
    block.kind !== 'button' &&
    block.text.length <= LONGEST_PHRASE &&
    lasts(block.text, values);
  const isAlike = (one: Block, other: Block): boolean => one.kind === other.kind && stepsUnlike(one, other) <= 2;
  const gone = before.blocks.filter(
    (block) => !hasLeft && isItem(block) && block.text.length > 2 && !holdsWords(after.text, block.text),
  );
  const had = new Set(before.blocks.map(({ text }) => text));
  const hits = after.blocks.filter(
    (block) => isItem(block) && block.text.toLowerCase().includes(term) && (block.level ?? 3) > 2,
  );
  const hit = hits.find((one) => gone.some((other) => isAlike(one, other))) ?? hits.find(({ text }) => !had.has(text));
  if (!hit) return [];
  const found = [hit, ...hits.filter((one) => one !== hit && isAlike(hit, one))].slice(0, MOST.hit);
  const others = gone.filter((one) => isAlike(hit, one));
  return [
    ...found.map(({ text }): Finding => ({ text, as: 'whole' })),
    ...[...others.slice(0, 1), ...others.slice(-1)].map(({ text }): Finding => ({ text, as: 'words', isGone: true })),
  ];
}

/** Of the blocks that are new: badges, prices, words such as "Confirmed", and texts near the action that have changed. */
function statesAmong(fresh: Block[], gesture: Gesture): Block[] {
  const { before, after, place, hasLeft, hasWritten, isOpener, isOwnRecord, values } = gesture;
  // Any other page shows the states of other people's records.
  if (hasLeft && !hasWritten && !isOwnRecord) return [];
  const places = new Set(before.blocks.map((block) => block.place));
  const labelled = new Set(
    after.blocks.filter(
      ({ text }, index) => text.length <= LONGEST_STATE && STATE_LABEL.test(after.blocks[index - 1]?.text ?? ''),
    ),
  );
  // Words before a colon name a field, and say nothing of its state.
  const usable = fresh.filter(
    (block) =>
      !block.isInDialog &&
      block.kind !== 'button' &&
      (block.kind !== 'notice' || labelled.has(block)) &&
      !block.text.endsWith(':'),
  );
  const badges = usable.filter(({ kind, text }) => kind === 'badge' && lasts(text, values));
  const isSaid = (block: Block): boolean =>
    /^(text|notice)$/.test(block.kind) &&
    (block.level ?? 1) <= 2 &&
    (STATE_WORDS.test(block.text) || labelled.has(block));
  // A write can lead to a list, in which only one row is the tester's.
  const telling = values.filter((value) => !gesture.common?.includes(value));
  const own = after.blocks.filter(({ text, isFrame }) => !isFrame && telling.some((value) => text.includes(value)));
  const isOwnPage = !hasLeft || isOwnRecord || own.some(({ isHeading }) => isHeading);
  // The cells of a table are so shallow that those of every other row are near too.
  const isInOtherRow = (cell: Block, mine: Block): boolean =>
    after.blocks.some(
      (other) =>
        stepsUnlike(cell, other) === 1 &&
        other.kind === cell.kind &&
        levelsApart(other.place, mine) < levelsApart(cell.place, mine),
    );
  const isAboutOwn = (block: Block): boolean =>
    isOwnPage ||
    own.some((one) => levelsApart(block.place, one) <= SAME_ROW && !(gesture.hasOwnName && isInOtherRow(block, one)));
  const isAlone = usable.filter(isSaid).length === 1;
  const isChanged = (block: Block): boolean =>
    !hasLeft && !isOpener && block.kind === 'text' && places.has(block.place) && levelsApart(place, block) <= NEAR;
  return [
    // Several at once are the choices of a menu.
    ...(isOpener && badges.length > 2 ? [] : badges.filter(isAboutOwn)),
    ...usable.filter(
      (block) => (isSaid(block) && (isAboutOwn(block) || isAlone)) || isMoney(block.text) || isChanged(block),
    ),
  ];
}

export function outcomeOf(gesture: Gesture): Finding[] {
  const { before, soon, after, place, hasLeft, hasWritten, isOpener, values, restless } = gesture;
  const had = new Set(before.blocks.map(({ text }) => text));
  const candidates = after.blocks.filter(
    (block) => !restless.has(block.place) && (!block.isFrame || block.level === 1),
  );
  // "Watchers (2)" is no news after "Watchers (1)", since only its words would be checked.
  const isNews = ({ text, kind }: Block): boolean => {
    // The form's box "Private" has become the record's badge.
    if (kind === 'badge' && hasLeft && hasWritten)
      return !before.blocks.some((old) => old.kind === 'badge' && old.text === text);
    if (hasLeft || had.has(text)) return !had.has(text);
    const phrase = lastingPhrase(text, values);
    if (phrase === undefined || phrase === text || !before.text.includes(phrase)) return true;
    return !before.blocks.some((old) => old.text.includes(phrase) && lastingPhrase(old.text, values) === phrase);
  };
  const fresh = candidates.filter(isNews);
  const take = (blocks: Block[], most: number, screen = after): Finding[] =>
    blocks
      .flatMap((block) =>
        block.isPart && block.kind !== 'badge' && !STATE_WORDS.test(block.text) ? [] : findingOf(block, screen, values),
      )
      .slice(0, most);

  // One that has gone again by itself is looked for first.
  const isNotice = ({ kind, text }: Block): boolean =>
    kind === 'notice' && !had.has(text) && !(hasLeft && IS_EMPTY.test(text)) && !/…$|\.\.\.$/.test(text);
  const toasts = take(
    soon.blocks.filter((block) => isNotice(block) && !holdsWords(after.text, block.text)),
    1,
    soon,
  );
  // What greets whoever comes to a page says nothing of the action.
  const notices = hasLeft && !hasWritten ? [] : [...toasts, ...take(after.blocks.filter(isNotice), MOST.notice)];

  const wasInDialog = new Set(before.blocks.flatMap(({ isInDialog, text }) => (isInDialog ? text : [])));
  const ofDialog = after.blocks.filter(
    ({ isInDialog, kind, text }) => isInDialog && !wasInDialog.has(text) && kind !== 'button' && kind !== 'link',
  );
  // The rest of a form, or of a dialog that greets whoever comes, is help that may be reworded.
  const isWordy =
    gesture.opensForm || (hasLeft && !hasWritten) || ofDialog.filter(({ isPart }) => !isPart).length > MOST_OF_QUESTION;
  const dialog = [
    ...take(ofDialog, isWordy ? 1 : 2),
    ...take(
      ofDialog.filter(({ text }) => isMoney(text)),
      1,
    ),
  ];

  const shown = valuesShown(gesture).slice(0, MOST.value);
  // The site's name can be a heading too. The page's own is new, and starts its title.
  const rankOf = ({ text }: Block): number => Number(had.has(text)) + Number(!after.title?.startsWith(text));
  // What stands over an empty list will be gone once the list has something.
  // A link after a heading's own words is one of its tools.
  const isTool = ({ kind, level }: Block, index: number): boolean =>
    /^(link|button)$/.test(kind) && level !== undefined && candidates[index - 1]?.level === level;
  const headings = candidates
    .filter((block, index) => !isTool(block, index))
    .filter(
      (block) =>
        block.isHeading && !block.isInDialog && !block.isPart && block.kind !== 'badge' && !IS_EMPTY.test(block.text),
    )
    .sort((one, other) => (one.level ?? 9) - (other.level ?? 9) || rankOf(one) - rankOf(other));
  const [top] = headings;
  // An old heading over a new one is the site's or the section's, which every page of it has.
  const below = hasLeft && top?.level === 1 && had.has(top.text) && headings.find(({ level }) => level === 2);
  const main = below && !had.has(below.text) && after.title?.startsWith(below.text) ? below : top;
  const isTitle =
    main &&
    ((main.level ?? 1) <= 2 ||
      holdsWords(after.title ?? '', main.text) ||
      (notices.length + shown.length === 0 && hasLeft));
  const isOwnTitle = shown.some(({ as }) => as === 'heading');
  const heading =
    main && isTitle && !isOwnTitle && ((hasLeft && shown.length === 0) || isNews(main)) && !isOpener
      ? take([main], 1)
      : [];

  const nearestFirst = (blocks: Block[]): Block[] =>
    blocks.toSorted((one, other) => levelsApart(place, one) - levelsApart(place, other) || 0);
  const states = take(statesAmong(fresh, gesture), MOST.state);

  const told = [
    ...notices,
    ...dialog,
    ...shown,
    ...heading,
    ...states,
    ...searchResult(gesture),
    ...thingsGone(gesture),
  ];
  // One word beside a number says little.
  const isScrap = ({ text }: Pick<Block, 'text'>): boolean =>
    !lasts(text, values) && !lastingPhrase(text, values)?.includes(' ');
  // With nothing better, whatever came nearest to the action, even the new label of its own button.
  const isEnough = told.length > 0 || isOpener || hasLeft;
  const rest = fresh.filter(
    (block) => (block.kind === 'text' || block.kind === 'badge' || levelsApart(place, block) === 0) && !isScrap(block),
  );
  const vanished = before.blocks.filter(
    ({ text, isFrame, place: at }) =>
      !isFrame && !isScrap({ text }) && !restless.has(at) && !holdsWords(after.text, text),
  );
  const gone = (): Finding[] =>
    take(nearestFirst(vanished.filter(({ kind }) => kind !== 'notice')), MOST.state, before)
      .filter(({ text }) => !holdsWords(after.text, text))
      .map(({ text }) => ({ text, as: 'words', isGone: true }));
  const all = isEnough ? told : [...take(nearestFirst(rest), 1), ...gone()].slice(0, 1);
  return all
    .filter((one, index) => all.findIndex(({ text, isGone }) => text === one.text && isGone === one.isGone) === index)
    .map((one) => ({ ...one, isLate: !one.stays && holdsWords(soon.text, one.text) === Boolean(one.isGone) }));
}

/** The places whose text differs between two looks with no action between, and that held text both times. */
export function restlessPlaces(first: Observation, second: Observation): string[] {
  const texts = new Map(first.blocks.map(({ place, text }) => [place, text]));
  return second.blocks.flatMap(({ place, text }) => ((texts.get(place) ?? text) === text ? [] : place));
}
