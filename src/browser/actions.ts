// What a user does to a page. Each action waits until its target is there, alone and ready.

import { readFileSync, statSync } from 'node:fs';
import { stripVTControlCharacters } from 'node:util';
import { lookup } from 'mrmime';
import type { Locator } from 'playwright-core';
import { messageOf, UserError } from '../core/errors.ts';
import { ownValue } from '../core/objects.ts';
import { quote, shorten, shortenList } from '../core/text.ts';
import { sleep } from '../core/waiting.ts';
import type { DomElement, DomWindow } from './dom.ts';
import { locatorOf, PageFailure, type View, whyNotFound } from './find.ts';
import { reasonOf } from './launch.ts';
import { describeTarget, type Target } from './target.ts';

declare const window: DomWindow;

const RETRY_MS = 100;
/** Playwright takes no more as bytes. */
export const LARGEST_RENAMED = 50 * 2 ** 20 - 1;
/** Playwright's words for why it has not acted yet. */
const OBSTACLE =
  /- (element is not (?:enabled|editable|stable|visible)|element is outside of the viewport|<.* intercepts pointer events)/g;
/** A remote's keys, so that a `press` means the same on a TV and here. */
const REMOTE_KEYS: Record<string, string> = {
  ...{ UP: 'ArrowUp', DOWN: 'ArrowDown', LEFT: 'ArrowLeft', RIGHT: 'ArrowRight' },
  ...{ ENTER: 'Enter', OK: 'Enter', TAB: 'Tab', ESC: 'Escape', ESCAPE: 'Escape', Esc: 'Escape', SPACE: 'Space' },
  ...{ Ctrl: 'Control', Cmd: 'Meta' },
};

type Limits = { timeout: number; signal: AbortSignal };

/** The action was done, and the page that it leads to is still to come. */
export class SlowPage extends PageFailure {
  constructor(
    readonly target: Target,
    ms: number,
  ) {
    super(`The page that ${describeTarget(target)} leads to did not come within ${ms} ms.`);
  }
}

export const isTimeout = (error: unknown): boolean => error instanceof Error && error.name === 'TimeoutError';

async function explained(view: View, target: Target, verb: string, error: unknown): Promise<unknown> {
  const said = stripVTControlCharacters(messageOf(error));
  const isWaiting = isTimeout(error) || said.includes('strict mode violation');
  if (!isWaiting)
    return /^\w+\.\w+: Error: /.test(said)
      ? new PageFailure(`Could not ${verb} ${describeTarget(target)}: ${reasonOf(error).replace(/^Error: /, '')}.`)
      : error;
  const start = `Could not ${verb} ${describeTarget(target)} within ${view.timeoutMs} ms.`;
  if (said.includes('waiting for scheduled navigations')) return new SlowPage(target, view.timeoutMs);
  const obstacle = [...said.matchAll(OBSTACLE)]
    .at(-1)?.[1]
    ?.replace(
      /^(<.*) intercepts pointer events/,
      (_all, cover: string) => `element is covered by ${shorten(cover, 200)}`,
    );
  return new PageFailure(
    `${start} ${(await whyNotFound(view, target)) ?? (obstacle ? `The ${obstacle}.` : 'It was not ready.')}`,
  );
}

/** Two elements can match for a moment, as when one view fades into the next. */
async function on<Value>(
  view: View,
  target: Target,
  verb: string,
  act: (element: Locator, limits: Limits) => Promise<Value>,
  element = locatorOf(view, target),
): Promise<Value> {
  const { signal, timeoutMs } = view;
  const giveUpAt = performance.now() + timeoutMs;
  for (;;) {
    try {
      return await act(element, { timeout: Math.max(1, giveUpAt - performance.now()), signal });
    } catch (error) {
      signal.throwIfAborted();
      if (error instanceof UserError) throw error;
      const isAmbiguous = messageOf(error).includes('strict mode violation');
      if (!isAmbiguous || performance.now() + RETRY_MS >= giveUpAt) throw await explained(view, target, verb, error);
      await sleep(RETRY_MS, signal);
    }
  }
}

/** A styled checkbox or file field hides the real one. It counts where no such element shows. */
async function shownOrHidden(view: View, target: Target, verb: string): Promise<Locator> {
  const [shown, any] = [locatorOf(view, target), locatorOf(view, target, true)];
  await on(view, target, verb, (all, limits) => all.first().waitFor({ ...limits, state: 'attached' }), any);
  return (await shown.count()) > 0 ? shown : any;
}

export interface Click {
  target: Target;
  button?: 'left' | 'right' | 'middle' | undefined;
  count?: number | undefined;
  modifiers?: ('Alt' | 'Control' | 'ControlOrMeta' | 'Meta' | 'Shift')[] | undefined;
}

export function click(view: View, { target, button, count, modifiers }: Click): Promise<void> {
  return on(view, target, 'click', (element, limits) =>
    element.click({ ...limits, button, clickCount: count, modifiers }),
  );
}

export function hover(view: View, target: Target): Promise<void> {
  return on(view, target, 'hover over', (element, limits) => element.hover(limits));
}

export function fill(view: View, target: Target, value: string): Promise<void> {
  return on(view, target, 'fill', (element, limits) => element.fill(value, limits));
}

export function type(view: View, target: Target, value: string): Promise<void> {
  return on(view, target, 'type into', (element, limits) => element.pressSequentially(value, limits));
}

export async function press(view: View, key: string, target: Target | undefined): Promise<void> {
  const keys = key.replace(/[^+]{2,}/g, (name) => ownValue(REMOTE_KEYS, name) ?? name);
  const pressing = target
    ? on(view, target, `press ${key} in`, (element, limits) => element.press(keys, limits))
    : view.page.keyboard.press(keys);
  await pressing.catch((error: unknown) => {
    if (!messageOf(error).includes('Unknown key')) throw error;
    throw new UserError(
      `${quote(key)} is no key. Write it as in "Enter", "ArrowDown" or "Control+A". To enter text, use "fill" or "type".`,
    );
  });
}

