// The user types a short code into a page. It needs no client secret and no callback.
import * as openid from 'openid-client';
import { messageOf, UserError } from '../../core/errors.ts';
import { LimitError } from '../../core/limits.ts';
import { TimeoutError } from '../../core/waiting.ts';
import { type Flow, RefusedLoginError } from './flow.ts';
import { loginFetch, requireTls } from './login-fetch.ts';

/** The user may be half way through the page, so a poll that meets an outage counts as "not yet". */
function outlasting(onPoll: (outage: string | undefined) => void): typeof loginFetch {
  return async (address, options) => {
    requireTls(address);
    // RFC 8628 asks for slower polls after a timeout.
    let isOverloaded: boolean;
    try {
      const response = await loginFetch(address, options);
      const isOutage = response.status >= 500 || response.status === 429;
      onPoll(isOutage ? `HTTP ${response.status}` : undefined);
      if (!isOutage) return response;
      isOverloaded = response.status === 429;
    } catch (error) {
      if (error instanceof LimitError) throw error;
      onPoll(messageOf(error));
      isOverloaded = error instanceof TimeoutError;
    }
    return Response.json({ error: isOverloaded ? 'slow_down' : 'authorization_pending' }, { status: 400 });
  };
}

export async function deviceFlow({ metadata, resource, scopes, direct, save }: Flow, clientId: string): Promise<void> {
  const config = new openid.Configuration(metadata as openid.ServerMetadata, clientId, undefined, openid.None());
  // Ours demands TLS everywhere but on loopback.
  config[openid.customFetch] = loginFetch;
  let outage: string | undefined;
  openid.allowInsecureRequests(config);
  const target: Record<string, string> = resource ? { resource } : {};
  try {
    const scope: Record<string, string> = scopes.length > 0 ? { scope: scopes.join(' ') } : {};
    const started = await openid.initiateDeviceAuthorization(config, { ...target, ...scope });
    direct(requireTls(started.verification_uri_complete ?? started.verification_uri), started.user_code);
    config[openid.customFetch] = outlasting((seen) => {
      outage = seen;
    });
    const tokens = await openid.pollDeviceAuthorizationGrant(config, started, target);
    await save({ client_id: clientId, token_endpoint_auth_method: 'none' }, tokens);
  } catch (error) {
    if (error instanceof openid.ResponseBodyError) throw new RefusedLoginError(error.error, error.error_description);
    if (!(error instanceof openid.ClientError)) throw error;
    if (error.code === 'OAUTH_TIMEOUT' && outage)
      throw new UserError(`The code expired while the login server was failing: ${outage}`);
    if (error.code === 'OAUTH_TIMEOUT') throw new UserError('The code expired before it was entered.');
    throw error.cause instanceof UserError ? error.cause : error;
  }
}
