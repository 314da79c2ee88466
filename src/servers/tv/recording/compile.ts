// From a timeline to the steps of a case. A pure function: no clock, no device, no file.

import type { Secrets } from '../../../cases/recording/secrets.ts';
import type { AssertLevel, Compiled } from '../../../cases/recording/surface-recorder.ts';
import { escapeReferences, mapTexts } from '../../../cases/references.ts';
import { asObject, type JsonObject } from '../../../core/objects.ts';
import { quote } from '../../../core/text.ts';
import { DIRECTIONS } from '../keys.ts';
import { textMatches } from '../page/text-match.ts';
import { focusExpectation, layoutExpectations, playerExpectations, turnExpectation } from './consequences.ts';
import { Findings } from './findings.ts';
import {
  after,
  type Gesture,
  gesturesOf,
  HOLD_MS,
  hasTurned,
  isArrow,
  joined,
  layoutOf,
  movesOf,
  screenAfter,
} from './gestures.ts';
import { MARK, requestChecks } from './requests.ts';
import { targetOf, titleOf } from './targets.ts';
import type { Screen, TimelineEvent } from './timeline.ts';
import { type Typing, typingAt } from './typing.ts';
import { legsOf } from './waypoints.ts';

/** What `tv__goto` and `tv__press` take. */
const USUAL_MAX_STEPS = 30;
const MOST_STEPS = 1000;
const MOST_REPEATS = 200;
const LONGEST_HOLD_MS = 60_000;
const SHORTEST_PIN = 4;
const LONG_LIST = 5;
const SLOW_MOVE_MS = 1500;

export const RELAUNCH = { launch: { relaunch: true } };
export const NO_RELAUNCH =
  'This was recorded with no relaunch, and the case begins with one. Check that its steps start from there.';

export interface Style {
  /** From which length a key other than an arrow is a `longpress`. */
  longPressMs?: number | undefined;
  /** False keeps each tap of an arrow as a `press`. */
  collapse?: boolean | undefined;
  /** Gives the reference that stands for a secret. */
  hide?: ((secret: string) => string) | undefined;
}

export const hiderOf =
  (secrets: Secrets) =>
  (secret: string): string =>
    secrets.referenceFor(secret, /^\d+$/.test(secret) ? 'pin' : 'password');

function isHeld(gesture: Gesture, longPressMs = HOLD_MS): boolean {
  if (gesture.repeats > 0) return true;
  return isArrow(gesture) ? gesture.heldMs >= HOLD_MS && movesOf(gesture).length > 1 : gesture.heldMs >= longPressMs;
}

const changesLayout = (gesture: Gesture): boolean => layoutOf(gesture.before) !== layoutOf(after(gesture));

/** With no focus to watch, or in a player where arrows seek, an arrow that moved nothing may still have acted. */
const isBlind = (gesture: Gesture): boolean => after(gesture).focus === null || gesture.before.isPlaying;

const wordsOf = ({ blocks }: Screen): string => blocks.map(({ text }) => text.replace(/\d/g, '')).join('\n');

/** An arrow that moved no focus, and to which the screen answered with other words, as a page that reads the keys itself does. */
function hasActed(gesture: Gesture): boolean {
  if (movesOf(gesture).length > 0 || after(gesture).focus !== null) return false;
  return wordsOf(gesture.screenBefore) !== wordsOf(screenAfter(gesture));
}

/** An arrow that did no more than move the focus, or not even that. */
function isStroll(gesture: Gesture): boolean {
  const { before } = gesture;
  if (!isArrow(gesture) || changesLayout(gesture) || hasTurned(gesture) || hasActed(gesture)) return false;
  // A list with no geometry to go by is walked by counting.
  if (isHeld(gesture) && after(gesture).focus?.group === undefined) return false;
  return (
    !before.player ||
    !(before.isPlaying || before.player.isPaused) ||
    (before.focus !== null && movesOf(gesture).length > 0)
  );
}

function presses(key: unknown, count: number): JsonObject[] {
  return Array.from({ length: Math.ceil(count / MOST_REPEATS) }, (_item, index) => {
    const repeat = Math.min(MOST_REPEATS, count - index * MOST_REPEATS);
    return repeat > 1 ? { press: key, repeat } : { press: key };
  });
}

