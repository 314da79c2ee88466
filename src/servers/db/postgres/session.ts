import { once } from 'node:events';
import { connect } from 'node:net';
import type pg from 'pg';
import { UserError } from '../../../core/errors.ts';
import { LIMITS } from '../../../core/limits.ts';
import type { JsonObject } from '../../../core/objects.ts';
import { inspectPostgres } from '../../../sql/postgres.ts';
import type { Verdict } from '../../../sql/verdict.ts';
import {
  CONNECT_TIMEOUT_MS,
  type Definition,
  NO_TRANSACTIONS,
  type QueryResult,
  SERVER_TIMEOUT_MARGIN_MS,
  type Session,
  type Statement,
} from '../driver.ts';
import { CappedQuery } from './capped-query.ts';
import { type Ask, definitionsOf, describeTable, TABLES } from './catalog.ts';
import { withJsonLists } from './list-params.ts';
import { learnTypes, type PostgresType } from './types.ts';

const CANCEL_REQUEST = 80_877_102;
/** Strings are read as the guard reads them, and values are printed in full, in one form. */
const SETTINGS = [
  'standard_conforming_strings = on',
  'datestyle = iso',
  'extra_float_digits = 3',
  'bytea_output = hex',
];

export class PostgresSession implements Session {
  isAlive = true;
  private readonly types = new Map<number, PostgresType>();
  private readonly ask: Ask = (sql, ...params) => this.send({ sql, params, maxRows: LIMITS.queryRows.max });

  constructor(
    private readonly client: pg.Client,
    private readonly options: { readOnly: boolean; timeoutMs: number },
  ) {
    client.on('error', () => this.close());
  }

  async connect(): Promise<this> {
    await this.client.connect().catch((error: unknown) => {
      this.close();
      throw error;
    });
    return this;
  }

  /** A read's settings last for its transaction only, so that it leaves nothing behind in a pooler's session. */
  async begin(): Promise<void> {
    const { readOnly, timeoutMs } = this.options;
    const settings = [...SETTINGS, `statement_timeout = ${timeoutMs + SERVER_TIMEOUT_MARGIN_MS}`];
    const statements = settings.map((setting) => `set ${readOnly ? 'local' : 'session'} ${setting}`);
    await this.client.query([...(readOnly ? ['begin read only'] : []), ...statements].join('; '));
  }

  inspect({ sql }: Statement): Promise<Verdict> {
    return inspectPostgres(sql);
  }

  definitionsOf(verdict: Verdict): Promise<Definition[]> {
    return definitionsOf(this.ask, verdict);
  }

  async run(statement: Statement): Promise<QueryResult> {
    if (statement.sql.includes('\0')) throw new UserError('The SQL holds a NUL character. Take it out.');
    return this.send(await withJsonLists(this.client, statement));
  }

  private async send(statement: Statement): Promise<QueryResult> {
    const query = this.client.query(new CappedQuery(statement));
    await query.done;
    if (/^(BEGIN|START)/.test(query.tag)) throw new UserError(NO_TRANSACTIONS);
    await learnTypes(
      this.client,
      query.fields.map(({ dataTypeID }) => dataTypeID),
      this.types,
    );
    const columns = query.fields.map(({ name, dataTypeID }) => ({
      name,
      ...(this.types.get(dataTypeID) ?? { type: 'unknown', decode: String }),
    }));
    return query.rows.result(columns, Number(/\d+$/.exec(query.tag)?.[0] ?? 0));
  }

  listTables(): Promise<QueryResult> {
    return this.ask(TABLES);
  }

  describeTable(name: string): Promise<JsonObject | undefined> {
    return describeTable(this.ask, name);
  }

  /** Advisory locks outlive a rollback, and an operator or a policy can take one unseen. */
  async reset(): Promise<void> {
    await this.client.query('rollback; select pg_catalog.pg_advisory_unlock_all()');
  }

  /** The protocol's own request: it needs no login, and poolers pass it on. */
  async cancel(): Promise<void> {
    const { host, port, processID, secretKey } = this.client as pg.Client & { processID: number; secretKey: number };
    const request = Buffer.alloc(16);
    for (const [at, value] of [16, CANCEL_REQUEST, processID, secretKey].entries()) request.writeInt32BE(value, at * 4);
    const socket = host.startsWith('/') ? connect(`${host}/.s.PGSQL.${port}`) : connect(port, host);
    socket.setTimeout(CONNECT_TIMEOUT_MS, () => socket.destroy());
    await once(socket.end(request).resume(), 'close');
  }

  close(): void {
    if (!this.isAlive) return;
    this.isAlive = false;
    this.client.end().catch(() => {});
  }
}
