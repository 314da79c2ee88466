// The `visual` block of the acceptance config. What it gives has every default filled in, and can be read again.
import * as z from 'zod';
import { LIMITS, MB } from '../../../../core/limits.ts';
import { COLOUR_THRESHOLD } from '../../../../visual/masks.ts';
import { milliseconds, pastLimit, word } from '../../options.ts';
import * as field from './fields.ts';

function accepts(use: (text: string) => unknown): (text: string) => boolean {
  return (text) => {
    try {
      return Boolean(use(text));
    } catch {
      return false;
    }
  };
}

const capture = z.enum(['viewport', 'fullPage', 'element']);
const colorScheme = z.enum(['light', 'dark', 'no-preference']);
const locale = word.refine(
  accepts((tag) => new Intl.Locale(tag)),
  'must be like "en-US".',
);
const timezone = word.refine(
  accepts((timeZone) => new Intl.DateTimeFormat('en', { timeZone })),
  'must be like "Europe/Berlin".',
);
const optional = z.boolean().default(false).describe('Its failure is only a warning.');
const files = z.array(field.projectPath).min(1, 'must name a file or a glob.');
const TOO_MANY = pastLimit(LIMITS.visualRules, 'Leave some out.');
const listOf = <Item extends z.ZodType>(item: Item) => z.array(item).max(LIMITS.visualRules.max, TOO_MANY).default([]);

const judgeFields = {
  command: field.command.optional(),
  argsTemplate: z.array(z.string()).optional().describe('May hold `<image:path>` and `<expect:file>`.'),
  args: z.array(z.string()).optional().describe('The same as `argsTemplate`.'),
  ...field.programFields,
  samples: z.int().min(1).max(9).optional().describe('Default: 3.'),
  blocking: z.boolean().optional().describe('Whether a "no" fails the verification. Default: false.'),
  allowRemote: z.boolean().optional().describe('Allows `<image:base64:file>`.'),
};
const expectation = z.strictObject({ expect: word.max(4000), ...judgeFields });

const page = z.strictObject({
  id: field.id,
  source: field.source,
  route: word.refine((route) => !/^(\w+:|\/\/)|\\|\p{Cc}|^ /u.test(route), 'must be a path, such as /cart.').optional(),
  steps: listOf(field.step),
  readySelector: word.optional(),
  selector: word.optional().describe('The element to capture.'),
  maskSelectors: z.array(word).default([]),
  storageState: field.projectPath.optional(),
  viewports: z
    .array(z.union([word, field.viewport], "expected a viewport's id, or its width and height."))
    .min(1)
    .optional(),
  optional,
  capture: capture.optional(),
  locale: locale.optional(),
  timezone: timezone.optional(),
  colorScheme: colorScheme.optional(),
  pixelThreshold: field.ratio.optional(),
  maxDiffRatio: field.ratio.optional(),
  baseline: field.projectPath.regex(/\.png$/i, 'must be a .png file.').optional(),
  pixel: z.boolean().default(true).describe('With false, only `content` judges the page.'),
  content: expectation.optional(),
});

const image = z.strictObject({
  id: field.id,
  files,
  optional,
  formats: z.array(z.enum(['png', 'jpeg', 'webp'])).optional(),
  width: field.range.optional(),
  height: field.range.optional(),
  aspectRatio: field.aspectRatio.optional(),
  dpi: field.range.optional(),
  fileSizeBytes: field.range.optional(),
  transparency: z.enum(['transparent', 'opaque', 'any']).optional(),
});

const limits = z.strictObject({
  concurrency: z.int().min(1).max(4).default(2),
  serviceTimeoutMs: milliseconds.default(60_000),
  navigationTimeoutMs: milliseconds.default(30_000),
  stepTimeoutMs: milliseconds.default(10_000),
  settleTimeoutMs: milliseconds.default(10_000),
  itemTimeoutMs: milliseconds.default(60_000),
  roundTimeoutMs: milliseconds.default(1_800_000),
  stabilitySamples: z.int().min(2).max(10).default(2),
  inputBytes: z
    .int()
    .min(1)
    .max(LIMITS.imageFile.max, pastLimit(LIMITS.imageFile, 'Give less.'))
    .default(20 * MB),
  decodedPixels: z
    .int()
    .min(1)
    .max(LIMITS.imagePixels.max, pastLimit(LIMITS.imagePixels, 'Give less.'))
    .default(32_000_000),
  artifactBytes: z
    .int()
    .min(1)
    .default(500 * MB),
});

export const ruleFields = z.strictObject({
  enabled: z.boolean().default(true),
  baselineRoot: field.projectPath
    .refine((path) => path !== '.', 'must be a folder of its own.')
    .default('tests/visual/baselines'),
  browser: field.browser.prefault({}),
  allowedOrigins: listOf(field.origin),
  viewports: z
    .array(field.viewport)
    .min(1)
    .max(LIMITS.visualRules.max, TOO_MANY)
    .prefault([
      { id: 'desktop', width: 1280, height: 720 },
      { id: 'mobile', width: 390, height: 844 },
    ]),
  defaults: z
    .strictObject({
      capture: capture.default('viewport'),
      selector: word.optional(),
      locale: locale.default('en-US'),
      timezone: timezone.default('UTC'),
      colorScheme: colorScheme.default('light'),
      pixelThreshold: field.ratio.default(COLOUR_THRESHOLD),
      // One changed digit in a price is under 0.01% of a page, so by default no pixel may differ.
      maxDiffRatio: field.ratio.default(0),
    })
    .prefault({}),
  limits: limits.prefault({}),
  pages: listOf(page),
  images: listOf(image),
  contents: listOf(expectation.extend({ id: field.id, files })),
  content: z
    .strictObject({
      enabled: z.boolean().optional().describe('Default: on once there is a command.'),
      ...judgeFields,
      timeoutMs: milliseconds.default(90_000),
      minConfidence: field.ratio.optional(),
      cache: z.boolean().optional().describe('Accepted from tianshu-mcp, and not used.'),
    })
    .prefault({}),
});

export type Rules = z.output<typeof ruleFields>;
export type Limits = Rules['limits'];
export type PageRule = z.output<typeof page>;
export type ImageRule = z.output<typeof image>;
export type Expectation = z.output<typeof expectation>;
