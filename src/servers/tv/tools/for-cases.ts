// What a case runner needs of a device, ours or another gateway's. No assistant is shown these.
import * as z from 'zod';
import { HOLDER } from '../../../cases/holder.ts';
import { TAPS } from '../../../cases/proving/tap.ts';
import { UserError } from '../../../core/errors.ts';
import { mapValues } from '../../../core/objects.ts';
import { keptAlive } from '../../../core/progress.ts';
import { RichAnswer } from '../../../core/tool.ts';
import { settlesWithin } from '../../../core/waiting.ts';
import { MEASURES } from '../../../store/run-result.ts';
import { deviceTool, type TvTool } from './define.ts';

const SCREENSHOT_MS = 6000;
const CLEAR_MS = 3000;

const check = deviceTool({
  name: 'check',
  description: "Says what the device would refuse of a case's calls.",
  isUnlisted: true,
  input: { steps: z.array(z.unknown()) },
  effect: 'read',
  run: async ({ steps }, call) => (await import('../cases/check.ts')).checkSteps(steps, call),
});

const lease: TvTool = (open) => ({
  name: 'lease',
  description: "Takes, keeps or gives up the device's lock for a case.",
  isUnlisted: true,
  input: z.strictObject({ action: z.enum(['take', 'renew', 'release']), device: z.string().optional() }),
  effect: 'read',
  async run({ action, device }, context) {
    const holder = context.meta?.[HOLDER];
    if (typeof holder !== 'string') throw new UserError('This tool is for the case runner.');
    const { reservation, speed, networkFaults } = (await open()).get(device as string | undefined);
    if (action === 'renew') return { wasHeld: reservation.renew(holder) };
    if (action === 'release') {
      // If the app is gone, so are the faults that it was given.
      if (reservation.renew(holder)) await settlesWithin(networkFaults.clear(), CLEAR_MS);
      return { wasHeld: await reservation.release(holder) };
    }
    const isNew = await keptAlive(context, () => reservation.take(holder, context.signal));
    if (isNew) {
      speed.reset();
      // A runner that died has left its own.
      await settlesWithin(networkFaults.clear(), CLEAR_MS);
      await networkFaults.tapWith(TAPS.get(holder));
    }
    return { isNew };
  },
});

const faults = deviceTool({
  name: 'faults',
  description: 'Uncaught errors and error statuses since launch.',
  isUnlisted: true,
  input: {
    connects: z.boolean().describe('Reaches the app if no call has yet.'),
    waits: z.boolean().describe('First waits for requests that are under way.'),
    baseUrl: z.string().optional(),
  },
  effect: 'read',
  run: async (args, call) => (await import('../cases/faults.ts')).faultsOf(args, call),
});

const picture = deviceTool({
  name: 'picture',
  description: 'A screenshot that is not saved.',
  isUnlisted: true,
  input: {},
  effect: 'read',
  async run(_args, { app, context: { redactor } }) {
    const picture = await (await import('../driving/screenshot.ts')).capture(await app(), SCREENSHOT_MS, redactor);
    if (typeof picture === 'string') throw new UserError(picture);
    // The runner of another gateway keeps its secrets to itself, and paints them over there.
    const answer = redactor ? {} : { writings: picture.writings };
    return new RichAnswer(answer, [{ type: 'image', mimeType: 'image/png', data: picture.png.toString('base64') }]);
  },
});

const measures = deviceTool({
  name: 'measures',
  description: 'How fast the app has been since the case began.',
  isUnlisted: true,
  input: {},
  effect: 'read',
  run: (_args, { session }) => session.speed.measures(session.livePage),
});

const budget = deviceTool({
  name: 'budget',
  description: 'Holds those measures to their limits.',
  isUnlisted: true,
  input: mapValues(MEASURES, () => z.number().min(0).optional()),
  effect: 'read',
  async run(limits, { session }) {
    const { overBudget } = await import('../driving/speed.ts');
    const found = await session.speed.measures(session.livePage);
    const over = overBudget(limits, found);
    return { ok: over.length === 0, ...found, warning: over.join(' ') || undefined };
  },
});

const observe = deviceTool({
  name: 'observe',
  description: 'The text that shows.',
  isUnlisted: true,
  input: {},
  effect: 'read',
  async run(_args, call) {
    const { page, markup } = await call.app();
    return page.app.observe(markup);
  },
});

export const FOR_CASES = [check, lease, faults, observe, picture, measures, budget];
