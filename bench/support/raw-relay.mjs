// The floor for any gateway on Node: it routes by prefix and copies answers as bytes. No guards, log or error handling.
import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { onLines } from './lines.mjs';

const writeTo = (stream, message) => stream.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
const children = new Map();

async function mount([key, { command, args }]) {
  const child = spawn(command, args, { stdio: ['pipe', 'pipe', 'ignore'] });
  children.set(key, child);
  let onLine;
  onLines(child.stdout, (line) => onLine(line));
  const ask = (method, params) =>
    new Promise((resolve) => {
      onLine = (line) => resolve(JSON.parse(line).result);
      writeTo(child.stdin, { id: method, method, params });
    });
  await ask('initialize', {
    protocolVersion: '2025-06-18',
    capabilities: {},
    clientInfo: { name: 'relay', version: '1' },
  });
  writeTo(child.stdin, { method: 'notifications/initialized' });
  const { tools } = await ask('tools/list');
  onLine = (line) => process.stdout.write(line);
  return tools.map((tool) => ({ ...tool, name: `${key}__${tool.name}` }));
}

const listed = Promise.all(Object.entries(JSON.parse(readFileSync(process.argv[2], 'utf8')).mcpServers).map(mount));

onLines(process.stdin, (line) => {
  const { id, method, params } = JSON.parse(line);
  if (method === 'tools/call') {
    const [key, name] = params.name.split('__');
    writeTo(children.get(key).stdin, { id, method, params: { ...params, name } });
  } else if (method === 'tools/list') {
    listed.then((lists) => writeTo(process.stdout, { id, result: { tools: lists.flat() } }));
  } else if (method === 'initialize') {
    const result = {
      protocolVersion: params.protocolVersion,
      capabilities: { tools: {} },
      serverInfo: { name: 'relay', version: '1' },
    };
    writeTo(process.stdout, { id, result });
  }
});
process.stdin.on('end', () => process.exit());
