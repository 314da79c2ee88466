// A case holds its device's lock across many calls, which may come from another gateway. They carry its name.
import { AsyncLocalStorage } from 'node:async_hooks';
import { RESERVATION_MS } from '../../cases/holder.ts';

type Lock = (signal: AbortSignal, work: () => Promise<void>) => Promise<void>;

interface Hold {
  holder: unknown;
  /** Runs `work` as if the holder of the lock had called it. */
  enter: <Value>(work: () => Value) => Value;
  expiry: NodeJS.Timeout;
  end(): Promise<void>;
}

export class Reservation {
  private hold: Hold | undefined;

  constructor(private readonly lock: Lock) {}

  /** Waits for the lock. False if this holder had it already. */
  async take(holder: unknown, signal: AbortSignal): Promise<boolean> {
    if (this.renew(holder)) return false;
    await new Promise<void>((onTaken, onFailure) => {
      const keep = (): Promise<void> =>
        new Promise((letGo) => {
          signal.throwIfAborted();
          const end = (): Promise<void> => {
            clearTimeout(expiry);
            this.hold = undefined;
            letGo();
            return unlocked;
          };
          const expiry = setTimeout(end, RESERVATION_MS).unref();
          this.hold = { holder, enter: AsyncLocalStorage.snapshot(), expiry, end };
          onTaken();
        });
      const unlocked = this.lock(signal, keep).catch(onFailure);
    });
    return true;
  }

  /** False if the holder does not have the device. */
  renew(holder: unknown): boolean {
    return this.of(holder)?.expiry.refresh() !== undefined;
  }

  /** Resolves once a cancelled call of the holder has let go of its key. False if the holder did not have the device. */
  async release(holder: unknown): Promise<boolean> {
    const hold = this.of(holder);
    await hold?.end();
    return hold !== undefined;
  }

  /** Lets the holder's call pass the lock. Anyone else's waits for it as usual. */
  admit<Value>(holder: unknown, work: () => Value): Value {
    const hold = this.of(holder);
    return hold ? hold.enter(work) : work();
  }

  async close(): Promise<void> {
    await this.hold?.end();
  }

  private of(holder: unknown): Hold | undefined {
    return this.hold?.holder === holder ? this.hold : undefined;
  }
}
