import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { fromCondaForge, fromDebian, onPath } from '../../scripts/installers.mjs';
import installChromium from './chromium.mjs';

/** Qt 5.9 has the engine of Tizen 4. It needs an X server, Mesa, and the system libraries that Chromium brings. */
export default async () => {
  const qt = fromCondaForge('qt=5.9.7');
  await installChromium();
  const hasAll = () =>
    existsSync('/usr/share/doc/libgl1-mesa-dri') && existsSync('/usr/share/doc/libegl1') && onPath('Xvfb');
  fromDebian(['xvfb', 'libgl1', 'libegl1', 'libgl1-mesa-dri'], hasAll);
  return join(qt, 'bin', 'qmlscene');
};
