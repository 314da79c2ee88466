// What the host and the page say to each other. Each file in modules/ has an entry in `PageModules`.
import type { Observation } from '../../../cases/recording/observation.ts';
import type { KeyEvent, ScreenEvent, ViewEvent } from '../recording/timeline.ts';

/** The part of an app profile that the page needs. */
export interface Markup {
  /** Empty: the marks of common frameworks. */
  focus: string[];
  scene: string;
  strip?: string | undefined;
  popup: string[];
  tile?: string | undefined;
  menu?: { root?: string | undefined; item: string; title?: string | undefined } | undefined;
  rows?: { row?: string | undefined; item?: string | undefined; label?: string | undefined } | undefined;
}

/** Every field that is given must match. */
export interface Target {
  text?: string | undefined;
  exact?: boolean | undefined;
  /** A part of a title will do, though another tile has all of it. */
  takesPart?: boolean | undefined;
  /** The label of its row. */
  row?: string | undefined;
  value?: string | undefined;
  selector?: string | undefined;
  testid?: string | undefined;
  ref?: number | undefined;
  menuIndex?: number | undefined;
}

/** Null where it cannot be known. */
export type Shows = boolean | null;

export interface Text {
  text: string;
  shows: Shows;
  /** It goes on with the word that the text before it ends in. */
  isGlued?: boolean | undefined;
  /** It is no text node, but what a field shows, or the content of a `::before` or `::after`. */
  aside?: 'field' | 'before' | 'after' | undefined;
}

export interface Placed {
  box: Box;
  shows: Shows;
}

/** What shows of one document, or may. */
export interface Texts {
  width: number;
  height: number;
  lines: (Text & Placed)[];
  /** The ids of its frames. */
  frames: number[];
  /** Those that are large and drawn on, by no framework that is known. */
  canvases: (Placed & { isOverText: boolean })[];
}

export interface TextReader {
  /** To tell whether a canvas is empty can take a search of the heap. */
  texts(withCanvases: boolean): Texts;
  /** The element, which the host holds by its object id. */
  frame(id: number): unknown;
  /** Where these boxes of a frame lie in this document, and whether they show there. */
  seenThrough(id: number, boxes: Box[]): Placed[];
}

export interface Count {
  visible: number;
  /** Those under a cover that may or may not hide them. */
  unsure?: number | undefined;
  inDom: number;
  texts: string[];
}

export interface Focus {
  text: string;
  /** Of a switch, a slider or a field. */
  value?: string | undefined;
  className?: string | undefined;
  testid?: string | undefined;
  path?: string | undefined;
  index?: number | undefined;
  total?: number | undefined;
}

/** One look at the focus. */
export interface Sample {
  /** Differs after each page load. */
  document: string;
  focus: Focus | null;
  /** Why `focus` is null. */
  warning?: string | undefined;
  /** Which element has the focus, and what it shows. A change in either is a move. */
  node: number;
  content: string;
  /** What the tiles beside it show, if it is one of a list. When tiles are recycled, that changes on a move too. */
  beside?: string | undefined;
  /** The same with the focused tile in its place, to tell when the list has slid under the focus. */
  line?: string[] | undefined;
  /** The mark is on a list around the tiles, as it can be in the middle of a move. */
  isAroundTiles?: boolean | undefined;
  isTarget: boolean;
  /** The element that was seen to lose an unknown mark is the target. */
  leftTarget?: boolean | undefined;
  /** Since `expectKey`. */
  keyArrived: boolean;
  domChanged: boolean;
  sinceKeyMs?: number | undefined;
  frames: { count: number; ms: number };
  wantsObjects: boolean;
}

/** Something on the page that may be the target. */
export interface Sighting {
  id: string;
  isWhole: boolean;
  /** The arrows that lead towards it, the likelier first. */
  ways: ('UP' | 'DOWN' | 'LEFT' | 'RIGHT')[];
  cost: number;
}

/** Where the focus is, for finding a way. */
export interface Bearings {
  key: string;
  /** Its list: how many that holds, whether it is one row, and whether it may go on beyond the screen. */
  group: string;
  size: number;
  isRow: boolean;
  isCut: boolean;
  /** All that it says, if it is one short line of words, whose items may be tabs. */
  menu?: string | undefined;
  /** Changes when the list draws other items. */
  held?: string | undefined;
  /** The arrows in whose direction the list has no more items. */
  ends: string[];
  turningKeys: string[];
  /** The likeliest first. */
  sightings: Sighting[];
}

