// Carries a server's questions and log messages to the right assistant.

import { basename } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { ServerPlan } from '../../config/plan.ts';
import { Cancellation, type Signal } from '../../core/cancellation.ts';
import { isTooWideForProject } from '../../core/installation.ts';
import { LIMITS, LimitError } from '../../core/limits.ts';
import { asObject, type JsonObject } from '../../core/objects.ts';
import type { Askable, Caller, Client } from '../parties.ts';
import { ASKS } from '../protocol.ts';
import { CODES, methodNotFound, NoAnswerError, rpcError } from '../rpc/errors.ts';

interface OpenCall {
  caller: Caller;
  startedAt: number;
  asks: number;
  /** The server has been given something of the caller's own: an argument, an address or an answer. */
  hasInput: boolean;
}

interface Answered {
  client: Client;
  hasInput: boolean;
}

interface GivenUp {
  client: string | undefined;
  until: number;
}

/** A server may go on with a call that was given up, and still talk about it. */
const GIVEN_UP_MS = 30_000;

/** Of the assistants that have left, the last few stand for all. */
const KEPT_GONE = 8;

interface Question {
  /** The calls that it may belong to, and that have not been given up. */
  callers: Set<Caller>;
  withdrawal: Cancellation;
}

function rootsResult(folders: string[]): JsonObject {
  return { roots: folders.map((folder) => ({ uri: pathToFileURL(folder).href, name: basename(folder) })) };
}

/** A completion starts no work that could go on. */
export function carriesInput(method: string, params: JsonObject): boolean {
  if (method === 'completion/complete') return false;
  return params.uri !== undefined || Object.keys(asObject(params.arguments)).length > 0;
}

export class Relay {
  private readonly calls = new Set<OpenCall>();
  /** The last two assistants that gave up a call; of any two, one is someone else. */
  private givenUp: GivenUp[] = [];
  /** The assistants that the server has answered, by id. It may go on logging about their calls. */
  private readonly answered = new Map<string, Answered>();
  /** It has logged while no call was open, or holds the input of an assistant that is no longer listed. */
  private mayTellOfTheGone = false;
  private readonly questions = new Set<Question>();

  constructor(
    private readonly server: { readonly plan: ServerPlan },
    private readonly gateway: { readonly project: string; readonly soleClient: Client | undefined },
  ) {}

  get isBusy(): boolean {
    return this.calls.size > 0;
  }

  /** Whether a call that was open at `time` still is. */
  hasCallFrom(time: number): boolean {
    const [oldest] = this.calls;
    return oldest !== undefined && oldest.startedAt <= time;
  }

  /** Whether this call may be waiting for the assistant's answer to a question. */
  mayBeAsking(caller: Caller): boolean {
    return [...this.questions].some(({ callers }) => callers.has(caller));
  }

  /** While `work` runs, `caller` is one of those whom the server may be talking to. */
  async during<Value>(caller: Caller, work: () => Promise<Value>, hasInput = false): Promise<Value> {
    const call = { caller, startedAt: performance.now(), asks: 0, hasInput };
    this.calls.add(call);
    try {
      return await work();
    } catch (error) {
      if (caller.signal.aborted || error instanceof NoAnswerError) this.noteGivenUp(caller.client?.id);
      throw error;
    } finally {
      this.calls.delete(call);
      if (caller.client && caller.client !== this.gateway.soleClient) this.noteAnswered(caller.client, call);
      if (caller.signal.aborted) this.withdrawQuestionsOf(caller);
    }
  }

