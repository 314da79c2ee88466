// How all reporters word a result.
import { stripVTControlCharacters } from 'node:util';
import { allSteps, type CaseResult, type RunEntry, type RunResult, type StepResult } from '../store/run-result.ts';
import { MARKS, numbered, platformOf } from './standing.ts';
import { span } from './view/format.ts';

/** Text from an app, with nothing that could steer a terminal or break a parser. */
export function printable(text: string): string {
  return stripVTControlCharacters(text)
    .replace(/\r\n?/g, '\n')
    .replace(/[^\P{Cc}\n\t]|[\p{Cs}\ufffe\uffff]/gu, '\ufffd');
}

export function totalsLine({ totals: { passed, failed, error, flaky } }: RunResult): string {
  const parts = [
    `${passed} passed${flaky ? ` (${flaky} flaky)` : ''}`,
    failed && `${failed} failed`,
    error && `${error} ${error === 1 ? 'error' : 'errors'}`,
  ];
  return parts.filter(Boolean).join(', ');
}

/** Tells an entry from all others of its file. GitLab keeps only one of two tests with the same name. */
export function titleOf(entry: RunEntry): string {
  const platform = platformOf(entry);
  return `${entry.name}${platform ? ` [${platform}]` : ''}${entry.repetition ? ` (run ${entry.repetition})` : ''}`;
}

const causeLines = ({ cause = [] }: StepResult): string[] => cause.map((text) => `Likely cause: ${text}`);

/** Why a case did not pass, with the likely causes first. */
export function failureText(result: CaseResult): string | undefined {
  const culprit = allSteps(result).find(({ ok }) => !ok);
  return result.message && [...(culprit ? causeLines(culprit) : []), result.message].join('\n');
}

/** What the case's message says beyond its failed step, as that a device or a browser was lost. */
export function afterword(result: CaseResult): string[] {
  const { message = '' } = result;
  const own = allSteps(result).find(({ ok }) => !ok)?.message;
  const at = own ? message.indexOf(`: ${own}`) : -1;
  const rest = (at < 0 ? message : message.slice(at + `: ${own}`.length)).trim();
  return rest && !result.ok ? [rest] : [];
}

/** The page's errors that no cause has named. */
const otherPageErrors = ({ cause = [], pageErrors = [] }: StepResult): string[] =>
  pageErrors.filter((text) => !cause.some((one) => one.includes(text)));

/** What there is to say of a step besides its verdict. */
export function stepNotes(step: StepResult): string[] {
  const { message, place, evidence = [] } = step;
  return [
    ...causeLines(step),
    ...(message ? [message] : []),
    ...(place ? [`at ${place}`] : []),
    ...otherPageErrors(step).map((text) => `page error: ${text}`),
    ...evidence.flatMap(({ name, path }) => (path && message ? [`${name}: ${path}`] : [])),
  ];
}

export const indent = (text: string, spaces: number): string => text.replace(/^/gm, ' '.repeat(spaces));

/** Every step on a line. */
export function transcript(result: CaseResult): string {
  const lines = numbered(result).flatMap(([number, step]) => [
    `${MARKS[step.verdict]} ${number}. ${step.title}${step.verdict === 'skipped' ? ' (not run)' : ` (${span(step.ms)})`}`,
    ...stepNotes(step).map((note) => indent(note, 4)),
  ]);
  const head = result.baseUrl ? [`Base URL: ${result.baseUrl}`] : [];
  return [...head, ...lines, ...(result.checklist ?? []).map((item) => `[ ] ${item}`)].join('\n');
}
