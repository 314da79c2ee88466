import type { JSX } from 'preact';
import { MARKS } from '../../../reports/standing.ts';
import { joined, moment, number, share } from '../../../reports/view/format.ts';
import { Table } from '../../../reports/view/parts.tsx';
import { labelOf, toneOf } from '../../../reports/view/status.tsx';
import type { CaseHistory } from '../../api.ts';
import { linkTo } from '../address.ts';
import { useAnswer } from '../data.ts';
import { Covers, Empty, Show } from '../parts.tsx';
import { NoRuns } from './runs.tsx';

function Row({ of: { name, file, platform, project, counts, flips, latest } }: { of: CaseHistory }): JSX.Element {
  const passes = counts.passed + counts.flaky;
  const links = latest.map(({ runId, entry }) => linkTo(`cases/${runId}`, { entry: String(entry) }));
  const unsteady = latest.findLastIndex(({ standing }) => standing !== 'passed');
  return (
    <tr>
      <td class="fill">
        <a class="title" href={links.at(unsteady)}>
          {name}
        </a>
        <p class="soft message">{joined(project, platform, file)}</p>
      </td>
      <td>
        <span class="strip">
          {latest.map(({ at, standing }, index) => {
            const label = `${labelOf(standing)}, ${moment(at)}`;
            // Thirty stops a row would trap a keyboard. The case's name leads to its last result that was no clean pass.
            return (
              <a class={toneOf(standing)} href={links[index]} title={label} aria-label={label} tabIndex={-1}>
                {MARKS[standing]}
              </a>
            );
          })}
        </span>
      </td>
      <td class="number">{share(passes, passes + counts.failed)}</td>
      <td class={`number ${counts.flaky ? 'warn' : 'soft'}`}>{number(counts.flaky)}</td>
      <td class={`number ${flips ? 'warn' : 'soft'}`}>{number(flips)}</td>
    </tr>
  );
}

export function Flakiness(): JSX.Element {
  return (
    <Show of={useAnswer('flakiness')}>
      {({ cases, caseCount, coverage }) => (
        <>
          <Covers coverage={coverage} noun="run" />
          {coverage.total === 0 ? (
            <NoRuns />
          ) : (
            cases.length === 0 && !coverage.isBusy && <Empty title="No case file has been run yet" />
          )}
          {cases.length > 0 && (
            <>
              <Table
                label="Flakiness"
                columns={['Case', 'Oldest to newest', 'Passed|number', 'After a retry|number', 'Flips|number']}
              >
                {cases.map((one) => (
                  <Row key={one.key} of={one} />
                ))}
              </Table>
              <p class="soft">
                ✓ passed, ~ passed after a retry, ✗ failed, ! error. A flip is a change between passing and failing,
                which a change to the app causes too. Errors are in no figure, and cases with no file are left out.
                {caseCount > cases.length && ` These are the ${cases.length} least steady of ${number(caseCount)}.`}
              </p>
            </>
          )}
        </>
      )}
    </Show>
  );
}
