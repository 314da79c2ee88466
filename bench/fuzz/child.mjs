// Names each input before it tries it, so that the parent knows which one hung or killed this process.
import { importSource } from '../../scripts/source.mjs';
import { inputOf } from './inputs.mjs';
import { PARSERS } from './parsers.mjs';

/** A repetitive input is tried short first. Long, it makes quadratic work miss the deadline. */
const [SHORT, LONG] = [15_000, 400_000];
const SUSPECT_MS = 50;
const ALWAYS_LONG_EVERY = 50;

const [name, kind, seed, first, ms] = process.argv.slice(2);
const ours = await importSource('bench/fuzz/entry.ts');
const parser = PARSERS[name](ours);
const tell = (message) => new Promise((sent) => process.stdout.write(`${JSON.stringify(message)}\n`, sent));

/** Gives the CPU time in milliseconds. */
async function attempt(number, repeatedLength) {
  const input = inputOf(parser, `${name} ${seed} ${number}`, repeatedLength);
  const before = process.cpuUsage();
  await tell({ number, shown: input.shown, cpuMs: (before.user + before.system) / 1000 });
  try {
    await parser.check(input.text, input);
  } catch (error) {
    if (!(error instanceof ours.UserError)) await tell({ fault: String(error).replace(/\s+/g, ' ').slice(0, 300) });
  }
  return process.cpuUsage(before).user / 1000;
}

const endsAt = Date.now() + Number(ms);
for (let number = Number(first); number === Number(first) || Date.now() < endsAt; number++) {
  const cpuMs = await attempt(number, kind === 'repetitive' ? SHORT : 0);
  if (kind === 'repetitive' && (cpuMs > SUSPECT_MS || number % ALWAYS_LONG_EVERY === 0)) await attempt(number, LONG);
}
