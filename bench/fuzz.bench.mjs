// Feeds damaged and repetitive input to each parser that we wrote, in a child with a capped heap and a deadline.
// FUZZ_SEED, FUZZ_SECONDS (for each parser and kind of input) and FUZZ_ONLY (names, with commas) change the run.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { ROOT } from '../scripts/shared.mjs';
import { PARSERS } from './fuzz/parsers.mjs';
import { onLines } from './support/lines.mjs';
import { scratchFolder } from './support/measure.mjs';

const HEAP_MB = 256;
/** Of CPU time, so that a busy machine gives no finding. */
const DEADLINE_MS = 6000;
const LONGEST_SILENCE_MS = 120_000;
const MOST_FINDINGS = 8;
const { FUZZ_SEED = '1', FUZZ_SECONDS = '10', FUZZ_ONLY } = process.env;
const cwd = scratchFolder();

function cpuMsOf(pid) {
  const clock = spawnSync('ps', ['-o', 'time=', '-p', String(pid)], { encoding: 'utf8' }).stdout;
  return 1000 * clock.split(':').reduce((seconds, part) => 60 * seconds + Number(part), 0);
}

/** Tries inputs from number `first` on, until the time is over or the child dies. Returns the next number. */
async function runChild(name, kind, first, ms, findings) {
  const args = [
    `--max-old-space-size=${HEAP_MB}`,
    join(ROOT, 'bench/fuzz/child.mjs'),
    name,
    kind,
    FUZZ_SEED,
    first,
    ms,
  ];
  const child = spawn(process.execPath, args, { cwd, stdio: ['ignore', 'pipe', 'pipe'] });
  let current;
  let stderr = '';
  let heardAt = Date.now();
  const watch = setInterval(() => {
    const silence = Date.now() - heardAt;
    const isLate = current && silence > DEADLINE_MS && cpuMsOf(child.pid) - current.cpuMs > DEADLINE_MS;
    if (isLate || silence > LONGEST_SILENCE_MS) child.kill('SIGKILL');
  }, 1000);
  child.stderr.on('data', (chunk) => (stderr += chunk));
  onLines(child.stdout, (line) => {
    const { fault, ...input } = JSON.parse(line);
    heardAt = Date.now();
    if (fault) findings.push({ ...current, fault });
    else current = input;
  });
  const [code, signal] = await once(child, 'close');
  clearInterval(watch);
  if (!current) throw new Error(`The child for ${name} did not start: ${stderr}`);
  const death = signal === 'SIGKILL' ? `no end within ${DEADLINE_MS} ms` : (/.*error.*/i.exec(stderr)?.[0] ?? 'crash');
  if (code !== 0) findings.push({ ...current, fault: death });
  return current.number + 1;
}

async function fuzz(name, kind) {
  const findings = [];
  const endsAt = Date.now() + 1000 * FUZZ_SECONDS;
  let tried = 0;
  while (Date.now() < endsAt && findings.length < MOST_FINDINGS)
    tried = await runChild(name, kind, tried, endsAt - Date.now(), findings);
  console.log(`  ${name}: ${tried} ${kind} inputs with seed ${FUZZ_SEED}, ${findings.length} findings`);
  for (const { number, shown, fault } of findings.slice(0, MOST_FINDINGS))
    console.log(`    input ${number}, ${shown}\n      ${fault}`);
  if (findings.length > 0) process.exitCode = 1;
}

for (const name of FUZZ_ONLY?.split(',') ?? Object.keys(PARSERS))
  for (const kind of ['damaged', 'repetitive']) await fuzz(name, kind);
