// Each browser or HTTP step as a line of a Playwright test. `support/runtime.d.ts` has what the lines call.

import type { Target } from '../../../browser/target.ts';
import { Code, call, js } from '../../../cases/export/code.ts';
import type { StepScope } from '../../../cases/export/exporter.ts';
import { everyStep } from '../../../cases/plan.ts';
import type { PlannedCall } from '../../../cases/surface.ts';
import { UserError } from '../../../core/errors.ts';
import { isObject, type JsonObject, omit, ownValue } from '../../../core/objects.ts';
import { WAIT_MS } from '../options.ts';
import { locatorCode } from './locator-code.ts';

const PICTURES =
  "Pictures became toHaveScreenshot(), whose baselines are Playwright's own. Make them with: npx playwright test --update-snapshots";

interface Writing {
  /** With references as code. */
  args: JsonObject;
  step: PlannedCall;
  scope: StepScope;
  page: string;
  locator(target: unknown, isShown?: boolean): Code | undefined;
}

type Writer = (writing: Writing) => Code;

/** `app.<method>(<these arguments>, { <the others> })`. */
const method =
  (name: string, ...first: string[]): Writer =>
  ({ args, locator }) =>
    call(
      `app.${name}`,
      ...first.map((key) => (key === 'target' || key === 'to' ? locator(args[key]) : args[key])),
      omit(args, ...first),
    );

/** These steps ask again until their answer agrees, so they need to know what it must be. */
const checksOf = ({ step: { match, contains, timeoutMs }, scope }: Writing): JsonObject =>
  scope.fill({ match, contains, timeoutMs });

function check({ args, page, locator }: Writing): Code {
  const { selector, selectorGone, request, patience, stableMs, timeoutMs: given, ...rest } = args;
  if (request) return call('app.expectRequest', request, { timeoutMs: given, stableMs });
  const waiting = {
    timeoutMs: given,
    atLeastMs: patience === 'wait' && given === undefined ? WAIT_MS : undefined,
    stableMs,
  };
  const css = selector ?? selectorGone;
  const { target, ...condition }: JsonObject =
    css === undefined ? rest : { target: { css }, visible: css === selector };
  const subject = call('expect', locator(target) ?? new Code(page)).text;
  const fields = js(Object.keys(condition));
  if (fields === '[]' || js(condition) === '{ visible: true }') return call(`${subject}.toShow`, waiting);
  if (js(condition) === '{ visible: false }') return call(`${subject}.toBeGone`, waiting);
  if (fields === "['text']") return call(`${subject}.toShowText`, condition.text, waiting);
  return call(`${subject}.toMeet`, condition, waiting);
}

function picture({ args: { target, mask = [], fullPage }, step, scope, page, locator }: Writing): Code {
  if (!Array.isArray(mask)) throw new UserError('Its masks are a reference. Write them out.');
  scope.note(PICTURES);
  const options = {
    mask: mask.length > 0 ? mask.map((one) => locator(one, true)) : undefined,
    fullPage: target ? undefined : fullPage,
    maxDiffPixelRatio: step.picture?.maxDiffRatio || undefined,
  };
  const subject = call('expect', locator(target, true) ?? new Code(page)).text;
  return call(`${subject}.toHaveScreenshot`, scope.fill(`${step.picture?.name}.png`), options);
}

/** By the name of the web server's tool. */
const WRITERS: Record<string, Writer> = {
  request(writing) {
    const { args, step, scope } = writing;
    const file = step.args.file === undefined ? undefined : scope.file(String(step.args.file));
    return call('app.http', { ...args, file }, checksOf(writing));
  },
  open: method('open', 'url'),
  history({ args: { go, ...rest } }) {
    if (typeof go !== 'string') throw new UserError('Where it goes is a reference. Write it out.');
    return call(`app.${go}`, rest);
  },
  click: method('click', 'target'),
  fill: method('fill', 'target', 'value'),
  type: method('type', 'target', 'value'),
  select({ args: { target, value, ...rest }, locator }) {
    return call('app.select', locator(target), value, { frame: locator((target as Target).frame), ...rest });
  },
  check({ args: { target, checked, ...rest }, locator }) {
    if (typeof checked !== 'boolean') throw new UserError('"checked" is a reference. Write "check" or "uncheck".');
    return call(checked ? 'app.check' : 'app.uncheck', locator(target), rest);
  },
  hover: method('hover', 'target'),
  press: ({ args: { key, target, ...rest }, locator }) => call('app.press', key, { target: locator(target), ...rest }),
  drag: method('drag', 'target', 'to'),
  scroll: ({ args: { target, ...rest }, locator }) => call('app.scroll', { target: locator(target), ...rest }),
  upload({ args: { target, ...rest }, step, scope, locator }) {
    const files = [step.args.files].flat().map((one) => scope.file(String(one)));
    return call('app.upload', locator(target), files, omit(rest, 'files'));
  },
  download: method('download', 'target'),
  dialog: method('dialog', 'answer'),
  tab: method('tab', 'which'),
  close_tab: method('closeTab'),
  viewport: method('viewport'),
  evaluate: method('evaluate', 'expression'),
  expect: check,
  read(writing) {
    const { target, pattern } = writing.args;
    return call('app.read', writing.locator(target), { pattern, ...checksOf(writing) });
  },
  picture,
  mark: method('networkMark'),
  stub: method('stub'),
  unstub: method('unstub'),
  offline: method('offline', 'offline'),
};

export function toPlaywright(step: PlannedCall, scope: StepScope): Code {
  const { name } = step.info;
  const write = ownValue(WRITERS, name);
  if (!write) throw new UserError(`Playwright has nothing for ${step.tool}.`);
  if (step.expectError)
    throw new UserError('"expectError" cannot be kept on a browser or HTTP call. Use "match" or "expect".');
  // The `page` fixture is only the first tab.
  const changesTab = everyStep(scope.plan).some(
    (one) =>
      one.kind === 'call' &&
      one.info.use === 'web' &&
      (/^(tab|close_tab)$/.test(one.info.name) || 'newTab' in one.args),
  );
  const page = changesTab ? 'app.page' : 'page';
  const locator = (target: unknown, isShown?: boolean): Code | undefined => {
    if (target === undefined) return undefined;
    const isWrittenOut = (one: unknown): boolean =>
      isObject(one) &&
      !(one.exact instanceof Code) &&
      [one.frame, one.within, one.has].every((inner) => inner === undefined || isWrittenOut(inner));
    if (!isWrittenOut(target))
      throw new UserError('Its target is a reference. Write the target out, with references in its texts.');
    return locatorCode(page, target as Target, isShown);
  };
  const writing = { args: scope.fill(omit(step.args, 'was')), step, scope, page, locator };
  const code = write(writing);
  const isChecked = step.match !== undefined || step.contains !== undefined;
  if (/^(expect|picture)$/.test(name) && (isChecked || step.save))
    throw new UserError('A Playwright assertion has no answer for "match", "contains" or "save". Leave that out.');
  if (!isChecked || name === 'request' || name === 'read') return code;
  return call('app.verify', code, scope.fill({ match: step.match, contains: step.contains }));
}
