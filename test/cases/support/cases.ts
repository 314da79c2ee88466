import { readFileSync } from 'node:fs';
import { fixture } from '../../support/workspace.ts';

const object = { type: 'object' };
const closed = { type: 'object', properties: { id: {} }, required: ['id'], additionalProperties: false };

/** `api__echo` answers its arguments, `api__verbatim` whatever it is told to, and `api__hang` never. */
export const API = fixture('scripted', {
  TOOLS: JSON.stringify([
    ...['echo', 'verbatim', 'hang', 'crash'].map((name) => ({
      name,
      inputSchema: object,
      annotations: { readOnlyHint: false },
    })),
    { name: 'wire', inputSchema: closed },
  ]),
});

export const echo = (args, more = {}) => ({ call: 'api__echo', arguments: args, ...more });

export function answering(text, more = {}, isError = false) {
  const member = `"result":${JSON.stringify({ content: [{ type: 'text', text }], isError })}`;
  return { call: 'api__verbatim', arguments: { member }, ...more };
}

export const failing = (text, more = {}) => answering(text, more, true);

export const verdictsOf = (steps) => steps.map(({ verdict }) => verdict);

export const textIn = (space, name) => readFileSync(space.path(name), 'utf8');

export const resultsOf = (space) => JSON.parse(textIn(space, 'out/results.json'));

/** `qualien-mcp run`, with its results. */
export async function run(space, args, options = {}) {
  const ran = await space.cli(['run', '--reporter', 'text,json', '--out', 'out', ...args], options);
  return { ...ran, results: resultsOf(space) };
}