/** Presses of one key that follow each other, as one step. */
function merged(steps: JsonObject[]): JsonObject[] {
  const runs: [key: unknown, count: number][] = [];
  for (const { press, repeat = 1 } of steps) {
    const last = runs.at(-1);
    if (last && last[0] === press) last[1] += Number(repeat);
    else runs.push([press, Number(repeat)]);
  }
  return runs.flatMap(([key, count]) => presses(key, count));
}

/** Whether a step of the assistant's does more than move the focus or look. */
const actsOnApp = ({ press, longpress, menu, goto }: JsonObject): boolean =>
  (press !== undefined && !DIRECTIONS.some((way) => way === String(press).toUpperCase())) ||
  (longpress ?? menu) !== undefined ||
  asObject(goto).select === true;

/** An app may skip repeats, and may draw several moves at once. A replayed press makes exactly one. */
function movesMade(gesture: Gesture, keydowns: number): number {
  const [from, to] = [gesture.before.focus, after(gesture).focus];
  const distance = from?.row !== undefined && from.row === to?.row ? Math.abs((to.index ?? 0) - (from.index ?? 0)) : 0;
  const seen = movesOf(gesture).length;
  const isAlongRow = gesture.key === 'LEFT' || gesture.key === 'RIGHT';
  return seen > 0 && isAlongRow && distance <= keydowns ? Math.max(seen, distance) : seen;
}

class Compiler implements Compiled {
  readonly steps: JsonObject[] = [RELAUNCH];
  readonly warnings: string[] = [];
  readonly checklist: string[] = [];
  private hasOwnMark = false;
  /** The focus came to the start of a list, which may hold something else tomorrow. */
  private isAdrift = false;
  /** A tab or a search chose what the screen shows. The same title elsewhere would not prove that it does. */
  private isChosenScreen = false;
  private readonly visited = new Set<string | undefined>();

  constructor(
    private readonly level: AssertLevel,
    private readonly findings: Findings,
    private readonly style: Style,
  ) {}

  /** Arrows, as one `goto` to where they ended. `isToKeys`: typing follows, which finds its own way from the last tab. */
  walk(taps: Gesture[], isToKeys = false): void {
    const legs = legsOf(taps);
    for (const [index, leg] of (isToKeys ? legs.slice(0, -1) : legs).entries()) {
      this.isChosenScreen ||= index > 0;
      this.leg(leg);
    }
  }

  type({ gestures, text, with: means, isMasked }: Typing, isPassage: boolean): void {
    const value = isMasked ? this.style.hide?.(text) : escapeReferences(text);
    this.steps.push({ type: value ?? '${env.PIN}', with: means });
    if (isMasked) this.warnings.push(`What was typed into a masked field is ${value}. Set that variable for a replay.`);
    this.isAdrift = false;
    this.isChosenScreen = true;
    const last = gestures.at(-1) as Gesture;
    // What a search finds is data. A walk to one of its results checks it better.
    if (this.level === 'minimal' || (isPassage && !isMasked)) return;
    const isTyped = (step: JsonObject): boolean =>
      Object.values(asObject(step.expect)).some((said) => textMatches(text, String(said), true));
    this.check(
      { ...last, key: 'TYPE' },
      isPassage,
      (step) => !isTyped(step) && !('focusValue' in asObject(step.expect)),
    );
  }

  /** Presses of one arrow that turn a control. */
  turn(taps: Gesture[]): void {
    const whole = joined(taps);
    this.anchor(whole);
    this.add(
      presses(
        whole.key,
        taps.reduce((count, { repeats }) => count + 1 + repeats, 0),
      ),
    );
    if (this.level === 'minimal') return;
    const seeks = playerExpectations(whole);
    // A slider that seeks shows a position, which is never twice the same.
    this.add(seeks.length > 0 ? seeks : turnExpectation(whole));
  }

  single(gesture: Gesture, isPassage: boolean): void {
    const { key, steps, heldMs, repeats } = gesture;
    if (!steps && key !== undefined && !isArrow(gesture)) this.anchor(gesture);
    if (steps) this.steps.push(...steps);
    else if (key !== undefined && !isHeld(gesture, this.style.longPressMs)) this.add(presses(key, 1));
    else if (isArrow(gesture)) this.heldArrow(gesture);
    else if (key !== undefined) {
      const holdRepeatMs =
        repeats > 0 ? { holdRepeatMs: Math.min(10_000, Math.max(10, Math.round(heldMs / (repeats + 1)))) } : {};
      this.add([{ longpress: key, durationMs: Math.min(LONGEST_HOLD_MS, heldMs), ...holdRepeatMs }]);
    }
    if (this.level !== 'minimal') this.check(gesture, isPassage);
  }