export async function setChecked(view: View, target: Target, isChecked: boolean): Promise<void> {
  const verb = isChecked ? 'check' : 'uncheck';
  const box = await shownOrHidden(view, target, verb);
  const act = async (element: Locator, limits: Limits): Promise<void> => {
    if ((await element.isChecked(limits)) === isChecked) return;
    // A user clicks the label of a box that is drawn by CSS.
    const found = await element.evaluateHandle((input: DomElement) => {
      const { width } = input.getBoundingClientRect();
      const isDrawn = width > 1 && input.checkVisibility({ visibilityProperty: true, opacityProperty: true });
      const [label] = input.labels ?? [];
      const { x, y, height } = input.getBoundingClientRect();
      const top = window.document.elementFromPoint(x + width / 2, y + height / 2);
      return isDrawn || top === input || !label?.checkVisibility({ visibilityProperty: true }) ? null : label;
    });
    await (found.asElement() ?? element).click(limits);
    // An app may set the state only once its server has answered.
    const giveUpAt = performance.now() + limits.timeout;
    while ((await element.count()) === 1 && (await element.isChecked(limits)) !== isChecked) {
      if (performance.now() > giveUpAt)
        throw new PageFailure(
          `The ${describeTarget(target)} was clicked, and is still ${isChecked ? 'unchecked' : 'checked'}.`,
        );
      await sleep(RETRY_MS, limits.signal);
    }
  };
  await on(view, target, verb, act, box);
}

async function selectNative(element: Locator, target: Target, values: string[], limits: Limits): Promise<void> {
  await element.selectOption(values, limits).catch(async (error: unknown) => {
    if (!isTimeout(error) || !messageOf(error).includes('did not find some options')) throw error;
    const labels = await element.locator('option').allTextContents();
    const listed = shortenList(
      labels.map((label) => quote(label.trim())),
      12,
    ).join(', ');
    throw new PageFailure(
      `The ${describeTarget(target)} has no option ${values.map(quote).join(' or ')}. It has: ${listed || 'none'}.`,
    );
  });
}

/** A dropdown that is no `select` is opened, and its option clicked: one with that role anywhere, or that text inside it. */
export async function select(view: View, target: Target, values: string[]): Promise<void> {
  const isNative = await on(view, target, 'select in', (element, limits) =>
    element.evaluate((one: DomElement) => (one.control ?? one).localName === 'select', undefined, limits),
  );
  if (isNative)
    return on(view, target, 'select in', (element, limits) => selectNative(element, target, values, limits));
  const { frame } = target;
  for (const [index, name] of values.entries()) {
    const roles = ['option', 'menuitem', 'menuitemradio', 'menuitemcheckbox'].map((role) =>
      locatorOf(view, { role, name, frame }),
    );
    const byRole = roles.reduce((all, one) => all.or(one));
    if (index === 0 || (await byRole.count()) === 0) await click(view, { target });
    const inside = locatorOf(view, { text: name, within: target });
    await on(view, { role: 'option', name, frame }, 'click', async (_element, limits) => {
      await byRole.or(inside).first().waitFor(limits);
      // The dropdown shows its present value first, and its options after that.
      await ((await byRole.count()) > 0 ? byRole : inside.last()).click(limits);
    });
  }
}

export async function drag(view: View, target: Target, to: Target): Promise<void> {
  await on(view, to, 'drop on', (element, limits) => element.waitFor(limits));
  // Libraries start a drag only after the pointer has moved a little.
  await on(view, target, 'drag', (element, limits) => element.dragTo(locatorOf(view, to), { ...limits, steps: 10 }));
}

export async function scroll(
  view: View,
  target: Target | undefined,
  to: { x?: number | undefined; y?: number | undefined },
): Promise<void> {
  if (target && (to.x ?? to.y) === undefined)
    return on(view, target, 'scroll to', (element, limits) => element.scrollIntoViewIfNeeded(limits));
  const within = target ?? { css: ':root' };
  const move = (element: DomElement, { x, y, isPage }: typeof to & { isPage: boolean }): void =>
    (isPage ? window : element).scrollTo({ left: x, top: y, behavior: 'instant' });
  await on(
    view,
    within,
    'scroll',
    (element, limits) => element.evaluate(move, { ...to, isPage: !target }, limits),
    locatorOf(view, within, !target),
  );
}

/** The target is a file field, or what a user clicks to be asked for a file. With `as`, the one file goes by that name. */
export async function upload(view: View, target: Target, paths: string[], as?: string): Promise<void> {
  const [path = '', second] = paths;
  if (as !== undefined && (second !== undefined || statSync(path).size > LARGEST_RENAMED))
    throw new UserError('"as" takes one file, of less than 50 MB. Leave it out, or give one smaller file.');
  const files =
    as === undefined
      ? paths
      : [{ name: as, mimeType: lookup(as) ?? 'application/octet-stream', buffer: readFileSync(path) }];
  const act = async (element: Locator, limits: Limits): Promise<void> => {
    if (await element.evaluate((one: DomElement) => (one.control ?? one).type === 'file', undefined, limits))
      return element.setInputFiles(files, limits);
    const asked = view.page.waitForEvent('filechooser', limits).catch(() => undefined);
    await element.click(limits);
    const chooser = await asked;
    if (!chooser) throw new PageFailure(`The ${describeTarget(target)} was clicked, and asked for no file.`);
    await chooser.setFiles(files, limits);
  };
  await on(view, target, 'upload to', act, await shownOrHidden(view, target, 'upload to'));
}
