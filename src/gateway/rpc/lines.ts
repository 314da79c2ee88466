/** Enough of each end of an oversized line to find the message's id. */
const EDGE_BYTES = 256;
const NEWLINE = 10;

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
    else listener.onLine(String(whole.length === 1 ? whole[0] : Buffer.concat(whole)));
  }

  return (chunk) => {
    let from = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, from)) {
      add(chunk.subarray(from, end));
      from = end + 1;
      finish();
    }
    if (from < chunk.length) add(chunk.subarray(from));
  };
}
