// One verification: snapshot the work, run the checks, and hold both against the baseline.
import { isAbsolute, join, posix, relative } from 'node:path';
import picomatch from 'picomatch';
import { statOf } from '../../../core/files.ts';
import { freeze, isBaselineFile } from '../visual/baselines/frozen.ts';
import { type RulesInForce, rulesInForce } from '../visual/baselines/rules-in-force.ts';
import type { VisualVerdict } from '../visual/check.ts';
import { provesSomething } from '../visual/config/rules.ts';
import type { Rules } from '../visual/config/schema.ts';
import { ACCEPTANCE_FILES, type Acceptance, checkKey, DERIVED, overlay, rulesOf, toCheck } from './acceptance.ts';
import type { AcceptanceFields, CheckFields } from './acceptance-schema.ts';
import { type Baseline, isCommit, snapshotsIn } from './baseline.ts';
import { BaselineRuns } from './baseline-runs.ts';
import { CheckRunner } from './checks/check-runner.ts';
import { commandLineOf, soundsLikeTests } from './checks/command-line.ts';
import type { CheckRun, PlannedCheck } from './checks/run-check.ts';
import type { VerifyContext } from './context.ts';
import type { Evidence, Problem } from './judge/evidence.ts';
import { judge } from './judge/judge.ts';
import { reviewOf } from './judge/review.ts';
import { isCode, isRunnerConfig, isTestPath } from './judge/test-files.ts';
import { readOriginals } from './judge/used-by.ts';
import { mayBeProduct } from './proof/product.ts';
import { buildReport, type Report } from './report.ts';
import { TestSources } from './sources/test-sources.ts';
import { type Change, changesBetween } from './tree/changes.ts';
import type { CopyPlan } from './tree/copy.ts';
import { editedSinceInstall } from './tree/edited-since-install.ts';
import { changedPackages, type EditedPackage, readPackages, surveyPackages } from './tree/installed-packages.ts';
import type { Snapshots } from './tree/snapshots.ts';

/** What the caller, and only the caller, can say about a verification. */
export interface Terms {
  acceptanceOverride?: AcceptanceFields | undefined;
  extraChecks?: CheckFields[] | undefined;
  checksMode?: 'append' | 'replace' | undefined;
  allowTestChanges?: string[] | undefined;
  /** Whether a change to product code needs a test that fails without it. */
  requireProof?: boolean | undefined;
}

const NEVER_WORK = /(^|\/)(node_modules|__pycache__|\.\w+_cache|target)\/?$/;

/** Unlike `Promise.all`, it leaves nothing running when one of them fails. */
async function allSettled<All extends unknown[] | []>(all: All): Promise<{ [At in keyof All]: Awaited<All[At]> }> {
  await Promise.allSettled(all);
  return Promise.all(all);
}

export function acceptanceUnder(configured: Acceptance, terms: Terms): Acceptance {
  const acceptance = overlay(configured, terms.acceptanceOverride, 'acceptanceOverride');
  const kept = terms.checksMode === 'replace' ? [] : acceptance.checks;
  return { ...acceptance, checks: [...kept, ...(terms.extraChecks ?? []).map(toCheck)] };
}

/** Fills in `baseline.runs` and `baseline.byproducts` as it goes. A task saves them, so that each is done once. */
export class Verifier {
  private readonly snapshots: Snapshots;
  private readonly runner: CheckRunner;
  private readonly baselineRuns: BaselineRuns;
  private readonly acceptance: Acceptance;
  readonly checks: PlannedCheck[];
  /** The tree as the last checks left it. */
  private lastSeen: string | undefined;

