import { spawnSync } from 'node:child_process';
import { fromDebian, onPath } from '../../scripts/installers.mjs';

/** With `unshare`, it gives a program a network that has nothing but loopback. */
export default () => {
  const ip = fromDebian(['iproute2'], () => onPath('ip'));
  if (spawnSync('unshare', ['-rn', 'true']).status !== 0) throw new Error('this system does not allow "unshare -rn"');
  return ip;
};
