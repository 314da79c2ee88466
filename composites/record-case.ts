import * as z from 'zod';
import { assertLevel, RECORDER_ARGUMENTS } from '../src/cases/recording/arguments.ts';
import type { OpenSurfaces } from '../src/cases/surface.ts';
import { defineTool, type Tool } from '../src/core/tool.ts';

export const recordCase = (openSurfaces: OpenSurfaces): Tool =>
  defineTool({
    name: 'record_case',
    description:
      'Records your calls on any server as a case that replays with no model. start, do the test, then stop: that ' +
      'returns the case and writes nothing. Show it to the user, then write. It checks what each action brought about, ' +
      'and what you read from the API or database. Secrets become ${env.NAME}.',
    input: z.strictObject({
      ...RECORDER_ARGUMENTS,
      assert: assertLevel.describe('start: rich keeps every read with its whole answer; minimal writes no checks.'),
      device: z.string().min(1).optional().describe("start: also record this TV's physical remote."),
      relaunch: z.boolean().optional().describe('start: false records from where the TV app is.'),
    }),
    effect: 'write',
    paths: { path: 'write' },
    run: async (args, context) =>
      (await import('../src/cases/recording/session-recording.ts')).recordSession(args, context, openSurfaces),
  });
