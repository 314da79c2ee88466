import { describe, expect, test } from 'vitest';
import { connect } from '../support/clients.ts';
import { serveHttp } from '../support/web.ts';
import { fixture, workspace } from '../support/workspace.ts';
import { commonRoutes, playRows, WEB } from './support/site.ts';

const echo = (request, json) => ({ http: { url: '/echo', ...request }, match: { json } });
const answer = (json, match) => ({
  http: { url: '/answer', query: { body: json } },
  match: { json: match },
  timeoutMs: 0,
});
const ITEM =
  '{"id":9007199254740993,"name":"Tea","price":"4.50","tags":["a","b"],"at":"2026-03-01T10:00:00Z","rows":[{"n":1},{"n":5}]}';

// biome-ignore format: one row a line
const ROWS = [
  ['JSON keeps every digit, there and back', [{ ...answer(ITEM, { name: 'Tea' }), save: 'item' }, echo({ method: 'put', json: { id: '${item.json.id}' } }, { method: 'PUT', body: '{"id":9007199254740993}', headers: { 'content-type': 'application/json' } })], 'passed'],
  ['a query and a form stay text', [echo({ method: 'POST', query: { q: 'a&b=c', n: [1, 2] }, form: { name: 'x y&z' } }, { url: '/echo?q=a%26b%3Dc&n=1&n=2', body: 'name=x+y%26z' })], 'passed'],
  ['a file goes in a form, or as the body', [echo({ method: 'POST', file: 'a.txt', fileField: 'doc', form: { kind: 'note' } }, { body: { $pattern: 'name="kind"[^]*note[^]*name="doc"; filename="a.txt"[^]*abc' } }), echo({ method: 'PUT', file: 'a.txt' }, { body: 'abc', headers: { 'content-type': 'text/plain' } })], 'passed'],
  ['a file outside the project is not sent', [{ http: { method: 'POST', url: '/echo', file: '/etc/passwd' } }], /^error at 1: Refused by the roots guard/],
  ['a header cannot be split', [{ http: { url: '/echo', headers: { 'x-a': 'b\r\nx-c: d' } } }], /^error at 1: The header "x-a" cannot be sent/],
  ['an error status fails by itself, with what the server said', [{ http: { method: 'POST', url: '/answer?status=422&body=Name is taken' } }], /^failed at 1: POST \S+.* answered 422 with "Name is taken"/],
  ['a status that is named is matched', [{ http: { url: '/answer?status=404&x-why=gone' }, match: { status: 404, headers: { 'X-Why': 'gone' } } }], 'passed'],
  ['a write that is sent to the login page is no success', [{ http: { method: 'DELETE', url: '/answer?status=302&location=/answer' } }], /^failed at 1: .*answered 302, to "\/answer"/],
  ['a redirect to an origin that is not allowed is not followed', [{ http: { url: '/answer?status=302&location=http://elsewhere.test/' } }], /^error at 1: http:\/\/elsewhere.test is not loopback or an allowed origin/],
  ['text is read by its charset, and other bytes are counted', [{ http: { url: '/answer?content-type=text/plain;charset=latin1&body=é' }, match: { text: 'Ã©' } }, { http: { url: '/answer?content-type=image/png&body=a%00' }, match: { bytes: 2 } }], 'passed'],
  ['a key is not sent on to another origin', [{ http: { url: '/away', headers: { 'x-key': 'k' } }, match: { json: { headers: { 'x-key': { $absent: true } } } }, timeoutMs: 0 }], 'passed'],
  ['a path cannot leave the base URL', [echo({ url: '//elsewhere.test/echo' }, { url: '/elsewhere.test/echo' })], 'passed'],
  ['an API that is down is an error', [{ http: { url: 'http://127.0.0.1:2/' } }], /^error at 1: .*cannot be reached/],
  ['cookies are kept within a case', [{ http: { url: '/answer?set-cookie=cart=1' } }, echo({}, { headers: { cookie: 'cart=1' } }), echo({ anonymous: true }, { headers: { cookie: { $absent: true } } }), { http: { url: '/answer?set-cookie=cart=1;Max-Age=0' } }, echo({}, { headers: { cookie: { $absent: true } } })], 'passed'],
  ['matchers hold for any answer', [answer(ITEM, { id: { $greater: 9007199254740991 }, name: { $not: 'Milk', $pattern: '(?i)^tea$', $length: 3 }, price: { $less: 4.51 }, tags: { $contains: 'b', $length: { $greater: 1 } }, at: { $less: '2026-03-01T12:00:01+02:00' }, rows: [{ n: { $greater: 2 } }, { n: { $less: 2 } }] })], 'passed'],
  ...[{ name: { $not: 'Tea' } }, { nmae: { $not: 'Tea' } }, { price: { $greater: 4.5 } }, { name: { $less: 5 } }, { tags: { $length: 3 } }, { tags: { $not: { $contains: 'a' } } }, { name: { $absent: true } }, { rows: [{ n: { $greater: 2 } }, { n: { $greater: 2 } }] }].map((match) => [`${JSON.stringify(match)} does not hold`, [answer(ITEM, match)], /^failed at 1: json\.\w+.*: expected/]),
  ["an app's own $not is data", [{ ...answer('{"a":{"$not":1}}', { a: { $equals: { $not: 1 } } }), save: 'it' }, answer('{"a":2}', '${it.json}')], /^failed at 2: /],
  ['a pattern that never ends is stopped', [answer(`{"a":"${'a'.repeat(60)}!"}`, { a: { $pattern: '^(a+)+$' } })], /^error at 1: .*took more than/],
].map(([title, ...rest]) => [title, undefined, ...rest]);

