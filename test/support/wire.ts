// A client with no SDK, for what must be seen or sent byte for byte.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { CLI } from './workspace.ts';

export async function openWire(space, { env = {}, capabilities = {}, handshake = true } = {}) {
  const child = spawn(process.execPath, [CLI], { cwd: space.project, env: { ...space.env, ...env } });
  const exited = once(child, 'exit');
  const received = [];
  const waiting = new Map();
  let stderr = '';
  let nextId = 1;
  child.stdin.on('error', () => {});
  child.stderr.on('data', (chunk) => {
    stderr += chunk;
  });
  createInterface({ input: child.stdout }).on('line', (line) => {
    // Throws, and so fails the test, on anything but protocol.
    const message = { ...JSON.parse(line), line };
    received.push(message);
    if (!message.method) waiting.get(message.id)?.(message);
  });
  space.onDispose(async () => {
    child.stdin.end();
    await exited;
  });

  const wire = {
    child,
    exited,
    received,
    stderr: () => stderr,
    sendText: (text) => child.stdin.write(`${text}\n`),
    send: (message) => wire.sendText(JSON.stringify({ jsonrpc: '2.0', ...message })),
    answerTo: (id) => new Promise((resolve) => waiting.set(id, resolve)),
    notices: (method) => received.filter((message) => message.method === method),
    request(method, params, id = nextId++) {
      wire.send({ id, method, params });
      return wire.answerTo(id);
    },
    call: (name, args = {}) => wire.request('tools/call', { name, arguments: args }),
  };
  if (handshake) {
    wire.hello = await wire.request('initialize', {
      protocolVersion: '2025-06-18',
      capabilities,
      clientInfo: { name: 'wire', version: '1' },
    });
    wire.send({ method: 'notifications/initialized' });
  }
  return wire;
}
