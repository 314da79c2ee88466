// Notes the remote's keys, and the screen whenever it has changed, until the host drains them.
import type { Screen, View } from '../../recording/timeline.ts';
import type { PageModules, RecorderEntry, RecorderSetup } from '../api.ts';
import { observe } from '../blocks.ts';
import { adoptFramework, wantsFramework } from '../canvas.ts';
import { deepActiveElement, OWN_MARK } from '../elements.ts';
import { entryOf } from '../entry.ts';
import { findFocus, stopWatching } from '../focus.ts';
import { focusShows, toldFocusShows } from '../focus-sight.ts';
import { expectKey, keyWatch, stopExpecting } from '../keys.ts';
import { pictureReader } from '../picture-reader.ts';
import { stopWatchingPlayback } from '../playback.ts';
import { adoptPlayers, pictureOf, readPlayer, wantsPlayer } from '../players.ts';
import { forgetPrevious } from '../sample.ts';
import { scenesOf, shownPopups } from '../screen.ts';
import { type Sight, showing, sightOf } from '../sight.ts';
import { viewOf } from '../view.ts';
import { isForeignFrame, isFrame, reachableWindows } from '../windows.ts';

const LOOK_MS = 100;
/** For this long after a key, a change of the page is looked at at once, until the key's share of time is spent. */
const ANSWER_MS = 3000;
const LOOKING_MS_PER_KEY = 60;
/** With no word from the host for this many looks, it is gone, and the recorder takes itself out. */
const MOST_UNDRAINED_LOOKS = 1200;
/** A recorder from before a dropped socket answers this event. One from before a page load left this item. */
const HANDOVER = 'qualien-recorder';
/** webOS tells by these that the pointer has come or gone. */
const POINTER_CODES = [1536, 1537];
const BADGE_STYLE =
  'position:fixed;top:24px;right:24px;z-index:2147483647;padding:6px 14px;border-radius:6px;' +
  'background:#c2262e;color:#fff;font:bold 22px sans-serif;pointer-events:none';
const FOREIGN_FRAME = 'The focus was in a frame of another origin, whose keys cannot be seen. Add them by hand.';

interface Handover {
  id: string;
  entries: RecorderEntry[];
}

let setup: RecorderSetup | undefined;
let entries: RecorderEntry[] = [];
let serial = 0;
let lastView: View | undefined;
let covered: Element[] = [];
let lastJson = '';
let lastScreen = '';
let undrainedLooks = 0;
let timer = 0;
let badge: Element | undefined;
let observer: MutationObserver | undefined;
let lastKeyAt = 0;
let lookingMsLeft = 0;
let heard: Window[] = [];
let wasInForeignFrame = false;
let isWalking = false;

function note(event: RecorderEntry['event']): void {
  entries.push({ serial: ++serial, event });
}

function look(): void {
  if (!setup) return;
  followFocus();
  let json: string;
  try {
    lastView = viewOf(setup, lastView, covered);
    json = JSON.stringify(lastView);
    if (json !== lastJson) note({ type: 'view', at: Date.now(), view: lastView });
  } catch (error) {
    json = `The screen could not always be read: ${error}`;
    if (json !== lastJson) note({ type: 'warning', text: json });
  }
  lastJson = json;
}

/** What `text` and `textGone` see too, and no check is made of. The host adds the texts of frames. */
function besideBlocks({ surveys: [page] }: Sight): Pick<Screen, 'asides' | 'hasUnread'> {
  return {
    asides: page?.lines.filter((line) => line.aside && page.shows(line, true) !== false).map(({ text }) => text),
    hasUnread: !!page?.frames.length || wantsFramework() || undefined,
  };
}

/** All the text on the screen costs more to read than the focus, so this is not done at each change of the page. */
function survey(): void {
  if (!setup) return;
  try {
    const { markup } = setup;
    const focused = findFocus(markup).element;
    const layers = scenesOf(markup).concat(shownPopups(markup), pictureOf(readPlayer()) ?? []);
    const sight = sightOf(layers.concat(focused ?? []));
    const [before, shows] = [covered, showing(layers, sight)];
    covered = layers.filter((_one, at) => !shows[at]).concat(focused && !focusShows(focused, sight) ? focused : []);
    if (setup.focusExpression && !toldFocusShows(lastView?.focus?.text ?? '')) covered.push(document.documentElement);
    if (covered.length !== before.length || covered.some((one, at) => one !== before[at])) look();
    const screen = { blocks: observe(markup, sight).blocks, entry: entryOf(markup), ...besideBlocks(sight) };
    const json = JSON.stringify(screen);
    if (json !== lastScreen) note({ type: 'screen', at: Date.now(), screen });
    lastScreen = json;
  } catch (error) {
    if (lastScreen !== String(error))
      note({ type: 'warning', text: `The screen's text could not always be read: ${error}` });
    lastScreen = String(error);
  }
}

function keepLooking(): void {
  if (++undrainedLooks > MOST_UNDRAINED_LOOKS) {
    stop();
    return;
  }
  const startedAt = Date.now();
  look();
  survey();
  // On a slow TV the app must keep most of the time.
  timer = window.setTimeout(keepLooking, Math.max(LOOK_MS, 5 * (Date.now() - startedAt)));
}

/** A slow app can answer several keys between two regular looks, and the places in between would go unseen. */
function onChange(): void {
  const startedAt = Date.now();
  if (startedAt - lastKeyAt > ANSWER_MS) lookingMsLeft = 0;
  if (lookingMsLeft <= 0) return;
  look();
  lookingMsLeft -= Math.max(1, Date.now() - startedAt);
}

