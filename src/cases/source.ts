// A case from a file or from a tool's arguments, with a way to point at a place in it.
import { basename, dirname } from 'node:path';
import type * as z from 'zod';
import { UserError } from '../core/errors.ts';
import { JsonDocument } from '../core/json-document.ts';
import { LIMITS } from '../core/limits.ts';
import { readTextFile } from '../core/text-file.ts';
import { check, MOST_SHOWN, type Problem, showProblems, type ValuePath } from '../core/validation.ts';
import { YamlDocument } from '../core/yaml-document.ts';
import type { CaseLabel } from '../store/run-result.ts';
import { type Case, OUTLINES } from './format.ts';
import { findCaseFence } from './markdown.ts';

/** A case, a flow or a login, as something to point into. */
export interface Source {
  /** As messages and reports name it. */
  readonly file: string | undefined;
  /** What the files that it names count from. Undefined for the project. */
  readonly folder: string | undefined;
  /** `file:line:column`. */
  place(path: ValuePath): string | undefined;
}

export interface CaseSource extends Source {
  readonly case: Case;
  readonly name: string;
  /** Those that the case is written for. Empty: the default device. */
  readonly devices: readonly string[];
  readonly preconditions: string | undefined;
}

export type PlacedProblem = Problem & { source: Pick<Source, 'place'> };

export function labelOf({ name, file, preconditions, case: { tags, id, links, checklist } }: CaseSource): CaseLabel {
  return { name, file, tags, id, links, preconditions, checklist };
}

export const isMarkdown = (path: string): boolean => /\.(md|markdown)$/i.test(path);
export const isYaml = (path: string): boolean => /\.ya?ml$/i.test(path);

export function nameFromFile(file: string): string {
  return basename(file).replace(/(\.case)?\.\w+$/i, '');
}

/** People count steps from 1, and a path counts from 0, so a step is named by its number alone. */
export function refusal(problems: readonly PlacedProblem[]): UserError {
  const placed = problems.map(({ source, path, message }, at): Problem => {
    // Finding a place reads the file from its start.
    if (at >= MOST_SHOWN) return { path, message };
    const [section, index, ...inside] = path;
    const isStep = typeof index === 'number' && /^(steps|ifFailed|finally)$/.test(String(section));
    const step = isStep ? `${section === 'steps' ? '' : `${String(section)} `}step ${index + 1}` : '';
    const parts = [source.place(path), step, showProblems([{ path: isStep ? inside : path, message }])];
    return { path: [], message: parts.filter(Boolean).join(': ') };
  });
  return new UserError(showProblems(placed));
}

export function outlineOf<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  source: Pick<Source, 'place'>,
): z.output<Schema> {
  const checked = check(schema, value);
  if (!checked.ok) throw refusal(checked.problems.map((problem) => ({ ...problem, source })));
  return checked.value;
}

export interface CaseDocument {
  value: unknown;
  place(path: ValuePath): string;
  /** Where the value at `path` is written, with the comments inside it. */
  rangeOf(path: ValuePath): { start: number; end: number; comments: string[] } | undefined;
}

export const hasFence = (text: string, file: string): boolean =>
  isMarkdown(file) || (!isYaml(file) && /^\s*```/.test(text));

/** YAML or JSON, by the file's name. */
export function documentOf(text: string, file: string): CaseDocument {
  const document = isYaml(file) ? new YamlDocument(text, file) : new JsonDocument(text, file);
  if (document.value === undefined)
    throw new UserError(`${document.place([])}: the file is empty. A case needs "steps".`);
  return { value: document.value, place: (path) => document.place(path), rangeOf: (path) => document.rangeOf(path) };
}

export function inlineCase(value: unknown, name: string): CaseSource {
  const source = { file: undefined, folder: undefined, place: (): undefined => undefined };
  const read = outlineOf(OUTLINES.case, value, source);
  const devices = read.device ? [read.device] : [];
  return { ...source, case: read, name: read.name ?? name, devices, preconditions: undefined };
}

/** `file` is how messages and reports name it. */
export function parseCase(text: string, file: string, folder?: string): CaseSource {
  const fence = hasFence(text, file) ? findCaseFence(text) : undefined;
  if (isMarkdown(file) && !fence) {
    throw new UserError(`${file}: no case was found. Put it in a \`\`\`json fence that has "steps".`);
  }
  const { value, place } = documentOf(fence?.json ?? text, file);
  const read = outlineOf(OUTLINES.case, value, { place });
  const listed = fence?.devices ?? [];
  return {
    case: fence?.checklist?.length ? { ...read, checklist: fence.checklist } : read,
    name: read.name ?? fence?.title ?? nameFromFile(file),
    file,
    folder,
    devices: read.device && !listed.includes(read.device) ? [read.device] : listed,
    preconditions: fence?.preconditions,
    place,
  };
}

export function readCase(path: string, file = path): CaseSource {
  return parseCase(readTextFile(path, LIMITS.caseFile), file, dirname(path));
}
