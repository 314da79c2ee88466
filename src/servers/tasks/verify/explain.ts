import { UserError } from '../../../core/errors.ts';
import { redact } from '../../../core/redact.ts';
import { filesOnDisk, NO_VISUAL, needsVisual, resolveAcceptance } from './acceptance.ts';

export interface ExplainedAcceptance {
  values: Record<string, { value: unknown; from: string }>;
  problem?: string | undefined;
}

/** The acceptance that a task started now would be held to, for the `config` command. */
export function explainAcceptance(project: string): ExplainedAcceptance {
  try {
    const acceptance = resolveAcceptance(project, filesOnDisk(project));
    const { from, ...fields } = acceptance;
    const checks = fields.checks.map((check) => ({ ...check, cmd: check.cmd.map(redact) }));
    const entries = Object.entries({ ...fields, checks }).map(([field, value]) => [
      field,
      { value, from: from[field] },
    ]);
    return { values: Object.fromEntries(entries), problem: needsVisual(acceptance) ? NO_VISUAL : undefined };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { values: {}, problem: redact(error.message) };
  }
}
