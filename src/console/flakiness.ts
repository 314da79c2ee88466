// How each case has fared on each device, over all runs.
import { relative, resolve } from 'node:path';
import { type Cell, countFlips, countStandings } from '../reports/standing.ts';
import type { CaseHistory, CaseLabel, Flakiness, Run } from './api.ts';
import { groupsOf } from './counting.ts';
import type { RecordCache } from './record-cache.ts';

const MOST_CASES = 300;
const LATEST = 30;

/** A case is the same in every checkout of its project, and from whichever folder it was run. */
function placeOf(file: string, { folder, project }: Run): string {
  if (!folder) return file;
  return relative(project?.folder ?? folder, resolve(folder, file)).replaceAll('\\', '/');
}

const unsteadiness = ({ flips, counts }: CaseHistory): number => flips + counts.flaky;

type Result = Pick<Cell, 'standing' | 'entry' | 'measures'> & { label: CaseLabel; runId: string; at: string };

/** A merge repeats results that its shards, or an earlier merge, may have left in this home. */
function withoutRepeats(rows: { id: string; value: Run }[]): { id: string; value: Run }[] {
  const keyOf = ({ name, file, platform, startedAt, ms }: Cell): string =>
    JSON.stringify([name, file, platform, startedAt, ms]);
  if (!rows.some(({ value }) => value.origin === 'merge')) return rows;
  const seen = new Set(rows.flatMap(({ value }) => (value.origin === 'merge' ? [] : value.cells.map(keyOf))));
  return rows.map((row) => {
    if (row.value.origin !== 'merge') return row;
    const cells = row.value.cells.filter((cell) => !seen.has(keyOf(cell)));
    for (const cell of cells) seen.add(keyOf(cell));
    return { ...row, value: { ...row.value, cells } };
  });
}

/** Each case's results on each device, oldest first. */
export function resultsByCase(rows: { id: string; value: Run }[]): Map<string, [Result, ...Result[]]> {
  const results = withoutRepeats(rows)
    // A proof's verdict is on the case, not on the app.
    .filter(({ value }) => value.origin !== 'prove')
    .toSorted((a, b) => Date.parse(a.value.startedAt) - Date.parse(b.value.startedAt))
    .flatMap(({ id, value: run }) =>
      run.cells.flatMap(({ name, file, platform, standing, entry, measures }) => {
        // Cases with no file may share a name and nothing else.
        if (!file) return [];
        const label = { project: run.project?.name, file: placeOf(file, run), name, platform };
        return [{ label, runId: id, entry, at: run.startedAt, standing, measures }];
      }),
    );
  return groupsOf(results, ({ label }) => JSON.stringify(label));
}

export async function readFlakiness(runs: RecordCache<Run>): Promise<Flakiness> {
  const { rows, coverage } = await runs.all();
  const cases = [...resultsByCase(rows)].map(([key, group]): CaseHistory => {
    return {
      key,
      ...group[0].label,
      counts: countStandings(group),
      flips: countFlips(group),
      latest: group.slice(-LATEST).map(({ runId, entry, at, standing }) => ({ runId, entry, at, standing })),
    };
  });
  cases.sort(
    (a, b) => unsteadiness(b) - unsteadiness(a) || b.counts.failed - a.counts.failed || a.name.localeCompare(b.name),
  );
  return { coverage, cases: cases.slice(0, MOST_CASES), caseCount: cases.length };
}
