// A worker, or a frame of another site, tells of its requests only to an inspector of its own.
import { messageOf } from '../../../core/errors.ts';
import { asObject, type JsonObject } from '../../../core/objects.ts';
import { shorten } from '../../../core/text.ts';
import { settlesWithin } from '../../../core/waiting.ts';
import type { Connection } from '../protocol/connection.ts';
import { ProtocolError } from '../protocol/errors.ts';

const AUTO_ATTACH = { autoAttach: true, waitForDebuggerOnStart: true };
/** For the workers that already run when we connect. */
const SET_UP_MS = 2000;
const BODY_MS = 5000;
const MOST_FINISHED = 1000;

/** Called when a worker may be making requests that we do not hear. What it returns is called once that is over. */
export type OnUnheard = (why: string) => () => void;

export type Send = (method: string, params?: JsonObject) => Promise<unknown>;

interface Listeners {
  onRequestEvent(method: string, params: JsonObject): void;
  onUnheard: OnUnheard;
  /** What each worker and frame is told before it runs. */
  orders: Orders;
}

export interface Orders {
  commands: Record<string, JsonObject>;
  /** For a request that they made one hold back. */
  onPaused?(paused: JsonObject, send: Send): void;
}

const nameOf = ({ type, url }: JsonObject): string => `The ${type} ${shorten(String(url).replace(/[?#].*/, ''), 200)}`;
const isUnknown = (error: unknown): boolean => error instanceof ProtocolError && error.isUnknownMethod;

/** The page or a worker, and the workers that it starts. Their messages are wrapped in its own, as older engines need. */
class Inspected {
  readonly children = new Map<unknown, Child>();
  /** The ids of its latest requests that have ended. */
  readonly finished = new Set<unknown>();

  constructor(
    readonly send: Send,
    readonly listeners: Listeners,
  ) {}

  hear(method: string, params: JsonObject): void {
    const { sessionId, targetInfo, targetId = asObject(targetInfo).targetId } = params;
    const key = sessionId ?? targetId;
    if (method === 'Network.loadingFinished' && this.finished.add(params.requestId).size > MOST_FINISHED)
      this.finished.delete(this.finished.values().next().value);
    if (method === 'Target.attachedToTarget') {
      const address = sessionId ? { sessionId } : { targetId };
      const deliver = (message: string): Promise<unknown> =>
        this.send('Target.sendMessageToTarget', { ...address, message });
      this.children.set(key, new Child(deliver, params, this.listeners));
    } else if (method === 'Target.receivedMessageFromTarget') this.children.get(key)?.receive(String(params.message));
    else if (method === 'Target.detachedFromTarget') {
      this.children.get(key)?.end();
      this.children.delete(key);
    } else if (method === 'Fetch.requestPaused') this.listeners.orders.onPaused?.(params, this.send);
    else if (method.startsWith('Network.')) this.listeners.onRequestEvent(method, params);
  }

  end(): void {
    for (const child of this.children.values()) child.end();
  }
}

class Child {
  /** Resolves once its requests are heard, or cannot be. */
  readonly ready: Promise<void>;
  readonly inspected: Inspected;
  readonly targetId: unknown;
  private readonly pending = new Map<unknown, (reply: JsonObject) => void>();
  private lastId = 0;
  private hasEnded = false;
  private endGap: (() => void) | undefined;

  constructor(
    private readonly deliver: (message: string) => Promise<unknown>,
    { targetInfo, waitingForDebugger }: JsonObject,
    private readonly listeners: Listeners,
  ) {
    this.targetId = asObject(targetInfo).targetId;
    this.inspected = new Inspected((method, params) => this.send(method, params), listeners);
    this.ready = this.follow(asObject(targetInfo), waitingForDebugger === true);
  }

  receive(text: string): void {
    const message = asObject(JSON.parse(text));
    if (typeof message.method === 'string') this.inspected.hear(message.method, asObject(message.params));
    else this.pending.get(message.id)?.(message);
  }

  end(): void {
    this.hasEnded = true;
    this.endGap?.();
    this.inspected.end();
  }

  /** A dedicated worker refuses them, and obeys those of its page. A request that gets past them is noticed. */
  obey(commands: Orders['commands']): Promise<unknown> {
    return Promise.allSettled(Object.entries(commands).map(([method, params]) => this.send(method, params)));
  }

  private async follow(target: JsonObject, isWaiting: boolean): Promise<void> {
    const noteGap = (why: string): void => {
      this.endGap?.();
      this.endGap = this.listeners.onUnheard(`${nameOf(target)} ${why}`);
      if (this.hasEnded) this.endGap();
    };
    if (!isWaiting) noteGap('ran before its inspector answered');
    // All are sent at once, in this order, since a service worker answers only once it runs.
    const [network, , nested, run] = await Promise.allSettled([
      this.send('Network.enable'),
      this.obey(this.listeners.orders.commands),
      this.send('Target.setAutoAttach', AUTO_ATTACH),
      this.send('Runtime.runIfWaitingForDebugger'),
    ]);
    // One that ended while it waited has never run.
    if (isWaiting && this.hasEnded && run.status === 'rejected') return;
    // Where a worker has no Network domain, the page makes its requests for it, and tells of them.
    const failure = [network, nested].find((one) => one.status === 'rejected' && !isUnknown(one.reason));
    if (failure?.status === 'rejected') noteGap(`could not be inspected (${shorten(messageOf(failure.reason), 200)})`);
    else {
      await Promise.all([...this.inspected.children.values()].map(({ ready }) => ready));
      this.endGap?.();
      this.endGap = undefined;
    }
  }

