// The files that a case names: flows, logins, and its table of rows.
import { dirname, join, resolve } from 'node:path';
import { parse as parseCsv } from 'csv-parse/sync';
import * as z from 'zod';
import { messageOf, UserError } from '../core/errors.ts';
import { namesIn, statOf } from '../core/files.ts';
import { LIMITS, LimitError } from '../core/limits.ts';
import { asObject, type JsonObject, objectsIn } from '../core/objects.ts';
import { foldersUpFrom, isInside, realPath, shownPath } from '../core/paths.ts';
import { didYouMean, quote } from '../core/text.ts';
import { readTextFile } from '../core/text-file.ts';
import { OUTLINES } from './format.ts';
import { type CaseSource, documentOf, outlineOf, type Source } from './source.ts';

const ENDINGS = ['yaml', 'yml', 'json', 'jsonc'];

type Kind = 'flow' | 'login';

export interface SharedFile<Which extends Kind> extends Source {
  readonly path: string;
  readonly content: z.output<(typeof OUTLINES)[Which]>;
}

export const isSharedFile = (name: string): boolean => /\.(flow|login)\.(ya?ml|jsonc?)$/i.test(name);

/** A case may come from an assistant, which must not read other files through it. */
function readWithin(path: string, { folder }: Source, project: string): string {
  const real = realPath(path);
  if (![project, folder ?? project].some((top) => isInside(realPath(top), real)))
    throw new UserError(`${path} is outside the project. Move it there.`);
  return readTextFile(path, LIMITS.caseFile);
}

/** `<name>.flow.yaml` or its like, beside the file that names it or in a folder above, up to the project. */
export function readShared<Which extends Kind>(
  kind: Which,
  name: string,
  from: Source,
  project: string,
): SharedFile<Which> {
  const start = from.folder ?? join(project, 'cases');
  const folders = foldersUpFrom(start).filter((folder) => folder === start || isInside(project, folder));
  const names = isSharedFile(name) ? [name] : ENDINGS.map((ending) => `${name}.${kind}.${ending}`);
  for (const folder of folders) {
    const [path, second] = names.map((one) => resolve(folder, one)).filter((one) => statOf(one)?.isFile());
    if (!path) continue;
    if (second) throw new UserError(`both ${path} and ${second} exist. Keep one.`);
    const file = shownPath(path, project);
    const { value, place } = documentOf(readWithin(path, from, project), file);
    const content = outlineOf(OUTLINES[kind], value, { place }) as SharedFile<Which>['content'];
    return { path, file, folder: dirname(path), place, content };
  }
  const known = folders.flatMap(namesIn).flatMap((one) => new RegExp(`^(.+)\\.${kind}\\.\\w+$`).exec(one)?.[1] ?? []);
  throw new UserError(
    `there is no ${quote(names[0] ?? name)} in ${shownPath(start, project) || '.'} or a folder above it.${didYouMean(name, known)}`,
  );
}

function csvRows(text: string, file: string): JsonObject[] {
  // Spreadsheets write semicolons where the comma is the decimal mark.
  const delimiter =
    /[,;\t]/.exec(
      text
        .slice(0, 10_000)
        .replace(/"[^"]*"/g, '')
        .split('\n', 1)[0] ?? '',
    )?.[0] ?? ',';
  const columns = (header: string[]): string[] => {
    const names = header.map((name) => name.trim());
    const twice = names.find((name, index) => name !== '' && names.indexOf(name) !== index);
    if (twice !== undefined) throw new UserError(`the column ${quote(twice)} is there twice`);
    return names;
  };
  try {
    const lineEnds = ['\r\n', '\n', '\r'];
    const skipped = { skip_empty_lines: true, skip_records_with_empty_values: true };
    return parseCsv<JsonObject>(text, { delimiter, columns, record_delimiter: lineEnds, ...skipped });
  } catch (error) {
    throw new UserError(
      `${file}: ${messageOf(error)}. Put a value that holds ${quote(delimiter)} or " in double quotes.`,
    );
  }
}

function rowsIn(name: string, source: Source, project: string): JsonObject[] {
  if (!/\.(csv|tsv|jsonc?|ya?ml)$/i.test(name)) throw new UserError(`${quote(name)} must be a CSV, JSON or YAML file.`);
  const path = resolve(source.folder ?? project, name);
  const [text, file] = [readWithin(path, source, project), shownPath(path, project)];
  if (/\.[ct]sv$/i.test(name)) return csvRows(text, file);
  const { value, place } = documentOf(text, file);
  return outlineOf(z.array(z.record(z.string(), z.unknown())), value, { place });
}

/** Undefined for a case that has no table. */
export function readRows(source: CaseSource, project: string): JsonObject[] | undefined {
  const { rows: given } = source.case;
  const rows = typeof given === 'string' ? rowsIn(given, source, project) : given;
  if (rows?.length === 0)
    throw new UserError('there is no row, so nothing would run. A CSV file starts with a line of names.');
  if (rows && rows.length > LIMITS.caseRows.max) throw new LimitError(LIMITS.caseRows, 'The table', 'Split it.');
  return rows;
}

/** What the cases take from other files, at any depth. A file that cannot be read is left to the check of its case. */
export function sharedContents(cases: readonly CaseSource[], project: string): unknown[] {
  const contents: unknown[] = [];
  const seen = new Set<string>();
  const ifReadable = (read: () => unknown): void => {
    try {
      read();
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
    }
  };
  const take = (kind: Kind, name: unknown, from: Source): void =>
    ifReadable(() => {
      const key = [kind, name, from.folder].join('\0');
      if (typeof name !== 'string' || seen.has(key)) return;
      seen.add(key);
      const file = readShared(kind, name, from, project);
      contents.push(file.content);
      follow(file.content, file);
    });
  const follow = (content: unknown, from: Source): void => {
    const { login, steps, ifFailed, finally: last } = asObject(content);
    take('login', login, from);
    for (const { flow } of [steps, ifFailed, last].flatMap(objectsIn)) take('flow', flow, from);
  };
  for (const source of cases) {
    ifReadable(() => contents.push(readRows(source, project)));
    follow(source.case, source);
  }
  return contents;
}
