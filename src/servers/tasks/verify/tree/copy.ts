// A runnable copy of a snapshot, away from the user's files.
import { constants, cpSync, existsSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { cp, lstat, mkdir, mkdtemp, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { basename, dirname, join, relative } from 'node:path';
import { codeOf, messageOf, UserError } from '../../../../core/errors.ts';
import { statOf } from '../../../../core/files.ts';
import { homeFolder } from '../../../../core/installation.ts';
import { MB } from '../../../../core/limits.ts';
import { foldersUpFrom, isInside, realPath } from '../../../../core/paths.ts';
import { copyPackages, dependencyFolders, holdsDependencies, link, shareDependencies } from './dependencies.ts';
import { isVirtualEnvironment, shareEnvironment } from './python-environment.ts';
import type { Place } from './repository.ts';
import { indexOfCopy, type Snapshots } from './snapshots.ts';
import { bringSubmodules } from './submodules.ts';

/** Build caches would make the copy run what was compiled from other sources. */
export const CACHE =
  /^(target|__pycache__|\.\w+_cache|\.cache|\.gradle|\.next|\.turbo|\.nx|\.wireit|\.tap|\.nyc_output|coverage)$|\.(pyc|tsbuildinfo)$/;
const COMPILED = /\.([cm]?js|d\.[cm]?ts|map)$/;
const MOST_COPIED = 500 * MB;
const MOST_NEIGHBOURS = 200;

export interface CopyPlan {
  tree: string;
  restored?: { from: string; paths: string[] };
  /** The ignored files and folders to bring along. */
  ignored: readonly string[];
  /** When the checks began on the work, in ms since 1970. What they compiled from it stays behind. */
  compiledSince?: number | undefined;
  /** Files to leave out. */
  omitted?: readonly string[] | undefined;
  /** Files of which only a part goes back, by path. */
  written?: ReadonlyMap<string, string> | undefined;
}

export async function withScratchFolder<Value>(work: (folder: string) => Promise<Value>): Promise<Value> {
  const folder = await realpath(await mkdtemp(join(tmpdir(), 'qualien-verify-')));
  try {
    return await work(folder);
  } catch (error) {
    // A failed write does not say where.
    const isFull = codeOf(error) === 'ENOSPC';
    throw isFull
      ? new UserError(`The disk that holds ${tmpdir()} is full. Free some space, or set TMPDIR to another folder.`)
      : error;
  } finally {
    await rm(folder, { recursive: true, force: true, maxRetries: 3 }).catch(() => {});
  }
}

/** Dependencies are shared. Anything else may be written by a check, so it is copied. Returns what was left out, and why. */
export async function bringIgnored(
  place: Place,
  copy: string,
  { ignored, compiledSince = Infinity }: Pick<CopyPlan, 'ignored' | 'compiledSince'>,
  { ownsPackages = false } = {},
): Promise<string[]> {
  const { top } = place;
  const home = realPath(homeFolder());
  const share = (folder: string): void =>
    isVirtualEnvironment(join(top, folder))
      ? shareEnvironment(place, copy, folder)
      : shareDependencies(top, copy, folder);
  const leftOut: string[] = [];
  let copied = 0;
  async function filter(source: string): Promise<boolean> {
    if (CACHE.test(basename(source)) || (isInside(home, source) && !isInside(home, top))) return false;
    const stats = await lstat(source);
    if (stats.isDirectory() && holdsDependencies(source)) {
      share(relative(top, source));
      return false;
    }
    // Another checkout, such as an assistant's worktree, is no part of this one.
    if (stats.isDirectory() && statOf(join(source, '.git'))?.isFile()) return false;
    if (stats.isSocket() || stats.isFIFO() || (stats.mtimeMs >= compiledSince && COMPILED.test(source))) return false;
    const fits = copied + stats.size <= MOST_COPIED;
    if (fits) copied += stats.size;
    else leftOut.push(`${relative(top, source)} (past 500 MB of ignored files)`);
    return fits;
  }
  const shared = dependencyFolders(top, ignored);
  for (const folder of shared) {
    if (ownsPackages && basename(folder) === 'node_modules') await copyPackages(top, copy, folder);
    else share(folder);
  }
  // Git also lists a folder that merely holds nothing but ignored entries.
  const parents = new Set(ignored.map((entry) => `${dirname(entry)}/`));
  const isShared = (entry: string): boolean => shared.some((folder) => `${entry}/`.startsWith(`${folder}/`));
  for (const entry of ignored.filter((one) => !parents.has(one) && !isShared(one))) {
    // With new times, make would take old output for that of the copy's sources.
    const options = { recursive: true, force: false, verbatimSymlinks: true, preserveTimestamps: true, filter };
    const path = entry.replace(/\/$/, '');
    await cp(join(top, path), join(copy, path), { ...options, mode: constants.COPYFILE_FICLONE }).catch((error) => {
      if (codeOf(error) === 'ENOSPC') throw error;
      if (codeOf(error) !== 'ENOENT') leftOut.push(`${entry} (${messageOf(error)})`);
    });
  }
  return leftOut;
}

/** Paths such as `../shared`, and packages installed further up, must still resolve. */
function linkSurroundings(top: string, copy: string): void {
  const packages = foldersUpFrom(dirname(top))
    .map((folder) => join(folder, 'node_modules'))
    .find(statOf);
  if (packages) link(packages, join(dirname(dirname(copy)), 'node_modules'));
  const neighbours = readdirSync(dirname(top)).filter((name) => name !== basename(top) && name !== '.git');
  for (const name of neighbours.length <= MOST_NEIGHBOURS ? neighbours : []) {
    link(join(dirname(top), name), join(dirname(copy), name));
  }
}

/** For tests and tools that ask git. It has the user's history and refs, and nothing done to it reaches theirs. */
function addRepository({ place: { repository }, folder }: Snapshots, gitFolder: string, index: string): void {
  if (!repository || !statOf(repository.gitFolder)) return;
  mkdirSync(join(gitFolder, 'objects', 'info'), { recursive: true });
  writeFileSync(join(gitFolder, 'objects', 'info', 'alternates'), `${join(folder, 'objects')}\n`);
  const parts = [
    ...['refs', 'packed-refs', 'shallow'].map((name) => join(repository.commonFolder, name)),
    ...['config', 'theirs', 'info'].map((name) => join(folder, name)),
    join(repository.gitFolder, 'HEAD'),
    index,
  ];
  for (const part of parts.filter(existsSync)) cpSync(part, join(gitFolder, basename(part)), { recursive: true });
}

/** `work` gets the copy's top folder, which is removed afterwards, and what could not be brought along. */
export function withCopy<Value>(
  snapshots: Snapshots,
  plan: CopyPlan,
  work: (top: string, leftOut: string[]) => Promise<Value>,
): Promise<Value> {
  const { top, prefix } = snapshots.place;
  return withScratchFolder(async (scratch) => {
    const copy = join(scratch, 'copy', basename(top));
    const index = indexOfCopy(copy);
    await mkdir(copy, { recursive: true });
    await snapshots.checkOut(plan.tree, copy, index, plan.restored);
    await mkdir(join(copy, prefix), { recursive: true });
    for (const [path, content] of plan.written ?? []) {
      const mode = statOf(join(copy, path))?.mode;
      // It may be a link to a file outside the copy.
      await rm(join(copy, path), { force: true });
      await mkdir(dirname(join(copy, path)), { recursive: true });
      writeFileSync(join(copy, path), content, { mode });
    }
    await bringSubmodules(snapshots, copy, plan.tree, plan.restored);
    addRepository(snapshots, join(copy, '.git'), index);
    const leftOut = await bringIgnored(snapshots.place, copy, plan);
    try {
      linkSurroundings(top, copy);
    } catch (error) {
      leftOut.push(`the folders beside the project (${messageOf(error)})`);
    }
    for (const path of plan.omitted ?? []) await rm(join(copy, path), { force: true });
    return work(copy, leftOut);
  });
}
