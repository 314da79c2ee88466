import { existsSync } from 'node:fs';
import { fromDebian } from '../../scripts/installers.mjs';
import { importSource } from '../../scripts/source.mjs';

export default async () => fromDebian(['chromium'], (await importSource('src/browser/program.ts')).findBrowser);

/** Not the script on the path, which leaves the browser running when it is killed. */
const SHELL = '/usr/lib/chromium/chromium-headless-shell';

/** The same engine without windows, which takes half the CPU time. */
export const headlessShell = () => fromDebian(['chromium-headless-shell'], () => existsSync(SHELL) && SHELL);
