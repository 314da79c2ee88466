import { lstatSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { statOf } from '../core/files.ts';
import { homeFolder, isTooWideForProject } from '../core/installation.ts';
import { expandTilde, foldersUpFrom, repositoryRoot } from '../core/paths.ts';

export const PROJECT_FILE = 'qualien-mcp.config.json';
export const OVERLAY_FILE = 'qualien-mcp.config.local.json';

export interface Locations {
  project: string;
  userFile: string | undefined;
  /** The project's file, then its overlay; those that exist. */
  projectFiles: string[];
  /** Whether the user named the file. */
  isExplicit: boolean;
  /** Every file that is read, or would be if it appeared. */
  candidates: string[];
  /** Paths whose creation would end the search below the project's file. */
  searchStops: string[];
}

/** A broken link or a folder counts, so that it is reported and not passed over. */
function isPresent(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false }) !== undefined;
  } catch {
    return false;
  }
}

/** Up to the repository's root. Outside a repository, up to but not into a folder that is not this project's own. */
function searchedFolders(cwd: string): string[] {
  const folders = foldersUpFrom(cwd);
  const root = repositoryRoot(cwd);
  if (root) return folders.slice(0, folders.indexOf(root) + 1);
  const isShared = (folder: string): boolean =>
    process.platform !== 'win32' && ((statOf(folder)?.mode ?? 0) & 0o002) !== 0;
  const end = folders.findIndex((folder, index) => index > 0 && (isTooWideForProject(folder) || isShared(folder)));
  return end === -1 ? folders : folders.slice(0, end);
}

export function locate(cwd: string, explicitFile: string | undefined): Locations {
  const userPath = join(homeFolder(), 'config.json');
  const userFile = isPresent(userPath) ? userPath : undefined;

  if (explicitFile !== undefined) {
    const file = resolve(cwd, expandTilde(explicitFile));
    const overlay = join(dirname(file), OVERLAY_FILE);
    // Desktop assistants start us in / or the home folder. The named file then says where the project is.
    const project = isTooWideForProject(cwd) && dirname(file) !== homeFolder() ? dirname(file) : cwd;
    const projectFiles = overlay !== file && isPresent(overlay) ? [file, overlay] : [file];
    return {
      project,
      userFile,
      projectFiles,
      isExplicit: true,
      candidates: [userPath, file, overlay],
      searchStops: [],
    };
  }

  const folders = searchedFolders(cwd);
  const pairIn = (folder: string): string[] => [join(folder, PROJECT_FILE), join(folder, OVERLAY_FILE)];
  const holding = (name: string): string | undefined => folders.find((folder) => isPresent(join(folder, name)));
  const project = holding(PROJECT_FILE) ?? holding(OVERLAY_FILE) ?? cwd;
  return {
    project,
    userFile,
    projectFiles: pairIn(project).filter(isPresent),
    isExplicit: false,
    candidates: [userPath, ...folders.flatMap(pairIn)],
    searchStops: folders.slice(0, folders.indexOf(project)).map((folder) => join(folder, '.git')),
  };
}
