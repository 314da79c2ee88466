// Does one job on snapshot files, in a thread of its own.
import { closeSync, fstatSync, openSync } from 'node:fs';
import { parentPort, workerData } from 'node:worker_threads';
import { codeOf, messageOf, UserError } from '../../../core/errors.ts';
import { Census, compare, summarize } from './census.ts';
import { Graph } from './graph.ts';
import { findRetainers } from './retainers.ts';
import { FormatError, Scanner } from './scanner.ts';
import { type Header, readSnapshot, type Visitor } from './snapshot-file.ts';

export interface Source {
  path: string;
  /** What messages call it. */
  name: string;
}

export type Job = { topN: number } & (
  | { kind: 'summary'; file: Source }
  | { kind: 'diff'; before: Source; after: Source }
  | { kind: 'retainers'; file: Source; className: string }
);

export type Report = { bytesRead: number } | { answer: object } | { refusal: string };

const PROGRESS_BYTES = 32 << 20;

const report = (message: Report): void => parentPort?.postMessage(message);
let [bytesRead, bytesReported] = [0, 0];

function onRead(bytes: number): void {
  bytesRead += bytes;
  if (bytesRead - bytesReported < PROGRESS_BYTES) return;
  bytesReported = bytesRead;
  report({ bytesRead });
}

function read<Taker extends Visitor, Value>(
  { path, name }: Source,
  Kind: new (header: Header, scanner: Scanner) => Taker,
  use: (taker: Taker) => Value,
): Value {
  let file: number | undefined;
  try {
    file = openSync(path, 'r');
    const scanner = new Scanner(file, onRead);
    return use(readSnapshot(scanner, fstatSync(file).size, (header) => new Kind(header, scanner)));
  } catch (error) {
    if (error instanceof FormatError)
      throw new UserError(`${name} ${error.message}. Take a new snapshot, or name a whole .heapsnapshot file.`);
    if (codeOf(error)) throw new UserError(`${name} cannot be read (${messageOf(error)}). Check its permissions.`);
    throw error;
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

function perform(job: Job): object {
  const classesOf = (file: Source): ReturnType<Census['finish']> => read(file, Census, (census) => census.finish());
  if (job.kind === 'summary') return summarize(classesOf(job.file), job.topN);
  if (job.kind === 'diff') return compare(classesOf(job.before), classesOf(job.after), job.topN);
  return read(job.file, Graph, (graph) => findRetainers(graph.finish(), job.className, job.topN));
}

try {
  report({ answer: perform(workerData as Job) });
} catch (error) {
  if (!(error instanceof UserError)) throw error;
  report({ refusal: error.message });
}
