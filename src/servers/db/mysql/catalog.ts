// What we ask of MySQL's and MariaDB's information_schema.
import type { JsonObject } from '../../../core/objects.ts';
import { groupBy } from '../../../core/objects.ts';
import { inspectMysql, inspectMysqlFunction } from '../../../sql/mysql.ts';
import type { Lexing } from '../../../sql/mysql-tokens.ts';
import { refused, type SqlName, type Verdict } from '../../../sql/verdict.ts';
import type { Definition, QueryResult } from '../driver.ts';

export type Ask = (sql: string, ...params: unknown[]) => Promise<QueryResult>;

export function lexingOf(sqlMode: unknown): Lexing {
  const modes = String(sqlMode).split(',');
  return { noBackslashEscapes: modes.includes('NO_BACKSLASH_ESCAPES'), ansiQuotes: modes.includes('ANSI_QUOTES') };
}

const FUNCTIONS = `
  select routine_schema as db, routine_name as name, routine_definition as body, sql_data_access as access, sql_mode as mode
  from information_schema.routines
  where routine_type = 'FUNCTION' and routine_schema = coalesce(?, database()) and routine_name in (?)`;

const VIEWS = `
  select table_schema as db, table_name as name, view_definition as body from information_schema.views
  where table_schema = coalesce(?, database()) and lower(table_name) in (?)`;

/** The server does not hold a function to what it declares, so its body is read too, where the account may see it. */
function judgeFunction({ db, body, access, mode }: JsonObject): Verdict {
  if (access === 'MODIFIES SQL DATA') return refused('MODIFIES SQL DATA is declared');
  // The helpers of the sys schema keep settings in session variables, which end with the call.
  const verdict = inspectMysqlFunction(db === 'sys' ? '' : String(body ?? ''), lexingOf(mode));
  const inItsSchema = (names: SqlName[]): SqlName[] =>
    names.map(({ schema, name }) => ({ schema: schema ?? String(db), name }));
  return { ...verdict, functions: inItsSchema(verdict.functions), tables: inItsSchema(verdict.tables) };
}

function judgeView({ body }: JsonObject): Verdict {
  const verdict = inspectMysql(String(body));
  return verdict.isUnparsed ? { functions: [], tables: [] } : verdict;
}

/** A dotted name may start with a schema or with a table's alias, so only schemas that exist are asked about. */
export async function definitionsOf(ask: Ask, { functions, tables }: Verdict): Promise<Definition[]> {
  const qualifiers = [...new Set([...functions, ...tables].flatMap(({ schema }) => schema?.toLowerCase() ?? []))];
  const schemas = 'select schema_name as name from information_schema.schemata where lower(schema_name) in (?)';
  const existing = qualifiers.length > 0 ? (await ask(schemas, qualifiers)).rows.map(({ name }) => String(name)) : [];
  const definitions: Definition[] = [];
  for (const schema of [undefined, ...existing.filter((name) => !/^(information|performance)_schema$/i.test(name))]) {
    for (const [kind, sql, names, judge] of [
      ['function', FUNCTIONS, functions, judgeFunction],
      ['view', VIEWS, tables, judgeView],
    ] as const) {
      const here = names.filter((one) => one.schema?.toLowerCase() === schema?.toLowerCase());
      if (here.length === 0) continue;
      const { rows } = await ask(sql, schema ?? null, [...new Set(here.map(({ name }) => name.toLowerCase()))]);
      definitions.push(...rows.map((row) => ({ title: `the ${kind} ${row.db}.${row.name}`, verdict: judge(row) })));
    }
  }
  return definitions;
}

const TABLE_FIELDS = `select table_schema as \`schema\`, table_name as name,
  case when table_type like '%VIEW' then 'view' when table_type = 'SEQUENCE' then 'sequence' else 'table' end as kind
  from information_schema.tables`;

export const TABLES = `${TABLE_FIELDS}
  where coalesce(table_schema = database(), table_schema not in ('mysql', 'sys', 'information_schema', 'performance_schema'))
  order by 1, 2`;

const OF_TABLE = 'where table_schema = ? and table_name = ?';
const COLUMNS = `
  select column_name as name, cast(column_type as char) as type, is_nullable as nullable,
         cast(column_default as char) as \`default\`, extra as extra
  from information_schema.columns ${OF_TABLE} order by ordinal_position`;
const FOREIGN_KEYS = `
  select constraint_name as name, column_name as col, referenced_table_name as target, referenced_column_name as ref
  from information_schema.key_column_usage ${OF_TABLE} and referenced_table_name is not null order by 1, ordinal_position`;
const INDEXES = `
  select index_name as name, column_name as col, non_unique as repeats
  from information_schema.statistics ${OF_TABLE} order by 1, seq_in_index`;

function byName(rows: JsonObject[]): [name: unknown, parts: JsonObject[]][] {
  return [...groupBy(rows, ({ name }) => name)];
}

export async function describeTable(ask: Ask, written: string): Promise<JsonObject | undefined> {
  const find = async (schema: string | null, name: string): Promise<JsonObject | undefined> =>
    (await ask(`${TABLE_FIELDS} where table_schema = coalesce(?, database()) and table_name = ?`, schema, name))
      .rows[0];
  const [name = '', schema = null] = written.replaceAll('`', '').split('.').reverse();
  const table = (await find(null, written)) ?? (await find(schema, name));
  if (!table) return undefined;
  const about = async (sql: string): Promise<JsonObject[]> => (await ask(sql, table.schema, table.name)).rows;
  const indexes = byName(await about(INDEXES)).map(([index, parts]) => ({
    name: index,
    columns: parts.map(({ col }) => col),
    unique: Number(parts[0]?.repeats) === 0,
  }));
  return {
    ...table,
    columns: (await about(COLUMNS)).map(({ extra, ...column }) => ({
      ...column,
      nullable: column.nullable === 'YES',
      // MariaDB writes no default as the word NULL, and a text default in quotes.
      default: column.default === 'NULL' ? null : column.default,
      ...(extra ? { extra } : {}),
    })),
    primaryKey: indexes.find((index) => index.name === 'PRIMARY')?.columns ?? [],
    foreignKeys: byName(await about(FOREIGN_KEYS)).map(([key, parts]) => ({
      name: key,
      columns: parts.map(({ col }) => col),
      table: parts[0]?.target,
      references: parts.map(({ ref }) => ref),
    })),
    indexes,
  };
}
