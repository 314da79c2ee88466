import { fromNpm } from '../../scripts/installers.mjs';

/** AVA, tap, tape, uvu and an old Mocha, with pnpm and Yarn, for the projects that the verifier is tried on. */
export default () => fromNpm('other-runners');