function onKey(event: Event): void {
  const isDown = event.type === 'keydown';
  const key = event.keyCode ?? 0;
  if (event.isTrusted === false) {
    if (isDown) note({ type: 'ignored' });
    return;
  }
  if (key === 0 || POINTER_CODES.indexOf(key) >= 0) return;
  if (isDown) {
    // An app whose own listener came first has moved already, and that move is this key's.
    if (!event.defaultPrevented) look();
    const isArrow = key >= 37 && key <= 40;
    // On a slow TV, a walk can begin before the screen that the last key opened has had its turn.
    if (!event.defaultPrevented && !(isArrow && isWalking)) survey();
    isWalking = isArrow;
    expectKey();
    lastKeyAt = Date.now();
    lookingMsLeft = Math.min(Math.max(0, lookingMsLeft), 4 * LOOKING_MS_PER_KEY) + LOOKING_MS_PER_KEY;
    keyWatch.wasArrow = isArrow;
  }
  note({
    type: isDown ? 'down' : 'up',
    at: Date.now(),
    key,
    // Each frame has a clock of its own, and a key can go down in one and up in another.
    stamp: event.currentTarget === window ? event.timeStamp : undefined,
    isRepeat: event.repeat || undefined,
  });
  window.setTimeout(look, 0);
}

function onHandover(event: Event): void {
  (event as Event & { handover?: Handover }).handover = { id: setup?.id ?? '', entries };
  stop();
}

/** The key that leaves a page would be lost with it. */
function onLeave(): void {
  try {
    window.sessionStorage.setItem(HANDOVER, JSON.stringify({ id: setup?.id, entries }));
  } catch {
    // Storage is off, and the host warns of what may be missing.
  }
}

function takeOver(): (Handover | undefined)[] {
  const event: Event & { handover?: Handover } = document.createEvent('Event');
  event.initEvent(HANDOVER, false, false);
  window.dispatchEvent(event);
  try {
    const left = window.sessionStorage.getItem(HANDOVER);
    window.sessionStorage.removeItem(HANDOVER);
    return [event.handover, left ? JSON.parse(left) : undefined];
  } catch {
    return [event.handover];
  }
}

type Listening = 'addEventListener' | 'removeEventListener';

function listenIn(view: Window, method: Listening): void {
  try {
    view[method]('keydown', onKey, true);
    view[method]('keyup', onKey, true);
    // A key can reach a new frame before the next look. An element's `load` stops short of the window.
    view[method]('blur', hearFrames, false);
    view.document[method]('load', onLoad, true);
  } catch {
    // The frame has gone to another origin, and our listeners with its old page.
  }
}

function onLoad({ target }: Event): void {
  if (isFrame(target as Element)) hearFrames();
}

/** Not at each look: old WebKit logs an error in the app's console for each try at a frame of another origin. */
function hearFrames(): void {
  const views = reachableWindows();
  for (const view of heard) if (views.indexOf(view) < 0) listenIn(view, 'removeEventListener');
  for (const view of views) listenIn(view, 'addEventListener');
  heard = views;
}

/** A frame that loads a page keeps its window and loses its listeners. One in a shadow root is found only here. */
function followFocus(): void {
  const active = deepActiveElement();
  const view = active.ownerDocument.defaultView;
  listenIn(view, 'addEventListener');
  if (heard.indexOf(view) < 0) heard.push(view);
  const isInForeignFrame = isForeignFrame(active);
  if (isInForeignFrame && !wasInForeignFrame) note({ type: 'warning', text: FOREIGN_FRAME });
  wasInForeignFrame = isInForeignFrame;
}

function listen(method: Listening): void {
  window[method]('pagehide', onLeave, true);
  window[method](HANDOVER, onHandover, true);
}

function stop(): void {
  listen('removeEventListener');
  for (const view of heard) listenIn(view, 'removeEventListener');
  heard = [];
  wasInForeignFrame = false;
  window.clearTimeout(timer);
  observer?.disconnect();
  badge?.parentNode?.removeChild(badge);
  stopExpecting();
  forgetPrevious();
  stopWatching();
  setup = lastView = badge = observer = undefined;
  entries = [];
  covered = [];
  lastJson = lastScreen = '';
  stopWatchingPlayback();
}

function showBadge(): void {
  badge = document.createElement('div');
  badge.setAttribute(OWN_MARK, '');
  badge.style.cssText = BADGE_STYLE;
  badge.textContent = '\u25cf REC';
  // Outside the body, where it would change the places of the app's own elements.
  document.documentElement.appendChild(badge);
}

const wantsObjects = (): boolean =>
  (wantsFramework() && (!lastView?.focus || !!lastView.focus.isCovered)) || wantsPlayer();

export default {
  ...pictureReader,
  wantsObjects,
  adopt(objects) {
    adoptFramework(objects);
    adoptPlayers(objects);
  },
  start(given, lastSerial) {
    entries = takeOver().filter((one) => one?.id === given.id)[0]?.entries ?? [];
    serial = Math.max(lastSerial, entries[entries.length - 1]?.serial ?? 0);
    setup = given;
    undrainedLooks = 0;
    listen('addEventListener');
    hearFrames();
    if (given.overlay) showBadge();
    observer = new MutationObserver(onChange);
    observer.observe(document.documentElement, { attributes: true, childList: true, subtree: true });
    keepLooking();
    return { now: Date.now(), tellsTrusted: document.createEvent('Event').isTrusted === false };
  },
  drain(id, lastSerial) {
    if (setup?.id !== id) return null;
    undrainedLooks = 0;
    entries = entries.filter((entry) => entry.serial > lastSerial);
    return { now: Date.now(), entries, wantsObjects: wantsObjects() };
  },
  stop,
} satisfies PageModules['recorder'];
