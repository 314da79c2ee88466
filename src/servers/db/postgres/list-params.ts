// A list in `params` is an array or a JSON document, and only the server knows which the statement takes.
import type pg from 'pg';
import { stringifyJson } from '../../../core/json.ts';
import type { Statement } from '../driver.ts';

const JSON_OIDS = new Set([114, 3802]);

/** Has the statement parsed, and not run. */
function parameterTypes(client: pg.Client, sql: string): Promise<number[]> {
  let oids: number[] = [];
  const note = ({ dataTypeIDs }: { dataTypeIDs: number[] }): void => {
    oids = dataTypeIDs;
  };
  return new Promise<number[]>((resolve, reject) => {
    client.query({
      submit(connection: pg.Connection): void {
        connection.once('parameterDescription', note);
        connection.parse({ name: '', text: sql, types: [] }, true);
        connection.describe({ type: 'S' }, true);
        connection.sync();
      },
      handleRowDescription(): void {},
      handleReadyForQuery: () => resolve(oids),
      handleError: reject,
    });
  }).finally(() => client.connection.off('parameterDescription', note));
}

export async function withJsonLists(client: pg.Client, statement: Statement): Promise<Statement> {
  if (!statement.params.some(Array.isArray)) return statement;
  const oids = await parameterTypes(client, statement.sql);
  const params = statement.params.map((value, at) =>
    Array.isArray(value) && JSON_OIDS.has(oids[at] ?? 0) ? stringifyJson(value) : value,
  );
  return { ...statement, params };
}
