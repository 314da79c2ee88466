// One request, or one hop of a redirect, as the engine told of it.
import { isUtf8 } from 'node:buffer';
import { asObject, type JsonObject } from '../../../core/objects.ts';
import type { Connection } from '../protocol/connection.ts';

const POST_DATA_KEPT = 64 * 1024;

export type Header = { name: string; value: string };

export interface Response {
  status: number | undefined;
  statusText: string;
  mimeType: string | undefined;
  protocol: string | undefined;
  headers: Header[];
  /** Milliseconds from `requestTime`, which is in seconds on the engine's clock. */
  timing: JsonObject;
}

export interface Request {
  /** Its place among all that the log has seen. */
  tick: number;
  /** The engine's id. Later hops of a redirect share it, and add `:2`, `:3` to `requestId`. */
  engineId: string;
  requestId: string;
  connection: Connection;
  receivedAt: number;
  /** What `Date.now()` was in the page. */
  sentAt: number | undefined;
  /** Seconds on the engine's clock. */
  startedAt: number | undefined;
  endedAt?: number | undefined;
  isDone: boolean;
  method: string;
  url: string;
  resourceType: string | undefined;
  headers: Header[];
  /** The headers as they went over the wire, with cookies. Only newer engines tell them. */
  sentHeaders?: Header[] | undefined;
  receivedHeaders?: Header[] | undefined;
  /** The first `POST_DATA_KEPT` bytes. */
  postData?: Buffer | undefined;
  postDataSize?: number | undefined;
  /** The engine says that there is a body, whether it gave it or not. */
  hasPostData: boolean;
  response?: Response;
  encodedDataLength?: number | undefined;
  dataLength?: number | undefined;
  errorText?: string;
  fromCache?: true;
  redirectFrom?: string | undefined;
  redirectedTo?: string;
}

export const numberIn = (value: unknown): number | undefined =>
  typeof value === 'number' && value >= 0 ? value : undefined;

/** Engines join the values of a repeated header with line breaks. */
export function headersOf(given: unknown): Header[] {
  return Object.entries(asObject(given)).flatMap(([name, values]) =>
    String(values)
      .split('\n')
      .map((value) => ({ name, value })),
  );
}

export const requestHeadersOf = (request: Request): Header[] => request.sentHeaders ?? request.headers;

export const responseHeadersOf = (request: Request): Header[] =>
  request.receivedHeaders ?? request.response?.headers ?? [];

export function headerValue(headers: Header[], lowerCaseName: string): string | undefined {
  return headers.find(({ name }) => name.toLowerCase() === lowerCaseName)?.value;
}

export const isInFlight = ({ isDone, connection }: Request): boolean =>
  !isDone && connection.closedBecause === undefined;

/** Windows-1252 has these characters for the bytes 0x80 to 0x9f. */
const HIGH_CONTROLS = '€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8dŽ\x8f\x90‘’“”•–—˜™š›œ\x9džŸ';

/**
 * Old engines give a body only as text. The oldest make a character of each byte (`isBytewise`), which garbles UTF-8.
 * Later ones do so only for what is not UTF-8, and do not say that they did.
 */
export function bytesOfPostText(text: string, isBytewise: boolean, contentType = ''): Buffer {
  const narrow = text.replace(/[\u0100-\u2122]/g, (character) => {
    const index = isBytewise ? HIGH_CONTROLS.indexOf(character) : -1;
    return index < 0 ? character : String.fromCharCode(0x80 + index);
  });
  if (/[\u0100-\uffff]/.test(narrow)) return Buffer.from(text);
  const bytes = Buffer.from(narrow, 'latin1');
  const isDeclaredText = /text|json|xml|form|charset/i.test(contentType);
  return (isUtf8(bytes) ? isBytewise : !isDeclaredText) ? bytes : Buffer.from(text);
}

export function keepPostData(request: Request, bytes: Buffer): void {
  request.postData = Buffer.from(bytes.subarray(0, POST_DATA_KEPT));
  request.postDataSize = bytes.length;
}

/** Why `postData` is not, or may not be, all that was sent. */
export function postDataProblem(request: Request): string | undefined {
  const { postData, postDataSize = 0, hasPostData, method } = request;
  const announced = headerValue(requestHeadersOf(request), 'content-length');
  if (postDataSize > POST_DATA_KEPT) return `Only the first 64 KB of the ${postDataSize} bytes of the body were kept.`;
  if (postData && announced && Number(announced) !== postDataSize)
    return `The engine gave ${postDataSize} bytes of a body that had ${announced}.`;
  if (!announced && postData?.includes('; filename="')) return "This engine leaves a form's files out of the body.";
  if (postData || announced === '0') return undefined;
  if (hasPostData || announced) return 'The engine did not give the body of the request.';
  return /^(POST|PUT|PATCH)$/.test(method) ? 'The engine gave no body, and does not tell if there was one.' : undefined;
}
