// Installs the packages if the lock file has changed, and builds.
import { installPackages, ROOT, run } from './shared.mjs';

installPackages(ROOT);
run(process.execPath, ['scripts/build.mjs']);
