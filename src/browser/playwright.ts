// Import this lazily, in place of playwright-core: Node scans a CommonJS package that is imported for its exports, which
// makes loading this one half as slow again.
import { createRequire } from 'node:module';

export const playwright: typeof import('playwright-core') = createRequire(import.meta.url)('playwright-core');
