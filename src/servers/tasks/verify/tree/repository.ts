// The user's repository. It is only ever read.
import { join, relative, resolve, sep } from 'node:path';
import { UserError } from '../../../../core/errors.ts';
import { statOf } from '../../../../core/files.ts';
import { repositoryRoot } from '../../../../core/paths.ts';
import { quote } from '../../../../core/text.ts';
import { isSystemFolder } from '../../project.ts';
import { git, tryGit } from './git.ts';

/** Where a project lies. Snapshots cover `top`, and their paths count from it, with `/`. */
export interface Place {
  project: string;
  top: string;
  /** The project's path from `top`: empty, or ending in `/`. */
  prefix: string;
  repository?: Repository | undefined;
  /** For a task's worktree, the checkout whose installed packages it shares. */
  origin?: string | undefined;
}

export interface Repository {
  gitFolder: string;
  /** Differs from `gitFolder` in a linked worktree. */
  commonFolder: string;
  objectFormat: string;
}

export function repositoryTop(project: string): string | undefined {
  const top = repositoryRoot(project);
  return top && !isSystemFolder(top) ? top : undefined;
}

/** A folder that the repository around it ignores stands alone, like one that is in no repository. */
export async function locate(project: string, signal: AbortSignal): Promise<Place & { headTree?: string }> {
  const top = repositoryTop(project);
  const isIgnored = async (): Promise<boolean> =>
    (await tryGit(['check-ignore', '-q', '.'], { cwd: project, signal })).code === 0;
  if (!top || (top !== project && (await isIgnored()))) return { project, top: project, prefix: '' };

  const args = ['rev-parse', '--git-dir', '--git-common-dir', '--show-object-format'];
  const call = { cwd: top, signal };
  // Asking for HEAD's tree here spares a start of git. Before the first commit there is none.
  const { code, stdout } = await tryGit(['--no-replace-objects', ...args, 'HEAD^{tree}'], call);
  const [own = '', common = '', objectFormat = '', headTree] = (code === 0 ? stdout : await git(args, call)).split(
    '\n',
  );
  return {
    project,
    top,
    prefix: top === project ? '' : `${relative(top, project).replaceAll(sep, '/')}/`,
    repository: { gitFolder: resolve(top, own), commonFolder: resolve(top, common), objectFormat },
    ...(headTree && { headTree }),
  };
}

/** Where the work left `ref`. What `ref` has gained since is not the work's to answer for. Nothing if git cannot tell. */
export async function mergeBase(
  { top, repository }: Place,
  ref: string,
  signal: AbortSignal,
): Promise<string | undefined> {
  const isMerging = repository && statOf(join(repository.gitFolder, 'MERGE_HEAD'));
  const args = [
    '--no-replace-objects',
    'merge-base',
    '--end-of-options',
    ref,
    'HEAD',
    ...(isMerging ? ['MERGE_HEAD'] : []),
  ];
  const { code, stdout } = await tryGit(args, { cwd: top, signal });
  return code === 0 ? stdout.trim() : undefined;
}

/** The tree of a commit, branch or tag. Before the first commit, HEAD is the empty tree. */
export async function treeOfRef(top: string, ref: string, signal: AbortSignal): Promise<string> {
  const call = { cwd: top, signal };
  const args = ['--no-replace-objects', 'rev-parse', '--verify', '--quiet', '--end-of-options', `${ref}^{tree}`];
  const { code, stdout } = await tryGit(args, call);
  if (code === 0 && /^[0-9a-f]+\n$/.test(stdout)) return stdout.trim();
  if (ref === 'HEAD' && code === 1) return (await git(['hash-object', '-t', 'tree', '--stdin'], call)).trim();
  throw new UserError(`The baseline ${quote(ref)} is not a commit in ${top}. Check the name, or fetch it.`);
}
