// One configured server through its life: started once on demand, restarted after a fault, stopped at the end.
import { setMaxListeners } from 'node:events';
import { hasFixedTools, type ServerPlan } from '../../config/plan.ts';
import { messageOf, UserError } from '../../core/errors.ts';
import { log } from '../../core/log.ts';
import { asObject, type JsonObject } from '../../core/objects.ts';
import type { ServerState } from '../../core/status.ts';
import { CancelledError, settlesWithin, sleep, TimeoutError, unlessAborted } from '../../core/waiting.ts';
import { redact } from '../../secrets/redact.ts';
import type { Connect } from '../downstreams/connect.ts';
import type { Caller, Client, Downstream, DownstreamHost } from '../parties.ts';
import { DisconnectedError, LoginNeededError, NoAnswerError, RpcError } from '../rpc/errors.ts';
import { BackOff } from './back-off.ts';
import { LIST_NAMES, LISTS, type ListName } from './listing.ts';
import { Offerings } from './offerings.ts';
import { type PageFiles, pageFilesOf } from './page-files.ts';
import { carriesInput, Relay } from './relay.ts';

/** A call waits out a pause up to this long; beyond it, it is told when to come back. */
const LONGEST_WAIT_FOR_RESTART_MS = 2000;
/** How long a start waits for the process before it, which may hold a port or a file. */
const HANDOVER_MS = 3000;
const PING_TIMEOUT_MS = 5000;

export interface MountHost {
  readonly connect: Connect;
  readonly project: string;
  /** The capabilities that servers are offered. */
  readonly offered: JsonObject;
  /** The assistant that owns the gateway, if it serves just one. */
  readonly soleClient: Client | undefined;
  /** Defined while that assistant is far behind in reading. Resolves when it has caught up. */
  readonly backlog: Promise<void> | undefined;
  onListsChanged(): void;
  onStarted(mount: Mount): void;
  onResourceUpdated(mount: Mount, params: JsonObject): void;
}

export class Mount {
  readonly offerings: Offerings;
  readonly warnings = new Set<string>();
  /** Defined while the server is up. */
  downstream: Downstream | undefined;
  starting: Promise<Downstream> | undefined;
  private readonly relay: Relay;
  private readonly pageFiles: PageFiles | undefined;
  private readonly backOff = new BackOff();
  private readonly closing = new Set<Promise<unknown>>();
  private failure: string | undefined;
  /** Ends the present connection, or the attempt at one. */
  private connection: AbortController | undefined;
  /** When it first left a ping unanswered, if it has answered nothing since. */
  private silentSince: number | undefined;
  private needsLogin = false;
  private isClosed = false;
  private onIdle: (() => void) | undefined;

  /** `plan` can be replaced by one with the same launch. */
  constructor(
    public plan: ServerPlan,
    private readonly host: MountHost,
  ) {
    this.offerings = new Offerings(plan.launch, () => host.onListsChanged());
    this.relay = new Relay(this, host);
    this.pageFiles = pageFilesOf(plan);
  }

  get isBusy(): boolean {
    return this.relay.isBusy;
  }

  /** The guards judge a call to our own tools by their definitions, which a list from the cache does not hold. */
  get lacksDefinitions(): boolean {
    return !this.downstream && hasFixedTools(this.plan.launch);
  }

  get state(): ServerState {
    if (this.plan.launch.kind === 'blocked') return 'disabled';
    if (this.downstream) return 'up';
    if (this.needsLogin) return 'needs-login';
    if (this.failure) return 'failed';
    return this.starting ? 'starting' : 'idle';
  }

  get problem(): string | undefined {
    const { key, launch } = this.plan;
    return launch.kind === 'blocked' ? `The server "${key}" is off. ${redact(launch.problem)}` : this.failure;
  }

  /** Starts the server now, unless its lists are known and it can wait for its first call. */
  boot(): void {
    const { use, isReplaced, lazy } = this.plan;
    // The catalog's servers list the same tools to every assistant.
    const canWait = lazy && this.offerings.isKnownFor(use && !isReplaced ? {} : this.host.offered);
    if (!canWait && this.state !== 'disabled' && this.backOff.isLongPast) this.start().catch(() => {});
  }

  /** Follows an earlier definition of the same server. Its tools stay listed until this one has its own. */
  succeed(earlier: Mount, retired: Promise<void>): void {
    if (this.plan.launch.kind === 'process') this.offerings.borrow(earlier.offerings);
    this.awaitClosing(retired);
    void retired
      .then(() => this.starting)
      .catch(() => {})
      .then(() => this.retry());
  }

