// How the answer of a TV tool falls short, in words for a report.
import { requestShortfall } from '../../../browser/network/condition.ts';
import { asObject, type JsonObject, omit } from '../../../core/objects.ts';
import { inWords, sentences } from '../../../core/warnings.ts';
import type { Show } from '../../../secrets/redactor.ts';

type Shortfall = (args: JsonObject, answer: JsonObject, show: Show) => string | undefined;

function focusInWords(focus: unknown, show: Show): string {
  const { text, path } = asObject(focus);
  return focus ? `The focus is on ${show(text || path)}.` : 'Nothing has the focus.';
}

function screenInWords(state: JsonObject, show: Show): string {
  const popups = Array.isArray(state.popups) ? state.popups.map((popup) => asObject(popup).text) : [];
  const scenes = Array.isArray(state.scenes) ? state.scenes : [];
  return sentences(
    scenes.length > 0 && `The scene is ${scenes.map(show).join(' and ')}.`,
    focusInWords(state.focus, show),
    popups.length > 0 && `A popup says ${popups.map(show).join(' and ')}.`,
  );
}

const SHORTFALLS: Record<string, Shortfall> = {
  // To the tool an app that never boots is only a finding.
  launch(_args, { attached }, show) {
    const { ok, elapsedMs, condition, warning } = asObject(asObject(attached).bootReady);
    if (ok !== false) return undefined;
    return sentences(
      `Expected the app to boot (${inWords(asObject(condition), show)}); after ${elapsedMs} ms it had not.`,
      warning,
    );
  },
  press({ repeat = 1 }, { presses = 1, warning, isUnregistered }) {
    if (isUnregistered) return String(warning);
    if (Number(presses) >= Number(repeat)) return undefined;
    return sentences(`Only ${presses} of ${repeat} presses were made: a dialog opened, or the page was left.`, warning);
  },
  goto(args, { ok, focus, warning, seen, screen }, show) {
    if (ok !== false) return undefined;
    const target = inWords(
      omit(args, 'direction', 'exact', 'thisScreen', 'select', 'maxSteps', 'deadlineMs', 'device'),
      show,
    );
    const passed = Array.isArray(seen) && seen.length > 1 && `On the way: ${show(seen)}.`;
    return sentences(
      `Expected to reach ${target}${args.direction ? ` going ${args.direction}` : ''}.`,
      focusInWords(focus, show),
      warning,
      passed || (screen && `The screen says ${show(screen)}.`),
    );
  },
  type: (_args, { ok, warning }) => (ok === false ? String(warning) : undefined),
  lifecycle: (_args, { ok, warning }) => (ok === false ? String(warning) : undefined),
  budget: (_args, { ok, warning }) => (ok === false ? String(warning) : undefined),
  wait_for(_args, answer, show) {
    const { ok, condition, elapsedMs, actual, state, warning } = answer;
    if (ok !== false) return undefined;
    if ('request' in asObject(condition)) return requestShortfall(answer, show);
    const { value } = asObject(asObject(state).focus);
    const isToldByState = ['focusText', 'focusValue', 'scene', 'sceneName'].some((name) => name in asObject(condition));
    return sentences(
      `Expected ${inWords(asObject(condition), show)}; after ${elapsedMs} ms it did not hold.`,
      !isToldByState && asObject(actual).warning !== warning && asObject(actual).warning,
      !isToldByState && actual !== undefined && `Found ${show(actual)}.`,
      state !== undefined && screenInWords(asObject(state), show),
      isToldByState && asObject(actual).cause,
      value !== undefined && `Its value is ${show(value)}.`,
      warning,
    );
  },
};

export function tvShortfall(tool: string, args: JsonObject, answer: JsonObject, show: Show): string | undefined {
  return Object.hasOwn(SHORTFALLS, tool) ? SHORTFALLS[tool]?.(args, answer, show) : undefined;
}