  constructor(
    readonly baseline: Baseline,
    private readonly terms: Terms,
    private readonly around: VerifyContext,
  ) {
    const { place, configured, inputs } = baseline;
    this.snapshots = snapshotsIn(around.folder, place, around.signal);
    this.acceptance = acceptanceUnder(configured, terms);
    this.checks = this.acceptance.checks.map((check) => ({
      ...check,
      line: commandLineOf(check, inputs['package.json']),
    }));
    const { verifyConcurrency: concurrency, from } = this.acceptance;
    const isOrdered = concurrency === 1 && from.checks !== DERIVED;
    const site = { place, top: place.top, env: around.env, signal: around.signal };
    this.runner = new CheckRunner(this.snapshots, site, { checks: this.checks, concurrency, isOrdered });
    this.baselineRuns = new BaselineRuns(baseline, this.runner, around);
  }

  /** Call before the agent first starts. */
  freezeVisualBaselines(): void {
    const rules = rulesOf(this.acceptance);
    if (rules) this.baseline.frozen = freeze(this.baseline.place.project, rules, this.around.folder);
  }

  /** Runs the tests while the project is still the baseline, which spares a copy. */
  async runBaselineInPlace(): Promise<void> {
    const checks = this.checks.filter((check) => soundsLikeTests(check, check.line));
    if (checks.length === 0) return;
    const { tree, ignored = [] } = this.baseline;
    this.around.progress("Running the baseline's tests");
    const runs = await this.runner.inProject(this.runner.withBuilds(checks), () => ({ tree, ignored }), [], []);
    this.baselineRuns.remember(
      runs.filter(({ check }) => checks.includes(check)),
      { wasInCopy: false },
    );
    await this.noteByproducts(tree);
    this.baseline.ignored = await this.snapshots.ignored();
  }

  /** Call before the agent first starts. */
  async noteInstalledPackages(): Promise<void> {
    this.baseline.installed = await readPackages(this.baseline.place, this.baseline.ignored ?? []);
  }

  /** The project's changes since the baseline. */
  async work(): Promise<{ tree: string; changes: Change[] }> {
    await this.snapshots.stage();
    const [tree, changes] = await allSettled([this.snapshots.writeTree(), this.stagedChanges()]);
    return { tree, changes };
  }

  private async stagedChanges(): Promise<Change[]> {
    const { tree: from, byproducts, place } = this.baseline;
    // Settings further up apply to the project too. The rest of the repository is not its work.
    const concerns = (path: string): boolean =>
      path.startsWith(place.prefix) || `./${place.prefix}`.startsWith(`${posix.dirname(`./${path}`)}/`);
    const changes = await changesBetween(this.snapshots, from);
    return changes.filter(({ path, blob }) => concerns(path) && byproducts[path] !== blob);
  }

  /** Whether the tree has changed since checks last ran in it, or else since the baseline. */
  async hasNewWork(): Promise<boolean> {
    const { tree, changes } = await this.work();
    return this.lastSeen ? tree !== this.lastSeen : changes.length > 0;
  }

  files(): Promise<string[]> {
    return this.snapshots.files();
  }

