import type { JSX } from 'preact';
import { amount, joined, moment, number } from '../../../reports/view/format.ts';
import { Table } from '../../../reports/view/parts.tsx';
import type { Query, Series } from '../../api.ts';
import { linkTo } from '../address.ts';
import { useAnswer } from '../data.ts';
import { Covers, Empty, Filter, Show } from '../parts.tsx';

const linkOf = ({ runId, entry }: Series['points'][number]): string =>
  linkTo(`cases/${runId}`, { entry: String(entry) });

function Row({ of: { name, file, platform, measure, unit, points } }: { of: Series }): JSX.Element {
  const values = points.map(({ value }) => value);
  const earlier = values.slice(0, -1).sort((a, b) => a - b);
  const median = earlier[(earlier.length - 1) >> 1];
  const most = Math.max(...values) || 1;
  const last = points.at(-1) as Series['points'][number];
  return (
    <tr>
      <td class="fill">
        <a class="title" href={linkOf(last)}>
          {name}
        </a>
        <p class="soft message">{joined(platform, file)}</p>
      </td>
      <td class="tight">{measure}</td>
      <td>
        <span class="chart">
          {points.map((point) => {
            const label = `${amount(point.value, unit)}, ${moment(point.at)}`;
            return (
              <a href={linkOf(point)} title={label} aria-label={label} tabIndex={-1}>
                <i style={{ height: `${(100 * point.value) / most}%` }} />
              </a>
            );
          })}
        </span>
      </td>
      <td class="number soft">{median === undefined ? '–' : amount(median, unit)}</td>
      <td class="number">{amount(last.value, unit)}</td>
    </tr>
  );
}

export function Measures({ query: { device, measure } }: { query: Query }): JSX.Element {
  return (
    <Show of={useAnswer('measures')}>
      {({ series, seriesCount, coverage }) => (
        <>
          <Covers coverage={coverage} noun="run" />
          {series.length === 0 ? (
            !coverage.isBusy && (
              <Empty title="Nothing is measured yet">
                A case on a TV measures its launch, its keys and its video. Run one with <code>qualien-mcp run</code>.
              </Empty>
            )
          ) : (
            <>
              <div class="toolbar">
                <Filter label="Device" name="device" value={device} options={series.map((one) => one.platform ?? '')} />
                <Filter label="Measure" name="measure" value={measure} options={series.map((one) => one.measure)} />
              </div>
              <Table
                label="Measures"
                columns={['Case', 'Measure', 'Oldest to newest', 'Median before|number', 'Last|number']}
              >
                {series
                  .filter((one) => (!device || one.platform === device) && (!measure || one.measure === measure))
                  .map((one) => (
                    <Row key={one.key} of={one} />
                  ))}
              </Table>
              <p class="soft">
                Each bar is one result, drawn from zero, and leads to it. Less is better, but for the frame rate.
                {seriesCount > series.length && ` These are ${series.length} of ${number(seriesCount)}.`}
              </p>
            </>
          )}
        </>
      )}
    </Show>
  );
}
