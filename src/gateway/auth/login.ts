import type { LoginSettings, RemoteLaunch } from '../../config/plan.ts';
import { UserError } from '../../core/errors.ts';
import { browserFlow } from './browser-flow.ts';
import { discover } from './discover.ts';
import { type Flow, RefusedLoginError } from './flow.ts';
import { reasonOf } from './login-fetch.ts';
import { LoginStore } from './login-store.ts';
import { withTokens } from './saved-login.ts';

/** How a login server says that this client is not set up for the device flow. */
const NO_DEVICE_FLOW = ['unauthorized_client', 'unsupported_grant_type', 'invalid_request'];

async function runFlow(flow: Flow): Promise<void> {
  const { settings, metadata, isGitHub } = flow;
  const { key, clientId, clientSecret } = settings;
  if (!clientId && !metadata.registration_endpoint) {
    const app = isGitHub
      ? 'Create an OAuth app in its developer settings, with "Enable Device Flow" ticked'
      : 'Register an app there';
    throw new UserError(
      `${metadata.issuer} has no dynamic registration. ${app}, and put its id in servers.${key}.clientId. A token in servers.${key}.headers also works.`,
    );
  }
  // An id that is an address names a document, which lists the callback.
  if (!clientId || clientSecret || !metadata.device_authorization_endpoint || clientId.startsWith('https://')) {
    return browserFlow(flow);
  }
  return (await import('./device-flow.ts')).deviceFlow(flow, clientId).catch((error: unknown) => {
    if (!isGitHub && error instanceof RefusedLoginError && NO_DEVICE_FLOW.includes(error.code))
      return browserFlow(flow);
    throw error;
  });
}

/** Stores a new login, and returns where. A failure leaves the earlier one as it was. */
export async function logIn(
  launch: RemoteLaunch,
  settings: LoginSettings,
  person: Pick<Flow, 'callbackPort' | 'direct'>,
): Promise<string> {
  const store = LoginStore.of(settings);
  try {
    const found = await discover(launch, settings, store.wantedScopes);
    const { metadata, resource, scopes } = found;
    const { issuer, token_endpoint: tokenEndpoint, revocation_endpoint: revocationEndpoint } = metadata;
    const grant = { url: launch.url, issuer, tokenEndpoint, revocationEndpoint, resource, scopes };
    const save: Flow['save'] = (client, tokens) =>
      store.whileLocked(() => store.write(withTokens({ ...grant, client }, tokens), { isNew: true }));
    await runFlow({ ...found, ...person, settings, save });
    return store.place;
  } catch (error) {
    throw new UserError(`The login to "${settings.key}" failed, and nothing was changed. ${reasonOf(error)}`);
  }
}
