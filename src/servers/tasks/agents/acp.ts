// An agent that speaks the Agent Client Protocol on stdio.
import { Readable, Writable } from 'node:stream';
import {
  type ClientContext,
  client,
  ndJsonStream,
  PROTOCOL_VERSION,
  type RequestPermissionRequest,
  type RequestPermissionResponse,
  type SessionNotification,
} from '@agentclientprotocol/sdk';
import { messageOf } from '../../../core/errors.ts';
import { PRODUCT } from '../../../core/installation.ts';
import type { Child } from '../../../core/processes/child.ts';
import { shorten } from '../../../core/text.ts';
import { settlesWithin, unlessAborted, withDeadline } from '../../../core/waiting.ts';
import {
  type Assignment,
  argumentsFor,
  type Conversation,
  failureFrom,
  type Prompt,
  type Reply,
  soundsLikeLogin,
  startAgent,
} from './conversation.ts';

const START_MS = 120_000;
const CANCEL_MS = 500;
const LONGEST_REPLY = 1_000_000;
const AUTH_REQUIRED = -32000;

interface Live {
  child: Child;
  agent: ClientContext;
  sessionId: string;
  /** Whether a later process can continue the conversation. */
  canLoad: boolean;
  knowsTask: boolean;
}

export class AcpConversation implements Conversation {
  private child: Child | undefined;
  private live: Live | undefined;
  /** Undefined outside a turn: loading a conversation replays its old updates. */
  private reply: string | undefined;

  constructor(private readonly assignment: Assignment) {}

  async turn(prompt: Prompt): Promise<Reply> {
    const { signal } = this.assignment;
    try {
      const starting = this.live ? Promise.resolve(this.live) : this.start();
      this.live = await this.whileAlive(
        withDeadline(starting, START_MS, () => `it could not start within ${START_MS} ms.`),
      );
      const { agent, sessionId, knowsTask, canLoad } = this.live;
      this.reply = '';
      const text = knowsTask ? prompt.next : prompt.whole;
      const { stopReason } = await this.whileAlive(
        agent.request('session/prompt', { sessionId, prompt: [{ type: 'text', text }] }),
      );
      this.live.knowsTask = true;
      const reply = this.takeReply();
      if (stopReason === 'cancelled' || stopReason === 'refusal')
        throw new Error(`it stopped with "${stopReason}". ${reply.slice(-600)}`);
      if (/^\s*\[API Error/.test(reply)) throw new Error(reply);
      // What it left running must be gone before the verification, so it stays only if it would otherwise forget.
      if (canLoad) await this.close();
      return { text: reply };
    } catch (error) {
      if (signal.aborted) await this.cancel();
      const failure = signal.aborted ? signal.reason : await this.explain(error);
      await this.close();
      throw failure;
    }
  }

  isStillRunning(): boolean {
    return this.child !== undefined;
  }

  async close(): Promise<void> {
    const { child } = this;
    this.child = this.live = undefined;
    await child?.stop();
  }

  private whileAlive<Value>(work: Promise<Value>): Promise<Value> {
    const exit = this.child?.exited.then(({ text }) => Promise.reject<Value>(new Error(`it ${text}.`)));
    return unlessAborted(Promise.race([work, exit ?? work]), this.assignment.signal);
  }

  private async start(): Promise<Live> {
    const { assignment } = this;
    const { profile, cwd, session } = assignment;
    const child = startAgent(assignment, profile.command ?? '', argumentsFor(assignment, profile.argsTemplate));
    this.child = child;
    const stream = ndJsonStream(
      Writable.toWeb(child.stdin),
      Readable.toWeb(child.stdout) as ReadableStream<Uint8Array>,
    );
    const { agent } = client({ name: PRODUCT.name })
      .onRequest('session/request_permission', ({ params }) => this.askPermission(params))
      .onNotification('session/update', ({ params }) => this.onUpdate(params))
      .connect(stream);
    const hello = await agent.request('initialize', {
      protocolVersion: PROTOCOL_VERSION,
      clientCapabilities: {},
      clientInfo: { ...PRODUCT },
    });
    const canLoad = hello.agentCapabilities?.loadSession === true;
    if (session && canLoad) {
      try {
        await agent.request('session/load', { sessionId: session, cwd, mcpServers: [] });
        return { child, agent, sessionId: session, canLoad, knowsTask: true };
      } catch (error) {
        assignment.note(`The conversation could not be loaded (${messageOf(error)}), so a new one starts.`);
      }
    }
    const { sessionId } = await agent.request('session/new', { cwd, mcpServers: [] });
    assignment.session = sessionId;
    return { child, agent, sessionId, canLoad, knowsTask: false };
  }

  private onUpdate({ update }: SessionNotification): void {
    if (this.reply === undefined) return;
    if (update.sessionUpdate === 'agent_message_chunk' && update.content.type === 'text') {
      if (this.reply.length < LONGEST_REPLY) this.reply += update.content.text;
    } else if (update.sessionUpdate === 'tool_call') {
      this.takeReply();
      this.reply = '';
      this.assignment.log(`[tool] ${update.title}`);
      this.assignment.note(update.title);
    }
  }

  /** Logged whole, since a secret can span two chunks. */
  private takeReply(): string {
    const reply = this.reply ?? '';
    this.reply = undefined;
    if (reply) this.assignment.log(reply);
    return reply;
  }

  private async askPermission({ toolCall, options }: RequestPermissionRequest): Promise<RequestPermissionResponse> {
    // A plain yes or no must not grant or refuse for good, so the options for one time come first.
    const choices = options
      .toSorted((a, b) => Number(a.kind.endsWith('always')) - Number(b.kind.endsWith('always')))
      .map(({ optionId, name, kind }) => ({
        id: optionId,
        label: name,
        means: kind.startsWith('allow') ? ('yes' as const) : ('no' as const),
      }));
    const input = toolCall.rawInput ? ` ${shorten(JSON.stringify(toolCall.rawInput), 1000)}` : '';
    try {
      const optionId = await this.assignment.ask({
        text: `The agent asks for permission: ${toolCall.title ?? toolCall.kind ?? 'a tool'}${input}`,
        choices,
      });
      return { outcome: { outcome: 'selected', optionId } };
    } catch {
      return { outcome: { outcome: 'cancelled' } };
    }
  }

  private async cancel(): Promise<void> {
    const { live } = this;
    if (!live) return;
    await settlesWithin(live.agent.notify('session/cancel', { sessionId: live.sessionId }), CANCEL_MS);
    await settlesWithin(live.child.exited, CANCEL_MS / 5);
  }

  private async explain(error: unknown): Promise<Error> {
    this.takeReply();
    const { code, data } = error as { code?: unknown; data?: unknown };
    const { child } = this;
    // Without an answer from the agent, the closed pipe is seen before the exit that explains it.
    const hasExited = typeof code !== 'number' && child && (await settlesWithin(child.exited, CANCEL_MS));
    const said = hasExited
      ? `it ${(await child.exited).text}.\n${child.lastStderr().slice(-800)}`
      : `${messageOf(error)}${typeof code === 'number' ? ` (error ${code})` : ''} ${data ? JSON.stringify(data) : ''}`;
    return failureFrom(
      this.assignment.profile,
      said,
      code === AUTH_REQUIRED || /\b401\b/.test(said) || soundsLikeLogin(said),
    );
  }
}
