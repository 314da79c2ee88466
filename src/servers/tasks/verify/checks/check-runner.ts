// Runs a verification's checks in their order: in the project, or in a copy of another version of it.
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { statOf } from '../../../../core/files.ts';
import { asObject, mapValues } from '../../../../core/objects.ts';
import { manifestIn } from '../stack.ts';
import type { Change } from '../tree/changes.ts';
import { type CopyPlan, withCopy } from '../tree/copy.ts';
import type { Snapshots } from '../tree/snapshots.ts';
import { buildsForTests, mayFix } from './command-line.ts';
import { dropIsolation } from './isolated-python.ts';
import type { PythonInstall } from './python-installs.ts';
import { type CheckRun, type PlannedCheck, runCheck, type Site } from './run-check.ts';

/** A step of a script whose failure does the steps after it no harm. */
const CHECKING_STEP =
  /(?<=^|&&|;)(\s*(?:(?:npm|pnpm|yarn) (?:run )?(?:\S*(?:lint|test|type|check|format)\S*)|xo|eslint|standard|prettier|biome|tsc|tsd|jest|vitest|mocha|ava|node --test)(?![\w-])[^&|;]*)&&/g;

const MOST_PARSED = 10;
const ASKING_MS = 60_000;

export interface Schedule {
  /** All of them, as configured. */
  checks: readonly PlannedCheck[];
  concurrency: number;
  /** Whether the user has put them in the order in which they must run. */
  isOrdered: boolean;
}

/** What a run in a copy is for. A linter that fails in the same script keeps no one from the tests' results. */
export type Wanted = 'tests' | 'exit code' | 'both';

export interface InCopy {
  wanted: Wanted;
  deadlineMs?: number | undefined;
  /** How often each check runs there, unless it hangs. The later runs are the `repeats` of the first. */
  times?: number | undefined;
}

const isBuild = (check: PlannedCheck): boolean => buildsForTests(check, check.line);

const contentOf = (path: string): Buffer => (statOf(path)?.isFile() ? readFileSync(path) : Buffer.alloc(0));

