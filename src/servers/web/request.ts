// One HTTP request to the app, for the assistant and for a case's `http` step alike.
import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { lookup } from 'mrmime';
import { jsonOfText } from '../../compare/envelopes.ts';
import { messageOf, UnreachedError, UserError } from '../../core/errors.ts';
import { statOf } from '../../core/files.ts';
import { stringifyJson } from '../../core/json.ts';
import { LIMITS, LimitError } from '../../core/limits.ts';
import { showUrl } from '../../core/network.ts';
import { isObject, mapValues } from '../../core/objects.ts';
import { AppFailure, type QeSettings, type ToolContext } from '../../core/tool.ts';
import { abortedAfter } from '../../core/waiting.ts';
import { resolveAddress } from '../../http/address.ts';
import { type AppResponse, exchange, headersOf, textOf } from '../../http/exchange.ts';
import { processRedactor, REDACTED } from '../../secrets/redactor.ts';
import { jarOf } from './cookies.ts';
import { sessionIfAny } from './sessions.ts';
import type { RequestArguments } from './tools/request-input.ts';

export const ANSWER_MS = 30_000;
/** An assistant is given no more of an answer than this. A case gets all. */
const LONGEST_FOR_ASSISTANT = 50_000;
const TEXT_TYPE = /^text\/|json|xml|javascript|yaml|urlencoded|^$/i;

export const textFrom = (value: unknown): string => (typeof value === 'string' ? value : stringifyJson(value));

/** A list gives its name several times. */
export const pairsOf = (fields: Record<string, unknown> = {}): [string, string][] =>
  Object.entries(fields).flatMap(([name, value]) =>
    [value].flat().map((one): [string, string] => [name, textFrom(one)]),
  );

function fileAt(path: string): File {
  const stats = statOf(path);
  if (!stats?.isFile()) throw new UserError(`There is no file ${path}.`);
  if (stats.size > LIMITS.transfer.max) throw new LimitError(LIMITS.transfer, path, 'Test with a smaller file.');
  return new File([readFileSync(path)], basename(path), { type: lookup(path) ?? 'application/octet-stream' });
}

export async function bodyOf({
  json,
  form,
  body,
  file,
  fileField,
}: RequestArguments): Promise<{ bytes: Uint8Array; type: string } | undefined> {
  if (json !== undefined) return { bytes: Buffer.from(stringifyJson(json)), type: 'application/json' };
  if (body !== undefined) return { bytes: Buffer.from(body), type: 'text/plain; charset=utf-8' };
  if (file === undefined)
    return (
      form && {
        bytes: Buffer.from(String(new URLSearchParams(pairsOf(form)))),
        type: 'application/x-www-form-urlencoded',
      }
    );
  const parts = new FormData();
  for (const [name, value] of pairsOf(form)) parts.append(name, value);
  if (fileField !== undefined) parts.append(fileField, fileAt(file));
  const encoded = new Response(fileField === undefined ? fileAt(file) : parts);
  return { bytes: new Uint8Array(await encoded.arrayBuffer()), type: encoded.headers.get('content-type') ?? '' };
}

/** A user who has made an API's own server read-only does not expect a bare request to write there. */
function refuseIfGuarded({ origin }: URL, method: string, { apis }: QeSettings): void {
  const isWrite = !/^(GET|HEAD|OPTIONS)$/.test(method);
  const guarded = apis.find(
    (api) => api.origin === origin && ((api.readOnly && isWrite) || (!api.allowDestructive && method === 'DELETE')),
  );
  if (!guarded) return;
  const setting = guarded.readOnly ? 'readOnly' : 'allowDestructive';
  throw new UnreachedError(
    `${method} to ${origin} is refused: that is the API of "${guarded.key}", whose ${setting} guard holds here too. Only the user can change servers.${guarded.key}.${setting}.`,
  );
}

export function contentOf(response: AppResponse, room: number): object {
  const { bytes, headers } = response;
  if (!TEXT_TYPE.test(headers['content-type'] ?? '') && bytes.subarray(0, 1000).includes(0))
    return { bytes: bytes.length };
  const text = textOf(response);
  if (text.length > room) return { text: text.slice(0, room), bytes: bytes.length, truncated: true };
  const reading = jsonOfText(text);
  if (!reading.ok) return { text };
  // The text `12` is JSON too, and is meant as that only where the answer says so.
  const isJson = /json/i.test(headers['content-type'] ?? '') || isObject(reading.json) || Array.isArray(reading.json);
  return isJson ? { json: reading.json } : { text };
}

export async function request(args: RequestArguments, context: ToolContext): Promise<object> {
  const { qe, signal } = context;
  const session = sessionIfAny(context);
  const redactor = session?.start.redactor ?? processRedactor;
  const { method, anonymous } = args;
  const { baseUrl } = session?.start ?? qe.cases;
  const url = resolveAddress(args.url, baseUrl);
  if (url.username || url.password)
    throw new UserError('The address has a user or a password. Send an Authorization header instead.');
  for (const [name, value] of pairsOf(args.query)) url.searchParams.append(name, value);
  refuseIfGuarded(url, method, qe);

  const body = await bodyOf(args);
  const isForLogin = !anonymous && url.origin === URL.parse(baseUrl ?? '')?.origin;
  const given = { ...(isForLogin && session?.start.headers), ...mapValues(args.headers ?? {}, textFrom) };
  redactor.learnFromHeaders(given);
  redactor.learnFromUrl(url.href);
  const sent = {
    method,
    headers: headersOf({ accept: 'application/json, */*;q=0.8', ...(body && { 'content-type': body.type }), ...given }),
    home: url.origin,
    body: body?.bytes,
    allowedOrigins: qe.allowedOrigins,
    // A write that is sent on to the login page would otherwise end in a 200.
    followsRedirects: args.followRedirects ?? /^(GET|HEAD)$/.test(method),
    cookies: session && !anonymous ? jarOf(session.cookies) : undefined,
  };
  // What the page is still saving comes before what this request reads or changes.
  await session?.settle(signal);
  const ms = session?.timeFor(undefined, ANSWER_MS) ?? ANSWER_MS;
  try {
    const response = await abortedAfter(
      ms,
      signal,
      () => `No whole answer came within ${ms} ms`,
      (limited) => exchange(url, { ...sent, signal: limited }),
    );
    const { status, headers } = response;
    session?.start.redactor.learnFromHeaders(headers);
    const shown = session || !headers['set-cookie'] ? headers : { ...headers, 'set-cookie': REDACTED };
    const content = contentOf(response, session ? Infinity : LONGEST_FOR_ASSISTANT);
    return { status, ...content, headers: shown, ...(response.url.href !== url.href && { url: response.url.href }) };
  } catch (error) {
    signal.throwIfAborted();
    if (error instanceof UnreachedError || error instanceof LimitError) throw error;
    return new AppFailure(redactor.text(`${method} ${showUrl(url)} failed: ${messageOf(error).replace(/\.$/, '')}.`));
  }
}