  /** Starts a failed server at once, since what made it fail may be gone. */
  retry(): void {
    if (this.state !== 'failed' || this.isClosed) return;
    this.backOff.noteSuccess();
    this.start().catch(() => {});
  }

  /** However many callers race, the server starts once. */
  start(): Promise<Downstream> {
    if (this.downstream) return Promise.resolve(this.downstream);
    this.starting ??= this.open().finally(() => {
      this.starting = undefined;
    });
    return this.starting;
  }

  startFor(caller: Caller): Promise<Downstream> {
    return this.relay.during(caller, () => unlessAborted(this.start(), caller.signal)).finally(() => this.afterCall());
  }

  /** Sends a request once. Whatever goes wrong, it is never sent again, since it may have had an effect. */
  async request(method: string, params: JsonObject, caller: Caller): Promise<JsonObject> {
    const downstream = this.downstream ?? (await this.startFor(caller));
    const { key, timeoutMs } = this.plan;
    const isExcused = (): boolean => this.host.backlog !== undefined || this.relay.mayBeAsking(caller);
    const exchange = { timeoutMs, caller, isExcused };
    try {
      const send = (): Promise<JsonObject> => downstream.request(method, params, exchange);
      const result = await this.relay.during(caller, send, carriesInput(method, params));
      this.backOff.noteSuccess();
      this.silentSince = undefined;
      return result;
    } catch (error) {
      const notRepeated = 'The call may have had an effect, and was not repeated.';
      if (error instanceof DisconnectedError) {
        throw new UserError(
          `The server "${key}" stopped during the call: ${error.message}\n${notRepeated} The next call restarts the server.`,
        );
      }
      if (!(error instanceof NoAnswerError)) throw error;
      void this.dropIfHung(downstream);
      throw new TimeoutError(
        `Timed out: "${key}" gave no answer or progress for ${timeoutMs} ms. ${notRepeated} To wait longer, raise servers.${key}.timeoutMs.`,
      );
    } finally {
      this.pageFiles?.clean(caller.redactor, asObject(params.arguments).filename);
      this.afterCall();
    }
  }

  /** Passes a setting to the server if it is up. Nobody waits for the answer. */
  inform(method: string, params: JsonObject): void {
    this.downstream?.request(method, params, { timeoutMs: this.plan.timeoutMs }).catch(() => {});
  }

  renew(name: ListName): Promise<void> {
    return this.downstream ? this.offerings.renew(name, this.plan.startupTimeoutMs) : Promise.resolve();
  }

  /** Restarts the server, between calls, if a file that it was given has changed. A login is such a file. */
  followGivenFiles(): void {
    if (!(this.offerings.listing || this.needsLogin) || this.starting || this.relay.isBusy) return;
    if (!this.offerings.files.haveChanged({ isRunning: this.downstream !== undefined })) return;
    log.info(`A file of "${this.plan.key}" has changed; its lists are read anew.`);
    this.disconnect();
    this.backOff.noteSuccess();
    this.start().catch(() => {});
  }

  /** Lets the open calls end, each by its own deadline, and then closes. */
  async retire(): Promise<void> {
    if (this.relay.isBusy) await new Promise<void>((resolve) => (this.onIdle = resolve));
    await this.close();
  }

  async close(): Promise<void> {
    this.isClosed = true;
    this.disconnect();
    await this.starting?.catch(() => {});
    await Promise.all(this.closing);
  }

  private async open(): Promise<Downstream> {
    const { key, launch, startupTimeoutMs } = this.plan;
    const pause = this.backOff.remainingMs;
    if (launch.kind === 'blocked') throw new UserError(this.problem);
    if (this.isClosed) throw new UserError(`The server "${key}" was changed or turned off. Call again.`);
    if (pause > LONGEST_WAIT_FOR_RESTART_MS) {
      throw new UserError(`${this.failure}\nIt keeps failing, so the next try is in ${Math.ceil(pause / 1000)} s.`);
    }
    const connection = new AbortController();
    setMaxListeners(0, connection.signal);
    this.connection = connection;
    const changedMeanwhile = new Set<ListName>();
    let downstream: Downstream | undefined;
    try {
      if (pause > 0) await sleep(pause, connection.signal);
      if (this.closing.size > 0)
        await unlessAborted(settlesWithin(Promise.all(this.closing), HANDOVER_MS), connection.signal);
      this.offerings.files.take();
      downstream = await this.host.connect(launch, this.hostFor(connection, changedMeanwhile));
      await this.offerings.readFrom(downstream, startupTimeoutMs, this.host.offered);
      connection.signal.throwIfAborted();
    } catch (error) {
      this.offerings.giveBack();
      if (downstream) this.awaitClosing(downstream.close());
      if (error instanceof LoginNeededError) throw this.awaitLogin(error);
      if (!(error instanceof UserError || error instanceof RpcError)) log.bug(error);
      throw new UserError(this.noteFailure(`The server "${key}" failed to start: ${messageOf(error)}`));
    }
    [this.downstream, this.failure, this.needsLogin] = [downstream, undefined, false];
    for (const name of changedMeanwhile) void this.renew(name);
    this.host.onStarted(this);
    return downstream;
  }

