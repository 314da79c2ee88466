// The app of the tutorial: a list of notes. `node server.mjs` serves it on port 3000, or on $PORT.
// With --forgetful it stores nothing, and with --renamed its button has another name.
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';

const PAGE = readFileSync(new URL('index.html', import.meta.url), 'utf8');

const itemOf = (note) => `<li>${note.replace(/[&<]/g, (mark) => `&#${mark.charCodeAt(0)};`)}</li>`;

export function notes(flags = []) {
  const stored = [];
  return async (request, response) => {
    if (request.url !== '/api/notes') {
      const page = flags.includes('--renamed') ? PAGE.replace('>Add<', '>Keep<') : PAGE;
      const list = `<ul>${stored.map(itemOf).reverse().join('')}`;
      return response.setHeader('content-type', 'text/html; charset=utf-8').end(page.replace('<ul>', () => list));
    }
    if (request.method === 'POST' && !flags.includes('--forgetful')) stored.push(await text(request));
    return response
      .setHeader('content-type', 'application/json')
      .end(request.method === 'POST' ? '{}' : JSON.stringify(stored));
  };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const port = Number(process.env.PORT ?? 3000);
  createServer(notes(process.argv)).listen(port, '127.0.0.1', () => console.log(`http://127.0.0.1:${port}`));
}
