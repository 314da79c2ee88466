// What can be waited for. Each condition becomes a probe, which `waitUntil` polls.
import { messageOf, UserError } from '../../../core/errors.ts';
import { quote } from '../../../core/text.ts';
import { type AppProfile, namedElement, namedScene } from '../config/app-profile.ts';
import type { Shows, Target } from '../page/api.ts';
import { PageError, ReloadedError } from '../protocol/errors.ts';
import type { VideoCondition } from '../tools/video-condition.ts';
import type { App } from './app.ts';
import { Expression } from './expression.ts';
import { lookAtVideo, videoState } from './video.ts';
import { closedRootDoubt, findText, ownTexts, startOf, type Words, withFrames } from './words.ts';

const VIDEO_GAP_MS = 400;
const UNSURE =
  'It may or may not show: it lies in or under a picture, canvas or frame that cannot be read, or has the colour of its background.';
const UNSURE_FOCUS =
  'A viewer may or may not see it: it lies under a picture, canvas or frame that cannot be read, or only stands for what is drawn there. For an app that draws its focus on a canvas, give "focusExpression" in the app profile.';
const COVERED = 'Something covers it, so a viewer cannot see it.';

export interface Look {
  holds: boolean;
  /** What was there, for a timeout to report. */
  actual: unknown;
  /** It can never hold, so waiting is of no use. */
  warning?: string | undefined;
}

export interface Probe {
  look(app: App, remainingMs: number): Promise<Look>;
  resolvedFrom?: object;
  /** Once it has held, a break is the answer, and `stableMs` does not begin again. */
  mayNotBreak?: boolean;
}

function presence(target: Target, isWanted: boolean): Probe {
  return {
    async look(app) {
      let actual = await app.page.app.count(target, !isWanted);
      // The cover may be a canvas whose scene can be read.
      if (actual.unsure && (await app.page.app.wantsObjects()) && (await app.page.offerObjects('app')))
        actual = await app.page.app.count(target, !isWanted);
      return { holds: actual.visible > 0 === isWanted, actual: actual.unsure ? { ...actual, cause: UNSURE } : actual };
    },
  };
}

function presenceByName(profile: AppProfile, element: string, isWanted: boolean): Probe {
  const target = namedElement(profile, element);
  if ((target.selector ?? target.testid) === undefined) {
    throw new UserError(
      `The element ${quote(element)} is given by text alone, so it cannot be a wait condition. Add a selector to it, or wait for text or focusText.`,
    );
  }
  return { ...presence(target, isWanted), resolvedFrom: { element, ...target } };
}

function scene(name: string): Probe {
  return {
    async look({ page, markup }) {
      const holds = await page.app.hasScene(markup, name);
      return { holds, actual: holds ? undefined : { scenes: (await page.app.screen(markup)).scenes } };
    },
  };
}

