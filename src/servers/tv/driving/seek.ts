// Finds a target with arrows alone. It heads for one that the page holds, and else explores until one shows.
import { poll } from '../../../core/waiting.ts';
import { DIRECTIONS, type Direction, keyOf, OPPOSITE } from '../keys.ts';
import type { Bearings, Sample, Target } from '../page/api.ts';
import { ReloadedError } from '../protocol/errors.ts';
import type { App } from './app.ts';
import { awaitLoading } from './loading.ts';
import { kindOf, TAB_MS, Tabs } from './tabs.ts';
import { type Arrival, CONFIRM_MS, type Limits, type Stop, type Walker } from './walk.ts';

/** An app that has been prompt answers an arrow within this time, or not at all. */
const PROMPT_BOUND_MS = 500;
/** After this many dead ends, a text is taken for a heading or the like. */
const MOST_DEAD_ENDS = 3;
/** In a list no longer than this, any item may have a way out of its own. */
const SHORT_LIST = 8;
/** A list with no end must not keep us from the others. */
const LONGEST_RUN = 120;
/** After this many rows that drew nothing new on the way to their end, the others can wait. */
const WHOLE_ROWS = 2;
const RANK = { DOWN: 0, UP: 1, RIGHT: 2, LEFT: 3 };

/** An item that has had the focus. */
interface Place {
  at: Bearings;
  /** Where each arrow led. Null if nowhere. */
  leads: Map<Direction, Place | null>;
  /** Where one should lead, since its opposite came from there. */
  returns: Map<Direction, Place>;
  /** The arrows that were pressed here to get nearer to a sighting. */
  pursued: Set<string>;
  /** It is a tab, with a screen of its own. */
  isTab?: boolean;
}

/** An arrow that is yet to be tried, and how many more steps the way there may take. */
interface Goal {
  place: Place;
  direction: Direction;
  stepsLeft: number;
}

const isTried = ({ leads, returns, at }: Place, direction: Direction): boolean =>
  leads.has(direction) || returns.has(direction) || at.turningKeys.includes(direction);

const isVertical = (direction: Direction): boolean => direction === 'UP' || direction === 'DOWN';

/** Each place that can be reached, with the first arrow of the shortest way there. */
function routesFrom(start: Place): Map<Place, { first?: Direction; steps: number }> {
  const routes = new Map<Place, { first?: Direction; steps: number }>([[start, { steps: 0 }]]);
  for (const [place, { first, steps }] of routes) {
    for (const direction of DIRECTIONS) {
      const next = place.leads.has(direction) ? place.leads.get(direction) : place.returns.get(direction);
      if (next && !routes.has(next) && !place.at.turningKeys.includes(direction))
        routes.set(next, { first: first ?? direction, steps: steps + 1 });
    }
  }
  return routes;
}

/** What has been learnt of the screen, and the choice of the next arrow. */
class Chart {
  private readonly places = new Map<string, Place>();
  /** A list that was followed to its end in a direction, or left in it. */
  private readonly done = new Set<string>();
  /** The list to which a way out of a list leads. */
  private readonly links = new Map<string, string>();
  private readonly deadEnds = new Map<string, Set<Place>>();
  /** What each list held at first, or null once that has changed. */
  private readonly held = new Map<string, string | null | undefined>();
  private goal: Goal | undefined;
  private run: { direction: Direction; length: number } | undefined;

  /** `staysHere`: it does not move along a menu to explore, since that may switch the screen. */
  constructor(private readonly staysHere = false) {}

  placeOf(at: Bearings): Place {
    const place = this.places.get(at.key) ?? { at, leads: new Map(), returns: new Map(), pursued: new Set() };
    this.held.set(at.group, (this.held.has(at.group) ? this.held.get(at.group) : at.held) === at.held ? at.held : null);
    this.places.set(at.key, Object.assign(place, { at }));
    return place;
  }

