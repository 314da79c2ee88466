import { fromNpm } from '../../scripts/installers.mjs';

/** Jest, Mocha and Vitest, for the projects that the verifier is tried on. */
export default () => fromNpm('js-runners');
