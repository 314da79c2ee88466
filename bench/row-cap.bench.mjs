// The gateway's memory after a capped `select *` on ten million rows, against the same on a small table.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { importSource } from '../scripts/source.mjs';
import installMariadb from '../test/programs/mariadb.mjs';
import installPostgres from '../test/programs/postgres.mjs';
import { CLI, startClient } from './support/client.mjs';
import { median, memoryOf, reportRatio, scratchFolder } from './support/measure.mjs';

const ROUNDS = 5;
const SIZES = { small: 2000, huge: 10_000_000 };
/** Resident memory differs by a few percent between two identical runs. */
const NOISE = 1.05;
const { startMysql, startPostgres } = await importSource('test/support/databases.ts');
const ENGINES = {
  postgres: {
    start: () => startPostgres(installPostgres()),
    create: (name, rows) =>
      `create unlogged table ${name} as select n, 'row ' || n as label from generate_series(1, ${rows}) n`,
  },
  mysql: {
    start: () => startMysql(installMariadb()),
    create: (name, rows) =>
      `create table ${name} engine = myisam select seq, concat('row ', seq) as label from seq_1_to_${rows}`,
  },
};

async function measure(cwd, tool, table) {
  const client = await startClient([CLI], { cwd, env: { ...process.env, QUALIEN_MCP_HOME: join(cwd, 'home') } });
  await client.call(tool, { sql: 'select 1' });
  const startedAt = performance.now();
  const { structuredContent } = await client.call(tool, { sql: `select * from ${table}` });
  const sample = { ms: performance.now() - startedAt, mb: memoryOf(client.pid) };
  await client.close();
  assert.deepEqual([structuredContent.rowCount, structuredContent.truncated], [1000, true]);
  return sample;
}

for (const [key, { start, create }] of Object.entries(ENGINES)) {
  const server = await start();
  try {
    for (const [name, rows] of Object.entries(SIZES)) await server.admin(create(name, rows));
    const cwd = scratchFolder();
    const servers = {
      [key]: { env: { DATABASE_URI: server.url } },
      playwright: { enabled: false },
      filesystem: { enabled: false },
    };
    writeFileSync(join(cwd, 'qualien-mcp.config.json'), JSON.stringify({ servers }));
    const samples = { small: [], huge: [] };
    for (let round = 0; round < ROUNDS; round++) {
      for (const table of Object.keys(SIZES)) samples[table].push(await measure(cwd, `${key}__query`, table));
    }
    const typical = (table, field) => median(samples[table].map((sample) => sample[field]));
    reportRatio(`${key}, memory`, {
      ours: typical('huge', 'mb'),
      baseline: typical('small', 'mb'),
      unit: 'MB',
      target: NOISE,
    });
    console.log(`  ${key}, time: ${typical('huge', 'ms').toFixed(1)} / ${typical('small', 'ms').toFixed(1)} ms`);
  } finally {
    await server.dispose();
  }
}
