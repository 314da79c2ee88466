import { join } from 'node:path';
import { fromCondaForge } from '../../scripts/installers.mjs';

/** PhantomJS has the engine of webOS 2. */
export default () => join(fromCondaForge('phantomjs=2.1.1'), 'bin', 'phantomjs');
