import { existsSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fromCondaForge, onPath, STORE } from '../../scripts/installers.mjs';
import { run } from '../../scripts/shared.mjs';

/** Compiling the standard library takes longer than all the tests that use Go, so it is done here, once. */
export const GO_CACHE = join(STORE, 'go-cache');

export default () => {
  const go = onPath('go') ?? join(fromCondaForge('go-nocgo=1.26'), 'bin', 'go');
  const done = join(GO_CACHE, '.warm');
  if (existsSync(done)) return go;
  const options = { env: { ...process.env, GOCACHE: GO_CACHE }, stdio: 'ignore' };
  run(go, ['vet', 'container/ring'], options);
  run(go, ['test', 'container/ring'], options);
  writeFileSync(done, '');
  return go;
};
