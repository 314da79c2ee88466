import { readFileSync } from 'node:fs';
import { messageOf, UserError } from '../../core/errors.ts';
import { expandTilde } from '../../core/paths.ts';

type Environment = Readonly<Record<string, string>>;

/** The database's URL, if one of these schemes is set. No message shows it: a mistyped one can hold the password anywhere. */
export function urlIn(env: Environment, schemes: readonly string[]): string | undefined {
  const urls = [env.DATABASE_URI, env.DATABASE_URL].map(
    (url) => url?.trim().replace(/^(?:jdbc:)?(\w+)(\+\w+)?:/, '$1:') ?? '',
  );
  const url = urls.find((one) => schemes.some((scheme) => one.startsWith(`${scheme}://`)));
  if (url === undefined) return undefined;
  // With a socket's path in the query, the host is empty. Of a list of hosts, the first stands for all.
  const whole = url
    .replace('@/', '@localhost/')
    .replace(/^(\w+:\/\/(?:[^/?]*@)?)(?=:\d+(?:[/?]|$))/, '$1localhost')
    .replace(/^(\w+:\/\/(?:[^/?]*@)?[^/?@,]*),[^/?@]*(?=[/?]|$)/, '$1');
  const parsed = URL.parse(whole);
  if (parsed && !/@/.test(parsed.pathname + parsed.hash) && (parsed.username || !/^\?[^=]*@/.test(parsed.search)))
    return url;
  throw unreadableUrl();
}

export function unreadableUrl(): UserError {
  return new UserError('its URL cannot be read. Percent-encode any / ? # or @ in the user name and the password.');
}

export function noUrl(scheme: string): UserError {
  return new UserError(
    `DATABASE_URI must look like ${scheme}://user@host:port/database, with any password after the user.`,
  );
}

/** A certificate or key that the address names in `option`. */
export function tlsFile(option: string, path: string): Buffer {
  try {
    return readFileSync(expandTilde(path));
  } catch (error) {
    throw new UserError(`the file of ${option} cannot be read (${messageOf(error)}). Give its whole path.`);
  }
}
