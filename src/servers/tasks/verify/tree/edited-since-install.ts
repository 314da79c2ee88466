// A commit does not say what its packages held. What was written in them after they were installed is seen all the same.
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { basename, join, relative, sep } from 'node:path';
import { readJsonIfSound, statOf } from '../../../../core/files.ts';
import { asObject } from '../../../../core/objects.ts';
import { type EditedPackage, installedAt, type LateFile, recordsIn } from './installed-packages.ts';
import type { Place } from './repository.ts';

/** How long after the packages are in place the project's own install script may still be patching them. */
const INSTALL_SCRIPT_MS = 2 * 60_000;

const scriptsIn = (folder: string): string[] =>
  Object.keys(asObject(asObject(readJsonIfSound(join(folder, 'package.json'))).scripts));

/** A wheel lists each of its files with a digest. */
function differsFromWheel({ file, owner: { root } }: LateFile): boolean {
  const start = `${relative(root, file).replaceAll(sep, '/')},sha256=`;
  const listed = recordsIn(root)
    .filter((record) => basename(record) === 'RECORD' && statOf(record))
    .flatMap((record) => readFileSync(record, 'utf8').split('\n'))
    .filter((line) => line.startsWith(start));
  const digest = createHash('sha256').update(readFileSync(file)).digest('base64url');
  return listed.length > 0 && !listed.some((line) => line.startsWith(start + digest));
}

function wasEdited(place: Place, late: LateFile): boolean {
  const { owner, writtenAt } = late;
  if (basename(owner.root) !== 'node_modules') return differsFromWheel(late);
  // A linked package is someone's own checkout.
  if (!owner.path.split(sep).includes('node_modules')) return false;
  const since = installedAt(place, owner.root);
  // A package whose manifest is as new was copied or installed whole. One with an install script writes its own files.
  const isWhole = (statOf(join(owner.path, 'package.json'))?.mtimeMs ?? Infinity) > since;
  if (isWhole || scriptsIn(owner.path).some((name) => /^(pre|post)?install$/.test(name))) return false;
  const mayPatch = [place.top, place.project].flatMap(scriptsIn).some((name) => /^(postinstall|prepare)$/.test(name));
  return !mayPatch || writtenAt > since + INSTALL_SCRIPT_MS;
}

/** Call once the checks have ended: a file that they wrote again is generated, and no edit. */
export function editedSinceInstall(place: Place, late: LateFile[], checksBegan: number): EditedPackage[] {
  const edited = new Map<string, string>();
  for (const one of late) {
    const { name, path } = one.owner;
    if (edited.has(name) || (statOf(one.file)?.mtimeMs ?? Infinity) >= checksBegan || !wasEdited(place, one)) continue;
    edited.set(name, join(name, relative(path, one.file)).replaceAll(sep, '/'));
  }
  return [...edited].map(([name, file]) => ({ name, file }));
}
