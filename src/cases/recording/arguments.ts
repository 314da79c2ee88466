// What tv__record and qe__record_case both take. Loaded for the tool list, so it stays light.
import * as z from 'zod';

export const RECORDER_ARGUMENTS = {
  // No default: a call that forgot it would start again, and lose the draft.
  action: z.enum(['start', 'status', 'stop', 'write']),
  title: z.string().max(200).optional().describe("stop: the case's name."),
  path: z.string().min(1).optional().describe('write: a .md, .case.yaml or .case.json file. Default: wouldWriteTo.'),
  overwrite: z.boolean().optional(),
  steps: z
    .array(z.unknown())
    .min(1, 'must not be empty. Leave it out to keep the recorded steps.')
    .optional()
    .describe('write: edited steps, in place of the recorded ones.'),
};

export const assertLevel = z.enum(['minimal', 'normal', 'rich']).optional();
