// Finds the cases of a run, in an order that is the same on every machine.
import { readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { messageOf, UserError } from '../../core/errors.ts';
import { statOf } from '../../core/files.ts';
import { LIMITS } from '../../core/limits.ts';
import { realPath, shownPath } from '../../core/paths.ts';
import { readTextFile } from '../../core/text-file.ts';
import { findCaseFence, isMeantAsCase } from '../markdown.ts';
import { type CaseSource, isMarkdown, parseCase } from '../source.ts';

/** A file that cannot be read as a case stays in the run, as an error. */
export type Found = { file: string; source: CaseSource } | { file: string; source?: undefined; problem: string };

export interface Selection {
  /** A case needs one of them. Empty: all cases. */
  tags: readonly string[];
  /** `index` counts from 1. */
  shard?: { index: number; count: number } | undefined;
}

const isCaseName = (name: string): boolean => /\.case\.jsonc?$/i.test(name) || isMarkdown(name);

function filesUnder(folder: string, visited: Set<string>): string[] {
  const real = realPath(folder);
  if (visited.has(real)) return [];
  visited.add(real);
  return readdirSync(folder)
    .filter((name) => !name.startsWith('.') && name !== 'node_modules')
    .sort()
    .flatMap((name) => {
      const path = join(folder, name);
      return statOf(path)?.isDirectory() ? filesUnder(path, visited) : isCaseName(name) ? [path] : [];
    });
}

function read(path: string, file: string, isNamed: boolean): Found[] {
  try {
    const text = readTextFile(path, LIMITS.caseFile);
    const isProse = isMarkdown(path) && !/\.case\.\w+$/i.test(path) && !findCaseFence(text) && !isMeantAsCase(text);
    return isProse && !isNamed ? [] : [{ file, source: parseCase(text, file) }];
  } catch (error) {
    if (error instanceof UserError) return [{ file, problem: messageOf(error) }];
    throw error;
  }
}

/** Throws if that leaves no case, since a run of nothing proves nothing. */
export function findCases(given: readonly string[], cwd: string, { tags, shard }: Selection): Found[] {
  const named = new Map<string, boolean>();
  const visited = new Set<string>();
  for (const one of given) {
    const path = resolve(cwd, one);
    const stats = statOf(path);
    if (!stats) throw new UserError(`${one} does not exist. Name case files, or folders that hold some.`);
    if (!stats.isDirectory()) named.set(path, true);
    else for (const inside of filesUnder(path, visited)) named.set(inside, named.get(inside) ?? false);
  }
  const all = [...named]
    .flatMap(([path, isNamed]) => read(path, shownPath(path, cwd), isNamed))
    .sort((one, other) => (one.file < other.file ? -1 : 1));
  if (all.length === 0) {
    throw new UserError(
      `No case was found in ${given.join(', ')}. A case is a *.case.json file, or Markdown with a json fence that has "steps".`,
    );
  }
  const tagged = all.filter(
    ({ source }) => tags.length === 0 || !source || source.case.tags?.some((tag) => tags.includes(tag)),
  );
  if (tagged.length === 0) {
    const known = [...new Set(all.flatMap(({ source }) => source?.case.tags ?? []))];
    throw new UserError(`No case has the tag ${tags.join(' or ')}. Tags: ${known.join(', ') || 'none'}.`);
  }
  const share = shard ? tagged.filter((_found, at) => at % shard.count === shard.index - 1) : tagged;
  if (share.length === 0)
    throw new UserError(
      `This shard has no case: there are ${tagged.length} for ${shard?.count} shards. Use fewer shards.`,
    );
  return share;
}
