// Serves one folder on loopback, and nothing outside it.
import { once } from 'node:events';
import { createReadStream } from 'node:fs';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { join, relative } from 'node:path';
import { pipeline } from 'node:stream';
import { lookup } from 'mrmime';
import { messageOf } from '../../../../core/errors.ts';
import { statOf } from '../../../../core/files.ts';
import { isInside, realPath } from '../../../../core/paths.ts';
import { SetupError } from '../stage.ts';

/** A root is often the whole project. */
const PRIVATE = /(^|[\\/])\.(git|env(\.[^\\/]*)?|npmrc)($|[\\/])/i;

function answer(root: string, request: IncomingMessage, response: ServerResponse): void {
  const { pathname, search } = new URL(`http://host${request.url}`);
  const path = join(root, decodeURIComponent(pathname));
  const name = [path, join(path, 'index.html'), `${path}.html`].find((one) => statOf(one)?.isFile());
  const file = name && realPath(name);
  const isOurs = request.headers.host === `127.0.0.1:${request.socket.localPort}`;
  if (!name || !file || !isOurs || !isInside(root, file) || PRIVATE.test(relative(root, file))) {
    response.writeHead(404, { 'content-type': 'text/plain' }).end('Not found');
  } else if (name === join(path, 'index.html') && !pathname.endsWith('/')) {
    // Relative links in the page count from the slash.
    response.writeHead(302, { location: `${pathname.replace(/^\/+/, '/')}/${search}` }).end();
  } else {
    const type = lookup(name) ?? 'application/octet-stream';
    response.writeHead(200, { 'content-type': type.startsWith('text/') ? `${type}; charset=utf-8` : type });
    pipeline(createReadStream(file), response, () => {});
  }
}

/** `root` is a real path. */
export async function withStaticServer<Value>(
  root: string,
  port: number | undefined,
  use: (url: string) => Promise<Value>,
): Promise<Value> {
  const server = createServer((request, response) => {
    try {
      answer(root, request, response);
    } catch {
      response.writeHead(400).end();
    }
  });
  await once(server.listen(port ?? 0, '127.0.0.1'), 'listening').catch((error: unknown) => {
    throw new SetupError(`Its folder cannot be served (${messageOf(error)}). Leave the source's port out.`);
  });
  try {
    return await use(`http://127.0.0.1:${(server.address() as AddressInfo).port}/`);
  } finally {
    server.close().closeAllConnections();
  }
}
