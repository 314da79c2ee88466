import type { OpenSurfaces } from '../../src/cases/surface.ts';
import { UserError } from '../../src/core/errors.ts';
import { tellProgress } from '../../src/core/progress.ts';
import { quote } from '../../src/core/text.ts';
import { RichAnswer, type ToolContext } from '../../src/core/tool.ts';
import { redact } from '../../src/secrets/redact.ts';
import { Draft, type Setting } from './draft.ts';
import { browserSurface } from './grounding/browser.ts';
import { TV } from './grounding/tv.ts';
import type { ReproArguments } from './input.ts';
import { issueKeyIn, Jira } from './jira.ts';
import { play } from './play.ts';
import { reportOf } from './report.ts';

function parseBaseUrl(given: string): URL {
  const url = URL.parse(given);
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return url;
  throw new UserError(
    `baseUrl ${quote(redact(given))} must be an http(s) address with no login, such as http://localhost:3000.`,
  );
}

function notesOn(draft: Draft, { baseUrl }: Setting, configured: string | undefined): string[] {
  const variables = [...draft.secrets.keys()].join(', ');
  const isElsewhere = baseUrl && configured && new URL(configured).href.replace(/\/$/, '') !== baseUrl;
  return [
    !draft.isComplete && 'The case has "todo" steps, and is refused until each is replaced by a real step.',
    variables && `The case reads ${variables} from the environment. To replay it here, list that under qe.env.`,
    isElsewhere && `A replay goes to cases.baseUrl, which is ${configured}. For ${baseUrl}, give \`run\` a --base-url.`,
  ].filter((note): note is string => Boolean(note));
}

export async function repro(
  { issue: given, baseUrl, login, device, run }: ReproArguments,
  context: ToolContext,
  openSurfaces: OpenSurfaces,
): Promise<object> {
  const asked = issueKeyIn(given);
  const base = baseUrl === undefined ? undefined : parseBaseUrl(baseUrl);
  if (login && !base) throw new UserError('"login" is for a web app. Give baseUrl too.');
  const setting = { device, login, baseUrl: base && (base.origin + base.pathname).replace(/\/$/, '') };
  const hasTv = context.servers().some(({ use, state }) => use === 'tv' && state !== 'disabled');
  const isOnTv = device !== undefined || (!base && hasTv);
  const surfaces = [...(isOnTv ? [TV] : []), ...(base ? [browserSurface(base)] : [])];
  if (run && surfaces.length === 0) throw new UserError('"run" needs baseUrl for a web app, or device for a TV.');
  const { issue, comments } = await new Jira(context).issue(asked);
  const report = reportOf(issue, comments);
  // An issue that was moved answers under its new key.
  const head = { issue: typeof issue.key === 'string' ? issue.key : asked, summary: report.summary };
  if (report.steps.length === 0) {
    const message = `${head.issue} has no steps to reproduce, in its description, fields or comments. Ask its reporter.`;
    return { ok: false, message, ...head, steps: [], ...report.details, case: null };
  }
  const draft = new Draft(report, surfaces);
  const answer = {
    ...head,
    steps: draft.issueSteps,
    ...report.details,
    case: draft.toCase(`${head.issue}: ${report.summary}`, setting),
    notes: notesOn(draft, setting, context.qe.cases.baseUrl),
  };
  if (!run) return answer;
  if (draft.used.length === 0 || !draft.issueSteps.some(({ grounded }) => grounded)) {
    return { ...answer, run: { reproduced: null, reason: 'No step is grounded, so nothing was played.' } };
  }
  tellProgress(context, 'Playing the steps');
  const played = await play(draft, setting, context, openSurfaces);
  return new RichAnswer({ ...answer, run: played.run }, played.pictures);
}
