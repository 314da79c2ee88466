import { isObject, type JsonObject, omit } from '../../core/objects.ts';
import { LOG_LEVELS, META } from '../protocol.ts';
import type { Incoming, Peer } from '../rpc/peer.ts';

/** What of a request's `_meta` is meant for the server behind us, such as trace ids. */
export function forwardedMeta({ _meta }: JsonObject): JsonObject | undefined {
  if (!isObject(_meta)) return undefined;
  const rest = omit(_meta, 'progressToken', ...Object.values(META));
  return Object.keys(rest).length > 0 ? rest : undefined;
}

/** Sends progress under the assistant's own token, if it gave one. True if it did. */
export function sendProgress(peer: Peer, { _meta }: JsonObject, incoming: Incoming, update: JsonObject): boolean {
  const progressToken = isObject(_meta) ? _meta.progressToken : undefined;
  if (progressToken !== undefined) peer.notify('notifications/progress', { ...update, progressToken }, incoming.id);
  return progressToken !== undefined;
}

export function reachesLevel(message: JsonObject, lowest: unknown): boolean {
  return (
    LOG_LEVELS.includes(lowest as string) &&
    LOG_LEVELS.indexOf(message.level as string) >= LOG_LEVELS.indexOf(lowest as string)
  );
}
