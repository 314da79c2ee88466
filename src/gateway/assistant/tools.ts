// The tools by which an assistant reaches deferred tools and long calls. They stand before the call path, so a call
// through them is guarded, logged and recorded as the call that it stands for.
import * as z from 'zod';
import { shorten } from '../../core/text.ts';
import type { ToolHeading } from '../../core/tool.ts';
import { describeTool } from '../downstreams/in-process.ts';
import { READ_TOOL } from '../guards/guard.ts';
import type { Entry } from '../mounts/listing.ts';
import type { DeferredServer } from '../routing/tool-list.ts';

const LONGEST_SERVER_LIST = 1200;

const CALL_INPUT = z.strictObject({
  name: z.string().describe('As qe__find_tools gave it.'),
  arguments: z.record(z.string(), z.unknown()).optional().describe('As its inputSchema asks.'),
});

export const FIND_TOOLS = {
  name: 'qe__find_tools',
  description:
    'Searches all tools, also those that are not listed. Gives the best matches with their names, descriptions and schemas.',
  input: z.strictObject({
    query: z
      .string()
      .min(1)
      .max(1000)
      .describe('A plain verb and its object, like "edit issue", or the name of a tool.'),
    limit: z.int().min(1).max(50).default(5),
  }),
  effect: 'read',
} satisfies ToolHeading;

export const CALL_READ_TOOL = {
  name: READ_TOOL,
  description: 'Calls a tool that qe__find_tools found, and refuses unless the call only reads. Prefer it for reading.',
  input: CALL_INPUT,
  effect: 'read',
} satisfies ToolHeading;

export const CALL_TOOL = {
  name: 'qe__call_tool',
  description: 'Calls any tool that qe__find_tools found, through the same guards as a listed one.',
  input: CALL_INPUT,
  effect: 'destructive',
} satisfies ToolHeading;

export const WAIT = {
  name: 'qe__wait',
  description: "Waits for a long call that answered with a handle. Gives that call's own answer, or the handle again.",
  input: z.strictObject({
    handle: z.string(),
    cancel: z.boolean().default(false).describe('Stops the call.'),
  }),
  effect: 'read',
} satisfies ToolHeading;

export const ASSISTANT_TOOLS: readonly ToolHeading[] = [FIND_TOOLS, CALL_READ_TOOL, CALL_TOOL, WAIT];

export function namesOf(deferred: readonly DeferredServer[]): string {
  const named = deferred.map(({ key, tools }) => (tools > 0 ? `${key} (${tools})` : key));
  return shorten(named.join(', '), LONGEST_SERVER_LIST);
}

const entries = new Map<ToolHeading, Entry>();

function entryOf(tool: ToolHeading): Entry {
  if (!entries.has(tool)) entries.set(tool, describeTool(tool) as Entry);
  return entries.get(tool) as Entry;
}

/** The handshake may come before any list is known, so the search tool names the deferred servers too. */
export function extraTools(deferred: readonly DeferredServer[], getsHandles: boolean): Entry[] {
  const wait = getsHandles ? [entryOf(WAIT)] : [];
  if (deferred.length === 0) return wait;
  const description = `${FIND_TOOLS.description} Not listed: the tools of ${namesOf(deferred)}.`;
  return [{ ...entryOf(FIND_TOOLS), description }, entryOf(CALL_READ_TOOL), entryOf(CALL_TOOL), ...wait];
}
