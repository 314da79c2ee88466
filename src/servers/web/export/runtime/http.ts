// The `http` step, sent by Playwright's own client.
import type { Browser, BrowserContext } from 'playwright-core';
import { mapValues } from '../../../../core/objects.ts';
import { resolveAddress } from '../../../../http/address.ts';
import { type AppResponse, exchangeBy, headersOf, type Send } from '../../../../http/exchange.ts';
import { ANSWER_MS, bodyOf, contentOf, pairsOf, textFrom } from '../../request.ts';
import type { Session } from '../../session.ts';
import type { HttpRequest } from '../support/runtime.js';
import { plain } from './values.ts';

export async function send(
  request: HttpRequest & { method: string },
  session: Session,
  browser: Browser,
): Promise<object> {
  const { baseUrl, headers: ofLogin, redactor } = session.start;
  const { method, anonymous, followRedirects = /^(GET|HEAD)$/.test(method) } = request;
  const url = resolveAddress(request.url, baseUrl);
  for (const [name, value] of pairsOf(request.query)) url.searchParams.append(name, value);
  const isForLogin = !anonymous && url.origin === URL.parse(baseUrl ?? '')?.origin;
  const given = { ...(isForLogin && ofLogin), ...mapValues(request.headers ?? {}, textFrom) };
  redactor.learnFromHeaders(given);
  redactor.learnFromUrl(url.href);
  const body = await bodyOf({ ...request, body: request.body === undefined ? undefined : plain(request.body) });
  const headers = headersOf({
    accept: 'application/json, */*;q=0.8',
    ...(body && { 'content-type': body.type }),
    ...given,
  });
  const context: BrowserContext = anonymous
    ? await browser.newContext({ storageState: undefined })
    : await session.open();
  const timeout = session.timeFor(undefined, ANSWER_MS);
  // Playwright's own redirects would take a login's headers along to any site.
  const sendOnce: Send = async (to, { body: bytes, ...sent }) => {
    const data = bytes && Buffer.from(bytes);
    const response = await context.request.fetch(to.href, { ...sent, data, maxRedirects: 0, timeout });
    const status = response.status();
    const answered = mapValues(response.headers(), (value) => String(value).replaceAll('\n', ', '));
    const read = async (): Promise<AppResponse> => ({
      url: to,
      status,
      headers: answered,
      bytes: await response.body(),
    });
    return { status, location: answered.location, read, discard() {} };
  };
  try {
    const sent = { method, headers, home: url.origin, body: body?.bytes, followsRedirects: followRedirects };
    const response = await exchangeBy(sendOnce, url, sent);
    redactor.learnFromHeaders(response.headers);
    const moved = response.url.href !== url.href && { url: response.url.href };
    return { status: response.status, ...contentOf(response, Infinity), headers: response.headers, ...moved };
  } finally {
    if (anonymous) await context.close();
  }
}
