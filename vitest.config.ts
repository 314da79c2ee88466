import { defineConfig } from 'vitest/config';

// Generous, because the tests run real programs on small CI machines. No test measures speed.
const timeouts = { testTimeout: 90_000, hookTimeout: 120_000, expect: { poll: { timeout: 20_000, interval: 50 } } };

export default defineConfig({
  test: {
    // Most of a test's time is spent waiting for other processes.
    maxWorkers: 3,
    projects: [
      {
        test: {
          name: 'loopback',
          include: ['test/**/*.test.ts'],
          exclude: ['test/online/**', '**/node_modules/**'],
          ...timeouts,
        },
      },
      // These install our package, and so need the npm registry.
      { test: { name: 'online', include: ['test/online/*.test.ts'], ...timeouts, testTimeout: 300_000 } },
    ],
  },
});