/** What shows of typing. */
export interface Entry {
  /** The focus is in a field, or on a control that holds one. */
  field?: 'open' | 'closed' | undefined;
  /** Of the fields that are not masked. */
  values: string[];
  /** The dots on the screen, and whatever looks like one. Only a change tells anything. */
  masks: number;
}

export type Box = [left: number, top: number, right: number, bottom: number];

/** What a screenshot may show, in the order of the page. */
export interface Writing {
  width: number;
  height: number;
  /** `name` is that of a field. */
  texts: { text: string; box: Box; name?: string | undefined }[];
  /** Canvases, plug-ins and frames whose text cannot be read. */
  unread: Box[];
  /** `text` is the address. The host adds what else is known of the picture, such as the words of an SVG. */
  images: { text: string; box: Box; key: string }[];
}

export interface Popup {
  text: string;
  className: string;
}

export interface Screen {
  url: string;
  title: string;
  scenes: string[];
  popups: Popup[];
  counts: { elements: number; videos: number; tiles?: number; menuItems?: number };
}

export interface Key {
  keyCode: number;
  key: string;
  code: string;
  /** What it types. */
  text?: string | undefined;
}

export interface Menu {
  items: string[];
  /** Of the focused first-level item, or -1. */
  index: number;
  isInRoot: boolean;
  isHorizontal: boolean;
}

export interface SnapshotRequest {
  firstRef: number;
  lifeMs: number;
  maxRows: number;
  maxItemsPerRow: number;
  detail: 'focus' | 'rows' | 'full';
}

export interface Row {
  i: number;
  label?: string | undefined;
  focused?: true | undefined;
  items: { ref: string; i: number; t: string }[];
  more?: number | undefined;
}

export interface Layout {
  tier: 'profile' | 'generic';
  focusRef: string | undefined;
  rows: Row[];
  moreRows: number;
  neighbours: Record<string, string | null>;
  nextRef: number;
}

export interface Playback {
  source: 'video' | 'avplay';
  /** Tells players apart. */
  node: number;
  currentTime: number | null;
  duration: number | null;
  paused: boolean;
  loop?: boolean;
  src?: string;
  [detail: string]: unknown;
}

/** What cannot be told is absent. */
export interface Tracks {
  audio?: string | undefined;
  /** A language, or `off`. */
  subtitles?: string | undefined;
  cue?: string | undefined;
}

/** Null if the video began before the watch. */
export interface PlaybackHistory {
  firstFrameMs: number | null;
  stalls: number | null;
  stalledMs: number | null;
  /** The sum of its jumps, in seconds. */
  seekedBy: number;
}

/** An address that a player was given. */
export interface Source {
  kind: 'avplay' | 'licence' | 'element';
  /** Empty if it is not known. */
  url: string;
  /** Since it was last in use. */
  agoMs: number;
}

/** A module that needs objects which the app keeps to itself. The host hands it all of them. */
export interface Adopter {
  wantsObjects(withTracks?: boolean): boolean;
  adopt(objects: unknown[]): void;
}

/** A picture is read as this many cells each way. */
export const GRID = 64;
/** In place of a picture's key: the page asks which canvases have a context. */
export const CANVASES = 'canvases';

export interface Reading {
  /** Row by row, or one for all: its opacity from 0 to 9, or `?`. */
  cells: string;
  /** 0 if it takes the shape of its box. */
  width: number;
  height: number;
  /** How an SVG sits in a box of another shape. */
  fit?: 'contain' | 'cover' | undefined;
  /** An SVG can have a shape and no size. */
  isSizeless?: boolean;
}

export interface UnreadPicture {
  key: string;
  url: string;
  width: number;
  height: number;
}

export interface PictureFiles {
  unreadPictures(): UnreadPicture[];
  learnPicture(key: string, reading: Reading | null, isFinal: boolean): void;
  /** Takes a picture's address in pieces, and draws it after the last. */
  draw(ticket: number, piece: string, isLast: boolean): void;
  takeDrawn(ticket: number): Reading | null | 'pending';
}

/** A module that tells what is covered. The host hands it `pictures`, and after each call reads those that it has met. */
export interface PictureReader {
  usePictures(pictures: never): void;
  unreadPictures(): UnreadPicture[];
}

