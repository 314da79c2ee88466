import { isIPv4 } from 'node:net';

/** For a host as a URL or a driver names it. Other names may resolve anywhere. */
export function isLoopback(host: string): boolean {
  return /^(localhost|::1|\[::1\])$/i.test(host) || (isIPv4(host) && host.startsWith('127.'));
}
