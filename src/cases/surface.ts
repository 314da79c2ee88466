// All that the runner knows of a thing under test. A TV is one surface, and a web app another.
import type { JsonObject } from '../core/objects.ts';
import type { Tool, ToolContext, ToolInfo, ToolResult } from '../core/tool.ts';
import type { Problem } from '../core/validation.ts';
import type { Redactor, Show } from '../secrets/redactor.ts';
import type { Measures } from '../store/run-result.ts';
import type { Collector } from './evidence.ts';
import type { Fault } from './faults.ts';
import type { Tap } from './proving/tap.ts';
import type { Observation } from './recording/observation.ts';
import type { StartRecorder } from './recording/surface-recorder.ts';
import type { CallStep, StepKind } from './step-kind.ts';

/** The gateway's call path, and its settings. */
export type Gateway = Pick<
  ToolContext,
  'call' | 'lookUp' | 'isReadOnly' | 'servers' | 'signal' | 'meta' | 'project' | 'qe'
> & {
  /** No case will run, so none needs a browser or its variables. */
  readonly onlyChecks?: boolean;
};

/** What a case runs on. */
export interface Rig extends Gateway {
  /** The variables that `${env.NAME}` may name. Undefined for all, in a run that the user typed. */
  readonly allowedVariables: readonly string[] | undefined;
  /** A step that fits several goes to the first that is on, and leases are taken in this order. */
  readonly surfaces: readonly Surface[];
}

export function withBaseUrl(rig: Rig, baseUrl: string | undefined): Rig {
  return { ...rig, qe: { ...rig.qe, cases: { ...rig.qe.cases, baseUrl } } };
}

/** A step whose tool is known. */
export interface PlannedCall extends CallStep {
  readonly info: ToolInfo;
  readonly dialect: Dialect | undefined;
}

/** How the answers of one tool are read, where JSON with `ok` does not say it all. */
export interface Dialect {
  /** The part of the text that comes from the app. */
  content?(text: string, step: Pick<CallStep, 'contains'>): string;
  /** What was expected and what was there, if the answer falls short. */
  shortfall?(step: CallStep, answer: JsonObject, show: Show): string | undefined;
  /** It says the app's faults as verdicts, or blames the app, so any other error is the rig's. */
  readonly blamesApp?: boolean;
  /**
   * For a step that has failed. `target`: the call did nothing, since the page was not ready, and can be made again.
   * `answer`: the app may still get there, so a call that only reads is made again.
   */
  waitsFor?(step: CallStep, answer: ToolResult): 'target' | 'answer' | undefined;
}

export interface Surface {
  /** As a step's `on` names it. */
  readonly name: string;
  readonly steps: ReadonlyMap<string, StepKind>;
  /** The tools that its steps stand for. */
  readonly tools: readonly Tool[];
  readonly startRecorder: StartRecorder;
  /** Whether a case that names this device, or none, is likely to mean this surface. */
  isOn(device: string | undefined, rig: Gateway): boolean;
  /** The step with the listed name of its tool, if it is this surface's to address. */
  address(step: CallStep, device: string | undefined, rig: Gateway): CallStep | undefined;
  /** What the user must turn on, if that is why this tool is unknown. */
  whyUnknown(tool: string, rig: Gateway): string | undefined;
  /** Undefined for a tool that is not this surface's. */
  dialectOf(info: ToolInfo): Dialect | undefined;
  /** Checks what the tools' schemas cannot. Undefined if no step needs this surface. */
  check(steps: readonly PlannedCall[], device: string | undefined, rig: Gateway): Promise<Target | undefined>;
  /** The devices that a name stands for, if it is one such as `all`. */
  expand?(device: string, rig: Gateway): Promise<string[]>;
  /** Ends what its leases shared. */
  close?(): Promise<void>;
}

/** Where some steps of a case will run. */
export interface Target {
  /** Cases take turns at a device, and reports name it. */
  readonly device?: string | undefined;
  /** The browser's engine, unless that is Chromium. */
  readonly engine?: string | undefined;
  /** Tells its baselines from those of another target. */
  readonly look: string;
  readonly steps: ReadonlySet<PlannedCall>;
  /** Each path is within the step's arguments. */
  readonly problems: readonly (Problem & { step: PlannedCall })[];
  /** Waits for its turn. */
  acquire(options: LeaseOptions): Promise<Lease>;
}

export interface LeaseOptions {
  /** For every call of the case. */
  readonly meta: JsonObject;
  /** To be told of the secrets that the app shows or is given. */
  readonly redactor: Redactor;
  /** What the `state` of a login's lease gave. */
  readonly state: unknown;
  /** The login's own, for requests to the app. */
  readonly headers: Readonly<Record<string, string>>;
  /** To stand between the page and its server. A surface that cannot put it there must throw. */
  readonly tap?: Tap | undefined;
}

export interface Sight extends Observation {
  /** The conditions that hold of the fields that have one of the case's values. */
  fields?: JsonObject[] | undefined;
}

/** The element that has taken the place of one that a step names in `argument`. */
export interface Successor {
  argument: string;
  target: JsonObject;
  was?: JsonObject | undefined;
  /** For a message. */
  words: string;
}

/** After a step: the next is this lease's too, or it is not, or there is none. */
export type Moment = 'staying' | 'leaving' | 'ending';

export interface Complaints {
  consoleErrors: string[];
  failedRequests: string[];
}

/** One case's hold on a target. */
export interface Lease {
  call(step: PlannedCall, signal: AbortSignal): Promise<ToolResult>;
  /** What went wrong in the app since the last time. Unless the case is staying, requests under way are waited for. */
  faults(moment: Moment, signal: AbortSignal): Promise<Fault[]>;
  /** What else may explain a failure, the likeliest first. */
  causes?(signal: AbortSignal): Promise<string[]>;
  /** For a step that has failed because its target is gone. `kept` are the case's own values. */
  successorOf?(step: PlannedCall, kept: readonly string[], signal: AbortSignal): Promise<Successor | undefined>;
  /** What shows, once the app is at rest. With `isAfresh`, after a `reload`. Undefined if that cannot be told. */
  observe?(request: { values: readonly string[]; isAfresh: boolean }, signal: AbortSignal): Promise<Sight | undefined>;
  /** All that the app has complained of during the case, whether it fails the case or not. */
  complaints(signal: AbortSignal): Promise<Complaints>;
  /** How fast the app has been during the case. */
  measures?(signal: AbortSignal): Promise<Measures>;
  /** What a failure keeps. Empty until the case has used the target. */
  collectors(): readonly Collector[];
  /** What another case needs to go on from here, as after a login. */
  state?(): Promise<unknown>;
  /** Never rejects. Gives the reason if the target may not have been ours all the time. */
  release(): Promise<string | undefined>;
}

export interface RemoteAddress {
  url: string;
  /** Otherwise it is a Playwright server's. */
  isCdp: boolean;
}

export interface BrowserChoice {
  engine?: 'chromium' | 'firefox' | 'webkit' | undefined;
  /** With none, a browser is started here. */
  remotes?: readonly RemoteAddress[] | undefined;
  /** Shows the browser's window. */
  isHeaded?: boolean | undefined;
}

export interface SurfaceOptions extends BrowserChoice {
  /** No assistant is at work beside the cases, so each may clear away what it used. */
  isAlone?: boolean;
}

/** Makes the surfaces for one run or replay. The command line hands it to whatever runs cases. */
export type OpenSurfaces = (options?: SurfaceOptions) => Promise<Surface[]>;
