// The browser's tools are the steps of cases, and no assistant is shown them. These files are loaded for the tool
// list, so they hold only definitions.
import type * as z from 'zod';
import { milliseconds } from '../../../core/fields.ts';
import { keptAlive } from '../../../core/progress.ts';
import { AppFailure, type Tool } from '../../../core/tool.ts';
import { type BrowserOptions, LONGEST_STEP_MS } from '../options.ts';
import type { Session } from '../session.ts';
import { sessionOf } from '../sessions.ts';

export type StepTool = (options: BrowserOptions) => Tool;

interface Definition<Input extends z.ZodObject> extends Omit<Tool<Input>, 'run' | 'description'> {
  run(args: z.output<Input>, session: Session, signal: AbortSignal): Promise<object>;
}

export const timeoutMs = milliseconds(LONGEST_STEP_MS).optional();

export function stepTool<Input extends z.ZodObject>({ run, ...rest }: Definition<Input>): StepTool {
  return (options) => ({
    ...rest,
    description: '',
    isUnlisted: true,
    async run(args, context) {
      const session = sessionOf(context);
      session.options = options;
      try {
        // Each wait in these tools has a deadline of its own, which may be longer than the call's.
        return await keptAlive(context, () => run(args as z.output<Input>, session, context.signal));
      } catch (error) {
        const { PageFailure } = await import('../../../browser/find.ts');
        if (error instanceof PageFailure) return new AppFailure(session.start.redactor.text(error.message));
        throw error;
      }
    },
  });
}
