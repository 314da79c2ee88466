import { execFile } from 'node:child_process';
import { buffer } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import { serveHttp } from '../../support/web.ts';

export const COOKIE = 'c00kie-5f3a9d71';
export const TOKEN = 'T0ken.8b21e6c4aa';

/** A page that can `send`, on a server that keeps what it gets. */
export async function openApi(rig) {
  const received = [];
  const origin = await serveHttp(rig.space, async (request, response) => {
    const { url, method, headers } = request;
    const body = await buffer(request);
    const [, hops] = /^\/hop\/(\d)/.exec(url) ?? [];
    if (url === '/') {
      response.writeHead(200, { 'content-type': 'text/html', 'set-cookie': `visitor=${COOKIE}` });
      response.end(`<!doctype html><link rel="icon" href="data:,"><script>
        function send(method, url, body, headers) {
          var xhr = new XMLHttpRequest();
          xhr.open(method, url);
          for (var name in headers) xhr.setRequestHeader(name, headers[name]);
          xhr.send(body);
        }</script>`);
    } else if (hops > 0) response.writeHead(302, { location: `/hop/${hops - 1}`, 'x-hop': hops }).end();
    else if (url === '/reset') request.socket.destroy();
    else if (url === '/large') response.setHeader('content-type', 'text/plain; charset=utf-8').end('€'.repeat(100_000));
    else if (url !== '/never') {
      received.push({ url, method, headers, body });
      response.writeHead(url === '/missing' ? 404 : 200, { 'content-type': 'application/json' });
      response.end(JSON.stringify({ seen: headers.authorization?.slice(7), visitor: headers.cookie, ok: true }));
    }
  });
  await rig.open(`${origin}/`);
  return {
    origin,
    received,
    /** `body` is ES5. Returns the request's entry once it has ended. */
    async send(method, url, body = 'null', headers = {}) {
      const newest = async () => (await rig.tv('network', { limit: 1 })).requests[0];
      const { requestId } = await newest();
      await rig.value(`send('${method}', ${JSON.stringify(url)}, ${body}, ${JSON.stringify(headers)})`);
      await expect.poll(async () => newest().then((one) => one.requestId !== requestId && !one.inFlight)).toBe(true);
      return newest();
    },
  };
}

export const runInShell = (space, shell, command) =>
  promisify(execFile)(shell, ['-c', command], { cwd: space.project, env: space.env, timeout: 30_000 });
