import * as z from 'zod';
import { defineTool, type Tool } from '../src/core/tool.ts';

export const status: Tool = defineTool({
  name: 'status',
  description:
    'Tells which servers behind this gateway are up, idle (they start on their first call), failed, disabled ' +
    'or waiting for a login, and what the user must do about each problem. Call it when a tool is missing or a server fails.',
  input: z.strictObject({}),
  effect: 'read',
  run: (_args, context) => context.status(),
});
