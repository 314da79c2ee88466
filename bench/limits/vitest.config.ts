import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['bench/limits/*.trial.ts'],
    fileParallelism: false,
    disableConsoleIntercept: true,
    testTimeout: 600_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 120_000, interval: 200 } },
  },
});