  private check(gesture: Gesture, isPassage: boolean, isWanted: (step: JsonObject) => boolean = () => true): void {
    const { key, steps } = gesture;
    const { focus } = after(gesture);
    // The assistant's walk has said where the focus is, and what scrolled by is of no account.
    const isWalk = steps
      ? !steps.some(actsOnApp)
      : isArrow(gesture) && !changesLayout(gesture) && movesOf(gesture).length > 0;
    const hasMoved = focus !== null && focus.id !== gesture.before.focus?.id && !hasTurned(gesture);
    if (hasMoved)
      this.isAdrift =
        !isWalk && focus.index === 0 && (focus.total ?? 0) >= LONG_LIST && !this.visited.has(titleOf(focus)?.text);
    const ofFocus = this.isAdrift || (steps && isWalk && !changesLayout(gesture)) ? [] : focusExpectation(gesture);
    const ofTurn = isWalk ? [] : turnExpectation(gesture);
    const ofPlayer = playerExpectations(gesture);
    if (ofPlayer.some(({ expect }) => asObject(asObject(expect).video).paused === false))
      this.warnings.push('A video played, but its picture could not be seen. Only its time is checked.');
    const readsText = !isWalk && (steps ?? key) !== undefined && ofTurn.length + ofPlayer.length === 0;
    const ofText = readsText ? this.findings.checksFor(gesture, isPassage, ofFocus.length > 0) : [];
    const isChecked = ({ expect }: JsonObject): boolean => {
      const { text, elsewhere } = asObject(expect);
      const said = ofText.map((step) => asObject(step.expect));
      return said.some((one) => one.heading === text || (one.text === text && !elsewhere));
    };
    const ofTitle = this.findings.echoOf(gesture).filter((step) => !isChecked(step));
    const ofScreen = [...layoutExpectations(gesture), ...ofFocus, ...ofTurn, ...ofText, ...ofTitle];
    const isUnseen = !hasMoved && wordsOf(gesture.screenBefore) === wordsOf(screenAfter(gesture));
    const checks = [...ofScreen, ...ofPlayer].filter(isWanted);
    if ((key === 'ENTER' || key === 'BACK') && checks.length === 0 && (!isPassage || isUnseen))
      this.warnings.push(
        `Nothing that ${key} on ${quote(gesture.before.focus?.text ?? '')} did could be seen, so nothing checks it.`,
      );
    this.add(checks);
  }

  /** A key acts on the item that had the focus, wherever that is now. */
  private anchor({ before: { focus } }: Gesture): void {
    const target = this.isAdrift && focus ? targetOf(focus, []) : undefined;
    if (target) this.add([{ goto: target }]);
    this.isAdrift = false;
    if (focus) this.visited.add(titleOf(focus)?.text);
  }

  private leg(taps: Gesture[]): void {
    const whole = joined(taps);
    const { key, before } = whole;
    const moves = movesOf(whole);
    const end = after(whole).focus;
    const counted = (): JsonObject[] =>
      taps.flatMap((tap) => presses(tap.key, end ? movesMade(tap, tap.repeats + 1) : 1));
    if (!end) {
      this.add(merged(counted()));
      return;
    }
    const singles = taps.filter(({ repeats }) => repeats === 0);
    const lost = singles.length - singles.flatMap(movesOf).length;
    const dropped = singles.find((tap) => movesOf(tap).length === 0);
    if (lost > 0 && dropped) this.noteDropped(lost, dropped);
    if (end.id === before.focus?.id) {
      if (moves.length > 0)
        this.warnings.push(`The focus came round to ${quote(end.text)} again, so that round was left out.`);
      return;
    }
    this.isAdrift = false;
    const passed = [before, ...moves.map(({ view }) => view)].flatMap(({ focus }) => focus ?? []);
    const target = taps.length <= MOST_STEPS ? targetOf(end, passed) : undefined;
    if (!target) {
      this.warnings.push(
        end.isCovered
          ? `Something covered ${quote(end.text)}, so it is reached by counting presses.`
          : `Nothing singles out ${quote(end.text)}, so it is reached by counting presses. Give it a data-testid.`,
      );
      this.add(merged(counted()));
      if (this.level !== 'minimal') this.add(focusExpectation(whole));
      return;
    }
    const maxSteps = Math.min(MOST_STEPS, taps.length + 10);
    const room = maxSteps > USUAL_MAX_STEPS ? { maxSteps, deadlineMs: Math.min(600_000, maxSteps * SLOW_MOVE_MS) } : {};
    this.add([
      {
        goto:
          end.group === undefined
            ? { direction: key, ...target, ...room }
            : { ...target, ...(this.isChosenScreen && { thisScreen: true }) },
      },
    ]);
  }