/** Following branches halves the speed of a tight loop in Node, which is spared where no changed line is behind one. */
async function functionsTellAll(top: string, measured: Change[]): Promise<boolean> {
  const scripts = measured
    .filter(({ path }) => /\.[cm]?[jt]sx?$/.test(path))
    .map((change) => ({ ...change, text: contentOf(join(top, change.path)).toString() }));
  if (scripts.length > MOST_PARSED || !scripts.some(({ text }) => /\b(for|while)\s*\(/.test(text))) return false;
  const { mayBeSkipped } = await import('../sources/branches.ts');
  return !scripts.some(({ path, text, addedLines }) =>
    mayBeSkipped(
      path,
      text,
      addedLines.map(({ line }) => line),
    ),
  );
}

/** Has `lint && test` go on to the tests when the first step fails. False if no script is of that kind. */
function relaxScripts(file: string, { line }: PlannedCheck): boolean {
  if (!statOf(file)?.isFile()) return false;
  const manifest = manifestIn(readFileSync(file, 'utf8'));
  const then = process.platform === 'win32' ? '&' : ';';
  const scripts = mapValues(asObject(manifest.scripts), (script, name) => {
    if (!line.scripts.has(name)) return script;
    return String(script).replace(CHECKING_STEP, `$1${then}`) + (name.startsWith('pre') ? ' || exit 0' : '');
  });
  if (JSON.stringify(scripts) === JSON.stringify(manifest.scripts ?? {})) return false;
  writeFileSync(file, JSON.stringify({ ...manifest, scripts }, null, 2));
  return true;
}

export class CheckRunner {
  /** What the last copy had to do without. */
  leftOut: string[] = [];
  spentMs = 0;
  /** What each Python said since the checks last ran in the project. */
  private readonly pythons = new Map<string, PythonInstall[]>();

  constructor(
    readonly snapshots: Snapshots,
    readonly site: Site,
    readonly schedule: Schedule,
  ) {}

  async timed<Value>(work: () => Promise<Value>): Promise<Value> {
    const startedAt = performance.now();
    const value = await work();
    this.spentMs += performance.now() - startedAt;
    return value;
  }

  /** `checks` with the builds that they may read. */
  withBuilds(checks: readonly PlannedCheck[]): PlannedCheck[] {
    return this.schedule.checks.filter((check) => checks.includes(check) || isBuild(check));
  }

  /**
   * `now` gives the project as it stands, and `changed` the files of the work. A check that may mend files runs in a copy,
   * so that the user's files stay as they are and their faults are seen.
   */
  async inProject(
    checks: readonly PlannedCheck[],
    now: () => CopyPlan | Promise<CopyPlan>,
    changed: string[],
    measured: Change[],
  ): Promise<CheckRun[]> {
    this.pythons.clear();
    const byFunction = await functionsTellAll(this.site.top, measured);
    const site = { ...this.site, measured: measured.map(({ path }) => path), byFunction };
    const runFixer = async (check: PlannedCheck): Promise<CheckRun> => {
      // A build may have made ignored files since the snapshot.
      const run = await withCopy(
        this.snapshots,
        { ...(await now()), ignored: await this.snapshots.ignored() },
        async (top) => {
          const written = changed.map((path) => contentOf(join(top, path)));
          const run = await runCheck(check, { ...site, top });
          const mendsNothing = run.exitCode !== 0 && !run.timedOut && (await this.snapshots.isUntouched(top));
          const fixed = changed.filter((path, index) => !written[index]?.equals(contentOf(join(top, path))));
          return mendsNothing ? undefined : { ...run, fixed };
        },
      );
      // It failed, which may be the copy's doing, and is now known to be harmless.
      return run ?? runCheck(check, site);
    };
    return this.timed(() =>
      this.inOrder(checks, (check) => (mayFix(check, check.line) ? runFixer(check) : runCheck(check, site))),
    );
  }

  /** How the project is installed in the Python `program`. */
  async askPython(program: string): Promise<PythonInstall[]> {
    const cmd = [program, '-c', ''];
    const check = { name: 'python', cmd, runsTests: false, line: { commands: [cmd], scripts: new Map() } };
    const site = { ...this.site, env: { ...this.site.env, PYTHONPATH: '' }, deadlineMs: ASKING_MS };
    const installs = this.pythons.get(program) ?? (await runCheck(check, site)).pythons;
    this.pythons.set(program, installs);
    return installs;
  }

  /** Builds come first. */
  inCopy(
    plan: CopyPlan,
    checks: readonly PlannedCheck[],
    { wanted, deadlineMs, times = 1 }: InCopy,
  ): Promise<CheckRun[]> {
    const all = [...new Set([...this.withBuilds(checks), ...checks])];
    const work = async (top: string, leftOut: string[]): Promise<CheckRun[]> => {
      this.leftOut = leftOut;
      await dropIsolation(this.snapshots, top);
      const site = { ...this.site, top };
      const relax = (check: PlannedCheck): boolean => relaxScripts(join(top, site.place.prefix, 'package.json'), check);
      for (const check of wanted === 'tests' ? checks : []) relax(check);
      const made = await this.inOrder(all, (check) =>
        runCheck(check, checks.includes(check) ? { ...site, deadlineMs } : site),
      );
      const runs = checks.map((check) => made[all.indexOf(check)] as CheckRun);
      for (const run of wanted === 'both' ? runs : []) {
        if (run.tests || run.exitCode === 0 || run.timedOut || !relax(run.check)) continue;
        const { tests, notFound } = await runCheck(run.check, site);
        Object.assign(run, { tests, notFound });
      }
      for (const run of runs) {
        const repeats: CheckRun[] = [];
        while (repeats.length + 1 < times && !(repeats.at(-1) ?? run).timedOut)
          repeats.push(await runCheck(run.check, { ...site, deadlineMs }));
        run.repeats = repeats;
      }
      return runs;
    };
    return this.timed(() => withCopy(this.snapshots, plan, work));
  }

  /** Results are in the order of `checks`. Every program is gone when this settles, also after an abort. */
  private async inOrder(
    checks: readonly PlannedCheck[],
    run: (check: PlannedCheck) => Promise<CheckRun>,
  ): Promise<CheckRun[]> {
    const { concurrency, isOrdered } = this.schedule;
    const runs = new Map<PlannedCheck, CheckRun>();
    for (const check of isOrdered ? [] : checks.filter(isBuild)) runs.set(check, await run(check));
    const waiting = checks.filter((check) => !runs.has(check)).values();
    const workers = Array.from({ length: concurrency }, async () => {
      for (const check of waiting) runs.set(check, await run(check));
    });
    await Promise.allSettled(workers);
    await Promise.all(workers);
    return checks.map((check) => runs.get(check) as CheckRun);
  }
}
