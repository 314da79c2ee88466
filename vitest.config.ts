import { readFileSync } from 'node:fs';
import { globSync } from 'tinyglobby';
import { defineConfig } from 'vitest/config';

// Generous, because the tests run real programs on small CI machines. No test measures speed.
const timeouts = { testTimeout: 90_000, hookTimeout: 120_000, expect: { poll: { timeout: 20_000, interval: 50 } } };

const files = globSync('test/**/*.test.ts', { ignore: ['test/online/**', '**/node_modules/**'] });
/** Our modules hold state, such as the secrets to hide. Tests that only drive the built program can share a worker. */
const importsSource = (file) => /'(\.\.\/)+(src|composites)\/(?!core\/limits)/.test(readFileSync(file, 'utf8'));

export default defineConfig({
  test: {
    // Most of a test's time is spent waiting for other processes.
    maxWorkers: 3,
    projects: [
      { test: { name: 'loopback-source', include: files.filter(importsSource), ...timeouts } },
      {
        test: { name: 'loopback', include: files.filter((file) => !importsSource(file)), isolate: false, ...timeouts },
      },
      // These install our package, and so need the npm registry.
      { test: { name: 'online', include: ['test/online/*.test.ts'], ...timeouts, testTimeout: 300_000 } },
    ],
  },
});
