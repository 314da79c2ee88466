// `qualien-mcp/playwright`. The gateway runs inside each worker that has a test which asks for it.
import { createRequire } from 'node:module';
import { dirname, resolve } from 'node:path';
import type * as PlaywrightTest from '@playwright/test';
import { PACKAGE_ROOT } from '../../core/installation.ts';
import type { WorkerGateway } from './gateway.ts';
import type * as Api from './types.js';
import { takeUnawaited, watched } from './unawaited.ts';

// It must be the user's own copy, which a linked package does not have beside it.
const load = createRequire(import.meta.url);
const playwright: typeof PlaywrightTest = load(
  load.resolve('@playwright/test', { paths: [PACKAGE_ROOT, process.cwd()] }),
);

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
    const isUnawaited = takeUnawaited() && info.status === 'passed';
    await steps.finish();
    if (isUnawaited) throw new Error('The test ended before a call or toMatchDb did. Put "await" before it.');
  },
});

export const expect: typeof Api.expect = playwright.expect.extend({
  async toMatchDb(api: unknown, db: unknown, options: Api.DbMatch = {}) {
    const comparison = import('./match-db.ts').then(({ differenceOf }) => differenceOf(api, db, options));
    const difference = await watched(comparison);
    return { pass: difference === undefined, message: () => difference ?? 'The API agrees with the database.' };
  },
});
