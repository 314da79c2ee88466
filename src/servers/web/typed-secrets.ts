import type { Looking } from '../../browser/conditions.ts';
import type { DomElement } from '../../browser/dom.ts';
import { locatorOf } from '../../browser/find.ts';
import type { Target } from '../../browser/target.ts';
import { untraced } from '../../browser/untraced.ts';
import { holdsSecret } from '../../secrets/names.ts';

/** What is typed into a password field is a secret, wherever the case has it from. */
export async function hideIfSecret(
  view: Looking,
  { target, value }: { target: Target; value: string },
  enter: () => Promise<void>,
): Promise<void> {
  const { redactor } = view;
  const { label, name, placeholder, testId, css } = target;
  const isNamedSo = [label, name, placeholder, testId, css].some(
    (words) => words !== undefined && holdsSecret(words, value),
  );
  if (isNamedSo) redactor.hide(value);
  const isKnown = redactor.text(value) !== value;
  await enter();
  if (isKnown) return;
  const isMasked = (fields: DomElement[]): boolean =>
    fields.some(
      (one) =>
        (one.control ?? one).type === 'password' ||
        /password|one-time-code|cc-(number|csc)/.test(one.getAttribute('autocomplete') ?? ''),
    );
  // Typing can send a form off, and its field is then gone.
  if (await untraced(view.page, () => locatorOf(view, target).evaluateAll(isMasked)).catch(() => false))
    redactor.hide(value);
}
