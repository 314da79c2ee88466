// Ways to get the outside programs that the tests, the demo and the benchmarks run against.
import { copyFileSync, existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';
import { workerData } from 'node:worker_threads';
import { installPackages, ROOT, run } from './shared.mjs';

/** Outside the checkout, so that a fresh clone need not fetch everything again. */
export const STORE = process.env.QUALIEN_TEST_STORE || join(homedir(), '.cache', 'qualien-mcp-tests');

export function onPath(...names) {
  const folders = [...(process.env.PATH ?? '').split(delimiter), '/usr/sbin'];
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find((path) => existsSync(path));
}

const FLAG = { apt: 0, micromamba: 1, npm: 2, aptUpdated: 3 };
/** Shared by the threads that install. */
export const SHARED_FLAGS = workerData?.flags ?? new Int32Array(new SharedArrayBuffer(4 * Object.keys(FLAG).length));

/** Runs `work` while no other thread uses this installer. Each command in it has a deadline, and so the wait has. */
function alone(installer, work) {
  while (Atomics.exchange(SHARED_FLAGS, FLAG[installer], 1) === 1) Atomics.wait(SHARED_FLAGS, FLAG[installer], 1);
  try {
    work();
  } finally {
    Atomics.store(SHARED_FLAGS, FLAG[installer], 0);
    Atomics.notify(SHARED_FLAGS, FLAG[installer]);
  }
}

/** Returns what `find` gives, after installing Debian packages if it gives nothing. */
export function fromDebian(packages, find) {
  const found = find();
  if (found) return found;
  if (process.getuid?.() !== 0 || !onPath('apt-get'))
    throw new Error(`install ${packages.join(' and ')}, then run this again`);
  const apt = (...args) =>
    run('apt-get', ['-qq', '-o', 'DPkg::Lock::Timeout=300', ...args], {
      env: { ...process.env, DEBIAN_FRONTEND: 'noninteractive' },
    });
  alone('apt', () => {
    if (find()) return;
    if (Atomics.exchange(SHARED_FLAGS, FLAG.aptUpdated, 1) === 0) apt('update');
    apt('install', '-y', '--no-install-recommends', ...packages);
  });
  const installed = find();
  if (!installed) throw new Error(`${packages.join(' and ')} installed, but the program is still missing`);
  return installed;
}

/** Returns the folder of an environment with these pinned conda-forge packages. */
export function fromCondaForge(...packages) {
  const folder = join(STORE, packages.join('+').replace(/[^\w.+-]/g, '-'));
  const done = join(folder, '.installed');
  if (existsSync(done)) return folder;
  if (!onPath('micromamba')) throw new Error(`install micromamba, which fetches ${packages.join(' and ')}`);
  const args = ['create', '-q', '-y', '-p', folder, '--override-channels', '-c', 'conda-forge', ...packages];
  alone('micromamba', () => run('micromamba', args));
  writeFileSync(done, '');
  return folder;
}

/** Installs the packages that the folder `name` in `parent` pins, and returns their node_modules. */
export function fromNpm(name, parent = join(ROOT, 'test', 'programs')) {
  const folder = join(STORE, name);
  mkdirSync(folder, { recursive: true });
  for (const file of ['package.json', 'package-lock.json']) {
    copyFileSync(join(parent, name, file), join(folder, file));
  }
  alone('npm', () => installPackages(folder));
  return join(folder, 'node_modules');
}
