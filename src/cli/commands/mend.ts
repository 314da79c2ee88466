// `prove` and `repair`: each takes the cases that `run` would, one at a time.
import type { Plan } from '../../cases/plan.ts';
import { BUDGET_SECONDS, proveCase } from '../../cases/proving/prove.ts';
import { repairCase } from '../../cases/repair.ts';
import { CLEAN_UP_MS } from '../../cases/runner.ts';
import { findCases } from '../../cases/suite/find.ts';
import { expandDevices, planJobs } from '../../cases/suite/jobs.ts';
import { selectCases } from '../../cases/suite/select.ts';
import type { Rig } from '../../cases/surface.ts';
import { withApp } from '../../cases/web-server.ts';
import { UserError } from '../../core/errors.ts';
import type { Gateway } from '../../gateway/gateway.ts';
import { RunOutput } from '../../reports/output.ts';
import { provenanceOf } from '../../store/history.ts';
import { entryOf, notRun, type RunEntry, worstOf } from '../../store/run-result.ts';
import { typedConfig, withGateway } from '../lifetime.ts';
import { note, print } from '../output.ts';
import { openSurfaces } from '../surfaces.ts';
import { typedRig } from '../typed-rig.ts';
import { EXIT_CODES, exitingWithTwo, failureOfRun } from './run-ending.ts';
import { countOf, loadEnvFiles, type RunFlags, readOutputFlags, readRunFlags } from './run-options.ts';

const LONGEST_BUDGET_SECONDS = 86_400;

interface Flags extends RunFlags {
  write?: boolean;
  budget?: string;
}

const indented = (text: string): void => print(text.replace(/^/gm, '  '));

/** Gives the worst exit code. */
function eachCase(
  command: string,
  paths: string[],
  flags: Flags,
  work: (plan: Plan, rig: Rig) => Promise<number>,
): Promise<number> {
  const settings = readRunFlags(flags);
  if (settings.problem) throw settings.problem;
  const runAll = async (rig: Rig): Promise<number> => {
    const { cases } = selectCases(findCases(paths, rig), settings, rig.project);
    const devices = await expandDevices(settings.devices, rig);
    let worst = 0;
    for (const found of cases) {
      // Checked only now, since the case before it may have changed a flow that they share.
      const [job] = await planJobs([found], devices, rig);
      print(`${job?.label.name} (${found.file})`);
      if (!job?.plan) indented(String(job?.problem));
      worst = Math.max(worst, job?.plan ? await work(job.plan, rig) : EXIT_CODES.error);
    }
    return worst;
  };
  const onGateway = async (gateway: Gateway, signal: AbortSignal): Promise<number> => {
    const surfaces = await openSurfaces({ isAlone: true, ...settings.browsers });
    const rig = typedRig(gateway, surfaces, signal, command);
    if (rig.qe.cases.problem) throw new UserError(rig.qe.cases.problem);
    return withApp(rig, () => runAll(rig)).finally(() => Promise.all(surfaces.map((surface) => surface.close?.())));
  };
  loadEnvFiles(flags);
  return withGateway(typedConfig(flags), onGateway, 2 * CLEAN_UP_MS);
}

export function prove(paths: string[], flags: Flags): Promise<number> {
  return exitingWithTwo(async () => {
    const budgetMs = 1000 * countOf('budget', flags.budget ?? String(BUDGET_SECONDS), 1, LONGEST_BUDGET_SECONDS);
    print('Each case will run several times, once for every fault, so it saves its data that often. Use a test app.');
    const settings = readOutputFlags({ reporter: ['json'], ...flags });
    const output = await RunOutput.open(settings, provenanceOf('prove', process.cwd()), note);
    const entries: RunEntry[] = [];
    const code = await eachCase('prove', paths, flags, async (plan, rig) => {
      const { verdict, message, result, diff } = await proveCase(plan, rig, {
        budgetMs,
        write: flags.write === true,
        tell: indented,
      });
      entries.push(entryOf(result));
      output.learn(provenanceOf('prove', process.cwd(), rig.project));
      indented(message);
      if (diff) print(`${diff}Wrote these checks. Prove the case again to see what is left.`);
      return EXIT_CODES[verdict];
    }).catch((error: unknown) => {
      entries.push(failureOfRun(error));
      return EXIT_CODES.error;
    });
    // A case that was refused or cut off has no entry, and the report must not look whole.
    if (code > EXIT_CODES[worstOf(entries.map(({ verdict }) => verdict))])
      entries.push(entryOf(notRun({ name: 'The run' }, undefined, 'Not every case could be proved.')));
    await output.finish(entries);
    return code;
  });
}

export async function repair(paths: string[], flags: Flags): Promise<number> {
  const code = await exitingWithTwo(() =>
    eachCase('repair', paths, flags, async (plan, rig) => {
      const { result, diff, message, isWritten } = await repairCase(plan, rig, { write: flags.write === true });
      if (diff) print(diff.trimEnd());
      indented(`${message}${diff && result.ok ? (isWritten ? ' Wrote it.' : ' To apply this, add --write.') : ''}`);
      return EXIT_CODES[result.verdict];
    }),
  );
  return Math.min(code, 1);
}