  async verify(round: number, known: Problem[] = []): Promise<Report> {
    const startedAt = performance.now();
    const { baseline, snapshots, runner, checks } = this;
    runner.spentMs = 0;
    this.around.progress('Taking a snapshot');
    const [, ignored] = await allSettled([snapshots.stage(), snapshots.ignored()]);
    // The checks need not wait for the tree to be written. A failure is thrown where it is awaited.
    const writing = snapshots.writeTree();
    writing.catch(() => {});
    const changes = await this.stagedChanges();
    const wasIgnored = new Set(baseline.ignored);
    const newlyIgnored = ignored.filter(
      (path) => !wasIgnored.has(path) && !NEVER_WORK.test(path) && path.startsWith(baseline.place.prefix),
    );

    const { rules, problems: editedRules } = this.visualRules();
    const checkVisual = rules && (await this.beginVisual(rules, changes));

    this.around.progress(`Running ${checks.map((check) => check.name).join(', ') || 'no check'}`);
    const since = baseline.installed && (await changedPackages(baseline.place, ignored, baseline.installed));
    const compiledSince = Date.now();
    // The packages are read while the checks run.
    const survey = isCommit(baseline) ? surveyPackages(baseline.place, ignored) : undefined;
    const completeBaseline = this.baselineRuns.begin(ignored, survey);
    const { prefix } = baseline.place;
    const present = changes.filter(({ status }) => status !== 'deleted');
    const measured = present.filter((change) => mayBeProduct(change) && !isTestPath(change.path.slice(prefix.length)));
    const paths = (some: Change[]): string[] => some.map(({ path }) => path);
    const plan = async (): Promise<CopyPlan> => ({ tree: await writing, ignored });
    const check = async (): Promise<[CheckRun[], VisualVerdict | undefined, Change[]]> => [
      await runner.inProject(checks, plan, paths(present), measured),
      checkVisual && (await runner.timed(() => checkVisual(round))),
      await this.noteByproducts(await writing),
    ];
    const [[runs, visual, written], tree, sources, originals, differing] = await allSettled([
      check(),
      writing,
      writing.then((id) => this.readSources(id, changes)),
      readOriginals(snapshots, baseline, changes),
      Promise.resolve(survey).then((seen) => editedSinceInstall(baseline.place, seen ?? since?.installed ?? [])),
    ]);
    // A file that the checks wrote again is generated, and no edit.
    const isEdit = ({ file }: EditedPackage): boolean =>
      (statOf(join(baseline.place.top, file))?.mtimeMs ?? Infinity) < compiledSince;
    const edited = [...(since?.edited ?? []), ...differing.filter(isEdit)];
    await completeBaseline(tree, runs, compiledSince);

    const before = new Map(checks.map((check) => [check, baseline.runs[checkKey(check)] ?? undefined]));
    const troubles = new Map(checks.map((check) => [check, baseline.troubles?.[checkKey(check)]]));
    const evidence: Evidence = {
      baseline,
      snapshots,
      runner,
      compiledSince,
      troubles,
      sources,
      originals,
      tree,
      changes,
      ignored,
      newlyIgnored,
      runs,
      before,
      isAllowed: this.allowed(),
    };
    // Visual baselines have their own guard, and an approved one is not the agent's work.
    const own = changes.filter(
      ({ path }) => !rules || !isBaselineFile(path.slice(baseline.place.prefix.length), rules),
    );
    const hasOtherProof = rules !== undefined && provesSomething(rules);
    const verdict = await judge(
      { ...evidence, changes: own },
      { written, hasOtherProof, requireProof: this.terms.requireProof ?? false },
    );
    verdict.problems.unshift(
      ...known,
      ...(await this.editedDependencies(edited, tree, changes)),
      ...this.unmetTerms(isCommit(baseline) ? changes : own, hasOtherProof),
      ...editedRules,
    );
    verdict.problems.push(...(visual?.problems ?? []));
    const ownMs = performance.now() - startedAt - runner.spentMs;
    const timings = { checksMs: Math.round(runner.spentMs), ownMs: Math.round(ownMs) };
    const passed = editedRules.length === 0 && visual?.report.passed === true;
    const review = await reviewOf(evidence, verdict.problems, verdict.reverted);
    return buildReport(round, evidence, verdict, { timings, review, visual: visual && { ...visual.report, passed } });
  }

  private visualRules(): RulesInForce {
    const configured = rulesInForce(this.baseline, this.allowed());
    return this.terms.acceptanceOverride?.visual ? { ...configured, rules: rulesOf(this.acceptance) } : configured;
  }

  private async beginVisual(rules: Rules, changes: Change[]): Promise<(round: number) => Promise<VisualVerdict>> {
    const { baseline, snapshots, around } = this;
    const { prefix } = baseline.place;
    // Leave to change `tests` is about tests, though the baselines lie there too.
    const isAllowed = (path: string, scope: string[]): boolean =>
      this.allowed((name) => scope.some((entry) => `${name}/`.startsWith(`${prefix}${entry}/`)))(prefix + path);
    const origin = { baseline, snapshots, changes, folder: around.folder, isAllowed };
    const { beginVisualCheck } = await import('../visual/check.ts');
    return beginVisualCheck(rules, origin, { ...around, isAllowed: this.allowed() });
  }

