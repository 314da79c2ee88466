// The thinnest client, so that what is measured is the program behind it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { ROOT } from '../../scripts/shared.mjs';
import { onLines } from './lines.mjs';

export const CLI = join(ROOT, 'dist', 'cli.js');

export async function startClient(args, options) {
  const child = spawn(process.execPath, args, { stdio: ['pipe', 'pipe', 'ignore'], timeout: 20 * 60_000, ...options });
  const exited = once(child, 'exit');
  const waiting = new Map();
  let nextId = 1;
  const send = (message) => child.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
  onLines(child.stdout, (line) => {
    const { id, result, error } = JSON.parse(line);
    if (error) waiting.get(id)?.reject(new Error(error.message));
    else if (result) waiting.get(id)?.resolve(result);
    waiting.delete(id);
  });
  exited.then(() => {
    for (const { reject } of waiting.values()) reject(new Error(`${args[0]} exited`));
  });
  const request = (method, params) =>
    new Promise((resolve, reject) => {
      waiting.set(nextId, { resolve, reject });
      send({ id: nextId++, method, params });
    });

  await request('initialize', {
    protocolVersion: '2025-06-18',
    capabilities: {},
    clientInfo: { name: 'bench', version: '1' },
  });
  send({ method: 'notifications/initialized' });
  return {
    pid: child.pid,
    request,
    call: (name, callArgs = {}) => request('tools/call', { name, arguments: callArgs }),
    async close() {
      child.stdin.end();
      await exited;
    },
  };
}
