// The assertions that a plain script never reached, though it ended well.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { namesIn, readJsonIfSound, statOf } from '../../../../core/files.ts';
import { groupBy } from '../../../../core/objects.ts';
import type { UnrunAssertion } from '../sources/assertions.ts';
import type { ProbeRecord } from './probe-records.ts';
import { processesIn } from './probe-results.ts';
import { entryAt } from './ran-code.ts';
import { ranOffsets, readNodesCoverage } from './unrun-lines.ts';

interface ScriptRun {
  /** Empty for code on a command line. */
  file: string;
  inline?: string | undefined;
  unrun: Omit<UnrunAssertion, 'file'>[];
}

type IsCheck = (script: Omit<ScriptRun, 'unrun'>) => boolean;

async function nodeRun(records: ProbeRecord[], isCheck: IsCheck): Promise<ScriptRun | undefined> {
  const { entry = '', inline } = records.find((record) => record.type === 'start') ?? {};
  const script = { file: inline ? '' : entry, inline };
  const coverage = records.find((record) => record.type === 'coverage');
  const hasPassed = records.some((record) => record.type === 'end' && record.code === 0);
  const usesRunner = records.some(({ type }) => type === 'tests-began' || type === 'result');
  if (!coverage || !hasPassed || usesRunner || !(inline || statOf(entry)) || !isCheck(script)) return undefined;
  const written =
    coverage.written && readNodesCoverage(coverage.written)?.findLast(({ url }) => entryAt(url) === entry);
  const hasRun = ranOffsets(coverage.ranges ?? written?.functions.flatMap(({ ranges }) => ranges) ?? []);
  if (!hasRun.includes(0)) return { ...script, unrun: [] };
  const source = inline ?? readFileSync(entry, 'utf8');
  const { code = source } = coverage;
  const { unreachedAssertions } = await import('../sources/assertions.ts');
  const unrun = unreachedAssertions(entry, code, hasRun);
  return { ...script, unrun: code === source ? unrun : unrun.map((one) => ({ ...one, line: undefined })) };
}

/** `exitCode` is the whole check's, since Python does not tell its probe a script's own. */
export async function readUnrunAssertions(
  scratch: string,
  isCheck: IsCheck,
  exitCode: number | null,
): Promise<UnrunAssertion[]> {
  const ofPython = namesIn(scratch)
    .filter((name) => name.endsWith('.asserts') && exitCode === 0)
    .map((name) => readJsonIfSound(join(scratch, name)) as ScriptRun | undefined)
    .filter((run) => run && isCheck(run));
  const ofNode = await Promise.all(processesIn(scratch).map((records) => nodeRun(records, isCheck)));
  const runs = [...ofPython, ...ofNode].filter((run) => run !== undefined);
  // A script may run more than once, as when it starts itself, and reach other assertions each time.
  return [...groupBy(runs, ({ file, inline }) => inline ?? file).values()].flatMap((all) =>
    (all[0]?.unrun ?? [])
      .filter(({ line, text }) => all.every(({ unrun }) => unrun.some((one) => one.line === line && one.text === text)))
      .map((one) => ({ ...one, file: all[0]?.file ?? '' })),
  );
}
