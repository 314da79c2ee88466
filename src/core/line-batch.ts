/** More writes than this in a window make a burst, in which lines wait a little for others. */
const BURST = { writes: 100, windowMs: 1000, waitMs: 20 };

/** Returns a function that collects log lines. They are written after the turn's answers have gone out, and at exit. */
export function lineBatch(write: (lines: string) => void): (line: string) => void {
  let pending = '';
  let windowEnd = 0;
  let writes = 0;

  function flush(): void {
    const lines = pending;
    pending = '';
    if (lines) write(lines);
  }

  function schedule(): void {
    const now = performance.now();
    if (now > windowEnd) [windowEnd, writes] = [now + BURST.windowMs, 0];
    if (++writes > BURST.writes) setTimeout(flush, BURST.waitMs);
    else setImmediate(flush);
  }

  process.on('exit', flush);
  return (line) => {
    if (!pending) schedule();
    pending += line;
  };
}
