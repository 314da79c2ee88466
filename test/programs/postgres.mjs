import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fromDebian, onPath } from '../../scripts/installers.mjs';

const DEBIAN = '/usr/lib/postgresql';

function findInitdb() {
  const versions = existsSync(DEBIAN) ? readdirSync(DEBIAN).sort((a, b) => b - a) : [];
  return versions.map((version) => join(DEBIAN, version, 'bin', 'initdb')).find(existsSync) ?? onPath('initdb');
}

/** The folder of `initdb` and `postgres`. */
export default () => dirname(realpathSync(fromDebian(['postgresql'], findInitdb)));
