// Steps that look at the page. A check is made again until it holds, or its time is over.
import { type Condition, isNegative, type Looking, look, type Shortfall } from '../../browser/conditions.ts';
import { elementsOf, locatorOf, PageFailure, severalFound, whyNotFound } from '../../browser/find.ts';
import { reasonOf } from '../../browser/launch.ts';
import { awaitRequests, type Condition as RequestCondition } from '../../browser/network/condition.ts';
import { screenshot } from '../../browser/screenshot.ts';
import { isQuiet as isPageQuiet, RESTLESS_MS } from '../../browser/settle.ts';
import { describeTarget, type Target } from '../../browser/target.ts';
import { awaitsTimeout } from '../../browser/timeouts.ts';
import { untraced } from '../../browser/untraced.ts';
import { messageOf } from '../../core/errors.ts';
import { barePattern, matchInTime } from '../../core/patterns.ts';
import { quote } from '../../core/text.ts';
import { RichAnswer } from '../../core/tool.ts';
import { poll, sleep } from '../../core/waiting.ts';
import { ACTION_MS, CHECK_MS, NAVIGATION_MS, WAIT_MS } from './options.ts';
import type { Session } from './session.ts';

const FIRST_POLL_MS = 10;
const SLOWEST_POLL_MS = 100;
/** How long after the last input, request and new element a page counts as drawn. An app pauses as it starts. */
const QUIET_MS = 200;
const FRESH_QUIET_MS = 1000;
const IS_LOADING = /Execution context was destroyed|frame was detached|navigat/i;

interface Patience {
  timeoutMs?: number | undefined;
  stableMs?: number | undefined;
  /** Which of the two usual times holds. */
  patience: 'check' | 'wait';
}

async function isQuiet(session: Session): Promise<boolean> {
  const quietMs = session.isFresh ? FRESH_QUIET_MS : QUIET_MS;
  return (
    (await isPageQuiet(session.tabs.current, session.traffic, quietMs)) && Date.now() - session.lastInputAt >= quietMs
  );
}

/** Quiet, and past the short timeouts that the last action has led to. Later ones are a clock's or a poll's. */
async function isAtRest(session: Session): Promise<boolean> {
  const page = session.tabs.current;
  if (!page || !(await isQuiet(session))) return false;
  session.quietAt ??= Date.now();
  const { quietAt } = session;
  // A page that is loading cannot be asked.
  if (await untraced(page, () => page.evaluate(awaitsTimeout, quietAt)).catch(() => true)) return false;
  // The last of them may have just run.
  return isQuiet(session);
}

export async function untilQuiet(session: Session, signal: AbortSignal): Promise<void> {
  await poll(() => isQuiet(session), Boolean, { timeoutMs: RESTLESS_MS, pauseMs: SLOWEST_POLL_MS / 2, signal });
}

function lookUnlessLoading(view: Looking, condition: Condition): Promise<Shortfall> {
  return look(view, condition).catch((error: unknown) => {
    if (!IS_LOADING.test(reasonOf(error))) throw error;
    return () => 'The page was still loading.';
  });
}

export function expectCondition(session: Session, args: Condition & Patience, signal: AbortSignal): Promise<object> {
  const timeoutMs = session.timeFor(args.timeoutMs, args.patience === 'wait' ? WAIT_MS : CHECK_MS);
  const { stableMs = 0 } = args;
  const needsQuiet = isNegative(args);
  return session.read({ timeoutMs: timeoutMs + stableMs + RESTLESS_MS, signal }, async (first) => {
    const startedAt = performance.now();
    let giveUpAt = timeoutMs;
    let heldSince: number | undefined;
    for (let pauseMs = FIRST_POLL_MS; ; pauseMs = Math.min(pauseMs * 2, SLOWEST_POLL_MS)) {
      const view = { ...first, page: session.tabs.current ?? first.page };
      if (needsQuiet) await session.ready(view.page, signal);
      // Asked before the look, so that what a quiet page has drawn is in it.
      const wasQuiet = !needsQuiet || (await isAtRest(session));
      const lookedAtMs = performance.now() - startedAt;
      const shortfall = await lookUnlessLoading(view, args);
      const elapsedMs = Math.round(performance.now() - startedAt);
      heldSince = shortfall ? undefined : (heldSince ?? elapsedMs);
      // A slow save is no failure, so without a time of its own a check waits for it.
      const isBusy = session.isBusy && elapsedMs < NAVIGATION_MS;
      if (isBusy && args.timeoutMs === undefined) giveUpAt = Math.max(giveUpAt, elapsedMs + CHECK_MS / 2);
      const heldMs = elapsedMs - (heldSince ?? Infinity);
      if (heldMs >= stableMs && (wasQuiet || (heldMs >= RESTLESS_MS && !isBusy))) return { ok: true, elapsedMs };
      // What began to hold in time gets its whole `stableMs`. A slow look may have seen the page as it was long ago.
      if (shortfall && lookedAtMs >= giveUpAt)
        return { ok: false, elapsedMs, message: `${await shortfall()} Waited ${elapsedMs} ms.` };
      await sleep(pauseMs, signal);
    }
  });
}

