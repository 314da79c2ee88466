// The thinnest client, so that what is measured is the program behind it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { ROOT } from '../../scripts/shared.mjs';
import { onLines } from './lines.mjs';

export const CLI = join(ROOT, 'dist', 'cli.js');

export const startNode = (args, options) =>
  spawn(process.execPath, args, { stdio: ['pipe', 'pipe', 'ignore'], timeout: 20 * 60_000, ...options });

/** Opens an MCP session with `child`, over any way to `write` a message and to `listen` for the texts that come back. */
export async function openSession(child, { write, listen, stop }, capabilities = {}) {
  const exited = once(child, 'exit');
  const waiting = new Map();
  let nextId = 1;
  const send = (message) => write(JSON.stringify({ jsonrpc: '2.0', ...message }));
  listen((text) => {
    const { id, method, result, error } = JSON.parse(text);
    if (method) return;
    if (error) waiting.get(id)?.reject(new Error(error.message));
    else if (result) waiting.get(id)?.resolve(result);
    waiting.delete(id);
  });
  exited.then(() => {
    for (const { reject } of waiting.values()) reject(new Error(`${child.spawnargs[1]} exited`));
  });
  const request = (method, params) =>
    new Promise((resolve, reject) => {
      waiting.set(nextId, { resolve, reject });
      send({ id: nextId++, method, params });
    });

  await request('initialize', {
    protocolVersion: '2025-06-18',
    capabilities,
    clientInfo: { name: 'bench', version: '1' },
  });
  send({ method: 'notifications/initialized' });
  return {
    pid: child.pid,
    output: child.stdout,
    request,
    call: (name, callArgs = {}) => request('tools/call', { name, arguments: callArgs }),
    async close() {
      stop();
      await exited;
    },
  };
}

export function startClient(args, options, capabilities) {
  const child = startNode(args, options);
  return openSession(
    child,
    {
      write: (text) => child.stdin.write(`${text}\n`),
      listen: (onText) => onLines(child.stdout, onText),
      stop: () => child.stdin.end(),
    },
    capabilities,
  );
}
