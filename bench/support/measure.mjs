import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[Math.floor((sorted.length - 1) / 2)] + sorted[Math.floor(sorted.length / 2)]) / 2;
}

/** The resident memory of one process, in MB. */
export function memoryOf(pid) {
  return Number(execFileSync('ps', ['-o', 'rss=', '-p', String(pid)], { encoding: 'utf8' })) / 1024;
}

/** Prints a ratio beside its target. A miss makes the run exit with 1. */
export function reportRatio(name, { ours, baseline, unit, target }) {
  const ratio = ours / baseline;
  const verdict = ratio <= target ? 'met' : 'MISSED';
  console.log(
    `  ${name}: ${ours.toFixed(1)} / ${baseline.toFixed(1)} ${unit} = ${ratio.toFixed(2)} (target ${target}, ${verdict})`,
  );
  if (ratio > target) process.exitCode = 1;
}

/** A folder that is removed at exit. */
export function scratchFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'qualien-bench-')));
  process.on('exit', () => rmSync(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

/** How many milliseconds `work` takes. */
export async function timed(work) {
  const startedAt = performance.now();
  await work();
  return performance.now() - startedAt;
}

/** Runs `work(index)` `count` times, `width` at once. */
export async function inFlight(width, count, work) {
  let next = 0;
  const lane = async () => {
    while (next < count) await work(next++);
  };
  await Promise.all(Array.from({ length: width }, lane));
}

/** Numbers from 0 up to 1, the same for the same seed. */
export function seededRandom(seed) {
  let state = seed >>> 0;
  return () => {
    state = (Math.imul(state, 1_664_525) + 1_013_904_223) >>> 0;
    return state / 2 ** 32;
  };
}

/** The most memory that a running process has held, in MB. Linux only. */
export function peakMemoryOf(pid) {
  return Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))[1]) / 1024;
}