  private async readSources(tree: string, changes: Change[]): Promise<Evidence['sources']> {
    const { snapshots, baseline } = this;
    const paths = changes
      .map(({ path }) => path)
      .filter((path) => isCode(path) && (isTestPath(path) || path.endsWith('.rs')));
    const [before, now] = await Promise.all(
      [baseline.tree, tree].map((one) => TestSources.read(snapshots, one, paths)),
    );
    return { before, now } as Evidence['sources'];
  }

  private async editedDependencies(edited: EditedPackage[], tree: string, changes: Change[]): Promise<Problem[]> {
    if (edited.length === 0) return [];
    // A commit's packages may have been patched for earlier work.
    const paths = isCommit(this.baseline) ? await this.snapshots.files() : changes.map(({ path }) => path);
    const patches = await this.snapshots.read(
      tree,
      paths.filter((path) => path.endsWith('.patch')),
    );
    const isKept = ({ name, file }: EditedPackage): boolean =>
      [...patches].some(
        ([path, patch]) =>
          posix.basename(path).includes(posix.basename(name)) && patch.includes(file.slice(name.length)),
      );
    const open = edited.filter((one) => !isKept(one) && !this.allowed()(one.name));
    return [...new Map(open.map((one) => [one.name, one])).values()].map(({ name, file }) => ({
      kind: 'dependency-edited',
      file,
      problem: `The installed package ${name} was edited. Git does not keep that, and the next install undoes it.`,
      action:
        "Put the package back as it was, or install it again, and make the change in the project's own code. If an install script made it, the user can name the package's folder in allowTestChanges.",
    }));
  }

  /** Returns what changed in the tree since the snapshot `last`. */
  private async noteByproducts(last: string): Promise<Change[]> {
    this.lastSeen = await this.snapshots.take(last);
    const written = await changesBetween(this.snapshots, last, this.lastSeen);
    const { tree, byproducts, place } = this.baseline;
    for (const { path, blob, status } of written) {
      const own = path.slice(place.prefix.length);
      // Otherwise code that rewrites a test as it runs would have the new test accepted in the next round.
      const couldRig =
        isRunnerConfig(own) || own.endsWith('package.json') || (isTestPath(own) && (status !== 'added' || isCode(own)));
      if (!couldRig || last === tree || Object.hasOwn(byproducts, path)) byproducts[path] = blob;
    }
    return written;
  }

  private allowed(counts = (_name: string): boolean => true): Evidence['isAllowed'] {
    const { project, prefix } = this.baseline.place;
    const names = (this.terms.allowTestChanges ?? [])
      .map((name) =>
        posix
          .join(prefix, (isAbsolute(name) ? relative(project, name) : name).replaceAll('\\', '/'))
          .replace(/\/$/, ''),
      )
      .filter(counts);
    const isMatch = picomatch(names, { dot: true });
    return (path) => names.some((name) => path === name || path.startsWith(`${name}/`)) || isMatch(path);
  }

  private unmetTerms(changes: Change[], hasOtherProof: boolean): Problem[] {
    const { prefix } = this.baseline.place;
    const isWork = ({ path, isModeOnly }: Change): boolean =>
      path.startsWith(prefix) && !isModeOnly && !ACCEPTANCE_FILES.includes(path.slice(prefix.length));
    const problems: Problem[] = [];
    if (this.checks.length === 0 && !hasOtherProof) {
      const action = `Add checks to ${ACCEPTANCE_FILES[0]} before the work starts, or pass them with the call.`;
      problems.push({ kind: 'no-checks', problem: 'There is no check to run, so nothing can be proved.', action });
    }
    if (this.acceptance.requireChanges && !changes.some(isWork)) {
      problems.push({
        kind: 'no-change',
        problem: 'Nothing has changed since the baseline.',
        action: 'Make the change that the task asks for.',
      });
    }
    return problems;
  }
}
