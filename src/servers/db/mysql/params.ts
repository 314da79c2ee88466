// Parameters are written into the text, because the binary protocol would give 0.1 back as 0.10000000149011612.
import { isNumber } from '../../../compare/numbers.ts';
import { UserError } from '../../../core/errors.ts';
import { stringifyJson } from '../../../core/json.ts';
import { type Lexing, tokenize } from '../../../sql/mysql-tokens.ts';
import type { Statement } from '../driver.ts';

function literal(value: unknown, lexing: Lexing): string {
  if (value === null || typeof value === 'boolean' || isNumber(value)) return String(value);
  if (Array.isArray(value)) return value.map((item) => literal(item, lexing)).join(', ') || 'null';
  const text = typeof value === 'string' ? value : stringifyJson(value);
  if (text.includes('\0')) return `_utf8mb4 x'${Buffer.from(text).toString('hex')}'`;
  return `'${text.replace(lexing.noBackslashEscapes ? /'/g : /['\\]/g, '$&$&')}'`;
}

/** A `?` in a string or a comment is no placeholder. A list fills `in (?)`. */
export function withParams({ sql, params }: Statement, lexing: Lexing): string {
  const places = tokenize(sql, lexing).filter(({ kind, text }) => kind === 'symbol' && text === '?');
  if (places.length !== params.length) {
    throw new UserError(
      `The SQL has ${places.length} "?" placeholders, and params has ${params.length} values. Give one for each.`,
    );
  }
  let filled = '';
  let from = 0;
  for (const [index, { start }] of places.entries()) {
    filled += `${sql.slice(from, start)} ${literal(params[index], lexing)} `;
    from = start + 1;
  }
  return filled + sql.slice(from);
}
