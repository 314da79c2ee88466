// A one-page shop with a planted bug: a coupon makes the order fail. `node examples/shop/server.mjs` serves it.
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { fileURLToPath } from 'node:url';

const PAGE = readFileSync(new URL('index.html', import.meta.url));

export function shop({ isMended = () => false } = {}) {
  return (request, response) => {
    const { pathname, searchParams } = new URL(request.url, 'http://shop');
    if (pathname !== '/api/orders') return response.setHeader('content-type', 'text/html; charset=utf-8').end(PAGE);
    if (searchParams.get('coupon') && !isMended()) return response.writeHead(500).end('{}');
    response.end(JSON.stringify({ order: { id: 42 } }));
  };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  createServer(shop()).listen(3000, '127.0.0.1', () => console.log('http://127.0.0.1:3000'));
}
