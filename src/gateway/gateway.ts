// Holds the mounted servers and the connected assistants, and keeps both in step with the config.
import { OWN_KEY } from '../config/layer.ts';
import type { Config, ServerPlan } from '../config/plan.ts';
import { ownPlan } from '../config/plan-server.ts';
import { stringifyJson } from '../core/json.ts';
import { log } from '../core/log.ts';
import type { JsonObject } from '../core/objects.ts';
import { settlesWithin } from '../core/waiting.ts';
import { LongCalls } from './assistant/long-calls.ts';
import { ownPrompts } from './assistant/prompts.ts';
import { extraTools } from './assistant/tools.ts';
import { callToolForResult, isReadOnlyCall } from './call-path.ts';
import { type Connect, connector, type InProcessServers } from './downstreams/connect.ts';
import type { ToolServices } from './downstreams/in-process.ts';
import { isDatabase } from './guards/sql-arguments.ts';
import { lookUpTool } from './look-up.ts';
import { ClientMounts } from './mounts/client-mounts.ts';
import { LIST_NAMES, LISTS } from './mounts/listing.ts';
import { Mount, type MountHost } from './mounts/mount.ts';
import { Observers } from './observers.ts';
import type { Client } from './parties.ts';
import { TOPICS, type Topic } from './protocol.ts';
import { Resources } from './routing/resources.ts';
import { Routes } from './routing/routes.ts';
import { type ToolList, toolListOf } from './routing/tool-list.ts';
import { statusOf } from './status.ts';

/** Under the promised 8 s, with our own start counted in. Codex gives up on a server after 10 s. */
const FIRST_LIST_MS = 7500;
const OWN_LISTS_MS = 2000;
const GIVEN_FILES_POLL_MS = 500;

interface ServerOn extends Pick<ServerPlan, 'use'> {
  /** One of ours, or an outside server whose key, address or tools say so. */
  isDatabase: boolean;
}

export interface GatewayParts {
  servers: InProcessServers;
  /** By the name of a `qe__` tool: it is listed only while such a server is on. */
  needs: Readonly<Record<string, (server: ServerOn) => boolean>>;
}

export class Gateway implements MountHost {
  readonly connect: Connect;
  readonly resources = new Resources(this);
  readonly observers = new Observers();
  readonly longCalls = new LongCalls(() => this.config.assistant.handleAfterMs);
  readonly clientMounts: ClientMounts = new ClientMounts(this);
  /** What our own tools, and the cases of `run`, reach the gateway by. */
  readonly services: ToolServices = {
    call: (name, args, caller) => callToolForResult(this, name, args, caller),
    isReadOnly: (name, args) => isReadOnlyCall(this, name, args),
    lookUp: (name, caller) => lookUpTool(this, name, caller),
    observe: (observer, caller) => this.observers.add(observer, caller),
    servers: () => this.mounts.map(({ plan: { key, use }, state }) => ({ key, use, state })),
    status: () => statusOf(this),
    qe: () => this.config.qe.settings,
  };
  readonly clients = new Set<Client>();
  /** In the config's order, with our own tools last. */
  mounts: readonly Mount[] = [];
  offered: JsonObject = {};
  soleClient: Client | undefined;
  backlog: Promise<void> | undefined;
  /** The level that servers are asked to log at. */
  logLevel: string | undefined;
  /** Set while the config files hold a broken edit. */
  configProblem: string | undefined;
  callsInFlight = 0;
  private table: Routes | undefined;
  /** For assistants that get handles, and for those that do not. */
  private readonly toolLists = new Map<boolean, ToolList>();
  private firstList: Promise<unknown> | undefined;
  /** The lists as assistants last heard of them. Undefined until the first list is ready. */
  private announced: { routes: Routes; texts: string[] } | undefined;
  private readonly retiring = new Set<Mount>();
  private readonly logged = new Set<string>();
  private readonly poll = setInterval(() => {
    this.followGivenFiles();
    this.retryRemoteServers();
    this.clientMounts.tidy();
  }, GIVEN_FILES_POLL_MS).unref();

  constructor(
    public config: Config,
    private readonly parts: GatewayParts,
  ) {
    this.connect = connector(parts.servers, this.services);
    this.apply(config);
  }

  get project(): string {
    return this.config.project;
  }

  get routes(): Routes {
    this.table ??= new Routes(this.mounts, (mount, tool) => mount.plan.key === OWN_KEY && !this.hasNeedsOf(tool));
    return this.table;
  }

  toolListFor(clientName?: string): ToolList {
    const getsHandles = this.longCalls.handleAfterMs(clientName) !== undefined;
    const list =
      this.toolLists.get(getsHandles) ??
      toolListOf(this.routes, this.config.assistant, (deferred) => extraTools(deferred, getsHandles));
    this.toolLists.set(getsHandles, list);
    return list;
  }

  /** Starts the servers whose lists are not known. It waits for the first assistant, to offer them what it can do. */
  open(offered: JsonObject): void {
    if (this.firstList) return;
    this.offered = offered;
    for (const mount of this.mounts) mount.boot();
    const unlisted = this.mounts.filter((mount) => !mount.offerings.listing).map((mount) => mount.starting);
    this.firstList = settlesWithin(Promise.allSettled(unlisted), FIRST_LIST_MS).then(() => {
      this.announced = this.listsNow();
      this.logWarnings();
    });
  }

