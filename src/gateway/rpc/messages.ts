import { ExactNumber, parseJson, parseJsonKeeping, stringifyJson } from '../../core/json.ts';
import { LIMITS, LimitError } from '../../core/limits.ts';
import { isObject, type JsonObject } from '../../core/objects.ts';

export type RequestId = string | number | ExactNumber;

const PASSED_UNCHANGED = ['result', 'error'];
const ID = String.raw`"id"\s*:\s*(-?\d{1,40}|"[^"\\]{0,200}")`;
const SHORT_MEMBER = String.raw`"(?:jsonrpc|method)"\s*:\s*"[^"\\]*"`;
const LEADING_ID = new RegExp(String.raw`^\s*\{\s*(?:${SHORT_MEMBER}\s*,\s*)*${ID}\s*,`);
const TRAILING_ID = new RegExp(String.raw`,\s*${ID}\s*(?:,\s*${SHORT_MEMBER}\s*)*\}\s*$`);

export function isRequestId(id: unknown): id is RequestId {
  return typeof id === 'string' || typeof id === 'number' || id instanceof ExactNumber;
}

/** Undefined for JSON that is no JSON-RPC message. Throws for text that is no JSON. */
export function readMessage(text: string): JsonObject | undefined {
  const message = parseJsonKeeping(text, PASSED_UNCHANGED);
  return isObject(message) && message.jsonrpc === '2.0' ? message : undefined;
}

/** What the two ends of a message that cannot be read still tell, so that whoever waits for it need not time out. */
export function glanceAt(text: string): { id: RequestId | undefined; isResponse: boolean } {
  const [head, tail] = [text.slice(0, 300), text.slice(-300)];
  // A line of a JSON log can have an id too.
  const isMessage = (head + tail).includes('"jsonrpc"');
  const written = isMessage ? (LEADING_ID.exec(head) ?? TRAILING_ID.exec(tail))?.[1] : undefined;
  const isResponse = /"(result|error|method|params)"\s*:/.exec(head)?.[1]?.match(/result|error/) != null;
  try {
    return { id: written === undefined ? undefined : (parseJson(written) as RequestId), isResponse };
  } catch {
    return { id: undefined, isResponse };
  }
}

function withinLimit(text: string, subject: string): string {
  // A character takes three bytes at most, so most messages need no count.
  if (text.length * 3 > LIMITS.message.max && Buffer.byteLength(text) > LIMITS.message.max) {
    throw new LimitError(LIMITS.message, subject, 'Ask for less at a time.');
  }
  return text;
}

export function writeRequest(id: number | undefined, method: string, params: JsonObject | undefined): string {
  return withinLimit(stringifyJson({ jsonrpc: '2.0', id, method, params }), 'The request');
}

export function writeResponse(id: RequestId | null, kind: 'result' | 'error', body: JsonObject): string {
  return `{"jsonrpc":"2.0","id":${stringifyJson(id)},"${kind}":${withinLimit(stringifyJson(body), 'The answer')}}`;
}
