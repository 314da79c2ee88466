// `npm test` runs every check. `npm test -- <filter>` runs only the test files that match, and `--quick` those below.
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { headlessShell } from '../test/programs/chromium.mjs';
import { installProgram, installPrograms } from './install-programs.mjs';
import { loopbackOnly, ROOT, RUN_MS, run } from './shared.mjs';

/** They need only Node and a browser, and lean on nothing that only Linux has. */
const QUICK = [
  'catalog/jira',
  'compare/differ',
  'composites/issue-text',
  'core/parsers',
  'db/guard',
  'first-use',
  'gateway/deferred',
  'gateway/names',
  'gateway/own-tools',
  'gateway/passthrough',
  'guards/effects',
  'openapi/specs',
  'results/junit',
  'secrets/redactor',
].map((name) => `test/${name}.test.ts`);

const isQuick = process.argv.includes('--quick');
const filters = isQuick ? QUICK : process.argv.slice(2);
const bin = (path) => join(ROOT, 'node_modules', path);

/** With `isHeld`, what it prints is returned, so that two runs at once do not mix their lines. */
async function vitest(project, env, { prefix = [], isHeld = false }) {
  const [command, ...args] = [...prefix, process.execPath, bin('vitest/vitest.mjs'), 'run', '--project', project];
  const stdio = isHeld ? ['ignore', 'pipe', 'pipe'] : 'inherit';
  const child = spawn(command, [...args, ...filters], {
    cwd: ROOT,
    env,
    stdio,
    timeout: RUN_MS,
    killSignal: 'SIGKILL',
  });
  const printed = [];
  for (const stream of [child.stdout, child.stderr]) stream?.on('data', (chunk) => printed.push(chunk));
  const [code] = await once(child, 'close');
  return { project, hasPassed: code === 0, output: Buffer.concat(printed) };
}

/**
 * A process table of their own, with a shell that reaps orphans. The program reads that table whenever it ends a child,
 * and in a container with no init it would fill up with dead browsers. Empty where we may not.
 */
function ownProcesses() {
  const prefix = ['unshare', '--pid', '--mount-proc', '--kill-child', 'sh', '-c', '"$@"; exit $?', 'sh'];
  return spawnSync(prefix[0], [...prefix.slice(1), 'true']).status === 0 ? prefix : [];
}

/** `chromium` becomes the cheapest build that can be had. The one that users have stays as `desktop-chromium`. */
function withHeadlessShell(installed) {
  const programs = { ...installed, 'desktop-chromium': installed.chromium };
  if (!installed.chromium || process.env.QUALIEN_MCP_BROWSER) return programs;
  try {
    return { ...programs, chromium: headlessShell() };
  } catch (error) {
    if (process.env.CI) throw error;
    console.warn(`The tests use ${installed.chromium}. For a faster run, ${error.message}.`);
    return programs;
  }
}

try {
  const installing = isQuick ? installProgram('chromium').then((chromium) => ({ chromium })) : installPrograms(filters);
  if (filters.length === 0) {
    run(process.execPath, [bin('@biomejs/biome/bin/biome'), 'check', '--error-on-warnings']);
    for (const project of ['.', 'src/servers/tv/page', 'src/console/web'])
      run(process.execPath, [bin('typescript/bin/tsc'), '-p', project]);
    run(process.execPath, ['scripts/generate.mjs', '--check']);
  }
  const env = { ...process.env, QUALIEN_TEST_PROGRAMS: JSON.stringify(withHeadlessShell(await installing)) };
  const isOnline = filters.some((filter) => filter.includes('online'));
  // Node takes longer to read these certificates than to start, and on loopback nothing needs them.
  const offline = { ...env, NODE_EXTRA_CA_CERTS: undefined };
  const runs = await Promise.all([
    ...(isOnline ? [] : [vitest('loopback*', offline, { prefix: [...loopbackOnly(), ...ownProcesses()] })]),
    ...(isOnline || filters.length === 0 ? [vitest('online', env, { isHeld: !isOnline })] : []),
  ]);
  for (const { output } of runs) process.stdout.write(output);
  for (const { project } of runs.filter(({ hasPassed }) => !hasPassed)) {
    console.error(`The ${project} tests failed.`);
    process.exitCode = 1;
  }
} catch (error) {
  console.error(error.message);
  process.exit(1);
}
