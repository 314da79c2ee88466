// Hands snapshot files to a worker thread, so that other calls are answered meanwhile.
import { Worker } from 'node:worker_threads';
import { messageOf, UserError } from '../../../core/errors.ts';
import { statOf } from '../../../core/files.ts';
import { builtFile } from '../../../core/installation.ts';
import { LIMITS, LimitError } from '../../../core/limits.ts';
import type { ToolContext } from '../../../core/tool.ts';
import { unlessAborted } from '../../../core/waiting.ts';
import type { Job, Report, Source } from './worker-main.ts';

/** A file that the user named. */
export function sourceAt(path: string): Source {
  const stats = statOf(path);
  if (!stats) throw new UserError(`${path} does not exist. Give the path that a snapshot returned.`);
  if (!stats.isFile()) throw new UserError(`${path} is not a file. Name a .heapsnapshot file.`);
  if (stats.size > LIMITS.heapSnapshot.max)
    throw new LimitError(LIMITS.heapSnapshot, path, 'Take the snapshot earlier, while the leak is smaller.');
  return { path, name: path };
}

export async function analyze(
  job: Job,
  { signal, progress }: Pick<ToolContext, 'signal' | 'progress'>,
): Promise<object> {
  signal.throwIfAborted();
  // It makes little garbage, so room for more would only add to the peak.
  const resourceLimits = { maxYoungGenerationSizeMb: 1 };
  const worker = new Worker(builtFile('heap-worker.js'), { workerData: job, resourceLimits });
  const answer = new Promise<object>((resolve, reject) => {
    worker.on('message', (report: Report) => {
      if ('bytesRead' in report) progress({ progress: report.bytesRead });
      else if ('answer' in report) resolve(report.answer);
      else reject(new UserError(report.refusal));
    });
    worker.on('error', (error) =>
      reject(new UserError(`The snapshot could not be analyzed (${messageOf(error)}). Open it in DevTools.`)),
    );
  });
  return unlessAborted(answer, signal).finally(() => worker.terminate());
}
