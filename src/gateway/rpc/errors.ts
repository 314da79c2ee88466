import { UserError } from '../../core/errors.ts';
import type { JsonObject } from '../../core/objects.ts';
import { TimeoutError } from '../../core/waiting.ts';

export const CODES = {
  parse: -32700,
  invalidRequest: -32600,
  methodNotFound: -32601,
  invalidParams: -32602,
  internal: -32603,
  resourceNotFound: -32002,
  headerMismatch: -32020,
  missingCapability: -32021,
  unsupportedVersion: -32022,
} as const;

/** A JSON-RPC error. `body` goes on the wire as it is, so another server's error passes unchanged. */
export class RpcError extends Error {
  constructor(readonly body: JsonObject) {
    super(typeof body.message === 'string' ? body.message : 'An error with no message');
  }
}

export function rpcError(code: number, message: string, data?: unknown): RpcError {
  return new RpcError({ code, message, data });
}

export function methodNotFound(method: string): RpcError {
  return rpcError(CODES.methodNotFound, `Method not found: ${method.slice(0, 100)}`);
}

/** The other side was silent past the deadline. */
export class NoAnswerError extends TimeoutError {}

/** The server takes no request until the user has logged in. The message gives the command. */
export class LoginNeededError extends UserError {}

/** The other side went away before it answered. */
export class DisconnectedError extends UserError {}

/** A renewal failed, and the login may still hold. */
export class NotRenewedError extends UserError {}
