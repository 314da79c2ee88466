// `qualien-mcp/playwright`. The gateway runs inside each worker that has a test which asks for it.
import { createRequire } from 'node:module';
import { dirname, resolve } from 'node:path';
import type * as PlaywrightTest from '@playwright/test';
import { PACKAGE_ROOT } from '../../core/installation.ts';
import type { WorkerGateway } from './gateway.ts';
import type * as Api from './types.js';

// It must be the user's own copy, which a linked package does not have beside it.
const load = createRequire(import.meta.url);
const playwright: typeof PlaywrightTest = load(
  load.resolve('@playwright/test', { paths: [PACKAGE_ROOT, process.cwd()] }),
);

/** Comparisons that have begun and not ended. A test that forgets `await` would pass whatever they find. */
const comparing = new Set<Promise<unknown>>();

export const test: typeof Api.test = playwright.test.extend<
  Api.QualienFixtures,
  Api.QualienOptions & { qualienGateway: WorkerGateway }
>({
  qualienConfig: [undefined, { option: true, scope: 'worker' }],
  qualienGateway: [
    async ({ qualienConfig }, use, { config }) => {
      const folder = config.configFile ? dirname(config.configFile) : process.cwd();
      const { WorkerGateway } = await import('./gateway.ts');
      const gateway = await WorkerGateway.start(folder, qualienConfig && resolve(folder, qualienConfig));
      await use(gateway);
      await gateway.close();
    },
    { scope: 'worker', box: true },
  ],
  async qualien({ qualienGateway }, use, info) {
    const steps = qualienGateway.stepsOf(info, (title, body) => playwright.test.step(title, body));
    await use(steps);
    const isUnawaited = comparing.size > 0 && info.status === 'passed';
    comparing.clear();
    await steps.finish();
    if (isUnawaited) throw new Error('The test ended before toMatchDb did. Put "await" before expect(…).');
  },
});

export const expect: typeof Api.expect = playwright.expect.extend({
  async toMatchDb(api: unknown, db: unknown, options: Api.DbMatch = {}) {
    const comparison = import('./match-db.ts').then(({ differenceOf }) => differenceOf(api, db, options));
    comparing.add(comparison);
    const difference = await comparison.finally(() => comparing.delete(comparison));
    return { pass: difference === undefined, message: () => difference ?? 'The API agrees with the database.' };
  },
});
