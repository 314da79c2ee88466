import { join } from 'node:path';
import type { Logger } from 'pino';
import { messageOf } from './errors.ts';
import { homeFolder } from './installation.ts';
import { MB } from './limits.ts';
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

/** pino is set up for the first line, since a start that logs nothing should not wait for it. */
function loggerTo(destination: { write(line: string): void }): () => Logger {
  let made: Logger | undefined;
  return () => {
    if (made) return made;
    // The bundler includes a required module, and runs it only here.
    const pino: typeof import('pino') = require('pino');
    made = pino({ base: { pid: process.pid }, timestamp: pino.stdTimeFunctions.isoTime }, destination);
    return made;
  };
}

const logger = loggerTo({ write: toStderr });
let isAuditOnStderr = true;
let auditFile: RotatingFile | undefined;
const auditLogger = loggerTo({
  write(line: string): void {
    auditFile ??= new RotatingFile(join(homeFolder(), 'logs', 'audit.jsonl'), (error) => {
      isAuditOnStderr = true;
      log.warn(`The audit file cannot be written (${messageOf(error)}). Calls are logged to stderr only.`);
    });
    auditFile.append(line);
    if (isAuditOnStderr) toStderr(line);
  },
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

export function audit(entry: AuditEntry): void {
  const reason = entry.reason && shorten(redact(entry.reason), 500);
  auditLogger().info({ v: AUDIT_VERSION, ...entry, reason }, 'call');
}
