// Parsing both sides and comparing them, against JSON.parse and a naive keyed loop, in turns.
import assert from 'node:assert/strict';
import { importSource } from '../scripts/source.mjs';
import { median, reportRatio } from './support/measure.mjs';

const ROUNDS = 7;
const { compareRows, parseJson } = await importSource('bench/support/compare-entry.ts');

/** Ten columns. With `respelt`, the API has camel case, numbers for decimals, ISO times and booleans for 0 and 1. */
function tables(count, { respelt }) {
  const rows = Array.from({ length: count }, (_, id) => ({
    id,
    user_id: id % 977,
    first_name: `Name ${id}`,
    email: `user${id}@example.test`,
    status: ['new', 'paid', 'refunded'][id % 3],
    total: `${id % 5000}.90`,
    quantity: id % 7,
    is_gift: id % 2,
    note: id % 5 ? null : 'leave at the door',
    created_at: `${new Date(1.7e12 + id * 61_001).toISOString().slice(0, -1).replace('T', ' ')}+00`,
  }));
  const asApi = ({ user_id, first_name, is_gift, created_at, total, ...rest }) => ({
    ...rest,
    userId: user_id,
    firstName: first_name,
    isGift: is_gift === 1,
    total: Number(total),
    createdAt: created_at.replace(' ', 'T').replace('+00', 'Z'),
  });
  return { api: JSON.stringify((respelt ? rows.map(asApi) : rows).toReversed()), db: JSON.stringify(rows), count };
}

function naive({ api, db, count }) {
  const byId = new Map(JSON.parse(api).map((record) => [record.id, record]));
  let same = 0;
  for (const row of JSON.parse(db)) {
    const record = byId.get(row.id);
    for (const column in row) if (record[column] === row[column]) same++;
  }
  assert.ok(same >= count);
}

function ours({ api, db, count }) {
  const { match, valuesCompared } = compareRows(parseJson(api), parseJson(db));
  assert.deepEqual([match, valuesCompared], [true, count * 10]);
}

/** The median time of each piece of work, run in turns. */
function inTurns(...works) {
  const times = works.map(() => []);
  for (let round = 0; round < ROUNDS; round++) {
    works.forEach((work, index) => {
      const startedAt = performance.now();
      work();
      times[index].push(performance.now() - startedAt);
    });
  }
  return times.map(median);
}

for (const respelt of [false, true]) {
  const [small, large] = [10_000, 100_000].map((count) => tables(count, { respelt }));
  // Ten small runs in a row meet the garbage collector as often as one large run does.
  const tenSmall = () => Array.from({ length: 10 }, () => ours(small));
  const [baseline, time, timeOfTen] = inTurns(
    () => naive(large),
    () => ours(large),
    tenSmall,
  );
  const sides = respelt ? 'API in its own spelling' : 'same spelling';
  reportRatio(`100,000 rows, ${sides}`, { ours: time, baseline, unit: 'ms', target: 5 });
  reportRatio(`ten times the rows, ${sides}`, { ours: time, baseline: timeOfTen / 10, unit: 'ms', target: 12 });
}
