// A case that has been checked, with its flows spelt out.
import type { JsonObject } from '../core/objects.ts';
import type { ValuePath } from '../core/validation.ts';
import type { CaseSource, Source } from './source.ts';
import type { SleepStep } from './step.ts';
import type { PlannedCall, Target } from './surface.ts';

/** One use of a flow. */
export interface FlowCall {
  /** Its parameters as written, with the defaults. */
  readonly given: JsonObject;
  readonly title: string;
  readonly outer: FlowCall | undefined;
}

/** Where a step was written. */
export interface Placed {
  readonly source: Source;
  readonly path: ValuePath;
  readonly flow: FlowCall | undefined;
  readonly written: unknown;
}

export type PlannedStep = (SleepStep | PlannedCall) & Placed;

export interface Login {
  readonly name: string;
  /** Cases that name the same file share one run of it. */
  readonly path: string;
  readonly plan: Plan;
  /** As written. */
  readonly headers: Readonly<Record<string, string>>;
}

export interface Plan {
  readonly source: CaseSource;
  readonly steps: readonly PlannedStep[];
  readonly ifFailed: readonly PlannedStep[];
  readonly finally: readonly PlannedStep[];
  /** By the name of their surface. */
  readonly targets: ReadonlyMap<string, Target>;
  /** The environment variables that it names. */
  readonly variables: ReadonlyMap<string, string>;
  readonly baseUrl: string | undefined;
  readonly rows: readonly JsonObject[] | undefined;
  readonly login: Login | undefined;
}

export const everyStep = (plan: Plan): PlannedStep[] => [...plan.steps, ...plan.ifFailed, ...plan.finally];

/** Undefined if no step needs one. */
export function deviceOf({ targets }: Pick<Plan, 'targets'>): string | undefined {
  return [...targets.values()].find(({ device }) => device !== undefined)?.device;
}
