import { createInterface } from 'node:readline';
import { CLEAN_UP_MS } from '../../cases/runner.ts';
import { findCases } from '../../cases/suite/find.ts';
import { expandDevices, planJobs } from '../../cases/suite/jobs.ts';
import { Scheduler } from '../../cases/suite/schedule.ts';
import { selectCases } from '../../cases/suite/select.ts';
import type { Rig } from '../../cases/surface.ts';
import { withApp } from '../../cases/web-server.ts';
import { UserError } from '../../core/errors.ts';
import { LIMITS, LimitError } from '../../core/limits.ts';
import { digest } from '../../core/text.ts';
import type { Gateway } from '../../gateway/gateway.ts';
import { RunOutput } from '../../reports/output.ts';
import { printable } from '../../reports/words.ts';
import { provenanceOf } from '../../store/history.ts';
import type { RunEntry, StepResult } from '../../store/run-result.ts';
import { typedConfig, withGateway } from '../lifetime.ts';
import { note } from '../output.ts';
import { openSurfaces } from '../surfaces.ts';
import { typedRig } from '../typed-rig.ts';
import { EXIT_CODES, exitingWithTwo, failureOfRun } from './run-ending.ts';
import { loadEnvFiles, type RunFlags, type RunSettings, readRunFlags } from './run-options.ts';

/** `finally`, then the release of the device. */
const WIND_DOWN_MS = CLEAN_UP_MS + 10_000;
const LONGEST_PAUSE_MS = 3_600_000;

/** Ends on Enter, Ctrl-C or the end of input. */
async function pause({ step, title, message }: StepResult, signal: AbortSignal): Promise<void> {
  if (signal.aborted || process.stdin.readableEnded) return;
  note(printable(`Paused at step ${step} (${title}): ${message}\nPress Enter to go on.`));
  const input = createInterface({ input: process.stdin, terminal: false, signal });
  const timer = setTimeout(() => input.close(), LONGEST_PAUSE_MS);
  await new Promise((resolve) => input.once('line', resolve).once('close', resolve));
  clearTimeout(timer);
  input.close();
}

async function runSuite(paths: string[], settings: RunSettings, rig: Rig, output: RunOutput): Promise<RunEntry[]> {
  if (rig.qe.cases.problem) throw new UserError(rig.qe.cases.problem);
  const { cases, split } = selectCases(findCases(paths, rig), settings, rig.project);
  // Each browser's shards are a suite of their own.
  const ownSplit = split && digest(`${split} ${settings.browsers.engine}`, 16);
  output.learn({ split: ownSplit, ...provenanceOf('run', process.cwd(), rig.project) });
  const jobs = await planJobs(cases, await expandDevices(settings.devices, rig), rig);
  if (jobs.length * settings.repeat > LIMITS.caseRuns.max)
    throw new LimitError(LIMITS.caseRuns, 'This run', 'Run fewer cases, or lower --repeat.');
  const { evidenceFolder, takesPictures } = output;
  const onFailure = (step: StepResult): Promise<void> => output.holding(() => pause(step, rig.signal));
  const options = { ...settings, evidenceFolder, takesPictures, onFailure: settings.pauses ? onFailure : undefined };
  const runAll = (): Promise<RunEntry[]> => new Scheduler(rig, { ...options, listener: output }).run(jobs);
  return jobs.some(({ plan }) => plan) ? withApp(rig, runAll) : runAll();
}

async function runAndReport(paths: string[], flags: RunFlags): Promise<number> {
  const settings = readRunFlags(flags);
  const { shard } = settings;
  const head = { shard: shard && `${shard.index}/${shard.count}`, ...provenanceOf('run', process.cwd()) };
  const output = await RunOutput.open(settings, head, note);
  const asEntries = (error: unknown): RunEntry[] => [failureOfRun(error)];
  const report = async (entries: RunEntry[]): Promise<number> => EXIT_CODES[(await output.finish(entries)).verdict];

  let config: ReturnType<typeof typedConfig>;
  try {
    if (settings.problem) throw settings.problem;
    loadEnvFiles(flags);
    config = typedConfig(flags);
  } catch (error) {
    return report(asEntries(error));
  }
  const work = async (gateway: Gateway, signal: AbortSignal): Promise<number> => {
    const surfaces = await openSurfaces({ isAlone: true, ...settings.browsers });
    const entries = await runSuite(paths, settings, typedRig(gateway, surfaces, signal, 'run'), output).catch(
      asEntries,
    );
    const closing = Promise.all(surfaces.map((surface) => surface.close?.()));
    return report(entries).finally(() => closing);
  };
  return withGateway(config, work, WIND_DOWN_MS);
}

export const run = (paths: string[], flags: RunFlags): Promise<number> =>
  exitingWithTwo(() => runAndReport(paths, flags));
