// Remote MCP servers on the official SDKs, one for each transport and era. They run in the test's own process.
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { setTimeout as pause } from 'node:timers/promises';
import { toNodeHandler } from '@modelcontextprotocol/node';
import { McpServer as LegacyServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { SSEServerTransport } from '@modelcontextprotocol/sdk/server/sse.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { acceptedContent, createMcpHandler, inputRequired, McpServer } from '@modelcontextprotocol/server';
import * as z from 'zod';

export const KINDS = ['modern', 'legacy', 'sse'];

const text = (value) => ({ content: [{ type: 'text', text: JSON.stringify(value) }] });
const REPLY = { type: 'object', properties: { reply: { type: 'string' } } };

function build(kind, remote) {
  const isModern = kind === 'modern';
  const mcp = new (isModern ? McpServer : LegacyServer)(
    { name: kind, version: '1' },
    { capabilities: { logging: {} } },
  );
  const tool = (name, shape, run, annotations = {}) =>
    mcp.registerTool(name, { inputSchema: z.object(shape), annotations }, (args, context) => {
      remote.calls.push({ name, args });
      const { signal, _meta, notify = context.sendNotification } = context.mcpReq ?? context;
      return run(args, { signal, notify, progressToken: _meta?.progressToken, context });
    });
  tool('echo', { word: z.string().meta({ 'x-mcp-header': 'Word' }) }, text, { readOnlyHint: true });
  tool('write_file', { path: z.string() }, text);
  tool('delete_branch', {}, text);
  tool('slow', { label: z.string() }, async ({ label }, { notify, progressToken }) => {
    for (const progress of [1, 2]) {
      await notify({ method: 'notifications/progress', params: { progressToken, progress, message: label } });
      await notify({ method: 'notifications/message', params: { level: 'info', data: label } });
      await pause(50);
    }
    return text(label);
  });
  tool('hang', {}, async (_args, { signal, notify, progressToken }) => {
    for (const progress of [1, 2])
      await notify({ method: 'notifications/progress', params: { progressToken, progress } });
    await once(signal, 'abort');
    remote.cancelled++;
    return text('cancelled');
  });
  tool('confirm', { message: z.string() }, async ({ message }, { context }) => {
    const params = { message, requestedSchema: REPLY };
    if (!isModern) return text((await mcp.server.elicitInput(params, { relatedRequestId: context.requestId })).content);
    const content = acceptedContent(context.mcpReq.inputResponses, 'question');
    return content ? text(content) : inputRequired({ inputRequests: { question: inputRequired.elicit(params) } });
  });
  for (const name of remote.added) tool(name, {}, () => text(name));
  return { mcp, add: (name) => tool(name, {}, () => text(name)) };
}

function handlerFor(kind, remote) {
  if (kind === 'modern') {
    const handler = createMcpHandler(() => build(kind, remote).mcp, { legacy: 'reject' });
    return { handle: toNodeHandler(handler), announce: () => handler.notify.toolsChanged() };
  }
  const { sessions } = remote;
  async function open(id, transport) {
    const { mcp, add } = build(kind, remote);
    sessions.set(id, { transport, add });
    transport.onclose = () => sessions.delete(id);
    await mcp.connect(transport);
    return transport;
  }
  async function handle(request, response) {
    const id = request.headers['mcp-session-id'] ?? /sessionId=(.*)/.exec(request.url)?.[1];
    const known = sessions.get(id)?.transport;
    if (known)
      return kind === 'sse' ? known.handlePostMessage(request, response) : known.handleRequest(request, response);
    if (id || (kind === 'sse' && request.method !== 'GET')) return response.writeHead(404).end();
    if (kind === 'sse') {
      const transport = new SSEServerTransport('/messages', response);
      return open(transport.sessionId, transport);
    }
    const fresh = randomUUID();
    const transport = await open(fresh, new StreamableHTTPServerTransport({ sessionIdGenerator: () => fresh }));
    await transport.handleRequest(request, response);
    if (!transport.sessionId) sessions.delete(fresh);
  }
  return { handle, announce: (name) => [...sessions.values()].map(({ add }) => add(name)) };
}

/** `intercept` sees each request first, and returns true if it has answered. */
export async function remoteServer(space, kind = 'legacy', intercept = undefined) {
  const remote = { requests: [], calls: [], added: [], sessions: new Map(), cancelled: 0, intercept };
  const { handle, announce } = handlerFor(kind, remote);
  const server = createServer(async (request, response) => {
    remote.requests.push({ method: request.method, url: request.url, headers: request.headers });
    if (!(await remote.intercept?.(request, response))) await handle(request, response);
  });
  const listen = (port) => once(server.listen(port, '127.0.0.1'), 'listening');
  await listen(0);
  const { port } = server.address();
  const stop = () => {
    server.close().closeAllConnections();
    remote.sessions.clear();
  };
  space.onDispose(stop);
  return Object.assign(remote, {
    origin: `http://127.0.0.1:${port}`,
    url: `http://127.0.0.1:${port}/mcp`,
    stop,
    restart: () => listen(port),
    addTool: (name) => remote.added.push(name) && announce(name),
  });
}
