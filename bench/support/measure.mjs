import { execFileSync } from 'node:child_process';
import { mkdtempSync, realpathSync, rmSync } from 'node:fs';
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
