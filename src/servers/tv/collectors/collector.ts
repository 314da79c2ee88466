import type { Connection } from '../protocol/connection.ts';

/** Keeps what a device reports, across its connections. List a new one in index.ts. */
export interface Collector {
  /** Subscribes to a new connection and enables its domains. On `pc` this runs before the app loads. */
  listen(connection: Connection): Promise<void>;
  /** The app is launched or reloaded. */
  reset(): void;
}

/** The newest `size` entries, and a count of those that had to go. */
export class Ring<Entry> {
  readonly entries: Entry[] = [];
  dropped = 0;

  constructor(private readonly size: number) {}

  add(entry: Entry): void {
    if (this.entries.push(entry) <= this.size) return;
    this.entries.shift();
    this.dropped++;
  }

  clear(): void {
    this.entries.length = 0;
    this.dropped = 0;
  }
}
