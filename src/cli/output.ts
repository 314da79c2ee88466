import { stripVTControlCharacters } from 'node:util';
import { stringifyJson } from '../core/json.ts';

/** Text from a server must not steer the terminal. */
function plain(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]/gu, '');
}

export function print(text: string): void {
  process.stdout.write(`${process.stdout.isTTY ? plain(text) : text}\n`);
}

export function printJson(value: unknown): void {
  print(stringifyJson(value, 2));
}

/** For the person at the terminal, apart from a command's result. */
export function note(text: string): void {
  process.stderr.write(`${plain(text)}\n`);
}

export function table(rows: string[][]): string {
  const widths = (rows[0] ?? []).map((_cell, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  return rows
    .map((row) =>
      row
        .map((cell, column) => cell.padEnd(widths[column] ?? 0))
        .join('  ')
        .trimEnd(),
    )
    .join('\n');
}
