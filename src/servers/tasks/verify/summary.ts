// A verification for a pull request: a short summary, and annotations on the lines in question.
import { join } from 'node:path';
import { shorten, shortenList } from '../../../core/text.ts';
import type { Annotation } from '../../../reports/github.ts';
import { printable } from '../../../reports/words.ts';
import type { Report } from './report.ts';
import { lineRanges, proofLine, testLists, verdictOf } from './report-text.ts';

const MOST_SHOWN = 10;
const LONGEST_DIFF = 8000;

const fenceFor = (text: string, least: number): string =>
  '`'.repeat([...text.matchAll(/`+/g)].reduce((most, [run]) => Math.max(most, run.length + 1), least));

/** The project's text goes in as code, since Markdown would make links, pictures and mentions of it. */
function inline(text: string): string {
  const line = shorten(printable(text).replace(/\s+/g, ' '), 300);
  return `${fenceFor(line, 1)} ${line} ${fenceFor(line, 1)}`;
}

const block = (language: string, text: string): string =>
  `${fenceFor(text, 3)}${language}\n${printable(text).trimEnd()}\n${fenceFor(text, 3)}`;
const list = (lines: string[]): string =>
  shortenList(lines.map(inline), MOST_SHOWN)
    .map((line) => `- ${line}`)
    .join('\n');

export function summaryOf(report: Report): string {
  const { passed, repairSteps, checks, tests, review, analysis } = report;
  const { added = 0, removed = 0, changed = 0, renamed = 0 } = tests?.counts ?? {};
  const facts = [
    ['Checks', checks.map((check) => `${inline(check.name)} ${check.passed ? 'passed' : 'failed'}`).join(', ')],
    [
      'Tests',
      `${added} added, ${removed} removed, ${changed} changed${renamed ? `, ${renamed} renamed or moved` : ''}`,
    ],
    [
      'Proof',
      proofLine(report) || (checks.some(({ tests }) => tests) ? 'Not needed.' : 'None: no check reports tests.'),
    ],
  ];
  const folded = (heading: string, lines: string[]): string =>
    `<details><summary>${heading}</summary>\n\n${list(lines)}\n\n</details>`;
  const parts = [
    `### ${passed ? '✅' : review?.isAllThatIsLeft ? '👀' : '❌'} ${verdictOf(report)}`,
    facts.map(([name, text]) => `- **${name}:** ${text || 'none'}`).join('\n'),
    repairSteps.length > 0 &&
      `**Problems**\n\n${list(repairSteps.map(({ file, problem }) => (file ? `${file}: ${problem}` : problem)))}`,
    review &&
      `If these changes are meant, accept them with:\n\n${block('', review.flag)}\n\n${block('diff', shorten(review.diff, LONGEST_DIFF))}`,
    analysis.warnings.length > 0 && `**Warnings**\n\n${list(analysis.warnings)}`,
    ...testLists(report).map(([heading, lines]) => folded(heading, lines)),
  ];
  return `${parts.filter(Boolean).join('\n\n')}\n`;
}

/** The gravest come first, since GitHub shows only ten of each level. */
export function annotationsOf({ repairSteps, proof, analysis }: Report, project: string): Annotation[] {
  const all: Annotation[] = [
    ...repairSteps.map(({ kind, file, line, problem, action }) => ({
      level: 'error' as const,
      file,
      line,
      title: kind,
      message: `${problem}\n${action}`,
    })),
    ...analysis.signals
      .filter(({ kind }) => kind === 'test-input')
      .map(({ file, line, test }) => ({
        level: 'warning' as const,
        file,
        line,
        message: `This compares against a literal input of the test "${test}".`,
      })),
    ...(proof?.assertNothing ?? []).map(({ title, file, line }) => ({
      level: 'warning' as const,
      file,
      line,
      message: `The test "${title}" asserts nothing.`,
    })),
    ...(proof?.unrunLines ?? []).flatMap(({ file, lines }) =>
      lineRanges(lines)
        .slice(0, MOST_SHOWN)
        .map(([line, endLine]) => ({
          level: 'notice' as const,
          file,
          line,
          endLine,
          message: 'No test ran these changed lines.',
        })),
    ),
  ];
  return all.map((one) => ({ ...one, file: one.file && join(project, one.file) }));
}
