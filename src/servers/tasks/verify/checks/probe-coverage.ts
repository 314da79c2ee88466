// The part of the probe that asks the engine which of a script's functions ran.
import { fileURLToPath } from 'node:url';
import type { ProbeCoverage } from './probe-records.ts';

export const asPath = (file: string): string => (file.startsWith('file:') ? fileURLToPath(file) : file);

/** Call before `entry` is loaded. The function that it gives takes the coverage, once. */
export function watchCoverage(entry: string): () => ProbeCoverage | undefined {
  // Taking it would reset the counts of the project's own coverage tool.
  if (process.env.NODE_V8_COVERAGE || !process.features.inspector) return () => undefined;
  try {
    const { Session }: typeof import('node:inspector') = require('node:inspector');
    const session = new Session();
    session.connect();
    session.post('Profiler.enable');
    session.post('Profiler.startPreciseCoverage', { callCount: false, detailed: false });
    return () => {
      let coverage: ProbeCoverage | undefined;
      // A session within the process answers at once.
      session.post('Profiler.takePreciseCoverage', (_error, taken) => {
        const script = taken?.result.find(({ url }) => asPath(url) === entry);
        const ranges = script?.functions.flatMap(({ ranges }) => ranges) ?? [];
        const unrun = ranges.filter(({ count }) => count === 0);
        const length = ranges[0]?.endOffset ?? 0;
        coverage = { type: 'coverage', length, unrun: unrun.map((range) => [range.startOffset, range.endOffset]) };
      });
      session.disconnect();
      return coverage;
    };
  } catch {
    // Node's permission model has no inspector.
    return () => undefined;
  }
}
