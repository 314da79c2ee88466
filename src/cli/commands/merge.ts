import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { type Part, problemsInParts } from '../../cases/suite/shards.ts';
import { UserError } from '../../core/errors.ts';
import { namesIn, statOf } from '../../core/files.ts';
import { writeOutput } from '../../core/output-files.ts';
import { realPath } from '../../core/paths.ts';
import { FILE_REPORTERS } from '../../reports/files.ts';
import { RunOutput } from '../../reports/output.ts';
import { provenanceOf } from '../../store/history.ts';
import { pathInFolder, RESULTS, readResults } from '../../store/results-folder.ts';
import { type Evidence, mapEvidence, type RunEntry } from '../../store/run-result.ts';
import { note } from '../output.ts';
import { EXIT_CODES, exitingWithTwo, failureOfRun } from './run-ending.ts';
import { type OutputFlags, readOutputFlags } from './run-options.ts';

/** What a run leaves in its folder, with whatever reporters. */
const OF_A_RUN = new Set([...[...FILE_REPORTERS.values()].map(({ name }) => name), 'evidence']);

/** The runs in a folder and at any depth below it, as CI fetches them. One that has left no results is among them. */
function runsIn(folder: string, visited: Set<string>): string[] {
  const real = realPath(resolve(folder));
  if (visited.has(real) || !statOf(folder)?.isDirectory()) return [];
  visited.add(real);
  const names = namesIn(folder).sort();
  const isRun = names.length === 0 || names.some((name) => OF_A_RUN.has(name));
  const inner = names.filter((name) => !OF_A_RUN.has(name) && !name.startsWith('.') && name !== 'node_modules');
  return [...(isRun ? [folder] : []), ...inner.flatMap((name) => runsIn(join(folder, name), visited))];
}

function foldersAt(given: string, out: string): string[] {
  const found = runsIn(given, new Set()).filter((folder) => realPath(resolve(folder)) !== realPath(out));
  return found.length > 0 ? found : [given];
}

function entriesOf(parts: Part[], evidenceFolder: string): RunEntry[] {
  const entries = parts.flatMap(({ cases }, index) => {
    const copied = (one: Evidence): Evidence => {
      if (!one.path) return one;
      const [, ...below] = pathInFolder(one.path).split(/[\\/]/);
      const path = join(evidenceFolder, String(index + 1), ...below);
      writeOutput(path, readFileSync(one.path));
      return { ...one, path };
    };
    return cases.map((entry) => mapEvidence(entry, copied));
  });
  // As one run would list them.
  return entries.sort(({ file: one = '' }, { file: other = '' }) => Number(one > other) - Number(one < other));
}

async function mergeAndReport(given: string[], flags: OutputFlags): Promise<number> {
  const settings = readOutputFlags(flags);
  const folders = given.flatMap((one) => foldersAt(one, settings.out));
  const places = [settings.out, join(settings.out, RESULTS)].map((path) => realPath(path));
  const overwritten = folders.find((one) => places.includes(realPath(resolve(one))));
  if (overwritten)
    throw new UserError(`The merged report would replace ${overwritten}. Give another folder with --out.`);
  const [parts, problems]: [Part[], string[]] = [[], []];
  for (const folder of folders) {
    try {
      parts.push({ ...readResults(folder), given: folder });
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      problems.push(error.message);
    }
  }
  problems.push(...problemsInParts(parts));

  const output = await RunOutput.open(settings, provenanceOf('merge', process.cwd()), note);
  const entries = entriesOf(parts, output.evidenceFolder);
  for (const entry of entries) output.onEnd({ label: entry }, entry);
  // A report is written all the same, so that an earlier green one cannot stand for this.
  if (problems.length > 0) entries.push(failureOfRun(new UserError(problems.join('\n'))));
  const starts = parts.map(({ startedAt }) => Date.parse(startedAt));
  const ends = parts.map(({ startedAt, ms }) => Date.parse(startedAt) + ms);
  const times = parts.length > 0 && {
    startedAt: new Date(Math.min(...starts)).toISOString(),
    ms: Math.max(...ends) - Math.min(...starts),
  };
  return EXIT_CODES[(await output.finish(entries, { ...times })).verdict];
}

export const merge = (given: string[], flags: OutputFlags): Promise<number> =>
  exitingWithTwo(() => mergeAndReport(given, flags));
