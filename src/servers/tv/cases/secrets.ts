// What a case's redactor learns from a TV, and hides in its pictures.
import { answerOf, pictureIn } from '../../../cases/answers.ts';
import type { JsonObject } from '../../../core/objects.ts';
import type { ToolResult } from '../../../core/tool.ts';
import type { Redactor } from '../../../secrets/redactor.ts';
import { SHORTEST_FOUND } from '../../../secrets/text-index.ts';
import type { Picture } from '../driving/screenshot.ts';

/** What goes into a masked field is a secret. A keyboard can change a secret's case, and a failure leaves its start. */
export function hideTyped(text: string, { isMasked, typed }: JsonObject, redactor: Redactor): void {
  if (isMasked) redactor.hide(text);
  if (redactor.text(text) === text) return;
  const starts = [0, 1].map((more) => [...text].slice(0, Number(typed) + more).join(''));
  for (const start of starts.filter(({ length }) => length >= SHORTEST_FOUND))
    for (const spelling of [start, start.toLowerCase(), start.toUpperCase()]) redactor.hide(spelling);
}

/** For the answer of `picture`. A device of another gateway does not know the case's secrets, and says what it shows. */
export async function withoutSecrets(result: ToolResult, redactor: Redactor): Promise<ToolResult> {
  const writings = answerOf(result).writings as Picture['writings'] | undefined;
  const picture = pictureIn(result);
  if (!writings || !picture) return result;
  const { boxesOf, paintedOver, secretImagesIn, secretsIn, steadyBoxes } = await import('../driving/masking.ts');
  const boxes = steadyBoxes(writings, (writing) =>
    boxesOf([...secretsIn(writing, [redactor]), ...secretImagesIn(writing, redactor)]),
  );
  const data = paintedOver(picture.content, boxes, writings[1]).toString('base64');
  return {
    content: [
      { type: 'text', text: '{}' },
      { type: 'image', mimeType: 'image/png', data },
    ],
  };
}

/** What that device must paint over in a file of its own, by the answer of `picture`. It learns nothing that it does not show. */
export async function secretTextsIn(result: ToolResult, redactor: Redactor): Promise<string[]> {
  const writings = (answerOf(result).writings ?? []) as Picture['writings'][number][];
  const { secretImagesIn, secretsIn } = await import('../driving/masking.ts');
  return writings.flatMap((writing) =>
    [...secretsIn(writing, [redactor]), ...secretImagesIn(writing, redactor)].map(({ text }) => text.trim()),
  );
}
