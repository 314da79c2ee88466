import type { ServerResponse } from 'node:http';
import { BACKLOG, DROPPABLE } from '../../rpc/backlog.ts';
import { CODES, RpcError } from '../../rpc/errors.ts';
import { watchUntilRead } from './unread-answers.ts';

/** Clients and proxies give up on a response that stays silent. */
const HEARTBEAT_MS = 15_000;

/** A request that is turned away before the gateway sees it. */
export class HttpRefusal extends RpcError {
  constructor(
    readonly status: number,
    message: string,
    code: number = CODES.invalidRequest,
  ) {
    super({ code, message });
  }
}

export function sendJson(response: ServerResponse, status: number, text: string): void {
  response
    .writeHead(status, { 'content-type': 'application/json', 'content-length': Buffer.byteLength(text) })
    .end(text);
}

/** One response. It is plain JSON if the answer is all that there is to send, and else a stream of events. */
export class Reply {
  private readonly canStream: boolean;
  private readonly heartbeat = setInterval(() => this.write(':\n\n'), HEARTBEAT_MS).unref();

  /** `onEnd` is called once, whether the response is complete or the client has left. */
  constructor(
    private readonly response: ServerResponse,
    onEnd: () => void,
  ) {
    this.canStream = /text\/(event-stream|\*)|\*\/\*/i.test(response.req.headers.accept ?? '*/*');
    response.once('close', () => {
      clearInterval(this.heartbeat);
      onEnd();
    });
  }

  /** Servers are shared and cannot wait for one client, so one that falls far behind loses its connection. */
  send(text: string): void {
    if (this.response.writableLength <= BACKLOG) this.write(`event: message\ndata: ${text}\n\n`);
    else if (!DROPPABLE.test(text)) this.response.destroy();
  }

  /** Without `answer`, as after a cancellation, the stream just ends. */
  end(answer?: string, status = 200): void {
    const { response } = this;
    if (response.writableEnded) return;
    if (answer !== undefined && !response.headersSent) {
      sendJson(response, status, answer);
    } else {
      this.write(answer === undefined ? '' : `event: message\ndata: ${answer}\n\n`);
      response.end();
    }
    watchUntilRead(response);
  }

  open(): void {
    this.write(':\n\n');
  }

  private write(text: string): void {
    const { response } = this;
    if (!this.canStream || response.writableEnded) return;
    if (!response.headersSent) {
      response.writeHead(200, {
        'content-type': 'text/event-stream',
        'cache-control': 'no-cache',
        'x-accel-buffering': 'no',
      });
    }
    response.write(text);
  }
}
