// Loaded into a program under test, with --expose-gc. On SIGUSR2 it says how much of its memory is still in use.
import { setTimeout as sleep } from 'node:timers/promises';

process.on('SIGUSR2', async () => {
  // Dead buffers are freed in the background after a collection, and count until then.
  globalThis.gc();
  await sleep(200);
  globalThis.gc();
  const { heapUsed, external } = process.memoryUsage();
  process.stdout.write(`${JSON.stringify({ id: 'heap', result: (heapUsed + external) / 2 ** 20 })}\n`);
});