export interface PageStub {
  id: number;
  urlPattern: string;
  regex: [source: string, flags: string] | undefined;
  method: string | undefined;
  /** How many more requests it takes. Below 0: all. */
  left: number;
  delayMs: number;
  abort: boolean;
  answer: { status: number; headers: Record<string, string>; body: string } | undefined;
}

export type Outcome = { state: 'pending' } | { state: 'rejected'; reason: string } | { state: 'done'; json: string };

export interface Frames {
  count: number;
  elapsedMs: number;
  longFrames: number;
  longestFrameMs: number;
}

export interface RecorderSetup {
  id: string;
  markup: Markup;
  focusExpression?: string | undefined;
  overlay: boolean;
}

/** Times are the page's own, and keys are codes. */
export interface RecorderEntry {
  serial: number;
  event: KeyEvent | ViewEvent | ScreenEvent | { type: 'ignored' } | { type: 'warning'; text: string };
}

/** What page/helpers.ts gives to a user's expression. */
export const HELPERS = [
  'focusLeaf',
  'focusInfo',
  'focusPos',
  'focusSig',
  'scenes',
  'popupList',
  'visible',
  'inViewport',
  'rectOf',
  'txt',
  'rawTxt',
  'cls',
  'firstToken',
  'matchesSel',
  'closestSel',
  'containsEl',
] as const;
export type HelperName = (typeof HELPERS)[number];

export interface PageModules {
  framed: Adopter & PictureReader & TextReader;
  app: Adopter &
    TextReader &
    PictureReader & {
      bearings(markup: Markup, target: Target): Bearings | null;
      observe(markup: Markup): Observation;
      entry(markup: Markup): Entry;
      about(): {
        url: string;
        title: string;
        userAgent: string;
        isLoaded: boolean;
        document: string;
        ageMs: number | null;
      };
      sample(markup: Markup, target: Target): Sample;
      /** `told` is the text that `focusExpression` gave. */
      focusShows(markup: Markup, told?: string): Shows;
      screen(markup: Markup): Screen;
      menu(markup: Markup): Menu;
      count(target: Target, withCovered?: boolean): Count;
      hasScene(markup: Markup, name: string): boolean;
      someTexts(markup: Markup, kind: 'headings' | 'elsewhere'): Text[];
      snapshot(markup: Markup, request: SnapshotRequest): Layout;
      refState(ref: number): 'live' | 'detached' | 'recycled' | 'gone';
      releaseRefs(): void;
      expectKey(): void;
      stopExpecting(): void;
      sendKey(type: 'keydown' | 'keyup', key: Key, isRepeat: boolean): void;
      lendHelpers(markup: Markup, names: HelperName[], ticket: string): void;
      endLoan(ticket: string): void;
      dispose(): void;
    };
  video: Adopter &
    PictureReader & {
      watch(): void;
      dispose(): void;
      history(): PlaybackHistory | null;
      sources(): Source[];
      read(): Playback | 'none' | 'unsupported';
    };
  pictures: PictureFiles & { nudge(isOn: boolean): void };
  storage: {
    /** Takes the names of IndexedDB and Web SQL databases. */
    clear(indexed: string[], sql: string[]): void;
    /** What is not gone yet. */
    left(): string[];
  };
  writing: Adopter & {
    read(): Writing;
    /** The keys of the pictures with a `data:` or `blob:` address, also of those that do not show. */
    madeImages(): string[];
    /** What the app keeps for its next launch. */
    stored(): string;
  };
  stubs: {
    set(stubs: PageStub[]): void;
    /** The id of the stub that each request met, since the last call. */
    takeHits(): number[];
  };
  frames: {
    start(longFrameMs: number, lifeMs: number): void;
    /** Null if this page was not counting. */
    stop(): Frames | null;
  };
  values: {
    /** `value` is an object of the page. Its outcome waits under `ticket`. */
    settle(value: unknown, ticket: number, awaitPromise: boolean): Outcome;
    outcome(ticket: number): Outcome;
    forget(ticket: number): void;
  };
  recorder: Adopter &
    PictureReader & {
      start(setup: RecorderSetup, lastSerial: number): { now: number; tellsTrusted: boolean };
      /** What came after `lastSerial`. Null if this recording is not in place. */
      drain(id: string, lastSerial: number): { now: number; entries: RecorderEntry[]; wantsObjects: boolean } | null;
      stop(): void;
    };
  'tizen-keys': {
    /** Null if the page began before the watch, so that it cannot be told. */
    registered(): string[] | null;
  };
}
