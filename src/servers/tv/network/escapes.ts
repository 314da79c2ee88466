// Requests for data that a stub or `offline` should have stopped, and that a server answered all the same.
import { asObject } from '../../../core/objects.ts';
import type { Connection } from '../protocol/connection.ts';

const DATA = /^(XHR|Fetch|EventSource)$/;
const MOST_WATCHED = 1000;
const MOST_TOLD = 3;
/** The status text of a stub's answer. */
export const STUB_PHRASE = 'Stub';

export interface Asked {
  method: string;
  url: string;
}

export class Escapes {
  /** Whether the faults that are in place stop a request. */
  private stops: (request: Asked) => boolean = () => false;
  private readonly watched = new Map<unknown, Asked>();
  private found: Asked[] = [];

  listen(connection: Connection): void {
    this.watched.clear();
    connection.on('Network.requestWillBeSent', ({ requestId, request }) => {
      const asked = { method: String(asObject(request).method), url: String(asObject(request).url) };
      const isWatched = /^https?:/.test(asked.url) && asked.method !== 'OPTIONS' && this.stops(asked);
      if (isWatched && this.watched.set(requestId, asked).size > MOST_WATCHED)
        this.watched.delete(this.watched.keys().next().value);
    });
    connection.on('Network.requestServedFromCache', ({ requestId }) => this.watched.delete(requestId));
    connection.on('Network.responseReceived', ({ requestId, type, response }) => {
      const asked = this.watched.get(requestId);
      const { statusText, fromDiskCache, fromServiceWorker } = asObject(response);
      const isOfServer = statusText !== STUB_PHRASE && !fromDiskCache && !fromServiceWorker;
      this.watched.delete(requestId);
      if (asked && isOfServer && DATA.test(String(type)) && this.found.length < MOST_TOLD) this.found.push(asked);
    });
  }

  /** While the faults change, a request may meet the old ones or the new. */
  async during<Value>(change: () => Promise<Value>, stops: Escapes['stops']): Promise<Value> {
    this.stops = () => false;
    this.watched.clear();
    const result = await change();
    this.stops = stops;
    return result;
  }

  take(): Asked[] {
    return this.found.splice(0);
  }
}
