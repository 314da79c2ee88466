// In the modern era a server cannot ask. It answers `input_required`, and the assistant sends the request again with
// the input. The call behind it stays open meanwhile, so it runs once.
import { randomUUID } from 'node:crypto';
import { Cancellation, type Signal } from '../../core/cancellation.ts';
import { asObject, isObject, type JsonObject } from '../../core/objects.ts';
import { CancelledError, TimeoutError } from '../../core/waiting.ts';
import { ASK_TIMEOUT_MS } from '../protocol.ts';
import { CODES, rpcError } from '../rpc/errors.ts';
import type { Incoming, Peer } from '../rpc/peer.ts';

interface Question {
  request: JsonObject;
  resolve(answer: JsonObject): void;
  reject(error: unknown): void;
}

/** One request of the assistant's: the first, or a repeat with input. */
export interface Round {
  params: JsonObject;
  incoming: Incoming;
  /** Over HTTP, each round has a connection of its own. */
  peer: Peer;
}

export class OpenCall {
  /** Undefined while the assistant is gathering input. */
  round: Round | undefined;
  readonly signal = new Cancellation();
  private readonly questions = new Map<string, Question>();
  /** An assistant that knows a server's questions may bring the answers with its first request. */
  private answeredAhead = new Map<string, unknown>();
  private asked = 0;
  private outcome: Promise<JsonObject> | undefined;
  private hasEnded = false;
  private wake: (() => void) | undefined;

  constructor(readonly subject: string) {}

  ask(method: string, params: JsonObject, signal: Signal, name?: string): Promise<JsonObject> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const given = name === undefined ? undefined : this.answeredAhead.get(name);
      if (isObject(given)) {
        this.answeredAhead.delete(String(name));
        return resolve(given);
      }
      const key = name === undefined || this.questions.has(name) ? `input-${++this.asked}` : name;
      this.questions.set(key, { request: { method, params }, resolve, reject });
      signal.addEventListener('abort', () => this.questions.delete(key) && reject(signal.reason));
      this.wake?.();
    });
  }

  /** Resolves with the result, or with undefined when there are questions. `run` is used in the first round only. */
  async play(round: Round, run: () => Promise<JsonObject>): Promise<JsonObject | undefined> {
    this.round = round;
    round.incoming.signal.addEventListener('abort', () => this.abort(round.incoming.signal.reason));
    for (const [key, answer] of Object.entries(asObject(round.params.inputResponses))) {
      if (!isObject(answer)) continue;
      this.questions.get(key)?.resolve(answer);
      this.questions.delete(key);
    }
    if (!this.outcome) {
      const end = (): void => {
        this.hasEnded = true;
        this.wake?.();
      };
      this.answeredAhead = new Map(Object.entries(asObject(round.params.inputResponses)));
      this.outcome = run();
      this.outcome.then(end, end);
    }
    // Questions go before the result, since one may be carried for another call to the same server.
    while (this.questions.size === 0 && !this.hasEnded) await new Promise<void>((resolve) => (this.wake = resolve));
    this.round = undefined;
    return this.questions.size > 0 ? undefined : this.outcome;
  }

  inputRequests(): JsonObject {
    return Object.fromEntries([...this.questions].map(([key, { request }]) => [key, request]));
  }

  abort(reason: unknown): void {
    this.signal.abort(reason);
    for (const question of this.questions.values()) question.reject(reason);
    this.questions.clear();
  }
}

export class InputRounds {
  private readonly waiting = new Map<string, { call: OpenCall; timer: NodeJS.Timeout }>();

  async serve(method: string, round: Round, run: (call: OpenCall) => Promise<JsonObject>): Promise<JsonObject> {
    const { requestState, name, uri } = round.params;
    const subject = `${method} ${name ?? uri}`;
    const call = requestState === undefined ? new OpenCall(subject) : this.resume(String(requestState), subject);
    const result = await call.play(round, () => run(call));
    if (result) return result;

    const state = randomUUID();
    const giveUp = (): void => {
      this.waiting.delete(state);
      call.abort(new TimeoutError('The assistant did not come back with the input.'));
    };
    this.waiting.set(state, { call, timer: setTimeout(giveUp, ASK_TIMEOUT_MS).unref() });
    return { resultType: 'input_required', inputRequests: call.inputRequests(), requestState: state };
  }

  close(): void {
    for (const { call, timer } of this.waiting.values()) {
      clearTimeout(timer);
      call.abort(new CancelledError('The assistant has gone.'));
    }
    this.waiting.clear();
  }

  private resume(state: string, subject: string): OpenCall {
    const waiting = this.waiting.get(state);
    if (waiting?.call.subject !== subject) {
      throw rpcError(CODES.invalidParams, 'This requestState is unknown, used or expired. The call was not run again.');
    }
    clearTimeout(waiting.timer);
    this.waiting.delete(state);
    return waiting.call;
  }
}
