// Replays a case, and puts the successor of each target that is gone in its place. It never changes what is expected.
import { isDeepStrictEqual } from 'node:util';
import type { CaseResult } from '../store/run-result.ts';
import { CaseFiles } from './editing.ts';
import { Logins } from './logins.ts';
import { everyStep, type Placed, type Plan, type PlannedStep } from './plan.ts';
import type { PlannedCall, Rig, Successor } from './surface.ts';

/** What a check says of its target, apart from that it is there. Only then is the target not itself what is expected. */
const STATES = ['value', 'checked', 'enabled', 'focused', 'attribute', 'text'];

export interface Repair {
  /** The run with the successors in place. */
  result: CaseResult;
  repairs: { place: string | undefined; from: unknown; to: unknown }[];
  diff: string;
  isWritten: boolean;
  message: string;
}

/** A later check that names the same element. One that it is gone would otherwise pass for the wrong reason. */
function isCheckOf(step: PlannedStep, target: unknown): step is PlannedCall & Placed {
  if (step.kind !== 'call' || step.info.definition?.effect !== 'read' || !isDeepStrictEqual(step.args.target, target))
    return false;
  return step.args.visible === false || step.args.count === 0 || STATES.some((state) => state in step.args);
}

export async function repairCase(
  plan: Plan,
  rig: Rig,
  { write, onStep }: { write: boolean; onStep?(step: { title: string; done: number; total: number }): void },
): Promise<Repair> {
  const files = new CaseFiles();
  const repairs: Repair['repairs'] = [];
  const change = (step: PlannedCall & Placed, argument: string, value: unknown): void => {
    step.args[argument] = value;
    files.replace(step, step.placeOf([argument]), value);
  };
  const mend = (step: PlannedCall & Placed, { argument, target, was }: Successor): void => {
    const from = step.args[argument];
    const all =
      [plan, plan.login?.plan].map((one) => (one ? everyStep(one) : [])).find((one) => one.includes(step)) ?? [];
    for (const later of all.slice(all.indexOf(step) + 1)) if (isCheckOf(later, from)) change(later, 'target', target);
    // A run that passes never comes to the step's copy in `ifFailed`.
    const copies = plan.ifFailed.filter(
      (one): one is PlannedCall & Placed =>
        one !== step && one.kind === 'call' && one.tool === step.tool && isDeepStrictEqual(one.args[argument], from),
    );
    for (const one of [step, ...copies]) {
      change(one, argument, target);
      if (was && one.args.was) change(one, 'was', was);
    }
    repairs.push({ place: step.source.place([...step.path, ...step.placeOf([argument])]), from, to: target });
  };
  const logins = new Logins(rig);
  let result: CaseResult | undefined;
  for (const row of plan.rows?.keys() ?? [undefined])
    if (result?.ok !== false) result = await logins.run(plan, { row, mend, ...(onStep && { onStep }) });
  const { ok, message: failure } = result as CaseResult;
  // A case that still fails has not confirmed its new targets.
  const isWritten = write && ok && repairs.length > 0;
  const count = `${repairs.length} target${repairs.length === 1 ? '' : 's'}`;
  const message =
    repairs.length === 0
      ? ok
        ? 'It passes, and needs no repair.'
        : `Nothing could be repaired. ${failure}`
      : ok
        ? `It passes with ${count} replaced.`
        : `With ${count} replaced it still fails, so nothing is written. ${failure}`;
  return { result: result as CaseResult, repairs, diff: isWritten ? files.write() : files.diff, isWritten, message };
}
