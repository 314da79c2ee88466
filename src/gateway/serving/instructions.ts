import { shorten } from '../../core/text.ts';
import type { Gateway } from '../gateway.ts';

/** Claude Code cuts instructions at this length. */
const LONGEST = 4096;

const OWN =
  'This gateway gathers QE tools from several servers, named <server>__<tool>. ' +
  'If a tool is missing or fails, call qe__status: it says what the user must do. ' +
  "A refusal by a guard is the user's choice: report it, and do not look for a way round.";

/** Ours, then those of each server that has been listed, in equal shares. `qe__status` has them whole. */
export function instructionsOf({ mounts }: Gateway): string {
  const parts = mounts.flatMap(({ plan, offerings }) => {
    const text = offerings.listing?.instructions?.trim();
    return text ? [`\n\n## ${plan.key}\n${text}`] : [];
  });
  const whole = OWN + parts.join('');
  if (whole.length <= LONGEST) return whole;
  return (
    OWN + parts.map((part) => shorten(part, Math.max(1, Math.floor((LONGEST - OWN.length) / parts.length)))).join('')
  );
}
