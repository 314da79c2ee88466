// A PostgreSQL address as `psql` reads it: a URL or keyword=value pairs, with the PG variables for what it leaves out.
import pg from 'pg';
import { UserError } from '../../../core/errors.ts';
import { portIn } from '../../../core/network.ts';
import { userName } from '../../../core/processes/environment.ts';
import { percentDecoded, quote } from '../../../core/text.ts';
import { noUrl, unreadableUrl, urlIn } from '../address.ts';
import { serviceIn } from './client-files.ts';

export type Parameters = Readonly<Record<string, string | undefined>>;

export interface Host {
  /** A name, an address, or the folder of a socket. */
  host: string;
  /** Where to connect, if `host` is only the name on the certificate. */
  hostaddr: string | undefined;
  port: number;
}

const VARIABLES: Record<string, string> = {
  dbname: 'PGDATABASE',
  application_name: 'PGAPPNAME',
  timezone: 'PGTZ',
  channel_binding: 'PGCHANNELBINDING',
  target_session_attrs: 'PGTARGETSESSIONATTRS',
};
const KNOWN = [
  'host hostaddr port dbname user password passfile service options application_name connect_timeout target_session_attrs',
  'sslmode sslrootcert sslcert sslkey sslpassword sslcrl sslnegotiation channel_binding gssencmode',
  'ssl_min_protocol_version ssl_max_protocol_version sslsni sslcompression ssl requiressl',
  // Those of Prisma, JDBC and Go's drivers.
  'schema currentschema search_path timezone',
].flatMap((line) => line.split(' '));
/** Others, such as the size of an app's pool, are passed over. With these, the connection would be another. */
const MATTERS = /ssl|tls|schema|search_?path|role|service|^(db|database|require_?(auth|peer))$/;

function ofPairs(text: string): [string, string][] {
  const pairs = [...text.matchAll(/\s*(\w+)\s*=\s*(?:'((?:[^'\\]|\\.)*)'|((?:[^\s\\]|\\.)*))/gsy)];
  if (pairs.map(([whole]) => whole).join('') !== text)
    throw new UserError("its keyword=value pairs cannot be read. Put a value that has spaces in 'quotes'.");
  return pairs.map(([, name = '', quoted, plain = '']) => [name, (quoted ?? plain).replace(/\\(.)/gs, '$1')]);
}

/** `URL` cannot read a list of hosts. */
function ofUrl(url: string): [string, string][] {
  const [, login = '', hosts = '', dbname = '', query = ''] =
    /^\w+:\/\/(?:([^/?]*)@)?([^/?]*)(?:\/([^?]*))?(?:\?(.*))?$/s.exec(url) ?? [];
  const [user = '', password = ''] = login.split(/:(.*)/s);
  const places = hosts.split(',').map((one) => /^(?:\[(.*)\]|([^:]*))(?::(\d*))?$/.exec(one));
  if (places.includes(null)) throw unreadableUrl();
  const host = places.map((place) => place?.[1] ?? place?.[2]).join(',');
  const port = places.map((place) => place?.[3] ?? '').join(',');
  const queried = query.split('&').flatMap((pair): [string, string][] => {
    const [name = '', value = ''] = pair.split(/=(.*)/s);
    // Encoders write the spaces of `options` as +, which anywhere else is a plus.
    return name ? [[name, name === 'options' ? value.replaceAll('+', ' ') : value]] : [];
  });
  return [...Object.entries({ user, password, host, port, dbname }), ...queried].map(([name, value]) => [
    name,
    percentDecoded(value),
  ]);
}

export function parametersIn(env: Readonly<Record<string, string>>): Parameters {
  const url = urlIn(env, ['postgres', 'postgresql']);
  const pairs = [env.DATABASE_URI, env.DATABASE_URL].find((text) => /^\s*\w+\s*=/.test(text ?? ''))?.trim();
  if (url === undefined && pairs === undefined) throw noUrl('postgres');
  const variable = (name: string): string | undefined => env[name] || process.env[name] || undefined;
  const written = url === undefined ? ofPairs(pairs ?? '') : ofUrl(url);
  const service = Object.fromEntries(written).service || variable('PGSERVICE');
  const given = [...(service ? serviceIn(service, variable) : []), ...written]
    .filter(([, value]) => value !== '')
    .map(([name, value]) => [name.toLowerCase(), value] as const);
  const stray = given.find(([name]) => !KNOWN.includes(name) && MATTERS.test(name));
  if (stray) {
    const cure = /ssl|tls/.test(stray[0])
      ? 'Write sslmode=verify-full, and sslrootcert=<file> for a CA of your own.'
      : 'Write the host, user and database in the address, and schema=<name> for a schema.';
    throw new UserError(`the option ${quote(stray[0])} is not known. ${cure}`);
  }
  const defaults = KNOWN.map((name) => [name, variable(VARIABLES[name] ?? `PG${name.toUpperCase()}`)]);
  // An app's own PGSCHEMA or PGSSL means nothing to `psql`, and the address's `ssl` goes before PGSSLMODE.
  const unread = /schema|search_path|^ssl$/;
  const hasMode = given.some(([name]) => name === 'ssl');
  const applies = (name = ''): boolean => !unread.test(name) && !(hasMode && name === 'sslmode');
  const all: Parameters = Object.fromEntries([...defaults.filter(([name]) => applies(name)), ...given]);
  // The driver would look at $USER, which an assistant may not pass on.
  return { ...all, user: all.user ?? userName() };
}

export function hostsOf({ host = '', hostaddr = '', port = '' }: Parameters): Host[] {
  const [hosts = [], addresses = [], ports = []] = [host, hostaddr, port].map((list) => list.split(','));
  return Array.from({ length: Math.max(hosts.length, addresses.length) }, (_, at) => {
    const number = portIn(ports[ports.length > 1 ? at : 0] || '5432');
    if (number === undefined) throw unreadableUrl();
    return { host: hosts[at] || addresses[at] || 'localhost', hostaddr: addresses[at] || undefined, port: number };
  });
}

/** What the address asks of each session. They are set by SQL, since a pooler refuses them at the login. */
export function settingsOf({ schema, currentschema, search_path, timezone }: Parameters): Record<string, string> {
  const path = schema === undefined ? (currentschema ?? search_path) : pg.escapeIdentifier(schema);
  return { ...(path !== undefined && { search_path: path }), ...(timezone !== undefined && { timezone }) };
}
