import { fromDebian, onPath } from '../../scripts/installers.mjs';
import { importSource } from '../../scripts/source.mjs';

export default async () => fromDebian(['chromium'], (await importSource('src/browser/program.ts')).findBrowser);

/** The same engine without windows, which takes half the CPU time. */
export const headlessShell = () => fromDebian(['chromium-headless-shell'], () => onPath('chromium-headless-shell'));
