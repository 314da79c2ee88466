import { spawnSync } from 'node:child_process';
import { fromDebian } from '../../scripts/installers.mjs';

/** The interpreter itself, since a version manager's shim needs the user's own home. */
function pythonWithPytest() {
  const ask = (python) => spawnSync(python, ['-c', 'import pytest, sys; print(sys.executable)'], { encoding: 'utf8' });
  return ['python3', '/usr/bin/python3'].map((python) => ask(python).stdout?.trim()).find(Boolean);
}

export default () => fromDebian(['python3-pytest'], pythonWithPytest);
