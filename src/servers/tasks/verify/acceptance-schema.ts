import * as z from 'zod';
import { LIMITS } from '../../../core/limits.ts';
import { milliseconds, word } from '../options.ts';

export const checkSchema = z.strictObject({
  name: word.max(200),
  cmd: z
    .union([word, z.array(z.string()).min(1)], 'expected a list of words, such as ["npm", "test"].')
    .describe('Program and arguments. Text is split into words; no shell runs it.'),
  timeoutMs: milliseconds.optional(),
  optional: z.boolean().optional().describe('Its failure is only a warning.'),
  junit: word.optional().describe('Path or glob of the JUnit files that it writes.'),
  runsTests: z.boolean().optional().describe('Whether it must show passed tests. Default: detected.'),
});

export const checksSchema = z
  .array(checkSchema)
  .max(LIMITS.checks.max, `is past the limit on ${LIMITS.checks.name} (${LIMITS.checks.max}). Join some in a script.`);

export const acceptanceSchema = z.strictObject({
  checks: checksSchema.optional(),
  requireChanges: z.boolean().optional(),
  verifyConcurrency: z.int().min(1).max(4).optional(),
  // Its own schema is checked once it is on, and would triple the size of two tools' definitions.
  visual: z.looseObject({ enabled: z.boolean().optional() }).optional().describe('As in acceptance.json.'),
});

export const acceptanceFileSchema = acceptanceSchema.extend({
  $schema: z.string().optional(),
  version: z.literal(1, 'this release reads version 1. Update qualien-mcp.').optional(),
});

export type CheckFields = z.output<typeof checkSchema>;
export type AcceptanceFields = z.output<typeof acceptanceSchema>;
