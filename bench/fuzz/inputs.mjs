// An input depends on its seed alone, so a finding can be made again from its number.
import { createHash } from 'node:crypto';

const ODD_CHARACTERS = [...' \t\n\r\0"\'\\-,0a\u00a0\u2028\ufeff\u{1f600}', '\ud800'];

function randomFrom(seed) {
  let state = createHash('sha256').update(seed).digest().readUInt32LE() || 1;
  const below = (count) => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return Math.floor(((state >>> 0) / 2 ** 32) * count);
  };
  return { below, pick: (list) => list[below(list.length)] };
}

/** A sample with up to four edits. An edit cuts the end off, or drops, copies or inserts a piece. One piece fills `repeatedLength`. */
export function inputOf({ samples, words }, seed, repeatedLength) {
  const random = randomFrom(seed);
  const { below, pick } = random;
  const sample = pick(samples);
  const word = () => pick(below(4) === 0 ? ODD_CHARACTERS : words);
  const isRepeated = repeatedLength > 0;
  const edits = [];
  let text = sample;
  for (let left = below(isRepeated ? 2 : 5); left > 0; left--) {
    const [at, from] = [below(text.length + 1), below(text.length + 1)];
    const copied = text.slice(from, from + below(30));
    const [dropped, inserted] = pick([
      [0, word()],
      [0, word() + word()],
      [1, word()],
      [1 + below(8), ''],
      [0, copied],
      [below(4) === 0 ? text.length : 1, ''],
    ]);
    edits.push(`${JSON.stringify(text.slice(Math.max(0, at - 12), at))} -${dropped} +${JSON.stringify(inserted)}`);
    text = text.slice(0, at) + inserted + text.slice(at + dropped);
  }
  if (isRepeated) {
    const at = pick([0, text.length, below(text.length), below(text.length)]);
    const [start, end] = [pick(['', word()]), pick(['', word()])];
    const unit = Array.from({ length: 1 + below(3) }, word).join('');
    const pieces = [text.slice(Math.max(0, at - 30), at) + start, unit, end].map((one) => JSON.stringify(one));
    edits.push(`${pieces[0]}, ${pieces[1]} again and again, ${pieces[2]}`);
    text = text.slice(0, at) + start + unit.repeat(repeatedLength / unit.length) + end + text.slice(at);
  }
  const shown = text.length < 200 ? JSON.stringify(text) : `sample ${samples.indexOf(sample)}: ${edits.join('; ')}`;
  return { text, sample, shown, random };
}
