// What the work is measured against. A task keeps it in its own folder, out of the agent's project.
import { join } from 'node:path';
import { UserError } from '../../../core/errors.ts';
import { readJsonIfSound, writeFileAtomic } from '../../../core/files.ts';
import { asObject } from '../../../core/objects.ts';
import { decodeText } from '../../../core/text-file.ts';
import { ACCEPTANCE_FILES, ACCEPTANCE_INPUTS, type Acceptance, filesOnDisk, resolveAcceptance } from './acceptance.ts';
import type { TestRun } from './checks/test-run.ts';
import { mayBeTestCode, TEST_WORDS } from './judge/test-files.ts';
import type { InstalledPackages } from './tree/installed-packages.ts';
import { locate, mergeBase, type Place, treeOfRef } from './tree/repository.ts';
import { Snapshots } from './tree/snapshots.ts';
import { editsInSubmodules } from './tree/submodules.ts';

const BASELINE_VERSION = 1;

/** The approved pictures as a task found them. */
export interface Frozen {
  /** The folder and the single files that were looked at. */
  scope: string[];
  /** Hashes, by path. */
  files: Record<string, string>;
}

/** What is known of a run of the baseline that did not get through all of its tests. */
export interface Trouble {
  ending: string;
  outputTail: string;
  notFound: string[];
  wasInCopy: boolean;
}

export interface Baseline {
  version: typeof BASELINE_VERSION;
  place: Place;
  tree: string;
  /** Absent for a commit, which does not say what was ignored. */
  ignored?: string[] | undefined;
  /** The unchanged files that may be tests are among these. */
  testFiles?: string[] | undefined;
  /** The files that the acceptance was read from. */
  inputs: Record<string, string | undefined>;
  configured: Acceptance;
  /** The tests that each command ran here; null if it ran none. */
  runs: Record<string, TestRun | null>;
  /** By the same keys. */
  troubles?: Record<string, Trouble>;
  /** What our own checks wrote into the tree, by path, as content ids. The agent gets no credit for it. */
  byproducts: Record<string, string>;
  /** For a task, in ms since 1970. */
  takenAt?: number;
  /** The packages that a task found installed. */
  installed?: InstalledPackages;
  /** Digests of the uncommitted edits that a task found in submodules, by path. */
  submoduleEdits?: Record<string, string>;
  /** The ref that is compared with as it is, since it has no known ancestor in common with HEAD. */
  unrelatedRef?: string;
  /** A task's visual baselines. */
  frozen?: Frozen;
}

export const isCommit = ({ ignored }: Baseline): boolean => ignored === undefined;

export const snapshotsIn = (folder: string, place: Place, signal: AbortSignal): Snapshots =>
  new Snapshots(place, join(folder, 'snapshots'), signal);

export function saveBaseline(folder: string, baseline: Baseline): void {
  writeFileAtomic(join(folder, 'baseline.json'), JSON.stringify(baseline));
}

export function loadBaseline(folder: string): Baseline | undefined {
  const stored = asObject(readJsonIfSound(join(folder, 'baseline.json')));
  return stored.version === BASELINE_VERSION ? (stored as unknown as Baseline) : undefined;
}

function inputsOnDisk(project: string, names: string[]): Baseline['inputs'] {
  return Object.fromEntries(names.map((name) => [name, filesOnDisk(project)(name)]));
}

function baselineOf(place: Place, tree: string, inputs: Baseline['inputs']): Baseline {
  const configured = resolveAcceptance(place.project, (name) => inputs[name]);
  return { version: BASELINE_VERSION, place, tree, inputs, configured, runs: {}, byproducts: {} };
}

/** The tree as it is now, uncommitted work included. */
export async function baselineOfTree(project: string, folder: string, signal: AbortSignal): Promise<Baseline> {
  const { headTree: _, ...place } = await locate(project, signal);
  const { repository } = place;
  const snapshots = snapshotsIn(folder, place, signal);
  snapshots.create(repository);
  if (repository) await snapshots.borrowIndex(repository);
  const baseline = baselineOf(place, await snapshots.take(), inputsOnDisk(project, ACCEPTANCE_INPUTS));
  const [ignored, submoduleEdits, files] = await Promise.all([
    snapshots.ignored(),
    editsInSubmodules(snapshots),
    snapshots.files(TEST_WORDS),
  ]);
  return { ...baseline, ignored, submoduleEdits, testFiles: files.filter(mayBeTestCode), takenAt: Date.now() };
}

/** A config that was never committed may be the user's or an agent's, so it can add checks and remove none. */
function withUncommittedConfig(baseline: Baseline): Baseline {
  const { configured, place } = baseline;
  if (ACCEPTANCE_FILES.some((name) => baseline.inputs[name] !== undefined)) return baseline;
  const inputs = { ...baseline.inputs, ...inputsOnDisk(place.project, ACCEPTANCE_FILES) };
  if (ACCEPTANCE_FILES.every((name) => inputs[name] === undefined)) return baseline;
  const local = resolveAcceptance(place.project, (name) => inputs[name]);
  const known = new Set(configured.checks.map(({ cmd }) => cmd.join('\0')));
  const checks = [...configured.checks, ...local.checks.filter(({ cmd }) => !known.has(cmd.join('\0')))];
  return { ...baseline, inputs, configured: { ...local, checks, visual: configured.visual } };
}

export async function baselineOfRef(
  project: string,
  ref: string,
  folder: string,
  signal: AbortSignal,
): Promise<Baseline> {
  const { headTree, ...place } = await locate(project, signal);
  const { repository } = place;
  if (!repository) {
    throw new UserError(
      `${project} is not tracked by git, so it has no baseline. Run git init, and commit the state to compare with.`,
    );
  }
  const snapshots = snapshotsIn(folder, place, signal);
  const paths = ACCEPTANCE_INPUTS.map((name) => place.prefix + name);
  snapshots.create(repository);
  const base = ref === 'HEAD' ? ref : await mergeBase(place, ref, signal);
  const known = ref === 'HEAD' ? headTree : undefined;
  const [[tree, files], tracked] = await Promise.all([
    Promise.resolve(known ?? treeOfRef(place.top, base ?? ref, signal)).then(
      async (id) => [id, await snapshots.read(id, paths)] as const,
    ),
    snapshots.borrowIndex(repository),
  ]);
  const inputs = [...files].map(([path, bytes]) => [path.slice(place.prefix.length), decodeText(bytes, path)]);
  const baseline = withUncommittedConfig(baselineOf(place, tree, Object.fromEntries(inputs)));
  baseline.testFiles = tracked?.filter(mayBeTestCode);
  return base ? baseline : { ...baseline, unrelatedRef: ref };
}
