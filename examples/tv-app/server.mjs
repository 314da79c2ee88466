// Serves the example TV app, its films API and its analytics endpoint: node examples/tv-app/server.mjs [port]
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import { FILMS } from './films.mjs';

const FILES = {
  '/': ['index.html', 'text/html; charset=utf-8'],
  '/app.js': ['app.js', 'text/javascript; charset=utf-8'],
  '/style.css': ['style.css', 'text/css'],
  '/film.webm': ['film.webm', 'video/webm'],
};

function sendFile(request, response, [name, type]) {
  const content = readFileSync(new URL(`public/${name}`, import.meta.url));
  const headers = { 'content-type': type, 'accept-ranges': 'bytes' };
  // A video can seek and loop only where ranges are served.
  const [, from, to] = /^bytes=(\d+)-(\d*)$/.exec(request.headers.range ?? '') ?? [];
  const part = content.subarray(Number(from ?? 0), to ? Number(to) + 1 : undefined);
  if (from) headers['content-range'] = `bytes ${from}-${Number(from) + part.length - 1}/${content.length}`;
  response.writeHead(from ? 206 : 200, { ...headers, 'content-length': part.length }).end(part);
}

/** A request handler. Its `events` are the analytics events so far; `onEvent` can store each one elsewhere too. */
export function tvApp({ onEvent } = {}) {
  const events = [];
  async function handle(request, response) {
    const send = (status, body) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    const [path] = request.url.split('?');
    const film = FILMS.find(({ id }) => path === `/api/films/${id}`);
    if (path === '/events' && request.method === 'POST') {
      try {
        const event = await json(request);
        await onEvent?.(event);
        events.push(event);
        send(201, { stored: events.length });
      } catch (error) {
        send(400, { error: error.message });
      }
    } else if (path === '/events') send(200, events);
    else if (path === '/api/films') send(200, FILMS);
    else if (path === '/api/broken') send(500, { error: 'The catalogue is down.' });
    else if (film) send(200, film);
    else if (FILES[path]) sendFile(request, response, FILES[path]);
    else send(404, { error: 'Not found.' });
  }
  return Object.assign(handle, { events });
}

if (process.argv[1] && import.meta.url === pathToFileURL(process.argv[1]).href) {
  const server = createServer(tvApp()).listen(Number(process.argv[2] ?? 8080), '127.0.0.1', () =>
    console.log(`Lantern is at http://127.0.0.1:${server.address().port}/`),
  );
}
