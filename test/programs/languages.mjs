import { fromDebian, onPath } from '../../scripts/installers.mjs';

/** Languages whose tests the verifier reads with no runner: each command, and its Debian packages. */
const PACKAGES = {
  cc: ['gcc', 'libc6-dev'],
  lua: ['lua5.4'],
  make: ['make'],
  perl: ['perl'],
  php: ['php-cli'],
  ruby: ['ruby'],
  tclsh: ['tcl'],
};

const missing = () => Object.entries(PACKAGES).flatMap(([command, packages]) => (onPath(command) ? [] : packages));

// Only what is missing, since apt would upgrade the rest.
export default () => fromDebian(missing(), () => missing().length === 0);
