// Loaded into a program under test, with --expose-gc. On SIGUSR2 it says how much of its memory is still in use.
process.on('SIGUSR2', () => {
  globalThis.gc();
  const { heapUsed, external } = process.memoryUsage();
  process.stdout.write(`${JSON.stringify({ id: 'heap', result: (heapUsed + external) / 2 ** 20 })}\n`);
});
