// What the two HTTP transports share: one session with a remote server, around a peer.
// They are our own, since the SDK's would parse and rewrite each result.
import { setMaxListeners } from 'node:events';
import { LIMITS } from '../../../core/limits.ts';
import type { JsonObject } from '../../../core/objects.ts';
import { quote } from '../../../core/text.ts';
import { redact } from '../../../secrets/redact.ts';
import type { Caller, DownstreamHost } from '../../parties.ts';
import { Peer } from '../../rpc/peer.ts';
import { type Channel, plainNotification } from '../mcp-client.ts';
import type { Endpoint } from './endpoint.ts';

export interface LinkHost extends DownstreamHost {
  /** The session is over, and a new one is needed. */
  onExpired(): void;
}

export const JSON_BODY = { 'content-type': 'application/json' };

export abstract class Link implements Channel {
  protected readonly peer: Peer;
  private readonly life = new AbortController();
  /** Whose stream the message that is being read came on. */
  private caller: Caller | undefined;
  private hasWarned = false;
  private openAsides = 0;

  constructor(
    protected readonly endpoint: Endpoint,
    protected readonly host: LinkHost,
  ) {
    setMaxListeners(0, this.life.signal);
    this.peer = new Peer({
      send: (text, about) => {
        // A server that asks and asks, and never takes our answers, goes without them.
        if (about !== undefined && this.openAsides >= LIMITS.openQuestions.max) return;
        this.openAsides++;
        void this.sendAside(text).finally(() => this.openAsides--);
      },
      onRequest: async (method, params, { signal }) =>
        method === 'ping' ? {} : host.onAsk(method, params, signal, this.caller),
      onNotification: (method, params) => this.onNotification(method, params),
      onUnreadable: (text) => this.onUnreadable(text),
    });
  }

  /** Aborts when the link is closed. */
  get signal(): AbortSignal {
    return this.life.signal;
  }

  abstract request(...request: Parameters<Channel['request']>): Promise<JsonObject>;

  notify(method: string, params?: JsonObject): void {
    this.peer.notify(method, params);
  }

  async close(reason: Error): Promise<void> {
    this.peer.close(reason);
    this.life.abort(reason);
  }

  /** Sends a notification or an answer, for which nobody waits. Never rejects. */
  protected abstract sendAside(text: string): Promise<void>;

  protected receive(text: string, caller?: Caller): void {
    this.caller = caller;
    this.peer.receive(text);
    this.caller = undefined;
  }

  protected onNotification(method: string, params: JsonObject): void {
    this.host.onNotification(method, plainNotification(params), this.caller);
  }

  private onUnreadable(text: string): void {
    if (!this.hasWarned) this.host.onWarning(`It sends text that is not MCP: ${quote(redact(text.slice(0, 2000)))}`);
    this.hasWarned = true;
  }
}
