// The authorization code flow, with PKCE.
import { randomBytes } from 'node:crypto';
import {
  exchangeAuthorization,
  OAuthError,
  registerClient,
  selectClientAuthMethod,
  startAuthorization,
} from '@modelcontextprotocol/client';
import { UserError } from '../../core/errors.ts';
import { PRODUCT } from '../../core/installation.ts';
import { openCallback } from './callback.ts';
import { type Flow, RefusedLoginError } from './flow.ts';
import { loginFetch, reasonOf, requireTls } from './login-fetch.ts';
import type { SavedLogin } from './saved-login.ts';

async function clientFor({ settings, metadata, scopes }: Flow, redirectUrl: string): Promise<SavedLogin['client']> {
  const supported = metadata.token_endpoint_auth_methods_supported ?? [];
  const clientMetadata = {
    client_name: PRODUCT.name,
    application_type: 'native',
    redirect_uris: [redirectUrl],
    response_types: ['code'],
    grant_types: ['authorization_code', 'refresh_token'].filter(
      (grant, index) => index === 0 || (metadata.grant_types_supported?.includes(grant) ?? true),
    ),
    token_endpoint_auth_method: ['none', 'client_secret_basic', 'client_secret_post'].find(
      (method) => supported.length === 0 || supported.includes(method),
    ),
  };
  const client = settings.clientId
    ? { client_id: settings.clientId, client_secret: settings.clientSecret }
    : await registerClient(metadata.issuer, {
        metadata,
        clientMetadata,
        scope: scopes.join(' ') || undefined,
        fetchFn: loginFetch,
      }).catch((error: unknown) => {
        if (error instanceof UserError) throw error;
        const cure = `Put the id of an app in servers.${settings.key}.clientId, or a token in servers.${settings.key}.headers`;
        throw new UserError(`${metadata.issuer} does not register clients. ${cure}. ${reasonOf(error)}`);
      });
  const { client_id, client_secret } = client;
  return { client_id, client_secret, token_endpoint_auth_method: selectClientAuthMethod(client, supported) };
}

export async function browserFlow(flow: Flow): Promise<void> {
  const { metadata, resource, scopes } = flow;
  if (!metadata.code_challenge_methods_supported?.includes('S256')) {
    throw new UserError(
      `${metadata.issuer} does not offer PKCE, without which a login can be stolen. Put a token in "headers".`,
    );
  }
  const callback = await openCallback(flow.callbackPort);
  try {
    const client = await clientFor(flow, callback.url);
    const state = randomBytes(24).toString('base64url');
    const common = { metadata, resource, clientInformation: client };
    const { authorizationUrl, codeVerifier } = await startAuthorization(metadata.issuer, {
      ...common,
      state,
      redirectUrl: callback.url,
      scope: scopes.join(' '),
    });
    flow.direct(requireTls(authorizationUrl));
    await callback.complete(async (query) => {
      if (query.get('state') !== state) {
        throw new UserError('The browser came back with a wrong "state", so from another login than this one.');
      }
      const authorizationCode = query.get('code');
      if (!authorizationCode)
        throw new RefusedLoginError(query.get('error') ?? 'no code', query.get('error_description'));
      const tokens = await exchangeAuthorization(metadata.issuer, {
        ...common,
        authorizationCode,
        codeVerifier,
        iss: query.get('iss') ?? undefined,
        redirectUri: callback.url,
        fetchFn: loginFetch,
      }).catch((error: unknown) => {
        throw error instanceof OAuthError ? new RefusedLoginError(error.code, error.message) : error;
      });
      await flow.save(client, tokens);
    });
  } finally {
    callback.close();
  }
}
