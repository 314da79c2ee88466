/** More batches than this in a window make a burst, in which entries wait a little for others. */
const BURST = { batches: 100, windowMs: 1000, waitMs: 20 };

/** Returns a function that collects entries. They are written after the turn's answers have gone out, and at exit. */
export function batched<Entry>(write: (entries: Entry[]) => void): (entry: Entry) => void {
  const pending: Entry[] = [];
  let windowEnd = 0;
  let batches = 0;

  function flush(): void {
    if (pending.length > 0) write(pending.splice(0));
  }

  function schedule(): void {
    const now = performance.now();
    if (now > windowEnd) [windowEnd, batches] = [now + BURST.windowMs, 0];
    if (++batches > BURST.batches) setTimeout(flush, BURST.waitMs);
    else setImmediate(flush);
  }

  process.on('exit', flush);
  return (entry) => {
    if (pending.push(entry) === 1) schedule();
  };
}
