// Which lines of the changed files no test ran, from what each process of a check recorded.
import { readFileSync, writeFileSync } from 'node:fs';
import type { Profiler } from 'node:inspector';
import { basename, join } from 'node:path';
import { SourceMapConsumer } from 'source-map-js';
import { namesIn, readJsonIfSound, statOf } from '../../../../core/files.ts';
import { asObject } from '../../../../core/objects.ts';
import type { NodesCoverage, RanCode, RanScript } from './probe-records.ts';
import { ranCodeOf } from './ran-code.ts';

/** By absolute path. `all` is for a file that was never loaded, and `unknown` for one that could not be followed. */
export type UnrunLines = Map<string, ReadonlySet<number> | 'all' | 'unknown'>;

export const goProfileIn = (scratch: string): string => join(scratch, 'go.cover');

export function askForLines(scratch: string, files: readonly string[]): void {
  writeFileSync(join(scratch, 'wanted.json'), JSON.stringify(files));
}

/** A line is unrun only if it is so in both. */
export function addLines(unrun: UnrunLines, path: string, lines: ReturnType<UnrunLines['get']>): void {
  const known = unrun.get(path) ?? 'all';
  if (lines === undefined || known === 'unknown') return;
  if (known === 'all' || lines === 'unknown') unrun.set(path, lines);
  else if (lines !== 'all') unrun.set(path, new Set([...known].filter((line) => lines.has(line))));
}

/** 1 for each character that ran. */
export function ranOffsets(ranges: RanScript['ranges']): Uint8Array {
  const hasRun = new Uint8Array(ranges[0]?.endOffset ?? 0);
  // An inner range comes after the one around it.
  for (const { startOffset, endOffset, count } of ranges) hasRun.fill(Math.min(count, 1), startOffset, endOffset);
  return hasRun;
}

function linesOf({ path, code, ranges }: RanScript): Set<number> | 'unknown' {
  const source = statOf(path) ? readFileSync(path, 'utf8') : '';
  const length = ranges[0]?.endOffset ?? 0;
  const hasRun = ranOffsets(ranges);
  const [seen, ran] = [new Set<number>(), new Set<number>()];
  const note = (line: number, offset: number): void => {
    seen.add(line);
    if (hasRun[offset]) ran.add(line);
  };
  const starts = [0, ...[...(code ?? source).matchAll(/\n/g)].map(({ index }) => index + 1)];
  const [, map] =
    [...(code ?? '').matchAll(/sourceMappingURL=data:application\/json;(?:charset=utf-8;)?base64,([\w+/=]+)/g)].at(
      -1,
    ) ?? [];
  if ((code ?? source) === source && length === source.length) {
    for (const [index, start] of starts.entries()) {
      // A brace that closes the block before says nothing about the line.
      const indent = /^[\s})]*/.exec(source.slice(start, starts[index + 1]))?.[0].length ?? 0;
      note(index + 1, start + indent);
    }
  } else if (map) {
    // Vitest's wrapper stands on the first line, and the map does not know of it.
    starts[0] = /^'use strict';async \([^)]*\)=>\{\{/.exec(code ?? '')?.[0].length ?? 0;
    new SourceMapConsumer(JSON.parse(Buffer.from(map, 'base64').toString())).eachMapping((at) => {
      const offset = (starts[at.generatedLine - 1] ?? 0) + at.generatedColumn;
      if (at.originalLine && at.source?.endsWith(basename(path)) && /[\w'"`]/.test(code?.[offset] ?? ''))
        note(at.originalLine, offset);
    });
  } else return 'unknown';
  // A map that leads to no line of the file says nothing about it.
  return seen.size === 0 ? 'unknown' : new Set([...seen].filter((line) => !ran.has(line)));
}

function goLines(profile: string, files: readonly string[], unrun: UnrunLines): void {
  const byName = new Map<string, { seen: Set<number>; ran: Set<number> }>();
  for (const [, name = '', from, to, count] of profile.matchAll(/^(.+):(\d+)\.\d+,(\d+)\.\d+ \d+ (\d+)$/gm)) {
    const lines = byName.get(name) ?? { seen: new Set(), ran: new Set() };
    byName.set(name, lines);
    for (let line = Number(from); line <= Number(to); line++) (count === '0' ? lines.seen : lines.ran).add(line);
  }
  // The profile names a file by its package's import path, which ends as the file's folder does.
  const overlap = (path: string, name: string): number => {
    const [ours, theirs] = [path.split(/[\\/]/).reverse(), name.split('/').reverse()];
    return [...theirs, ''].findIndex((part, at) => part !== ours[at]);
  };
  for (const path of files) {
    const [best] = [...byName]
      .filter(([name]) => overlap(path, name) > 0)
      .sort(([a], [b]) => overlap(path, b) - overlap(path, a) || a.length - b.length);
    if (best) unrun.set(path, new Set([...best[1].seen].filter((line) => !best[1].ran.has(line))));
  }
}

export function readNodesCoverage({ folder, pid, threadId }: NodesCoverage): Profiler.ScriptCoverage[] | undefined {
  const [name, ...more] = namesIn(folder).filter((one) =>
    new RegExp(`^coverage-${pid}-\\d+-${threadId}\\.json$`).test(one),
  );
  const { result } = asObject(name && more.length === 0 && readJsonIfSound(join(folder, name)));
  return Array.isArray(result) ? result : undefined;
}

function withNodesCoverage(record: RanCode): RanCode {
  const all = record.written && readNodesCoverage(record.written);
  return all && record.written ? ranCodeOf(all, record.written.followed) : record;
}

/** A Python process notes each line as it first runs, since it may end by `exec` or `_exit` with no report. */
function dropRanPythonLines(scratch: string, unrun: UnrunLines): void {
  const log = join(scratch, 'python.ran');
  const ran = new Set(statOf(log) ? readFileSync(log, 'utf8').split('\n') : []);
  for (const [path, lines] of unrun)
    if (typeof lines !== 'string') unrun.set(path, new Set([...lines].filter((line) => !ran.has(`${line} ${path}`))));
}

export function readUnrunLines(scratch: string, files: readonly string[]): UnrunLines {
  const unrun: UnrunLines = new Map();
  const records = namesIn(scratch)
    .filter((name) => name.endsWith('.lines'))
    .map((name) => (readJsonIfSound(join(scratch, name)) ?? { language: 'js', isBlind: true }) as RanCode)
    .map(withNodesCoverage);
  const scripts = records.filter(({ language }) => language === 'js');
  for (const record of records) {
    for (const script of record.scripts ?? []) addLines(unrun, script.path, linesOf(script));
    for (const [path, lines] of Object.entries(record.unrun ?? {}))
      addLines(unrun, path, lines ? new Set(lines) : 'unknown');
  }
  for (const path of scripts.length > 0 ? files.filter((file) => /\.[cm]?[jt]sx?$/.test(file)) : []) {
    if (scripts.some(({ isBlind }) => isBlind)) unrun.set(path, 'unknown');
    else if (!unrun.has(path)) unrun.set(path, scripts.some(({ isIndirect }) => isIndirect) ? 'unknown' : 'all');
  }
  dropRanPythonLines(scratch, unrun);
  if (statOf(goProfileIn(scratch))) goLines(readFileSync(goProfileIn(scratch), 'utf8'), files, unrun);
  return unrun;
}
