import { readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { isSameFile, statOf } from './files.ts';
import { expandTilde, foldersUpFrom } from './paths.ts';
import { shellWord } from './text.ts';

const here = dirname(fileURLToPath(import.meta.url));

/** The installed package's folder, whether this code runs from the bundle or from source. */
export const PACKAGE_ROOT: string = foldersUpFrom(here).find((folder) => statOf(join(folder, 'package.json'))) ?? here;

export const PRODUCT: { name: string; version: string } = {
  name: 'qualien-mcp',
  version: JSON.parse(readFileSync(join(PACKAGE_ROOT, 'package.json'), 'utf8')).version,
};

/** A file of the bundle, such as a script that runs in a process of its own. */
export function builtFile(name: string): string {
  return join(PACKAGE_ROOT, 'dist', name);
}

/** A command for the user to paste. It names this very installation, which may not be on PATH. */
export function ownCommand(...args: string[]): string {
  return ['node', builtFile('cli.js'), ...args].map(shellWord).join(' ');
}

/** Where all state lives. */
export function homeFolder(): string {
  return resolve(expandTilde(process.env.QUALIEN_MCP_HOME || '~/.qualien-mcp'));
}

/** The one part of the home folder that tools may write to. */
export function artifactsFolder(): string {
  return join(homeFolder(), 'artifacts');
}

/** Folders that hold far more than a project. */
export function isTooWideForProject(folder: string): boolean {
  return dirname(folder) === folder || isSameFile(folder, homedir());
}
