// One device while the gateway runs: its connection, what was collected from it, and its lock.
import { join } from 'node:path';
import { messageOf } from '../../core/errors.ts';
import { homeFolder } from '../../core/installation.ts';
import { withReentrantLock } from '../../core/lock.ts';
import { digest, quote } from '../../core/text.ts';
import { CancelledError, settlesWithin, TimeoutError } from '../../core/waiting.ts';
import { newCollectors } from './collectors/index.ts';
import { type AppProfile, readAppProfile } from './config/app-profile.ts';
import type { Device } from './config/device.ts';
import { App } from './driving/app.ts';
import { awaitBoot } from './driving/boot.ts';
import { Pace } from './driving/pace.ts';
import { Refs } from './driving/refs.ts';
import { Speed } from './driving/speed.ts';
import { NetworkFaults } from './network/faults.ts';
import { platformOf } from './platforms/index.ts';
import type { Environment, Platform, StartOptions } from './platforms/platform.ts';
import { Connection } from './protocol/connection.ts';
import { NoInspectorError } from './protocol/discovery.ts';
import { AppError, DisconnectedError } from './protocol/errors.ts';
import { Page } from './protocol/page.ts';
import type { NetworkRemote } from './remotes/socket.ts';
import { Reservation } from './reservation.ts';

const LOCK_WAIT_MS = 300_000;
const SILENT_PAGE =
  'The inspector is open, but its page does not answer. The app is frozen or still loading, or an alert() opened before we attached: close that with the remote, or restart the app.';

export class Session {
  readonly platform: Platform;
  readonly collectors = newCollectors();
  readonly refs = new Refs();
  readonly pace = new Pace();
  readonly speed = new Speed();
  readonly networkFaults = new NetworkFaults();
  readonly reservation = new Reservation((signal, work) => this.exclusively(signal, work));
  readonly inputMode: NonNullable<Device['inputMode']>;
  /** Counts the times that the lock was taken. */
  turns = 0;
  /** The last start that a tool made only in order to read. */
  startForReading: { turn: number; endedAt: number; bootReady: object | undefined } | undefined;
  private holders = 0;
  private remote: NetworkRemote | undefined;
  private page: Page | undefined;
  private opening: Promise<Page> | undefined;
  /** Why the last connection ended, until a call has been told. */
  private untoldLoss: string | undefined;
  private readonly closing = new AbortController();

  constructor(
    public device: Device,
    env: Environment,
  ) {
    this.platform = platformOf(device, env);
    this.inputMode = device.inputMode ?? (device.platform === 'pc' ? 'trusted' : 'synthetic');
  }

  /** The page, if it is connected now. */
  get livePage(): Page | undefined {
    return this.page?.connection.closedBecause === undefined ? this.page : undefined;
  }

  get isClosed(): boolean {
    return this.closing.signal.aborted;
  }

  get hasConnected(): boolean {
    return this.page !== undefined;
  }

  /** As its file is now. */
  get profile(): AppProfile {
    return readAppProfile(this.device);
  }

  /** Runs `work` as the only driver of the device, among all processes. Calls made inside `work` get the lock too. */
  exclusively<Value>(signal: AbortSignal, work: () => Promise<Value>): Promise<Value> {
    const path = join(homeFolder(), 'locks', `tv-${digest(this.platform.address, 16)}`);
    const busy = `Another call or process has been driving ${quote(this.device.id)} for ${LOCK_WAIT_MS / 1000} s. Wait for it, or end it.`;
    return withReentrantLock(path, { timeoutMs: LOCK_WAIT_MS, busy, signal }, () => {
      this.turns++;
      this.holders++;
      return work().finally(() => this.holders--);
    });
  }

  /** The running app. Attaches if need be, and starts the app if it does not run. */
  async app(signal: AbortSignal): Promise<App> {
    const { profile } = this;
    await this.opening?.catch(() => {});
    const page = this.livePage ?? (await this.attach().catch((error: unknown) => this.startInstead(error, signal)));
    return new App(this, page, profile, signal);
  }

