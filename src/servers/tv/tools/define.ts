// Tool files hold only definitions: they are loaded for the tool list. What they do is imported on first use.
import * as z from 'zod';
import { HOLDER } from '../../../cases/holder.ts';
import { keptAlive } from '../../../core/progress.ts';
import { AppFailure, type Tool, type ToolContext } from '../../../core/tool.ts';
import { redact } from '../../../secrets/redact.ts';
import { processRedactor } from '../../../secrets/redactor.ts';
import { HAS_SECRET, hasSecret } from '../collectors/given-secrets.ts';
import type { App } from '../driving/app.ts';
import { AppError } from '../protocol/errors.ts';
import type { Session } from '../session.ts';
import type { Sessions } from '../sessions.ts';

export type TvTool = (sessions: () => Promise<Sessions>) => Tool;

export interface DeviceCall {
  session: Session;
  sessions: Sessions;
  context: ToolContext;
  /** Whether the arguments hold a secret. */
  isSecret: boolean;
  /** Connects, and launches the app if it does not run. */
  app(): Promise<App>;
}

interface DeviceTool<Shape extends z.ZodRawShape> extends Omit<Tool<z.ZodObject<Shape>>, 'input' | 'run'> {
  /** The arguments beside `device`. */
  input: Shape;
  /** It changes what the app does, and so runs under the device's lock. */
  drives?: true;
  run(args: z.output<z.ZodObject<Shape>>, call: DeviceCall): Promise<object>;
}

export function deviceTool<Shape extends z.ZodRawShape>({ input, drives, run, ...rest }: DeviceTool<Shape>): TvTool {
  return (open) => ({
    ...rest,
    input: z.strictObject({ ...input, device: z.string().optional() }),
    async run(args, context) {
      const sessions = await open();
      const session = sessions.get(args.device as string | undefined);
      const isSecret = context.meta?.[HAS_SECRET] === true || hasSecret(args, processRedactor);
      const { secrets } = session.collectors;
      const app = async (): Promise<App> => {
        const running = await session.app(context.signal);
        if (isSecret && drives) await secrets.note(running.page);
        return running;
      };
      const work = (): Promise<object> =>
        run(args as z.output<z.ZodObject<Shape>>, {
          session,
          sessions,
          context,
          isSecret,
          app,
        }).finally(() => isSecret && secrets.note());
      const admitted = (): Promise<object> =>
        session.reservation.admit(context.meta?.[HOLDER], () =>
          drives ? session.exclusively(context.signal, work) : work(),
        );
      // Before the call and after it, since it may launch the app anew.
      secrets.hasAny ||= isSecret;
      try {
        // Each wait in these tools has a deadline of its own, which may be longer than the call's.
        return await keptAlive(context, admitted);
      } catch (error) {
        session.noteFailure(error);
        if (error instanceof AppError) return new AppFailure(redact(error.message));
        throw error;
      }
    },
  });
}
