// A request as a TV's engine told of it.
import { isUtf8 } from 'node:buffer';
import { latin1fromString, windows1252fromString } from '@exodus/bytes/single-byte.js';
import type { Request } from '../../../browser/network/request.ts';
import type { JsonObject } from '../../../core/objects.ts';
import type { Connection } from '../protocol/connection.ts';

/** Ends the address of a picture that we load ourselves, which is no request of the app's. */
export const OWN_REQUEST = '#qualien-mcp';

export interface TvRequest extends Request {
  /** The engine's id. Later hops of a redirect share it, and add `:2`, `:3` to `requestId`. */
  engineId: string;
  connection: Connection;
}

/**
 * Old engines give a body only as text. The oldest make a character of each byte (`isBytewise`), which garbles UTF-8.
 * Later ones do so only for what is not UTF-8, and do not say that they did.
 */
export function bytesOfPostText(text: string, isBytewise: boolean, contentType = ''): Buffer {
  let bytes: Buffer;
  try {
    bytes = Buffer.from(isBytewise ? windows1252fromString(text) : latin1fromString(text));
  } catch {
    // A character that no byte stands for: the engine has decoded the body.
    return Buffer.from(text);
  }
  const isDeclaredText = /text|json|xml|form|charset/i.test(contentType);
  return (isUtf8(bytes) ? isBytewise : !isDeclaredText) ? bytes : Buffer.from(text);
}

/** Why a request failed, if the same-origin policy stopped it. */
export function corsFailure({ corsErrorStatus }: JsonObject): string | undefined {
  const cure =
    'Let its server allow this origin. For an app that a TV runs packaged, give the pc device "webSecurity": false';
  return corsErrorStatus ? `blocked by CORS. ${cure}` : undefined;
}
