// Moves along one axis until the focus is on a target, and never past it.
import { sentences } from '../../../core/warnings.ts';
import { type Direction, keyOf, OPPOSITE } from '../keys.ts';
import type { Sample, Target } from '../page/api.ts';
import { ReloadedError } from '../protocol/errors.ts';
import type { App } from './app.ts';
import { focus, waitUntil } from './conditions.ts';
import { awaitLoading } from './loading.ts';
import { PROMPT_MS } from './pace.ts';
import { type Reaction, Remote } from './remote.ts';

/** Focus that only passes over the target, on its way to a remembered tile, has left by then. */
export const CONFIRM_MS = 80;

/** A splash screen or a spinner has gone by then. */
const COVER_MS = 10_000;

export interface Limits {
  maxSteps: number;
  deadlineMs: number;
}

export interface Route extends Limits {
  direction: Direction;
  target: Target;
}

export type Stop = 'stuck' | 'notFound' | 'wrapped' | 'maxSteps' | 'deadline' | 'noFocus' | 'covered';

export interface Arrival {
  sample: Sample;
  /** Undefined when the target has the focus. */
  reason?: Stop;
  /** The text of each element on the way. */
  seen: string[];
}

/** Tells when the focus comes round again. */
class Trail {
  private readonly marks = new Set<string>();

  constructor(first: Sample) {
    this.marks.add(`${first.node} ${first.content}`);
  }

  repeats(from: Sample, to: Sample): boolean {
    const place = ({ focus, content, beside }: Sample): string => `${focus?.path} ${content} ${beside}`;
    // An element that stays and shows one title after another can show a title twice. A whole step seen twice is a round.
    const marks = [
      ...(from.node === to.node ? [] : [`${to.node} ${to.content}`]),
      ...(to.content ? [`${place(from)}\n${place(to)}`] : []),
    ];
    const isKnown = marks.some((mark) => this.marks.has(mark));
    for (const mark of marks) this.marks.add(mark);
    return isKnown;
  }
}

export class Walker {
  readonly remote: Remote;

  constructor(private readonly app: App) {
    this.remote = new Remote(app);
  }

  /** Keys that are sent before an app has set its first focus are lost. */
  async firstSample(target: Target = {}): Promise<Sample> {
    const sample = await this.app.sample(target);
    if (sample.focus) return sample;
    return (await this.remote.awaitMove(sample, { target, boundMs: this.app.session.pace.boundMs })).sample;
  }

  /** One move. An app may ignore a key during an animation, so a key with no effect is pressed once more. */
  async step(
    keyName: string,
    from: Sample,
    target: Target,
    giveUpAt = Number.POSITIVE_INFINITY,
  ): Promise<Reaction & { wasTarget?: boolean }> {
    const { pace, device } = this.app.session;
    const key = keyOf(device, keyName);
    const press = async (before: Sample): Promise<Reaction> => {
      const boundMs = Math.min(pace.boundMs, giveUpAt - performance.now());
      const reaction = await this.remote.press(key, before, { target, boundMs });
      if (reaction.sample.document !== from.document) throw new ReloadedError();
      return reaction;
    };
    const { boundMs } = pace;
    const first = await press(from);
    if (first.moved || first.turned || performance.now() >= giveUpAt) return first;
    const second = await press(first.sample);
    const isOwnMove = second.latencyMs < PROMPT_MS && pace.hasBeenPrompt && !second.sample.isTarget;
    if (!second.moved || isOwnMove) return second;
    // That move may have been the first key's, very late. The second's would then be on its way.
    const echo = await this.remote.awaitMove(second.sample, { target, boundMs: boundMs + 500 });
    if (!echo.moved) return second;
    pace.noteLatency(boundMs + second.latencyMs);
    return { ...echo, wasTarget: second.sample.isTarget };
  }

  /** A target that is covered has not been reached. */
  async inSight(arrival: Arrival, target: Target, leftMs = COVER_MS): Promise<Arrival> {
    if (arrival.reason) return arrival;
    const patience = { timeoutMs: Math.min(COVER_MS, leftMs), intervalMs: 100, stableMs: 0 };
    return (await waitUntil(this.app, focus(target), patience)).ok ? arrival : { ...arrival, reason: 'covered' };
  }

  async walk({ direction, target, maxSteps, deadlineMs }: Route): Promise<Arrival> {
    const giveUpAt = performance.now() + deadlineMs;
    let sample = await this.firstSample(target);
    const { document } = sample;
    const trail = new Trail(sample);
    const seen = sample.focus ? [sample.focus.text] : [];
    const stop = (reason: Stop): Arrival => ({ sample, reason, seen });
    for (let steps = 0; ; steps++) {
      if (sample.isTarget) sample = await this.remote.settle(sample, target, CONFIRM_MS);
      if (sample.document !== document) throw new ReloadedError();
      if (sample.isTarget) return { sample, seen };
      if (steps >= maxSteps) return stop('maxSteps');
      if (performance.now() >= giveUpAt) return stop('deadline');

      const from = sample;
      let reaction = await this.step(direction, from, target, giveUpAt);
      if (!reaction.sample.isTarget && (reaction.wasTarget || reaction.sample.leftTarget)) {
        reaction = await this.step(OPPOSITE[direction], reaction.sample, target, giveUpAt);
      }
      ({ sample } = reaction);
      if (sample.isTarget) continue;
      if (!reaction.moved && performance.now() >= giveUpAt) return stop('deadline');
      if (!reaction.moved && !reaction.turned && (await awaitLoading(this.app, giveUpAt, target))) {
        sample = await this.firstSample(target);
        continue;
      }
      if (!sample.focus) return stop('noFocus');
      if (!reaction.moved) return stop('stuck');
      if (trail.repeats(from, sample)) return stop('wrapped');
      seen.push(sample.focus.text);
    }
  }
}

/** The fields that tell why a walk ended short. */
export function explainStop(
  { reason, seen, sample }: Arrival,
  route: Limits & { direction?: Direction | undefined },
  trouble?: string,
): object {
  const notes: Record<Stop, string | undefined> = {
    stuck: `The focus no longer moves ${route.direction}. The target is not on this line.`,
    notFound: 'Every list that the arrows reach was followed to its ends, and none has the target.',
    wrapped: 'The focus came round again to where it had been. The target is not on this line.',
    maxSteps: `The target was not reached in ${route.maxSteps} steps. Call again, or raise maxSteps.`,
    deadline: `The target was not reached in ${route.deadlineMs} ms. The last key may still take effect.`,
    noFocus: sample.warning,
    covered: 'The target got the focus, but something covers it, so a viewer cannot see it.',
  };
  return reason
    ? { reason, warning: sentences(trouble, notes[reason]), seen: seen.slice(-30).map((text) => text.slice(0, 32)) }
    : {};
}