  /** It has no deadline, so whoever waits for it needs one. */
  private send(method: string, params: JsonObject = {}): Promise<unknown> {
    const id = ++this.lastId;
    return new Promise((resolve, reject) => {
      this.pending.set(id, ({ error, result }) => {
        const { code, message } = asObject(error);
        if (error) reject(new ProtocolError(method, code as number, String(message)));
        else resolve(result);
      });
      this.deliver(JSON.stringify({ id, method, params })).catch(reject);
    }).finally(() => this.pending.delete(id));
  }
}

/** A shared worker belongs to no one page, so the engine does not hold it back until we listen. */
async function followShared(connection: Connection, onUnheard: OnUnheard): Promise<() => Promise<unknown>> {
  const attaching = new Set<Promise<void>>();
  const gaps = new Map<unknown, () => void>();
  const attach = async (target: JsonObject): Promise<void> => {
    const { targetId, url } = target;
    const own = asObject((await connection.attempt('Target.getTargetInfo'))?.targetInfo).url;
    const [theirs, ours] = [url, own].map((one) => URL.parse(String(one))?.origin);
    // That of another app.
    if (theirs && ours && theirs !== 'null' && theirs !== ours) return;
    await connection.send('Target.attachToTarget', { targetId });
  };
  connection.on('Target.targetCreated', ({ targetInfo }) => {
    const target = asObject(targetInfo);
    if (target.type !== 'shared_worker') return;
    const endGap = onUnheard(`${nameOf(target)} ran before its inspector answered`);
    gaps.set(target.targetId, endGap);
    // If it cannot be reached, the gap lasts as long as the worker.
    const attached = attach(target)
      .then(endGap, () => {})
      .finally(() => attaching.delete(attached));
    attaching.add(attached);
  });
  connection.on('Target.targetDestroyed', ({ targetId }) => {
    gaps.get(targetId)?.();
    gaps.delete(targetId);
  });
  await connection.attempt('Target.setDiscoverTargets', { discover: true });
  return () => Promise.all(attaching);
}

const pages = new WeakMap<Connection, Inspected>();

const below = (one: Inspected | undefined): Child[] =>
  [...(one?.children.values() ?? [])].flatMap((child) => [child, ...below(child.inspected)]);

/** Gives the commands to the workers and frames that have an inspector of their own, now and as they start. */
export async function orderWorkers(connection: Connection, orders: Orders): Promise<void> {
  const page = pages.get(connection);
  if (!page) return;
  page.listeners.orders = orders;
  // A service worker that has stopped answers only once it runs again.
  await settlesWithin(Promise.all(below(page).map((child) => child.obey(orders.commands))), SET_UP_MS);
}

/** The way to a frame that has a process of its own. It has no deadline. */
export function inspectorOf(connection: Connection, frameId: unknown): Send | undefined {
  return below(pages.get(connection)).find(({ targetId }) => targetId === frameId)?.inspected.send;
}

/** The engine's answer with a response's body, which only the inspector that heard the request has. */
export async function responseBody(connection: Connection, requestId: string): Promise<JsonObject> {
  const ask = ['Network.getResponseBody', { requestId }] as const;
  const worker = below(pages.get(connection)).find(({ inspected }) => inspected.finished.has(requestId))?.inspected;
  if (!worker) return connection.send(...ask);
  const answer = worker.send(...ask);
  if (await settlesWithin(answer, BODY_MS)) return asObject(await answer);
  // Its other requests would each wait as long.
  worker.finished.clear();
  return connection.send(...ask);
}

/** Passes their Network events on as if they were the page's. */
export async function followWorkers(connection: Connection, onUnheard: OnUnheard): Promise<void> {
  const page = new Inspected((method, params) => connection.send(method, params, { despiteDialog: true }), {
    onRequestEvent: (method, params) => connection.emit(method, params),
    onUnheard,
    orders: { commands: {} },
  });
  pages.set(connection, page);
  for (const event of ['attachedToTarget', 'receivedMessageFromTarget', 'detachedFromTarget'])
    connection.on(`Target.${event}`, (params) => page.hear(`Target.${event}`, params));
  try {
    await connection.send('Target.setAutoAttach', AUTO_ATTACH);
  } catch (error) {
    if (!(error instanceof ProtocolError)) throw error;
    // An engine so old that it lacks the command makes a worker's requests in the page.
    if (!error.isUnknownMethod) onUnheard(`The engine would not attach to workers (${error.said})`);
    return;
  }
  const sharedAreAttached = await followShared(connection, onUnheard);
  const allReady = sharedAreAttached().then(() => Promise.all([...page.children.values()].map(({ ready }) => ready)));
  await settlesWithin(allReady, SET_UP_MS);
}
