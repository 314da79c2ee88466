// The data behind the generated pages and schemas. It is not part of the built program.

import * as z from 'zod';
import { shippedSchemas } from '../cases/shipped-schema.ts';
import { CATALOG, hasSpec, needsOf } from '../config/catalog.ts';
import { OWN_KEY } from '../config/layer.ts';
import { describeLimit, LIMITS } from '../core/limits.ts';
import type { JsonObject } from '../core/objects.ts';
import type { Tool } from '../core/tool.ts';
import { ASSISTANT_TOOLS } from '../gateway/assistant/tools.ts';
import { describeTool } from '../gateway/downstreams/in-process.ts';
import { acceptanceFileSchema } from '../servers/tasks/verify/acceptance-schema.ts';
import { visualSchema } from '../servers/tasks/visual/config/rules.ts';
import { appProfileSchema } from '../servers/tv/config/app-profile.ts';
import { PARTS } from './parts.ts';
import { buildProgram } from './program.ts';
import { CONFIG_SCHEMAS } from './server-options.ts';
import { openSurfaces } from './surfaces.ts';

/** Each becomes config/<name>.schema.json. */
const SCHEMAS: Record<string, z.ZodType> = {
  'qualien-mcp': CONFIG_SCHEMAS.file,
  'tv-app': appProfileSchema,
  acceptance: acceptanceFileSchema.extend({ visual: visualSchema.optional() }),
};

async function ownTools(): Promise<JsonObject[]> {
  const described = (key: string, tool: Tool): JsonObject => ({
    ...describeTool(tool),
    name: `${key}__${tool.name}`,
    effect: tool.effect,
  });
  const toolsOf = async (key: string): Promise<JsonObject[]> => {
    const create = hasSpec(CATALOG.get(key)) ? undefined : await PARTS.servers[key]?.();
    const { tools = [] } = (await create?.({ key, project: process.cwd(), env: {}, options: {} })) ?? {};
    return tools.filter(({ isUnlisted }) => !isUnlisted).map((tool) => described(key, tool));
  };
  const tools = await toolsOf(OWN_KEY);
  tools.push(...ASSISTANT_TOOLS.map((tool) => ({ ...describeTool(tool), effect: tool.effect })));
  for (const key of Object.keys(PARTS.servers)) if (key !== OWN_KEY) tools.push(...(await toolsOf(key)));
  return tools;
}

export async function reference(): Promise<JsonObject> {
  const toJsonSchema = (schema: z.ZodType): unknown =>
    z.toJSONSchema(schema, { io: 'input', target: 'draft-7', unrepresentable: 'any' });
  return {
    schemas: Object.fromEntries(
      Object.entries({ ...SCHEMAS, ...shippedSchemas(await openSurfaces()) }).map(([name, schema]) => [
        name,
        toJsonSchema(schema),
      ]),
    ),
    catalog: [...CATALOG].map(([key, entry]) => ({ key, ...entry, needs: needsOf(entry) })),
    limits: Object.values(LIMITS).map((limit) => ({ name: limit.name, max: describeLimit(limit) })),
    tools: await ownTools(),
    commands: buildProgram(() => {}).commands.map((command) => ({
      usage: `${command.name()} ${command.usage().replace('[options]', '').trim()}`.trim(),
      description: command.description(),
      options: command.options.map(({ flags, description }) => ({ flags, description })),
    })),
  };
}
