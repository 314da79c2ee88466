import { LIMITS, LimitError } from '../core/limits.ts';
import { inspectMysql, statementsOf } from './mysql.ts';
import { tokenize } from './mysql-tokens.ts';
import { startsLikeSql } from './statement-words.ts';
import { type Dialect, refused, SEVERAL_STATEMENTS, type Verdict } from './verdict.ts';

async function asPostgres(sql: string): Promise<Verdict> {
  return (await import('./postgres.ts')).inspectPostgres(sql);
}

/** SQLite, SQL Server and their like know no backslash escapes or `#` comments, and may need no semicolon. */
function hidesStatement(sql: string): boolean {
  const tokens = tokenize(sql, { standard: true, noBackslashEscapes: true });
  const [, ...later] = statementsOf(tokens).filter((one, at) => at === 0 || one.at(-1)?.kind !== 'unclosed');
  return (
    later.some(([first]) => first?.kind === 'word' && startsLikeSql(first.text)) ||
    tokens.some(
      ({ kind, text }, at) =>
        kind === 'word' && /^(exec|execute|truncate)$/.test(text) && tokens[at + 1]?.kind === 'word',
    )
  );
}

/** A read in one dialect passes, unless another dialect could read an effect in the same text. */
async function inspectUnknown(sql: string): Promise<Verdict> {
  const postgres = await asPostgres(sql);
  if (postgres.refusal && !postgres.isUnparsed) return postgres;
  if (postgres.refusal) {
    const mysql = inspectMysql(sql);
    return !mysql.refusal && hidesStatement(sql) ? refused(SEVERAL_STATEMENTS) : mysql;
  }
  // MySQL stops at a first word that it does not know, as after a nested comment, and at a dollar-quoted string.
  const first = tokenize(sql).find(({ kind }) => kind !== 'symbol')?.text ?? '';
  if (first === 'copy' || !startsLikeSql(first)) return postgres;
  const mysql = inspectMysql(sql, { standard: /\$\w*\$/.test(sql) });
  return mysql.refusal && !mysql.isUnparsed ? mysql : postgres;
}

export async function inspectSql(sql: string, dialect: Dialect | undefined): Promise<Verdict> {
  if (Buffer.byteLength(sql) > LIMITS.sql.max)
    throw new LimitError(LIMITS.sql, 'The SQL', 'Pass long values in params.');
  if (dialect === undefined) return inspectUnknown(sql);
  return dialect === 'mysql' ? inspectMysql(sql) : asPostgres(sql);
}
