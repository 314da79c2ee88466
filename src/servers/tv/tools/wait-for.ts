import * as z from 'zod';
import { requestCondition } from '../../../browser/network/inputs.ts';
import { UserError } from '../../../core/errors.ts';
import { asText, code, milliseconds, text } from '../../../core/fields.ts';
import type { AppProfile } from '../config/app-profile.ts';
import type { App } from '../driving/app.ts';
import type { Probe } from '../driving/conditions.ts';
import { deviceTool } from './define.ts';
import { videoCondition } from './video-condition.ts';

/** Each but `request` has an entry in `CONDITIONS`. */
const CONDITION_FIELDS = {
  focusText: text.optional(),
  focusValue: asText(text).optional().describe('Of a slider or field; a switch is "on" or "off".'),
  element: text.optional().describe('A name from the app profile.'),
  elementGone: text.optional(),
  selector: text.optional(),
  selectorGone: text.optional(),
  scene: text.optional().describe("Part of a visible scene's class."),
  sceneName: text.optional().describe('A name from the app profile.'),
  text: text.optional().describe('Text on screen.'),
  textGone: text.optional(),
  heading: text.optional(),
  expression: code.optional().describe('ES5 that turns truthy.'),
  videoAdvancing: z.boolean().optional(),
  video: videoCondition.optional(),
  request: requestCondition.optional(),
};

const NAMES = Object.keys(CONDITION_FIELDS) as (keyof typeof CONDITION_FIELDS)[];

export function conditionOf(args: Record<string, unknown>): (typeof NAMES)[number] {
  const given = NAMES.filter((name) => args[name] !== undefined);
  const [name] = given;
  if (name && args.exact !== undefined && !/text|heading/i.test(name))
    throw new UserError('"exact" goes with focusText, text, textGone or heading.');
  if (name && args.elsewhere !== undefined && name !== 'text') throw new UserError('"elsewhere" goes with text.');
  if (name && given.length === 1) return name;
  throw new UserError(`Give exactly one condition${name ? `, not ${given.join(' and ')}` : `: ${NAMES.join(', ')}`}.`);
}

async function stateOf(app: App): Promise<object> {
  const { scenes, popups } = await app.page.app.screen(app.markup);
  return { scenes, focus: (await app.sample()).focus, popups };
}

export const waitFor = deviceTool({
  name: 'wait_for',
  description:
    'Waits until exactly one condition holds. Elements and selectors count only when visible. ' +
    'A timeout gives ok: false and what was there instead.',
  input: {
    ...CONDITION_FIELDS,
    exact: z.boolean().optional().describe('A whole line, and no substring.'),
    elsewhere: z.boolean().optional().describe('text: not on the focused item or its like.'),
    timeoutMs: milliseconds(600_000).default(15_000),
    intervalMs: z.int().min(10).max(60_000).default(100),
    stableMs: milliseconds(60_000).default(0).describe('It must keep holding this long.'),
    withState: z.boolean().optional(),
  },
  effect: 'read',
  effectOf: ({ expression }) => (expression === undefined ? 'read' : 'execute'),
  async run(args, call) {
    const name = conditionOf(args);
    if (name === 'request') {
      const answer = await (await import('../network/condition.ts')).awaitRequest(call, args);
      return args.withState ? { ...answer, state: await stateOf(await call.app()) } : answer;
    }
    const { CONDITIONS, waitUntil } = await import('../driving/conditions.ts');
    const probe = (
      CONDITIONS[name] as (value: unknown, profile: AppProfile, exact?: boolean, elsewhere?: boolean) => Probe
    )(args[name], call.session.profile, args.exact, args.elsewhere);
    const app = await call.app();
    const verdict = await waitUntil(app, probe, args);
    const answer = {
      ...verdict,
      condition: { [name]: args[name], exact: args.exact, elsewhere: args.elsewhere },
      resolvedFrom: probe.resolvedFrom,
      inputMode: call.session.inputMode,
    };
    return verdict.ok && !args.withState ? answer : { ...answer, state: await stateOf(app) };
  },
});
