import { fromDebian, onPath } from '../../scripts/installers.mjs';

export default () => fromDebian(['curl'], () => onPath('curl'));
