import { join } from 'node:path';
import type { Logger } from 'pino';
import { messageOf } from './errors.ts';
import { homeFolder } from './installation.ts';
import { MB } from './limits.ts';
import { lineBatch } from './line-batch.ts';
import { redact } from './redact.ts';
import { RotatingFile } from './rotating-file.ts';
import { shorten } from './text.ts';

const AUDIT_VERSION = 1;

export type Outcome = 'ok' | 'error' | 'refused' | 'timeout' | 'cancelled';

export interface AuditEntry {
  server: string | undefined;
  tool: string;
  ms: number;
  outcome: Outcome;
  /** The guard or limit that refused. */
  rule?: string | undefined;
  /** Only our own words. Arguments and a server's answers can hold secrets that we were never told of. */
  reason?: string | undefined;
  /** The composite that made this call. */
  via?: string | undefined;
}

// A closed stderr must not end the gateway.
process.stderr.on('error', () => {});

function toStderr(line: string): void {
  // An assistant that never reads our stderr costs log lines, not memory.
  if (process.stderr.writableLength < MB) process.stderr.write(line);
}

let stamp = { at: 0, text: '' };

/** Formatting a date costs as much as the rest of a line, so lines of one millisecond share it. */
function timestamp(): string {
  const at = Date.now();
  if (at !== stamp.at) stamp = { at, text: `,"time":"${new Date(at).toISOString()}"` };
  return stamp.text;
}

/** pino is set up for the first line, since a start that logs nothing should not wait for it. */
function loggerTo(destination: { write(line: string): void }): () => Logger {
  let made: Logger | undefined;
  return () => {
    if (made) return made;
    // The bundler includes a required module, and runs it only here.
    const pino: typeof import('pino') = require('pino');
    made = pino({ base: { pid: process.pid }, timestamp }, destination);
    return made;
  };
}

const logger = loggerTo({ write: toStderr });
let isAuditOnStderr = true;
let auditFile: RotatingFile | undefined;
const auditLogger = loggerTo({
  write: lineBatch((lines) => {
    auditFile ??= new RotatingFile(join(homeFolder(), 'logs', 'audit.jsonl'), (error) => {
      isAuditOnStderr = true;
      log.warn(`The audit file cannot be written (${messageOf(error)}). Calls are logged to stderr only.`);
    });
    auditFile.append(lines);
    if (isAuditOnStderr) toStderr(lines);
  }),
});

export const log = {
  /** For a command that reports its calls in its own way. The audit file still gets them. */
  keepAuditOffStderr(): void {
    isAuditOnStderr = false;
  },
  info: (message: string): void => logger().info(redact(message)),
  warn: (message: string): void => logger().warn(redact(message)),
  /** For faults of our own. The stack goes here and never to the caller. */
  bug: (error: unknown): void => logger().error(redact((error instanceof Error && error.stack) || String(error))),
};

export function audit({ server, tool, ms, outcome, via, rule, reason }: AuditEntry): void {
  const shown = reason && shorten(redact(reason), 500);
  auditLogger().info({ v: AUDIT_VERSION, server, tool, ms, outcome, via, rule, reason: shown }, 'call');
}
