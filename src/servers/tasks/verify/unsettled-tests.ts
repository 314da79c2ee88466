// A test may ask a service, of which a kept result knows nothing. A kept pass can only hold the work to more. Any other
// kept result could excuse the work or be its proof, and so could a list of tests that the service gave.
import { groupBy } from '../../../core/objects.ts';
import type { RanTest, TestRun } from './checks/test-run.ts';
import { isCode, isTestPath, TEST_WORDS } from './judge/test-files.ts';
import { withoutComments } from './sources/code-only.ts';
import type { Snapshots } from './tree/snapshots.ts';

const DECLARATION = /(?<![\w.])x?(it|test)(\.(skip|todo|only|serial|concurrent|failing))*\(\s*['"`]/g;
/** Skips that hold whatever the day. */
const CONSTANT_SKIP =
  /^\s*((it|test|describe|suite)\.(skip|todo)|x(it|test|describe))\(\s*['"`]|@(pytest\.mark|unittest)\.skip(?!\w)|\.skipif\(\s*(not )?(sys|platform)\.|#\[ignore\b/gm;
const ANY_SKIP = /skip|todo|xfail|pending|runIf|assume/i;

const wordsOf = (text: string): string[] => text.match(/\p{L}+|\d+/gu) ?? [];

/** Whether `source` alone says that these are its tests, and that those which did not pass are skipped. */
function areSettled(tests: RanTest[], source: string): boolean {
  const written = new Set(wordsOf(source));
  // A runner numbers the rows of a table.
  const isWritten = (word: string): boolean =>
    written.has(word) || (/^\d/.test(word) && tests.length > Number(word) && written.has('parametrize'));
  const rest = source.replace(CONSTANT_SKIP, '');
  const skipsAlways = rest !== source && !ANY_SKIP.test(rest);
  return (
    tests.length >= (source.match(DECLARATION)?.length ?? 0) &&
    tests.every(
      ({ status, name, title, file }) =>
        (status === 'passed' || (status === 'skipped' && skipsAlways)) &&
        // A script is named after its file, and Rust's tests are fixed as they are compiled.
        (file?.endsWith(name ?? title) || file?.endsWith('.rs') || wordsOf(name ?? title).every(isWritten)),
    )
  );
}

/** The test files of `tree` whose results in `run` must not be kept. An empty name is for tests that name no file. */
export async function unsettledFiles(snapshots: Snapshots, tree: string, run: TestRun | null): Promise<string[]> {
  const byFile = groupBy(run?.tests ?? [], ({ file = '' }) => file);
  const all = byFile.has('')
    ? (await snapshots.files(TEST_WORDS)).filter((path) => isTestPath(path) && isCode(path))
    : [];
  const sources = await snapshots.read(tree, [...new Set([...all, ...byFile.keys()])].filter(Boolean));
  const sourceOf = (file: string): string => withoutComments(file, sources.get(file)?.toString() ?? '');
  return [...byFile]
    .filter(([file, tests]) => !areSettled(tests, file ? sourceOf(file) : all.map(sourceOf).join('\n')))
    .map(([file]) => file);
}
