// The least that an MCP server can be, with no SDK. Its argument is how many tools it lists; all of them echo.
import { onLines } from './lines.mjs';

const count = Number(process.argv[2] ?? 1);
const tools = Array.from({ length: count }, (_, index) => ({
  name: index === 0 ? 'echo' : `echo_${index}`,
  description: 'Gives its arguments back, or `repeat` as many `times` as asked.',
  inputSchema: { type: 'object', properties: { repeat: { type: 'string' }, times: { type: 'integer' } } },
}));

const results = {
  initialize: ({ protocolVersion }) => ({
    protocolVersion,
    capabilities: { tools: {} },
    serverInfo: { name: 'trivial', version: '1' },
  }),
  'tools/list': () => ({ tools }),
  'tools/call': ({ arguments: args }) => ({
    content: [{ type: 'text', text: args.repeat?.repeat(args.times) ?? JSON.stringify(args) }],
  }),
  ping: () => ({}),
};

onLines(process.stdin, (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) return;
  const outcome = results[method]
    ? { result: results[method](params) }
    : { error: { code: -32601, message: 'Method not found' } };
  process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', id, ...outcome })}\n`);
});
