// The assertions that a plain script never reached, though it ended well.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { namesIn, readJsonIfSound, statOf } from '../../../../core/files.ts';
import { groupBy } from '../../../../core/objects.ts';
import type { UnrunAssertion } from '../sources/assertions.ts';
import type { ProbeRecord } from './probe-records.ts';
import { processesIn } from './probe-results.ts';
import { asPath } from './ran-code.ts';
import { ranOffsets, readNodesCoverage } from './unrun-lines.ts';

interface ScriptRun {
  file: string;
  unrun: Omit<UnrunAssertion, 'file'>[];
}

async function nodeRun(records: ProbeRecord[], isCheck: (file: string) => boolean): Promise<ScriptRun | undefined> {
  const { entry: file = '' } = records.find((record) => record.type === 'start') ?? {};
  const coverage = records.find((record) => record.type === 'coverage');
  const hasPassed = records.some((record) => record.type === 'end' && record.code === 0);
  const usesRunner = records.some(({ type }) => type === 'tests-began' || type === 'result');
  if (!coverage || !hasPassed || usesRunner || !isCheck(file) || !statOf(file)) return undefined;
  const written = coverage.written && readNodesCoverage(coverage.written)?.findLast(({ url }) => asPath(url) === file);
  const hasRun = ranOffsets(coverage.ranges ?? written?.functions.flatMap(({ ranges }) => ranges) ?? []);
  if (!hasRun.includes(0)) return { file, unrun: [] };
  const source = readFileSync(file, 'utf8');
  const { code = source } = coverage;
  const { unreachedAssertions } = await import('../sources/assertions.ts');
  const unrun = unreachedAssertions(file, code, hasRun);
  return { file, unrun: code === source ? unrun : unrun.map((one) => ({ ...one, line: undefined })) };
}

/** `exitCode` is the whole check's, since Python does not tell its probe a script's own. */
export async function readUnrunAssertions(
  scratch: string,
  isCheck: (file: string) => boolean,
  exitCode: number | null,
): Promise<UnrunAssertion[]> {
  const ofPython = namesIn(scratch)
    .filter((name) => name.endsWith('.asserts') && exitCode === 0)
    .map((name) => readJsonIfSound(join(scratch, name)) as ScriptRun | undefined)
    .filter((run) => run && isCheck(run.file));
  const ofNode = await Promise.all(processesIn(scratch).map((records) => nodeRun(records, isCheck)));
  const runs = [...ofPython, ...ofNode].filter((run) => run !== undefined);
  // A script may run more than once, as when it starts itself, and reach other assertions each time.
  return [...groupBy(runs, ({ file }) => file)].flatMap(([file, all]) =>
    (all[0]?.unrun ?? [])
      .filter(({ line, text }) => all.every(({ unrun }) => unrun.some((one) => one.line === line && one.text === text)))
      .map((one) => ({ ...one, file })),
  );
}
