// Turns the Network events of one connection into requests, whatever the dialect.

import { type Header, headersOf, headerValue, keepPostData, numberIn } from '../../../browser/network/request.ts';
import { asObject, type JsonObject, objectsIn, textIn } from '../../../core/objects.ts';
import type { Connection } from '../protocol/connection.ts';
import { bytesOfPostText, corsFailure, OWN_REQUEST, type TvRequest } from './request.ts';

const MOST_FOLLOWED = 2000;

/** All that has one engine id. `ExtraInfo` events come in order of hops, but before or after the hop's own events. */
interface Chain {
  last?: TvRequest;
  length: number;
  /** The hops that went over the wire, as far as is known. */
  onWire: TvRequest[];
  sent: Header[][];
  received: Header[][];
}

function matchHeaders({ onWire, sent, received }: Chain): void {
  for (const [index, request] of onWire.entries()) {
    request.sentHeaders = sent[index] ?? request.sentHeaders;
    request.receivedHeaders = received[index];
  }
}

function noteResponse(request: TvRequest, response: JsonObject): void {
  request.response = {
    status: numberIn(response.status) || undefined,
    statusText: textIn(response.statusText) ?? '',
    mimeType: textIn(response.mimeType),
    protocol: textIn(response.protocol),
    headers: headersOf(response.headers),
    timing: asObject(response.timing),
  };
  if (response.requestHeaders) request.sentHeaders ??= headersOf(response.requestHeaders);
  if (response.fromDiskCache || response.fromPrefetchCache) request.fromCache = true;
}

/** Engines with no `wallTime` have the time of day in `timestamp`. */
function pageTimeOf({ wallTime, timestamp }: JsonObject): number | undefined {
  const seconds = Number(wallTime ?? timestamp);
  return seconds > 1e9 ? Math.ceil(1000 * seconds) : undefined;
}

function end(request: TvRequest, { timestamp, encodedDataLength }: JsonObject): void {
  request.isDone = true;
  request.endedAt = numberIn(timestamp);
  request.encodedDataLength = numberIn(encodedDataLength) ?? request.encodedDataLength;
}

function notePostData(request: TvRequest, { postData, postDataEntries }: JsonObject, isBytewise: boolean): void {
  const parts = objectsIn(postDataEntries).map(({ bytes }) => textIn(bytes));
  if (parts.length > 0 && parts.every((part) => part !== undefined))
    keepPostData(request, Buffer.concat(parts.map((part) => Buffer.from(part, 'base64'))));
  else if (typeof postData === 'string' && postData)
    keepPostData(request, bytesOfPostText(postData, isBytewise, headerValue(request.headers, 'content-type')));
  else if (request.hasPostData) {
    request.connection.send('Network.getRequestPostData', { requestId: request.engineId }).then(
      ({ postData: text, base64Encoded }) => {
        if (textIn(text)) keepPostData(request, Buffer.from(String(text), base64Encoded ? 'base64' : 'utf8'));
      },
      () => {},
    );
  }
}

/** `onRequest` gets each request when it starts. Later events change it in place. */
export function followRequests(
  connection: Connection,
  nextTick: () => number,
  onRequest: (request: TvRequest) => void,
): void {
  const chains = new Map<unknown, Chain>();
  const chainOf = (id: unknown): Chain => {
    const chain = chains.get(id) ?? { length: 0, onWire: [], sent: [], received: [] };
    chains.set(id, chain);
    if (chains.size > MOST_FOLLOWED) chains.delete(chains.keys().next().value);
    return chain;
  };
  const onEvent = (event: string, note: (request: TvRequest, params: JsonObject) => void): void => {
    connection.on(`Network.${event}`, (params) => {
      const request = chains.get(params.requestId)?.last;
      if (request) note(request, params);
    });
  };

  const begin = (params: JsonObject): TvRequest | undefined => {
    const sent = asObject(params.request);
    const url = String(sent.url);
    if (url.startsWith('data:') || `${url}${sent.urlFragment ?? ''}`.endsWith(OWN_REQUEST)) return undefined;
    const chain = chainOf(params.requestId);
    const previous = params.redirectResponse ? chain.last : undefined;
    if (previous) {
      const response = asObject(params.redirectResponse);
      noteResponse(previous, response);
      end(previous, { ...response, timestamp: params.timestamp });
      previous.redirectedTo = url;
      if (params.redirectHasExtraInfo === false) chain.onWire.pop();
    }
    const engineId = String(params.requestId);
    const request: TvRequest = {
      tick: nextTick(),
      engineId,
      requestId: ++chain.length === 1 ? engineId : `${engineId}:${chain.length}`,
      connection,
      receivedAt: Date.now(),
      sentAt: pageTimeOf(params),
      startedAt: numberIn(params.timestamp),
      isDone: false,
      method: String(sent.method).toUpperCase(),
      url,
      resourceType: textIn(params.type),
      headers: headersOf(sent.headers),
      hasPostData: sent.hasPostData === true,
      redirectFrom: previous?.url,
    };
    notePostData(request, sent, params.wallTime === undefined);
    chain.last = request;
    chain.onWire.push(request);
    matchHeaders(chain);
    onRequest(request);
    return request;
  };

  connection.on('Network.requestWillBeSent', begin);
  // A WebSocket is its handshake. Its messages are not kept.
  connection.on('Network.webSocketCreated', ({ requestId, url }) =>
    begin({ requestId, type: 'WebSocket', request: { url, method: 'GET' } }),
  );
  onEvent('webSocketHandshakeResponseReceived', (request, params) => {
    noteResponse(request, asObject(params.response));
    end(request, params);
  });
  onEvent('webSocketClosed', (request, params) => {
    if (request.isDone) return;
    end(request, params);
    request.errorText = 'The WebSocket did not open';
  });
  // WebKit, and Chrome before 40, tell of such a request in this one event.
  connection.on('Network.requestServedFromMemoryCache', (params) => {
    const { url, type, response } = asObject(params.resource);
    const request = begin({ ...params, type, request: { url, method: 'GET' } });
    if (!request) return;
    noteResponse(request, asObject(response));
    end(request, params);
    request.fromCache = true;
  });
  for (const [event, side] of [
    ['requestWillBeSentExtraInfo', 'sent'],
    ['responseReceivedExtraInfo', 'received'],
  ] as const) {
    connection.on(`Network.${event}`, ({ requestId, headers }) => {
      const chain = chainOf(requestId);
      chain[side].push(headersOf(headers));
      matchHeaders(chain);
    });
  }
  onEvent('requestServedFromCache', (request) => {
    request.fromCache = true;
  });
  onEvent('responseReceived', (request, { response, type }) => {
    noteResponse(request, asObject(response));
    request.resourceType = textIn(type) ?? request.resourceType;
  });
  onEvent('dataReceived', (request, { dataLength, encodedDataLength }) => {
    request.dataLength = (request.dataLength ?? 0) + (numberIn(dataLength) ?? 0);
    if (numberIn(encodedDataLength) && !request.isDone)
      request.encodedDataLength = (request.encodedDataLength ?? 0) + Number(encodedDataLength);
  });
  onEvent('loadingFinished', end);
  onEvent('loadingFailed', (request, params) => {
    end(request, params);
    request.errorText =
      corsFailure(params) ??
      textIn(params.errorText) ??
      textIn(params.blockedReason) ??
      (params.canceled ? 'canceled' : '');
  });
}
