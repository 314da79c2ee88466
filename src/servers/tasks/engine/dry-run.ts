// A dry run passes if it changed nothing, and its plan names no file that is not there.
import { join, posix, resolve } from 'node:path';
import { statOf } from '../../../core/files.ts';
import { isInside } from '../../../core/paths.ts';
import type { Problem } from '../verify/judge/evidence.ts';
import { bareReport, type Report } from '../verify/report.ts';
import type { Verifier } from '../verify/verifier.ts';

const PATH =
  /(?<![\w@./\\:-])[\w@./-]{1,300}\.(?:[cm]?[jt]sx?|json|py|go|rs|java|kt|rb|php|cs|c|h|cpp|swift|sh|sql|md|txt|ya?ml|toml|xml|html|s?css|vue|svelte)(?![\w(-]|\.\w)/g;
const IS_NEW = /\(new\)|\bnew (\w+ )?(file|module)|\bcreat(e|es|ing)\b|\bnew:/i;
/** Node.js, Vue.js and the like. */
const PRODUCT_NAME = /^[A-Z]\w+\.js$|^node\.js$/;

function missingFiles(plan: string, project: string, known: readonly string[]): string[] {
  const lines = plan
    .split('\n')
    .map((line) => ({ isNew: IS_NEW.test(line.replace(PATH, '')), paths: line.match(PATH) ?? [] }));
  const planned = new Set(lines.flatMap(({ isNew, paths }) => (isNew ? paths : [])));
  const names = new Set([...known, ...planned].map((path) => posix.basename(path)));
  const exists = (path: string): boolean =>
    names.has(path) ||
    planned.has(path) ||
    (isInside(project, resolve(project, path)) && Boolean(statOf(resolve(project, path))));
  return [...new Set(lines.flatMap(({ paths }) => paths))].filter((path) => !PRODUCT_NAME.test(path) && !exists(path));
}

export const planFileIn = (folder: string): string => join(folder, 'plan.md');

export async function dryRunReport(round: number, plan: string, verifier: Verifier): Promise<Report> {
  const { project, prefix } = verifier.baseline.place;
  const { changes } = await verifier.work();
  const problems: Problem[] = [
    ...changes.map(
      ({ path }): Problem => ({
        kind: 'plan',
        file: path,
        problem: `The dry run changed ${path}.`,
        action: 'Put it back as it was.',
      }),
    ),
    ...missingFiles(plan, project, await verifier.files()).map(
      (path): Problem => ({
        kind: 'plan',
        problem: `The plan names ${path}, which is not in the project.`,
        action: 'Correct the path, or write "(new)" after it.',
      }),
    ),
  ];
  if (!plan.trim())
    problems.push({ kind: 'plan', problem: 'The agent gave no plan.', action: 'Answer with the plan.' });
  const report = bareReport(round, prefix, changes, problems);
  return report.passed ? { ...report, message: 'Nothing changed, and the files that the plan names exist.' } : report;
}