  /** Puts a mark before the steps that `compileThem` adds, and the watched requests of `gestures` after them. */
  watching(gestures: Gesture[], compileThem: () => void): void {
    const start = this.steps.length;
    compileThem();
    const checks = requestChecks(gestures);
    // The start has no step to put a mark before, and a mark of the assistant's must not be moved.
    const [{ key, steps }] = gestures as [Gesture];
    this.hasOwnMark ||= steps?.some((step) => 'networkMark' in step) ?? false;
    const canMark = (steps ?? key) !== undefined && !this.hasOwnMark;
    if (this.level === 'minimal' || checks.length === 0 || !canMark || this.steps.length === start) return;
    this.steps.splice(start, 0, MARK);
    this.add(checks.map(({ step }) => step));
    for (const { line } of checks) if (line && !this.checklist.includes(line)) this.checklist.push(line);
  }

  private heldArrow(gesture: Gesture): void {
    const keydowns = gesture.repeats + 1;
    const moves = movesMade(gesture, keydowns);
    const count = moves === 0 && (isBlind(gesture) || changesLayout(gesture)) ? keydowns : moves;
    if (count < keydowns) this.noteDropped(keydowns - count, gesture);
    this.add(presses(gesture.key, count));
  }

  private noteDropped(count: number, gesture: Gesture): void {
    const { text = '', path = '' } = after(gesture).focus ?? {};
    const what = count === 1 ? `1 press of ${gesture.key}` : `${count} presses of ${gesture.key}`;
    this.warnings.push(
      `${what} did not move the focus at ${quote(text || path)}, and ${count === 1 ? 'was' : 'were'} left out.`,
    );
  }

  /** These hold the app's own text, in which `${` is no reference. */
  private add(steps: JsonObject[]): void {
    this.steps.push(...(mapTexts(steps, escapeReferences) as JsonObject[]));
  }
}

export function compile(timeline: readonly TimelineEvent[], level: AssertLevel, style: Style = {}): Compiled {
  const gestures = gesturesOf(timeline);
  const compiler = new Compiler(level, new Findings(gestures), style);
  const { collapse = true } = style;
  const typingFrom = (index: number): Typing | undefined =>
    index < gestures.length ? typingAt(gestures, index) : undefined;
  // With no focus to follow, arrows become no `goto`, and so show nothing of the screen that they are on.
  const walksAt = (index: number): boolean => {
    const next = gestures[index];
    return next !== undefined && isStroll(next) && after(next).focus !== null;
  };
  let digits = 0;
  for (let index = 0; index < gestures.length; ) {
    const first = gestures[index] as Gesture;
    const runOf = (goesOn: (next: Gesture) => boolean): Gesture[] => {
      let end = index + 1;
      while (end < gestures.length && goesOn(gestures[end] as Gesture)) end++;
      return gestures.slice(index, end);
    };
    const typing = typingFrom(index);
    let run = [first];
    let write = (): void => compiler.single(first, walksAt(index + 1));
    if (typing && (collapse || typing.isMasked)) {
      run = typing.gestures;
      write = () => compiler.type(typing, walksAt(index + run.length));
    } else if (collapse && isStroll(first)) {
      run = runOf((next) => isStroll(next) && (next.key === first.key || after(next).focus?.group !== undefined));
      write = () => compiler.walk(run, typingFrom(index + run.length)?.with === 'keyboard');
    } else if (isArrow(first) && hasTurned(first)) {
      run = runOf((next) => next.key === first.key && hasTurned(next));
      write = () => compiler.turn(run);
    } else if (String(first.key).startsWith('DIGIT_')) digits++;
    compiler.watching(run, write);
    index += run.length;
  }
  const { steps, warnings, checklist } = compiler;
  if (digits >= SHORTEST_PIN)
    warnings.push('Digits were typed. If they are a PIN, give each press as ${env.NAME} before you share the case.');
  if (timeline.some((event) => event.type === 'view' && event.view.isPlaying))
    checklist.push('The picture and the sound are right');
  return { steps, warnings, checklist };
}
