// What a key brought about on the screen, by the rules that the browser's recorder has too.
import { isMoney, lastingPhrase } from '../../../cases/recording/lasting.ts';
import type { Block, Observation } from '../../../cases/recording/observation.ts';
import { type Finding, outcomeOf, restlessPlaces } from '../../../cases/recording/outcome.ts';
import type { JsonObject } from '../../../core/objects.ts';
import { textMatches } from '../page/text-match.ts';
import { after, type Gesture, screenAfter } from './gestures.ts';
import { titleOf } from './targets.ts';
import type { FocusedElement, Screen } from './timeline.ts';
import { expectation, patienceFor } from './waits.ts';

/** What changes later than this after a key may be changing by itself. */
const ANSWER_MS = 900;
/** A dialog, or a screen that tells a result, has no more texts than this. */
const FEW_BLOCKS = 8;
/** A text that the old screen had too must outlast that screen. */
const OUTLAST_MS = 600;
const EARLIER_SCREENS = 200;
const LOADING = /…$|\.\.\.$|^(loading|please wait|buffering)/i;

const textsOf = (blocks: Block[]): Set<string> => new Set(blocks.flatMap(({ text, isFrame }) => (isFrame ? [] : text)));

/** How much of `one` the other has too. */
function shareOf(one: Block[], other: Block[]): number {
  const [mine, theirs] = [textsOf(one), textsOf(other)];
  return [...mine].filter((text) => theirs.has(text)).length / Math.max(1, mine.size);
}

/** Most TV frameworks have no buttons of HTML's. The focus and its like are the controls. */
function observationOf({ blocks }: Screen, focus: FocusedElement | null): Observation {
  const isControl = ({ place }: Block): boolean =>
    focus?.peers?.some((peer) => `${place}/`.startsWith(`${peer}/`)) ?? false;
  return {
    text: blocks.map(({ text }) => text).join(' '),
    blocks: blocks.map((block) => (isControl(block) ? { ...block, kind: 'button' } : block)),
  };
}

/** The places that changed more than once with no key to cause it. */
function restlessIn(gestures: readonly Gesture[]): Set<string> {
  const [once, twice] = [new Set<string>(), new Set<string>()];
  for (const { at, screens } of gestures) {
    for (const [index, { screen, at: seenAt }] of screens.entries()) {
      const last = screens[index - 1]?.screen;
      if (!last || seenAt - at < ANSWER_MS || shareOf(last.blocks, screen.blocks) < 0.5) continue;
      for (const place of restlessPlaces(observationOf(last, null), observationOf(screen, null)))
        (once.has(place) ? twice : once).add(place);
    }
  }
  return twice;
}

/** A list of choices has closed, and the setting that has the focus again shows the chosen one beside its own name. */
function choiceOf(gesture: Gesture, text: string): JsonObject[] {
  const { focus } = after(gesture);
  const isSetting = !!focus && !focus.isCovered && titleOf(focus)?.text !== text;
  const holds = isSetting && focus.titles.some((title) => title.text === text);
  return holds ? [{ expect: { focusText: text, exact: true } }] : [];
}

/** A key such as Delete or Clear has shortened what a field shows. */
function erasureIn(gesture: Gesture): Finding[] {
  const [was, { entry, blocks, asides = [] }] = [gesture.screenBefore.entry.values, screenAfter(gesture)];
  const at = was.findIndex((value, index) => value !== entry.values[index]);
  const [old, now] = [was[at], entry.values[at]];
  if (was.length !== entry.values.length || !old || now === undefined || !old.startsWith(now)) return [];
  const isGone = !textMatches([...blocks.map(({ text }) => text), ...asides].join(' '), old);
  const showed = gesture.screenBefore.asides?.includes(old.trim());
  return isGone && showed && !screenAfter(gesture).hasUnread ? [{ text: old, as: 'words', isGone }] : [];
}

export class Findings {
  private readonly restless: Set<string>;

  constructor(private readonly gestures: readonly Gesture[]) {
    this.restless = restlessIn(gestures);
  }

