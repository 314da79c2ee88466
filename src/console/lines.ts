// Reads logs from their end, so that their size does not matter.
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';
import { digest } from '../core/text.ts';
import { fileAt } from './records.ts';

/** More than the longest line that we write. A longer one comes in pieces. */
const CHUNK = 256 * 1024;
const HEAD = 256;
const NEWLINE = 10;

export interface OpenLog {
  /** Stays when rotation renames the file. A new file often gets a dropped one's inode, so its first line counts too. */
  id: string;
  descriptor: number;
  /** Where its last whole line ends. */
  end: number;
  unfinished: string;
}

function bytesOf(descriptor: number, start: number, end: number): Buffer {
  const bytes = Buffer.allocUnsafe(end - start);
  return bytes.subarray(0, readSync(descriptor, bytes, 0, bytes.length, start));
}

function openLog(path: string): OpenLog {
  const descriptor = openSync(path, 'r');
  const { size, ino } = fstatSync(descriptor);
  const [firstLine = ''] = bytesOf(descriptor, 0, HEAD).toString('latin1').split('\n');
  const start = Math.max(0, size - CHUNK);
  const tail = bytesOf(descriptor, start, size);
  const whole = tail.lastIndexOf(NEWLINE) + 1 || (start > 0 ? tail.length : 0);
  const id = digest(`${ino}:${firstLine}`, 10);
  return { id, descriptor, end: start + whole, unfinished: tail.toString('utf8', whole) };
}

export function closeLogs(logs: OpenLog[]): void {
  for (const { descriptor } of logs) closeSync(descriptor);
}

/** Give the names newest first: a file that is rotated meanwhile is then met twice, and never missed. */
export function openLogs(names: string[]): OpenLog[] {
  const logs: OpenLog[] = [];
  for (const name of names) {
    const file = fileAt(name);
    try {
      const log = file && openLog(file.path);
      if (log && logs.some(({ id }) => id === log.id)) closeLogs([log]);
      else if (log) logs.push(log);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'ENOENT') continue;
      closeLogs(logs);
      throw error;
    }
  }
  return logs;
}

/** The lines between two offsets, last first. */
export function* linesBack(log: OpenLog, from: number, floor: number): Generator<{ text: string; start: number }> {
  for (let end = from; end > floor; ) {
    const start = Math.max(floor, end - CHUNK);
    const bytes = bytesOf(log.descriptor, start, end);
    let stop = bytes.length;
    while (stop > 0) {
      const begin = stop < 2 ? 0 : bytes.lastIndexOf(NEWLINE, stop - 2) + 1;
      if (begin === 0 && start > floor && stop < bytes.length) break;
      yield { text: bytes.toString('utf8', begin, stop - Number(bytes[stop - 1] === NEWLINE)), start: start + begin };
      stop = begin;
    }
    end = start + stop;
  }
}
