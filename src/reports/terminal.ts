// A line for each case as it ends. On a terminal, also a live line for each case that is running.
import { styleText } from 'node:util';
import type { CaseResult, RunEntry, RunResult } from '../store/run-result.ts';
import { MARKS, numbered, platformOf, type Standing, standingOf } from './standing.ts';
import { span } from './view/format.ts';
import { afterword, failureText, indent, printable, stepNotes, totalsLine } from './words.ts';

const COLOURS = { passed: 'green', failed: 'red', error: 'yellow', flaky: 'magenta' } as const;

/** Known by identity: give the same object from a case's first step to its end, and each worker its own. */
export interface RunningCase {
  readonly label: { readonly name: string };
  readonly device?: string | undefined;
}

export interface StepProgress {
  title: string;
  /** The steps before this one. */
  done: number;
  total: number;
}

const oneLine = (text: string): string => printable(text).replace(/\s+/g, ' ');

function findings(result: CaseResult): string[] {
  const lines = numbered(result).flatMap(([number, step]) => {
    const notes = stepNotes(step);
    return notes.length > 0
      ? [`${MARKS[step.verdict]} ${number}. ${step.title}`, ...notes.map((note) => indent(note, 4))]
      : [];
  });
  return [...lines, ...afterword(result)];
}

export class TerminalReporter {
  private readonly live = new Map<RunningCase, string>();
  /** A second case of one name is told apart by its file. */
  private readonly filesByName = new Map<string, string | undefined>();
  private linesDrawn = 0;
  private readonly isLive: boolean;

  constructor(private readonly out: NodeJS.WriteStream) {
    this.isLive = out.isTTY === true && process.env.TERM !== 'dumb';
  }

  onStep(running: RunningCase, { title, done, total }: StepProgress): void {
    if (!this.isLive) return;
    const { device, label } = running;
    this.live.set(running, oneLine(`… ${device ? `[${device}] ` : ''}${label.name} · ${done + 1}/${total} ${title}`));
    this.write('');
  }

  onEnd(running: RunningCase, entry: RunEntry): void {
    this.live.delete(running);
    const standing = standingOf(entry);
    const attempts = entry.earlierAttempts.length + 1;
    const platform = platformOf(entry);
    const firstFile = this.filesByName.get(entry.name) ?? entry.file;
    this.filesByName.set(entry.name, firstFile);
    const facts = [
      firstFile !== entry.file && entry.file,
      entry.repetition && `run ${entry.repetition}`,
      attempts > 1 && `attempt ${attempts}`,
      entry.steps.length > 0 && span(entry.ms),
    ].filter(Boolean);
    const head = oneLine(
      `${entry.name}${platform ? ` [${platform}]` : ''}${facts.length > 0 ? ` (${facts.join(', ')})` : ''}`,
    );
    const notes = [
      ...(entry.flaky ? entry.earlierAttempts.map((one, index) => `attempt ${index + 1}: ${failureText(one)}`) : []),
      ...findings(entry),
      ...(entry.ok && (entry.repetition ?? 1) === 1 ? (entry.checklist ?? []).map((item) => `[ ] ${item}`) : []),
    ];
    // A CI system takes a line that starts with :: or ## for a command.
    const body = notes.map((note) => `${indent(printable(note).replace(/^(\s*)(::|##)/gm, '$1· $2'), 4)}\n`);
    this.write(`${this.coloured(standing, `${MARKS[standing]} ${standing.padEnd(6)}`)} ${head}\n${body.join('')}`);
  }

  /** Erases the live lines. */
  clear(): void {
    this.live.clear();
    this.write('');
  }

  finish(run: RunResult): void {
    this.live.clear();
    const apps = [...new Set(run.cases.flatMap(({ baseUrl, device }) => (baseUrl && !device ? [baseUrl] : [])))];
    const where =
      apps.length === 0 ? '' : ` on ${apps.length > 1 ? `${apps.length} base URLs` : oneLine(apps[0] ?? '')}`;
    this.write(`\n${this.coloured(run.verdict, totalsLine(run))} in ${span(run.ms)}${where}\n`);
  }

  private coloured(standing: Standing, text: string): string {
    return this.isLive && this.out.hasColors() ? styleText(COLOURS[standing], text) : text;
  }

  /** Live lines are drawn with wrapping off, so that each takes one row and can be erased. */
  private write(text: string): void {
    const erase = this.linesDrawn > 0 ? `\r\x1b[${this.linesDrawn}A\x1b[J` : '';
    // What has scrolled off the screen cannot be erased.
    const shown = [...this.live.values()].slice(0, Math.max(1, (this.out.rows || 24) - 1));
    const lines = shown.map((line) => `${line}\n`).join('');
    this.out.write(erase + text + (lines && `\x1b[?7l${lines}\x1b[?7h`));
    this.linesDrawn = shown.length;
  }
}
