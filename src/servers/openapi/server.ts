// The `openapi` server: one tool for each operation of a Swagger 2.0 or OpenAPI 3 spec.
import { messageOf } from '../../core/errors.ts';
import type { CheckOptions, Finding, RelayedTool, ServerFactory } from '../../core/in-process-server.ts';
import { shortenList } from '../../core/text.ts';
import { abortedAfter } from '../../core/waiting.ts';
import { Api } from './api.ts';
import { type Operation, operationsOf, type Parameter } from './operations.ts';
import { Spec } from './spec.ts';

const ANSWER_MS = 30_000;
const MOST_WARNINGS = 10;
const MOST_TRIES = 3;

const argumentsOf = (api: Api, { parameters }: Operation): [string, Parameter][] =>
  [...parameters].filter(([, parameter]) => !api.supplies(parameter));

function toolOf(api: Api, operation: Operation): RelayedTool {
  const { name, description, method } = operation;
  const parameters = argumentsOf(api, operation);
  const required = parameters.flatMap(([argument, { isRequired }]) => (isRequired ? [argument] : []));
  const properties = Object.fromEntries(parameters.map(([argument, { schema }]) => [argument, schema]));
  return {
    entry: {
      name,
      description,
      inputSchema: { type: 'object', properties, ...(required.length > 0 && { required }) },
      annotations: { readOnlyHint: method === 'GET' || method === 'HEAD' },
      httpMethod: method,
    },
    call: (args, { signal }) => api.call(operation, args, signal),
  };
}

/** Reads what needs no argument. If the API knows none of that, its address is wrong, and every call would be a 404. */
async function tryApi(api: Api, operations: Operation[], { signal }: CheckOptions): Promise<Finding[]> {
  const isAboutItself = ({ path }: Operation): number => Number(/version|health|ping|status/i.test(path));
  const reads = operations
    .filter(({ method, servers }) => method === 'GET' && servers.length === 0)
    .filter((operation) => !argumentsOf(api, operation).some(([, { isRequired }]) => isRequired))
    .filter(({ path }) => !/log.?(out|off)|sign.?out|reset|delete|clear|shutdown/i.test(path))
    .sort((one, other) => isAboutItself(other) - isAboutItself(one) || one.path.length - other.path.length)
    .slice(0, MOST_TRIES);
  if (reads.length === 0)
    return [
      { ok: true, isWarning: true, text: `${api.baseUrl} was not tried: every GET of the spec needs an argument` },
    ];
  for (const read of reads) {
    const late = (): string => `GET ${read.path} got no answer within ${ANSWER_MS} ms. Check API_BASE_URL.`;
    const { status } = await abortedAfter(ANSWER_MS, signal, late, (limited) => api.send(read, {}, limited));
    const text = `GET ${api.baseUrl}${read.path} answers ${status}`;
    if (status === 401) return [{ ok: false, text: `${text}. Give a login that it accepts in API_HEADERS.` }];
    if (status !== 404) return [{ ok: true, isWarning: status >= 400, text }];
  }
  const paths = reads.map(({ path }) => path).join(', ');
  return [{ ok: false, text: `${api.baseUrl} answers 404 to ${paths}. End API_BASE_URL with the path of the API.` }];
}

export const openApiServer: ServerFactory = async ({ env }) => {
  const api = new Api(env);
  const late = (): string => `its spec did not arrive within ${ANSWER_MS} ms. Check OPENAPI_SPEC_PATH.`;
  const spec = await abortedAfter(ANSWER_MS, new AbortController().signal, late, (signal) =>
    Spec.load(env.OPENAPI_SPEC_PATH ?? '', { headers: api.headers, home: api.origin, signal }),
  );
  api.follow(spec);
  const { operations, warnings } = operationsOf(spec);
  return {
    tools: [],
    relayed: operations.map((operation) => toolOf(api, operation)),
    warnings: shortenList([...spec.warnings, ...warnings], MOST_WARNINGS),
    check: (options) => tryApi(api, operations, options).catch((error) => [{ ok: false, text: messageOf(error) }]),
  };
};
