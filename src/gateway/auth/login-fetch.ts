// The `fetch` that the OAuth libraries get.
import { UserError } from '../../core/errors.ts';
import { LIMITS } from '../../core/limits.ts';
import { isLoopback, showUrl } from '../../core/network.ts';
import { asObject } from '../../core/objects.ts';
import { readBody } from '../http/body.ts';
import { headerOf, httpRequest } from '../http/request.ts';

export const LOGIN_TIMEOUT_MS = 20_000;

export function requireTls(address: string | URL): URL {
  const url = new URL(address);
  if (url.protocol === 'https:' || (url.protocol === 'http:' && isLoopback(url.hostname))) return url;
  throw new UserError(`${showUrl(url)} is not an https:// address, so a login would travel in the clear.`);
}

function saysError(text: string): boolean {
  try {
    return typeof asObject(JSON.parse(text)).error === 'string';
  } catch {
    return false;
  }
}

interface FetchOptions {
  method?: string | undefined;
  headers?: ConstructorParameters<typeof Headers>[0];
  body?: unknown;
}

export async function loginFetch(
  address: string | URL,
  { method = 'GET', headers, body }: FetchOptions = {},
): Promise<Response> {
  const url = requireTls(address);
  const signal = AbortSignal.timeout(LOGIN_TIMEOUT_MS);
  const request = {
    method,
    signal,
    headers: Object.fromEntries(new Headers(headers)),
    body: body ? String(body) : undefined,
  };
  try {
    const response = await httpRequest(url, request);
    const text = await readBody(response.body, LIMITS.loginAnswer, `The answer of ${showUrl(url)}`);
    // GitHub sends its errors with HTTP 200.
    const status = response.statusCode === 200 && saysError(text) ? 400 : response.statusCode;
    return new Response(text || null, { status, headers: { 'content-type': headerOf(response, 'content-type') } });
  } catch (error) {
    throw signal.aborted ? new UserError(`${showUrl(url)} did not answer within ${LOGIN_TIMEOUT_MS / 1000} s.`) : error;
  }
}
