import { messageOf, UserError } from '../core/errors.ts';
import { stampOf, statOf } from '../core/files.ts';
import { log } from '../core/log.ts';
import { type LoadOptions, loadConfig } from './load.ts';
import type { Config } from './plan.ts';

// Polling sees files that do not exist yet, editors that save by renaming, and folders shared with a container.
const POLL_MS = 200;

export interface ConfigListener {
  onConfig(config: Config): void;
  /** The edit is broken, and the last good config stays. */
  onBrokenEdit(problem: string): void;
}

/** Loads the config anew whenever one of its files changes. `loadedAt` is from just before `first` was loaded. */
export function watchConfig(
  first: Config,
  loadedAt: number,
  options: LoadOptions,
  listener: ConfigListener,
): () => void {
  let config = first;
  const look = (): string => config.watchedFiles.map(stampOf).join();
  // An edit between the load and this line would otherwise be missed.
  let applied = config.watchedFiles.some((file) => (statOf(file)?.mtimeMs ?? 0) >= loadedAt) ? '' : look();
  let previous = applied;

  function reload(): void {
    try {
      config = loadConfig(options);
      listener.onConfig(config);
    } catch (error) {
      if (!(error instanceof UserError)) log.bug(error);
      listener.onBrokenEdit(messageOf(error));
    }
  }

  const timer = setInterval(() => {
    const now = look();
    // Two looks must agree, so that a file in the middle of being saved is not read.
    if (now === previous && now !== applied) {
      applied = now;
      reload();
    }
    previous = now;
  }, POLL_MS).unref();
  return () => clearInterval(timer);
}
