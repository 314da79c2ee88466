import { expect } from 'vitest';

/** `attempt` gives the text that a user would see. At the limit it holds `works`; one past, the limit and a cure. */
export async function bothSides(limit, works, attempt) {
  const within = await attempt(limit.max);
  expect(within.slice(0, 5000)).not.toContain('past the limit');
  expect(within.slice(0, 5000)).toMatch(works);
  expect((await attempt(limit.max + 1)).slice(0, 5000)).toMatch(refusalBy(limit));
}

export const refusalBy = ({ name }) => new RegExp(`past the limit on ${name} \\(\\d+( \\w+)?\\)\\. [A-Z]\\w+ \\w`);

/** `text`, with its `…` grown by `filler` until the whole has `bytes`. */
export function sized(text, bytes, filler = 'x') {
  const [before, after] = text.split('…');
  return before + filler.repeat(bytes - Buffer.byteLength(before + after)) + after;
}

export const listOf = (length, item) => Array.from({ length }, (_none, index) => item(index));

export async function inBatches(count, work, size = 64) {
  for (let from = 0; from < count; from += size)
    await Promise.all(listOf(Math.min(size, count - from), (index) => work(from + index)));
}

export const outputOf = ({ stdout, stderr }) => stderr + stdout;
