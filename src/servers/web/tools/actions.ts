import * as z from 'zod';
import type * as Actions from '../../../browser/actions.ts';
import type { Looking } from '../../../browser/conditions.ts';
import { likeness, target } from '../../../browser/target.ts';
import { asText, code, text } from '../../../core/fields.ts';
import { ACTION_MS, viewport } from '../options.ts';
import { type StepTool, stepTool, timeoutMs } from './define.ts';

const value = asText(z.string().max(1_000_000));
const oneOrMore = <Schema extends z.ZodType>(one: Schema) => z.union([one, z.array(one).min(1)]);

/** Something that a user does to the page. */
function action<Shape extends z.ZodRawShape>(
  name: string,
  shape: Shape,
  perform: (actions: typeof Actions, view: Looking, args: z.output<z.ZodObject<Shape>>) => Promise<unknown>,
  paths?: { files: 'upload' },
): StepTool {
  return stepTool<z.ZodObject>({
    name,
    input: z.strictObject({ ...shape, was: likeness.optional(), timeoutMs }),
    effect: 'write',
    paths,
    async run(args, session, signal) {
      const actions = await import('../../../browser/actions.ts');
      const limits = { timeoutMs: session.timeFor(args.timeoutMs as number | undefined, ACTION_MS), signal };
      return session.act(limits, (view) => perform(actions, view, args as z.output<z.ZodObject<Shape>>));
    },
  });
}

const typing = (name: 'fill' | 'type'): StepTool =>
  action(name, { target, value }, async (actions, view, args) => {
    await (await import('../typed-secrets.ts')).hideIfSecret(view, args, () =>
      actions[name](view, args.target, args.value),
    );
  });

export const ACTION_TOOLS: StepTool[] = [
  stepTool({
    name: 'open',
    input: z.strictObject({ url: z.string().min(1), newTab: z.boolean().optional(), timeoutMs }),
    effect: 'write',
    run: async (args, session, signal) => (await import('../navigation.ts')).open(session, args, signal),
  }),
  stepTool({
    name: 'history',
    input: z.strictObject({ go: z.enum(['back', 'forward', 'reload']), timeoutMs }),
    effect: 'write',
    run: async (args, session, signal) => (await import('../navigation.ts')).history(session, args, signal),
  }),
  action(
    'click',
    {
      target,
      button: z.enum(['left', 'right', 'middle']).optional(),
      count: z.int().min(1).max(3).optional().describe('2 is a double click.'),
      modifiers: z.array(z.enum(['Alt', 'Control', 'ControlOrMeta', 'Meta', 'Shift'])).optional(),
    },
    ({ click }, view, args) => click(view, args),
  ),
  typing('fill'),
  typing('type'),
  action('select', { target, value: oneOrMore(value) }, ({ select }, view, args) =>
    select(view, args.target, [args.value].flat()),
  ),
  action('check', { target, checked: z.boolean() }, ({ setChecked }, view, args) =>
    setChecked(view, args.target, args.checked),
  ),
  action('hover', { target }, ({ hover }, view, args) => hover(view, args.target)),
  action(
    'press',
    { key: asText(text), target: target.optional(), repeat: z.int().min(1).max(200).default(1) },
    async ({ press }, view, args) => {
      for (let count = 0; count < args.repeat; count++)
        await press(view, args.key, count === 0 ? args.target : undefined);
    },
  ),
  action('drag', { target, to: target }, ({ drag }, view, args) => drag(view, args.target, args.to)),
  action(
    'scroll',
    { target: target.optional(), x: z.number().optional(), y: z.number().optional() },
    ({ scroll }, view, { target: within, x, y }) => scroll(view, within, { x, y }),
  ),
  action(
    'upload',
    {
      target,
      files: oneOrMore(z.string().min(1)),
      as: asText(text).optional().describe('The name that the app is given.'),
    },
    ({ upload }, view, args) => upload(view, args.target, [args.files].flat(), args.as),
    { files: 'upload' },
  ),
  action('close_tab', {}, (_actions, { page }) => page.close()),
  stepTool({
    name: 'viewport',
    input: viewport,
    effect: 'write',
    run: (size, session, signal) =>
      session.act({ timeoutMs: ACTION_MS, signal, needsPage: false }, ({ page }) => page.setViewportSize(size)),
  }),
  stepTool({
    name: 'tab',
    input: z.strictObject({
      which: z.union(
        [z.literal('new'), z.int(), z.strictObject({ url: z.unknown() }), z.strictObject({ title: z.unknown() })],
        'expected "new", a number from 0, { "url": … } or { "title": … }.',
      ),
      timeoutMs,
    }),
    effect: 'write',
    run: async (args, session, signal) => (await import('../navigation.ts')).switchTab(session, args, signal),
  }),
  stepTool({
    name: 'dialog',
    input: z.strictObject({
      answer: z.enum(['accept', 'dismiss']),
      text: asText(text).optional().describe('Words that the dialog must hold.'),
      value: value.optional().describe('What to enter in a prompt.'),
      timeoutMs,
    }),
    effect: 'write',
    run: async (args, session, signal) => (await import('../events.ts')).answerDialog(session, args, signal),
  }),
  stepTool({
    name: 'download',
    input: z.strictObject({ target: target.optional(), was: likeness.optional(), timeoutMs }),
    effect: 'write',
    run: async (args, session, signal) => (await import('../events.ts')).takeDownload(session, args, signal),
  }),
  stepTool({
    name: 'evaluate',
    input: z.strictObject({ expression: code, timeoutMs }),
    effect: 'execute',
    run: async (args, session, signal) => (await import('../evaluate.ts')).evaluate(session, args, signal),
  }),
];
