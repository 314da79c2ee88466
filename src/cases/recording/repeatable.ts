// Recorded steps, made fit to run again and elsewhere: unique names, a base URL, clean-up and no secrets.
import { asObject, type JsonObject } from '../../core/objects.ts';
import { REDACTED } from '../../secrets/redact.ts';
import type { Case } from '../format.ts';
import { mapTexts } from '../references.ts';
import type { CallRecorder } from './call-recorder.ts';

export const NO_CHECK =
  'This case checks nothing, so it would pass whatever the app does. Record it again and look at the outcome, or add a check.';

const CHECKING = /^(expect|wait|match$|contains$|picture$|download$|dialog$|http$|goto$|menu$|video)/;
/** Where a path counts from the base URL. */
const ADDRESS = /^\d+\.(open|(http|expect|wait)\.url)$/;

export function isCheck(step: JsonObject): boolean {
  return Object.keys(step).some((key) => CHECKING.test(key)) || /verify|wait/.test(String(step.call));
}

function underBase(steps: JsonObject[], baseUrl: string | undefined): { steps: JsonObject[]; isUsed: boolean } {
  const base = baseUrl?.replace(/\/$/, '');
  let isUsed = false;
  const moved = mapTexts(steps, (text, path) => {
    if (!base || !text.startsWith(base) || !/^([/?#]|$)/.test(text.slice(base.length))) return text;
    isUsed = true;
    const rest = text.slice(base.length);
    return ADDRESS.test(path.join('.')) ? rest.replace(/^\/?/, '/') : `\${baseUrl}${rest}`;
  });
  return { steps: moved as JsonObject[], isUsed };
}

export function repeatable(
  recorded: readonly JsonObject[],
  { own, links, secrets, removals, ifFailed, allow, baseUrl, context }: CallRecorder,
): { steps: JsonObject[]; head: Partial<Case> } {
  // An id is read off the page only for a step that uses it.
  const needed = recorded.filter((step) => !links.isOnlyForId(step) || step.save !== undefined);
  for (const step of needed)
    if ('todo' in step && step.save) {
      step.todo = `${step.todo}: "${step.save}"`;
      delete step.save;
    }
  const end = needed.findLastIndex((step) => !removals.has(step)) + 1;
  const cleanUpAt = needed.slice(0, end).some(isCheck) ? end : needed.length;
  const { steps, isUsed } = underBase(own.withVariables([...needed, ...ifFailed]), baseUrl);
  const [{ vars }, ...clean] = secrets.takeOutOf([{ vars: own.vars }, ...steps]) as [JsonObject, ...JsonObject[]];
  const afterFailure = clean.splice(needed.length);
  const allowed = [...new Map(allow.map((one) => [JSON.stringify(one), one])).values()];
  const head = {
    baseUrl: isUsed && context.qe.cases.baseUrl === undefined ? baseUrl : undefined,
    vars: Object.keys(own.vars).length > 0 ? asObject(vars) : undefined,
    allow:
      allowed.length > 0
        ? (mapTexts(allowed, (text) => secrets.redactor.text(text).split(REDACTED, 1)[0]) as typeof allow)
        : undefined,
    // With no variable in it, it would delete the record of the recording's day, or another's.
    ifFailed: /\$\{vars\./.test(JSON.stringify(afterFailure)) ? afterFailure : undefined,
    finally: cleanUpAt < clean.length ? clean.slice(cleanUpAt) : undefined,
  };
  return { steps: clean.slice(0, cleanUpAt), head };
}
