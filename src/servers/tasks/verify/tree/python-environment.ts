// A copy's own view of Python. A script may start Python with none of our variables, and it must still import the copy's code.
import { copyFileSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { statOf } from '../../../../core/files.ts';
import { builtFile } from '../../../../core/installation.ts';
import { MB } from '../../../../core/limits.ts';
import { isInside, realPath } from '../../../../core/paths.ts';
import { link } from './dependencies.ts';
import { sitePackagesOf } from './installed-packages.ts';
import type { Place } from './repository.ts';

const HOOK = 'qualien-mcp.pth';

export const isVirtualEnvironment = (folder: string): boolean => statOf(join(folder, 'pyvenv.cfg')) !== undefined;

/** Holds a probe that needs no variable to know which version it serves. */
export const probeFolderOf = (copy: string): string => join(dirname(copy), '.qualien-python');

/** Each Python that the probe was loaded into adds a line to this file. */
export const pythonLogIn = (folder: string): string => join(folder, 'pythons');

export function writeProbe({ top, prefix, origin }: Place, copy: string): void {
  const folder = probeFolderOf(copy);
  const settings = { project: join(copy, prefix), copy, origins: origin ? [top, origin] : [top] };
  mkdirSync(folder, { recursive: true });
  copyFileSync(builtFile('python/sitecustomize.py'), join(folder, 'sitecustomize.py'));
  writeFileSync(join(folder, 'version.json'), JSON.stringify({ ...settings, log: pythonLogIn(folder) }));
}

/**
 * Makes the virtual environment `folder` anew in the copy, with a link for each package. Its commands start the copy's
 * Python, which loads the probe.
 */
export function shareEnvironment(place: Place, copy: string, folder: string): void {
  const [source, target] = [join(place.top, folder), join(copy, folder)];
  const sites = sitePackagesOf(source).map((site) => realPath(site));
  const root = realPath(source);
  function share(from: string, to: string): void {
    mkdirSync(to, { recursive: true });
    for (const entry of readdirSync(from, { withFileTypes: true })) {
      const [path, made] = [join(from, entry.name), join(to, entry.name)];
      const [stats, real] = [statOf(path), realPath(path)];
      if (!stats || statOf(made) || entry.name === HOOK) continue;
      const isCommand = relative(root, from) === 'bin';
      if (sites.some((site) => isInside(real, site))) {
        // `lib64` is a link to `lib`.
        if (entry.isSymbolicLink()) link(join(target, relative(root, real)), made, true);
        else share(path, made);
      } else if (path === join(root, 'bin')) share(path, made);
      else if (entry.isFile() && isCommand && stats.size < MB) {
        const bytes = readFileSync(path);
        writeFileSync(made, bytes.includes(0) ? bytes : String(bytes).replaceAll(source, target), { mode: stats.mode });
      } else if (entry.isFile() && from === root) copyFileSync(path, made);
      else link(real, made, stats.isDirectory());
    }
  }
  share(root, target);
  writeProbe(place, copy);
  for (const site of sites.filter((one) => isInside(root, one))) {
    const hook = `import sys; sys.path.insert(0, ${JSON.stringify(probeFolderOf(copy))})\n`;
    writeFileSync(join(target, relative(root, site), HOOK), hook);
  }
}
