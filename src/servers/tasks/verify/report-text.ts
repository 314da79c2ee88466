// A report for a person, and for the agent that must repair the work.
import { writeFileAtomic } from '../../../core/files.ts';
import { shellWord, shorten, shortenList } from '../../../core/text.ts';
import { reportFile } from '../../../store/tasks/record.ts';
import type { VisualResult } from '../visual/result.ts';
import type { Problem } from './judge/evidence.ts';
import type { ListedTest } from './proof/proof-report.ts';
import type { CheckReport, Report } from './report.ts';

/** Leaves room in the 128 KB that Linux gives one argument. */
const LONGEST_REPAIR = 24_000;
const MOST_SHOWN = 30;

const asCode = (text: string): string => text.replace(/^/gm, '    ');
/** Names and messages come from the project, and must not become markup. */
const asText = (text: string): string => text.replace(/\s*\n\s*/g, ' ').replace(/[<`]|\](?=[([])/g, '\\$&');
const asIs = (text: string): string => text;

function stepLines(steps: Problem[], show: (text: string) => string): string {
  const place = ({ file, line }: Problem): string => (file ? `${file}${line ? `:${line}` : ''}: ` : '');
  return steps.map((step, index) => `${index + 1}. ${show(place(step) + step.problem)}\n   ${step.action}`).join('\n');
}

function checkLine({ name, cmd, passed, optional, tests, durationMs }: CheckReport): string {
  const counts = tests ? `, tests: ${tests.passed} passed, ${tests.failed} failed, ${tests.skipped} skipped` : '';
  const outcome = `${passed ? 'passed' : 'FAILED'}${optional ? ' (optional)' : ''}`;
  return `${name} (${shorten(cmd.map(shellWord).join(' '), 200)}): ${outcome} in ${durationMs} ms${counts}`;
}

function visualLine({ status, message, diff }: VisualResult): string {
  return `${status === 'failed' ? 'FAILED' : status}: ${message}${diff ? ` See ${diff}` : ''}`;
}

export function lineRanges(lines: number[]): [first: number, last: number][] {
  const ranges: [number, number][] = [];
  for (const line of lines) {
    const last = ranges.at(-1);
    if (last?.[1] === line - 1) last[1] = line;
    else ranges.push([line, line]);
  }
  return ranges;
}

const testLine = ({ title, file, didNotLoad }: ListedTest): string =>
  `${title}${file ? ` (${file})` : ''}${didNotLoad ? ', whose file did not load on the old code' : ''}`;

/** The lists of a report's tests and proof, by their headings. Empty ones are left out. */
export function testLists({ tests, proof }: Report): [heading: string, lines: string[]][] {
  if (!tests || !proof) return [];
  const ranges = (lines: number[]): string =>
    lineRanges(lines)
      .map(([first, last]) => (first === last ? first : `${first}-${last}`))
      .join(', ');
  return Object.entries({
    'Fail before and pass after': proof.failedBefore.map(testLine),
    // An older stored report has no such list.
    'Pass and fail at random': proof.flaky?.map(testLine) ?? [],
    'Passed all along': proof.passedAllAlong.map(testLine),
    'Assert nothing': proof.assertNothing.map(testLine),
    Skipped: proof.skipped.map(testLine),
    'Changed lines that no test ran': (proof.unrunLines ?? []).map(({ file, lines }) => `${file}: ${ranges(lines)}`),
    'Changed files whose lines could not be followed': proof.unmeasured,
    'Tests added': tests.added.map(testLine),
    'Tests changed': tests.changed.map(testLine),
    'Tests removed': tests.removed.map(testLine),
    'Tests renamed or moved': tests.renamed.map(({ from, to }) => `${testLine(from)} is now ${testLine(to)}`),
  }).filter(([, lines]) => lines.length > 0);
}

export function proofLine({ proof, tests }: Report): string {
  const count = tests?.counts.failedBefore;
  if (proof?.status === 'proved')
    return `${count === 1 ? '1 test fails before the change and passes' : `${count} tests fail before the change and pass`} after it.`;
  return proof?.status === 'unproved' ? 'None: product code changed, and no test fails without the change.' : '';
}

export function verdictOf({ passed, review, repairSteps }: Report): string {
  if (passed) return 'Verification passed';
  if (review?.isAllThatIsLeft) return 'Verification needs review';
  return repairSteps.every(({ kind }) => kind === 'no-baseline')
    ? 'Verification could not be done'
    : 'Verification failed';
}

export function reportAsMarkdown(report: Report): string {
  const { message, repairSteps, checks, review, visual, analysis } = report;
  const list = (lines: string[]): string => lines.map((line) => `- ${asText(line)}`).join('\n');
  const { files, insertions, deletions } = analysis.diffstat;
  const sections: [string, string][] = [
    ['Repair steps', stepLines(repairSteps, asText)],
    [
      'Needs review',
      review
        ? `If these changes are meant, accept them with:\n\n${asCode(review.flag)}\n\nThe changes:\n\n${asCode(review.diff.trimEnd())}`
        : '',
    ],
    ['Checks', list(checks.map(checkLine))],
    ['Proof', proofLine(report)],
    ...testLists(report).map(([heading, lines]): [string, string] => [heading, list(shortenList(lines, MOST_SHOWN))]),
    ['Visual', list(visual?.results.map(visualLine) ?? [])],
    [`Changes: ${files} files, +${insertions} -${deletions}`, list(analysis.changedFiles)],
    [
      'Marks',
      list(analysis.signals.map(({ kind, file, line, text }) => `${file}:${line}: ${kind}${text ? `: ${text}` : ''}`)),
    ],
    ['Warnings', list(analysis.warnings)],
    ['Notes', list(analysis.notes)],
    ...checks.map(({ name, passed, outputTail }): [string, string] => [
      `Output of ${asText(name)}`,
      passed || !outputTail ? '' : asCode(outputTail),
    ]),
  ];
  const body = sections.filter(([, text]) => text).map(([title, text]) => `## ${title}\n\n${text}`);
  return `${[`# ${verdictOf(report)}`, asText(message), ...body].join('\n\n')}\n`;
}

/** The steps, or the whole report when a check failed in a way that gave none with a place. */
export function repairText(report: Report): string {
  const steps = report.repairSteps;
  const isVague = (step: Problem): boolean =>
    (step.kind === 'check-failed' && !steps.some(({ check, line }) => check === step.check && line)) ||
    step.kind === 'tests-broken';
  return shorten(
    steps.some(isVague) ? reportAsMarkdown({ ...report, review: undefined, proof: undefined }) : stepLines(steps, asIs),
    LONGEST_REPAIR,
  );
}

export function saveReport(folder: string, report: Report): void {
  writeFileAtomic(reportFile(folder, report.round, 'md'), reportAsMarkdown(report));
  writeFileAtomic(reportFile(folder, report.round, 'json'), JSON.stringify(report));
}
