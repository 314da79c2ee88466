import pg from 'pg';
import { noUrl, urlIn } from '../address.ts';
import { CONNECT_TIMEOUT_MS, type Driver } from '../driver.ts';
import { PostgresSession } from './session.ts';

function readError(error: unknown): ReturnType<Driver['readError']> {
  if (!(error instanceof pg.DatabaseError)) {
    // The driver's own words for a server that asks for a password when there is none.
    return /^SASL.*password/.test((error as Error).message)
      ? { kind: 'login', text: 'it needs a password' }
      : undefined;
  }
  const { code = '', message, position, detail, hint } = error;
  const place = position ? ` at character ${position}` : '';
  const text = [`${message}${place} (${code})`, detail, hint].filter(Boolean).join('. ');
  if (code.startsWith('28')) return { kind: 'login', text };
  if (code === '25006') return { kind: 'read-only', text };
  return { kind: code.startsWith('57P') ? 'lost' : 'sql', text };
}

export function postgresDriver(env: Readonly<Record<string, string>>): Driver {
  const url = urlIn(env, ['postgres', 'postgresql']);
  if (url === undefined) throw noUrl('postgres');
  const password = env.PGPASSWORD
    ? `${url.includes('?') ? '&' : '?'}password=${encodeURIComponent(env.PGPASSWORD)}`
    : '';
  const config: pg.ClientConfig = {
    connectionString: url + password,
    connectionTimeoutMillis: CONNECT_TIMEOUT_MS,
    fallback_application_name: 'qualien-mcp',
    keepAlive: true,
  };
  const { host, port, database } = new pg.Client(config);
  return {
    address: `${host}:${port}/${database ?? ''}`,
    readError,
    connect: (options) => new PostgresSession(new pg.Client(config), options).connect(),
  };
}
