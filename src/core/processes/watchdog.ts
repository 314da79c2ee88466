import { type ChildProcess, spawn } from 'node:child_process';
import type { Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { builtFile } from '../installation.ts';
import { safeEnvironment } from './environment.ts';
import type { Tree } from './tree.ts';

export interface Charge extends Pick<Tree, 'mark'> {
  pid?: number;
  scratchFolder?: string | undefined;
}

const charges = new Map<string, Charge>();
let watchdog: ChildProcess | undefined;

function tell(...message: [mark: string, charge?: Charge]): void {
  watchdog?.stdin?.write(`${JSON.stringify(message)}\n`);
}

/** Starts the watchdog if none runs. Called before a child starts, so that no child is ever without one. */
export function ensureWatchdog(): void {
  if (watchdog) return;
  const started = spawn(process.execPath, [builtFile('watchdog.js')], {
    cwd: tmpdir(),
    env: safeEnvironment(),
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
    windowsHide: true,
  });
  const forget = (): void => {
    if (watchdog === started) watchdog = undefined;
  };
  watchdog = started.on('error', forget).on('exit', forget);
  started.unref();
  (started.stdin as Socket | null)?.on('error', forget).unref();
  for (const charge of charges.values()) tell(charge.mark, charge);
}

export function watchOver(charge: Charge): void {
  charges.set(charge.mark, charge);
  tell(charge.mark, charge);
}

export function release(mark: string): void {
  charges.delete(mark);
  tell(mark);
}

/** Has `path` removed if the gateway dies before the returned function is called. */
export function removeIfWeDie(path: string): () => void {
  ensureWatchdog();
  watchOver({ mark: path, scratchFolder: path });
  return () => release(path);
}
