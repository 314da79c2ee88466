// `npm run bench` runs every *.bench.mjs here; `npm run bench -- <filter>` those that match.
import { readdirSync } from 'node:fs';
import { cpus } from 'node:os';
import { join } from 'node:path';
import { ROOT, run } from '../scripts/shared.mjs';

const filters = process.argv.slice(2);
console.log(`Node ${process.version}, ${cpus().length} x ${cpus()[0]?.model.trim()}`);
for (const file of readdirSync(join(ROOT, 'bench')).filter((name) => name.endsWith('.bench.mjs'))) {
  if (filters.length > 0 && !filters.some((filter) => file.includes(filter))) continue;
  console.log(`\n${file}`);
  try {
    run(process.execPath, [join('bench', file)]);
  } catch (error) {
    console.error(error.message);
    process.exitCode = 1;
  }
}
