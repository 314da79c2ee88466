import { homedir, tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { UserError } from '../../core/errors.ts';
import { statOf } from '../../core/files.ts';
import { homeFolder, isTooWideForProject } from '../../core/installation.ts';
import { isInside, realPath } from '../../core/paths.ts';
import { quote } from '../../core/text.ts';

/** Nothing in or under these is a project. */
const SYSTEM_TREES = ['/bin', '/boot', '/dev', '/etc', '/lib', '/lib64', '/proc', '/sbin', '/sys', '/System'];
const SYSTEM_PARTS = ['bin', 'sbin', 'lib', 'share', 'include'].map((name) => `/usr/${name}`);
/** These hold projects, and are none themselves. */
const SHARED_FOLDERS = ['/usr/local', '/usr/src', '/var/lib', '/var/log', '/var/tmp', '/private/tmp', '/private/var'];
const TOP_FOLDERS = [
  'usr',
  'var',
  'opt',
  'tmp',
  'run',
  'srv',
  'mnt',
  'media',
  'root',
  'home',
  'Users',
  'Library',
  'Applications',
  'Volumes',
];

export function isSystemFolder(folder: string): boolean {
  const { SYSTEMROOT, PROGRAMFILES, PROGRAMDATA } = process.env;
  const trees = [...SYSTEM_TREES, ...SYSTEM_PARTS, SYSTEMROOT, PROGRAMFILES, PROGRAMDATA, join(homeFolder(), 'tasks')];
  const exact = [...SHARED_FOLDERS, ...TOP_FOLDERS.map((name) => `/${name}`), tmpdir(), homeFolder()];
  return (
    isTooWideForProject(folder) ||
    isInside(folder, realPath(homedir())) ||
    ['/home', '/Users'].includes(dirname(folder)) ||
    trees.some((tree) => tree && isInside(realPath(tree), folder)) ||
    exact.some((path) => realPath(path) === folder)
  );
}

/** The real path of a folder that an agent may work in. */
export function projectFolder(path: string): string {
  const folder = realPath(path);
  if (!statOf(folder)?.isDirectory()) throw new UserError(`${quote(path)} is not a folder. Name the project's folder.`);
  if (isSystemFolder(folder)) {
    throw new UserError(`${quote(path)} is a home, system or root folder. Name the project's own folder.`);
  }
  return folder;
}
