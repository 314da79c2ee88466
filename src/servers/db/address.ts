import { UserError } from '../../core/errors.ts';

type Environment = Readonly<Record<string, string>>;

/** The database's URL, if one of these schemes is set. No message shows it: a mistyped one can hold the password anywhere. */
export function urlIn(env: Environment, schemes: readonly string[]): string | undefined {
  const urls = [env.DATABASE_URI, env.DATABASE_URL].map((url) => url?.trim().replace(/^(\w+)\+\w+:/, '$1:') ?? '');
  const url = urls.find((one) => schemes.some((scheme) => one.startsWith(`${scheme}://`)));
  if (url === undefined) return undefined;
  // With a socket's path in the query, the host is empty.
  const whole = url.replace('@/', '@localhost/');
  const parsed = URL.parse(whole);
  if (parsed && !/@/.test(parsed.pathname + parsed.hash) && (parsed.username || !/^\?[^=]*@/.test(parsed.search)))
    return url;
  throw new UserError('its URL cannot be read. Percent-encode any / ? # or @ in the user name and the password.');
}

export function noUrl(scheme: string): UserError {
  return new UserError(
    `DATABASE_URI must look like ${scheme}://user@host:port/database, with any password after the user.`,
  );
}
