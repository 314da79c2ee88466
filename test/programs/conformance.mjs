import { join } from 'node:path';
import { fromCondaForge, fromNpm } from '../../scripts/installers.mjs';

/** The official suite, its next release for revision 2026-07-28, and the Node 22 that both need. */
export default () => {
  const modules = fromNpm('conformance');
  return {
    node: join(fromCondaForge('nodejs=22'), 'bin', 'node'),
    released: join(modules, '@modelcontextprotocol', 'conformance', 'dist', 'index.js'),
    next: join(modules, 'conformance-next', 'dist', 'index.js'),
  };
};
