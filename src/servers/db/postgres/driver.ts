import { isIP, type Socket } from 'node:net';
import pg from 'pg';
import { codeOf, messageOf, UserError } from '../../../core/errors.ts';
import { quote } from '../../../core/text.ts';
import { CONNECT_TIMEOUT_MS, type Driver } from '../driver.ts';
import { type Host, hostsOf, type Parameters, parametersIn, settingsOf } from './address.ts';
import { passwordIn } from './client-files.ts';
import { PostgresSession } from './session.ts';
import { askForTls, type Transport, transportsOf } from './tls.ts';

/** The server's rules have no line for this kind of connection. A pooler says so under the code of a protocol fault. */
const isRuledOut = (error: unknown): boolean =>
  error instanceof pg.DatabaseError && (error.code === '28000' || /SSL required/.test(error.message));
const hasNoTls = (error: unknown): boolean => /does not support SSL/.test(messageOf(error));

/** By `target_session_attrs`: what must be true of a host. */
const WANTED: Record<string, string> = {
  any: '',
  'prefer-standby': '',
  primary: 'not pg_is_in_recovery()',
  standby: 'pg_is_in_recovery()',
  'read-write': "current_setting('transaction_read_only') = 'off'",
  'read-only': "current_setting('transaction_read_only') = 'on'",
};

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
  if (/pg_hba\.conf|SSL required|certificate/.test(message) && isRuledOut(error)) return { kind: 'tls', text };
  if (code.startsWith('28') || /authentication failed/.test(message)) return { kind: 'login', text };
  if (code === '25006') return { kind: 'read-only', text };
  return { kind: code.startsWith('57P') ? 'lost' : 'sql', text };
}

/** The driver binds the login to the TLS channel where it can, and would go on without. These listeners come first. */
function demandChannelBinding({ connection }: pg.Client, isTls: boolean): void {
  let isBound = false;
  const unbound = new UserError('the server offers no channel binding, which channel_binding=require demands');
  const check = (): void => void (isBound || connection.stream.destroy(unbound));
  connection.on('authenticationSASL', ({ mechanisms }: { mechanisms: string[] }) => {
    isBound = isTls && mechanisms.includes('SCRAM-SHA-256-PLUS');
  });
  for (const step of ['SASL', 'CleartextPassword', 'MD5Password', 'Ok']) connection.on(`authentication${step}`, check);
}

const timeoutOf = ({ connect_timeout }: Parameters): number =>
  Math.min(Number(connect_timeout) * 1000 || CONNECT_TIMEOUT_MS, CONNECT_TIMEOUT_MS);

/** On `asked`, the server has already said whether TLS follows. */
async function logIn(
  given: Parameters,
  { host, hostaddr, port }: Host,
  transport: Transport,
  asked?: Socket,
): Promise<pg.Client> {
  const { passfile, user = '', dbname = user } = given;
  const login = [host.startsWith('/') ? 'localhost' : host, String(port), dbname, user];
  const client = new pg.Client({
    host: hostaddr ?? host,
    port,
    user: given.user,
    password: given.password ?? (passfile && passwordIn(passfile, login)),
    database: given.dbname,
    options: given.options,
    application_name: given.application_name ?? 'qualien-mcp',
    ssl: transport && { ...transport, ...(isIP(host) ? { host } : { servername: host }) },
    sslnegotiation: transport && (asked || given.sslnegotiation === 'direct') ? 'direct' : 'postgres',
    ...(asked && { stream: () => asked }),
    enableChannelBinding: given.channel_binding === 'require',
    connectionTimeoutMillis: timeoutOf(given),
    keepAlive: true,
  });
  if (given.channel_binding === 'require') demandChannelBinding(client, transport !== false);
  // Until the session listens, a fault fails the call that is waited for.
  client.on('error', () => {});
  try {
    await client.connect();
    const wanted = WANTED[given.target_session_attrs ?? 'any'];
    if (wanted && !(await client.query(`select ${wanted} as fits`)).rows[0].fits)
      throw new UserError(`${host}:${port} is not ${given.target_session_attrs}, as target_session_attrs demands`);
    return client;
  } catch (error) {
    client.end().catch(() => {});
    throw error;
  }
}

async function connectTo(given: Parameters, host: Host, [first = false, second]: Transport[]): Promise<pg.Client> {
  if (host.host.startsWith('/')) return logIn(given, host, false);
  const asked =
    first && second === false ? await askForTls(host.hostaddr ?? host.host, host.port, timeoutOf(given)) : undefined;
  if (asked && !asked.hasTls) return logIn(given, host, false, asked.socket);
  try {
    return await logIn(given, host, first, asked?.socket);
  } catch (error) {
    const isTlsFault = /SSL|TLS|CERT|VERIFY|EPROTO/.test(codeOf(error) ?? '');
    if (second === undefined || !(isTlsFault || isRuledOut(error))) throw error;
    // The failure that got further says more.
    return logIn(given, host, second).catch((next: unknown) =>
      Promise.reject(hasNoTls(next) || isRuledOut(next) ? error : next),
    );
  }
}

export function postgresDriver(env: Readonly<Record<string, string>>): Driver {
  const given = parametersIn(env);
  const [hosts, transports, settings] = [hostsOf(given), transportsOf(given), settingsOf(given)];
  const { target_session_attrs: target = 'any', dbname = given.user ?? '' } = given;
  if (!Object.hasOwn(WANTED, target))
    throw new UserError(`target_session_attrs is ${quote(target)}. Write one of ${Object.keys(WANTED).join(', ')}.`);
  return {
    address: `${hosts.map(({ host, port }) => `${host}:${port}`)}/${dbname}`,
    readError,
    async connect(options) {
      let failure: unknown;
      for (const host of hosts) {
        try {
          return new PostgresSession(await connectTo(given, host, transports), { ...options, settings });
        } catch (error) {
          // A wrong login is wrong on the next host too.
          if (readError(error)?.kind === 'login') throw error;
          failure = error;
        }
      }
      throw failure;
    },
  };
}
