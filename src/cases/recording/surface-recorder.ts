// A surface's part in recording what an assistant does.

import type { Allowance } from '../../core/case-settings.ts';
import type { JsonObject } from '../../core/objects.ts';
import type { ToolContext, ToolInfo, ToolResult } from '../../core/tool.ts';
import type { Case } from '../format.ts';
import type { Links } from './links.ts';
import type { OwnValues } from './own-values.ts';
import type { Secrets } from './secrets.ts';

export type AssertLevel = 'minimal' | 'normal' | 'rich';

export interface Compiled {
  steps: JsonObject[];
  warnings: string[];
  checklist: string[];
  /** The case's other fields. */
  head?: Partial<Case>;
}

/** The steps that one call became. The keys of its own presses arrive before `until`. */
export interface StepsEvent {
  type: 'steps';
  at: number;
  until: number;
  steps: JsonObject[];
}

/** What the surfaces of one recording share. */
export interface Recording {
  readonly context: ToolContext;
  readonly level: AssertLevel;
  readonly secrets: Secrets;
  readonly own: OwnValues;
  readonly links: Links;
  readonly warnings: string[];
  readonly allow: Allowance[];
  /** Clean-up for a run that fails. Each surface adds its own in `flush`. */
  readonly ifFailed: JsonObject[];
  /** The app's address: the config's, else the origin of the first page or request. */
  baseUrl: string | undefined;
  /** The recording's clock. */
  readonly elapsedMs: number;
  /** Notes a call that leaves no step. */
  drop(call: SeenCall, why: string): [];
}

export interface SeenCall {
  readonly name: string;
  readonly info: ToolInfo;
  /** A copy, with `${` escaped. */
  readonly args: JsonObject;
  readonly isRead: boolean;
}

/** How a surface writes one of its calls. */
export interface Transcript {
  /** It only reads, and `steps` is asked all the same. */
  readonly isCheck?: boolean;
  /** Is told that the call has ended, however. */
  onEnd?(): void;
  /** It sends input that the surface's own recorder sees too. */
  readonly sendsInput?: boolean;
  /**
   * `asCall` writes the call as it was made, with these arguments, and with references to earlier answers. The list
   * stays the surface's to add to, until its `flush` has ended.
   */
  steps(answer: { json: unknown; result: ToolResult }, asCall: (args: JsonObject) => JsonObject): JsonObject[];
}

export interface SurfaceRecorder {
  /** The case's device, if this surface has one. */
  readonly device?: string | undefined;
  /** Told of every call before it is made. Undefined if it is not this surface's. */
  before(call: SeenCall): Promise<Transcript | undefined> | Transcript | undefined;
  /** The recording is over: completes the steps that it has given, and lets go of what it holds. */
  flush?(): Promise<void>;
  status?(context: ToolContext): Promise<JsonObject>;
  /** Adds what it recorded itself to the events of the calls, which are in order. Undefined if it has nothing to add. */
  finish?(events: readonly StepsEvent[], context: ToolContext): Promise<Compiled | undefined>;
}

export interface RecordingRequest {
  device?: string | undefined;
  relaunch?: boolean | undefined;
}

export type StartRecorder = (recording: Recording, request: RecordingRequest) => Promise<SurfaceRecorder>;
