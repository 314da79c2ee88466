import { dirname, join, relative, resolve, sep } from 'node:path';
import { messageOf, UserError } from '../../core/errors.ts';
import { statOf } from '../../core/files.ts';
import { asObject, isObject, type JsonObject, mapValues } from '../../core/objects.ts';
import { writeProjectFile } from '../../core/output-files.ts';
import { CASE_VERSION, type Case } from '../format.ts';
import { mapTexts } from '../references.ts';
import { inlineCase, isMarkdown, isYaml, refusal } from '../source.ts';
import { readStep, type StepTable } from '../step.ts';
import { ARGUMENTS } from '../step-kind.ts';
import { caseJson, caseMarkdown, caseYaml } from '../writing.ts';
import type { Compiled } from './surface-recorder.ts';

const LONGEST_FILE_NAME = 60;

interface Label {
  title?: string | undefined;
  note?: string | undefined;
}

export interface WriteRequest extends Label {
  path?: string | undefined;
  overwrite?: boolean | undefined;
  steps?: unknown[] | undefined;
}

export function recordedFolder(project: string, chosen: string | undefined): string {
  return resolve(project, chosen || join('cases', 'recorded'));
}

function fileNameOf(title: string): string {
  const words = [...title.toLowerCase().replace(/[^\p{L}\p{N}]+/gu, '-')].slice(0, LONGEST_FILE_NAME).join('');
  return `${words.replace(/^-|-$/g, '') || 'case'}.md`;
}

export class Draft {
  private readonly case: Case;
  private readonly warnings: string[];
  private readonly usualPath: string;

  constructor(
    { steps, warnings, checklist, head: { ifFailed, finally: last, ...head } = {} }: Compiled,
    { title, note }: Label,
    device: string | undefined,
    folder: string,
    private readonly surfaces: readonly StepTable[] = [],
  ) {
    const name = title?.trim() || `Recorded ${new Date().toISOString().slice(0, 19).replace('T', ' ')}`;
    this.case = {
      version: CASE_VERSION,
      name,
      description: note?.trim() || undefined,
      device,
      ...head,
      steps,
      ifFailed,
      finally: last,
      checklist,
    };
    this.warnings = [...new Set(warnings)];
    this.usualPath = join(folder, fileNameOf(name));
  }

  preview(): object {
    const { warnings, usualPath } = this;
    const shown = this.placedAt(usualPath, this.case);
    const { baseUrl, vars, allow, steps, ifFailed, finally: last, checklist } = shown;
    const markdown = caseMarkdown(shown, warnings);
    return {
      ok: true,
      ...{ baseUrl, vars, allow, steps, ifFailed, finally: last },
      checklist,
      warnings,
      markdown,
      wouldWriteTo: usualPath,
      exists: statOf(usualPath) !== undefined,
    };
  }

  write(
    { path = this.usualPath, overwrite, steps, title, note }: WriteRequest,
    surfaces: readonly StepTable[],
  ): object {
    if (!isMarkdown(path) && !isYaml(path) && !/\.jsonc?$/i.test(path))
      throw new UserError(`${path} must end in .md, .case.yaml or .case.json.`);
    const testCase = {
      ...this.placedAt(path, steps ? this.edited(steps, surfaces) : this.case),
      name: title?.trim() || this.case.name,
      description: note?.trim() || this.case.description,
    };
    const content = isMarkdown(path)
      ? caseMarkdown(testCase, this.warnings)
      : (isYaml(path) ? caseYaml : caseJson)(this.withWarnings(testCase));
    if (statOf(path) && !overwrite) {
      return {
        written: false,
        conflict: path,
        message: 'That file exists. Give another path, or overwrite: true. The draft is kept.',
      };
    }
    try {
      writeProjectFile(path, content);
    } catch (error) {
      throw new UserError(`${messageOf(error)} The draft is kept.`);
    }
    return { written: true, path, steps: testCase.steps.length };
  }

  /** The files that steps name count from the case's own file. Edited steps have them as the preview did. */
  private placedAt(path: string, testCase: Case): Case {
    const rebased = (file: string): string =>
      file.includes('${') ? file : relative(dirname(path), resolve(dirname(this.usualPath), file)).replaceAll(sep, '/');
    const withFiles = (value: unknown, files: readonly string[]): JsonObject =>
      mapValues(asObject(value), (inner, name) => (files.includes(name) ? mapTexts(inner, rebased) : inner));
    const place = (step: unknown): unknown => {
      for (const [action, { files, value }] of this.surfaces.flatMap(({ steps }) => [...steps]))
        if (files && isObject(step) && action in step)
          return value === ARGUMENTS ? { ...step, [action]: withFiles(step[action], files) } : withFiles(step, files);
      return step;
    };
    return { ...testCase, steps: testCase.steps.map(place) };
  }

  /** Warnings are a field and not comments, so that any reader takes the file. */
  private withWarnings(testCase: Case): Case {
    const description = [testCase.description, ...this.warnings].filter(Boolean).join(' ');
    return { ...testCase, description: description || undefined };
  }

  private edited(steps: unknown[], surfaces: readonly StepTable[]): Case {
    const checklist = this.case.checklist?.map((item) => `${item} (from the original recording)`);
    const source = inlineCase({ ...this.case, steps, checklist }, '');
    const problems = steps.flatMap((step, index) => {
      const read = readStep(step, surfaces);
      if (read.ok || typeof asObject(step).todo === 'string') return [];
      return read.problems.map(({ path, message }) => ({ source, path: ['steps', index, ...path], message }));
    });
    if (problems.length > 0) throw refusal(problems);
    return source.case;
  }
}
