import { pictureIn } from '../../src/cases/evidence.ts';
import { answerOf, textOf } from '../../src/cases/rig.ts';
import { UserError } from '../../src/core/errors.ts';
import type { JsonObject } from '../../src/core/objects.ts';
import { objectsIn } from '../../src/core/objects.ts';
import { newArtifactPath, writeOutput } from '../../src/core/output-files.ts';
import { shorten, shortenList } from '../../src/core/text.ts';
import type { ToolContext } from '../../src/core/tool.ts';
import type { Draft, DraftStep } from './draft.ts';
import type { Complaints, Watch } from './watch.ts';

const MOST_SHOWN = 30;

interface Played {
  run: JsonObject;
  pictures: JsonObject[];
}

/** Null unless every step of the issue was played and a check gave its verdict. */
function judge(
  draft: Draft,
  verdict: unknown,
  failed: DraftStep | undefined,
): { reproduced: boolean | null; reason: string } {
  if (verdict === 'error') return { reproduced: null, reason: 'The steps could not be run.' };
  if (failed && !failed.isCheck) {
    return { reproduced: null, reason: 'A step could not be played. That may be the bug, or a wrong label.' };
  }
  if (draft.issueSteps.some(({ grounded }) => !grounded)) {
    return { reproduced: null, reason: 'Open steps were left out, so this is not the whole reproduction.' };
  }
  if (failed) return { reproduced: true, reason: `This check failed: ${draft.hide(String(failed.written.name))}` };
  if (!draft.isComplete) return { reproduced: null, reason: 'No result could be checked. Judge by the evidence.' };
  if (draft.checklist.length > 0) return { reproduced: null, reason: 'The checks passed, but the checklist is open.' };
  return { reproduced: false, reason: 'Every step and check passed. Console errors and failed requests do not count.' };
}

async function evidenceOf(watch: Watch, hide: (text: string) => string): Promise<Played> {
  const shown = (lines: string[]): string[] => shortenList(lines, MOST_SHOWN).map((text) => shorten(hide(text), 1000));
  const missing: string[] = [];
  const complaints = await watch.complaints().catch((error: unknown): Partial<Complaints> => {
    if (!(error instanceof UserError)) throw error;
    missing.push(error.message);
    return {};
  });
  const shot = await watch.screenshot();
  const picture = pictureIn(shot);
  let screenshot: string | null = null;
  if (picture) {
    screenshot = newArtifactPath('repro', { ending: `.${picture.extension}` });
    writeOutput(screenshot, picture.content);
  } else missing.push(`No screenshot: ${textOf(shot)}`);
  const { consoleErrors, failedRequests } = complaints;
  return {
    pictures: objectsIn(shot.content).filter(({ type }) => type === 'image'),
    run: {
      screenshot,
      consoleErrors: consoleErrors ? shown(consoleErrors) : null,
      failedRequests: failedRequests ? shown(failedRequests) : null,
      missing: missing.length > 0 ? shown(missing) : undefined,
    },
  };
}

export async function play(
  draft: Draft,
  device: string | undefined,
  watch: Watch,
  context: ToolContext,
): Promise<Played> {
  const steps = draft.steps.filter(({ played }) => played);
  const given = draft.toCase(
    'The grounded steps',
    device,
    steps.map(({ played }) => played as JsonObject),
  );
  const result = answerOf(await context.call('qe__replay_case', { case: given }));
  const outcomes = objectsIn(result.steps);
  const { run, pictures } = outcomes.length > 0 ? await evidenceOf(watch, draft.hide) : { run: {}, pictures: [] };
  const failed = steps[Number(result.failedStep) - 1];
  return {
    pictures,
    run: {
      ...judge(draft, result.verdict, failed),
      message: typeof result.message === 'string' ? draft.hide(result.message) : undefined,
      steps: outcomes.map(({ title, verdict }) => ({ title, verdict })),
      notPlayed: draft.issueSteps.flatMap(({ grounded }, index) => (grounded ? [] : index + 1)),
      ...run,
    },
  };
}
