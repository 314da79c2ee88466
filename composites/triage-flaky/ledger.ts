// Folds reports, run by run, into one history for each distinct test.
import type { Report, ReportEntry } from '../../src/results/report-entry.ts';
import { History, type Label, RUNS_WITH_PLACES } from './history.ts';
import { detached } from './messages.ts';

/** Python's xmlrunner ends a suite's name with the time of the run. */
const RUN_STAMP = /-\d{14}$/;

/** The tests of one suite. */
interface Group {
  byName: Map<string, History>;
  inOrder: History[];
  next: number;
}

const newGroup = (): Group => ({ byName: new Map(), inOrder: [], next: 0 });

/** Whether one test stands under two hosts, which then are projects and no machines. */
function repeatsAcrossHosts(entries: ReportEntry[]): boolean {
  if (entries.every(({ host }) => host === entries[0]?.host)) return false;
  const hosts = new Map<string, string | undefined>();
  return entries.some(({ suites, className, name, host }) => {
    const key = `${suites}\n${className}\n${name}`;
    const isRepeat = hosts.has(key) && hosts.get(key) !== host;
    hosts.set(key, host);
    return isRepeat;
  });
}

function isSameGroup(a: ReportEntry, b: ReportEntry): boolean {
  const isSameSuite = a.suites === b.suites || a.suites.join('\n') === b.suites.join('\n');
  return isSameSuite && a.className === b.className && a.host === b.host && a.file === b.file;
}

function labelOf({ name, suites, className, file }: ReportEntry, project: string | undefined): Label {
  // Producers repeat the suite, or the test's own name, as the class.
  const parts = new Set([...suites, className && !name.includes(className) && className]);
  const suite = [...parts].filter(Boolean).join(' › ') || undefined;
  const copy = (text: string | undefined): string | undefined => text && detached(text);
  return {
    name: detached(name),
    suite: copy(suite),
    project: copy(project),
    file: file === suite ? undefined : copy(file),
  };
}

export class Ledger {
  readonly totals = { total: 0, passed: 0, failed: 0, skipped: 0 };
  /** Entries that are neither passed, failed nor skipped, and passed ones that the report marks as flaky. */
  readonly extras = { other: 0, flakyMarked: 0 };
  readonly histories: History[] = [];
  /** Whether a run held one test in several of its files, as a folder of runs would. */
  hasRepeatsAcrossFiles = false;
  private readonly groups = new Map<string, Group>();
  /** That of the last entry. */
  private group = newGroup();
  private inRun: History[] = [];
  private run = 0;

  constructor(readonly runCount: number) {}

  add({ entries, hostIsProject, isInRunOrder }: Report): void {
    const hasProjects = hostIsProject || repeatsAcrossHosts(entries);
    const fromEnd = this.runCount - 1 - this.run;
    const knownBefore = this.inRun.length;
    let previous: ReportEntry | undefined;
    for (const entry of entries) {
      const history = this.historyOf(entry, hasProjects ? entry.host : undefined, previous);
      previous = entry;
      this.count(entry);
      if (entry.status === 'skipped') continue;
      if (history.add(entry)) {
        history.turn = this.inRun.push(history);
        if (isInRunOrder && fromEnd < RUNS_WITH_PLACES) history.places[fromEnd] = history.turn;
      } else if (history.turn <= knownBefore) this.hasRepeatsAcrossFiles = true;
    }
  }

  closeRun(): void {
    for (const history of this.inRun) history.closeRun(this.run, this.runCount - 1 - this.run);
    this.inRun = [];
    this.run++;
  }

  private count({ status, isOther, retriedFailures }: ReportEntry): void {
    this.totals.total++;
    if (isOther) this.extras.other++;
    else if (status === 'passed') this.totals.passed++;
    else this.totals[status]++;
    if (status === 'passed' && retriedFailures?.length) this.extras.flakyMarked++;
  }

  private historyOf(entry: ReportEntry, project: string | undefined, previous: ReportEntry | undefined): History {
    if (!previous || !isSameGroup(previous, entry)) this.group = this.groupOf(entry, project);
    const { group } = this;
    // Most runs list their tests as the last one did, and comparing a name costs less than hashing it.
    let history = group.inOrder[group.next];
    if (history?.label.name !== entry.name) history = group.byName.get(entry.name);
    if (!history) {
      history = new History(labelOf(entry, project));
      group.byName.set(history.label.name, history);
      group.inOrder.push(history);
      this.histories.push(history);
    }
    group.next++;
    return history;
  }

  private groupOf({ suites, className, file }: ReportEntry, project: string | undefined): Group {
    // Only the file's own name: the folder of a checkout differs from machine to machine.
    const fileName = file === className ? '' : file?.split(/[\\/]/).at(-1);
    const key = [...suites, className, fileName, project].map((part) => part?.replace(RUN_STAMP, '')).join('\n');
    let group = this.groups.get(key);
    if (!group) {
      group = newGroup();
      this.groups.set(detached(key), group);
    }
    group.next = 0;
    return group;
  }
}
