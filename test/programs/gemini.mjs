import { join } from 'node:path';
import { fromNpm } from '../../scripts/installers.mjs';

export default () => join(fromNpm('gemini'), '.bin', 'gemini');
