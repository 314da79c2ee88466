import { type Guard, Refusal, userCanSet } from './guard.ts';
import { isWrite } from './path-arguments.ts';

export const readOnlyGuard: Guard = ({ name, server, tool, paths }) => {
  if (!server.policy.readOnly) return undefined;
  const cure = userCanSet(server, 'readOnly: false');
  if (!tool.isReadOnly)
    return new Refusal('readOnly', `"${server.key}" is read-only, and ${name} is not known to be read-only`, cure);
  const written = paths.find(isWrite);
  if (!written) return undefined;
  const reason = `"${server.key}" is read-only, and "${written.argument}" would write a file`;
  return new Refusal('readOnly', reason, `Leave that argument out. ${cure}`);
};
