// The tests and the proof as a report holds them.
import { posix } from 'node:path';
import { mapValues } from '../../../../core/objects.ts';
import { shorten } from '../../../../core/text.ts';
import { redact } from '../../../../secrets/redact.ts';
import type { RanTest } from '../checks/test-run.ts';
import type { Evidence } from '../judge/evidence.ts';
import type { Proof } from './proof.ts';

const MOST_LISTED = 100;

export interface ListedTest {
  title: string;
  file?: string | undefined;
  line?: number | undefined;
  /** On the old code its whole file failed, as it does when it imports something new. */
  didNotLoad?: true | undefined;
}

export interface ProofReport {
  tests: Record<'added' | 'removed' | 'changed', ListedTest[]> & {
    renamed: { from: ListedTest; to: ListedTest }[];
    /** The whole length of each list here and in `proof`, which hold at most 100. */
    counts: Record<string, number>;
  };
  proof: Record<'failedBefore' | 'flaky' | 'passedAllAlong' | 'assertNothing' | 'skipped', ListedTest[]> &
    Pick<Proof, 'status' | 'unmeasured'> & {
      /** Empty only if every changed line ran. Null if none is known not to have, and some files are `unmeasured`. */
      unrunLines: Proof['unrunLines'] | null;
    };
}

export function proofReport(proof: Proof, { baseline, sources }: Evidence): ProofReport {
  const { status, tests, failedBefore, passedAllAlong, assertNothing, skipped, unrunLines, unmeasured } = proof;
  const inProject = (path: string): string => posix.relative(`/${baseline.place.prefix}`, `/${path}`);
  function listed(test: RanTest, written = sources.now): ListedTest {
    const file = written.fileOf(test) ?? test.file;
    return {
      title: shorten(redact(test.title), 300),
      file: file && inProject(file),
      line: test.line ?? written.declarationOf(test)?.line,
    };
  }
  const list = (some: RanTest[], written = sources.now): ListedTest[] =>
    some.slice(0, MOST_LISTED).map((test) => listed(test, written));
  const lists: Record<string, unknown[]> = { ...tests, failedBefore, passedAllAlong, assertNothing, skipped };
  return {
    tests: {
      added: list(tests.added),
      removed: list(tests.removed, sources.before),
      changed: list(tests.changed),
      renamed: tests.renamed
        .slice(0, MOST_LISTED)
        .map(({ from, to }) => ({ from: listed(from, sources.before), to: listed(to) })),
      counts: mapValues(lists, ({ length }) => length),
    },
    proof: {
      status,
      failedBefore: failedBefore
        .slice(0, MOST_LISTED)
        .map((test) => ({ ...listed(test), didNotLoad: proof.didNotLoad.has(test) || undefined })),
      flaky: list(proof.flaky),
      passedAllAlong: list(passedAllAlong),
      assertNothing: list(assertNothing),
      skipped: list(skipped),
      unrunLines:
        unrunLines.length === 0 && unmeasured.length > 0
          ? null
          : unrunLines.slice(0, MOST_LISTED).map(({ file, lines }) => ({ file: inProject(file), lines })),
      unmeasured: unmeasured.slice(0, MOST_LISTED).map(inProject),
    },
  };
}
