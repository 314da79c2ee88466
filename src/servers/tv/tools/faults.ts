// The steps that put faults between the app and its server. They last until their case ends, so only a case has them.
import * as z from 'zod';
import { stubInput } from '../../../browser/network/inputs.ts';
import { HOLDER } from '../../../cases/holder.ts';
import { UserError } from '../../../core/errors.ts';
import { milliseconds } from '../../../core/fields.ts';
import type { NetworkFaults } from '../network/faults.ts';
import { deviceTool, type TvTool } from './define.ts';

function faultTool<Shape extends z.ZodRawShape>(
  name: string,
  input: Shape,
  apply: (args: z.output<z.ZodObject<Shape>>, faults: NetworkFaults) => Promise<string | undefined>,
): TvTool {
  return deviceTool({
    name,
    description: 'A step of a case.',
    isUnlisted: true,
    input,
    effect: 'write',
    async run(args, { session, context, app }) {
      if (!context.meta?.[HOLDER]) throw new UserError(`"${name}" is a step of a case. Use it in sequence.`);
      // Only the engine tells what a fault reaches. Where we start the app, its launch says so.
      if (!session.platform.start) await app();
      return { ok: true, warning: await apply(args, session.networkFaults) };
    },
  });
}

const stub: TvTool = (sessions) => {
  const tool = faultTool('stub', stubInput.shape, (args, faults) => faults.add(args))(sessions);
  return { ...tool, input: stubInput.safeExtend({ device: z.string().optional() }) };
};

export const FAULT_TOOLS = [
  stub,
  faultTool('unstub', {}, (_args, faults) => faults.clearStubs()),
  faultTool('offline', { offline: z.boolean() }, (args, faults) => faults.setLine({ offline: args.offline })),
  faultTool(
    'throttle',
    { kbps: z.number().positive().optional(), latencyMs: milliseconds(60_000).optional() },
    ({ kbps, latencyMs }, faults) => faults.setLine({ kbps, latencyMs }),
  ),
];
