import { closeSync, openSync, readFileSync, writeSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { bothSides } from '../../test/support/limits.ts';

/** Runs one command to its end, however long it takes. Gives its output, and notes its peak memory. */
export async function command(space, args) {
  const noting = `import { writeFileSync } from 'node:fs';
    process.on('exit', () => writeFileSync('peak', String(process.resourceUsage().maxRSS >> 10)));`;
  const nodeOptions = [`--import=${pathToFileURL(space.write('peak.mjs', noting))}`];
  const startedAt = performance.now();
  const { output } = await space.start(args, { nodeOptions }).ended;
  console.log(`    ${args.slice(0, 2).join(' ')}: ${secondsSince(startedAt)}, ${readFileSync(space.path('peak'))} MB`);
  return output.replace(/^\{"level".*\n/gm, '');
}

export const call = (space, tool, args) => command(space, ['call', tool, JSON.stringify(args)]);

const secondsSince = (startedAt) => `${((performance.now() - startedAt) / 1000).toFixed(1)} s`;

/** `bothSides`, printing the time of each side with the making of its input. */
export function measured(limit, works, attempt) {
  return bothSides(limit, works, async (size) => {
    const startedAt = performance.now();
    const text = await attempt(size);
    console.log(`  ${limit.name}, ${size > limit.max ? 'one past' : 'at the limit'}: ${secondsSince(startedAt)}`);
    return text;
  });
}

/** A file of exactly `bytes`: as many of `unit` as fit between `head` and `tail`, and spaces. `head` may use that count. */
export function writeFilled(path, bytes, { head, unit, tail }) {
  const count = Math.floor((bytes - 10_000 - tail.length) / unit.length);
  const start = typeof head === 'function' ? head(count) : head;
  const file = openSync(path, 'w');
  writeSync(file, start);
  for (let left = count; left > 0; left -= 100_000) writeSync(file, unit.repeat(Math.min(left, 100_000)));
  writeSync(file, tail + ' '.repeat(bytes - start.length - count * unit.length - tail.length));
  closeSync(file);
  return path;
}