  /** Our own servers' tools count in the budget, which the handshake tells of. Listing them starts nothing. */
  async listOwnServers(): Promise<void> {
    const own = this.mounts.filter(({ plan, offerings }) => plan.launch.kind === 'in-process' && !offerings.listing);
    for (const mount of own) mount.boot();
    await settlesWithin(Promise.allSettled(own.map((mount) => mount.starting)), OWN_LISTS_MS);
  }

  /** Resolves once the first list is ready. Servers that are later than that arrive by `list_changed`. */
  async whenListed(): Promise<void> {
    await this.firstList;
  }

  /** Touches only the servers whose launch has changed. Guards and names apply to the next call. */
  apply(config: Config): void {
    [this.config, this.configProblem] = [config, undefined];
    const leaving = new Set(this.mounts);
    const mountFor = (plan: ServerPlan): Mount => {
      const launch = JSON.stringify(plan.launch);
      const kept = this.mounts.find(
        (mount) => mount.plan.key === plan.key && JSON.stringify(mount.plan.launch) === launch,
      );
      if (!kept) return new Mount(plan, this);
      leaving.delete(kept);
      const haveRootsChanged = String(kept.plan.policy.roots) !== String(plan.policy.roots);
      const isEdited = JSON.stringify(kept.plan) !== JSON.stringify(plan);
      kept.plan = plan;
      if (isEdited) kept.retry();
      if (haveRootsChanged) this.tellRootsChanged(kept);
      return kept;
    };
    this.mounts = [...config.servers, ownPlan(config.project)].map(mountFor);
    for (const mount of leaving) {
      this.retiring.add(mount);
      const retired = mount.retire().then(() => void this.retiring.delete(mount));
      this.mounts.find(({ plan }) => plan.key === mount.plan.key)?.succeed(mount, retired);
    }
    if (this.firstList) for (const mount of this.mounts) if (mount.state === 'idle') mount.boot();
    this.onListsChanged();
  }

  followGivenFiles(): void {
    if (this.firstList) for (const mount of this.mounts) mount.followGivenFiles();
  }

  tellRootsChanged(mount: Mount): void {
    if (this.offered.roots) mount.downstream?.notify('notifications/roots/list_changed');
  }

  setLogLevel(level: string): void {
    this.logLevel = level;
    for (const mount of this.mounts) this.tellLogLevel(mount);
  }

  onListsChanged(): void {
    this.table = undefined;
    this.toolLists.clear();
    if (this.announced) setImmediate(() => this.announce());
  }

  onStarted(mount: Mount): void {
    this.tellLogLevel(mount);
    this.resources.onStarted(mount);
  }

  onResourceUpdated(mount: Mount, params: JsonObject): void {
    this.resources.onUpdated(mount, params);
  }

  async close(): Promise<void> {
    clearInterval(this.poll);
    await Promise.all([...this.mounts, ...this.retiring, this.clientMounts].map((mount) => mount.close()));
  }

  /** A machine that was off, or behind a VPN that was down, has no listed tool whose call would try it again. */
  private retryRemoteServers(): void {
    for (const mount of this.mounts) if (mount.plan.launch.kind === 'remote' && mount.state === 'failed') mount.boot();
  }

  private hasNeedsOf(tool: string): boolean {
    const isNeeded = this.parts.needs[tool];
    if (!isNeeded) return true;
    return this.mounts
      .filter(({ plan }) => plan.key !== OWN_KEY && plan.launch.kind !== 'blocked')
      .some(({ plan, offerings }) =>
        isNeeded({ use: plan.use, isDatabase: isDatabase(plan, offerings.listing?.lists.tools?.entries) }),
      );
  }

  private tellLogLevel(mount: Mount): void {
    if (this.logLevel && mount.downstream?.capabilities.logging)
      mount.inform('logging/setLevel', { level: this.logLevel });
  }

  /** For each topic, a text that changes when any assistant's list does. */
  private listsNow(): { routes: Routes; texts: string[] } {
    const { routes, config } = this;
    const added: Record<Topic, unknown> = {
      tools: [
        config.assistant,
        config.servers.filter(({ defer }) => defer !== undefined).map(({ key, defer }) => [key, defer]),
      ],
      prompts: ownPrompts(config.servers),
      resources: undefined,
    };
    const listsOf = (topic: Topic): unknown[] =>
      LIST_NAMES.filter((name) => LISTS[name].topic === topic).map((name) => routes.listed[name]);
    return { routes, texts: TOPICS.map((topic) => stringifyJson([listsOf(topic), added[topic]])) };
  }

  private announce(): void {
    const before = this.announced;
    if (!before || before.routes === this.routes) return;
    const now = this.listsNow();
    this.announced = now;
    for (const topic of TOPICS.filter((_topic, at) => before.texts[at] !== now.texts[at])) {
      for (const client of this.clients) client.listChanged(topic);
    }
    this.logWarnings();
  }

  private logWarnings(): void {
    const { problems, warnings, servers } = statusOf(this);
    const ofServers = servers.flatMap(({ key, state, problem, warnings: own = [] }) => [
      ...(state === 'disabled' && problem ? [problem] : []),
      ...own.map((warning) => `${key}: ${warning}`),
    ]);
    for (const warning of [...problems, ...warnings, ...ofServers]) {
      if (!this.logged.has(warning)) log.warn(warning);
      this.logged.add(warning);
    }
  }
}
