// Each TV step is short for a call to the tv server. To add a step, add a row: the check, the runner, the shipped
// schema and the recorder all read this table, and take the types of the arguments from the tool itself.
import type { JsonObject } from '../core/objects.ts';

export interface TvStep {
  /** Without the server's prefix. */
  tool: string;
  /**
   * What the step's own value is: the argument of this name, `ARGUMENTS` (an object of the tool's arguments, or
   * `true` for none), or `FLAG` (just `true`).
   */
  value: string | typeof ARGUMENTS | typeof FLAG;
  /** `null` as the step's value leaves that argument out. */
  takesNull?: boolean;
  /** Arguments that may stand beside the action. */
  beside?: readonly string[];
  /** A field beside the action that holds further arguments. */
  bundle?: string;
  defaults?: JsonObject;
  /** Arguments that the step cannot change. */
  fixed?: JsonObject;
  /** A field beside the action which, unless it is false, demands this of the answer. */
  demands?: { field: string; match: JsonObject };
}

export const ARGUMENTS = Symbol('arguments');
export const FLAG = Symbol('flag');

const WAITING = ['timeoutMs', 'stableMs', 'intervalMs', 'withState'];

export const TV_STEPS: ReadonlyMap<string, TvStep> = new Map<string, TvStep>([
  ['launch', { tool: 'launch', value: ARGUMENTS }],
  ['press', { tool: 'press', value: 'key', beside: ['repeat', 'intervalMs', 'durationMs', 'holdRepeatMs', 'settle'] }],
  [
    'longpress',
    { tool: 'press', value: 'key', beside: ['durationMs', 'holdRepeatMs'], defaults: { durationMs: 1500 } },
  ],
  ['goto', { tool: 'goto', value: ARGUMENTS }],
  ['menu', { tool: 'menu', value: 'item', takesNull: true, beside: ['select', 'maxOpenPresses'], bundle: 'options' }],
  ['networkMark', { tool: 'network', value: FLAG, fixed: { action: 'mark' } }],
  ['expectRequest', { tool: 'wait_for', value: 'request', beside: WAITING }],
  ['wait', { tool: 'wait_for', value: ARGUMENTS, beside: WAITING }],
  ['expect', { tool: 'wait_for', value: ARGUMENTS, beside: WAITING, defaults: { timeoutMs: 5000 } }],
  ['eval', { tool: 'evaluate', value: 'expression', beside: ['awaitPromise'] }],
  ['state', { tool: 'state', value: FLAG }],
  ['snapshot', { tool: 'snapshot', value: ARGUMENTS }],
  [
    'videoState',
    {
      tool: 'video_state',
      value: FLAG,
      beside: ['sampleGapMs'],
      demands: { field: 'expectAdvancing', match: { advancing: true } },
    },
  ],
  ['profileStart', { tool: 'profile', value: ARGUMENTS, fixed: { action: 'start' } }],
  ['profileStop', { tool: 'profile', value: ARGUMENTS, fixed: { action: 'stop' } }],
  ['metrics', { tool: 'profile', value: ARGUMENTS, fixed: { action: 'metrics' } }],
]);

/** The step that is short for this call, if there is one. */
export function shortStep(tool: string, args: JsonObject): JsonObject | undefined {
  for (const [action, { tool: own, value, beside = [], fixed = {}, demands }] of TV_STEPS) {
    if (own !== tool || demands || Object.entries(fixed).some(([name, wanted]) => args[name] !== wanted)) continue;
    const given = Object.entries(args).filter(([name]) => !(name in fixed));
    const outer = Object.fromEntries(given.filter(([name]) => beside.includes(name)));
    const inner = given.filter(([name]) => !beside.includes(name) && name !== value);
    if (value === ARGUMENTS) return { [action]: inner.length > 0 ? Object.fromEntries(inner) : true, ...outer };
    const main = value === FLAG ? true : args[value];
    if (inner.length === 0 && main !== undefined) return { [action]: main, ...outer };
  }
  return undefined;
}
