// The view and its filters live after the `#`, so they survive a reload and the token before it stays.
import { useEffect, useState } from 'preact/hooks';
import type { Query } from '../api.ts';

export interface Address {
  path: string;
  query: Query;
}

function searchOf(query: Query): string {
  const pairs = Object.entries(query).flatMap(([name, value]) => (value ? [[name, value]] : []));
  return pairs.length > 0 ? `?${new URLSearchParams(pairs)}` : '';
}

export function current(): Address {
  const [, path = '', search] = /^#?\/?([^?]*)(.*)$/.exec(location.hash) ?? [];
  return { path: path || 'calls', query: Object.fromEntries(new URLSearchParams(search)) };
}

export const linkTo = (path: string, query: Query = {}): string => `#/${path}${searchOf(query)}`;

/** This view with other filters, at its first page. */
export function linkWith(changes: Query): string {
  const { path, query } = current();
  return linkTo(path, { ...query, before: undefined, ...changes });
}

export function serverUrl(path: string, query: Query = {}): string {
  return path + searchOf({ ...query, token: new URLSearchParams(location.search).get('token') ?? '' });
}

export function useAddress(): Address {
  const [address, setAddress] = useState(current);
  useEffect(() => {
    const follow = (): void => setAddress(current());
    follow();
    addEventListener('hashchange', follow);
    return () => removeEventListener('hashchange', follow);
  }, []);
  return address;
}
