// The shape of a case. What a TV step's arguments may be is up to its tool; see tv-steps.ts.
import * as z from 'zod';
import { LIMITS } from '../core/limits.ts';

export const CASE_VERSION = 1;
const LONGEST_STEP_MS = 3_600_000;

const words = z.string().trim().min(1, 'must not be empty.');
const milliseconds = z
  .int()
  .min(0, 'must not be negative.')
  .max(LONGEST_STEP_MS, `must be at most ${LONGEST_STEP_MS} (an hour).`);

const stepName = words.optional().describe('What reports call this step.');

/** What any step that calls a tool may have beside its action. */
export const EXPECTATIONS = {
  name: stepName,
  save: z
    .string()
    .regex(/^(?!env$)[A-Za-z_][\w-]*$/, 'must be a name of letters, digits, _ and -, and not "env".')
    .optional()
    .describe('Keeps the answer for later steps, as ${name.path}.'),
  match: z.unknown().optional().describe('Everything here must be in the answer, and agree. Lists match whole.'),
  contains: words.optional().describe("Text that the answer must hold, for tools that don't answer JSON."),
};

export const callStep = z.strictObject({
  call: words.describe('A tool, by its listed name.'),
  arguments: z.record(z.string(), z.unknown()).optional(),
  ...EXPECTATIONS,
  timeoutMs: milliseconds.optional().describe('Calls a read-only tool again until the step passes, for this long.'),
  expectError: z
    .union([z.boolean(), words], 'expected true, or text that the error must hold.')
    .optional()
    .describe('The call must fail. As text: with an error that holds this text.'),
});

export const sleepStep = z.strictObject({ sleep: milliseconds.describe('Milliseconds.'), name: stepName });

export const todoStep = z.strictObject({
  todo: words.describe('A step that is still to be written. The case is refused until it is.'),
});

export type Expectations = Omit<z.output<typeof callStep>, 'call' | 'arguments'>;

export function caseSchemaWith<Step extends z.ZodType>(step: Step) {
  const { name, max } = LIMITS.caseSteps;
  const steps = z.array(step).max(max, `is past the limit on ${name} (${max}). Split the case.`);
  return z.strictObject({
    $schema: z.string().optional().describe('Where an editor finds this schema.'),
    version: z.literal(CASE_VERSION, 'this release reads version 1. Update qualien-mcp.').optional(),
    name: words.optional().describe("Default: the Markdown file's heading, else the file's name."),
    description: z.string().optional(),
    device: words.optional().describe('A device, or "lab/living-room" for one of the gateway mounted as "lab".'),
    tags: z.array(words).optional().describe('For `run --tag`.'),
    stopOnFail: z.boolean().optional().describe('When false, the steps after a failed one still run.'),
    report: z.enum(['compact', 'full']).optional().describe('Ignored. Every step keeps its result.'),
    steps: steps.min(1, 'a case needs at least one step.'),
    finally: steps.optional().describe('These run at the end, also after a failure or Ctrl-C.'),
    checklist: z.array(words).optional().describe('What only a person can judge. Reports show it as unchecked.'),
  });
}

/** Steps are looked at one by one afterwards, which gives better messages than a union does. */
export const caseOutline = caseSchemaWith(z.unknown());

export type Case = z.output<typeof caseOutline>;
