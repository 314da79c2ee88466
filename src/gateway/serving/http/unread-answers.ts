// A finished answer stays in memory until its client has read it. One that never does must not fill the gateway.
import type { ServerResponse } from 'node:http';
import { LIMITS } from '../../../core/limits.ts';

/** Twice the largest message, so that one answer never pushes out the one before it. */
const MOST_UNREAD = 2 * LIMITS.message.max;
/** Without a single byte taken. */
const STALLED_MS = 120_000;

/** With their sizes, oldest first. */
const unread = new Map<ServerResponse, number>();
let total = 0;

function forget(response: ServerResponse): void {
  total -= unread.get(response) ?? 0;
  unread.delete(response);
}

/** Call once `response` has been ended. The oldest connections are closed when too much waits in all. */
export function watchUntilRead(response: ServerResponse): void {
  const size = response.writableLength;
  if (size === 0 || response.closed) return;
  unread.set(response, size);
  total += size;
  response.setTimeout(STALLED_MS, () => response.destroy()).once('close', () => forget(response));
  for (const oldest of unread.keys()) {
    if (total <= MOST_UNREAD) break;
    forget(oldest);
    oldest.destroy();
  }
}
