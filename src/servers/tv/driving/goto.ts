import { UserError } from '../../../core/errors.ts';
import { shorten } from '../../../core/text.ts';
import { type AppProfile, namedElement } from '../config/app-profile.ts';
import type { Direction } from '../keys.ts';
import type { Target } from '../page/api.ts';
import type { DeviceCall } from '../tools/define.ts';
import { requestTrouble } from './loading.ts';
import { watchForDot } from './masked.ts';
import { Seeker } from './seek.ts';
import { select } from './select.ts';
import { explainStop, Walker } from './walk.ts';

const LIMITS = { walk: { maxSteps: 30, deadlineMs: 45_000 }, seek: { maxSteps: 600, deadlineMs: 180_000 } };

interface Request extends Pick<Target, 'text' | 'exact' | 'selector' | 'testid' | 'row'> {
  direction?: Direction | undefined;
  maxSteps?: number | undefined;
  deadlineMs?: number | undefined;
  element?: string | undefined;
  ref?: string | undefined;
  thisScreen?: boolean | undefined;
  select?: boolean | undefined;
}

/** A text, selector or testid narrows a named element, and each other. */
export function describedTarget(request: Request, profile: AppProfile): Target {
  const named = request.element === undefined ? {} : namedElement(profile, request.element);
  const { text = named.text, selector = named.selector, testid = named.testid, exact, row, ref } = request;
  const isDescribed = (text ?? selector ?? testid) !== undefined;
  if (isDescribed === (ref !== undefined))
    throw new UserError('Give one target: text, selector, testid, element or ref.');
  if (profile.focusExpression && (selector ?? testid ?? row ?? ref) !== undefined) {
    throw new UserError('An app with "focusExpression" has no focused element to match. Give the target as text.');
  }
  return { text, selector, testid, exact, row };
}

export async function goto(request: Request, call: DeviceCall): Promise<object> {
  const { session } = call;
  const described = describedTarget(request, session.profile);
  const app = await call.app();
  // A selector that does not parse is refused before any key.
  if (described.selector) await app.page.app.count({ selector: described.selector });
  const target = request.ref === undefined ? described : { ref: await session.refs.resolve(app.page, request.ref) };
  const { direction } = request;
  const usual = direction ? LIMITS.walk : LIMITS.seek;
  const limits = { maxSteps: request.maxSteps ?? usual.maxSteps, deadlineMs: request.deadlineMs ?? usual.deadlineMs };
  const walker = new Walker(app);
  const giveUpAt = performance.now() + limits.deadlineMs;
  const { target: found, ...end } = direction
    ? { ...(await walker.walk({ ...limits, direction, target })), target }
    : await new Seeker(app, walker, request.thisScreen).seek(target, limits);
  const arrival = await walker.inSight(end, found, giveUpAt - performance.now());
  const { element } = request;
  const answer = {
    ok: !arrival.reason,
    presses: walker.remote.presses,
    focus: arrival.sample.focus,
    inputMode: session.inputMode,
    resolvedFrom: element === undefined ? undefined : { element, ...described },
    ...explainStop(arrival, { ...limits, direction }, arrival.reason && requestTrouble(app)),
    screen: arrival.reason && shorten((await app.page.app.observe(app.markup)).text, 300),
  };
  if (!answer.ok || !request.select) return answer;
  const hasDot = [...(answer.focus?.text ?? '')].length === 1 ? await watchForDot(app) : undefined;
  return { ...answer, ...(await select(app, walker.remote, found)), isMasked: await hasDot?.() };
}