function expression(code: string): Probe {
  // As a statement, `function () {…}()` would not parse.
  const given = new Expression(/^\s*function\s*\(/.test(code) ? `(${code}\n)` : code);
  return {
    async look(app, remainingMs) {
      try {
        const { value, type } = await given.evaluate(app, { timeoutMs: Math.max(remainingMs, 100) });
        if (type === 'function')
          throw new UserError('The expression gives a function, which is always truthy. Call it, or give its body.');
        return { holds: Boolean(value) && !(type && /^(NaN|-?0n?)$/.test(String(value))), actual: { value } };
      } catch (error) {
        // An app that is still starting makes a sound expression throw. One that does not parse never will hold.
        if (!(error instanceof PageError) || /threw: SyntaxError(?!.*JSON)/.test(messageOf(error))) throw error;
        return { holds: false, actual: { error: messageOf(error) } };
      }
    },
  };
}

async function focusShows({ page, markup }: App, told?: string): Promise<Shows> {
  const shows = await page.app.focusShows(markup, told);
  // The cover may be a canvas whose scene can be read.
  const hasScene = !shows && (await page.app.wantsObjects()) && (await page.offerObjects('app'));
  return hasScene ? page.app.focusShows(markup, told) : shows;
}

export function focus(target: Target): Probe {
  return {
    async look(app) {
      const { isTarget, focus: found, warning } = await app.sample(target);
      const shows = !isTarget || (await focusShows(app, app.profile.focusExpression ? found?.text : undefined));
      const cause = shows ? undefined : shows === null ? UNSURE_FOCUS : COVERED;
      return { holds: isTarget && !cause, actual: { focus: found, warning, cause } };
    },
  };
}

/** Only the page's own blocks have a part to play, so fields and frames are left out. */
function someWords(kind: 'headings' | 'elsewhere', text: string, exact?: boolean): Probe {
  return {
    async look({ page, markup }) {
      if (await page.app.wantsObjects()) await page.offerObjects('app');
      const texts = await page.app.someTexts(markup, kind);
      const found = findText(texts, text, exact, kind === 'headings');
      const said = { [kind === 'headings' ? kind : 'text']: startOf(texts, text) };
      return { holds: found === true, actual: { ...said, ...(found === null && { cause: UNSURE }) } };
    },
  };
}

/** A canvas that cannot be read may hold any text, unless it is only the backdrop of an app that is made of elements. */
async function hasBlindCanvas(app: App, { lines, canvases, width, height }: Words): Promise<boolean> {
  if (!lines.some(({ shows }) => shows) && (await app.page.app.wantsObjects())) return true;
  const large = canvases.filter(({ box }) => 2 * (box[2] - box[0]) * (box[3] - box[1]) >= width * height);
  if (large.length === 0) return false;
  if (app.profile.focusExpression || large.some(({ isOverText }) => isOverText)) return true;
  return !(await app.sample()).focus || !(await focusShows(app));
}

function words(text: string, exact: boolean | undefined, isWanted: boolean): Probe {
  return {
    async look(app) {
      const own = await ownTexts(app.page, !isWanted);
      const isOwn = findText(own.lines, text, exact, false) === true;
      const all: Words = isOwn ? own : await withFrames(app.page, own, !isWanted);
      const found = isOwn || findText(all.lines, text, exact, false);
      const actual = { text: startOf(all.lines, text) };
      const failed = (cause: string): Look => ({ holds: false, actual: { ...actual, cause } });
      if (found === null) return failed(UNSURE);
      if (!found && all.unread) return failed(`A frame shows whose text cannot be read. ${all.unread}`);
      if (!found && !isWanted && (await hasBlindCanvas(app, all)))
        return failed('A canvas shows whose text cannot be read. Check what the app shows with an expression.');
      const doubt = found || isWanted ? undefined : await closedRootDoubt(app.page, text);
      return doubt ? failed(doubt) : { holds: found === isWanted, actual };
    },
  };
}

export const CONDITIONS = {
  focusText: (text: string, _profile?: AppProfile, exact?: boolean): Probe => focus({ text, exact }),
  focusValue: (value: string): Probe => focus({ value }),
  element: (name: string, profile: AppProfile): Probe => presenceByName(profile, name, true),
  elementGone: (name: string, profile: AppProfile): Probe => presenceByName(profile, name, false),
  selector: (selector: string): Probe => presence({ selector }, true),
  selectorGone: (selector: string): Probe => presence({ selector }, false),
  scene,
  sceneName(sceneName: string, profile: AppProfile): Probe {
    const name = namedScene(profile, sceneName);
    return { ...scene(name), resolvedFrom: { sceneName, scene: name } };
  },
  text: (text: string, _profile?: AppProfile, exact?: boolean, isElsewhere?: boolean): Probe =>
    isElsewhere ? someWords('elsewhere', text, exact) : words(text, exact, true),
  textGone: (text: string, _profile?: AppProfile, exact?: boolean): Probe => words(text, exact, false),
  heading: (text: string, _profile?: AppProfile, exact?: boolean): Probe => someWords('headings', text, exact),
  expression,
  video: (wanted: VideoCondition): Probe => ({ look: (app) => lookAtVideo(app, wanted) }),
  videoAdvancing(isWanted: boolean): Probe {
    let stalls: unknown;
    return {
      mayNotBreak: isWanted,
      async look(app) {
        const actual = await videoState(app, VIDEO_GAP_MS, false);
        const isUnsupported = actual.advancing === null && !('advancedBy' in actual);
        // With a picture that is hidden, a video neither plays nor rests.
        const holds = isWanted
          ? actual.advancing === true && (stalls ?? actual.stalls) === actual.stalls
          : actual.found && actual.advancing === false && !actual.warning;
        if (holds) stalls = actual.stalls;
        return { holds, actual, warning: isUnsupported ? actual.warning : undefined };
      },
    };
  },
};

export interface Patience {
  timeoutMs: number;
  intervalMs: number;
  /** How long the condition must keep holding. */
  stableMs: number;
}

export interface Verdict {
  ok: boolean;
  elapsedMs: number;
  actual?: unknown;
  warning?: string | undefined;
}

export async function waitUntil(
  app: App,
  probe: Probe,
  { timeoutMs, intervalMs, stableMs }: Patience,
): Promise<Verdict> {
  const startedAt = performance.now();
  const elapsed = (): number => Math.round(performance.now() - startedAt);
  let heldSince: number | undefined;
  for (;;) {
    const { holds, actual, warning } = await probe.look(app, timeoutMs - elapsed()).catch((error: unknown): Look => {
      // A page load may be the very thing that is waited through.
      if (error instanceof ReloadedError) return { holds: false, actual: { error: 'The page was loading.' } };
      throw error;
    });
    const elapsedMs = elapsed();
    if (!holds && heldSince !== undefined && probe.mayNotBreak)
      return { ok: false, elapsedMs, actual, warning: `It held for only ${elapsedMs - heldSince} of ${stableMs} ms.` };
    heldSince = holds ? (heldSince ?? elapsedMs) : undefined;
    if (heldSince !== undefined && elapsedMs - heldSince >= stableMs) return { ok: true, elapsedMs };
    // What began to hold in time gets its whole `stableMs`.
    if (warning || (elapsedMs >= timeoutMs && heldSince === undefined))
      return { ok: false, elapsedMs, actual, warning };
    const nextMs = heldSince === undefined ? timeoutMs : heldSince + stableMs;
    await app.pause(Math.min(intervalMs, nextMs - elapsedMs));
  }
}
