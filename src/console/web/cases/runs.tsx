import type { JSX } from 'preact';
import type { Standing } from '../../../reports/standing.ts';
import { count, joined, lastPart, number, span } from '../../../reports/view/format.ts';
import { Table } from '../../../reports/view/parts.tsx';
import { Bar, labelOf, Status, toneOf } from '../../../reports/view/status.tsx';
import type { Listed, Query, RunRow } from '../../api.ts';
import { linkTo } from '../address.ts';
import { useAnswer } from '../data.ts';
import { Covers, Empty, Filter, NoMatch, Pager, Show, Time } from '../parts.tsx';

const STANDINGS: Standing[] = ['passed', 'flaky', 'failed', 'error'];

const ORIGINS = {
  run: 'Run from the shell',
  replay: 'Replayed by a tool call',
  merge: 'Merged from shards',
  prove: 'Proved',
};

export const titleOf = ({ caseCount, firstCase, isRunning }: RunRow): string =>
  isRunning ? `${count(caseCount, 'case')} so far` : (caseCount === 1 && firstCase) || count(caseCount, 'case');

export const verdictOf = ({ isRunning, verdict }: RunRow): string => (isRunning ? 'running' : verdict);

export const originOf = ({ origin, folder, shard }: RunRow): string =>
  joined(ORIGINS[origin], folder && lastPart(folder), shard && `shard ${shard}`);

const amountOf = (standing: Standing, results: number): string =>
  standing === 'error' ? count(results, standing) : `${number(results)} ${standing}`;

export function NoRuns(): JSX.Element {
  return (
    <Empty title="No runs yet">
      Replay your cases with <code>qualien-mcp run</code>, or ask the assistant to call <code>qe__replay_case</code>.
    </Empty>
  );
}

function Row({ row }: { row: Listed<RunRow> }): JSX.Element {
  if ('problem' in row) {
    return (
      <tr>
        <td class="tight">
          <Status of="none" text="No result" />
        </td>
        <td colSpan={5}>
          <code>{row.id}</code>
          <p class="soft">{row.problem}</p>
        </td>
      </tr>
    );
  }
  const run = row.value;
  const seen = STANDINGS.filter((standing) => run.counts[standing] > 0);
  const whole = seen.reduce((sum, standing) => sum + run.counts[standing], 0);
  return (
    <tr>
      <td class="tight">
        <Status of={verdictOf(run)} />
      </td>
      <td class="fill">
        <a class="title" href={linkTo(`cases/${row.id}`)}>
          {titleOf(run)}
        </a>
        <p class="soft message">{originOf(run)}</p>
      </td>
      <td class="soft tight">
        {run.devices.length > 2 ? count(run.devices.length, 'device') : run.devices.join(', ') || '–'}
      </td>
      <td class="tight">
        <p>{seen.map((standing) => amountOf(standing, run.counts[standing])).join(', ')}</p>
        <Bar whole={whole} parts={seen.map((standing) => [toneOf(standing), run.counts[standing]])} />
      </td>
      <td class="number">{run.isRunning ? '–' : span(run.ms)}</td>
      <td class="number soft">
        <Time at={run.startedAt} />
      </td>
    </tr>
  );
}

export function Runs({ query: { verdict, before } }: { query: Query }): JSX.Element {
  const runs = useAnswer('runs', { verdict, before });
  return (
    <>
      <div class="toolbar">
        <Filter label="Verdict" name="verdict" value={verdict} options={STANDINGS} show={labelOf} />
      </div>
      <Covers coverage={runs.data?.coverage} noun="run" />
      <Show of={runs}>
        {(page) => {
          if (page.total === 0) return <NoRuns />;
          if (page.rows.length === 0) return !page.coverage?.isBusy && <NoMatch noun="runs" link={linkTo('cases')} />;
          return (
            <>
              <Table
                label="Runs"
                columns={['Verdict', 'Run', 'Devices', 'Results', 'Duration|number', 'Started|number']}
              >
                {page.rows.map((row) => (
                  <Row key={row.id} row={row} />
                ))}
              </Table>
              <Pager page={page} noun="run" before={before} />
            </>
          );
        }}
      </Show>
    </>
  );
}
