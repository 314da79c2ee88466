// Reads and subscriptions, by a namespaced URI or by a server's own, as tool results hold them.
import { LIMITS, LimitError } from '../../core/limits.ts';
import { asObject, isObject, type JsonObject } from '../../core/objects.ts';
import { quote } from '../../core/text.ts';
import type { ToolResult } from '../../core/tool.ts';
import type { Mount } from '../mounts/mount.ts';
import type { Caller, Client } from '../parties.ts';
import { CODES, rpcError } from '../rpc/errors.ts';
import type { Routes } from './routes.ts';
import { exposeUri, splitUri } from './uris.ts';

const LINKS_REMEMBERED = 1000;

interface Target {
  mount: Mount;
  ownUri: string;
}

interface Subscription {
  client: Client;
  key: string;
  ownUri: string;
  /** As the client wrote it. */
  uri: string;
}

function entriesOf(mount: Mount, list: 'resources' | 'resourceTemplates'): JsonObject[] {
  return mount.offerings.listing?.lists[list]?.entries ?? [];
}

export class Resources {
  private subscriptions: Subscription[] = [];
  /** The server behind each URI that a tool result linked to. */
  private readonly links = new Map<string, string>();

  constructor(
    private readonly gateway: {
      readonly mounts: readonly Mount[];
      readonly routes: Routes;
      whenListed(): Promise<void>;
    },
  ) {}

  async resolve(uri: string): Promise<Target> {
    const split = splitUri(uri);
    const named = this.gateway.mounts.find(
      ({ plan }) => plan.prefix && this.gateway.routes.names.prefixOf(plan.key) === split?.prefix,
    );
    if (named && split) return { mount: named, ownUri: split.ownUri };

    if (!this.ownerOf(uri)) await this.gateway.whenListed();
    const mount = this.ownerOf(uri);
    if (mount) return { mount, ownUri: uri };
    throw rpcError(
      CODES.resourceNotFound,
      `No server has the resource ${quote(uri)}. Take a URI from resources/list.`,
      { uri },
    );
  }

  async read(uri: string, caller: Caller): Promise<JsonObject> {
    const { mount, ownUri } = await this.resolve(uri);
    const result = await mount.request('resources/read', { uri: ownUri }, caller);
    if (uri === ownUri || !Array.isArray(result.contents)) return result;
    const expose = (item: unknown): unknown =>
      isObject(item) && typeof item.uri === 'string'
        ? { ...item, uri: exposeUri(this.gateway.routes.names, mount.plan, item.uri) }
        : item;
    return { ...result, contents: result.contents.map(expose) };
  }

  async subscribe(uri: string, client: Client, caller: Caller): Promise<void> {
    const { mount, ownUri } = await this.resolve(uri);
    if (!mount.downstream) await mount.startFor(caller);
    const held = this.subscriptions.filter((one) => one.client === client);
    if (held.some((one) => one.uri === uri)) return;
    if (held.length >= LIMITS.subscriptions.max)
      throw new LimitError(LIMITS.subscriptions, 'This subscription', 'End some first.');
    // Noted first: an update can arrive together with the answer.
    const subscription = { client, key: mount.plan.key, ownUri, uri };
    this.subscriptions.push(subscription);
    try {
      await mount.request('resources/subscribe', { uri: ownUri }, caller);
    } catch (error) {
      this.subscriptions = this.subscriptions.filter((one) => one !== subscription);
      throw error;
    }
  }

  /** Without `uri`, ends all of the client's subscriptions. */
  unsubscribe(client: Client, uri?: string): void {
    const isEnding = (one: Subscription): boolean => one.client === client && (uri === undefined || one.uri === uri);
    const ending = this.subscriptions.filter(isEnding);
    this.subscriptions = this.subscriptions.filter((one) => !isEnding(one));
    for (const { key, ownUri } of ending) {
      if (this.subscriptions.some((one) => one.key === key && one.ownUri === ownUri)) continue;
      this.gateway.mounts.find((mount) => mount.plan.key === key)?.inform('resources/unsubscribe', { uri: ownUri });
    }
  }

  /** A restarted server has forgotten its subscribers. */
  onStarted(mount: Mount): void {
    const uris = new Set(this.subscriptions.filter(({ key }) => key === mount.plan.key).map(({ ownUri }) => ownUri));
    for (const uri of uris) mount.inform('resources/subscribe', { uri });
  }

  onUpdated(mount: Mount, params: JsonObject): void {
    const updated = String(params.uri);
    for (const { client, key, ownUri, uri } of this.subscriptions) {
      // An update may name a part of what was subscribed to.
      const isPart = updated.startsWith(ownUri.endsWith('/') ? ownUri : `${ownUri}/`);
      if (key !== mount.plan.key || (updated !== ownUri && !isPart)) continue;
      client.resourceUpdated({ ...params, uri: uri + updated.slice(ownUri.length) }, uri);
    }
  }

  noteLinks(mount: Mount, result: ToolResult): void {
    for (const block of Array.isArray(result.content) ? result.content : []) {
      const { uri } = asObject(block?.type === 'resource' ? block.resource : block);
      if (typeof uri !== 'string' || uri.length > 8192) continue;
      this.links.delete(uri);
      this.links.set(uri, mount.plan.key);
      if (this.links.size > LINKS_REMEMBERED) this.links.delete(this.links.keys().next().value as string);
    }
  }

  /** Undefined also when several namespaced servers could be meant: a guess might read the wrong one's data. */
  private ownerOf(uri: string): Mount | undefined {
    const mounts = this.gateway.mounts.filter((mount) => mount.offerings.listing?.capabilities.resources);
    const lists = (mount: Mount): boolean => entriesOf(mount, 'resources').some((entry) => entry.uri === uri);
    const fits = (mount: Mount): boolean =>
      entriesOf(mount, 'resourceTemplates').some(
        ({ uriTemplate }) => uriTemplate === uri || uri.startsWith(String(uriTemplate).split('{')[0] || '\0'),
      );
    const bare = mounts.filter(({ plan }) => !plan.prefix);
    const claiming = mounts.filter((mount) => lists(mount) || fits(mount));
    return (
      bare.find(lists) ??
      mounts.find(({ plan }) => plan.key === this.links.get(uri)) ??
      bare.find(fits) ??
      (claiming.length === 1 ? claiming[0] : bare[0])
    );
  }
}
