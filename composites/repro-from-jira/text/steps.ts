// Cuts the lines of a section into steps.
import { isAttachment, type Line, render } from './lines.ts';

export const SAYS_NONE = /^(n\/?a|none|tb[cd]|unknown|[-–—?.]+)\.?$/i;
export const READS_AS_STEP =
  /^(then|next|now|finally|and|after(wards)?|open|go|click|press|tap|type|enter|select|wait|reload|refresh|repeat|log|sign)\b/i;

export interface Steps {
  steps: string[];
  /** For each line, how many steps have begun with it or before it. */
  begun: number[];
  /** What follows the list, and does not read as a step. */
  remarks: string[];
}

/** Each item of the outermost list with all that belongs to it, or each line where there is no list. */
export function stepsIn(lines: readonly Line[]): Steps {
  const lastItem = lines.findLastIndex(({ depth }) => depth > 0);
  const last =
    lastItem < 0
      ? Infinity
      : Math.max(
          lastItem,
          lines.findLastIndex(({ text }) => READS_AS_STEP.test(text)),
        );
  const found: Steps = { steps: [], begun: [], remarks: [] };
  const { steps } = found;
  function take(one: Line, index: number): void {
    const isEvidence = one.kind === 'code' || isAttachment(one.text);
    if (index > last) {
      if (!isEvidence) found.remarks.push(one.text);
      return;
    }
    const isTitle = one.kind === 'heading' || (one.kind === 'text' && one.text.endsWith(':'));
    // A later title, such as "As an admin:", changes what the steps under it mean.
    if (isTitle && index === 0 && lines[1]?.kind === 'item') return;
    const isStep = one.kind === 'item' && one.depth === 1;
    if (!isStep && (one.depth > 0 || isEvidence) && steps.length > 0) {
      steps.push(`${steps.pop()}\n${render([{ ...one, depth: Math.max(0, one.depth - 1) }])}`);
    } else if (one.text.trim() && !SAYS_NONE.test(one.text)) steps.push(one.text.trim());
  }
  for (const [index, one] of lines.entries()) {
    take(one, index);
    found.begun.push(steps.length);
  }
  return found;
}
