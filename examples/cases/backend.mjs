// The example TV app, with its events stored in PostgreSQL (PGlite, in memory): node examples/cases/backend.mjs
import { createServer } from 'node:http';
import { pathToFileURL } from 'node:url';
import { PGlite } from '@electric-sql/pglite';
import { PGLiteSocketServer } from '@electric-sql/pglite-socket';
import pg from 'pg';
import { tvApp } from '../tv-app/server.mjs';

/** Returns the app's request handler, and the address of its database. */
export async function lanternWithDatabase(port = 0) {
  const db = await PGlite.create();
  await db.exec('create table events (id serial primary key, event text, film_id int)');
  const socket = new PGLiteSocketServer({ db, host: '127.0.0.1', port, maxConnections: 20 });
  await socket.start();
  const databaseUri = `postgres://postgres@${socket.getServerConn()}/postgres`;
  // Through the socket, which keeps this apart from the gateway's read-only transactions.
  const client = new pg.Client(databaseUri).on('error', () => {});
  await client.connect();
  const onEvent = ({ event, filmId }) =>
    client.query(`insert into events (event, film_id) values (${pg.escapeLiteral(String(event))}, ${Number(filmId)})`);
  async function close() {
    await client.end();
    await socket.stop();
    await db.close();
  }
  return { handler: tvApp({ onEvent }), databaseUri, close };
}

if (process.argv[1] && import.meta.url === pathToFileURL(process.argv[1]).href) {
  const { handler, databaseUri } = await lanternWithDatabase(5544);
  createServer(handler).listen(8080, '127.0.0.1', () =>
    console.log(`Lantern is at http://127.0.0.1:8080/, its database at ${databaseUri}`),
  );
}
