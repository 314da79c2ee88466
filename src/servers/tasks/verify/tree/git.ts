import { UserError } from '../../../../core/errors.ts';
import { environmentMatching, safeEnvironment } from '../../../../core/processes/environment.ts';
import { type Finished, runToEnd } from '../../../../core/processes/run.ts';
import { shorten } from '../../../../core/text.ts';

const GIT_TIMEOUT_MS = 10 * 60_000;

export interface GitCall {
  cwd: string;
  env?: Record<string, string>;
  input?: string;
  signal?: AbortSignal | undefined;
  /** `latin1` keeps every byte. */
  encoding?: BufferEncoding;
  /** For a search, whose exit code 1 only says that it found nothing. */
  mayFindNothing?: boolean;
}

/** A hook's own GIT_DIR and GIT_INDEX_FILE are not passed on, so nothing here can reach the user's index. */
export function tryGit(args: string[], { cwd, env, mayFindNothing, ...options }: GitCall): Promise<Finished> {
  const settings = environmentMatching(/^GIT_(CONFIG_(GLOBAL|SYSTEM|NOSYSTEM)|EXEC_PATH)$/);
  return runToEnd(
    {
      command: 'git',
      args: ['-c', 'core.fsmonitor=false', ...args],
      cwd,
      leavesNothing: true,
      env: { ...safeEnvironment(), ...settings, ...env, LC_ALL: 'C', GIT_TERMINAL_PROMPT: '0' },
    },
    { timeoutMs: GIT_TIMEOUT_MS, ...options },
  );
}

function gitFailure(args: string[], cwd: string, { text, stderr, truncated }: Finished): UserError {
  if (/No space left on device|Out of diskspace/.test(stderr))
    return new UserError(
      `The disk that git writes to is full: ${shorten(stderr.trim(), 1000)}. Free some space, and try again.`,
    );
  const what = truncated ? 'printed more than 64 MB. Add generated files to .gitignore' : text;
  return new UserError(`In ${cwd}, git ${args[0]} ${what}. ${shorten(stderr.trim(), 1000)}`.trim());
}

export async function git(args: string[], call: GitCall): Promise<string> {
  const result = await tryGit(args, call);
  if (call.mayFindNothing && result.code === 1) return '';
  if (result.code !== 0 || result.truncated) throw gitFailure(args, call.cwd, result);
  return result.stdout;
}

export const fieldsOf = (output: string): string[] => output.split('\0').filter(Boolean);
