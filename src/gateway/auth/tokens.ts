// Renews and revokes a login.
import { OAuthError, refreshAuthorization } from '@modelcontextprotocol/client';
import { UserError } from '../../core/errors.ts';
import { showUrl } from '../../core/network.ts';
import { NotRenewedError } from '../rpc/errors.ts';
import { loginFetch, reasonOf } from './login-fetch.ts';
import { type SavedLogin, withTokens } from './saved-login.ts';

/** The login server's own trouble, which says nothing about the login. */
const PASSING = ['server_error', 'temporarily_unavailable', 'too_many_requests', 'slow_down'];

/** An outage names its errors as it likes, so only the status tells it from a refusal. */
const fetchUnlessDown: typeof loginFetch = async (address, options) => {
  const response = await loginFetch(address, options);
  if (response.status < 500 && ![407, 408, 429].includes(response.status)) return response;
  throw new UserError(`${showUrl(address)} answered HTTP ${response.status}.`);
};

/** Undefined if the login has ended. Throws if that cannot be told. */
export async function refresh(login: SavedLogin): Promise<SavedLogin | undefined> {
  const { issuer, refreshToken, resource, client, tokenEndpoint } = login;
  if (!refreshToken) return undefined;
  const metadata = {
    issuer,
    token_endpoint: tokenEndpoint,
    authorization_endpoint: issuer,
    response_types_supported: [],
  };
  try {
    const options = { metadata, clientInformation: client, refreshToken, resource, fetchFn: fetchUnlessDown };
    return withTokens(login, await refreshAuthorization(issuer, options));
  } catch (error) {
    if (error instanceof OAuthError && !PASSING.includes(error.code)) return undefined;
    throw new NotRenewedError(`The login could not be renewed just now, and is kept: ${reasonOf(error)}`);
  }
}

/** True if the login server has taken the login back. */
export async function revoke({ revocationEndpoint, refreshToken, accessToken, client }: SavedLogin): Promise<boolean> {
  if (!revocationEndpoint) return false;
  const { client_id, client_secret = '', token_endpoint_auth_method: method } = client;
  const body = new URLSearchParams({ token: refreshToken ?? accessToken });
  const headers = new Headers({ 'content-type': 'application/x-www-form-urlencoded' });
  if (method === 'client_secret_basic') headers.set('authorization', `Basic ${btoa(`${client_id}:${client_secret}`)}`);
  else body.set('client_id', client_id);
  if (method === 'client_secret_post') body.set('client_secret', client_secret);
  return (await loginFetch(revocationEndpoint, { method: 'POST', headers, body })).ok;
}
