/** What waiting needs of an `AbortSignal`. */
export interface Signal {
  readonly aborted: boolean;
  readonly reason: unknown;
  throwIfAborted(): void;
  addEventListener(type: 'abort', listener: () => void): void;
  removeEventListener(type: 'abort', listener: () => void): void;
}

/** A signal and its controller in one. Each request has one, and Node's own costs as much as reading the request. */
export class Cancellation implements Signal {
  aborted = false;
  reason: unknown;
  private listeners: (() => void)[] = [];

  abort(reason: unknown): void {
    if (this.aborted) return;
    [this.aborted, this.reason] = [true, reason];
    for (const listener of this.listeners) listener();
    this.listeners = [];
  }

  throwIfAborted(): void {
    if (this.aborted) throw this.reason;
  }

  addEventListener(_type: 'abort', listener: () => void): void {
    this.listeners.push(listener);
  }

  removeEventListener(_type: 'abort', listener: () => void): void {
    this.listeners = this.listeners.filter((other) => other !== listener);
  }
}

/** Aborts with the first of `sources` that does. Only for sources that live no longer than one request. */
export function firstOf(...sources: Signal[]): Signal {
  const joined = new Cancellation();
  for (const source of sources) {
    if (source.aborted) joined.abort(source.reason);
    else source.addEventListener('abort', () => joined.abort(source.reason));
  }
  return joined;
}
