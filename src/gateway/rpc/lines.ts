import type { Writable } from 'node:stream';

/** Enough of each end of an oversized line to find the message's id. */
const EDGE_BYTES = 256;
const NEWLINE = 10;
const SHARED_WRITE = 64 * 1024;

export interface LineListener {
  onLine(line: string): void;
  /** A line past the limit was dropped. `edges` is its start and its end. */
  onOversized(edges: string): void;
}

/** Returns a function that takes chunks of a stream and reports lines, in linear time and bounded memory. */
export function lineSplitter(maxBytes: number, listener: LineListener): (chunk: Buffer) => void {
  let parts: Buffer[] = [];
  let size = 0;
  let oversized: { head: Buffer; tail: Buffer } | undefined;

  function add(part: Buffer): void {
    size += part.length;
    if (oversized) {
      oversized.tail = Buffer.concat([oversized.tail, part.subarray(-EDGE_BYTES)]).subarray(-EDGE_BYTES);
      return;
    }
    parts.push(part);
    if (size <= maxBytes) return;
    const tail = Buffer.concat(parts.slice(-EDGE_BYTES).map((last) => last.subarray(-EDGE_BYTES)));
    oversized = { head: Buffer.concat(parts, Math.min(size, EDGE_BYTES)), tail: tail.subarray(-EDGE_BYTES) };
    parts = [];
  }

  function finish(): void {
    const [whole, dropped] = [parts, oversized];
    [parts, size, oversized] = [[], 0, undefined];
    if (dropped) listener.onOversized(`${dropped.head}…${dropped.tail}`);
    else listener.onLine(Buffer.concat(whole).toString());
  }

  return (chunk) => {
    let from = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, from)) {
      if (size === 0 && end - from <= maxBytes) {
        listener.onLine(chunk.toString('utf8', from, end));
      } else {
        add(chunk.subarray(from, end));
        finish();
      }
      from = end + 1;
    }
    if (from < chunk.length) add(chunk.subarray(from));
  };
}

/** Returns a function that writes a line. The first of a turn goes out at once, and the others share a write. */
export function lineWriter(stream: Writable): (line: string) => void {
  let pending: string | undefined;
  function endTurn(): void {
    if (pending) stream.write(pending);
    pending = undefined;
  }
  return (line) => {
    const text = `${pending ?? ''}${line}\n`;
    const goesNow = pending === undefined || text.length > SHARED_WRITE;
    if (goesNow) stream.write(text);
    if (pending === undefined) process.nextTick(endTurn);
    pending = goesNow ? '' : text;
  };
}
