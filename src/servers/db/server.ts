// The `postgres` and `mysql` servers: the same two tools over two drivers.
import * as z from 'zod';
import { messageOf, UserError } from '../../core/errors.ts';
import type { Finding, InProcessServer, ServerFactory, ServerSettings } from '../../core/in-process-server.ts';
import { LIMITS } from '../../core/limits.ts';
import { OnFirstUse } from '../../core/on-first-use.ts';
import { didYouMean, quote } from '../../core/text.ts';
import { defineTool } from '../../core/tool.ts';
import type { Database } from './database.ts';
import type { Driver, Session } from './driver.ts';
import { DEFAULT_STATEMENT_TIMEOUT_MS } from './options.ts';

const DEFAULT_MAX_ROWS = 1000;

interface Engine {
  title: string;
  placeholders: string;
  load(env: ServerSettings['env']): Promise<Driver>;
}

async function describe(session: Session, table: string | undefined): Promise<object> {
  const found = table === undefined ? undefined : await session.describeTable(table);
  if (found) return found;
  const { rows: tables, truncated } = await session.listTables();
  if (table === undefined) return { tables, truncated };
  const hint = didYouMean(
    table,
    tables.map(({ name }) => String(name)),
  );
  throw new UserError(`There is no table ${quote(table)}.${hint} Leave "table" out to list them all.`);
}

function createServer(engine: Engine, { key, env, options, readOnly = true }: ServerSettings): InProcessServer {
  const database = new OnFirstUse<Database>(async () => {
    const driver = await engine.load(env).catch((error: unknown) => {
      throw new UserError(`The database "${key}" is not set up right in servers.${key}.env: ${messageOf(error)}`);
    });
    const timeoutMs = Number(options.statementTimeoutMs?.value ?? DEFAULT_STATEMENT_TIMEOUT_MS);
    return new (await import('./database.ts')).Database(key, driver, timeoutMs);
  });

  const query = defineTool({
    name: 'query',
    description:
      `Runs one ${readOnly ? 'read-only SQL statement' : 'SQL statement, which may write and commits at once,'} on ` +
      `${engine.title}. Returns columns, rows as objects, rowCount and truncated. Values are exact: decimals, times ` +
      'and integers beyond 2^53 come as text.',
    input: z.strictObject({
      sql: z.string().describe(`One statement, with ${engine.placeholders} for params.`),
      params: z.array(z.unknown()).optional().describe('The values of the placeholders.'),
      maxRows: z.int().min(1).max(LIMITS.queryRows.max).default(DEFAULT_MAX_ROWS).describe('Reading stops here.'),
    }),
    effect: readOnly ? 'read' : 'destructive',
    sql: 'sql',
    run: async ({ sql, params = [], maxRows }, { signal, isHeldReadOnly }) =>
      (await database.get()).query({ sql, params, maxRows }, { readOnly: readOnly || isHeldReadOnly, signal }),
  });

  const describeTool = defineTool({
    name: 'describe',
    description: `Lists the tables and views of ${engine.title}, or one table's columns, keys and indexes.`,
    input: z.strictObject({ table: z.string().min(1).optional().describe('`orders` or `schema.orders`.') }),
    effect: 'read',
    run: async ({ table }, { signal }) =>
      (await database.get()).use({ readOnly: true, signal }, (session) => describe(session, table)),
  });

  async function check(): Promise<Finding[]> {
    try {
      const opened = await database.get();
      const statement = { sql: 'select version() as version', params: [], maxRows: 1 };
      const { rows } = await opened.query(statement, { readOnly: true, signal: new AbortController().signal });
      return [
        { ok: true, text: `${opened.address} answers, ${readOnly ? 'read-only' : 'WRITABLE'}: ${rows[0]?.version}` },
      ];
    } catch (error) {
      return [{ ok: false, text: messageOf(error) }];
    }
  }

  return { tools: [query, describeTool], check, close: async () => (await database.ifOpened())?.close() };
}

const POSTGRES: Engine = {
  title: 'the PostgreSQL database',
  placeholders: '$1, $2',
  load: async (env) => (await import('./postgres/driver.ts')).postgresDriver(env),
};
const MYSQL: Engine = {
  title: 'the MySQL or MariaDB database',
  placeholders: '?',
  load: async (env) => (await import('./mysql/driver.ts')).mysqlDriver(env),
};

export const postgresServer: ServerFactory = (settings) => createServer(POSTGRES, settings);
export const mysqlServer: ServerFactory = (settings) => createServer(MYSQL, settings);
