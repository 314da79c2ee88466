import { readFileSync } from 'node:fs';
import { globSync } from 'tinyglobby';
import { defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';

const common = {
  // Generous, because the tests run real programs on small CI machines. No test measures speed.
  testTimeout: 90_000,
  hookTimeout: 120_000,
  expect: { poll: { timeout: 20_000, interval: 50 } },
  // Optimising the WebAssembly of PGlite and of `fetch` costs more than it saves in a test.
  execArgv: ['--no-wasm-tier-up', '--no-wasm-dynamic-tiering'],
};

const files = globSync('test/**/*.test.ts', { ignore: ['test/online/**', '**/node_modules/**'] });
/** Our modules hold state, such as the secrets to hide. Tests that only drive the built program can share a worker. */
const importsSource = (file) => /'(\.\.\/)+(src|composites)\/(?!core\/limits)/.test(readFileSync(file, 'utf8'));

const LONGEST = [
  ...['web/recording', 'web/gitea', 'tasks/runners', 'tasks/honest', 'tasks/agents', 'init/assistants'],
  ...['gateway/long-calls', 'cases/remote', 'cases/tutorial', 'visual/baselines', 'visual/text', 'composites/gitea'],
  ...['tv/apps', 'tv/tizen', 'tv/old-engines', 'tv/frameworks', 'tv/chromium', 'cases/old-engines', 'http/conformance'],
  ...['web/other-browsers', 'web/playwright-calls', 'web/evidence', 'released', 'first-use', 'secrets/planted'],
];

/** Vitest guesses by a file's size, and so would end on one long file with a core idle. */
class LongestFirst extends BaseSequencer {
  override async sort(specs) {
    const isLong = ({ moduleId }) => LONGEST.some((name) => moduleId.endsWith(`/${name}.test.ts`));
    const sorted = await super.sort(specs);
    return [...sorted.filter(isLong), ...sorted.filter((spec) => !isLong(spec))];
  }
}

export default defineConfig({
  test: {
    // Most of a test's time is spent waiting for other processes.
    maxWorkers: 4,
    sequence: { sequencer: LongestFirst },
    projects: [
      { test: { name: 'loopback-source', include: files.filter(importsSource), ...common } },
      {
        test: { name: 'loopback', include: files.filter((file) => !importsSource(file)), isolate: false, ...common },
      },
      // These install our package, so they need the npm registry, and are slow beside the rest.
      { test: { name: 'online', include: ['test/online/*.test.ts'], ...common, testTimeout: 600_000 } },
    ],
  },
});
