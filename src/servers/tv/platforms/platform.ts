import type { Connection } from '../protocol/connection.ts';

/** How one kind of device is reached. Each method throws a `UserError` that names the cure. */
export interface Platform {
  /** What is driven. Devices with the same address share a lock. */
  readonly address: string;
  /** Throws why the device cannot be reached. Otherwise says what answered. */
  probe(): Promise<string>;
  /** The socket of the app if it runs with its inspector on. Throws a `NoInspectorError` if it does not. */
  attach(): Promise<string>;
  /** Ends the app and starts it with its inspector on. A hosted app has no such thing, and is reloaded instead. */
  start?(signal: AbortSignal): Promise<string>;
  /** Runs on each new connection, once events are being collected. `isNew` after `start`. */
  prepare?(connection: Connection, isNew: boolean): Promise<void>;
  /** Returns what the installer said. */
  install?(path: string, uninstallFirst: boolean, signal: AbortSignal): Promise<string>;
  /** The ending of a package's file. */
  readonly packageType?: string;
  close?(): Promise<void>;
}

export type Environment = Readonly<Record<string, string>>;
