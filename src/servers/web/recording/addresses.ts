// Addresses, without the parts that the app makes up.
import { idsIn } from '../../../cases/recording/lasting.ts';
import type { OwnValues } from '../../../cases/recording/own-values.ts';
import { escapeReferences } from '../../../cases/references.ts';
import type { JsonObject } from '../../../core/objects.ts';
import { escapePattern, percentDecoded, wordsOf } from '../../../core/text.ts';

/** A number under such a name tells of a list, and can equal a record's id by chance. */
const PAGING = /^(count|total|position|offset|limit|size|per|next|prev|previous)$/;
const isPaging = (name: string): boolean => wordsOf(name).some((word) => PAGING.test(word));

/** The path, with the route that some apps keep in the fragment. */
export function routeOf(url: string): string {
  const { pathname, hash } = new URL(url);
  return /^#!?\//.test(hash) ? pathname + hash.replace(/\?.*/, '') : pathname;
}

/** An id, or a slug of what was typed, which follows a unique value in a way of the app's own. */
function isMadeUp(part: string, own: OwnValues): boolean {
  const text = percentDecoded(part);
  if (own.has(text) && /^[\w.-]+$/.test(text) && !/^\d+$/.test(text)) return false;
  const words = wordsOf(text).join(' ');
  const isSlug =
    words.length > 3 && own.all.some((value) => value.length > 3 && words.includes(wordsOf(value).join(' ') || '\0'));
  return /^\d+$/.test(text) || idsIn(text).length > 0 || isSlug;
}

/** What `expect` is given for an address. */
export function expectedAddress(url: string, own: OwnValues): unknown {
  const route = routeOf(url);
  const parts = route.replace(/(?<=.)\/$/, '').split('/');
  if (!route.includes('#') && !parts.some((part) => isMadeUp(part, own))) return new URL(url).origin + route;
  // A dot stays as it is, so that a variable can take its value's place.
  const pattern = parts.map((part) => (isMadeUp(part, own) ? '[^/?#]+' : own.has(part) ? part : escapePattern(part)));
  return { $pattern: `${pattern.join('/')}/?([?#]|$)` };
}

/** The last run of the path's parts that lasts, as a `urlPattern`. */
export function requestPattern(url: string, own: OwnValues): string {
  const parts = new URL(url).pathname.split('/').filter(Boolean);
  const isPassing = (part: string): boolean => isMadeUp(part, own) || own.has(percentDecoded(part));
  const end = parts.findLastIndex((part) => !isPassing(part)) + 1;
  const start = parts.slice(0, end).findLastIndex(isPassing) + 1;
  return `/${parts.slice(Math.max(start, end - 2), end).join('/')}`;
}

/** What `expectRequest` is given to find a request. */
export function requestAddress({ method, url }: { method: string; url: string }, own: OwnValues): JsonObject {
  return { method, urlPattern: escapeReferences(requestPattern(url, own)) };
}

export function withoutPaging(url: string): string {
  const address = new URL(url);
  for (const name of [...address.searchParams.keys()]) if (isPaging(name)) address.searchParams.delete(name);
  return address.href;
}

/** The ids in `url` that `earlier` lacks, each with the pattern that finds it again and the word before it. */
export function newIdsIn(
  url: string,
  earlier: string,
  own: OwnValues,
): { id: string; pattern: string; about: string }[] {
  const known = new Set(earlier.split(/[/?&#]/));
  const parts = routeOf(url).split('/');
  const inPath = parts.flatMap((id, index) => {
    if (!isMadeUp(id, own) || known.has(id)) return [];
    const before = parts[index - 1] ?? '';
    const isNamed = /^[a-z_-]+$/i.test(before) && !own.has(before);
    const pattern = isNamed ? `/${before}/([^/?#]+)` : `//[^/]+${'/[^/]*'.repeat(index - 1)}/([^/?#]+)`;
    return [{ id, pattern, about: isNamed ? before : 'page' }];
  });
  const inQuery = [...new URL(url).searchParams].flatMap(([name, id]) =>
    /^\w+$/.test(name) && !isPaging(name) && /^[\w-]+$/.test(id) && isMadeUp(id, own) && !known.has(`${name}=${id}`)
      ? [
          {
            id,
            pattern: `[?&]${name}=([^&#]+)`,
            about: wordsOf(name).find((word) => word !== 'id') ?? parts.at(-1) ?? '',
          },
        ]
      : [],
  );
  return [...inPath, ...inQuery];
}

/** A condition for a word of the tester's that has come into the query. */
export function searchIn(url: string, earlier: string, own: OwnValues): JsonObject[] {
  const had = URL.parse(earlier)?.searchParams;
  const [pair] = [...new URL(url).searchParams].filter(
    ([name, value]) => /^[\w-]+$/.test(name + value) && own.has(value) && had?.get(name) !== value,
  );
  return pair ? [{ url: { $contains: pair.join('=') } }] : [];
}