  note(from: Place, direction: Direction, at: Bearings): void {
    const isNew = !this.places.has(at.key);
    if (isNew) this.goal = undefined;
    const { group, ends } = from.at;
    const to = this.placeOf(at);
    const hasLeft = at.group !== group;
    from.leads.set(direction, to === from ? null : to);
    // Each tab can show another list in the same place.
    if (hasLeft && isNew && !from.at.isCut && !this.staysHere)
      for (const mark of this.done) if (mark.startsWith(`${at.group} `)) this.done.delete(mark);
    if (to !== from) to.returns.set(OPPOSITE[direction], from);
    if (hasLeft) this.links.set(`${at.group} ${OPPOSITE[direction]}`, group).set(`${group} ${direction}`, at.group);
    const length = this.run?.direction === direction ? this.run.length + 1 : 1;
    const isAtEdge = to === from || hasLeft;
    // One more would leave for a menu at the side, which can wait.
    const isAtStart = direction === 'LEFT' && at.ends.includes(direction);
    if (isAtEdge) this.done.add(`${group} ${direction} ${ends.includes(direction)}`);
    if (isAtEdge || isAtStart || length >= LONGEST_RUN) this.done.add(`${group} ${direction} false`);
    // A virtual list had not yet drawn what lay beyond.
    else if (ends.includes(direction)) this.done.delete(`${group} ${direction} false`);
    this.run = isAtEdge || isAtStart || !isNew || length >= LONGEST_RUN ? undefined : { direction, length };
  }

  pursue(here: Place, takesPart: boolean): Direction | undefined {
    for (const { id, isWhole, ways } of here.at.sightings) {
      const deadEnds = this.deadEnds.get(id) ?? new Set();
      if ((!isWhole && !takesPart) || deadEnds.size >= MOST_DEAD_ENDS) continue;
      const isOpen = (way: Direction): boolean =>
        here.leads.get(way) !== null && !here.pursued.has(`${id} ${way}`) && !here.at.turningKeys.includes(way);
      const way = ways.find(isOpen);
      if (way) {
        here.pursued.add(`${id} ${way}`);
        return way;
      }
      this.deadEnds.set(id, deadEnds.add(here));
    }
    return undefined;
  }

  /** Towards the nearest arrow that may show something new. With `group`, only along that list. */
  explore(here: Place, group?: string): Direction | undefined {
    const routes = routesFrom(here);
    const { goal } = this;
    // What is nearest depends on where the focus is, so a choice at each step could go to and fro for ever.
    if (goal && routes.has(goal.place) && !isTried(goal.place, goal.direction)) {
      if (goal.stepsLeft-- > 0) return routes.get(goal.place)?.first ?? goal.direction;
      // The arrows no longer lead where they did.
      goal.place.leads.set(goal.direction, null);
    }
    let best: (Goal & { cost: number }) | undefined;
    for (const [place, { steps }] of routes) {
      for (const direction of DIRECTIONS) {
        if (isTried(place, direction)) continue;
        if (group !== undefined && (place.at.group !== group || place.at.isRow === isVertical(direction))) continue;
        if (group !== undefined && place.at.ends.includes(direction)) continue;
        const goesOn = place === here && this.run?.direction === direction && (place.at.isCut || place.at.size === 0);
        const isKnown = this.links.has(`${place.at.group} ${direction}`) && place.at.ends.includes(direction);
        const detour = steps / 50 + (place.at.group === here.at.group ? 0 : 2);
        const cost = goesOn && !isKnown ? -1 : this.costOf(place, direction) + detour;
        if (cost < (best?.cost ?? Infinity)) best = { place, direction, cost, stepsLeft: 2 * steps + SHORT_LIST };
      }
    }
    this.goal = best;
    return best && (routes.get(best.place)?.first ?? best.direction);
  }

  routeTo(here: Place, there: Place): Direction | undefined {
    return routesFrom(here).get(there)?.first;
  }

  /** Rows like it were in the page from end to end, where the target would have been sighted. */
  private seemsWhole(group: string): boolean {
    const like = [...this.held].filter(([other]) => kindOf(other) === kindOf(group));
    const swept = like.filter(([other]) => this.done.has(`${other} RIGHT true`));
    return swept.length >= WHOLE_ROWS && like.every(([, held]) => held);
  }

