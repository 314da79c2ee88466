// Finds the SQL among a call's arguments, and the dialect that the server will read it in.
import type { ServerPlan } from '../../config/plan.ts';
import { asObject, isObject, type JsonObject } from '../../core/objects.ts';
import { wordsOf } from '../../core/text.ts';
import { startsLikeSql } from '../../sql/statement-words.ts';
import type { Dialect } from '../../sql/verdict.ts';
import type { Entry } from '../mounts/listing.ts';
import type { ToolFacts } from './tool-facts.ts';

const NAMED_SQL = /(^| )sqls?( (query|queries|statements?|text|string|script|command|code))?$/;
const MAY_HOLD_SQL = /^((query|statement)( (text|string))?|queries|statements|stmt|q|script|command)$/;
const ANY_TEXT = /^(text|input|code|cmd|source|body)$/;
const DATABASE_WORD = /^(sql|mysql|mariadb|postgres|postgresql|pg|psql|sqlite|mssql|duckdb)$/;
const SEARCH_WORD = /^(search|find|lookup)$/;

/** An argument called `query` is as often a search or GraphQL, so the tool or the text must say that it is SQL. */
function holdsSql(argument: string, text: string, server: ServerPlan, tool: ToolFacts): boolean {
  const name = wordsOf(argument).join(' ');
  if (NAMED_SQL.test(name)) return true;
  if (!MAY_HOLD_SQL.test(name)) {
    const runsQueries =
      server.rules?.sqlDialect || tool.words.some((word) => word === 'query' || DATABASE_WORD.test(word));
    const isSearch = tool.words.some((word) => SEARCH_WORD.test(word));
    return ANY_TEXT.test(name) && Boolean(runsQueries) && !isSearch && startsLikeSql(text);
  }
  const { description } = asObject(asObject(tool.inputSchema.properties)[argument]);
  if (/\bSQL\b/i.test(String(description))) return true;
  if (tool.words.some((word) => SEARCH_WORD.test(word))) return false;
  if (server.rules?.sqlDialect || tool.words.some((word) => DATABASE_WORD.test(word))) return true;
  // A shell has commands and scripts too, and some of them start like SQL.
  return !/^(script|command|q)$/.test(name) && startsLikeSql(text);
}

export function findSql(args: JsonObject, server: ServerPlan, tool: ToolFacts): string[] {
  if (tool.definition) return tool.definition.sql === undefined ? [] : [String(args[tool.definition.sql])];
  const visit = (argument: string, value: unknown): string[] => {
    if (Array.isArray(value)) return value.flatMap((item) => visit(argument, item));
    if (isObject(value)) return Object.entries(value).flatMap(([name, item]) => visit(name, item));
    return typeof value === 'string' && value !== '' && holdsSql(argument, value, server, tool) ? [value] : [];
  };
  return visit('', args);
}

/** From the catalog, else from the address that the server is given. Undefined when neither tells. */
export function dialectOf({ rules, launch }: ServerPlan): Dialect | undefined {
  if (rules?.sqlDialect || launch.kind !== 'process') return rules?.sqlDialect;
  const given = [...launch.args, ...Object.entries(launch.env).map(([name, value]) => `${name}=${value}`)].join('\n');
  const isPostgres = /\bpostgres(ql)?:\/\/|^PGHOST=/m.test(given);
  const isMysql = /\b(mysql|mariadb):\/\/|^MYSQL_HOST=/m.test(given);
  return isPostgres === isMysql ? undefined : isPostgres ? 'postgres' : 'mysql';
}

export function isDatabase(server: ServerPlan, tools: readonly Entry[] = []): boolean {
  if (dialectOf(server)) return true;
  if (server.use !== undefined) return false;
  const isNamedSo = (name: string): boolean =>
    wordsOf(name).some((word) => DATABASE_WORD.test(word) || /^(db|dbhub|database|mongo(db)?|query|rows)$/.test(word));
  const takesSql = ({ inputSchema }: Entry): boolean =>
    Object.keys(asObject(asObject(inputSchema).properties)).some((name) => NAMED_SQL.test(wordsOf(name).join(' ')));
  return isNamedSo(server.key) || tools.some((tool) => isNamedSo(tool.name) || takesSql(tool));
}
