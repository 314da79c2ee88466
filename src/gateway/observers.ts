import { log } from '../core/log.ts';
import type { JsonObject } from '../core/objects.ts';
import { type CallObserver, errorResult, type ToolResult } from '../core/tool.ts';
import type { Caller, Client } from './parties.ts';

/** Who watches whose calls. An assistant has one observer at most, and it sees no other assistant's calls. */
export class Observers {
  private readonly byClient = new Map<Client | undefined, CallObserver>();

  get isOn(): boolean {
    return this.byClient.size > 0;
  }

  add(observer: CallObserver, { client }: Caller): () => void {
    this.byClient.set(client, observer);
    return () => {
      if (this.byClient.get(client) === observer) this.forget(client);
    };
  }

  forget(client: Client | undefined): void {
    this.byClient.delete(client);
  }

  /** Whatever the observer does, the call is made and its result is unchanged. */
  async around(name: string, args: JsonObject, caller: Caller, call: () => Promise<ToolResult>): Promise<ToolResult> {
    const tell = await this.byClient.get(caller.client)?.(name, args).catch(log.bug);
    let result = errorResult('The call failed.');
    try {
      result = await call();
      return result;
    } finally {
      try {
        tell?.(result);
      } catch (error) {
        log.bug(error);
      }
    }
  }
}
