// The shape of a case, a flow and a login. What a short step's arguments may be is up to its tool; see step-kind.ts.
import * as z from 'zod';
import { allowance } from '../core/case-settings.ts';
import { asText } from '../core/fields.ts';
import { ExactNumber } from '../core/json.ts';
import { LIMITS } from '../core/limits.ts';

export const CASE_VERSION = 1;
const LONGEST_STEP_MS = 3_600_000;

const words = z.string().trim().min(1, 'must not be empty.');
const milliseconds = z
  .int()
  .min(0, 'must not be negative.')
  .max(LONGEST_STEP_MS, `must be at most ${LONGEST_STEP_MS} (an hour).`);

const stepName = words.optional().describe('What reports call this step.');
const values = z.record(z.string().regex(/^[^.[\]{}]+$/, 'must be a name with no dot or bracket.'), z.unknown());

const link = z.strictObject({
  url: z.url({ protocol: /^https?$/, error: 'expected an http:// or https:// address.' }),
  name: asText(words).optional(),
  type: words.optional().describe('For Allure, such as `issue` or `tms`.'),
});

export const patience = milliseconds
  .optional()
  .describe('Calls a read-only tool again until the step passes, for this long.');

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

export const PICTURE_FIELDS = {
  picture: words.max(100).describe("The baseline's name."),
  maxDiffRatio: z
    .preprocess(
      (given) => (given instanceof ExactNumber ? Number(given.text) : given),
      z.number().min(0).lt(1, 'must be below 1; 0.01 is one percent.'),
    )
    .optional()
    .describe('The share of pixels that may differ. Default: 0.'),
  timeoutMs: patience,
};

export const callStep = z.strictObject({
  call: words.describe('A tool, by its listed name.'),
  arguments: z.record(z.string(), z.unknown()).optional(),
  ...EXPECTATIONS,
  timeoutMs: patience,
  expectError: z
    .union([z.boolean(), words], 'expected true, or text that the error must hold.')
    .optional()
    .describe('The call must fail. As text: with an error that holds this text.'),
});

export const sleepStep = z.strictObject({ sleep: milliseconds.describe('Milliseconds.'), name: stepName });

export const flowStep = z.strictObject({
  flow: words.describe('Runs the steps of `<name>.flow.yaml`, from this folder or one above it.'),
  with: values.optional().describe("Values for the flow's `params`."),
  name: stepName,
});

export const todoStep = z.strictObject({
  todo: words.describe('A step that is still to be written. The case is refused until it is.'),
});

export type Expectations = Omit<z.output<typeof callStep>, 'call' | 'arguments'>;

/** The three kinds of file, for steps of this schema. */
export function fileSchemasWith<Step extends z.ZodType>(step: Step) {
  const { name, max } = LIMITS.caseSteps;
  const steps = z.array(step).max(max, `is past the limit on ${name} (${max}). Split the case.`);
  const head = {
    $schema: z.string().optional().describe('Where an editor finds this schema.'),
    version: z.literal(CASE_VERSION, 'this release reads version 1. Update qualien-mcp.').optional(),
    name: words.optional().describe("Default: the Markdown file's heading, else the file's name."),
    description: z.string().optional(),
    steps: steps.min(1, 'a case needs at least one step.'),
  };
  const vars = values.optional().describe('Values for ${vars.name}. Each may refer to those before it.');
  const allow = z.array(allowance).optional().describe('Page errors and error statuses that do not fail it.');
  return {
    case: z.strictObject({
      ...head,
      device: words.optional().describe('A device, or "lab/living-room" for one of the gateway mounted as "lab".'),
      baseUrl: z
        .url({ protocol: /^https?$/, error: 'expected an http:// or https:// address.' })
        .optional()
        .describe("The app's address, where neither the config nor `--base-url` gives one."),
      tags: z.array(words).optional().describe('For `run --tag`.'),
      id: asText(words).optional().describe('Its id in Allure TestOps.'),
      links: z
        .array(z.preprocess((given) => (typeof given === 'string' ? { url: given } : given), link))
        .optional()
        .describe('Issues and requirements, for reports: an address, or { url, name, type }.'),
      login: words.optional().describe('Starts where `<name>.login.yaml` ended, which runs once for all cases.'),
      vars,
      rows: z
        .union([words, z.array(values)], 'expected a list of objects, or the name of a CSV, JSON or YAML file.')
        .optional()
        .describe('Runs the case once for each row, as ${row.column}.'),
      allow,
      stopOnFail: z.boolean().optional().describe('When false, the steps after a failed one still run.'),
      report: z.enum(['compact', 'full']).optional().describe("Of tv-debug-mcp's files. It has no effect."),
      ifFailed: steps
        .optional()
        .describe(
          'Clean-up for a run in which a step has failed. It comes before `finally`, and ends at its first failure.',
        ),
      finally: steps.optional().describe('These run at the end, also after a failure or Ctrl-C.'),
      checklist: z.array(words).optional().describe('What only a person can judge. Reports show it as unchecked.'),
    }),
    flow: z.strictObject({
      ...head,
      params: values.optional().describe('The default of each ${params.name}. With null, `with` must give it.'),
    }),
    login: z.strictObject({
      ...head,
      steps: steps.default([]),
      vars,
      allow,
      headers: z
        .record(z.string(), z.string())
        .optional()
        .describe('Sent to the base URL by the `http` steps of its cases.'),
    }),
  };
}

/** Steps are looked at one by one afterwards, which gives better messages than a union does. */
export const OUTLINES = fileSchemasWith(z.unknown());

export type Case = z.output<typeof OUTLINES.case>;
