import { type Body, encodeBody } from '../../../browser/network/har-entry.ts';
import { isInFlight } from '../../../browser/network/request.ts';
import { UserError } from '../../../core/errors.ts';
import type { Redaction } from '../../../secrets/redactor.ts';
import { ProtocolError } from '../protocol/errors.ts';
import type { TvRequest } from './request.ts';
import { responseBody } from './workers.ts';

/** The engine sends a body whole, and a film would exceed the size of a message. */
const LARGEST_ASKED_FOR = 16 * 1024 * 1024;

export class NoBodyError extends UserError {}

function reasonForNone(request: TvRequest): string | undefined {
  if (request.redirectedTo !== undefined) return 'It was redirected: ask for the next hop.';
  if (isInFlight(request)) return 'It is still in flight: ask again.';
  if (request.connection.closedBecause !== undefined)
    return 'The connection that saw it is closed: make the request again.';
  if (request.errorText !== undefined && !request.response) return `It failed (${request.errorText}).`;
  if ((request.dataLength ?? 0) > LARGEST_ASKED_FOR) return `It has ${request.dataLength} bytes: fetch it with curl.`;
  return undefined;
}

/** The response's body, from the engine. */
export async function readBody(request: TvRequest, secrets: Redaction): Promise<Body> {
  const none = (reason: string): Error =>
    new NoBodyError(`Request ${request.requestId} has no body to read. ${reason}`);
  const gone = 'Engines drop bodies on navigation and when their buffer is full: make the request again.';
  const reason = reasonForNone(request);
  if (reason) throw none(reason);
  const { body, base64Encoded } = await responseBody(request.connection, request.engineId).catch((error: unknown) => {
    throw error instanceof ProtocolError ? none(`${gone} The engine said: ${error.said}`) : error;
  });
  if (typeof body !== 'string' || (body === '' && request.dataLength)) throw none(gone);
  return encodeBody(Buffer.from(body, base64Encoded ? 'base64' : 'utf8'), secrets);
}
