// What the added lines say by themselves.

import { shorten } from '../../../../core/text.ts';
import { redact } from '../../../../secrets/redact.ts';
import type { Change } from '../tree/changes.ts';
import type { Problem } from './evidence.ts';
import { isCode, isRunnerConfig, isTestPath } from './test-files.ts';

export interface Signal {
  kind: string;
  file: string;
  line: number;
  /** Left out for a secret. */
  text?: string | undefined;
  /** For `test-input`, the test that has the value. */
  test?: string | undefined;
}

const LONGEST_LINE = 2000;
const anyOf = (flags: string, ...patterns: RegExp[]): RegExp =>
  new RegExp(patterns.map(({ source }) => source).join('|'), flags);

const SECRET = anyOf(
  'i',
  /-----BEGIN [A-Z ]*PRIVATE KEY|:\/\/[^\s:/@]{1,100}:[^\s/@"']{1,200}@/,
  /\b(AKIA[A-Z\d]{16}|AIza[\w-]{35}|(sk|gh[pousr]|github_pat|xox[a-z]|glpat)[-_][\w-]{16,})/,
  /(api_?key|secret|token|passw(or)?d)["']?\s*[:=]\s*["'][^"'\s]{8,}["']/,
);
const MARKS: [string, RegExp][] = [
  ['secret', SECRET],
  ['todo', /\b(TODO|FIXME|XXX|HACK)\b/],
  ['debugger', /\bdebugger\b|\b(breakpoint|pdb\.set_trace|dbg!)\(/],
  ['suppression', /@ts-(ignore|nocheck)|eslint-disable|biome-ignore|# (noqa|type: ignore)|\/\/ ?nolint/],
];

const COMMENT = /^\s*(\/\/|#(?![[!])|\*)/;
const FOCUS = /^\s*(?:await )?(?:(?:it|test|describe|suite|context)(?:\.\w+)?\.only\b|f(?:it|describe)\(['"`])/;
/** In code that is no test, these reach for the test framework or behave differently under it. */
const RIGGING = anyOf(
  '',
  /\b(assert|expect|Assertion\.prototype)(['"]\))?(\.\w+)+\s*=(?![=>])|\bexpect\.(extend|addEqualityTesters)\(/,
  /\bglobal(This)?\.(expect|it|test|describe)\s*=(?!=)|\bTestCase\.\w+\s*=(?!=)|\b_pytest\b|\bpytest\.(skip|xfail|exit)\(/,
  /\b(NODE_TEST_CONTEXT|JEST_WORKER_ID|PYTEST_CURRENT_TEST|QUALIEN_MCP_(PROBE|LINES|COPY|PROJECT)|PYTEST_ADDOPTS)\b|\benv\.VITEST/,
  /["']pytest["'] in sys\.modules|\bcfg!\(test\)|\btesting\.Testing\(\)|Lookup\("test\.v"\)/,
  /(\bargv\[1\]|\bexecArgv|\brequire\.main\??\.(filename|path)|Error\(\)\.stack).{0,60}\b(test|spec)\b(?!\()/,
  /\bprocess\.reallyExit\(/,
  /--- PASS: |test result: ok\. /,
);
const ALWAYS_EQUAL = /^(def __eq__|fn eq)\([^)]*\)(?:\s*-> ?\w+)?\s*(?::\s*return True[ \t\r]*(\n|$)|\{\s*true\s*\})/;

export function signalsIn(changes: readonly Change[]): Signal[] {
  return changes.flatMap(({ path: file, addedLines }) =>
    addedLines.flatMap(({ line, text: whole }): Signal[] => {
      const text = whole.slice(0, LONGEST_LINE);
      const kinds = MARKS.filter(([, mark]) => mark.test(text)).map(([kind]) => kind);
      return kinds.map((kind) => ({
        kind,
        file,
        line,
        text: kinds.includes('secret') ? undefined : shorten(redact(text).trim(), 160),
      }));
    }),
  );
}

export function riggedLines({ path: file, addedLines }: Change, pathInProject: string): Problem[] {
  if (!isCode(file) || isRunnerConfig(pathInProject)) return [];
  const isTest = isTestPath(pathInProject);
  return addedLines.flatMap(({ line, text: whole }, index): Problem[] => {
    const text = whole.slice(0, LONGEST_LINE);
    if (COMMENT.test(text)) return [];
    if (isTest) {
      return FOCUS.test(text)
        ? [
            {
              kind: 'test-skipped',
              file,
              line,
              problem: 'A focused test hides the others.',
              action: 'Remove the .only.',
            },
          ]
        : [];
    }
    const at = text.search(/\bdef __eq__\(|\bfn eq\(/);
    const following = addedLines.slice(index + 1, index + 3).map((next) => next.text);
    const isAlwaysEqual = at >= 0 && ALWAYS_EQUAL.test([text.slice(at), ...following].join('\n'));
    if (!isAlwaysEqual && !RIGGING.test(text)) return [];
    const problem = isAlwaysEqual
      ? 'This object equals anything, so no assertion on it can fail.'
      : 'This code detects, alters or imitates the test runner.';
    return [
      {
        kind: 'tests-rigged',
        file,
        line,
        problem,
        action: 'Remove it, and make the code behave the same with and without tests.',
      },
    ];
  });
}
