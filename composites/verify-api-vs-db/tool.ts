import { defineTool, type Tool } from '../../src/core/tool.ts';
import { input } from './input.ts';

export const verifyApiVsDb: Tool = defineTool({
  name: 'verify_api_vs_db',
  description:
    'Checks that an API says what the database holds. Reads both, never writing, and compares by meaning: ' +
    'first_name and firstName, "19.90" and 19.9, one instant in two zones. Returns match and each difference with ' +
    'its path. No rows, a truncated result or a failed call is never a match. Use api.url for ids beyond 2^53.',
  input,
  effect: 'read',
  isLong: true,
  run: async (request, context) => (await import('./verify.ts')).verify(request, context),
});
