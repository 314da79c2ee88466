// One run: the case-by-device grid, and below it the result that is chosen.
import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { Cell, Query, Run } from '../../api.ts';
import { groupsOf } from '../../counting.ts';
import { linkTo, linkWith } from '../address.ts';
import { useAnswer } from '../data.ts';
import { joined, number, span } from '../format.ts';
import { Heading, Show, Stats, type Tab, Table, Tabs, Time } from '../parts.tsx';
import { Status } from '../status.tsx';
import { Attempts } from './attempts.tsx';
import { originOf, titleOf } from './runs.tsx';

type Entry = Cell & { entry: number };

const WORST_FIRST = ['failed', 'error', 'flaky', 'passed'];
const MOST_REPEATS = 100;

const worstFirst = (entries: Entry[]): Entry[] =>
  entries.toSorted((a, b) => WORST_FIRST.indexOf(a.standing) - WORST_FIRST.indexOf(b.standing));
const caseOf = ({ file, name }: Cell): string => `${file}\n${name}`;
const linkOf = ({ entry }: Entry): string => linkWith({ entry: String(entry) });

function GridCell({ entries, chosen }: { entries: Entry[]; chosen: Entry | undefined }): JSX.Element {
  const [worst] = worstFirst(entries);
  if (!worst) return <td class="soft">–</td>;
  const passes = entries.filter(({ standing }) => standing === 'passed' || standing === 'flaky').length;
  return (
    <td class="tight">
      <a class="cell" href={linkOf(worst)} aria-current={chosen && entries.includes(chosen) ? 'true' : undefined}>
        <Status of={worst.standing} />
        <span class="soft wide">
          {entries.length > 1
            ? `${passes} of ${entries.length} passed`
            : worst.failedStep
              ? `step ${worst.failedStep}`
              : worst.ms > 0 && span(worst.ms)}
        </span>
      </a>
    </td>
  );
}

function Result({
  id,
  chosen,
  repeats,
  isAsked,
}: {
  id: string;
  chosen: Entry;
  repeats: Entry[];
  isAsked: boolean;
}): JSX.Element {
  const attempts = useAnswer('attempts', { id, entry: String(chosen.entry) }, 'once');
  const section = useRef<HTMLElement>(null);
  useEffect(() => {
    if (isAsked && attempts.data) section.current?.scrollIntoView({ block: 'nearest' });
  }, [isAsked, attempts.data]);
  const shown = worstFirst(repeats)
    .slice(0, MOST_REPEATS)
    .sort((a, b) => a.entry - b.entry);
  const tabs = shown.map(
    (one): Tab => [
      <Status of={one.standing} text={`${repeats.indexOf(one) + 1}: ${one.standing}`} />,
      linkOf(one),
      one === chosen,
    ],
  );
  return (
    <section class="stack" aria-label="Result" ref={section}>
      <div class="toolbar">
        <h2>{chosen.name}</h2>
        <span class="soft">{joined(chosen.device, chosen.file)}</span>
      </div>
      {repeats.length > 1 && <Tabs kind="pills" label="Repeats" tabs={tabs} />}
      {repeats.length > shown.length && (
        <p class="soft">
          The worst {shown.length} of {number(repeats.length)} repeats.
        </p>
      )}
      <Show of={attempts}>{(all) => <Attempts attempts={all} />}</Show>
    </section>
  );
}

function RunView({ id, run, entry }: { id: string; run: Run; entry: string | undefined }): JSX.Element {
  const entries = run.cells.map((cell, index) => ({ ...cell, entry: index }));
  const devices = [...new Set(entries.map(({ device }) => device))];
  const chosen = entries[Number(entry)] ?? worstFirst(entries)[0];
  const repeats = entries.filter((one) => chosen && caseOf(one) === caseOf(chosen) && one.device === chosen.device);
  const { passed, flaky, failed, error } = run.counts;
  return (
    <>
      <Heading title={titleOf(run)} up={['Runs', linkTo('cases')]}>
        <Status of={run.verdict} />
        <Time at={run.startedAt} />
        <span>{span(run.ms)}</span>
        <span>{originOf(run)}</span>
      </Heading>
      <Stats
        items={[
          ['Passed', number(passed)],
          ['Passed after a retry', number(flaky)],
          ['Failed', number(failed)],
          ['Errors of the rig or case', number(error)],
        ]}
      />
      <Table
        label="Cases by device"
        columns={['Case', ...devices.map((device) => device ?? (devices.length > 1 ? 'No device' : 'Result'))]}
      >
        {[...groupsOf(entries, caseOf)].map(([key, group]) => (
          <tr key={key}>
            <th scope="row" class="fill" title={group[0].file}>
              {group[0].name}
            </th>
            {devices.map((device) => (
              <GridCell entries={group.filter((one) => one.device === device)} chosen={chosen} />
            ))}
          </tr>
        ))}
      </Table>
      {chosen && <Result id={id} chosen={chosen} repeats={repeats} isAsked={entry !== undefined} />}
    </>
  );
}

export function RunPage({ id, query }: { id: string; query: Query }): JSX.Element {
  return (
    <Show of={useAnswer('run', { id }, 'once')}>{(run) => <RunView id={id} run={run} entry={query.entry} />}</Show>
  );
}
