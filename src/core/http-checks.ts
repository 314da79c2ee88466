// What each of our HTTP servers asks of a request.
import { createHash, timingSafeEqual } from 'node:crypto';
import { isLoopback } from './loopback.ts';

/** A web page can point its own name at 127.0.0.1, and its requests then carry that name. */
export function isLoopbackHost(header: string | undefined): boolean {
  return isLoopback(URL.parse(`http://${header}`)?.hostname ?? '');
}

export function isSameToken(given: string, token: string): boolean {
  const hash = (text: string): Buffer => createHash('sha256').update(text).digest();
  return timingSafeEqual(hash(given), hash(token));
}
