import type { Names } from './names.ts';

const SCHEME = 'qualien://';

/** The server's own URI follows unchanged, so a template expands to a URI of the same form. */
export function exposeUri(names: Names, server: { key: string; prefix: boolean }, uri: string): string {
  return server.prefix ? `${SCHEME}${names.prefixOf(server.key)}/${uri}` : uri;
}

export function splitUri(uri: string): { prefix: string; ownUri: string } | undefined {
  const end = uri.startsWith(SCHEME) ? uri.indexOf('/', SCHEME.length) : -1;
  return end === -1 ? undefined : { prefix: uri.slice(SCHEME.length, end), ownUri: uri.slice(end + 1) };
}
