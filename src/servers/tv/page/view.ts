// What the recorder notes of the screen, and what it takes to find each part again.
import type { FocusedElement, Layer, View } from '../recording/timeline.ts';
import type { Markup, RecorderSetup } from './api.ts';
import { groupOf } from './bearings.ts';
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
import { USUAL_MARKS } from './marks.ts';
import { playbackHistory } from './playback.ts';
import { pictureOf, readPlayer, tracksOf } from './players.ts';
import { rowLabel } from './rows.ts';
import { sample } from './sample.ts';
import { sceneName, scenesOf, shownPopups } from './screen.ts';
import { showing } from './sight.ts';
import { namesOf, textOf } from './text.ts';
import { CLOCK, cut, fitOf, squeeze } from './text-match.ts';
import { isDrawn } from './visibility.ts';

const PLAIN_NAME = /^[a-z_][\w-]*$/i;
const LONGEST_TITLE = 200;
const MOST_PEERS = 40;

/** The others of its kind that are called `name`. Reading visible text is slow on a TV, so few are read. */
function namesakes(element: Element, name: string): Element[] {
  const word =
    name
      .toLowerCase()
      .split(' ')
      .sort((one, other) => other.length - one.length)[0] ?? '';
  const depth = ancestorsOf(element).length;
  const isPeer = (other: Element): boolean =>
    ancestorsOf(other).length === depth ||
    (classesOf(element).length > 0 &&
      classesOf(other)[0] === classesOf(element)[0] &&
      other.getAttribute('tabindex') === element.getAttribute('tabindex'));
  const alike = all(element.tagName, element.ownerDocument)
    .filter((other) => !/\S/.test(other.textContent) || other.textContent.toLowerCase().indexOf(word) >= 0)
    .filter((other) => areAlike(element, other) && !contains(other, element) && !contains(element, other))
    .filter((other) => isPeer(other))
    .filter((other) => isDrawn(other) && fitOf(namesOf(other), name) > 1);
  const shows = showing(alike);
  return alike.filter((_other, at) => shows[at] !== false);
}

/** The names that a step could use, each with what it takes to single the element out. */
function titlesOf(element: Element): FocusedElement['titles'] {
  const names = namesOf(element);
  const label = rowLabel(element);
  return names
    .slice(1, 5)
    .concat(names[0] ?? '')
    .filter((name, at, list) => name !== '' && name.length <= LONGEST_TITLE && list.indexOf(name) === at)
    .map((text) => {
      const others = namesakes(element, text);
      const isOnlyInRow = label !== undefined && !others.some((other) => rowLabel(other) === label);
      return { text, isOwn: others.length === 0, row: isOnlyInRow ? label : undefined };
    });
}

