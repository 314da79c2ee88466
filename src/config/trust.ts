// A project's file can name commands, so one that came with a clone only restricts until the user accepts it.
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { messageOf, UserError } from '../core/errors.ts';
import { readJsonIfSound, statOf, writeFileAtomic } from '../core/files.ts';
import { homeFolder } from '../core/installation.ts';
import { asObject } from '../core/objects.ts';
import { entryAndTarget, realPath, repositoryRoot } from '../core/paths.ts';
import { findProgram, safeEnvironment } from '../core/processes/environment.ts';
import { digest } from '../core/text.ts';

const TRUST_VERSION = 1;
const GIT_TIMEOUT_MS = 5000;

/** The file's own name is kept, so that a link to a trusted file elsewhere does not inherit its trust. */
function identityOf(file: string): string {
  return entryAndTarget(file)[0];
}

/** One record a file, so that gateways never overwrite each other's. */
export function trustRecordOf(file: string): string {
  return join(homeFolder(), 'trust', `${digest(identityOf(file), 32)}.json`);
}

function record(file: string, trusted: boolean): void {
  writeFileAtomic(trustRecordOf(file), JSON.stringify({ version: TRUST_VERSION, file: identityOf(file), trusted }));
}

/** Exists while git is changing the working tree, when a file can be there and not yet in the index. */
export function indexLockOf(file: string): string | undefined {
  const root = repositoryRoot(realPath(dirname(file)));
  if (!root) return undefined;
  const dotGit = join(root, '.git');
  // In a linked worktree or a submodule, .git is a file that names the real folder.
  const elsewhere = statOf(dotGit)?.isFile() ? /^gitdir: (.*)$/m.exec(readFileSync(dotGit, 'utf8'))?.[1] : undefined;
  return resolve(root, elsewhere?.trim() ?? dotGit, 'index.lock');
}

/** Undefined when git cannot say. */
function isTracked(file: string): boolean | undefined {
  const folder = realPath(dirname(file));
  const lock = indexLockOf(file);
  if (!lock) return false;
  const git = findProgram('git');
  if (!git || statOf(lock)) return undefined;
  // A repository's own settings can name a monitor program, and a folder can pose as a bare repository.
  const settings = ['-c', 'core.fsmonitor=false', '-c', 'safe.bareRepository=explicit'];
  const result = spawnSync(git, [...settings, '-C', folder, 'ls-files', '--', `:(icase)${basename(file)}`], {
    env: safeEnvironment(),
    timeout: GIT_TIMEOUT_MS,
    windowsHide: true,
  });
  return result.status === 0 ? result.stdout.length > 0 : undefined;
}

/** The first look decides: a file that the user wrote stays trusted after they commit it. */
export function isTrusted(file: string, { remember }: { remember: boolean }): boolean {
  const known = asObject(readJsonIfSound(trustRecordOf(file))).trusted;
  if (typeof known === 'boolean') return known;
  const tracked = isTracked(file);
  if (tracked === undefined) return false;
  try {
    if (remember) record(file, !tracked);
  } catch {
    // With a home that cannot be written, git is asked at every start.
  }
  return !tracked;
}

export function trust(file: string): void {
  try {
    record(file, true);
  } catch (error) {
    throw new UserError(`The choice cannot be saved (${messageOf(error)}). Set QUALIEN_MCP_HOME to a writable folder.`);
  }
}
