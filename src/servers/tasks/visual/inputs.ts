// The arguments of the baseline tools.
import { isAbsolute } from 'node:path';
import * as z from 'zod';
import { LIMITS } from '../../../core/limits.ts';
import { word } from '../options.ts';

const ids = z.array(word).min(1).max(LIMITS.visualRules.max).optional();

export const prepareInput = z.strictObject({
  projectPath: z.string().refine(isAbsolute, 'must be an absolute path.').describe("The project's absolute path."),
  caseIds: ids.describe('Ids of pages. Default: all.'),
  viewportIds: ids.describe('Default: all.'),
  imports: z
    .array(z.strictObject({ caseId: word, viewportId: word.optional(), file: word }))
    .max(LIMITS.visualRules.max)
    .optional()
    .describe('Pictures in the project, such as designs, to use in place of captures.'),
});

export const approveInput = z.strictObject({
  candidateId: word,
  expectedDigest: word.describe('The digest that came with the previews.'),
  approvalNote: z.string().trim().min(1, 'must not be empty.').max(2000).describe("The user's reason."),
  taskId: word.optional().describe('An ended task that is to be held to the rules as they are now.'),
});

export type PrepareInput = z.output<typeof prepareInput>;
export type ApproveInput = z.output<typeof approveInput>;
