// The one way to a tool, for the assistant, the command line and our own tools alike.

import type { Config } from '../config/plan.ts';
import { messageOf, UserError, withDiskNamed } from '../core/errors.ts';
import { stringifyJson } from '../core/json.ts';
import { LIMITS, LimitError } from '../core/limits.ts';
import { type AuditEntry, audit, log, type Outcome } from '../core/log.ts';
import type { JsonObject } from '../core/objects.ts';
import { shorten } from '../core/text.ts';
import { errorResult, type ToolResult, undeliveredResult } from '../core/tool.ts';
import { CancelledError, TimeoutError, unlessAborted } from '../core/waiting.ts';
import { redact } from '../secrets/redact.ts';
import { admit } from './guards/admit.ts';
import { READ_ONLY_PROBE, Refusal } from './guards/guard.ts';
import type { ClientMounts } from './mounts/client-mounts.ts';
import type { Observers } from './observers.ts';
import { callerFor } from './observers.ts';
import type { Caller } from './parties.ts';
import { findRoute, type RouteHost } from './routing/find-route.ts';
import type { Resources } from './routing/resources.ts';
import { CODES, RpcError } from './rpc/errors.ts';

/** The gateway, as a call sees it. */
interface CallHost extends RouteHost {
  readonly config: Config;
  readonly resources: Resources;
  readonly observers: Observers;
  readonly clientMounts: ClientMounts;
  callsInFlight: number;
}

function outcomeOf(error: unknown, caller: Caller): Outcome {
  if (caller.signal.aborted || error instanceof CancelledError) return 'cancelled';
  if (error instanceof Refusal || error instanceof LimitError) return 'refused';
  return error instanceof TimeoutError ? 'timeout' : 'error';
}

async function forward(
  gateway: CallHost,
  name: string,
  given: JsonObject,
  caller: Caller,
  entry: AuditEntry,
): Promise<ToolResult> {
  if (gateway.callsInFlight > LIMITS.callsInFlight.max) {
    throw new LimitError(LIMITS.callsInFlight, 'This call', 'Wait for earlier calls to end.');
  }
  if (caller.via.length > LIMITS.callDepth.max) {
    throw new LimitError(LIMITS.callDepth, 'This call', 'Check for a tool or case that calls itself.');
  }
  gateway.routes.tools.get(name)?.mount.followGivenFiles();
  for (let hasWaited = false; ; hasWaited = true) {
    const known = gateway.routes.tools.get(name);
    const route =
      known && !known.mount.lacksDefinitions ? known : await findRoute(gateway, 'tools', name, caller, entry);
    entry.server = route.mount.plan.key;
    const admitted = admit(route, given, gateway.config, caller.heldReadOnlyBy);
    const args = admitted instanceof Promise ? await unlessAborted(admitted, caller.signal) : admitted;
    const mount = gateway.clientMounts.of(route.mount, caller);
    if (mount.downstream || hasWaited) {
      const result = await mount.request('tools/call', { name: route.entry.name, arguments: args }, caller);
      gateway.resources.noteLinks(route.mount, result);
      return result;
    }
    // A refused call starts nothing. After a start, the call is judged again by the fresh list and config.
    await mount.startFor(caller);
  }
}

/**
 * Resolves the name, admits the call, forwards it and writes one audit line. What goes wrong on our side comes back
 * as a tool error. An unknown name, and a server's own protocol error, are thrown as an `RpcError`.
 */
export function callTool(gateway: CallHost, name: string, args: JsonObject, caller: Caller): Promise<ToolResult> {
  const isObserved = gateway.observers.isOn && caller.via.length === 0;
  const call = (): Promise<ToolResult> => callAudited(gateway, name, args, callerFor(name, caller));
  return isObserved ? gateway.observers.around(name, args, caller, call) : call();
}

async function callAudited(gateway: CallHost, name: string, args: JsonObject, caller: Caller): Promise<ToolResult> {
  const startedAt = performance.now();
  const entry: AuditEntry = {
    server: undefined,
    tool: shorten(name, 200),
    ms: 0,
    outcome: 'ok',
    via: caller.via.at(-1),
  };
  gateway.callsInFlight++;
  try {
    const result = await forward(gateway, name, args, caller, entry);
    if (result.isError === true) entry.outcome = 'error';
    return result;
  } catch (thrown) {
    const error = withDiskNamed(thrown);
    entry.outcome = outcomeOf(error, caller);
    if (error instanceof RpcError) throw error;
    if (error instanceof Refusal) entry.rule = error.rule;
    // The text of other errors can hold a server's stderr, which may repeat the arguments.
    if (entry.outcome === 'refused') entry.reason = messageOf(error);
    if (error instanceof UserError) return undeliveredResult(redact(error.message));
    log.bug(error);
    return undeliveredResult(
      redact(`${name} failed on a fault in the gateway: ${messageOf(error)}. Its log has the details.`),
    );
  } finally {
    gateway.callsInFlight--;
    entry.ms = Math.round((performance.now() - startedAt) * 10) / 10;
    audit(entry);
  }
}

/** Whether the guards would let this call through if it were held to read-only. Nothing is sent or logged. */
export async function isReadOnlyCall(gateway: CallHost, name: string, args: JsonObject): Promise<boolean> {
  const route = gateway.routes.tools.get(name);
  try {
    if (route?.mount.lacksDefinitions) await route.mount.start();
    return route !== undefined && Boolean(await admit(route, args, gateway.config, READ_ONLY_PROBE));
  } catch (error) {
    if (error instanceof UserError) return false;
    throw error;
  }
}

/** `callTool` for our own tools and the command line, to which every failure is a tool error. */
export async function callToolForResult(...call: Parameters<typeof callTool>): Promise<ToolResult> {
  try {
    return await callTool(...call);
  } catch (error) {
    if (!(error instanceof RpcError)) throw error;
    const data = error.body.data === undefined ? '' : ` ${shorten(stringifyJson(error.body.data), 2000)}`;
    const isMisaddressed = error.body.code === CODES.invalidParams || error.body.code === CODES.methodNotFound;
    return (isMisaddressed ? undeliveredResult : errorResult)(`${error.message} (error ${error.body.code})${data}`);
  }
}