describe('http steps', () => {
  playRows(ROWS, {
    exports: /digit|file|cookies|status|login page|is data|charset|a key/,
    files: { 'cases/a.txt': 'abc' },
  });
});

test('a check asks again until the API is there, and a server error ends that at once', async () => {
  const space = workspace();
  const asked = { '/job': 0, '/broken': 0 };
  const baseUrl = await serveHttp(space, ({ url }, response) => {
    const count = ++asked[url];
    response.writeHead(url === '/broken' && count === 1 ? 500 : 200).end(JSON.stringify({ done: count > 2 }));
  });
  space.configure(WEB, { cases: { baseUrl } });
  const gateway = await connect(space);
  const verdictAt = async (url) =>
    (await gateway.json('qe__replay_case', { case: { steps: [{ http: { url }, match: { json: { done: true } } }] } }))
      .verdict;
  expect([await verdictAt('/job'), await verdictAt('/broken')]).toEqual(['passed', 'failed']);
  expect(asked).toEqual({ '/job': 3, '/broken': 1 });
});

test('the assistant gets one tool, which the guards hold, also those of the server that stands for the API', async () => {
  const space = workspace();
  const [open, guarded] = [await serveHttp(space, commonRoutes), await serveHttp(space, commonRoutes)];
  const api = { command: process.execPath, args: ['-e', ''], env: { API_BASE_URL: `${guarded}/v1` }, readOnly: true };
  space.configure({ web: { allowDestructive: false }, api }, { cases: { baseUrl: `${open}/shop` } });
  const gateway = await connect(space);
  expect((await gateway.names()).filter((name) => name.startsWith('web__'))).toEqual(['web__request']);
  const sent = await gateway.json('web__request', { method: 'POST', url: '/echo', json: [1] });
  expect(sent).toMatchObject({ status: 200, json: { url: '/shop/echo', body: '[1]' } });
  expect(await gateway.failure('web__request', { method: 'DELETE', url: '/echo' })).toContain('allowDestructive');
  expect(await gateway.failure('web__request', { url: 'https://elsewhere.test/' })).toContain('qe.allowedOrigins');
  expect((await gateway.json('web__request', { url: `${guarded}/echo` })).status).toBe(200);
  expect(await gateway.failure('web__request', { method: 'POST', url: `${guarded}/echo` })).toContain(
    'servers.api.readOnly',
  );
  expect(await gateway.failure('web__click', { target: { css: 'a' } })).toContain('step of cases');
});

test("a user's own server under the key web keeps its tools", async () => {
  const space = workspace({ web: fixture('scripted', { TOOLS: '["echo"]' }) });
  const gateway = await connect(space);
  expect(await gateway.json('web__echo', { a: 1 })).toEqual({ a: 1 });
  const { message } = await gateway.json('qe__replay_case', { case: { steps: [{ open: 'http://127.0.0.1:2' }] } });
  expect(message).toContain('{ "use": "web" }');
});
