// The API behind the tools: its address, its headers, and how its answers are told.
import { describeText, jsonOfText } from '../../compare/envelopes.ts';
import { messageOf, UnreachedError, UserError } from '../../core/errors.ts';
import { stringifyJson } from '../../core/json.ts';
import { asObject, type JsonObject, mapValues, objectsIn } from '../../core/objects.ts';
import { percentDecoded, quote, shorten } from '../../core/text.ts';
import { AppFailure, jsonResult, type ToolResult } from '../../core/tool.ts';
import { type AppResponse, exchange, headersOf, textOf, webUrl } from '../../http/exchange.ts';
import { redact } from '../../secrets/redact.ts';
import { processRedactor } from '../../secrets/redactor.ts';
import type { Operation, Parameter } from './operations.ts';
import { requestOf } from './request.ts';
import type { Spec } from './spec.ts';

const LONGEST_ERROR = 1000;

/** `Name: value, Other: value`, or a JSON object. */
function headersIn(text: string): Record<string, string> {
  const reading = jsonOfText(text);
  if (reading.ok) return mapValues(asObject(reading.json), String);
  const lines = text.split(/\s*[,\n]\s*(?=[\w-]+\s*:)/).filter((line) => line.trim() !== '');
  const pairs = lines.map((line) => line.split(/:(.*)/s, 2).map((part) => part.trim()));
  if (pairs.some((pair) => pair.length < 2))
    throw new UserError('API_HEADERS cannot be read. Write it as "Authorization: Bearer abc, X-Tenant: 7".');
  return Object.fromEntries(pairs);
}

function urlsOf(servers: JsonObject[], origin: string): (URL | null)[] {
  return servers.map(({ url, variables }) => {
    const filled = String(url).replace(/\{([^{}]+)\}/g, (_all, name) =>
      String(asObject(asObject(variables)[name]).default),
    );
    return URL.parse(filled, origin);
  });
}

/** The path under which the spec puts its API. That of a server on another host may not be this one's. */
function basePathIn({ root }: Spec, origin: string): string {
  if (typeof root.basePath === 'string') return root.basePath;
  return urlsOf(objectsIn(root.servers), origin).find((url) => url?.origin === origin)?.pathname ?? '';
}

const joined = (origin: string, path: string): string => origin + `/${path}`.replace(/^\/+/, '/').replace(/\/$/, '');

function resultOf(response: AppResponse, operation: Operation): ToolResult {
  const { status, headers, bytes } = response;
  const type = headers['content-type'] ?? '';
  const isBinary = !/^text\/|json|xml/.test(type) && bytes.subarray(0, 1000).includes(0);
  const text = isBinary ? stringifyJson({ contentType: type, bytes: bytes.length }) : textOf(response);
  const answer = (json: string): ToolResult => ({ content: [{ type: 'text', text: json }] });
  if (status < 300) return answer(jsonOfText(text).ok ? text.trim() : stringifyJson(text));
  // Any other redirect of a write is most likely to a login page.
  if (status < 400 && operation.statuses.includes(String(status)))
    return answer(stringifyJson({ status, location: headers.location }));
  // A case looks for a status in this text, so it holds no address, in which the same digits could stand.
  const said = /^\s*</.test(text) ? describeText(text) : shorten(redact(text.slice(0, 20_000)).trim(), LONGEST_ERROR);
  return jsonResult(
    new AppFailure(`API request failed: Request failed with status code ${status} (${status}: ${said})`),
  );
}

export class Api {
  readonly origin: string;
  readonly headers: Headers;
  private readonly address: URL;
  private basePath = '';
  /** The servers that the spec names for the whole API. */
  private servers: (URL | null)[] = [];

  constructor(private readonly env: Readonly<Record<string, string>>) {
    const address = webUrl(env.API_BASE_URL ?? '');
    if (!address) throw new UserError('API_BASE_URL must be an http:// or https:// address. Correct it.');
    const login = percentDecoded(`${address.username}:${address.password}`);
    const given = {
      ...(login !== ':' && { authorization: `Basic ${Buffer.from(login).toString('base64')}` }),
      ...headersIn(env.API_HEADERS ?? ''),
    };
    processRedactor.learnFromHeaders(given);
    [this.address, this.origin, this.headers] = [address, address.origin, headersOf(given)];
  }

  get baseUrl(): string {
    return joined(this.origin, this.basePath);
  }

  follow(spec: Spec): void {
    const { pathname } = this.address;
    this.basePath = pathname === '/' ? (this.env.API_BASE_PATH ?? basePathIn(spec, this.origin)) : pathname;
    this.servers = urlsOf(objectsIn(spec.root.servers), this.origin);
  }

  /** An operation may name servers of its own. Sent to the wrong one, it would get a 404 that a case may expect. */
  private baseUrlOf(operation: Operation): string {
    const own = urlsOf(operation.servers, this.origin);
    const isUsual = own.some((url) => this.servers.some((other) => other?.href === url?.href));
    if (own.length === 0 || isUsual || this.env.API_BASE_PATH !== undefined) return this.baseUrl;
    const here = own.find(
      (url) => url?.origin === this.origin || this.servers.some((one) => one?.origin === url?.origin),
    );
    if (here) return joined(this.origin, here.pathname);
    throw new UserError(
      `The spec puts this operation on another server, ${quote(String(operation.servers[0]?.url))}, so nothing was sent. ` +
        'Add an entry with that API_BASE_URL, or set API_BASE_PATH if this address serves it too.',
    );
  }

  /** Whether the config gives this parameter, so that a call need not. */
  supplies({ place, name }: Parameter): boolean {
    if (place === 'query') return this.address.searchParams.has(name);
    return place === 'header' && [...this.headers.keys()].includes(name.toLowerCase());
  }

  async send(operation: Operation, args: JsonObject, signal: AbortSignal): Promise<AppResponse> {
    const { method } = operation;
    const { target, headers: given, body } = await requestOf(operation, args);
    const headers = headersOf({ accept: 'application/json, */*;q=0.8', ...given });
    for (const [name, value] of this.headers) {
      const isOwn = Object.keys(given).some((other) => other.toLowerCase() === name);
      if (isOwn && name === 'cookie') headers.set(name, `${value}; ${given.cookie}`);
      else if (!isOwn) headers.set(name, value);
      else if (name !== 'content-type') throw new UserError(`${quote(name)} is set by API_HEADERS. Leave it out.`);
    }
    const url = new URL(this.baseUrlOf(operation) + target.replace(/^\/?/, '/'));
    for (const [name, value] of this.address.searchParams) url.searchParams.append(name, value);
    const followsRedirects = method === 'GET' || method === 'HEAD';
    const request = {
      method,
      headers,
      body,
      followsRedirects,
      home: this.origin,
      allowedOrigins: [this.origin],
      signal,
    };
    const response = await exchange(url, request);
    // Frameworks answer so to a path that lacks its last slash.
    const moved = /^30[78]$/.test(String(response.status)) && webUrl(response.headers.location ?? '', url);
    return moved && moved.origin === this.origin ? exchange(moved, request) : response;
  }

  async call(operation: Operation, args: JsonObject, signal: AbortSignal): Promise<ToolResult> {
    try {
      return resultOf(await this.send(operation, args, signal), operation);
    } catch (error) {
      if (signal.aborted || error instanceof UnreachedError) throw error;
      // A call that was wrong proves nothing about the app, and so must not meet a case's "expect an error".
      if (error instanceof UserError) throw new UnreachedError(error.message);
      return jsonResult(new AppFailure(redact(`API request failed: ${messageOf(error)}`)));
    }
  }
}