  /** `isPassage`: a walk follows, which shows that the screen is the right one. */
  checksFor(gesture: Gesture, isPassage: boolean, hasFocusCheck: boolean): JsonObject[] {
    const news = this.find(gesture, isPassage, hasFocusCheck);
    const found = news.length > 0 || hasFocusCheck ? news : erasureIn(gesture);
    const checks = found.map((finding) => {
      const { text, as, isGone } = finding;
      const isExact = gesture.screens.some(({ screen }) => screen.blocks.some((block) => block.text === text));
      const holds = ({ blocks }: Screen): boolean =>
        blocks.some((block) => (as !== 'heading' || block.isHeading) && textMatches(block.text, text, isExact)) !==
        Boolean(isGone);
      const since = gesture.screens.find(({ screen }) => holds(screen))?.at ?? gesture.at;
      // What was typed shows in its field whatever the app makes of it.
      const { asides = [], blocks: last } = screenAfter(gesture);
      const isElsewhere =
        !isGone &&
        as !== 'heading' &&
        asides.some((aside) => textMatches(aside, text, isExact)) &&
        last.some((block) => block.isOnItem === false && textMatches(block.text, text, isExact));
      const condition = {
        [isGone ? 'textGone' : as === 'heading' ? 'heading' : 'text']: text,
        ...(isExact && !isGone && { exact: true }),
        ...(isElsewhere && { elsewhere: true }),
      };
      const isStale = !isGone && holds(gesture.screenBefore);
      return {
        isStale,
        step: { ...expectation(condition, patienceFor(since - gesture.at)), ...(isStale && { stableMs: OUTLAST_MS }) },
      };
    });
    return checks.sort((one, other) => Number(one.isStale) - Number(other.isStale)).map(({ step }) => step);
  }

  /**
   * The chosen item's title in a second place: a preview, or details that have kept much of the old screen around them.
   * Its words are no news, since the item had them too.
   */
  echoOf(gesture: Gesture): JsonObject[] {
    const [{ focus }, next] = [gesture.before, after(gesture).focus];
    const text = focus && gesture.key === 'ENTER' ? titleOf(focus)?.text : undefined;
    if (!focus || !text || [...text].length === 1) return [];
    const isOwn = ({ place }: Block): boolean => `${place}/`.startsWith(`${focus.place}/`);
    const echoes = ({ blocks }: Screen): boolean =>
      blocks.some((block) => block.text === text && block.isOnItem === false && !block.isFrame && !isOwn(block));
    const [isStale, now] = [echoes(gesture.screenBefore), screenAfter(gesture)];
    const hasLeftList = next !== null && next.group !== focus.group;
    if (!echoes(now)) return hasLeftList ? choiceOf(gesture, text) : [];
    if (isStale && !hasLeftList) return [];
    const since = gesture.screens.find(({ screen }) => echoes(screen))?.at ?? gesture.at;
    const isOnItem = !hasLeftList || now.blocks.some((block) => block.text === text && block.isOnItem);
    const isInField = now.asides?.some((aside) => textMatches(aside, text, true));
    const condition = { text, exact: true, ...((isOnItem || isInField) && { elsewhere: true }) };
    return [{ ...expectation(condition, patienceFor(since - gesture.at)), ...(isStale && { stableMs: OUTLAST_MS }) }];
  }

