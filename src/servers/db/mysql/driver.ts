import { connect } from 'node:net';
import mysql from 'mysql2';
import { codeOf, UserError } from '../../../core/errors.ts';
import { isLoopback } from '../../../core/loopback.ts';
import { portIn } from '../../../core/network.ts';
import { percentDecoded } from '../../../core/text.ts';
import { noUrl, urlIn } from '../address.ts';
import { CONNECT_TIMEOUT_MS, type Driver } from '../driver.ts';
import { MysqlSession } from './session.ts';
import { PREFERRED, tlsOptions } from './tls.ts';

const KINDS = new Map<number | undefined, 'login' | 'tls' | 'read-only' | 'lost'>([
  [1045, 'login'],
  [1698, 'login'],
  [3159, 'tls'],
  [1792, 'read-only'],
  [1053, 'lost'],
  [1927, 'lost'],
]);

function readError(error: unknown): ReturnType<Driver['readError']> {
  const { sqlMessage, errno } = error as { sqlMessage?: string; errno?: number };
  return sqlMessage ? { kind: KINDS.get(errno) ?? 'sql', text: `${sqlMessage} (${errno})` } : undefined;
}

/** Of a URL's query only TLS and the way to the server are taken: other options could loosen the session. */
function optionsIn(env: Readonly<Record<string, string>>): mysql.ConnectionOptions {
  const written = urlIn(env, ['mysql', 'mariadb', 'mysql2']);
  const ofEnvironment: [string, string] = ['ssl', env.MYSQL_SSL ?? ''];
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
    return { host, port: Number(port), user, password, database, ssl: tlsOptions([ofEnvironment]) };
  }
  // MySQL Shell takes a socket in the host's place: in brackets, or percent-encoded.
  const bare = written.replace(/@\((\/[^)]*)\)/, (_all, path: string) => `@${encodeURIComponent(path)}`);
  const url = URL.parse(bare.replace('@/', '@localhost/'));
  if (!url || url.hostname.includes(',')) throw new UserError('its URL has several hosts. Give one.');
  const query = url.searchParams;
  const socket = /^%2f/i.test(url.hostname) ? percentDecoded(url.hostname) : undefined;
  const flags = ['allowPublicKeyRetrieval', 'enableCleartextPlugin'].map((name) => [name, query.get(name) === 'true']);
  return {
    ...Object.fromEntries(flags),
    host: socket ? 'localhost' : url.hostname.replace(/^\[|\]$/g, ''),
    port: Number(url.port || 3306),
    socketPath: query.get('socketPath') ?? query.get('socket') ?? query.get('unix_socket') ?? socket,
    serverPublicKey: query.get('serverPublicKey') ?? undefined,
    user: query.get('user') ?? percentDecoded(url.username),
    password: query.get('password') ?? (percentDecoded(url.password) || env.MYSQL_PASS),
    database: percentDecoded(url.pathname.slice(1)) || undefined,
    ssl: tlsOptions([...query, ofEnvironment]),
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
    ...{ dateStrings: true, supportBigNumbers: true, bigNumberStrings: true },
    // The server gets no way to ask for our files.
    flags: ['-LOCAL_FILES'],
  };
  const { socketPath, host, port = 3306, database = '' } = options;
  // The driver tells Node a host's name but not an address, so the certificate would be checked against "localhost".
  if (options.ssl && !socketPath)
    options.stream = () => Object.assign(connect({ host, port, noDelay: true }), { _host: host });
  const open = (settings: Parameters<Driver['connect']>[0]): Promise<MysqlSession> =>
    new MysqlSession(() => mysql.createConnection(options), settings).connect();
  return {
    address: `${socketPath ?? `${host}:${port}`}/${database}`,
    readError,
    connect: (settings) =>
      open(settings).catch((error: unknown) => {
        if (given.ssl !== PREFERRED || !/^HANDSHAKE_(NO_SSL_SUPPORT|SSL_ERROR)$/.test(codeOf(error) ?? '')) throw error;
        // For good: a server blocks a host that breaks off too many handshakes.
        options.ssl = undefined;
        return open(settings);
      }),
  };
}
