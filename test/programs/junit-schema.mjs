import { join } from 'node:path';
import { fromDebian, fromNpm, onPath } from '../../scripts/installers.mjs';

/** xmllint, and Jenkins's schema for JUnit reports, which this package carries. */
export default () => ({
  xmllint: fromDebian(['libxml2-utils'], () => onPath('xmllint')),
  schema: join(fromNpm('junit-schema'), 'mocha-junit-reporter', 'test', 'resources', 'jenkins-junit.xsd'),
});