  private find(gesture: Gesture, isPassage: boolean, hasFocusCheck: boolean): Finding[] {
    const { focus } = gesture.before;
    const [old, now] = [
      observationOf(gesture.screenBefore, focus),
      observationOf(screenAfter(gesture), after(gesture).focus),
    ];
    const isElsewhere = shareOf(old.blocks, now.blocks) < 0.5;
    const isDialog = now.blocks.some(({ isInDialog }) => isInDialog);
    // Back on a screen that was shown before, only what it did not have then is news.
    const known = isElsewhere && !isDialog ? this.earlierLike(gesture, now) : undefined;
    const hasLeft = isElsewhere && !isDialog && !known;
    const before = known ? { text: `${old.text} ${known.text}`, blocks: [...old.blocks, ...known.blocks] } : old;
    const had = new Set(before.blocks.map(({ text }) => text));
    const isNews = (block: Block): boolean =>
      !had.has(block.text) &&
      !block.isFrame &&
      block.kind !== 'button' &&
      !this.restless.has(block.place) &&
      !LOADING.test(block.text);
    const title = gesture.key === 'ENTER' && hasLeft && focus ? titleOf(focus)?.text : undefined;
    // The title of a menu's item stays where it is.
    const values =
      title &&
      !now.blocks.some(
        ({ text, place }) =>
          text === title && place.startsWith(focus?.place ?? '\0') && old.blocks.some((block) => block.place === place),
      )
        ? [title]
        : [];
    const soon = hasLeft ? undefined : this.toastIn(gesture, now, isNews);
    const isSmall = ({ blocks }: Observation): boolean => textsOf(blocks).size <= FEW_BLOCKS;
    const isBack = gesture.key === 'BACK' && known !== undefined;

    const shared = isBack
      ? []
      : outcomeOf({
          ...{
            before,
            soon: soon ?? now,
            after: { ...now, blocks: now.blocks.filter(({ text }) => !LOADING.test(text)) },
            hasLeft,
          },
          ...{
            place: focus?.place,
            hasWritten: isSmall(old),
            removes: false,
            isOpener: false,
            restless: this.restless,
          },
          ...{ values, unchecked: values },
        });
    const news = isBack ? [] : now.blocks.filter(isNews).sort((one, other) => (one.level ?? 0) - (other.level ?? 0));
    const prices = news.filter(({ text }) => isMoney(text));
    const isResult = hasLeft ? isSmall(old) && isSmall(now) : news.length <= 3;
    const telling = [
      ...(prices.length <= 3 ? prices : []),
      ...news.slice(0, isResult ? 2 : shared.length === 0 && !isPassage ? 1 : 0),
    ];
    const own = telling.flatMap(({ text: whole }): Finding[] => {
      const text = lastingPhrase(whole);
      return text && text.length <= 80 ? [{ text, as: 'words' }] : [];
    });
    // A text can be gone only because a menu lies over it.
    const all = [...shared.filter(({ isGone }) => !isGone), ...own].filter(
      (one, at, list) =>
        !list.some(({ text }, other) => (text === one.text ? other < at : textMatches(text, one.text))),
    );
    return all.length > 0 || hasFocusCheck || !isElsewhere ? all : this.gone(old, screenAfter(gesture));
  }

  private earlierLike(gesture: Gesture, now: Observation): Observation | undefined {
    const index = this.gestures.findIndex(({ at }) => at >= gesture.at);
    const earlier = this.gestures
      .slice(Math.max(0, index - EARLIER_SCREENS), index)
      .map(({ screenBefore }) => screenBefore);
    const headingOf = (blocks: Block[]): string | undefined => blocks.find(({ isHeading }) => isHeading)?.text;
    const like = earlier.findLast(
      ({ blocks }) =>
        headingOf(blocks) === headingOf(now.blocks) &&
        shareOf(now.blocks, blocks) >= 0.5 &&
        shareOf(blocks, now.blocks) >= 0.5,
    );
    return like && observationOf(like, null);
  }

  /** A screen on which a message showed for a while, and then went by itself. */
  private toastIn({ screens }: Gesture, now: Observation, isNews: (block: Block) => boolean): Observation | undefined {
    const hasText = ({ blocks }: Screen | Observation, text: string): boolean =>
      blocks.some((block) => block.text === text);
    for (const { at, screen } of screens) {
      const lasted = (text: string): number =>
        (screens.find((later) => later.at > at && !hasText(later.screen, text))?.at ?? at) - at;
      const gone = screen.blocks.filter(
        (block) => isNews(block) && !hasText(now, block.text) && lasted(block.text) > 1500,
      );
      const isReplaced = ({ place }: Block): boolean => now.blocks.some((block) => block.place === place);
      if (gone.length === 1 && !gone.some(isReplaced))
        return observationOf({ ...screen, blocks: gone.map((block) => ({ ...block, kind: 'notice' })) }, null);
    }
    return undefined;
  }

  private gone(old: Observation, { blocks, asides = [], hasUnread }: Screen): Finding[] {
    // No replay could tell that a text is gone.
    if (hasUnread) return [];
    const now = [...blocks.map(({ text }) => text), ...asides].join(' ');
    const texts = old.blocks.flatMap(({ text, isHeading, isInDialog }) =>
      isHeading || isInDialog ? (lastingPhrase(text) ?? []) : [],
    );
    return texts
      .filter((text) => !textMatches(now, text))
      .slice(0, 1)
      .map((text) => ({ text, as: 'words', isGone: true }));
  }
}
