import { fromNpm } from '../../scripts/installers.mjs';

export default () => fromNpm('component-library');
