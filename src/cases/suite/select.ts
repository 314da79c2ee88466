// Which of the cases that were found are to run. It throws if that leaves none, since a run of nothing proves nothing.
import { resolve } from 'node:path';
import { UserError } from '../../core/errors.ts';
import { stringifyJson } from '../../core/json.ts';
import { barePattern, matchInTime } from '../../core/patterns.ts';
import { digest, quote } from '../../core/text.ts';
import type { KeptRun, RunResult } from '../../store/run-result.ts';
import { sharedContents } from '../shared-files.ts';
import type { Found } from './find.ts';
import { dealFiles, type Shard } from './shards.ts';

export interface Selection {
  /** A case needs one of them. Empty: all cases. */
  tags: readonly string[];
  grep?: string | undefined;
  /** Only what did not pass in this run. */
  failedIn?: KeptRun | undefined;
  shard?: Shard | undefined;
  /** Earlier runs, by whose times shards are balanced. */
  timings?: readonly RunResult[] | undefined;
}

// A file that cannot be read may hold any tag or name, so it stays.

function withTags(all: Found[], tags: readonly string[]): Found[] {
  const tagged = all.filter(({ source }) => !source || source.case.tags?.some((tag) => tags.includes(tag)));
  if (tagged.length > 0) return tagged;
  const known = [...new Set(all.flatMap(({ source }) => source?.case.tags ?? []))];
  throw new UserError(`No case has the tag ${tags.join(' or ')}. Tags: ${known.join(', ') || 'none'}.`);
}

function matching(all: Found[], grep: string): Found[] {
  const pattern = new RegExp(barePattern(grep, '--grep'), 'i');
  const found = matchInTime(grep, '--grep', () =>
    all.filter(({ file, source }) => !source || [source.name, file].some((text) => pattern.test(text))),
  );
  if (found.length > 0) return found;
  throw new UserError(`No case has a name or a path that matches ${quote(grep)}.`);
}

function notPassedIn(all: Found[], { cases, folder = '.', isUnfinished }: KeptRun): Found[] {
  const filesWhere = (ok: boolean): Set<string> =>
    new Set(cases.flatMap((entry) => (entry.file && entry.ok === ok ? [resolve(folder, entry.file)] : [])));
  const [passed, failed] = [filesWhere(true), filesWhere(false)];
  // A run that was killed does not name the cases that it never reached.
  const left = all.filter(({ file }) => failed.has(resolve(file)) || (isUnfinished && !passed.has(resolve(file))));
  if (left.length > 0) return left;
  throw new UserError(
    'None of these cases failed in the last run, so there is nothing to run. Leave out --last-failed.',
  );
}

export function selectCases(
  all: Found[],
  { tags, grep, failedIn, shard, timings = [] }: Selection,
  project: string,
): { cases: Found[]; split?: string } {
  let cases = tags.length > 0 ? withTags(all, tags) : all;
  if (grep !== undefined) cases = matching(cases, grep);
  if (failedIn) cases = notPassedIn(cases, failedIn);
  if (!shard) return { cases };
  const { share, split } = dealFiles(
    cases.map(({ file }) => file),
    shard,
    timings,
  );
  if (share.size === 0)
    throw new UserError(
      `This shard has no case: there are ${cases.length} for ${shard.count} shards. Use fewer shards.`,
    );
  // A shard from a checkout with other cases must not stand for one of these.
  const sources = cases.flatMap(({ source }) => source ?? []);
  const contents = stringifyJson([cases.map(({ source }) => source?.case ?? null), sharedContents(sources, project)]);
  return { cases: cases.filter(({ file }) => share.has(file)), split: digest(split + contents, 16) };
}