function markedSelector(element: Element, path: string, markup: Markup): string | undefined {
  const marks = markup.focus.length > 0 ? markup.focus : USUAL_MARKS;
  const mark = marks.filter((one) => /^[.[][^\s,>+~]*$/.test(one) && matches(element, one))[0];
  // A `selector` condition does not look into frames, and no path leads into a shadow root.
  return mark && all(path).indexOf(element) >= 0 ? path + mark : undefined;
}

/** As the blocks of an observation give theirs. */
function placeOf(element: Element): string {
  const parent = parentOf(element);
  if (!parent || element === element.ownerDocument.body) return element.tagName;
  return `${placeOf(parent)}/${partsOf(parent).indexOf(element)}`;
}

function describeFocused(id: string, text: string, element: Element, markup: Markup): FocusedElement {
  const path = pathOf(element);
  const testid = element.getAttribute('data-testid') ?? element.getAttribute('data-export-id');
  const hasOwnTestid =
    testid &&
    all('[data-testid], [data-export-id]', element.ownerDocument).filter((one) => hasTestid(one, testid)).length === 1;
  const place = siblingsOf(element);
  const row = parentOf(place.own);
  return {
    id,
    text,
    titles: titlesOf(element),
    group: groupOf(element),
    total: place.siblings.length,
    place: placeOf(element),
    peers: place.siblings.slice(0, MOST_PEERS).map(placeOf),
    testid: hasOwnTestid ? testid : undefined,
    path,
    marked: markedSelector(element, path, markup),
    index: place.siblings.indexOf(place.own),
    row: row ? pathOf(row) : undefined,
  };
}

function focusedInDom(markup: Markup, last: FocusedElement | null): FocusedElement | null {
  const now = sample(markup, {});
  if (!now.focus) return null;
  const id = `${now.document} ${now.node} ${cut(now.content.replace(CLOCK, ''), 300)}`;
  const { value } = now.focus;
  const slot = `${now.document} ${now.node} ${(now.beside ?? '').replace(CLOCK, '')}`;
  if (last?.id === id) return { ...last, value, slot };
  const { element } = findFocus(markup);
  return element ? { ...describeFocused(id, now.focus.text, element, markup), value, slot } : null;
}

function focusedOnCanvas(expression: string): FocusedElement | null {
  // biome-ignore lint/security/noGlobalEval: it is the user's own code, and must run between two keys.
  const value = window.eval(expression) as { text?: unknown; path?: unknown } | string | null | undefined;
  const given = typeof value === 'object' && value ? value : { text: value, path: undefined };
  const text = cut(squeeze(String(given.text ?? '')), 200);
  return text || given.path ? { id: `${given.path}|${text}`, text, titles: text ? [{ text, isOwn: true }] : [] } : null;
}

function selectorOf(element: Element): string {
  const classes = classesOf(element).filter((name) => PLAIN_NAME.test(name));
  const name = element.getAttribute('data-scene');
  if (name) return `[data-scene=${JSON.stringify(name)}]`;
  return classes.length > 0 ? `.${classes.join('.')}` : pathOf(element);
}

/** A popup's other classes tell of its animation, so it goes by the selector that found it. */
function popupLayer(popup: Element, markup: Markup): Layer {
  const id = popup.getAttribute('id') ?? '';
  const found = markup.popup.filter((one) => matches(popup, one))[0] ?? pathOf(popup);
  const hasLastingId = /^[a-z][a-z_-]*$/i.test(id) && /[*^]=/.test(found);
  return { name: cut(textOf(popup), 200).replace(CLOCK, ''), selector: hasLastingId ? `#${id}` : found };
}

function playerNow(isCovered: (element?: Element) => true | undefined): View['player'] {
  const player = readPlayer();
  const history = playbackHistory();
  if (typeof player === 'string' || !history || !player.currentTime) return undefined;
  const { audio, subtitles } = tracksOf(player);
  return {
    isPlaying: !player.paused && !player.ended,
    isPaused: player.paused && !player.ended,
    hasPicture: player.width !== 0 && player.visible !== false && !isCovered(pictureOf(player)),
    seekedBy: history.seekedBy,
    audio,
    subtitles,
  };
}

/** `covered` are the elements that the last survey did not find to show. No check of them would hold. */
export function viewOf({ markup, focusExpression }: RecorderSetup, last: View | undefined, covered: Element[]): View {
  const isCovered = (element?: Element): true | undefined => covered.indexOf(element as Element) >= 0 || undefined;
  const player = playerNow(isCovered);
  const focus = focusExpression ? focusedOnCanvas(focusExpression) : focusedInDom(markup, last?.focus ?? null);
  // The page's root stands for a focus that is no element.
  const focused = (): Element | undefined => (focusExpression ? document.documentElement : findFocus(markup).element);
  if (focus) focus.isCovered = covered.length > 0 ? isCovered(focused()) : undefined;
  return {
    focus,
    scenes: scenesOf(markup).map((scene) => ({
      name: sceneName(scene, markup),
      selector: selectorOf(scene),
      isCovered: isCovered(scene),
    })),
    popups: shownPopups(markup).map((popup) => ({ ...popupLayer(popup, markup), isCovered: isCovered(popup) })),
    isPlaying: player?.isPlaying ?? false,
    player,
  };
}