  /** Whether a row that way has yet to be followed to its end. */
  private leadsToUnswept(from: string, direction: Direction): boolean {
    const groups = new Set([from]);
    for (const group of groups) groups.add(this.links.get(`${group} ${direction}`) ?? from);
    groups.delete(from);
    const isUnswept = ({ group, isRow, isCut }: Bearings): boolean =>
      isRow && isCut && !this.done.has(`${group} RIGHT false`) && !this.seemsWhole(group);
    return [...this.places.values()].some(({ at }) => groups.has(at.group) && isUnswept(at));
  }

  /** Scrolling comes first, then the ways out of a list, and last the items of a menu, which may switch the screen. */
  private costOf({ at, isTab }: Place, direction: Direction): number {
    const { group, size, ends, isRow, isCut } = at;
    const isExit = ends.includes(direction);
    const rank = RANK[direction];
    if (this.staysHere && !isExit && !isCut) return Infinity;
    const isKnown = this.links.has(`${group} ${direction}`);
    // A tab's screen can be entered only from that tab. The screen that is open comes first.
    if (isTab && isExit && isKnown) return 33.5;
    // A look at each tab costs less than a search of one.
    if (isTab && !isExit) return 18;
    if (isRow && isKnown && isVertical(direction) && this.leadsToUnswept(group, direction)) return 5.5;
    if (this.done.has(`${group} ${direction} ${isExit}`)) return size <= SHORT_LIST ? 100 + rank : Infinity;
    const isAlongRow = isRow && isCut && !isVertical(direction);
    if (isAlongRow && this.seemsWhole(group) && (!isExit || direction === 'RIGHT')) return 36;
    // Only a key at its end tells that a row has no more.
    if (isAlongRow && direction === 'RIGHT') return 2 + rank;
    if (!isExit) return !isCut ? 30 + rank : isRow || isVertical(direction) ? 2 + rank : 22;
    if (isRow && isVertical(direction)) return isKnown ? 39.5 : rank;
    return (isKnown ? 40 : 20) + { RIGHT: 0, DOWN: 1, UP: 3, LEFT: 4 }[direction];
  }
}

export class Seeker {
  private chart: Chart;
  private missedAt = -Infinity;
  private movesInARow = 0;
  /** The app has taken an arrow right after a move, so a miss is no animation's doing. */
  private takesFastKeys = false;

  constructor(
    private readonly app: App,
    private readonly walker: Walker,
    private readonly staysHere = false,
  ) {
    this.chart = new Chart(staysHere);
  }

  /** A part of a title is accepted only once its list is known to hold no such whole title. */
  async seek(wanted: Target, { maxSteps, deadlineMs }: Limits): Promise<Arrival & { target: Target }> {
    const { app, walker } = this;
    const giveUpAt = performance.now() + deadlineMs;
    const takesPart = wanted.text !== undefined && !wanted.exact;
    const [whole, loose] = [
      { ...wanted, exact: true },
      { ...wanted, takesPart },
    ];
    let target: Target = whole;
    let sample = await walker.firstSample(target);
    const { document } = sample;
    const seen = new Set<string>();
    const end = (reason?: Stop): Arrival & { target: Target } => ({ sample, reason, seen: [...seen], target });
    const blindKeys: Direction[] = ['DOWN', 'RIGHT', 'UP', 'LEFT'];
    let last: { from: Place; direction: Direction } | undefined;
    let partial: Place | undefined;
    let hasWaited = false;
    let hasSwitched = false;
    const tabs = new Tabs(app);

    for (let steps = 0; ; ) {
      const isUnsure = performance.now() - this.missedAt < app.session.pace.boundMs;
      if (sample.isTarget) sample = await walker.remote.settle(sample, target, isUnsure ? PROMPT_BOUND_MS : CONFIRM_MS);
      if (sample.document !== document) throw new ReloadedError();
      if (sample.isTarget) return end();
      if (performance.now() >= giveUpAt) return end('deadline');
      if (sample.focus) seen.add(sample.focus.text);

      const at = await this.bearings(sample, wanted);
      if (at && last) this.chart.note(last.from, last.direction, at);
      const here = at && this.chart.placeOf(at);
      if (here && hasSwitched) here.isTab = true;
      [last, hasSwitched] = [undefined, false];
      if (here && takesPart && !partial && (await app.sample(loose)).isTarget) partial = here;

      let direction = here && this.chart.pursue(here, takesPart && (!partial || target === loose));
      if (!direction && !hasWaited && !partial) {
        hasWaited = true;
        if ((await this.awaitTab(sample, wanted)) || (await awaitLoading(app, giveUpAt, wanted))) {
          sample = await walker.firstSample(target);
          continue;
        }
      }
      const isExploring = !direction && !partial;
      if (!here) direction = blindKeys.shift();
      else if (!partial) direction ??= this.chart.explore(here);
      else if (target === loose) direction ??= this.chart.routeTo(here, partial) ?? this.chart.explore(here);
      else direction ??= partial.at.isCut ? this.chart.explore(here, partial.at.group) : undefined;

      if (direction && steps++ >= maxSteps) return end('maxSteps');
      if (direction) {
        last = here ? { from: here, direction } : undefined;
        const [way, from] = [direction, sample];
        const move = (): Promise<Sample> => this.step(way, from, target, at, giveUpAt);
        if (isExploring && at && !at.ends.includes(way))
          ({ sample, hasSwitched } = await tabs.around(move, at, target, giveUpAt));
        else sample = await move();
        // More of a list may be on its way.
        const hasStopped = performance.now() - this.missedAt < CONFIRM_MS;
        if (hasStopped && (await awaitLoading(app, giveUpAt, wanted)))
          [this.chart, last] = [new Chart(this.staysHere), undefined];
        continue;
      }
      if (partial && target === whole) target = loose;
      else if (await awaitLoading(app, giveUpAt, wanted)) this.chart = new Chart(this.staysHere);
      else return end(here ? 'notFound' : 'noFocus');
      sample = await app.sample(target);
    }
  }

