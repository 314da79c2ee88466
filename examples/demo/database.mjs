import assert from 'node:assert/strict';
import { PGlite } from '@electric-sql/pglite';
import { PGLiteSocketServer } from '@electric-sql/pglite-socket';

const SCHEMA = `create table orders (id int primary key, status text, total numeric(10,2), paid_at timestamptz);
  insert into orders values (41, 'paid', 19.90, '2024-03-10 12:00+00'), (42, 'refunded', 5.00, '2024-03-11 09:30+00')`;
/** The API answers from a cache that has missed the refund. */
const CACHED = [
  { id: 42, status: 'paid', total: 5, paidAt: '2024-03-11T12:30:00+03:00' },
  { id: 41, status: 'paid', total: 19.9, paidAt: '2024-03-10T15:00:00+03:00' },
];

export default async function (stage) {
  stage.step('Start PostgreSQL in memory (PGlite), an API, and the gateway with a postgres server');
  const db = await PGlite.create();
  stage.onClose(() => db.close());
  await db.exec(SCHEMA);
  const socket = new PGLiteSocketServer({ db, host: '127.0.0.1', port: 0 });
  await socket.start();
  stage.onClose(() => socket.stop());
  const origin = await stage.serve((_request, response) => response.end(JSON.stringify({ data: CACHED })));
  const postgres = { env: { DATABASE_URI: `postgres://postgres@${socket.getServerConn()}/postgres` } };
  const off = { enabled: false };
  stage.write('qualien-mcp.config.json', JSON.stringify({ servers: { postgres, playwright: off, filesystem: off } }));
  stage.show(`Tools: ${(await stage.startGateway()).join(', ')}`);

  stage.step('Does the API say what the database holds?');
  const report = await stage.call('qe__verify_api_vs_db', {
    api: { url: `${origin}/orders`, path: 'data' },
    db: { tool: 'postgres__query', arguments: { sql: 'select * from orders' } },
  });
  assert.deepEqual(JSON.parse(report).differences, [{ path: '[id=42].status', api: 'paid', db: 'refunded' }]);

  stage.step('A write that starts like a read is refused');
  const sql = "with fixed as (update orders set status = 'paid' returning id) select * from fixed";
  assert.match(await stage.call('postgres__query', { sql }, { isError: true }), /read-only/);
}
