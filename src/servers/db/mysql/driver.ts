import mysql from 'mysql2';
import { UserError } from '../../../core/errors.ts';
import { isLoopback } from '../../../core/loopback.ts';
import { portIn } from '../../../core/network.ts';
import { percentDecoded } from '../../../core/text.ts';
import { noUrl, urlIn } from '../address.ts';
import { CONNECT_TIMEOUT_MS, type Driver } from '../driver.ts';
import { json } from '../values.ts';
import { MysqlSession } from './session.ts';

const KINDS = new Map<number | undefined, 'login' | 'read-only' | 'lost'>([
  [1045, 'login'],
  [1698, 'login'],
  [1792, 'read-only'],
  [1053, 'lost'],
  [1927, 'lost'],
]);

function readError(error: unknown): ReturnType<Driver['readError']> {
  const { sqlMessage, errno } = error as { sqlMessage?: string; errno?: number };
  return sqlMessage ? { kind: KINDS.get(errno) ?? 'sql', text: `${sqlMessage} (${errno})` } : undefined;
}

/** `true`, the name of one of the driver's profiles, or its options as JSON. */
function tlsOptions(written: string | null | undefined): mysql.ConnectionOptions['ssl'] {
  if (!written || /^(false|0|disabled?)$/i.test(written)) return undefined;
  if (/^(true|1|verify[-_](ca|identity|full))$/i.test(written)) return {};
  if (/^(required?|preferred)$/i.test(written)) return { rejectUnauthorized: false };
  return json(written) as mysql.SslOptions | string;
}

/** Of a URL's query only TLS and the way to the server are taken: other options could loosen the session. */
function optionsIn(env: Readonly<Record<string, string>>): mysql.ConnectionOptions {
  const written = urlIn(env, ['mysql', 'mariadb']);
  if (written === undefined) {
    const {
      MYSQL_HOST: host,
      MYSQL_PORT: port = '3306',
      MYSQL_USER: user,
      MYSQL_PASS: password,
      MYSQL_DB: database,
    } = env;
    if (!host) throw noUrl('mysql');
    if (portIn(port) === undefined) throw new UserError('MYSQL_PORT must be a number, at most 65535.');
    return { host, port: Number(port), user, password, database, ssl: tlsOptions(env.MYSQL_SSL) };
  }
  const url = new URL(written.replace('@/', '@localhost/'));
  const query = url.searchParams;
  const tls = ['ssl', 'ssl-mode', 'sslmode', 'sslMode', 'ssl_mode'].map((name) => query.get(name)).find(Boolean);
  const flags = ['allowPublicKeyRetrieval', 'enableCleartextPlugin'].map((name) => [name, query.get(name) === 'true']);
  return {
    ...Object.fromEntries(flags),
    host: url.hostname.replace(/^\[|\]$/g, ''),
    port: Number(url.port || 3306),
    socketPath: query.get('socketPath') ?? undefined,
    serverPublicKey: query.get('serverPublicKey') ?? undefined,
    user: query.get('user') ?? percentDecoded(url.username),
    password: query.get('password') ?? (percentDecoded(url.password) || env.MYSQL_PASS),
    database: percentDecoded(url.pathname.slice(1)) || undefined,
    ssl: tlsOptions(tls ?? env.MYSQL_SSL),
  };
}

export function mysqlDriver(env: Readonly<Record<string, string>>): Driver {
  const given = optionsIn(env);
  const options: mysql.ConnectionOptions = {
    ...given,
    // MySQL's default login needs TLS or the server's key. On loopback nobody stands between to swap that key.
    allowPublicKeyRetrieval: given.allowPublicKeyRetrieval || isLoopback(given.host ?? ''),
    connectTimeout: CONNECT_TIMEOUT_MS,
    multipleStatements: false,
    // The server gets no way to ask for our files.
    flags: ['-LOCAL_FILES'],
  };
  const { socketPath, host, port, database = '' } = options;
  return {
    address: `${socketPath ?? `${host}:${port}`}/${database}`,
    readError,
    connect: async (settings) => new MysqlSession(() => mysql.createConnection(options), settings).connect(),
  };
}
