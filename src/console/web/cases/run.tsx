// One run: the result that is chosen, at first the worst, and beside it the grid of all.
import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import { type Cell, caseKey, hasPassed, worstFirst } from '../../../reports/standing.ts';
import { Attempts } from '../../../reports/view/attempts.tsx';
import { Files } from '../../../reports/view/evidence.tsx';
import { joined, number, span } from '../../../reports/view/format.ts';
import { CaseGrid, Totals } from '../../../reports/view/grid.tsx';
import { Status } from '../../../reports/view/status.tsx';
import type { Evidence } from '../../../store/run-result.ts';
import type { Query, Run } from '../../api.ts';
import { linkTo, linkWith, serverUrl } from '../address.ts';
import { useAnswer } from '../data.ts';
import { Heading, Notice, Show, type Tab, Tabs, Time } from '../parts.tsx';
import { originOf, titleOf, verdictOf } from './runs.tsx';

const MOST_REPEATS = 100;
/** With more, the grid is too wide to stand beside the result. */
const MOST_PLATFORMS_BESIDE = 2;

const FILES = {
  urlOf: ({ path }: Evidence): string => serverUrl('/file', { path }),
  traceViewer: (path: string): string => serverUrl('/trace', { path }),
};

const linkOf = ({ entry }: Cell): string => linkWith({ entry: String(entry) });

function Repeats({ chosen, cells }: { chosen: Cell; cells: Cell[] }): JSX.Element | null {
  const repeats = cells.filter((one) => caseKey(one) === caseKey(chosen) && one.platform === chosen.platform);
  if (repeats.length < 2) return null;
  const tabs = worstFirst(repeats)
    .slice(0, MOST_REPEATS)
    .sort((a, b) => a.entry - b.entry)
    .map(
      (one): Tab => [
        <Status of={one.standing} text={`${repeats.indexOf(one) + 1}: ${one.standing}`} />,
        linkOf(one),
        one === chosen,
      ],
    );
  return (
    <>
      <Tabs kind="pills" label="Repeats" tabs={tabs} />
      {repeats.length > tabs.length && (
        <p class="soft">
          The worst {tabs.length} of {number(repeats.length)} repeats.
        </p>
      )}
    </>
  );
}

function Result({ id, chosen, run }: { id: string; chosen: Cell; run: Run }): JSX.Element {
  // A run that ends puts its results in order, and brings its evidence into the home folder.
  const attempts = useAnswer('attempts', { id, entry: String(chosen.entry), while: verdictOf(run) }, 'once');
  const failures = worstFirst(run.cells).filter(({ standing }) => !hasPassed(standing));
  const next = failures[failures.indexOf(chosen) + 1];
  return (
    <>
      <div class="toolbar">
        <h2>{chosen.name}</h2>
        <span class="soft">{joined(chosen.platform, chosen.file)}</span>
        <span class="gap" />
        {next && (
          <a class="button" href={linkOf(next)}>
            Next failure
          </a>
        )}
      </div>
      <Repeats chosen={chosen} cells={run.cells} />
      <Files.Provider value={FILES}>
        <Show of={attempts}>{(all) => <Attempts attempts={all} />}</Show>
      </Files.Provider>
    </>
  );
}

function RunView({ id, run, query: { entry, only } }: { id: string; run: Run; query: Query }): JSX.Element {
  const { cells } = run;
  const chosen = cells[Number(entry)] ?? worstFirst(cells)[0];
  const failures = cells.filter(({ standing }) => !hasPassed(standing));
  const result = useRef<HTMLElement>(null);
  const lastEntry = useRef(entry);
  useEffect(() => {
    // The keyboard goes on from the result that it has opened.
    if (lastEntry.current !== entry) result.current?.focus({ preventScroll: true });
    lastEntry.current = entry;
  }, [entry]);
  const isBeside = new Set(cells.map(({ platform }) => platform)).size <= MOST_PLATFORMS_BESIDE;
  return (
    <>
      <Heading title={titleOf(run)} up={['Runs', linkTo('cases')]}>
        <Status of={verdictOf(run)} />
        <Time at={run.startedAt} />
        {!run.isRunning && <span>{span(run.ms)}</span>}
        <span>{originOf(run)}</span>
      </Heading>
      {run.isRunning && <Notice>This run is still going. These are the cases that have ended.</Notice>}
      <Totals cells={cells} />
      {chosen && (
        <div class={`run ${isBeside ? 'beside' : ''}`}>
          <section class="stack" aria-label="Result" tabIndex={-1} ref={result}>
            <Result id={id} chosen={chosen} run={run} />
          </section>
          <section class="stack" aria-label="Cases">
            {failures.length > 0 && (
              <Tabs
                kind="pills"
                label="Show"
                tabs={[
                  ['All', linkWith({ only: undefined }), !only],
                  ['Failed only', linkWith({ only: 'failed' }), Boolean(only)],
                ]}
              />
            )}
            <CaseGrid cells={only && failures.length > 0 ? failures : cells} linkOf={linkOf} chosen={chosen} />
          </section>
        </div>
      )}
    </>
  );
}

export function RunPage({ id, query }: { id: string; query: Query }): JSX.Element {
  const run = useAnswer('run', { id }, 'once');
  return <Show of={run}>{(data) => <RunView id={id} run={data} query={query} />}</Show>;
}
