// An assistant can enter a PIN key by key. Those calls become one `type` of a variable.
import { asObject, type JsonObject } from '../../../core/objects.ts';
import { DIRECTIONS } from '../keys.ts';

/** A call that may have typed. */
export interface Stroke {
  text: string;
  with: 'keyboard' | 'remote';
  /** The screen answered it with a dot. */
  isMasked: boolean;
}

export function strokeOf(answer: JsonObject): Stroke | undefined {
  const { key, presses, before, focus, selected } = answer;
  const isMasked = answer.isMasked === true;
  const own = /^(?:DIGIT_)?([\p{L}\d])$/u.exec(String(key))?.[1];
  if (own) return { text: own.repeat(Number(presses)), with: 'remote', isMasked };
  const label = asObject(key === 'ENTER' ? before : selected && focus).text;
  if (typeof label !== 'string' || [...label].length !== 1) return undefined;
  return { text: label.repeat(key === 'ENTER' ? Number(presses) : 1), with: 'keyboard', isMasked };
}

/** A walk to the next key, or a look at the screen. It would tell which key that is. */
function isBetweenKeys({ press, goto, wait, expect, sleep }: JsonObject): boolean {
  const isArrow = DIRECTIONS.some((way) => way === String(press).toUpperCase());
  return isArrow || (goto !== undefined && !asObject(goto).select) || (wait ?? expect ?? sleep) !== undefined;
}

/** What stands for each step that typed a secret, or led to one of its keys: the `type`, or nothing. */
export function withoutMaskedKeys(
  steps: readonly JsonObject[],
  strokes: ReadonlyMap<JsonObject, Stroke>,
  hide: (secret: string) => string,
): Map<JsonObject, JsonObject[]> {
  const replaced = new Map<JsonObject, JsonObject[]>();
  for (let at = 0; at < steps.length; at++) {
    const first = strokes.get(steps[at] as JsonObject);
    if (!first?.isMasked) continue;
    let [from, text] = [at, first.text];
    // The last digit can send the code off, and so shows no dot.
    for (let next = at + 1, isOver = false; next < steps.length && !isOver; next++) {
      const stroke = strokes.get(steps[next] as JsonObject);
      if (stroke?.with === first.with) [at, text, isOver] = [next, text + stroke.text, !stroke.isMasked];
      else isOver = !isBetweenKeys(steps[next] as JsonObject);
    }
    const isToKey = ({ goto, wait, expect }: JsonObject = {}): boolean =>
      String(asObject(goto).text ?? asObject(wait ?? expect).focusText).length === 1;
    while (first.with === 'keyboard' && isToKey(steps[from - 1]) && !strokes.has(steps[from - 1] as JsonObject)) from--;
    for (const step of steps.slice(from, at)) replaced.set(step, []);
    replaced.set(steps[at] as JsonObject, [{ type: hide(text), with: first.with }]);
  }
  return replaced;
}
