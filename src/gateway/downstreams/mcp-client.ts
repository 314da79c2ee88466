// Speaks MCP to a server over a peer, in whichever era the server does.
import { UserError } from '../../core/errors.ts';
import { PRODUCT } from '../../core/installation.ts';
import { LIMITS, LimitError } from '../../core/limits.ts';
import { asObject, isObject, type JsonObject, omit } from '../../core/objects.ts';
import { sleep } from '../../core/waiting.ts';
import { BackOff } from '../mounts/back-off.ts';
import type { Caller, Downstream, DownstreamHost, Exchange } from '../parties.ts';
import { META, MODERN_VERSION, NEWEST_LEGACY_VERSION, TOPICS } from '../protocol.ts';
import { RpcError } from '../rpc/errors.ts';
import type { RequestOptions } from '../rpc/peer.ts';

export type McpClient = Omit<Downstream, 'close'>;

/** A `Peer`, or a transport around one that needs to know whose request it carries. */
export interface Channel {
  request(method: string, params: JsonObject, options: RequestOptions & { caller?: Caller }): Promise<JsonObject>;
  notify(method: string, params?: JsonObject): void;
}

/** Between rounds in which a server asks for nothing and only wants to be called again. */
const RETRY_PAUSE_MS = 250;

function send(peer: Channel, method: string, params: JsonObject, exchange: Exchange): Promise<JsonObject> {
  const { timeoutMs, caller, isExcused } = exchange;
  // Progress is asked for even if the caller does not show it, because it renews the deadline.
  const onProgress = caller && ((update: JsonObject): void => caller.progress(update));
  return peer.request(method, params, { timeoutMs, isExcused, onProgress, caller, signal: caller?.signal });
}

function greetingOf(hello: JsonObject): Pick<McpClient, 'capabilities' | 'instructions'> {
  const instructions = typeof hello.instructions === 'string' ? hello.instructions : undefined;
  return { capabilities: asObject(hello.capabilities), instructions };
}

export async function openLegacy(peer: Channel, host: DownstreamHost): Promise<McpClient> {
  const opening = { protocolVersion: NEWEST_LEGACY_VERSION, capabilities: host.offered, clientInfo: PRODUCT };
  const hello = await peer.request('initialize', opening, { timeoutMs: host.startupTimeoutMs });
  peer.notify('notifications/initialized');
  return {
    ...greetingOf(hello),
    notify: (method, params) => peer.notify(method, params),
    request(method, params, exchange) {
      const meta = exchange.caller?.meta;
      return send(peer, method, meta ? { ...params, _meta: meta } : params, exchange);
    },
  };
}

class ModernClient implements McpClient {
  readonly capabilities: JsonObject;
  readonly instructions: string | undefined;
  private readonly uris = new Set<unknown>();
  private readonly backOff = new BackOff();
  private listening: AbortController | undefined;

  constructor(
    private readonly peer: Channel,
    private readonly host: DownstreamHost,
    hello: JsonObject,
  ) {
    ({ capabilities: this.capabilities, instructions: this.instructions } = greetingOf(hello));
    this.listen();
  }

  notify(): void {
    // The only notification that we pass down, a change of roots, has no place in this era.
  }

  async request(method: string, params: JsonObject, exchange: Exchange): Promise<JsonObject> {
    if (method === 'resources/subscribe' || method === 'resources/unsubscribe') {
      if (method === 'resources/subscribe') this.uris.add(params.uri);
      else this.uris.delete(params.uri);
      this.listen();
      return {};
    }
    if (method === 'logging/setLevel') return {};

    const { caller } = exchange;
    // Every level is asked for; each assistant's own level is applied on the way up.
    const _meta = { ...caller?.meta, ...envelope(caller?.capabilities ?? this.host.offered), [META.logLevel]: 'debug' };
    let answers: JsonObject = {};
    for (let rounds = 0; ; rounds++) {
      const asked = { ...params, ...answers, _meta };
      const result = await send(this.peer, method === 'ping' ? 'server/discover' : method, asked, exchange);
      if (result.resultType !== 'input_required') return result;
      if (rounds === LIMITS.inputRounds.max) break;
      answers = {
        inputResponses: await this.gather(asObject(result.inputRequests), exchange),
        requestState: result.requestState,
      };
    }
    throw new LimitError(LIMITS.inputRounds, `"${this.host.key}", which keeps asking for input,`, 'Check that server.');
  }

  private async gather(requests: JsonObject, { caller }: Exchange): Promise<JsonObject | undefined> {
    const signal = caller?.signal ?? this.host.signal;
    const answers = Object.entries(requests).map(async ([key, request]) => {
      const { method, params } = asObject(request);
      return [key, await this.host.onAsk(String(method), asObject(params), signal, caller, key)];
    });
    if (answers.length > 0) return Object.fromEntries(await Promise.all(answers));
    await sleep(RETRY_PAUSE_MS, signal);
    return undefined;
  }

  /** Changes arrive only on an open `subscriptions/listen`, whose filter is fixed; a new one replaces the old. */
  private listen(): void {
    const changing = TOPICS.filter((topic) => asObject(this.capabilities[topic]).listChanged === true);
    const notifications: JsonObject = Object.fromEntries(changing.map((topic) => [`${topic}ListChanged`, true]));
    if (this.uris.size > 0) notifications.resourceSubscriptions = [...this.uris];
    this.listening?.abort(new UserError('Replaced.'));
    if (Object.keys(notifications).length === 0) return;
    this.listening = new AbortController();
    const params = { notifications, _meta: envelope(this.host.offered) };
    const { signal } = this.listening;
    const openedAt = Date.now();
    // If the server declines, its lists are still renewed at each start and for each unknown name.
    this.peer
      .request('subscriptions/listen', params, { timeoutMs: undefined, signal })
      .catch((error: unknown) => error)
      .then(async (ending) => {
        if (ending instanceof RpcError || signal.aborted) return;
        await sleep(this.backOff.pauseAfterStream(openedAt), this.host.signal);
        if (!signal.aborted) this.listen();
      })
      .catch(() => {});
  }
}

function envelope(capabilities: JsonObject): JsonObject {
  return { [META.version]: MODERN_VERSION, [META.clientInfo]: PRODUCT, [META.capabilities]: capabilities };
}

/** Without what only the modern era's wire needs. */
export function plainNotification(params: JsonObject): JsonObject {
  return isObject(params._meta) ? { ...params, _meta: omit(params._meta, META.subscription) } : params;
}

/** Undefined if the server answers, but does not offer the modern era. */
export async function openModern(
  peer: Channel,
  host: DownstreamHost,
  timeoutMs = host.startupTimeoutMs,
): Promise<McpClient | undefined> {
  const hello = await peer.request('server/discover', { _meta: envelope(host.offered) }, { timeoutMs });
  const isModern = Array.isArray(hello.supportedVersions) && hello.supportedVersions.includes(MODERN_VERSION);
  return isModern ? new ModernClient(peer, host, hello) : undefined;
}

/** `initialize` goes first: nearly every server takes it, and some exit on any other opening. */
export async function openMcp(peer: Channel, host: DownstreamHost): Promise<McpClient> {
  try {
    return await openLegacy(peer, host);
  } catch (refusal) {
    if (!(refusal instanceof RpcError)) throw refusal;
    const modern = await openModern(peer, host).catch(() => undefined);
    if (modern) return modern;
    throw new UserError(`it refused the handshake: ${refusal.message}`);
  }
}
