import * as z from 'zod';
import { UserError } from '../../core/errors.ts';
import type { InProcessServer, RelayedTool } from '../../core/in-process-server.ts';
import { isObject, type JsonObject, omit } from '../../core/objects.ts';
import type { GatewayStatus, MountedServer } from '../../core/status.ts';
import {
  type CallObserver,
  errorResult,
  jsonResult,
  type QeSettings,
  type ToolContext,
  type ToolHeading,
  type ToolInfo,
  type ToolResult,
} from '../../core/tool.ts';
import { Deadline, unlessAborted } from '../../core/waiting.ts';
import { redact } from '../../secrets/redact.ts';
import { LONG, UNLISTED } from '../mounts/listing.ts';
import { clientKeyOf } from '../observers.ts';
import { type Caller, type Downstream, type DownstreamHost, withOptions } from '../parties.ts';
import { methodNotFound, NoAnswerError } from '../rpc/errors.ts';

/** The part of the gateway that our own tools reach through their context. */
export interface ToolServices {
  call(name: string, args: JsonObject, caller: Caller): Promise<ToolResult>;
  isReadOnly(name: string, args: JsonObject): Promise<boolean>;
  lookUp(name: string, caller: Caller): Promise<ToolInfo>;
  observe(observer: CallObserver, caller: Caller): () => void;
  servers(): MountedServer[];
  status(): GatewayStatus;
  qe(): QeSettings;
}

/** A tool as the assistant sees it. */
export function describeTool({ name, description, input, effect, isUnlisted, isLong }: ToolHeading): JsonObject {
  const annotations =
    effect === 'read' ? { readOnlyHint: true } : { readOnlyHint: false, destructiveHint: effect === 'destructive' };
  if (isUnlisted) return { name, inputSchema: { type: 'object' }, annotations, _meta: { [UNLISTED]: true } };
  const inputSchema = omit(
    z.toJSONSchema(input, { io: 'input', unrepresentable: 'any', override: dropSafeIntegerBounds }),
    '$schema',
  );
  return { name, description, inputSchema, annotations, ...(isLong && { _meta: { [LONG]: true } }) };
}

/** zod gives every integer these bounds, which cost tokens and tell nothing. */
function dropSafeIntegerBounds({ jsonSchema }: { jsonSchema: z.core.JSONSchema.BaseSchema }): void {
  if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
  if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
}

async function runTool(
  tool: RelayedTool,
  args: JsonObject,
  exchange: { caller: Caller; timeoutMs: number },
  host: DownstreamHost,
  services: ToolServices,
): Promise<ToolResult> {
  const { caller, timeoutMs } = exchange;
  const controller = new AbortController();
  const { signal } = controller;
  const sources = [caller.signal, host.signal];
  const abort = (): void => controller.abort(sources.find((source) => source.aborted)?.reason);
  for (const source of sources) source.addEventListener('abort', abort);
  let nestedCalls = 0;
  const onExpiry = (): void => controller.abort(new NoAnswerError(`no answer within ${timeoutMs} ms`));
  // A nested call has a deadline of its own.
  const deadline = new Deadline(timeoutMs, onExpiry, () => nestedCalls > 0);

  const nestedCaller: Caller = {
    ...caller,
    signal,
    via: [...caller.via, `${host.key}__${tool.entry.name}`],
    progress: () => {},
  };
  const context: ToolContext = {
    signal,
    project: host.project,
    isHeldReadOnly: caller.heldReadOnlyBy !== undefined,
    qe: services.qe(),
    servers: () => services.servers(),
    status: () => services.status(),
    isReadOnly: (name, nestedArgs) => services.isReadOnly(name, nestedArgs),
    progress(update) {
      if (signal.aborted) return;
      deadline.extend();
      caller.progress({ ...update });
    },
    meta: caller.meta,
    redactor: caller.redactor,
    via: caller.via,
    async confirm(message) {
      const { elicitation } = caller.capabilities;
      if (!isObject(elicitation) || (elicitation.url && !elicitation.form)) return 'cannot ask';
      const form = { message, requestedSchema: { type: 'object', properties: {} } };
      nestedCalls++;
      const { action } = await caller.ask('elicitation/create', form, signal).finally(() => nestedCalls--);
      deadline.extend();
      return action === 'accept' ? 'yes' : 'no';
    },
    client: clientKeyOf(caller),
    lookUp: (name) => services.lookUp(name, nestedCaller),
    observe: (observer) => services.observe(observer, caller),
    async call(name, nestedArgs, options) {
      const nested = withOptions(nestedCaller, options);
      nestedCalls++;
      const result = await services.call(name, nestedArgs, nested).finally(() => nestedCalls--);
      nested.signal.throwIfAborted();
      deadline.extend();
      return result;
    },
  };
  try {
    for (const source of sources) source.throwIfAborted();
    return await unlessAborted(tool.call(args, context), signal);
  } catch (error) {
    // The tool's own word. Its kinds, such as a timeout or a limit, are the call path's to record.
    if (error instanceof UserError && error.constructor === UserError) return errorResult(redact(error.message));
    throw error;
  } finally {
    deadline.clear();
    for (const source of sources) source.removeEventListener('abort', abort);
  }
}

export function connectInProcess(server: InProcessServer, host: DownstreamHost, services: ToolServices): Downstream {
  const tools = new Map(server.tools.map((tool) => [tool.name, tool]));
  const own = server.tools.map(
    (tool): RelayedTool => ({
      entry: { name: tool.name },
      call: async (args, context) => jsonResult(await tool.run(args, context)),
    }),
  );
  const { relayed = [], warnings = [] } = server;
  const callable = new Map([...own, ...relayed].map((tool) => [tool.entry.name, tool]));
  for (const warning of warnings) host.onWarning(warning);
  return {
    capabilities: { tools: {} },
    instructions: undefined,
    toolNamed: (name) => tools.get(name),
    check: async (options) => (await server.check?.(options)) ?? [],
    close: async () => server.close?.(),
    notify: () => {},
    async request(method, params, { caller, timeoutMs }) {
      if (method === 'tools/list')
        return { tools: [...server.tools.map(describeTool), ...relayed.map(({ entry }) => entry)] };
      const tool = method === 'tools/call' ? callable.get(String(params.name)) : undefined;
      if (!tool || !caller) throw methodNotFound(method);
      // The call path has checked the arguments and filled in their defaults.
      return runTool(tool, params.arguments as JsonObject, { caller, timeoutMs }, host, services);
    },
  };
}
