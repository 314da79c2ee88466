import { text as readText } from 'node:stream/consumers';
import Ajv2020 from 'ajv/dist/2020.js';
import { expect, test } from 'vitest';
import { LIMITS } from '../../src/core/limits.ts';
import { connect } from '../support/clients.ts';
import { bothSides, listOf, outputOf, sized } from '../support/limits.ts';
import { serveHttp } from '../support/web.ts';
import { workspace } from '../support/workspace.ts';

const SPEC = `openapi: VERSION
servers: [{ url: /v1 }]
paths:
  /orders/{id}:
    parameters: [$ref: 'parts/shared.yaml#/id']
    get:
      operationId: getOrderByID2
      parameters:
        - { name: tag, in: query, schema: { type: array, items: { type: string } } }
        - { name: ids, in: query, explode: false, schema: { type: array } }
        - { name: filter, in: query, style: deepObject, schema: { type: object } }
        - { name: 'page[size]', in: query, schema: { type: integer, minimum: 0, exclusiveMinimum: true } }
        - { name: X-Trace, in: header, schema: { type: string } }
        - { name: lang, in: cookie, schema: { type: string } }
    put:
      summary: Replace an order
      requestBody: { content: { application/json: { schema: { $ref: 'parts/shared.yaml#/Order' } } } }
    delete: {}
    patch:
      operationId: broken
      parameters: [$ref: '#/components/parameters/none']
  /tags/{undeclared}:
    post:
      operationId: set_tags
      requestBody: { content: { application/json: { schema: { type: array } } } }
  /login:
    post:
      operationId: login
      requestBody:
        content: { application/x-www-form-urlencoded: { schema: { properties: { user: { type: string } } } } }
  /pay:
    post:
      operationId: pay
      requestBody:
        content: { application/json: { schema: { oneOf: [properties: { card: {} }, properties: { iban: {} }] } } }
`;
const SHARED = `id: { name: id, in: path, required: true, schema: { type: integer, format: int64 } }
Order:
  allOf:
    - { required: [id, total], properties: { id: { type: integer, readOnly: true }, total: { type: number } } }
    - properties: { note: { type: string, nullable: true, required: true }, parent: { $ref: '#/Order' } }
`;

/** An API that notes each request as one line. */
async function apiIn(space, env = {}, answer = (_request, response) => response.end('{"id": 9007199254740993}')) {
  const seen = [];
  const API_BASE_URL = await serveHttp(space, async (request, response) => {
    const { method, url, headers } = request;
    const shown = [headers['x-trace'], headers.cookie, headers['x-list'], await readText(request)];
    seen.push([method, url, ...shown].filter(Boolean).join(' '));
    answer(request, response);
  });
  space.configure({ openapi: { env: { API_BASE_URL, OPENAPI_SPEC_PATH: 'api.yaml', ...env } } });
  return seen;
}

function withSpec(version = '3.1.0') {
  const space = workspace();
  space.write('api.yaml', `\uFEFF${SPEC.replace('VERSION', version).replaceAll('\n', '\r\n')}`);
  space.write('parts/shared.yaml', SHARED);
  return space;
}

test.each(['3.0.3', '3.1.0'])('OpenAPI %s: each argument goes where the spec says', async (version) => {
  const space = withSpec(version);
  const seen = await apiIn(space);
  const gateway = await connect(space);
  const query = { tag: ['a b', 'c&d'], ids: [1, 2], filter: { state: 'paid' }, page_size: 5, more: true };
  await gateway.text('openapi__get-order-by-id2', { id: 'a/b?', ...query, 'X-Trace': 't', lang: 'fr' });
  await gateway.text('openapi__replace-an-order', { id: 1, body_id: 2, total: 'wrong on purpose', note: null });
  await gateway.text('openapi__delete-orders-id', { id: 1 });
  await gateway.text('openapi__set-tags', { undeclared: 'x', body: ['a'] });
  await gateway.text('openapi__login', { user: 'a+b' });
  await gateway.text('openapi__pay', { iban: 'FR1' });
  await gateway.text('openapi__pay', { body: { card: 4 } });
  expect(await gateway.failure('openapi__delete-orders-id')).toContain('"id" is missing');
  expect(await gateway.failure('openapi__delete-orders-id', { id: '' })).toContain('cannot be ""');
  expect(seen).toEqual([
    'GET /v1/orders/a%2Fb%3F?tag=a%20b&tag=c%26d&ids=1,2&filter%5Bstate%5D=paid&page%5Bsize%5D=5&more=true t lang=fr',
    'PUT /v1/orders/1 {"id":2,"total":"wrong on purpose","note":null}',
    'DELETE /v1/orders/1',
    'POST /v1/tags/x ["a"]',
    'POST /v1/login user=a%2Bb',
    'POST /v1/pay {"iban":"FR1"}',
    'POST /v1/pay {"card":4}',
  ]);

  const { tools } = await gateway.client.listTools();
  expect(tools.filter(({ inputSchema }) => !new Ajv2020().validateSchema(inputSchema))).toEqual([]);
  expect(tools.find(({ name }) => name === 'openapi__replace-an-order').inputSchema).toMatchObject({
    required: ['id', 'total'],
    properties: { note: { type: ['string', 'null'] }, parent: { properties: { parent: { type: 'object' } } } },
  });
  expect((await gateway.server('openapi')).warnings).toEqual([
    expect.stringMatching(/^PATCH .* is left out.*parameters\/none/),
  ]);
});

