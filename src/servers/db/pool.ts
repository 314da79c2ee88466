import { unlessAborted } from '../../core/waiting.ts';
import type { Session } from './driver.ts';

/** Staging databases allow few connections, and several assistants may share one. */
const MOST_SESSIONS = 8;
const IDLE_MS = 60_000;

/** Bounds the calls that run at once, and keeps read-only sessions for the next call. */
export class Pool {
  private readonly idle = new Map<Session, NodeJS.Timeout>();
  private readonly waiting = new Set<() => void>();
  private running = 0;
  private isClosed = false;

  async inTurn<Value>(signal: AbortSignal, work: () => Promise<Value>): Promise<Value> {
    while (this.running >= MOST_SESSIONS) {
      const turn = new Promise<void>((resolve) => this.waiting.add(resolve));
      await unlessAborted(turn, signal);
    }
    this.running++;
    try {
      return await work();
    } finally {
      this.running--;
      for (const wake of this.waiting) wake();
      this.waiting.clear();
    }
  }

  take(): Session | undefined {
    for (const [session, timer] of this.idle) {
      clearTimeout(timer);
      this.idle.delete(session);
      if (session.isAlive) return session;
    }
    return undefined;
  }

  keep(session: Session): void {
    const drop = (): void => {
      this.idle.delete(session);
      session.close();
    };
    if (this.isClosed) drop();
    else this.idle.set(session, setTimeout(drop, IDLE_MS).unref());
  }

  close(): void {
    this.isClosed = true;
    for (let session = this.take(); session; session = this.take()) session.close();
  }
}
