import { defineTool, type Tool } from '../../src/core/tool.ts';
import { input } from './input.ts';

export const triageFlaky: Tool = defineTool({
  name: 'triage_flaky',
  description:
    'Sorts the tests that fail in several runs into flaky, broken and fixed, worst first, each with its failure ' +
    'rate, time lost, messages, the tests that fail with it and a likely cause. Give as many runs as you have.',
  input,
  effect: 'execute',
  isLong: true,
  effectOf: (args) => (args.case === undefined ? 'read' : 'execute'),
  paths: { reports: 'read', case: 'read' },
  run: async (args, context) => (await import('./triage.ts')).triage(args, context),
});
