// `npm test` runs every check. `npm test -- <filter>` runs only the test files that match.
import { spawnSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { ROOT, run } from './shared.mjs';

const filters = process.argv.slice(2);
const bin = (path) => join(ROOT, 'node_modules', path);

/** Each file in test/programs installs one outside program. A failure skips its suites for a user, and fails CI. */
async function installPrograms() {
  const folder = join(ROOT, 'test', 'programs');
  const programs = {};
  for (const file of readdirSync(folder).filter((name) => name.endsWith('.mjs'))) {
    const name = file.slice(0, -'.mjs'.length);
    try {
      programs[name] = await (await import(pathToFileURL(join(folder, file)))).default();
    } catch (error) {
      if (process.env.CI) throw error;
      console.warn(`\n${name} cannot be installed, so its suites are skipped: ${error.message}\n`);
    }
  }
  return programs;
}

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

/** Where we may, the tests get a network with nothing but loopback, so that no browser or server can phone home. */
function loopbackOnly() {
  const prefix = ['unshare', '-n', 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh'];
  return spawnSync(prefix[0], [...prefix.slice(1), 'true']).status === 0 ? prefix : [];
}

try {
  if (filters.length === 0) {
    run(process.execPath, [bin('@biomejs/biome/bin/biome'), 'check', '--error-on-warnings']);
    for (const project of ['.', 'src/servers/tv/page', 'src/console/web'])
      run(process.execPath, [bin('typescript/bin/tsc'), '-p', project]);
    run(process.execPath, ['scripts/generate.mjs', '--check']);
  }
  const env = { ...process.env, QUALIEN_TEST_PROGRAMS: JSON.stringify(await installPrograms()) };
  const isOnline = (filter) => filter.includes('online');
  if (filters.length === 0 || filters.some(isOnline)) vitest('online', env);
  if (!filters.some(isOnline)) vitest('loopback', env, loopbackOnly());
} catch (error) {
  console.error(error.message);
  process.exit(1);
}