  private hostFor(connection: AbortController, changedMeanwhile: Set<ListName>): DownstreamHost {
    const { key, startupTimeoutMs } = this.plan;
    return {
      key,
      startupTimeoutMs,
      project: this.host.project,
      offered: this.host.offered,
      signal: connection.signal,
      onAsk: (...question) => this.relay.ask(...question),
      onWarning: (text) => this.warnings.add(text),
      backlog: () => this.downstream && this.host.backlog,
      onReconnected: () => {
        if (this.connection !== connection || !this.downstream) return;
        for (const name of LIST_NAMES) void this.renew(name);
        this.host.onStarted(this);
      },
      onNotification: (method, params, caller) => {
        const changed = LIST_NAMES.filter((name) => method === `notifications/${LISTS[name].topic}/list_changed`);
        for (const name of changed) this.downstream ? void this.renew(name) : changedMeanwhile.add(name);
        if (method === 'notifications/resources/updated') this.host.onResourceUpdated(this, params);
        else this.relay.notify(method, params, caller);
      },
      onLost: (reason) => {
        if (this.connection !== connection) return;
        if (reason instanceof LoginNeededError) this.awaitLogin(reason);
        else if (this.downstream)
          this.noteFailure(`The server "${key}" stopped, and its next call restarts it: ${reason.message}`);
        this.disconnect(reason);
      },
    };
  }

  private awaitLogin(reason: LoginNeededError): LoginNeededError {
    if (this.failure !== redact(reason.message)) log.warn(reason.message);
    [this.failure, this.needsLogin] = [redact(reason.message), true];
    this.offerings.withdraw();
    return reason;
  }

  private noteFailure(text: string): string {
    if (!this.isClosed && this.failure !== redact(text)) log.warn(text);
    [this.failure, this.needsLogin] = [redact(text), false];
    this.backOff.noteFailure();
    return this.failure;
  }

  private afterCall(): void {
    if (this.relay.isBusy) return;
    if (this.downstream) this.offerings.afterWork();
    // A caller that has only waited for the start sends its request in this same turn.
    if (this.onIdle) setImmediate(() => this.relay.isBusy || this.onIdle?.());
  }

  /**
   * After a timeout, a server that does not even answer a ping is stuck for good. The calls that were open by then get
   * their full time, but later ones do not hold up its end, or a steady stream of them would for ever.
   */
  private async dropIfHung(downstream: Downstream): Promise<void> {
    const isExcused = (): boolean => this.host.backlog !== undefined;
    const answer = await downstream
      .request('ping', {}, { timeoutMs: PING_TIMEOUT_MS, isExcused })
      .catch((error: unknown) => error);
    if (this.downstream !== downstream) return;
    this.silentSince = answer instanceof NoAnswerError ? (this.silentSince ?? performance.now()) : undefined;
    if (this.silentSince === undefined || this.relay.hasCallFrom(this.silentSince)) return;
    this.noteFailure(`The server "${this.plan.key}" stopped answering and was ended. Its next call restarts it.`);
    this.disconnect();
  }

  private disconnect(reason: Error = new CancelledError('The server was stopped by the gateway.')): void {
    const { connection, downstream } = this;
    [this.connection, this.downstream, this.silentSince] = [undefined, undefined, undefined];
    connection?.abort(reason);
    if (downstream) this.awaitClosing(downstream.close().finally(() => this.pageFiles?.clean()));
    this.relay.forgetCallers();
  }

  private awaitClosing(work: Promise<void>): void {
    const closing = work.catch(log.bug).finally(() => this.closing.delete(closing));
    this.closing.add(closing);
  }
}
