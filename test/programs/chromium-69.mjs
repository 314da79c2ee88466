import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fromCondaForge, fromDebian } from '../../scripts/installers.mjs';
import installChromium from './chromium.mjs';

/** Qt 5.12 has the engine of Tizen 5.5. It needs the system libraries that Chromium brings, and a few more. */
export default async () => {
  const qt = fromCondaForge('qt=5.12.9');
  await installChromium();
  const packages = ['libpci3', 'libgl1', 'libegl1'];
  fromDebian(packages, () => packages.every((name) => existsSync(`/usr/share/doc/${name}`)));
  return join(qt, 'bin', 'qmlscene');
};
