// A task's own checkout, so that several tasks can work on one repository at once. Its work comes back as a branch.
import { mkdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join, relative, resolve } from 'node:path';
import { UserError } from '../../../core/errors.ts';
import { statOf } from '../../../core/files.ts';
import { homeFolder } from '../../../core/installation.ts';
import { realPath } from '../../../core/paths.ts';
import type { TaskRecord } from '../../../store/tasks/record.ts';
import { importingFrom } from '../verify/checks/instrument.ts';
import { bringIgnored, withScratchFolder } from '../verify/tree/copy.ts';
import { git, tryGit } from '../verify/tree/git.ts';
import { locate, repositoryTop } from '../verify/tree/repository.ts';
import { Snapshots } from '../verify/tree/snapshots.ts';
import type { Verifier } from '../verify/verifier.ts';

export interface Worktree {
  /** The top of the user's own checkout. */
  origin: string;
  top: string;
  project: string;
  branch: string;
}

/** The user's hooks are written for their own checkout, and may wait for a terminal. */
const NO_HOOKS = ['-c', 'core.hooksPath=/dev/null'];

export function originOf(project: string): string {
  const top = repositoryTop(project);
  if (!top)
    throw new UserError(`${project} is in no git repository, so it can have no worktree. Leave "worktree" out.`);
  return top;
}

export function worktreeOf(taskId: string, project: string): Worktree {
  const origin = originOf(project);
  const top = join(realPath(homeFolder()), 'worktrees', taskId, relative(dirname(origin), origin));
  return { origin, top, project: resolve(top, relative(origin, project)), branch: `qualien/${taskId}` };
}

export const environmentIn = ({ origin, top }: Worktree, env: Record<string, string>): Record<string, string> =>
  importingFrom(top, [origin], env);

/** Checks out HEAD, with the user's installed packages and ignored files. Returns what could not be brought along. */
export async function createWorktree(
  { origin, top, project, branch }: Worktree,
  signal: AbortSignal,
): Promise<string[]> {
  const call = { cwd: origin, signal };
  if ((await tryGit(['rev-parse', '--verify', '--quiet', 'HEAD'], call)).code !== 0)
    throw new UserError(`${origin} has no commit for a worktree to start from. Commit first.`);
  // An earlier start may have been cut short.
  if (statOf(top)) await removeWorktree({ origin, top });
  mkdirSync(dirname(top), { recursive: true });
  await git([...NO_HOOKS, 'worktree', 'add', '--quiet', '-B', branch, top, 'HEAD'], call);
  if (!statOf(project))
    throw new UserError(`${relative(top, project)} is not committed, so a worktree does not have it. Commit it first.`);
  const place = await locate(origin, signal);
  return withScratchFolder(async (folder) => {
    const snapshots = new Snapshots(place, folder, signal);
    snapshots.create(place.repository);
    if (place.repository) await snapshots.borrowIndex(place.repository);
    return bringIgnored(place, top, { ignored: await snapshots.ignored() }, { ownsPackages: true });
  });
}

/** Commits the work to the branch, and nothing that the checks wrote. */
export async function commitWork(
  { top }: Worktree,
  verifier: Verifier,
  { title, taskId }: TaskRecord,
  isVerified: boolean,
): Promise<void> {
  const call = { cwd: top };
  const { changes } = await verifier.work();
  // A file that an earlier round committed may since have been put back.
  const committed = await git(
    ['diff-tree', '-r', '-z', '--name-only', '--no-renames', verifier.baseline.tree, 'HEAD'],
    call,
  );
  const input = changes.map(({ path }) => `${path}\0`).join('') + committed;
  await git(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], { ...call, input });
  if ((await tryGit(['diff', '--cached', '--quiet'], call)).code === 0) return;
  const hasAuthor = (await tryGit(['var', 'GIT_AUTHOR_IDENT'], call)).code === 0;
  const author = hasAuthor ? [] : ['-c', 'user.name=qualien-mcp', '-c', 'user.email=qualien-mcp@localhost'];
  const message = `${title}\n\nThe work of task ${taskId}, which ${isVerified ? 'passed' : 'did NOT pass'} verification.\n`;
  await git([...NO_HOOKS, ...author, 'commit', '--quiet', '--no-gpg-sign', '--file=-'], { ...call, input: message });
}

/** Frees the branch, which git lets only one checkout have. */
export async function removeWorktree({ origin, top }: Pick<Worktree, 'origin' | 'top'>): Promise<void> {
  // Unlike git on Windows, this follows no link into the user's packages.
  await rm(dirname(top), { recursive: true, force: true, maxRetries: 3 });
  await tryGit(['worktree', 'remove', '--force', top], { cwd: origin });
}
