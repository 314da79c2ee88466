// The user types a short code into a page. It needs no client secret and no callback.
import * as openid from 'openid-client';
import { UserError } from '../../core/errors.ts';
import { type Flow, RefusedLoginError } from './flow.ts';
import { loginFetch, requireTls } from './login-fetch.ts';

export async function deviceFlow({ metadata, resource, scopes, direct, save }: Flow, clientId: string): Promise<void> {
  const config = new openid.Configuration(metadata as openid.ServerMetadata, clientId, undefined, openid.None());
  // Ours demands TLS everywhere but on loopback.
  config[openid.customFetch] = loginFetch;
  openid.allowInsecureRequests(config);
  const target: Record<string, string> = resource ? { resource } : {};
  try {
    const scope: Record<string, string> = scopes.length > 0 ? { scope: scopes.join(' ') } : {};
    const started = await openid.initiateDeviceAuthorization(config, { ...target, ...scope });
    direct(requireTls(started.verification_uri_complete ?? started.verification_uri), started.user_code);
    const tokens = await openid.pollDeviceAuthorizationGrant(config, started, target);
    await save({ client_id: clientId, token_endpoint_auth_method: 'none' }, tokens);
  } catch (error) {
    if (error instanceof openid.ResponseBodyError) throw new RefusedLoginError(error.error, error.error_description);
    if (!(error instanceof openid.ClientError)) throw error;
    if (error.code === 'OAUTH_TIMEOUT') throw new UserError('The code expired before it was entered.');
    throw error.cause instanceof UserError ? error.cause : error;
  }
}