  /** Connects to the app as it is. */
  attach(): Promise<Page> {
    return this.opening ?? this.open(() => this.platform.attach(), false);
  }

  /** Ends the app and starts it anew. The caller holds the lock. */
  async start(signal: AbortSignal, options: StartOptions = {}): Promise<Page> {
    const { platform } = this;
    while (this.opening) await this.opening.catch(() => {});
    const either = AbortSignal.any([signal, this.closing.signal]);
    return this.open(() => {
      this.disconnect('the app was launched anew');
      this.resetCollectors();
      return platform.start?.(either, options) ?? platform.attach();
    }, true);
  }

  /** The TV's own remote service. The first time, its viewer must allow ours. */
  async networkRemote(signal: AbortSignal): Promise<NetworkRemote> {
    if (this.remote?.isOpen) return this.remote;
    this.remote?.close();
    this.remote = await (await import('./remotes/connect.ts')).connectRemote(this.device, signal);
    return this.remote;
  }

  resetCollectors(): void {
    for (const collector of Object.values(this.collectors)) collector.reset();
  }

  /** Call when an error has told of a lost connection, so that the next call does not fail for it too. */
  noteFailure(error: unknown): void {
    if (error instanceof DisconnectedError) this.untoldLoss = undefined;
  }

  disconnect(reason: string): void {
    this.page?.connection.close(reason);
    this.untoldLoss = undefined;
  }

  async close(): Promise<void> {
    this.closing.abort(new CancelledError("The device's settings changed, or the gateway is stopping."));
    await settlesWithin(this.reservation.close(), 500);
    if (this.livePage && this.device.platform !== 'pc') await settlesWithin(this.livePage.leave(), 500);
    this.disconnect("the device's settings changed, or the gateway is stopping");
    this.remote?.close();
    await this.platform.close?.();
  }

  private async startInstead(error: unknown, signal: AbortSignal): Promise<Page> {
    const loss = this.untoldLoss;
    this.untoldLoss = undefined;
    // To start it again in silence would hide a crash.
    if (loss !== undefined && this.platform.start) {
      throw new AppError(
        `The app is gone since the last call (${loss}). ${messageOf(error)} Read its console, or call again to launch it anew.`,
      );
    }
    const isFrozen = error instanceof TimeoutError && this.hasConnected;
    if (!(error instanceof NoInspectorError || isFrozen) || !this.platform.start) throw error;
    return this.exclusively(signal, async () => {
      if (this.livePage) return this.livePage;
      const page = await this.start(signal);
      const bootReady = await awaitBoot(new App(this, page, this.profile, signal));
      if (this.holders === 1) this.startForReading = { turn: this.turns, endedAt: performance.now(), bootReady };
      return page;
    });
  }

  private open(findSocket: () => Promise<string>, isNew: boolean): Promise<Page> {
    const connect = async (): Promise<Page> => {
      const connection = await Connection.open(await findSocket());
      const page = new Page(connection, () => this.collectors.network.sinceLaunch);
      try {
        await connection.attempt('Page.enable');
        await connection.attempt('Inspector.enable');
        for (const collector of Object.values(this.collectors)) await collector.listen(connection);
        this.networkFaults.servesHbbtv = this.platform.servesHbbtv ?? false;
        await this.networkFaults.listen(page);
        await this.platform.prepare?.(connection, isNew);
        this.closing.signal.throwIfAborted();
      } catch (error) {
        connection.close('it could not be set up');
        throw error instanceof TimeoutError ? new TimeoutError(SILENT_PAGE) : error;
      }
      this.untoldLoss = undefined;
      connection.on('closed', () => {
        this.untoldLoss = connection.closedBecause;
      });
      this.page = page;
      return page;
    };
    const opening = connect().finally(() => {
      if (this.opening === opening) this.opening = undefined;
    });
    this.opening = opening;
    return opening;
  }
}
