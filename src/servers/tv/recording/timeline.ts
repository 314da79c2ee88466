// What happened on a TV while it was recorded. The page writes it, so this file holds only types.

import type { Block } from '../../../cases/recording/observation.ts';

/** The focused element. */
export interface FocusedElement {
  /** Differs between elements, and when a recycled element shows something else. */
  id: string;
  text: string;
  /** What it can be called by, its title first: whether no other of its kind is, and the row in which none is. */
  titles: { text: string; isOwn: boolean; row?: string | undefined }[];
  /** Of a switch, a slider or a field. */
  value?: string | undefined;
  /** Stays the same while a control only changes what it shows. */
  slot?: string | undefined;
  /** Its list, and how many that holds. With `focusExpression` there is none. */
  group?: string | undefined;
  total?: number | undefined;
  /** As a block gives its own. */
  place?: string | undefined;
  /** The places of the items of its list. */
  peers?: string[] | undefined;
  /** Given only if no other element has it. */
  testid?: string | undefined;
  /** A selector for its place. A canvas app has none. */
  path?: string | undefined;
  /** A selector that matches it only while it has the focus. */
  marked?: string | undefined;
  /** Its place among its like, and what holds them. */
  index?: number | undefined;
  row?: string | undefined;
  isCovered?: boolean | undefined;
}

/** A scene by its name, or a popup by its text. */
export interface Layer {
  name: string;
  selector: string;
  isCovered?: boolean | undefined;
}

export interface View {
  focus: FocusedElement | null;
  scenes: Layer[];
  popups: Layer[];
  isPlaying: boolean;
  /** Once a video has begun. */
  player?: Player | undefined;
}

export interface Player {
  isPlaying: boolean;
  isPaused: boolean;
  /** It has one, and that is known to show. */
  hasPicture: boolean;
  seekedBy: number;
  audio?: string | undefined;
  subtitles?: string | undefined;
}

/** The text that shows, and what shows of typing. */
export interface Screen {
  blocks: Block[];
  entry: { field?: 'open' | 'closed' | undefined; values: string[]; masks: number };
  /** What shows beside the blocks: in fields, as generated content, and in frames. */
  asides?: string[] | undefined;
  /** A frame or a canvas may show more. */
  hasUnread?: boolean | undefined;
}

export interface ScreenEvent {
  type: 'screen';
  at: number;
  screen: Screen;
}

export interface KeyEvent {
  type: 'down' | 'up';
  at: number;
  /** A key's name, or its code if it has none. */
  key: string | number;
  /** The engine's own time of the key, which a busy page does not delay. */
  stamp?: number | undefined;
  isRepeat?: boolean | undefined;
}

export interface ViewEvent {
  type: 'view';
  at: number;
  view: View;
}

/** Steps that the assistant made, as in the recording of its calls. Page code cannot import that type. */
export interface StepsEvent {
  type: 'steps';
  at: number;
  until: number;
  steps: Record<string, unknown>[];
}

/** A request that met an entry of the app profile's `record.watch`. */
export interface RequestEvent {
  type: 'request';
  at: number;
  watch: { urlPattern: string; method?: string | undefined };
  hasBody: boolean;
}

/** `at` is in ms since the start, and never goes back. */
export type TimelineEvent = KeyEvent | ViewEvent | ScreenEvent | StepsEvent | RequestEvent;
