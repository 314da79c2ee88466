// Changes to a file that a person keeps. Each touches only its own stretch of text.
import type { JsonObject } from '../../core/objects.ts';

export interface Format {
  /** Throws a `UserError` with file and line. */
  read(text: string, file: string): JsonObject;
  /** Copies the comments inside a member to above it, before it is replaced or removed. */
  liftRemarks(text: string, path: string[]): string;
  set(text: string, path: string[], value: unknown): string;
  remove(text: string, path: string[]): string;
}

export function splice(text: string, start: number, end: number, inserted = ''): string {
  const lineEnd = /\r\n|\r|\n/.exec(text)?.[0] ?? '\n';
  return text.slice(0, start) + inserted.replaceAll('\n', lineEnd) + text.slice(end);
}

export function startOfLine(text: string, offset: number): number {
  let start = offset;
  while (start > 0 && !'\r\n'.includes(text.charAt(start - 1))) start--;
  return start;
}

export function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(startOfLine(text, offset), offset))?.[0] ?? '';
}

/** Takes out a stretch, and its line too if nothing else is on it. */
export function cut(text: string, start: number, end: number): string {
  const lineStart = startOfLine(text, start);
  const rest = /^[ \t]*(\r\n|\r|\n|$)/.exec(text.slice(end))?.[0];
  const isAlone = rest !== undefined && text.slice(lineStart, start).trim() === '';
  return isAlone ? splice(text, lineStart, end + rest.length) : splice(text, start, end);
}

/** Puts `remarks` above what starts at `offset`, so that they outlast a change to it. */
export function withRemarks(text: string, offset: number, remarks: string[]): string {
  const indent = indentAt(text, offset);
  const lines = remarks.map((remark) => `${remark.replace(/\r\n?/g, '\n')}\n${indent}`);
  return splice(text, offset, offset, lines.join(''));
}

export function nested(path: string[], value: unknown): unknown {
  return path.reduceRight((inner, key) => ({ [key]: inner }), value);
}
