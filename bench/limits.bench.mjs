// The limits that cost too much for the test suite, from both sides. They use its rigs, and so its runner.
// LIMITS_ONLY is a pattern of the titles to run.
import { join } from 'node:path';
import { ROOT, run } from '../scripts/shared.mjs';

const programs = {};
for (const name of ['chromium', 'postgres', 'catalog-servers'])
  programs[name] = await (await import(`../test/programs/${name}.mjs`)).default();

const vitest = [join(ROOT, 'node_modules/vitest/vitest.mjs'), 'run', '--config', 'bench/limits/vitest.config.ts'];
run(process.execPath, [...vitest, '-t', process.env.LIMITS_ONLY ?? '.'], {
  env: { ...process.env, QUALIEN_TEST_PROGRAMS: JSON.stringify(programs) },
});
