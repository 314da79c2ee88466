import { nearest, quote } from '../../core/text.ts';
import { settlesWithin, unlessAborted } from '../../core/waiting.ts';
import type { Mount } from '../mounts/mount.ts';
import type { Caller } from '../parties.ts';
import { CODES, rpcError } from '../rpc/errors.ts';
import type { Route, Routes } from './routes.ts';

const RENEW_WAIT_MS = 8000;

/** The gateway, as routing sees it. */
export interface RouteHost {
  readonly routes: Routes;
  readonly mounts: readonly Mount[];
}

/**
 * The route of a name, ready for the guards. If the table lacks it, the servers that could have it are started or listed again first.
 * `seen.server` is set to the server that the name points at.
 */
export async function findRoute(
  gateway: RouteHost,
  list: 'tools' | 'prompts',
  name: string,
  caller: Caller,
  seen: { server?: string | undefined } = {},
): Promise<Route> {
  const lookUp = (): Route | undefined => gateway.routes[list].get(name);
  const owner = lookUp()?.mount;
  if (owner?.lacksDefinitions) await owner.startFor(caller);
  const known = lookUp();
  if (known) return known;
  const keys = gateway.routes.names.candidatesFor(name);
  const mounts = gateway.mounts.filter(({ plan }) => keys.includes(plan.key));
  if (mounts.length === 1) seen.server = keys[0];

  const failures: unknown[] = [];
  const refresh = async (mount: Mount): Promise<Route> => {
    try {
      await (mount.downstream
        ? unlessAborted(settlesWithin(mount.renew(list), RENEW_WAIT_MS), caller.signal)
        : mount.startFor(caller));
    } catch (error) {
      failures.push(error);
    }
    return lookUp() ?? Promise.reject();
  };
  // A silent server must not hold up a name that another has.
  const route = await Promise.any(mounts.map(refresh)).catch(() => undefined);
  if (route) return route;
  if (failures.length > 0 && failures.length === mounts.length) throw failures[0];

  const listed = gateway.routes.listed[list].map((entry) => entry.name);
  const meant = listed.find((other) => other.endsWith(`__${name}`)) ?? nearest(name, listed);
  const hint = meant ? ` Did you mean "${meant}"?` : ' Call qe__status to see which servers are on.';
  throw rpcError(CODES.invalidParams, `Unknown ${list === 'tools' ? 'tool' : 'prompt'} ${quote(name)}.${hint}`);
}
