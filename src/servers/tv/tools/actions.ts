import { UserError } from '../../../core/errors.ts';

interface Takes {
  must?: string[];
  may?: string[];
}

/** Refuses a call that lacks an argument of its action, or has one of another action, which would be ignored. */
export function checkArguments<Action extends string>(
  args: { action: Action; [name: string]: unknown },
  actions: Record<Action, Takes>,
): void {
  const namesOf = ({ must = [], may = [] }: Takes): string[] => [...must, ...may];
  const { action } = args;
  const missing = actions[action].must?.filter((name) => args[name] === undefined) ?? [];
  if (missing.length > 0) throw new UserError(`The action "${action}" needs ${missing.join(' and ')}.`);
  for (const [other, takes] of Object.entries<Takes>(actions)) {
    const stray = namesOf(takes).find((name) => args[name] !== undefined && !namesOf(actions[action]).includes(name));
    if (stray) throw new UserError(`The action "${action}" does not take ${stray}. Leave it out, or use "${other}".`);
  }
}
