import { spawnSync } from 'node:child_process';
import { fromDebian, onPath } from '../../scripts/installers.mjs';

/** The toolchain's own program, since rustup's proxy needs the user's own home. */
const find = () => spawnSync('rustup', ['which', 'cargo'], { encoding: 'utf8' }).stdout?.trim() || onPath('cargo');

export default () => fromDebian(['cargo'], find);
