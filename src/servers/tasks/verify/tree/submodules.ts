// The user's submodules. Like their repository, they are only ever read.
import { cp, mkdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { UserError } from '../../../../core/errors.ts';
import { statOf } from '../../../../core/files.ts';
import { digest, shorten } from '../../../../core/text.ts';
import type { Change } from './changes.ts';
import { holdsDependencies, link } from './dependencies.ts';
import { fieldsOf, git, tryGit } from './git.ts';
import { indexOfCopy, type Snapshots } from './snapshots.ts';

export const isSubmodule = ({ addedLines, deletedLines }: Change): boolean =>
  /^Subproject commit [0-9a-f]+$/.test(addedLines[0]?.text ?? deletedLines[0] ?? '');

/** The commit of each one that is checked out, by its path. `listing` is of a tree or of an index. */
function submodulesIn(top: string, listing: string): Map<string, string> {
  const entries = fieldsOf(listing).flatMap((entry) => {
    const [, commit, path] = /^160000 (?:commit )?(\w+)[^\t]*\t(.*)/s.exec(entry) ?? [];
    return commit && path && statOf(join(top, path, '.git')) ? [[path, commit] as const] : [];
  });
  return new Map(entries);
}

/** A digest of the uncommitted edits of each submodule of the project that has some. */
export async function editsInSubmodules(snapshots: Snapshots): Promise<Record<string, string>> {
  const { top, prefix } = snapshots.place;
  if (!statOf(join(top, '.gitmodules'))) return {};
  const edits: Record<string, string> = {};
  for (const path of submodulesIn(top, await snapshots.git(['ls-files', '--stage', '-z'])).keys()) {
    if (!path.startsWith(prefix)) continue;
    const args = ['diff-index', '--patch', '--no-ext-diff', '--no-textconv', '--ignore-submodules=untracked', 'HEAD'];
    const patch = await git(args, { cwd: join(top, path), signal: snapshots.signal });
    if (patch) edits[path] = digest(patch, 32);
  }
  return edits;
}

/** Those that were there before. */
export async function filesChangedIn({ place, signal }: Snapshots, { path, oldBlob, blob }: Change): Promise<string[]> {
  const args = ['diff-tree', '-r', '-z', '--name-only', '--no-renames', '--diff-filter=a', oldBlob, blob];
  return fieldsOf(await git(args, { cwd: join(place.top, path), signal }));
}

/** A link would lead the submodule's tests and imports back to the user's tree, so its files are written out. */
async function writeOut({ place, signal }: Snapshots, copy: string, path: string, commit: string): Promise<void> {
  const [source, target] = [join(place.top, path), join(copy, path)];
  const call = { cwd: source, signal };
  const [head, gitFolder = ''] = (await git(['rev-parse', 'HEAD', '--absolute-git-dir'], call)).split('\n');
  await mkdir(target, { recursive: true });
  const index = `${indexOfCopy(copy)}-${digest(path, 16)}`;
  const env = { GIT_DIR: gitFolder, GIT_WORK_TREE: target, GIT_INDEX_FILE: index };
  const args = ['read-tree', '--reset', '-u', '--no-recurse-submodules', commit];
  const { code, stderr } = await tryGit(args, { ...call, cwd: target, env });
  if (code !== 0)
    throw new UserError(
      `The commit ${commit} of the submodule ${path} cannot be read. Fetch it there. ${shorten(stderr, 500)}`.trim(),
    );

  const isCurrent = head === commit;
  const edited = isCurrent ? await git(['diff-index', '-z', '--name-only', 'HEAD'], call) : '';
  for (const name of fieldsOf(edited).filter((one) => statOf(join(source, one))?.isFile()))
    await cp(join(source, name), join(target, name), { verbatimSymlinks: true });
  // What was built in it is of the user's commit.
  const extra = fieldsOf(await git(['ls-files', '-z', '--others', '--directory'], call))
    .map((name) => name.replace(/\/$/, ''))
    .filter((name) => (isCurrent ? basename(name) !== '__pycache__' : holdsDependencies(join(source, name))));
  for (const name of extra.filter((one) => statOf(join(source, one)) && !statOf(join(target, one))))
    link(join(source, name), join(target, name));
}

async function bringAll(snapshots: Snapshots, copy: string, commits: Map<string, string>): Promise<void> {
  const { place, signal } = snapshots;
  for (const [path, commit] of commits) {
    await writeOut(snapshots, copy, path, commit);
    if (!statOf(join(copy, path, '.gitmodules'))) continue;
    const cwd = join(place.top, path);
    const inner = submodulesIn(cwd, await git(['ls-tree', '-r', '-z', commit], { cwd, signal }));
    await bringAll(snapshots, copy, new Map([...inner].map(([name, id]) => [`${path}/${name}`, id])));
  }
}

/** Each is at the commit that `tree` has for it, or `from` if it is among the restored paths. */
export async function bringSubmodules(
  snapshots: Snapshots,
  copy: string,
  tree: string,
  { from, paths }: { from: string; paths: string[] } = { from: tree, paths: [] },
): Promise<void> {
  if (!statOf(join(copy, '.gitmodules'))) return;
  const listed = async (one: string): Promise<[string, string][]> => [
    ...submodulesIn(snapshots.place.top, await snapshots.git(['ls-tree', '-r', '-z', one])),
  ];
  const kept = (await listed(tree)).filter(([path]) => !paths.includes(path));
  const restored = paths.length > 0 ? (await listed(from)).filter(([path]) => paths.includes(path)) : [];
  await bringAll(snapshots, copy, new Map([...kept, ...restored]));
}
