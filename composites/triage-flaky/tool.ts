import * as z from 'zod';
import type { Composite } from '../../src/core/in-process-server.ts';
import { defineTool } from '../../src/core/tool.ts';

const path = z.string().min(1);

const input = z.strictObject({
  reports: z
    .union([z.array(path).min(1), path], 'expected a list of files, folders or globs.')
    .optional()
    .describe('JUnit XML, Playwright JSON, CTRF or our results.json. Each file, folder or match of a glob is one run.'),
  case: z
    .union([path, z.record(z.string(), z.unknown())], "expected a case file's path, or a case.")
    .optional()
    .describe('Or one of our cases, by path or inline, to run `repeat` times.'),
  repeat: z.int().min(1).max(1000).optional().describe('Default: 10.'),
  device: path.optional().describe('For `case`.'),
  limit: z.int().min(1).max(1000).default(50).describe('The most tests to list.'),
  failOn: z
    .array(z.enum(['flaky', 'broken']))
    .optional()
    .describe('For CI: a test of these classes, or an unreadable report, makes the call an error.'),
});

export type TriageArguments = z.output<typeof input>;

export const triageFlaky: Composite = {
  tool: defineTool({
    name: 'triage_flaky',
    description:
      'Sorts the tests that fail in several runs into flaky, broken and fixed, worst first, each with its failure ' +
      'rate, time lost, messages, the tests that fail with it and a likely cause. Give as many runs as you have.',
    input,
    effect: 'execute',
    effectOf: (args) => (args.case === undefined ? 'read' : 'execute'),
    paths: { reports: 'read', case: 'read' },
    run: async (args, context) => (await import('./triage.ts')).triage(args, context),
  }),
};