  async ask(
    method: string,
    params: JsonObject,
    signal: Signal,
    knownCaller?: Caller,
    name?: string,
  ): Promise<JsonObject> {
    const capability = ASKS.get(method);
    if (!capability) throw methodNotFound(method);
    const { roots } = this.server.plan.policy;
    // Servers take the answer in place of their own limits, so the assistant's roots must not reach this one.
    if (method === 'roots/list' && roots) return rootsResult(roots);

    const call = knownCaller ? undefined : this.likeliestCall();
    const party = knownCaller ?? this.partyFor(call);
    if (!party?.capabilities[capability]) {
      const { project } = this.gateway;
      const isOffered = !isTooWideForProject(project) && this.server.plan.launch.kind !== 'remote';
      if (method === 'roots/list') return rootsResult(isOffered ? [project] : []);
      throw rpcError(
        party ? CODES.methodNotFound : CODES.invalidRequest,
        `No assistant can be asked for ${capability} now.`,
      );
    }
    if (this.questions.size >= LIMITS.openQuestions.max) {
      throw new LimitError(LIMITS.openQuestions, 'This question', 'Wait for the answers to earlier ones.');
    }
    const callers = new Set(knownCaller ? [knownCaller] : [...this.calls].map((open) => open.caller));
    const question = { callers, withdrawal: new Cancellation() };
    const withdraw = (): void => question.withdrawal.abort(signal.reason);
    signal.throwIfAborted();
    signal.addEventListener('abort', withdraw);
    this.questions.add(question);
    if (call) call.asks++;
    for (const open of this.calls) open.hasInput ||= callers.has(open.caller);
    try {
      return await party.ask(method, params, question.withdrawal, name);
    } finally {
      signal.removeEventListener('abort', withdraw);
      this.questions.delete(question);
      if (call) call.asks--;
    }
  }

  notify(method: string, params: JsonObject, knownCaller?: Caller): void {
    const call = this.likeliestCall();
    this.mayTellOfTheGone ||= method === 'notifications/message' && !this.isBusy && this.answered.size > 0;
    if (!knownCaller && call && this.mayBeAboutAnother(call)) return;
    const party = knownCaller ?? this.partyFor(call);
    if (method === 'notifications/message') party?.tell(method, { logger: this.server.plan.key, ...params });
    else if (method === 'notifications/elicitation/complete') party?.tell(method, params);
  }

  /** A new process has nothing to say about earlier calls. */
  forgetCallers(): void {
    this.answered.clear();
    this.mayTellOfTheGone = false;
  }

  private noteAnswered(client: Client, call: OpenCall): void {
    const hasInput = call.hasInput || this.answered.get(client.id)?.hasInput === true;
    this.answered.delete(client.id);
    const gone = [...this.answered].filter(([, other]) => !other.client.isConnected);
    for (const [id, other] of gone.slice(0, -KEPT_GONE)) {
      this.mayTellOfTheGone ||= other.hasInput;
      this.answered.delete(id);
    }
    this.answered.set(client.id, { client, hasInput });
  }

  /**
   * Only a session can hang up. One that has, and gave the server nothing of its own, is forgotten: a log can tell no
   * more of its calls than anyone learns by making them.
   */
  private mayBeAboutAnother({ caller }: OpenCall): boolean {
    const counts = ({ client, hasInput }: Answered): boolean =>
      this.mayTellOfTheGone || hasInput || client.isConnected || !client.direct;
    return [...this.answered.values()].some((other) => other.client.id !== caller.client?.id && counts(other));
  }

  private noteGivenUp(client: string | undefined): void {
    const others = this.givenUp.filter((one) => one.client !== client);
    this.givenUp = [...others.slice(-1), { client, until: Date.now() + GIVEN_UP_MS }];
  }

  private withdrawQuestionsOf(caller: Caller): void {
    for (const { callers, withdrawal } of this.questions) {
      if (callers.delete(caller) && callers.size === 0) withdrawal.abort(caller.signal.reason);
    }
  }

  private partyFor(call: OpenCall | undefined): Askable | undefined {
    return call?.caller ?? this.gateway.soleClient?.direct;
  }

  /**
   * On stdio a server does not say which call a message belongs to. Any call of the same assistant can carry it,
   * best the newest that is not waiting for an answer already. With calls of several assistants open, none may.
   */
  private likeliestCall(): OpenCall | undefined {
    let best: OpenCall | undefined;
    for (const call of this.calls) {
      if (best && best.caller.client?.id !== call.caller.client?.id) return undefined;
      if (!best || call.asks <= best.asks) best = call;
    }
    const isOthers = ({ client, until }: GivenUp): boolean => client !== best?.caller.client?.id && until > Date.now();
    return this.givenUp.some(isOthers) ? undefined : best;
  }
}
