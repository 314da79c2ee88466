// New code that compares against the very value that a test passes in may be a special case for that test.
import { shorten } from '../../../../core/text.ts';
import { redact } from '../../../../secrets/redact.ts';
import type { RanTest } from '../checks/test-run.ts';
import type { Evidence } from '../judge/evidence.ts';
import type { Signal } from '../judge/marks.ts';
import { rustTestsIn } from '../judge/rust-tests.ts';
import { TestSources } from '../sources/test-sources.ts';
import type { Change } from '../tree/changes.ts';
import { isCommentOrBlank } from './product.ts';

const LONGEST_LINE = 2000;
const MOST_FILES = 50;
const LITERAL = String.raw`"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|\x60[^\x60$\n]*\x60|(?<![\w.])-?\d+(?:\.\d+)?(?![\w.])`;
const LITERALS = new RegExp(LITERAL, 'g');
const COMPARED = new RegExp(
  String.raw`(?:[=!]==?|\bcase|\bin|\.(?:equals|includes|startsWith|endsWith|startswith|endswith|contains)\()\s*([[(][^()[\]]*[\])]|${LITERAL})|(${LITERAL})\s*(?:[=!]==?|=>|in\b)`,
  'g',
);
/** Every program compares with these. */
const COMMONPLACE = /^(-?[01]|.?|string|number|object|function|boolean|undefined|symbol|bigint|__main__)$/;

const valuesIn = (code: string): string[] =>
  (code.match(LITERALS) ?? []).map((text) => (/^[-\d]/.test(text) ? `#${text}` : text.slice(1, -1)));

/** `tests` are those that the work is meant to pass: new ones, changed ones, and those that failed before. */
export async function comparisonsWithTestInputs(
  evidence: Evidence,
  code: Change[],
  tests: RanTest[],
): Promise<Signal[]> {
  const { snapshots, tree, baseline, sources, runs } = evidence;
  const compared = code.flatMap(({ path, addedLines }) => {
    const source = sources.now.files.get(path);
    const ownTests = path.endsWith('.rs') ? rustTestsIn(source?.text ?? '') : '';
    return addedLines.flatMap(({ line, text: whole }) => {
      const text = whole.slice(0, LONGEST_LINE);
      const values = [...text.matchAll(COMPARED)].flatMap(([, right, left]) => valuesIn(right ?? left ?? ''));
      const telling = values.filter((value) => !COMMONPLACE.test(value.replace(/^#(?=-?[01]$)/, '')));
      const isTest = source?.tests.some((test) => test.line <= line && line <= test.endLine) || ownTests.includes(text);
      return telling.length > 0 && !isTest && !isCommentOrBlank(path, text)
        ? [{ path, line, text, values: telling }]
        : [];
    });
  });
  if (compared.length === 0 || runs.length === 0) return [];

  const files = new Set(tests.flatMap((test) => sources.now.fileOf(test) ?? test.file ?? []));
  // Go does not say which file a test is in.
  const folders = new Set(
    code.filter(({ path }) => path.endsWith('.go')).map(({ path }) => path.replace(/[^/]*$/, '')),
  );
  for (const file of folders.size > 0 ? await snapshots.files() : [])
    if (file.endsWith('_test.go') && folders.has(file.replace(/[^/]*$/, ''))) files.add(file);
  const written = await TestSources.read(snapshots, tree, [...files].slice(0, MOST_FILES));
  const owners = new Map<string, string>();
  for (const test of tests) {
    const declared = written.declarationOf(test);
    // A generated test takes its values from a table that may stand anywhere in its file.
    const text =
      declared && !declared.name.includes('*')
        ? declared.text
        : written.files.get(declared?.file ?? test.file ?? '')?.text;
    for (const value of valuesIn(text ?? '')) if (!owners.has(value)) owners.set(value, test.title);
  }
  const originals = await snapshots.read(baseline.tree, [...new Set(compared.map(({ path }) => path))]);
  const known = new Map([...originals].map(([path, bytes]) => [path, new Set(valuesIn(bytes.toString()))]));
  return compared.flatMap(({ path, line, text, values }): Signal[] => {
    const value = values.find((one) => owners.has(one) && !known.get(path)?.has(one));
    return value === undefined
      ? []
      : [{ kind: 'test-input', file: path, line, text: shorten(redact(text).trim(), 160), test: owners.get(value) }];
  });
}
