import { dirname, join } from 'node:path';
import { readJsonIfSound, statOf } from '../core/files.ts';
import { homeFolder, PACKAGE_ROOT } from '../core/installation.ts';
import { asObject } from '../core/objects.ts';
import { foldersUpFrom } from '../core/paths.ts';
import { findProgram } from '../core/processes/environment.ts';
import type { CatalogEntry } from './catalog-entry.ts';

type Package = NonNullable<CatalogEntry['package']>;

export interface PackageCommand {
  command: string;
  args: string[];
  downloads: boolean;
}

/** The script of the pinned version, in a `node_modules` at or above `from`. */
function installedScript({ name, version, bin }: Package, from: string): string | undefined {
  for (const above of foldersUpFrom(from)) {
    const folder = join(above, 'node_modules', name);
    if (!statOf(folder)) continue;
    const manifest = asObject(readJsonIfSound(join(folder, 'package.json')));
    const script = typeof manifest.bin === 'string' ? manifest.bin : asObject(manifest.bin)[bin];
    if (manifest.version === version && typeof script === 'string') return join(folder, script);
  }
  return undefined;
}

/** npx has a folder of its own as its project, so that a cloned `.npmrc` or `node_modules` cannot steer it. */
export function npxFolder(): string {
  return join(homeFolder(), 'npx');
}

/** Runs a pinned package from our own `node_modules`, else from those of `project` if given, else through npx. */
export function packageCommand(pinned: Package, project: string | undefined): PackageCommand {
  const script = installedScript(pinned, PACKAGE_ROOT) ?? (project && installedScript(pinned, project));
  if (script) return { command: process.execPath, args: [script], downloads: false };
  const npx = findProgram(join(dirname(process.execPath), 'npx')) ?? 'npx';
  const options = [
    '--yes',
    '--prefer-offline',
    `--prefix=${npxFolder()}`,
    `--package=${pinned.name}@${pinned.version}`,
  ];
  return { command: npx, args: [...options, '--', pinned.bin], downloads: true };
}