test("styles, a form's encoding and an operation's own server are followed", async () => {
  const space = workspace();
  space.write(
    'api.yaml',
    `openapi: 3.0.3
servers: [url: 'https://shop.example/v1']
paths:
  /at/{plain}/{label}/{matrix}:
    get:
      operationId: styles
      parameters:
        - { name: label, in: path, style: label, explode: true }
        - { name: matrix, in: path, style: matrix, explode: true }
        - { name: X-Trace, in: header, explode: true }
        - { name: X-List, in: header, required: true }
        - { name: over, in: query, schema: { minimum: 1, exclusiveMinimum: true } }
  /form:
    post:
      operationId: form
      requestBody:
        content:
          application/xml: {}
          application/x-www-form-urlencoded:
            schema: { properties: { ids: {}, expand: {}, meta: {}, items: {} } }
            encoding: { ids: { explode: false }, expand: { style: deepObject }, meta: { contentType: application/json } }
    put:
      operationId: parts
      requestBody: { content: { multipart/form-data: { schema: { properties: { meta: { type: object } } } } } }
  /old:
    servers: [url: 'https://shop.example/v0']
    get: { operationId: old }
    put: { operationId: upload, servers: [url: 'https://uploads.example'] }
`,
  );
  const seen = await apiIn(space, { API_HEADERS: 'x-list: set' });
  const gateway = await connect(space);
  const pair = { a: 1, b: 2 };
  await gateway.text('openapi__styles', { plain: pair, label: [1, 2], matrix: [3, 4], 'X-Trace': pair });
  await gateway.text('openapi__form', { ids: [1, 2], expand: ['a'], meta: { a: 1 }, items: [{ price: 5 }] });
  await gateway.text('openapi__old');
  await gateway.text('openapi__parts', { meta: { a: 1 } });
  expect(await gateway.failure('openapi__upload')).toContain('on another server, "https://uploads.example"');
  expect(seen.map(decodeURIComponent)).toEqual([
    'GET /at/a,1,b,2/.1.2/;matrix=3;matrix=4 a=1,b=2 set',
    'POST /form set ids=1,2&expand[0]=a&meta={"a":1}&items[0][price]=5',
    'GET /v0/old set',
    expect.stringContaining('name="meta"\r\nContent-Type: application/json\r\n\r\n{"a":1}'),
  ]);
  const { inputSchema } = (await gateway.client.listTools()).tools.find(({ name }) => name === 'openapi__styles');
  expect(inputSchema).toMatchObject({
    required: ['plain', 'label', 'matrix'],
    properties: { over: { exclusiveMinimum: 1 } },
  });
});

test('every digit is kept both ways, and a header may hold a comma', async () => {
  const space = withSpec();
  const seen = await apiIn(space, { API_BASE_PATH: '/', API_HEADERS: 'X-List: a, b,X-Trace:t' });
  const { stdout } = await space.cli([
    'call',
    'openapi__replace-an-order',
    '{"id": 1790000000000000001, "total": 0.10000000000000000001}',
  ]);
  expect(stdout).toBe('{"id": 9007199254740993}\n');
  expect(seen).toEqual(['PUT /orders/1790000000000000001 t a, b {"total":0.10000000000000000001}']);
});

test('a write follows a redirect that keeps it a write, and one to a login page is no success', async () => {
  const space = withSpec();
  const redirects = { '/v1/pay': [307, '/v1/pay/'], '/v1/orders/1': [302, '/sign-in'] };
  const seen = await apiIn(space, {}, ({ url }, response) => {
    const [status = 200, location = ''] = redirects[url] ?? [];
    response.writeHead(status, { location }).end('Done');
  });
  const gateway = await connect(space);
  expect(await gateway.json('openapi__pay', { card: 1 })).toBe('Done');
  expect(await gateway.failure('openapi__delete-orders-id', { id: 1 })).toContain('status code 302');
  expect(seen).toEqual(['POST /v1/pay {"card":1}', 'POST /v1/pay/ {"card":1}', 'DELETE /v1/orders/1']);
});

test('a wrong spec or setting is named', async () => {
  const space = withSpec();
  const api = (file, content, fields = {}) => ({
    use: 'openapi',
    env: { API_BASE_URL: 'http://127.0.0.1:1', OPENAPI_SPEC_PATH: space.write(file, content), ...fields.env },
    args: fields.args,
  });
  const empty = { openapi: '3.0.0', paths: {} };
  space.configure({
    page: api('page.json', '<!doctype html>'),
    other: api('other.json', { item: [] }),
    torn: api('torn.yaml', 'paths: [a'),
    flags: api('flags.json', empty, { args: ['--tag', 'orders'] }),
    mode: api('mode.json', empty, { env: { TOOLS_MODE: 'dynamic' } }),
  });
  const { stdout } = await space.cli(['doctor']);
  for (const said of [/page: .*web page/, /other: .*no Swagger/, /torn: .*nor YAML/, /flags: .*takes no "args"/])
    expect(stdout).toMatch(said);
  expect(stdout).toContain('"mode" does not read TOOLS_MODE');
});

test('the limits on a spec', async () => {
  const space = workspace();
  await apiIn(space);
  const started = async (spec) => {
    space.write('api.yaml', spec);
    return outputOf(await space.cli(['doctor']));
  };
  await bothSides(LIMITS.apiSpec, 'started', (bytes) =>
    started(sized('{"openapi":"3.0.0","paths":{},"x":"…"}', bytes)),
  );
  await bothSides(LIMITS.apiSpecFiles, 'started', (count) =>
    started({ openapi: '3.0.0', paths: {}, parts: listOf(count - 1, (n) => ({ $ref: `${n}.json` })) }),
  );
});
