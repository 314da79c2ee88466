// Which installed packages are not what their package manager installed.
import { basename, join, parse, relative, sep } from 'node:path';
import { messageOf } from '../../../../core/errors.ts';
import { readJsonIfSound, statOf, writeFileAtomic } from '../../../../core/files.ts';
import { homeFolder } from '../../../../core/installation.ts';
import { log } from '../../../../core/log.ts';
import { groupBy } from '../../../../core/objects.ts';
import { digest, escapePattern } from '../../../../core/text.ts';
import { textOfScripts } from './install-scripts.ts';
import { type EditedPackage, inSlices, installedAt, type SeenPackage } from './installed-packages.ts';
import { type Differs, originalsIn } from './originals.ts';
import type { Place } from './repository.ts';

/** How long an install may go on writing after a package's manifest, or its own record, is in place. */
const INSTALL_MS = 2 * 60_000;
const NO_CODE = /\.(json|pth|d\.[cm]?ts)$/;

/** The package that a file belongs to, which may lie in another's `node_modules`. */
const folderOf = (file: string): string => /^.*[\\/]node_modules[\\/](@[^\\/]+[\\/])?[^\\/]+/.exec(file)?.[0] ?? '';
const mentions = (text: string, word: string): boolean =>
  new RegExp(`['"\`/ ]${escapePattern(word)}(['"\`/ .]|$)`, 'm').test(text);

/** The files of one package in `node_modules` that neither its installer nor an install script accounts for. */
function editsIn(
  place: Place,
  folder: string,
  files: SeenPackage['files'],
  since: number,
  differs?: Differs,
): string[] {
  const unpackedAt = statOf(join(folder, 'package.json'))?.ctimeMs ?? Infinity;
  // A package whose manifest is as new was copied or installed whole.
  const isWhole = (statOf(join(folder, 'package.json'))?.mtimeMs ?? Infinity) > since;
  const isLate = (file: string, writtenAt: number): boolean =>
    !NO_CODE.test(file) && !isWhole && writtenAt > Math.min(since, unpackedAt + INSTALL_MS);
  const changed = files.filter(({ file, writtenAt }) => differs?.(file) ?? isLate(file, writtenAt));
  if (changed.length === 0) return [];

  // A package's scripts run before the install is recorded, and the project's after that.
  const own = textOfScripts(folder, ['install']);
  const projects = [...new Set([place.top, place.project])].map((one) => textOfScripts(one, ['install', 'prepare']));
  const name = folder.replace(/^.*[\\/]node_modules[\\/]/, '').replace(sep, '/');
  const isPatched = projects.some((text) => mentions(text, name));
  // A script that names some of the package's files accounts for no others.
  const isNamed = (file: string): boolean => projects.some((text) => mentions(text, parse(file).base));
  const namesFiles = files.some(({ file }) => !NO_CODE.test(file) && isNamed(file));
  return changed
    .filter(({ file, writtenAt }) => !isPatched || (namesFiles && !isNamed(file)) || writtenAt > since + INSTALL_MS)
    .filter(({ file, writtenAt }) => writtenAt > since || !mentions(own, parse(file).base))
    .map(({ file }) => file);
}

/** Packages that were found unedited are kept by their stamps, so each is read once. */
export async function editedSinceInstall(place: Place, packages: SeenPackage[]): Promise<EditedPackage[]> {
  const edited: EditedPackage[] = [];
  for (const [root, all] of groupBy(packages, (one) => one.root)) {
    const record = join(homeFolder(), 'cache', 'packages', `${digest(root, 32)}.json`);
    const kept = readJsonIfSound(record);
    const known = new Set(Array.isArray(kept) ? kept : []);
    const unknown = all.filter(({ stamp }) => !known.has(stamp));
    if (unknown.length === 0) continue;
    const [originalOf, since] = [originalsIn(root), installedAt(place, root) || Infinity];
    const sound = all.filter(({ stamp }) => known.has(stamp));
    for await (const one of inSlices(unknown)) {
      const edits: string[] = [];
      const isNode = basename(root) === 'node_modules';
      // A linked package is someone's own checkout, and has no such folder.
      for (const [folder, files] of groupBy(one.files, ({ file }) => (isNode ? folderOf(file) : root))) {
        const differs = folder ? await originalOf(folder) : undefined;
        if (!isNode) edits.push(...files.map(({ file }) => file).filter((file) => differs?.(file)));
        else if (folder) edits.push(...editsIn(place, folder, files, since, differs));
      }
      if (edits.length === 0) sound.push(one);
      for (const file of edits)
        edited.push({ name: one.name, file: join(one.name, relative(one.path, file)).replaceAll(sep, '/') });
    }
    try {
      writeFileAtomic(record, JSON.stringify(sound.map(({ stamp }) => stamp)));
    } catch (error) {
      log.warn(`What is known of the installed packages could not be kept in ${record}: ${messageOf(error)}`);
    }
  }
  return edited;
}
