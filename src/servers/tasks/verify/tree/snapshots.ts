// Snapshots of a working tree, kept in a git folder of our own that borrows the user's objects. It has its own index,
// config and excludes, so the user's repository is never written, and nothing done to it later can hide an edit.
import { copyFileSync, mkdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { statOf } from '../../../../core/files.ts';
import { homeFolder } from '../../../../core/installation.ts';
import { isInside, realPath } from '../../../../core/paths.ts';
import { fieldsOf, type GitCall, git } from './git.ts';
import type { Place, Repository } from './repository.ts';

/** Never part of the work, whether or not the project ignores them. */
const ALWAYS_IGNORED = ['node_modules', '__pycache__/', '.pytest_cache/', '.mypy_cache/', '.ruff_cache/', '.venv/'];

const OWN_CONFIG = `[core]
bare = false
trustctime = true
checkStat = default
ignoreStat = false
sparseCheckout = false
splitIndex = false
untrackedCache = false
safecrlf = false
quotePath = false
fsync = none
looseCompression = 1
longpaths = true
hooksPath = /dev/null
[index]
sparse = false
[submodule]
recurse = false
`;

const configValue = (path: string): string => JSON.stringify(path.replaceAll(sep, '/'));
const contentOf = (path: string): string => (statOf(path)?.isFile() ? readFileSync(path, 'utf8') : '');

/** For tools that ask a copy where it is from: a remote's section, with its address alone and no login. */
function publicRemote(section: string): string {
  const [, head, url] = /^\s*(\[remote "[^"\n]*"\])[\s\S]*?\burl *= *([\w.:@/~%+-]+)\s/.exec(`${section}\n`) ?? [];
  return head && url ? `\n${head}\nurl = ${url.replace(/\/\/(?!git@).*@/, '//')}\n` : '';
}

function ownExcludes({ top, project }: Place): string[] {
  const folders = [realPath(homeFolder()), ...(statOf(join(project, 'Cargo.toml')) ? [join(project, 'target')] : [])];
  const pattern = (folder: string): string =>
    relative(top, folder)
      .replaceAll(sep, '/')
      .replace(/[\\*?[]/g, '\\$&');
  return [...ALWAYS_IGNORED, ...folders.filter((one) => isInside(top, one)).map((one) => `/${pattern(one)}/`)];
}

export const indexOfCopy = (copy: string): string => join(copy, '..', '..', 'index');

export class Snapshots {
  constructor(
    readonly place: Place,
    readonly folder: string,
    readonly signal: AbortSignal,
  ) {}

  git(args: string[], call: Partial<GitCall> = {}): Promise<string> {
    const { cwd = this.place.top } = call;
    const env = { GIT_DIR: this.folder, GIT_WORK_TREE: cwd, ...call.env };
    return git(args, { ...call, cwd, env, signal: this.signal });
  }

  /** Sets the folder up, with the repository's settings as they are now. */
  create(repository: Repository | undefined): void {
    rmSync(this.folder, { recursive: true, force: true });
    for (const name of ['objects/info', 'refs', 'info']) mkdirSync(join(this.folder, name), { recursive: true });
    const write = (name: string, text: string): void => writeFileSync(join(this.folder, name), text);
    const theirs = (name: string): string => (repository ? contentOf(join(repository.commonFolder, name)) : '');
    write('HEAD', 'ref: refs/heads/snapshot\n');
    write('info/exclude', [theirs('info/exclude'), ...ownExcludes(this.place), ''].join('\n'));
    // A `-diff` in .gitattributes would hide a file's added lines.
    write('info/attributes', `${theirs('info/attributes')}\n* !diff\n`);
    write('config', OWN_CONFIG);
    if (!repository) return;

    const { commonFolder, objectFormat } = repository;
    // Only what says how files are stored, and where the project is from. The rest can hold credentials.
    const sections = theirs('config').split(/^(?=\s*\[)/m);
    const storage = sections.filter((section) => /^\s*\[(core|filter)\b/i.test(section));
    write('theirs', [...storage, ...sections.map(publicRemote)].join(''));
    const format =
      objectFormat === 'sha256' ? 'repositoryformatversion = 1\n[extensions]\nobjectformat = sha256\n' : '';
    const lfs = `[lfs]\nstorage = ${configValue(join(commonFolder, 'lfs'))}\n`;
    write('config', `[core]\n${format}${lfs}[include]\npath = theirs\n${OWN_CONFIG}`);
    write('objects/info/alternates', `${join(commonFolder, 'objects')}\n`);
  }

  /**
   * A copy of the user's index spares hashing every file, once the flags that make git look away are cleared.
   * Gives its paths, where they were read anyway.
   */
  async borrowIndex({ gitFolder }: Repository): Promise<string[] | undefined> {
    const stats = statOf(join(gitFolder, 'index'));
    if (!stats) return undefined;
    const index = join(this.folder, 'index');
    copyFileSync(join(gitFolder, 'index'), index);
    // Git rehashes the files that are as new as the index, so the copy must not look newer.
    utimesSync(index, stats.atime, Math.floor(stats.mtimeMs / 1000));
    const listing = await this.git(['ls-files', '-v', '-z']).catch(() => undefined);
    if (listing === undefined) {
      // A split index cannot be read away from its other half.
      rmSync(index);
      const input = await git(['ls-files', '--stage', '-z'], { cwd: this.place.top, signal: this.signal });
      await this.git(['update-index', '-z', '--index-info'], { input });
      return undefined;
    }
    const entries = fieldsOf(listing);
    const flagged = entries.filter((entry) => !entry.startsWith('H'));
    // An absent file with skip-worktree is outside a sparse checkout, and was not deleted.
    const paths = flagged
      .filter((entry) => entry.startsWith('h') || (/^s/i.test(entry) && statOf(join(this.place.top, entry.slice(2)))))
      .map((entry) => entry.slice(2));
    for (const flag of paths.length ? ['--no-assume-unchanged', '--no-skip-worktree'] : []) {
      await this.git(['update-index', flag, '-z', '--stdin'], { input: paths.join('\0') });
    }
    return entries.map((entry) => entry.slice(2));
  }

  /** The tree as it is now. `last` is the previous snapshot, if this object took it. */
  async take(last?: string): Promise<string> {
    return (await this.stage()) || !last ? this.writeTree() : last;
  }

  /** The first half of a snapshot, after which the files may change. False if none had. */
  async stage(): Promise<boolean> {
    // Only one process works here at a time, so a lock is left over from a crash.
    rmSync(join(this.folder, 'index.lock'), { force: true });
    return (await this.git(['add', '--all', '--verbose'])) !== '';
  }

  async writeTree(): Promise<string> {
    // An object that is missing fails whatever reads it, so each need not be looked for now.
    return (await this.git(['write-tree', '--missing-ok'])).trim();
  }

  /** Of the last snapshot. With `words`, only the paths that hold one of them. */
  async files(words: readonly string[] = []): Promise<string[]> {
    return fieldsOf(await this.git(['ls-files', '-z', '--', ...words.map((word) => `:(icase)*${word}*`)]));
  }

  /** Whether the files that were checked out into `copy` are still as they were. */
  async isUntouched(copy: string): Promise<boolean> {
    const call = { cwd: copy, env: { GIT_INDEX_FILE: indexOfCopy(copy) } };
    return (await this.git(['diff', '--name-only', '--no-ext-diff', '--ignore-submodules'], call)) === '';
  }

  /** What snapshots leave out. A folder that is ignored as a whole is one entry, ending in `/`. */
  async ignored(): Promise<string[]> {
    return fieldsOf(await this.git(['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory']));
  }

  /** The text files of `tree` with a line that matches the extended regular expression. */
  async filesWith(tree: string, pattern: string): Promise<string[]> {
    const found = await this.git(['grep', '-lIzE', '-e', pattern, tree, '--'], { mayFindNothing: true });
    return fieldsOf(found).map((entry) => entry.slice(tree.length + 1));
  }

  async filesOfCopyWith(copy: string, pattern: string): Promise<string[]> {
    const call = { cwd: copy, env: { GIT_INDEX_FILE: indexOfCopy(copy) }, mayFindNothing: true };
    return fieldsOf(await this.git(['grep', '-lIzE', '-e', pattern], call));
  }

  /** The content of each of `paths` that is a file in `tree`. */
  async read(tree: string, paths: readonly string[]): Promise<Map<string, Buffer>> {
    const wanted = paths.filter((path) => !path.includes('\n'));
    const files = new Map<string, Buffer>();
    if (wanted.length === 0) return files;
    const input = wanted.map((path) => `${tree}:${path}\n`).join('');
    const output = await this.git(['cat-file', '--batch', '--follow-symlinks'], { input, encoding: 'latin1' });
    let at = 0;
    for (const path of wanted) {
      const start = output.indexOf('\n', at) + 1;
      const [, type, size] = /^(?:[0-9a-f]+ )?(\w+) (\d+)\n$/.exec(output.slice(at, start)) ?? [];
      at = size === undefined ? start : start + Number(size) + 1;
      if (type === 'blob') files.set(path, Buffer.from(output.slice(start, at - 1), 'latin1'));
    }
    return files;
  }

  /** Writes `tree` into the empty folder `target`, with `restored` paths as they are in `from`. */
  async checkOut(
    tree: string,
    target: string,
    index: string,
    restored?: { from: string; paths: string[] },
  ): Promise<void> {
    const call = { cwd: target, env: { GIT_INDEX_FILE: index, GIT_LITERAL_PATHSPECS: '1' } };
    await this.git(['read-tree', '--reset', '-u', tree], call);
    if (!restored?.paths.length) return;
    const args = ['restore', `--source=${restored.from}`, '--pathspec-from-file=-', '--pathspec-file-nul'];
    await this.git(args, { ...call, input: restored.paths.join('\0') });
  }
}
