import { fromDebian, onPath } from '../../scripts/installers.mjs';

export default () => fromDebian(['xdotool'], () => onPath('xdotool'));
