// A request to the app under test, and its whole answer. It goes only where the user allows, redirects included.
import { pipeline, type Readable } from 'node:stream';
import { createBrotliDecompress, createUnzip } from 'node:zlib';
import { UnreachedError, UserError } from '../core/errors.ts';
import { LIMITS, LimitError } from '../core/limits.ts';
import { isLoopback } from '../core/loopback.ts';
import { quote } from '../core/text.ts';
import { discard, type HttpResponse, headerOf, sendOnce } from './request.ts';

const MOST_REDIRECTS = 10;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);

export interface CookieJar {
  /** The `Cookie` header for this address. Empty if it has no cookies. */
  headerFor(url: URL): Promise<string>;
  keep(url: URL, setCookies: string[]): Promise<void>;
}

export interface AppRequest {
  method: string;
  /** They go to `home`, and to no other origin. */
  headers: Headers;
  home: string;
  body?: Uint8Array | undefined;
  /** Besides loopback. */
  allowedOrigins: readonly string[];
  followsRedirects?: boolean;
  cookies?: CookieJar | undefined;
  /** What is left of `LIMITS.apiAnswer`. */
  room?: number;
  signal: AbortSignal;
}

export interface AppResponse {
  /** After redirects. */
  url: URL;
  status: number;
  /** By lower-case name. */
  headers: Record<string, string>;
  bytes: Buffer;
}

export class OriginRefusal extends UnreachedError {
  constructor(origin: string) {
    super(
      `${origin} is not loopback or an allowed origin. Only the user can allow it, in the gateway's config: qe.allowedOrigins`,
    );
  }
}

export function webUrl(text: string, base?: string | URL): URL | undefined {
  const url = URL.parse(text, base?.toString());
  return url?.protocol === 'http:' || url?.protocol === 'https:' ? url : undefined;
}

export function headersOf(given: Readonly<Record<string, string>>): Headers {
  const headers = new Headers();
  for (const [name, value] of Object.entries(given)) {
    try {
      headers.set(name, value);
    } catch {
      throw new UserError(`The header ${quote(name)} cannot be sent: HTTP does not allow one of its characters`);
    }
  }
  return headers;
}

/** Some servers compress an answer though nobody asked. */
function plainBody(response: HttpResponse): Readable {
  const coding = headerOf(response, 'content-encoding').toLowerCase();
  if (!/^(x-gzip|gzip|deflate|br)$/.test(coding)) return response.body;
  // A failure reaches whoever reads the last stream.
  return pipeline(response.body, coding === 'br' ? createBrotliDecompress() : createUnzip(), () => {});
}

async function bytesOf(response: HttpResponse, room: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of plainBody(response)) {
    size += chunk.length;
    if (size > room) throw new LimitError(LIMITS.apiAnswer, 'The answer', 'Ask for fewer records');
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** One answer on the way. */
interface Hop {
  status: number;
  location: string | undefined;
  read(): Promise<AppResponse>;
  discard(): void;
}

export type Send = (url: URL, sent: Pick<AppRequest, 'method' | 'body'> & Pick<AppResponse, 'headers'>) => Promise<Hop>;

/** Follows redirects, with any client. The headers and the body stay at home. */
export async function exchangeBy(
  send: Send,
  first: URL,
  request: Pick<AppRequest, 'method' | 'headers' | 'home' | 'body' | 'followsRedirects'>,
): Promise<AppResponse> {
  const { home, followsRedirects = true } = request;
  let { method, body } = request;
  let url = first;
  for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
    const isHome = url.origin === home;
    const headers = Object.fromEntries(
      [...request.headers].filter(([name]) => (name.startsWith('content-') ? body : isHome || name === 'accept')),
    );
    const hop = await send(url, { method, headers, body });
    const { status, location } = hop;
    if (!followsRedirects || !REDIRECTS.has(status) || !location) return hop.read();
    hop.discard();
    const next = webUrl(location, url);
    if (!next) throw new UserError('It redirects to no http:// or https:// address');
    // As a browser does, which is what apps expect.
    if (status === 303 ? method !== 'HEAD' : status < 303 && method === 'POST') [method, body] = ['GET', undefined];
    if (body && next.origin !== home) throw new UserError(`It sends the request's body on to ${next.origin}`);
    url = next;
  }
  throw new UserError(`It redirects more than ${MOST_REDIRECTS} times. If it wants a login, give one in "headers"`);
}

export function exchange(first: URL, request: AppRequest): Promise<AppResponse> {
  const { cookies, signal } = request;
  const send: Send = async (url, { method, headers, body }) => {
    if (!isLoopback(url.hostname) && !request.allowedOrigins.includes(url.origin)) throw new OriginRefusal(url.origin);
    const cookie = headers.cookie ?? (await cookies?.headerFor(url));
    const sent = { method, headers: { ...headers, ...(cookie && { cookie }) }, body, signal };
    const response = await sendOnce(url, sent, { spareLoopback: true });
    await cookies?.keep(url, [response.headers['set-cookie'] ?? []].flat());
    const status = response.statusCode;
    const read = async (): Promise<AppResponse> => {
      const named = Object.keys(response.headers).map((name) => [name, headerOf(response, name)]);
      const hasBody = method !== 'HEAD' && status !== 204 && status !== 304;
      if (!hasBody) discard(response);
      const bytes = hasBody ? await bytesOf(response, request.room ?? LIMITS.apiAnswer.max) : Buffer.alloc(0);
      return { url, status, headers: Object.fromEntries(named), bytes };
    };
    return { status, location: headerOf(response, 'location'), read, discard: () => discard(response) };
  };
  return exchangeBy(send, first, request);
}

export function textOf({ bytes, headers }: AppResponse): string {
  const charset = /charset="?([\w-]+)/i.exec(headers['content-type'] ?? '')?.[1] ?? 'utf-8';
  try {
    return new TextDecoder(charset).decode(bytes);
  } catch {
    // A label that no standard knows, such as `utf8mb4`.
    return bytes.toString();
  }
}
