// What we ask of PostgreSQL's catalog.
import type { JsonObject } from '../../../core/objects.ts';
import { inspectPostgres, inspectPostgresFunction } from '../../../sql/postgres.ts';
import { IS_HARMLESS } from '../../../sql/postgres-functions.ts';
import { refused, type SqlName, type Verdict } from '../../../sql/verdict.ts';
import type { Definition, QueryResult } from '../driver.ts';

export type Ask = (sql: string, ...params: unknown[]) => Promise<QueryResult>;

const IS_USERS = `n.nspname !~ '^pg_' and n.nspname <> 'information_schema'`;
const KIND = `case c.relkind when 'v' then 'view' when 'm' then 'materialized view' when 'f' then 'foreign table' else 'table' end`;

const DEFINITIONS = `
  select 'the function ' || p.oid::regprocedure as title, p.proname as name, l.lanname as language,
         p.provolatile = 'v' as volatile,
         case when l.lanname in ('sql', 'plpgsql') then pg_get_functiondef(p.oid) end as definition
  from unnest($1::text[], $2::text[]) as used(schema, name)
  join pg_proc p on p.proname = used.name::name and p.prokind = 'f'
  join pg_namespace n on n.oid = p.pronamespace and ${IS_USERS}
  join pg_language l on l.oid = p.prolang
  where coalesce(n.nspname = used.schema, pg_function_is_visible(p.oid))
  union
  select 'the view ' || c.oid::regclass, c.relname, 'view', true, pg_get_viewdef(c.oid)
  from unnest($3::text[], $4::text[]) as used(schema, name)
  join pg_class c on c.relname = used.name::name and c.relkind = 'v'
  join pg_namespace n on n.oid = c.relnamespace and ${IS_USERS}
  where coalesce(n.nspname = used.schema, pg_table_is_visible(c.oid))`;

/** VOLATILE is the default, and says little. So a body is read where it can be, and the mark decides only the rest. */
async function judge({ name, language, volatile, definition }: JsonObject): Promise<Verdict> {
  const unread = 'the code cannot be checked, and is not declared STABLE';
  const harmless: Verdict = { functions: [], tables: [] };
  if (typeof definition !== 'string') return volatile && !IS_HARMLESS.test(String(name)) ? refused(unread) : harmless;
  const verdict = await (language === 'view'
    ? inspectPostgres(definition)
    : inspectPostgresFunction(definition, String(language)));
  if (!verdict.isUnparsed) return verdict;
  return volatile && language !== 'view' ? refused(unread) : harmless;
}

export async function definitionsOf(ask: Ask, { functions, tables }: Verdict): Promise<Definition[]> {
  const columns = (names: SqlName[]): unknown[] => {
    const distinct = [...new Map(names.map((one) => [`${one.schema}.${one.name}`, one])).values()];
    return [distinct.map(({ schema }) => schema), distinct.map(({ name }) => name)];
  };
  const { rows } = await ask(DEFINITIONS, ...columns(functions), ...columns(tables));
  return Promise.all(rows.map(async (row) => ({ title: String(row.title), verdict: await judge(row) })));
}

export const TABLES = `
  select n.nspname as schema, c.relname as name, ${KIND} as kind
  from pg_class c join pg_namespace n on n.oid = c.relnamespace
  where c.relkind in ('r', 'p', 'v', 'm', 'f') and not c.relispartition and ${IS_USERS} order by 1, 2`;

/** The name as it is stored comes first, then as SQL would fold or quote it; a visible table before any other. */
const TABLE = `
  select c.oid, n.nspname as schema, c.relname as name, ${KIND} as kind
  from pg_class c join pg_namespace n on n.oid = c.relnamespace,
       lateral (values (c.relname::text), (n.nspname || '.' || c.relname)) as spelt(name)
  where c.relkind in ('r', 'p', 'v', 'm', 'f') and spelt.name in ($1, lower($1), replace($1, '"', ''))
  order by spelt.name = $1 desc, pg_table_is_visible(c.oid) desc, n.nspname limit 1`;

const COLUMNS = `
  select attname as name, format_type(atttypid, atttypmod) as type, not attnotnull as nullable,
         pg_get_expr(adbin, adrelid) as "default"
  from pg_attribute left join pg_attrdef on adrelid = attrelid and adnum = attnum
  where attrelid = $1 and attnum > 0 and not attisdropped order by attnum`;

const namesOf = (table: string, numbers: string): string =>
  `array(select attname from unnest(${numbers}) with ordinality as k(number, place)
         join pg_attribute on attrelid = ${table} and attnum = k.number order by k.place)`;

const KEYS = `
  select conname as name, contype = 'p' as "isPrimary", ${namesOf('conrelid', 'conkey')} as columns,
         confrelid::regclass::text as "table", ${namesOf('confrelid', 'confkey')} as "references"
  from pg_constraint where conrelid = $1 and contype in ('p', 'f') order by conname`;

const INDEXES = `
  select c.relname as name,
         array(select pg_get_indexdef(indexrelid, k, true) from generate_series(1, indnkeyatts) k) as columns,
         indisunique as "unique", pg_get_expr(indpred, indrelid) as "where"
  from pg_index join pg_class c on c.oid = indexrelid where indrelid = $1 order by 1`;

export async function describeTable(ask: Ask, name: string): Promise<JsonObject | undefined> {
  const [found] = (await ask(TABLE, name)).rows;
  if (!found) return undefined;
  const { oid, ...table } = found;
  const keys = (await ask(KEYS, oid)).rows;
  return {
    ...table,
    columns: (await ask(COLUMNS, oid)).rows,
    primaryKey: keys.find(({ isPrimary }) => isPrimary)?.columns ?? [],
    foreignKeys: keys.flatMap(({ isPrimary, ...key }) => (isPrimary ? [] : [key])),
    indexes: (await ask(INDEXES, oid)).rows.map(({ where, ...index }) => (where ? { ...index, where } : index)),
  };
}
