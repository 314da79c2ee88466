// Takes the secrets out of a snapshot as it streams past. Its strings come last, one on each line.
import type { Redactor } from '../../../secrets/redactor.ts';

const STRINGS = '"strings":[';
const LITERAL = /"(?:[^"\\\n]|\\.)*"/g;

export class Scrubber {
  private held = '';
  private isInStrings = false;

  constructor(private readonly redactor: Redactor) {}

  /** What can be written now. */
  take(chunk: string, isLast = false): string {
    const text = this.held + chunk;
    const start = this.isInStrings ? 0 : text.indexOf(STRINGS);
    if (start < 0) {
      this.held = isLast ? '' : text.slice(-STRINGS.length);
      return text.slice(0, text.length - this.held.length);
    }
    const from = this.isInStrings ? 0 : start + STRINGS.length;
    const end = isLast ? text.length : Math.max(from, text.lastIndexOf('\n') + 1);
    [this.isInStrings, this.held] = [true, text.slice(end)];
    return text.slice(0, from) + this.scrubbed(text.slice(from, end));
  }

  /** One search of all the lines is far quicker than one of each, but its spans may cut through their quotes. */
  private scrubbed(lines: string): string {
    const spans = this.redactor.find(lines);
    if (spans.length === 0) return lines;
    return lines.replace(LITERAL, (literal: string, at: number) =>
      spans.some(({ start, end }) => start < at + literal.length && end > at)
        ? JSON.stringify(this.redactor.text(JSON.parse(literal)))
        : literal,
    );
  }
}
