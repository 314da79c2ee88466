// Removes what an app has stored, and then looks whether any of it is left.

import { responseHeadersOf } from '../../../browser/network/request.ts';
import { UserError } from '../../../core/errors.ts';
import { type JsonObject, objectsIn } from '../../../core/objects.ts';
import { poll } from '../../../core/waiting.ts';
import type { TvRequest } from '../network/request.ts';
import type { Connection } from '../protocol/connection.ts';
import type { Page } from '../protocol/page.ts';

const CLEAR_MS = 5000;

async function cookiesOf(connection: Connection, hosts: string[]): Promise<JsonObject[]> {
  for (const method of ['Network.getAllCookies', 'Network.getCookies', 'Page.getCookies']) {
    const answer = await connection.attempt(method);
    if (!answer) continue;
    const isSent = (domain: string): boolean =>
      hosts.some((host) => host === domain || (domain.startsWith('.') && `.${host}`.endsWith(domain)));
    return objectsIn(answer.cookies).filter(({ domain }) => isSent(String(domain)));
  }
  return [];
}

/** The requests whose cookies have been removed. */
const cleared = new WeakSet<TvRequest>();

/** The names of the HttpOnly cookies that these answers have set, and not taken back. */
function guardedCookies(requests: TvRequest[]): string[] {
  const lines = requests
    .flatMap(responseHeadersOf)
    .flatMap(({ name, value }) => (/^set-cookie$/i.test(name) ? value.split('\n') : []));
  const isLive = (line: string): boolean =>
    !/max-age=(0|-)/i.test(line) && !(Date.parse(/expires=([^;]*)/i.exec(line)?.[1] ?? '') < Date.now());
  const latest = new Map(lines.map((line) => [line.replace(/=.*/, '').trim(), line]));
  return [...latest].flatMap(([name, line]) => (/;\s*httponly/i.test(line) && isLive(line) ? name : []));
}

async function deleteCookie(connection: Connection, cookie: JsonObject): Promise<void> {
  const { name, domain, path, secure, partitionKey } = cookie;
  const url = `${secure ? 'https' : 'http'}://${String(domain).replace(/^\./, '')}${path}`;
  if (await connection.attempt('Network.deleteCookies', { name, domain, path, partitionKey })) return;
  for (const method of ['Network.deleteCookie', 'Page.deleteCookie'])
    if (await connection.attempt(method, { cookieName: name, url })) return;
}

/** The storage of the app's origin, and the cookies of each host that it has asked. Gives a warning, or throws. */
export async function clearData(page: Page, requests: TvRequest[]): Promise<string | undefined> {
  const { connection } = page;
  const { url } = await page.app.about();
  const { origin: own } = new URL(url);
  const origin = own === 'null' ? 'file://' : own;
  const hosts = [...new Set([url, ...requests.map((one) => one.url)].flatMap((one) => URL.parse(one)?.hostname ?? []))];
  const storage = page.module('storage');
  const hasCleared = await connection.attempt('Storage.clearDataForOrigin', { origin, storageTypes: 'all' });
  await connection.attempt('IndexedDB.enable');
  const listed = await connection.attempt('IndexedDB.requestDatabaseNames', { securityOrigin: origin });
  await connection.attempt('IndexedDB.disable');
  const databases: string[] = [];
  const stopListening = connection.on('Database.addDatabase', ({ database }) => {
    databases.push(...objectsIn([database]).map(({ name }) => String(name)));
  });
  if (!hasCleared) await connection.attempt('Database.enable');
  if (!hasCleared) await connection.attempt('Database.disable');
  stopListening();
  await storage.clear(Array.isArray(listed?.databaseNames) ? listed.databaseNames.map(String) : [], databases);
  const cookies = await cookiesOf(connection, hosts);
  for (const cookie of cookies) await deleteCookie(connection, cookie);
  // Some builds of WebKit neither list nor delete a cookie that scripts cannot see.
  const unlisted = guardedCookies(hasCleared ? [] : requests.filter((one) => !cleared.has(one)))
    .filter((name) => !cookies.some((cookie) => cookie.name === name))
    .map((name) => `the HttpOnly cookie ${name}`);

  const look = async (): Promise<string[]> => [
    ...(await storage.left()),
    ...(await cookiesOf(connection, hosts)).map(({ name, domain }) => `the cookie ${name} of ${domain}`),
  ];
  const left = [...unlisted, ...(await poll(look, ({ length }) => length === 0, { timeoutMs: CLEAR_MS, pauseMs: 50 }))];
  if (left.length > 0) {
    throw new UserError(
      `clearData could not remove ${left.slice(0, 5).join(', ')}. Install the app anew with uninstallFirst, or clear its data on the device.`,
    );
  }
  for (const request of requests) cleared.add(request);
  return hasCleared
    ? undefined
    : 'All data that could be found is gone. This engine may not list an HttpOnly cookie from before we attached, or a Web SQL database that is not open.';
}
