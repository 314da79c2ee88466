import { hasFixedTools, type Launch } from '../../config/plan.ts';
import { messageOf } from '../../core/errors.ts';
import { stringifyJson } from '../../core/json.ts';
import type { JsonObject } from '../../core/objects.ts';
import { settlesWithin } from '../../core/waiting.ts';
import type { Downstream } from '../parties.ts';
import { DisconnectedError } from '../rpc/errors.ts';
import { GivenFiles } from './given-files.ts';
import { ListCache } from './list-cache.ts';
import { fetchList, LIST_NAMES, LISTS, type Listing, type ListName } from './listing.ts';

/** How long tools wait for a server's other lists. */
const OTHER_LISTS_MS = 1000;

/** What one server offers, kept fresh in memory and on disk. */
export class Offerings {
  /** Undefined until the server has been listed once, now or by an earlier gateway. */
  listing: Listing | undefined;
  readonly files: GivenFiles;
  private readonly cache: ListCache | undefined;
  private readonly running = new Map<ListName, Promise<void>>();
  private readonly queued = new Map<ListName, Promise<void>>();
  /** The listing is that of the server's earlier definition. */
  private isBorrowed = false;
  private source: Downstream | undefined;

  constructor(
    launch: Launch,
    private readonly onChange: () => void,
  ) {
    const given = 'givenFiles' in launch ? launch.givenFiles : undefined;
    this.files = new GivenFiles(given ?? []);
    this.cache = given || hasFixedTools(launch) ? new ListCache(launch) : undefined;
    const cached = this.cache?.read();
    if (!cached) return;
    this.files.stamps = cached.stamps;
    if (!this.files.haveChanged({ isRunning: false })) this.listing = cached.listing;
  }

  /** A server may list more tools to an assistant that can do more. */
  isKnownFor(offered: JsonObject): boolean {
    const { listing } = this;
    return (
      listing !== undefined && !this.isBorrowed && Object.keys(offered).every((name) => listing.offered.includes(name))
    );
  }

  borrow(earlier: Offerings): void {
    this.isBorrowed = !this.listing && earlier.listing !== undefined;
    this.listing ??= earlier.listing;
  }

  giveBack(): void {
    if (!this.isBorrowed) return;
    [this.listing, this.isBorrowed] = [undefined, false];
    this.onChange();
  }

  /** Reads every list of a server that has just started. Rejects if its tools cannot be listed. */
  async readFrom(downstream: Downstream, timeoutMs: number, offered: JsonObject): Promise<void> {
    const lists: Listing['lists'] = {};
    const { capabilities, instructions } = downstream;
    const listing: Listing = { capabilities, instructions, lists, offered: Object.keys(offered) };
    const others = LIST_NAMES.filter((name) => name !== 'tools').map((name) =>
      this.fetchInto(listing, downstream, name, timeoutMs),
    );
    lists.tools = await fetchList(downstream, 'tools', timeoutMs);
    await settlesWithin(Promise.all(others), OTHER_LISTS_MS);
    const before = this.listing?.lists;
    [this.listing, this.source, this.isBorrowed] = [listing, downstream, false];
    this.files.learnOutputs();
    this.publish(before, lists);
  }

  /** Reads one list again. Any number of requests during a read cost one further read. Never rejects. */
  renew(name: ListName, timeoutMs: number): Promise<void> {
    const running = this.running.get(name);
    if (running) {
      const queued =
        this.queued.get(name) ??
        running.then(() => {
          this.queued.delete(name);
          return this.renew(name, timeoutMs);
        });
      this.queued.set(name, queued);
      return queued;
    }
    if (!this.listing || !this.source) return Promise.resolve();
    const read = this.fetchInto(this.listing, this.source, name, timeoutMs).finally(() => this.running.delete(name));
    this.running.set(name, read);
    return read;
  }

  /** Takes the server's entries off the lists, also for later gateways. */
  withdraw(): void {
    if (!this.listing) return;
    this.listing = undefined;
    this.cache?.remove();
    this.onChange();
  }

  /** Call when the server has answered its last open call. */
  afterWork(): void {
    if (this.files.learnOutputs()) this.save();
  }

  private async fetchInto(listing: Listing, downstream: Downstream, name: ListName, timeoutMs: number): Promise<void> {
    const before = listing.lists[name];
    try {
      listing.lists[name] = await fetchList(downstream, name, timeoutMs);
    } catch (error) {
      if (error instanceof DisconnectedError) return;
      const entries = before?.entries ?? [];
      listing.lists[name] = { entries, warnings: [`Its ${LISTS[name].method} failed: ${messageOf(error)}`] };
    }
    if (listing === this.listing) this.publish(before, listing.lists[name]);
  }

  private save(): void {
    if (this.listing) this.cache?.write({ listing: this.listing, stamps: this.files.stamps });
  }

  /** Most reads find the lists as they were, and a change costs the gateway its whole table. */
  private publish(before: unknown, now: unknown): void {
    this.save();
    if (stringifyJson(before) !== stringifyJson(now)) this.onChange();
  }
}