/** The window opens at the last mark, or else as the last action began. */
export async function expectRequest(
  session: Session,
  request: RequestCondition,
  args: Omit<Patience, 'patience'>,
  signal: AbortSignal,
): Promise<object> {
  const context = await session.open();
  const { traffic } = session;
  const from = session.markedAt ?? session.actedAt;
  let seenUpTo = from;
  return awaitRequests(
    request,
    { timeoutMs: session.timeFor(args.timeoutMs, WAIT_MS), stableMs: args.stableMs ?? 0 },
    {
      next() {
        const requests = traffic.after(seenUpTo);
        seenUpTo = traffic.tick;
        return requests;
      },
      isOpen: () => session.context === context,
      pause: (ms) => sleep(ms, signal),
      catchUp: () => context.cookies().catch((error: unknown) => Promise.reject(session.worded(error, signal))),
      loss: () =>
        traffic.droppedUpTo > from
          ? 'So many requests were sent that some of this window were dropped. Set the mark later.'
          : undefined,
      secrets: () => session.learnSecrets(),
    },
  );
}

async function readElement(view: Looking, target: Target): Promise<{ text: string; value?: unknown }> {
  let found = await elementsOf(locatorOf(view, target), 3);
  if (found.count === 0) {
    // A hidden field or a `meta` tag has a value to give. Hidden text is not yet what the page says.
    const hidden = await elementsOf(locatorOf(view, target, true), 3);
    if (hidden.facts.every(({ tag }) => /^(input|meta|link)$/.test(tag))) found = hidden;
  }
  const [facts] = found.facts;
  if (found.count > 1) throw new PageFailure(severalFound(target, found.count, found.facts));
  if (!facts) throw new PageFailure((await whyNotFound(view, target)) ?? `Found no ${describeTarget(target)}.`);
  const { text, value, checked, attributes } = facts;
  if (attributes.type === 'password') view.redactor.hide(String(value));
  if (text === '' && value === undefined && facts.isShown && !/^(img|a|svg|canvas|video|iframe)$/.test(facts.tag))
    throw new PageFailure(`The ${describeTarget(target)} has no text.`);
  return { ...{ checked, attributes }, text, value };
}

/** `pattern` picks a part of the element's text or value, or with no target, of the address. */
export function read(
  session: Session,
  { target, pattern }: { target?: Target | undefined; pattern?: string | undefined },
  signal: AbortSignal,
): Promise<object> {
  return session.read({ timeoutMs: ACTION_MS, signal }, async (view) => {
    const { page } = view;
    const reading = target ? readElement(view, target) : page.title().then((title) => ({ url: page.url(), title }));
    const answer = await reading.catch((error: unknown) =>
      Promise.reject(IS_LOADING.test(messageOf(error)) ? new PageFailure('The page was still loading.') : error),
    );
    if (pattern === undefined) return answer;
    const source = 'url' in answer ? answer.url : answer.text || String(answer.value ?? '');
    const regex = barePattern(pattern, 'pattern');
    const matches = matchInTime(pattern, 'pattern', () => [...source.matchAll(new RegExp(regex, `${regex.flags}g`))]);
    const [found, other] = new Set(matches.map((match) => match[1] ?? match[0]).filter(Boolean));
    const { show } = view.redactor;
    if (found === undefined) throw new PageFailure(`Expected to find ${quote(pattern)} in ${show(source)}.`);
    // The first could be a record of an earlier run.
    if (other !== undefined)
      throw new PageFailure(
        `${quote(pattern)} finds both ${show(found)} and ${show(other)}. Narrow it, or the target.`,
      );
    return { ...answer, found };
  });
}

interface Framing {
  target?: Target | undefined;
  mask?: Target[] | undefined;
  fullPage?: boolean | undefined;
}

export function takePicture(
  session: Session,
  { target, mask = [], fullPage }: Framing,
  signal: AbortSignal,
): Promise<object> {
  const timeout = session.timeFor(undefined, ACTION_MS);
  return session.read({ timeoutMs: timeout + RESTLESS_MS, signal }, async (view) => {
    await untilQuiet(session, signal);
    for (const one of target ? [target, ...mask] : mask) {
      const count = await locatorOf(view, one).count();
      if (count === 0 || (count > 1 && one === target))
        throw new PageFailure((await whyNotFound(view, one)) ?? 'The page was changing.');
    }
    const framing = {
      element: target && locatorOf(view, target),
      masks: mask.map((one) => locatorOf(view, one)),
      fullPage,
      timeout,
      isStill: true,
    };
    const take = (): Promise<Buffer> => screenshot(view.page, view.redactor, framing);
    // A picture that is offered for approval should not be of a page that is still moving.
    let png = await take();
    for (let tries = 0, last: Buffer | undefined; tries < 5 && !last?.equals(png); tries++)
      [last, png] = [png, await take()];
    return new RichAnswer({}, [{ type: 'image', mimeType: 'image/png', data: png.toString('base64') }]);
  });
}
