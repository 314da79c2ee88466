// Each file in test/programs installs one outside program. Each runs in a thread, so that apt, micromamba and npm work
// side by side.
import { once } from 'node:events';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';
import { SHARED_FLAGS } from './installers.mjs';
import { ROOT } from './shared.mjs';

const FOLDER = join(ROOT, 'test', 'programs');

/** What each installer returned, by name. A failure skips its suites for a user, and fails CI. */
export async function installPrograms() {
  const install = async (name) => {
    try {
      const thread = new Worker(new URL(import.meta.url), { workerData: { name, flags: SHARED_FLAGS } });
      return [[name, ...(await once(thread, 'message'))]];
    } catch (error) {
      if (process.env.CI) throw error;
      console.warn(`\n${name} cannot be installed, so its suites are skipped: ${error.message}\n`);
      return [];
    }
  };
  const names = readdirSync(FOLDER).flatMap((file) => /^(.*)\.mjs$/.exec(file)?.[1] ?? []);
  return Object.fromEntries((await Promise.all(names.map(install))).flat());
}

if (!isMainThread) {
  const installer = await import(pathToFileURL(join(FOLDER, `${workerData.name}.mjs`)));
  parentPort.postMessage(await installer.default());
}
