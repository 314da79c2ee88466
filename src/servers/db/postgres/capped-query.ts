import type pg from 'pg';
import { ExactNumber, stringifyJson } from '../../../core/json.ts';
import type { Statement } from '../driver.ts';
import { RowCollector } from '../rows.ts';

const TEXT_OID = 25;

export interface Field {
  name: string;
  dataTypeID: number;
}

function parameter(value: unknown): string | null {
  if (value === null || value === undefined) return null;
  if (!Array.isArray(value)) {
    return typeof value !== 'object' || value instanceof ExactNumber ? String(value) : stringifyJson(value);
  }
  const element = (item: unknown): string => {
    const text = parameter(item);
    return text === null ? 'NULL' : Array.isArray(item) ? text : `"${text.replace(/["\\]/g, '\\$&')}"`;
  };
  return `{${value.map(element)}}`;
}

/**
 * One statement in the extended protocol, which takes no second one. The server stops one row past the cap, and every
 * value arrives as its own text. The driver's own queries read to the end, and turn values into doubles and Dates.
 */
export class CappedQuery implements pg.Submittable {
  readonly rows: RowCollector<string>;
  fields: Field[] = [];
  /** Such as `UPDATE 3`. */
  tag = '';
  readonly done: Promise<void>;
  handleReadyForQuery: () => void = () => {};
  handleError: (error: Error) => void = () => {};

  constructor(private readonly statement: Statement) {
    this.rows = new RowCollector(statement.maxRows);
    this.done = new Promise((resolve, reject) => {
      [this.handleReadyForQuery, this.handleError] = [resolve, reject];
    });
  }

  submit(connection: pg.Connection): void {
    const { sql, params, maxRows } = this.statement;
    connection.stream.cork();
    connection.parse({ name: '', text: sql, types: [] }, true);
    connection.bind({ values: params.map(parameter) }, true);
    connection.describe({ type: 'P' }, true);
    connection.execute({ rows: String(maxRows + 1) }, true);
    connection.sync();
    connection.stream.uncork();
  }

  handleRowDescription({ fields }: { fields: Field[] }): void {
    this.fields = fields;
    this.rows.start(fields);
  }

  handleDataRow({ fields }: { fields: (string | null)[] }): void {
    this.rows.add(fields);
  }

  handleCopyData({ chunk }: { chunk: Buffer }): void {
    if (this.fields.length === 0) this.handleRowDescription({ fields: [{ name: 'line', dataTypeID: TEXT_OID }] });
    this.rows.add([chunk.toString().replace(/\n$/, '')]);
  }

  handleCopyInResponse(connection: pg.Connection & { sendCopyFail(reason: string): void }): void {
    connection.sendCopyFail('there is no input to copy from; use INSERT');
    connection.sync();
  }

  handleCommandComplete({ text }: { text: string }): void {
    this.tag = text;
  }

  handlePortalSuspended(): void {}

  handleEmptyQuery(): void {}
}
