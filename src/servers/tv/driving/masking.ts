// Paints over the secrets in a TV's picture.
import { isDeepStrictEqual } from 'node:util';
import { Redactor } from '../../../secrets/redactor.ts';
import { SHORTEST_FOUND } from '../../../secrets/text-index.ts';
import { decodePng, encodePng, SCREEN_LIMITS } from '../../../visual/images/decode.ts';
import { paintMask } from '../../../visual/masks.ts';
import type { Box, Writing } from '../page/api.ts';
import { textMatches } from '../page/text-match.ts';
import { plain } from './typed.ts';

/** For what a letter's shadow or slant puts outside its box. */
const MARGIN = 4;

type Span = { start: number; end: number };
type Texts = Writing['texts'];

/** The texts that hold a part of what `find` finds in all of them, put together. */
function touched(texts: Texts, spell: (text: string) => string, find: (whole: string) => Span[]): Texts {
  const parts = texts.map(({ text }) => spell(text));
  const spans = find(parts.join(''));
  let end = 0;
  return texts.filter((_text, at) => {
    const start = end;
    end += parts[at]?.length ?? 0;
    return spans.some((span) => span.start < end && span.end > start);
  });
}

/** Its start is enough, since the end can have been deleted or cut off. */
function placesOf(secret: string, whole: string): Span[] {
  const lead = secret.slice(0, Math.max(SHORTEST_FOUND, secret.length / 2));
  const spans: Span[] = [];
  for (let start = whole.indexOf(lead); lead && start >= 0; start = whole.indexOf(lead, start + 1)) {
    let length = lead.length;
    while (length < secret.length && whole[start + length] === secret[length]) length++;
    spans.push({ start, end: start + length });
  }
  return spans;
}

/** An app can show what was `typed` in capitals, in groups, or with a box for each character. */
export function secretsIn({ texts }: Writing, redactors: readonly Redactor[], typed: readonly string[] = []): Texts {
  const known = redactors.flatMap((redactor) => [
    ...texts.filter(({ text, name }) => redactor.value(text.trim(), name) !== text.trim()),
    ...touched(
      texts,
      (text) => `${text.trim()} `,
      (whole) => redactor.findKnown(whole),
    ),
    ...touched(texts, String, (whole) => redactor.findKnown(whole)),
  ]);
  const echoed = typed
    .map(plain)
    .flatMap((secret) =>
      secret.length < SHORTEST_FOUND - 1
        ? texts.filter(({ text }) => secret.length > 1 && plain(text) === secret)
        : touched(texts, plain, (whole) => placesOf(secret, whole)),
    );
  return [...new Set([...known, ...echoed])];
}

/** The pictures whose address or words hold a secret. A session's own token is in many a poster's, so it is not asked for. */
export function secretImagesIn(
  { images = [] }: Partial<Writing>,
  redactor: Redactor,
  typed: readonly string[] = [],
): Texts {
  const entered = typed.filter((secret) => plain(secret).length >= SHORTEST_FOUND);
  const encoded = new Redactor();
  for (const secret of entered) encoded.hide(secret);
  const holdsOne = (text: string): boolean =>
    [redactor, encoded].some((one) => one.findKnown(text).length > 0) ||
    entered.some((secret) => textMatches(plain(text), plain(secret)));
  return images.filter(({ text }) => holdsOne(text));
}

export const boxesOf = (texts: Texts): Box[] => texts.map(({ box }) => box);

/** The boxes to paint. Undefined if they moved during the capture, so that the secrets can be anywhere. */
export function steadyBoxes(writings: readonly Writing[], find: (writing: Writing) => Box[]): Box[] | undefined {
  const [before, after] = writings.map(find);
  return isDeepStrictEqual(before, after) ? after : undefined;
}

/** `boxes` are in the page's own pixels. Undefined stands for the whole picture. */
export function paintedOver(png: Buffer, boxes: readonly Box[] | undefined, { width, height }: Writing): Buffer {
  if (boxes?.length === 0) return png;
  const picture = decodePng(png, SCREEN_LIMITS);
  const scale = picture.width / width;
  // A picture of another shape is not of the window alone, so the boxes cannot be placed in it.
  if (!boxes || !(Math.abs(height * scale - picture.height) <= MARGIN))
    paintMask(picture, 0, 0, picture.width, picture.height);
  for (const [left, top, right, bottom] of boxes ?? [])
    paintMask(picture, left * scale - MARGIN, top * scale - MARGIN, right * scale + MARGIN, bottom * scale + MARGIN);
  return encodePng(picture);
}
