import { join } from 'node:path';
import { fromNpm } from '../../scripts/installers.mjs';

/** The path of the `codex` command. */
export default () => join(fromNpm('codex'), '.bin', 'codex');
