// All that is known about an app's markup.
import { join } from 'node:path';
import * as z from 'zod';
import { UserError } from '../../../core/errors.ts';
import { statOf } from '../../../core/files.ts';
import { resolveWritten } from '../../../core/paths.ts';
import { didYouMean, quote } from '../../../core/text.ts';
import { check, showProblems } from '../../../core/validation.ts';
import type { Markup, Target } from '../page/api.ts';
import { annotated } from './annotated.ts';
import type { Device } from './device.ts';
import { currentDocument } from './devices.ts';

const word = z.string().min(1, 'must not be empty.');
const selectors = z.union([z.array(word), word.transform((one) => [one])], 'expected a list of CSS selectors.');
const count = z.int().min(1);

function isPattern(text: string): boolean {
  try {
    return Boolean(new RegExp(text));
  } catch {
    return false;
  }
}

const element = annotated({ selector: word.optional(), text: word.optional(), testid: word.optional() }).refine(
  ({ selector, text, testid }) => (selector ?? text ?? testid) !== undefined,
  'needs "selector", "text" or "testid".',
);

export const appProfileSchema = annotated({
  id: z.string().optional(),
  name: z.string().optional(),
  focus: selectors.nullish().describe('Selectors of the focus mark. The innermost marked element has the focus.'),
  focusExpression: word.nullish().describe('For canvas apps: ES5 that gives a string or {text, path}.'),
  scene: annotated({
    container: word.optional(),
    strip: z.string().refine(isPattern, 'is not a regular expression.').optional(),
  }).nullish(),
  popup: selectors.nullish(),
  menu: annotated({
    openKey: word.default('LEFT'),
    exitKey: word.optional(),
    root: word.optional(),
    item: word,
    title: word.optional(),
  }).nullish(),
  tile: word.nullish(),
  snapshot: annotated({
    row: word.optional(),
    item: word.optional(),
    label: word.optional(),
    maxRows: count.optional(),
    maxItemsPerRow: count.optional(),
  }).nullish(),
  bootReady: annotated({
    selector: word.optional(),
    scene: word.optional(),
    timeoutMs: count.max(600_000).default(40_000),
  })
    .refine(({ selector, scene }) => (selector ?? scene) !== undefined, 'needs "selector" or "scene".')
    .nullish(),
  elements: z
    .record(z.string(), z.union([word, element], 'expected a selector, or {selector, text, testid}.'))
    .nullish(),
  scenes: z.record(z.string(), word).nullish(),
  record: annotated({
    watch: z.array(annotated({ urlPattern: word, method: word.optional(), name: z.string().optional() })).optional(),
  }).nullish(),
  checks: z.unknown().optional().describe('Accepted and ignored.'),
});

export type AppProfile = z.output<typeof appProfileSchema>;

export function readAppProfile({ id, app, folder, configFolder = folder }: Device): AppProfile {
  if (typeof app === 'string') {
    const byId = (base: string): string => join(base, 'apps', `${app}.json`);
    const named = [folder, configFolder].map(byId).find(statOf) ?? byId(folder);
    const path = /[\\/]|\.jsonc?$/i.test(app) ? resolveWritten(folder, app) : named;
    return currentDocument(path).read(appProfileSchema);
  }
  const result = check(appProfileSchema, app ?? {});
  if (result.ok) return result.value;
  throw new UserError(showProblems(result.problems, () => `"app" of device ${quote(id)}: `));
}

const USUAL_SCENES = '._scene, [data-scene], .scene';
const USUAL_POPUPS = [
  '[role=dialog]',
  '[role=alertdialog]',
  'dialog[open]',
  '[class*=popup]',
  '[class*=modal]',
  '.dialog',
  '.overlay',
];

export function markupOf(profile: AppProfile): Markup {
  return {
    focus: profile.focus ?? [],
    scene: profile.scene?.container ?? USUAL_SCENES,
    strip: profile.scene?.strip,
    popup: profile.popup?.length ? profile.popup : USUAL_POPUPS,
    tile: profile.tile ?? undefined,
    menu: profile.menu ?? undefined,
    rows: profile.snapshot ?? undefined,
  };
}

function lookUp<Value>(kind: string, registry: Record<string, Value>, name: string): Value {
  if (Object.hasOwn(registry, name)) return registry[name] as Value;
  const known = Object.keys(registry);
  const list = known.length > 0 ? `Known: ${known.join(', ')}.` : `Add "${kind}s" to the device's app profile.`;
  throw new UserError(`Unknown ${kind} ${quote(name)}.${didYouMean(name, known)} ${list}`);
}

export function namedElement(profile: AppProfile, name: string): Pick<Target, 'selector' | 'text' | 'testid'> {
  const found = lookUp('element', profile.elements ?? {}, name);
  return typeof found === 'string'
    ? { selector: found }
    : { selector: found.selector, text: found.text, testid: found.testid };
}

export function namedScene(profile: AppProfile, name: string): string {
  return lookUp('scene', profile.scenes ?? {}, name);
}
