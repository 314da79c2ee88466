// A page that saves without loading again often shows what was typed from its own memory, whatever the server did with it.
// So the page's own earlier questions are asked again, and the one whose answer now holds the value becomes a check.
import { headerValue } from '../../../browser/network/request.ts';
import { isForApp } from '../../../browser/network/saving.ts';
import type { PageRequest } from '../../../browser/traffic.ts';
import { idsIn } from '../../../cases/recording/lasting.ts';
import type { Recording } from '../../../cases/recording/surface-recorder.ts';
import { escapeReferences } from '../../../cases/references.ts';
import { parseJson } from '../../../core/json.ts';
import { MB } from '../../../core/limits.ts';
import { isObject, type JsonObject } from '../../../core/objects.ts';
import { percentDecoded, wordsOf } from '../../../core/text.ts';
import { holdsSecret } from '../../../secrets/names.ts';
import type { Session } from '../session.ts';

const MOST_ASKED = 4;
const ANSWER_MS = 2000;
const DEEPEST = 8;
/** Some apps change things on a GET. */
const ACTING =
  /^(logout|signout|delete|remove|toggle|next|pop|mark|send|create|new|add|set|update|save|start|stop|refresh|poll|token)$/;

const partsOf = (url: string): string[] => url.replace(/^\w+:\/\/[^/]*/, '').split(/[/?&=#]/);

/** The way to the record that holds `name`, with those of its fields that are among `values`. */
function partWith(name: string, values: readonly string[], json: unknown, depth = 0): unknown {
  if (typeof json === 'string') return json === name ? escapeReferences(json) : undefined;
  if (depth > DEEPEST || !(Array.isArray(json) || isObject(json))) return undefined;
  for (const [field, inner] of Object.entries(json)) {
    const part = partWith(name, values, inner, depth + 1);
    if (part === undefined) continue;
    if (Array.isArray(json)) return { $contains: part };
    const beside = Object.entries(json).flatMap(([other, value]) =>
      inner === name && typeof value === 'string' && values.includes(value) ? [[other, escapeReferences(value)]] : [],
    );
    return { ...Object.fromEntries(beside), [field]: part };
  }
  return undefined;
}

/** What this page has asked its own server with nothing but its cookies, the latest first. */
function questionsIn(requests: readonly PageRequest[], home: string): string[] {
  const asked = requests.slice(requests.findLastIndex(({ isNavigation }) => isNavigation) + 1).filter((request) => {
    const { method, url, response, headers } = request;
    return (
      method === 'GET' &&
      response?.status === 200 &&
      /json$/.test(response.mimeType ?? '') &&
      Number(headerValue(response.headers, 'content-length') ?? 0) <= MB &&
      isForApp(request, [home]) &&
      new URL(url).origin === home &&
      headerValue(headers, 'authorization') === undefined &&
      ![...new URL(url).searchParams].some(([name, value]) => holdsSecret(name, value)) &&
      !wordsOf(partsOf(url).join(' ')).some((word) => ACTING.test(word))
    );
  });
  return [...new Set(asked.map(({ url }) => url).reverse())].slice(0, MOST_ASKED);
}

/** `values` have just been saved. The recording's first write came after the tick `untouchedUntil`. */
export async function readBack(
  values: readonly string[],
  untouchedUntil: number,
  { context, traffic }: Session,
  { own, links, baseUrl }: Recording,
): Promise<JsonObject[]> {
  // Any other could be there from an earlier run.
  const name = values.find((value) => own.isUnique(value));
  const home = URL.parse(baseUrl ?? '')?.origin;
  if (name === undefined || !home || !context) return [];
  const ask = async (url: string): Promise<unknown> => {
    const answer = await context.request.get(url, { timeout: ANSWER_MS, maxRedirects: 0 });
    const body = await answer.body();
    await answer.dispose();
    return answer.ok() && body.length <= MB ? partWith(name, values, parseJson(String(body))) : undefined;
  };
  const questions = questionsIn(traffic.requests, home);
  // A question that cannot be asked from outside the page is only of no use here.
  const answers = await Promise.allSettled(questions.map(ask));
  const old = new Set(traffic.requests.flatMap(({ tick, url }) => (tick <= untouchedUntil ? partsOf(url) : [])));
  for (const [index, answer] of answers.entries()) {
    if (answer.status === 'rejected' || answer.value === undefined) continue;
    const http = links.apply('', { url: escapeReferences(questions[index] as string) });
    // An id or a name that no reference replaces would ask about the record of the recording's day.
    const isPassing = (part: string): boolean =>
      !old.has(part) &&
      !own.has(percentDecoded(part)) &&
      !part.includes('${') &&
      (/^\d+$/.test(part) || idsIn(part).length > 0 || own.isIn(percentDecoded(part.replaceAll('+', ' '))));
    if (!partsOf(String(http.url)).some(isPassing)) return [{ http, match: { json: answer.value } }];
  }
  return [];
}
