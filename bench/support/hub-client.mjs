// mcp-hub serves only HTTP, with server-sent events.
import { once } from 'node:events';
import { Agent, request } from 'node:http';
import { createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { openSession, startNode } from './client.mjs';
import { onLines } from './lines.mjs';

const START_MS = 30_000;

async function freePort() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

async function untilReady(base) {
  for (const giveUpAt = Date.now() + START_MS; Date.now() < giveUpAt; await sleep(5)) {
    const health = await fetch(`${base}/api/health`).then(
      (response) => response.json(),
      () => undefined,
    );
    if (health?.state === 'ready') return;
  }
  throw new Error('mcp-hub did not start');
}

export async function startHubClient(cli, config, options) {
  const port = await freePort();
  const base = `http://127.0.0.1:${port}`;
  const child = startNode([cli, '--port', String(port), '--config', config], { ...options, stdio: 'ignore' });
  await untilReady(base);

  const agent = new Agent({ keepAlive: true });
  const ignore = () => {};
  const [events] = await once(request(`${base}/mcp`, { agent }).on('error', ignore).end(), 'response');
  let onData;
  onLines(events.on('error', ignore), (line) => line.subarray(0, 5).toString() === 'data:' && onData(line.subarray(5)));
  const endpoint = base + String(await new Promise((resolve) => (onData = resolve))).trim();
  return openSession(child, {
    write: (text) =>
      request(endpoint, { agent, method: 'POST', headers: { 'content-type': 'application/json' } }, (response) =>
        response.resume(),
      )
        .on('error', ignore)
        .end(text),
    listen: (onText) => (onData = onText),
    stop: () => {
      agent.destroy();
      child.kill();
    },
  });
}
