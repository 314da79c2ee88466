// `npm test` runs every check. `npm test -- <filter>` runs only the test files that match.
import { join } from 'node:path';
import { installPrograms } from './install-programs.mjs';
import { loopbackOnly, ROOT, run } from './shared.mjs';

const filters = process.argv.slice(2);
const bin = (path) => join(ROOT, 'node_modules', path);

function vitest(project, env, prefix = []) {
  const [command, ...args] = [
    ...prefix,
    process.execPath,
    bin('vitest/vitest.mjs'),
    'run',
    '--project',
    project,
    ...filters,
  ];
  run(command, args, { env });
}

try {
  const installing = installPrograms(filters);
  if (filters.length === 0) {
    run(process.execPath, [bin('@biomejs/biome/bin/biome'), 'check', '--error-on-warnings']);
    for (const project of ['.', 'src/servers/tv/page', 'src/console/web'])
      run(process.execPath, [bin('typescript/bin/tsc'), '-p', project]);
    run(process.execPath, ['scripts/generate.mjs', '--check']);
  }
  const env = { ...process.env, QUALIEN_TEST_PROGRAMS: JSON.stringify(await installing) };
  const isOnline = (filter) => filter.includes('online');
  if (filters.length === 0 || filters.some(isOnline)) vitest('online', env);
  if (!filters.some(isOnline)) vitest('loopback*', env, loopbackOnly());
} catch (error) {
  console.error(error.message);
  process.exit(1);
}
