// Which of a page's own requests may be sent again to see what it has saved. A GET can have an effect too: it may sign
// out, renew a token or take a message from a queue. So one is repeated only where it is about the thing that was saved.
import { headerValue } from '../../../browser/network/request.ts';
import { isForApp } from '../../../browser/network/saving.ts';
import type { PageRequest } from '../../../browser/traffic.ts';
import { idsIn } from '../../../cases/recording/lasting.ts';
import { jsonOfText } from '../../../compare/envelopes.ts';
import { MB } from '../../../core/limits.ts';
import { asObject, isObject } from '../../../core/objects.ts';
import { wordsOf } from '../../../core/text.ts';
import { settlesWithin } from '../../../core/waiting.ts';
import { holdsSecret } from '../../../secrets/names.ts';

const MOST_ASKED = 4;
const MOST_WEIGHED = 20;
const BODY_MS = 1000;
export const DEEPEST = 8;
const ACTING =
  /\b((log|sign) ?(out|off|in|on)|delete|destroy|remove|toggle|next|pop|dequeue|mark|send|resend|create|new|add|set|update|save|start|stop|cancel|reset|refresh|renew|rotate|revoke|poll|confirm|verify|activate|accept|redeem|claim|consume|generate|(un)?(lock|subscribe)|token|nonce|[cx]srf|captcha|challenge)\b/;
/** A part of a path that says nothing of what is there. */
const GENERIC = /^(api|rest|ajax|json|v\d+|index|php)$/;

export const partsOf = (url: string): string[] => url.replace(/^\w+:\/\/[^/]*/, '').split(/[/?&=#]/);

const isActing = (text: string): boolean => ACTING.test(wordsOf(text).join(' '));
/** An id names a thing, even if it is a word such as "start". */
const withoutIds = (url: string): string => url.replace(/([?&](?:\w+[-_])?id=)[^&#]*/gi, '$1');
/** To ask for this address again may have an effect, or would put a secret into the case. */
export const mayAct = (url: string): boolean =>
  isActing(partsOf(withoutIds(url)).join(' ')) ||
  [...new URL(url).searchParams].some(([name, value]) => holdsSecret(name, value));
const isId = (part = ''): boolean => /^\d+$/.test(part) || idsIn(part).length > 0;
const pathOf = (url: string): string[] => new URL(url).pathname.split('/').filter(Boolean);
const nounOf = (part: string): string =>
  wordsOf(part)
    .filter((word) => !GENERIC.test(word))
    .join('')
    .replace(/s$/, '');

/** What a write is about: the last noun of its path, and each that has an id. `/issues/7/comments/add` gives two. */
function subjectsOf({ url }: PageRequest): string[] {
  const parts = pathOf(url);
  const last = parts.findLast((part) => nounOf(part) && !isId(part) && !isActing(part));
  return parts
    .filter((part, index) => part === last || isId(parts[index + 1]))
    .map(nounOf)
    .filter(Boolean);
}

function fieldsIn(json: unknown, depth = 0): [string, unknown][] {
  if (depth > DEEPEST || !(Array.isArray(json) || isObject(json))) return [];
  return Object.entries(json).flatMap((field) => [field, ...fieldsIn(field[1], depth + 1)]);
}

function jsonIn(text: string): unknown {
  const reading = jsonOfText(text);
  return reading.ok ? reading.json : undefined;
}

/** The names under which a write has sent these values. */
function carriersOf({ postData = Buffer.of() }: PageRequest, values: readonly string[]): string[] {
  const json = jsonIn(String(postData));
  return (json === undefined ? [...new URLSearchParams(String(postData))] : fieldsIn(json))
    .filter(([, value]) => typeof value === 'string' && values.includes(value))
    .map(([name]) => name);
}

/** Undefined if the browser no longer has it, as when the page has not read it. */
async function earlierAnswerTo({ sent }: PageRequest): Promise<unknown> {
  const reading = sent
    .response()
    .then((response) => response?.text())
    .catch(() => undefined);
  const text = (await settlesWithin(reading, BODY_MS)) ? await reading : undefined;
  return text === undefined || text.length > MB ? undefined : jsonIn(text);
}

/** It asked the app's own server for data, with nothing but its cookies. */
function isPlainRead(request: PageRequest, home: string): boolean {
  const { method, url, response, headers } = request;
  return (
    method === 'GET' &&
    response?.status === 200 &&
    /json$/.test(response.mimeType ?? '') &&
    Number(headerValue(response.headers, 'content-length') ?? 0) <= MB &&
    isForApp(request, [home]) &&
    new URL(url).origin === home &&
    headerValue(headers, 'authorization') === undefined &&
    !mayAct(url)
  );
}

/** The addresses that may show whether `writes` have saved `values`, the latest first. */
export async function questionsAbout(
  writes: readonly PageRequest[],
  values: readonly string[],
  requests: readonly PageRequest[],
  home: string,
): Promise<string[]> {
  const subjects = writes.flatMap(subjectsOf);
  const carriers = writes.flatMap((write) => carriersOf(write, values));
  const reads = requests
    .slice(requests.findLastIndex(({ isNavigation }) => isNavigation) + 1)
    .filter((request) => isPlainRead(request, home));
  const latest = [...new Map(reads.toReversed().map((request) => [request.url, request])).values()];
  const weighed = latest.slice(0, MOST_WEIGHED).map(async (request) => {
    const answer = await earlierAnswerTo(request);
    // Asked again, it may hand out a new secret, and end the one that the page holds.
    if (Object.entries(asObject(answer)).some(([name, value]) => holdsSecret(name, value))) return [];
    const isAbout =
      pathOf(request.url).some((part) => subjects.includes(nounOf(part))) ||
      fieldsIn(answer).some(([name]) => carriers.includes(name));
    return isAbout ? [request.url] : [];
  });
  return (await Promise.all(weighed)).flat().slice(0, MOST_ASKED);
}