  /** A tab that has just got the focus may be yet to show its screen, and never will if the focus leaves it first. */
  private async awaitTab(sample: Sample, target: Target): Promise<boolean> {
    const timeoutMs = TAB_MS - this.app.session.pace.sinceMoveMs;
    if (!this.staysHere || timeoutMs <= 0) return false;
    const isSighted = async (): Promise<boolean> => Boolean((await this.bearings(sample, target))?.sightings.length);
    return poll(isSighted, Boolean, { timeoutMs, pauseMs: 50, signal: this.app.signal });
  }

  private async bearings({ focus, content }: Sample, target: Target): Promise<Bearings | null> {
    const { page, markup, profile } = this.app;
    if (!profile.focusExpression) return page.app.bearings(markup, target);
    const unknown = { group: '', size: 0, ends: [], isRow: false, isCut: false, turningKeys: [], sightings: [] };
    return focus && { ...unknown, key: content };
  }

  private async step(
    direction: Direction,
    from: Sample,
    target: Target,
    at: Bearings | null,
    giveUpAt: number,
  ): Promise<Sample> {
    const { pace, device } = this.app.session;
    const { remote } = this.walker;
    const boundMs = Math.max(PROMPT_BOUND_MS, pace.glanceMs);
    const press = (before: Sample, ms: number): ReturnType<typeof remote.press> =>
      remote.press(keyOf(device, direction), before, { target, boundMs: ms });
    const isAtEnd = at?.ends.includes(direction) === true;
    const mayScroll = at?.isCut === true && at.isRow !== isVertical(direction);
    const isFast = pace.sinceMoveMs < PROMPT_BOUND_MS / 2;
    let reaction = await (pace.hasBeenPrompt
      ? press(from, boundMs)
      : this.walker.step(direction, from, target, giveUpAt));
    if (reaction.moved) this.takesFastKeys ||= isFast && ++this.movesInARow > 1;
    else if (pace.hasBeenPrompt && !reaction.turned && !(isAtEnd && !mayScroll && this.takesFastKeys))
      reaction = await press(reaction.sample, isAtEnd ? boundMs : pace.boundMs);
    // A control that we did not know for one has taken the key, and is set back.
    if (reaction.turned)
      reaction = {
        ...(await remote.press(keyOf(device, OPPOSITE[direction]), reaction.sample, { target })),
        moved: false,
      };
    if (!reaction.moved) [this.missedAt, this.movesInARow] = [performance.now(), 0];
    return reaction.sample;
  }
}
