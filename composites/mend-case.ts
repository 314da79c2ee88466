// qe__prove_case and qe__repair_case.
import * as z from 'zod';
import type { OpenSurfaces } from '../src/cases/surface.ts';
import { defineTool, type Tool } from '../src/core/tool.ts';

const path = z.string().min(1).describe("The case's file.");
const device = z.string().min(1).optional();
const pathsOf = ({ write }: { write?: boolean | undefined }): { path: 'write' | 'read' } => ({
  path: write ? 'write' : 'read',
});

export const proveCase = (openSurfaces: OpenSurfaces): Tool =>
  defineTool({
    name: 'prove_case',
    description:
      'Shows that a passing case can fail. Replays it once for each fault between page and server (a swallowed write, ' +
      'a 500, a value changed or missing), so it saves its data many times: tell the user first. Returns each fault as ' +
      'caught or missed, and for a miss the check to add.',
    input: z.strictObject({
      path,
      write: z.boolean().optional().describe('Adds those checks to the file.'),
      budgetSeconds: z.int().min(1).max(86_400).default(600),
      device,
    }),
    effect: 'execute',
    isLong: true,
    paths: { path: 'read' },
    pathsOf,
    run: async (args, context) => (await import('../src/cases/replay.ts')).proveGiven(args, context, openSurfaces),
  });

export const repairCase = (openSurfaces: OpenSurfaces): Tool =>
  defineTool({
    name: 'repair_case',
    description:
      'For a case whose target is gone: finds its successor, replays to the end and returns a diff. It changes ' +
      'locators only, never an expected value. ok: the case then passes.',
    input: z.strictObject({ path, write: z.boolean().optional().describe('Applies the diff, if it passes.'), device }),
    effect: 'execute',
    isLong: true,
    paths: { path: 'read' },
    pathsOf,
    run: async (args, context) => (await import('../src/cases/replay.ts')).repairGiven(args, context, openSurfaces),
  });
