import { once } from 'node:events';
import { createServer } from 'node:http';

/** An HTTP server on a free loopback port that lives as long as the workspace. Returns its origin. */
export async function serveHttp(space, handler) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  space.onDispose(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}
