import * as z from 'zod';
import type { OpenSurfaces } from '../src/cases/surface.ts';
import { UserError } from '../src/core/errors.ts';
import { defineTool, type Tool } from '../src/core/tool.ts';

export const replayCase = (openSurfaces: OpenSurfaces): Tool =>
  defineTool({
    name: 'replay_case',
    description:
      'Runs a case: browser, HTTP and TV steps and calls to any tool, with expectations. All of it is checked before step 1. ' +
      "Returns ok, verdict (passed; failed: the app's fault; error: the rig's or the case's) and each step's verdict, " +
      'time and evidence.',
    input: z.strictObject({
      path: z.string().min(1).optional().describe('A *.case.yaml, *.case.json or Markdown file.'),
      case: z
        .record(z.string(), z.unknown())
        .optional()
        .describe(
          'Or the case itself: {steps, finally}. A step is {open:url} {click:T} {fill:T,value} {expect:{target:T,text}} ' +
            '{http:{method,url,json},match}, where T is {role,name}, {label}, {text}, {testId} or {css}; one of tv__sequence; ' +
            'or {call, arguments, match (a subset of the answer), contains, timeoutMs (polls a read), expectError, save}. ' +
            '"${name.path}" reads a saved answer.',
        ),
      device: z.string().min(1).optional().describe("In place of the case's own."),
    }),
    effect: 'execute',
    isLong: true,
    paths: { path: 'read' },
    async run(args, context) {
      if ((args.path === undefined) === (args.case === undefined)) throw new UserError('Give either "path" or "case".');
      return (await import('../src/cases/replay.ts')).replayGiven(args, context, openSurfaces);
    },
  });
