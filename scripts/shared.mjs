// Uses nothing but Node, because it runs before the first install.
import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ROOT = fileURLToPath(new URL('..', import.meta.url));
export const CACHE = join(ROOT, 'node_modules', '.cache');
const MANIFEST = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));

/** `dependencies` are loaded from node_modules at run time. What we use of `devDependencies` is bundled. */
export const BUNDLE_OPTIONS = {
  absWorkingDir: ROOT,
  bundle: true,
  platform: 'node',
  format: 'esm',
  target: 'node20.19',
  mainFields: ['module', 'main'],
  loader: { '.wasm': 'binary' },
  external: Object.keys(MANIFEST.dependencies),
  // Bundled CommonJS packages call require() for Node's own modules.
  banner: {
    js: "import{createRequire as __createRequire}from'node:module';const require=(id)=>__createRequire(import.meta.url)(id);",
  },
  logLevel: 'warning',
};

/** Ends what hangs. It is well above the suite's time, so that a slow machine still gets its verdict. */
export const RUN_MS = 45 * 60_000;

/** Runs a command to its end, showing its output. Throws if it fails. */
export function run(command, args, options = {}) {
  // npm is a batch file on Windows.
  const shell = process.platform === 'win32' && command === 'npm';
  const { status, error } = spawnSync(command, args, {
    cwd: ROOT,
    stdio: 'inherit',
    timeout: RUN_MS,
    shell,
    ...options,
  });
  if (status !== 0) throw new Error(`${command} ${args.join(' ')} failed${error ? `: ${error.message}` : ''}`);
}

/** Installs what the lock file in `folder` pins, unless its node_modules already match it. */
export function installPackages(folder) {
  const stampFile = join(folder, 'node_modules', '.installed-lock');
  const stamp = createHash('sha256')
    .update(readFileSync(join(folder, 'package-lock.json')))
    .digest('hex');
  if (existsSync(stampFile) && readFileSync(stampFile, 'utf8') === stamp) return;
  // Not `npm ci`: that refuses a lock file which lacks another platform's optional package.
  run(
    'npm',
    ['install', '--no-save', '--loglevel=error', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund'],
    { cwd: folder },
  );
  writeFileSync(stampFile, stamp);
}

/** What to put before a command to give it a network with nothing but loopback. Empty where we may not. */
export function loopbackOnly() {
  const prefix = ['unshare', '-n', 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh'];
  return spawnSync(prefix[0], [...prefix.slice(1), 'true']).status === 0 ? prefix : [];
}
