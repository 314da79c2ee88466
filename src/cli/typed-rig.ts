import type { Rig, Surface } from '../cases/surface.ts';
import type { Gateway } from '../gateway/gateway.ts';
import { withOptions } from '../gateway/parties.ts';
import { shellCaller } from './lifetime.ts';

/** For a command that the user typed, whose cases may read any variable. `via` names it in the audit log. */
export function typedRig({ services, project }: Gateway, surfaces: Surface[], signal: AbortSignal, via: string): Rig {
  const caller = { ...shellCaller(signal), via: [via] };
  return {
    signal,
    project,
    surfaces,
    qe: services.qe(),
    meta: undefined,
    allowedVariables: undefined,
    servers: services.servers,
    isReadOnly: services.isReadOnly,
    lookUp: (name) => services.lookUp(name, caller),
    call: (name, args, options) => services.call(name, args, withOptions(caller, options)),
  };
}
