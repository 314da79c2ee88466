// The waits and expectations that follow a gesture. Those of the screen's text are in findings.ts.
import type { JsonObject } from '../../../core/objects.ts';
import { after, type Gesture, hasTurned } from './gestures.ts';
import { focusCondition } from './targets.ts';
import type { Layer, Player, View } from './timeline.ts';
import { expectation, patienceFor } from './waits.ts';

/** A scene that went again sooner was only a transition. */
const LASTING_MS = 1000;
/** A video that is asked to play and never does stays short of this position. */
const BEGUN_S = 0.1;

type Consequence = (gesture: Gesture) => JsonObject[];

/** Three times as long as it took, counted from the key until `holds` became true for good. */
function patience({ at, views }: Gesture, holds: (view: View) => boolean): number {
  const since = views[views.findLastIndex(({ view }) => !holds(view)) + 1]?.at ?? at;
  return patienceFor(since - at);
}

const hasName = (layers: Layer[], { name }: Layer): boolean => layers.some((other) => other.name === name);
const inSight = (layers: Layer[]): Layer[] => layers.filter(({ isCovered }) => !isCovered);
const countOf = (layers: Layer[], { selector }: Layer): number =>
  layers.filter((other) => other.selector === selector).length;

function sceneWaits(gesture: Gesture): JsonObject[] {
  const [before, now] = [gesture.before.scenes, after(gesture).scenes];
  const opened = now.filter((scene) => !hasName(before, scene));
  const closed = opened.length > 0 ? [] : before.filter((scene) => !hasName(now, scene) && countOf(now, scene) === 0);
  // A scene matches by part of its name, so "player" would be met by the "player-intro" that came before it.
  const isTelling = ({ name }: Layer): boolean =>
    name !== '' && !before.some((old) => `${old.name} ${old.selector}`.toLowerCase().includes(name.toLowerCase()));
  return [
    ...inSight(opened).map((scene) => ({
      wait: isTelling(scene) ? { scene: scene.name } : { selector: scene.selector },
      timeoutMs: patience(gesture, ({ scenes }) => hasName(inSight(scenes), scene)),
    })),
    ...closed.map((scene) => ({
      wait: { selectorGone: scene.selector },
      timeoutMs: patience(gesture, ({ scenes }) => !hasName(scenes, scene)),
    })),
  ];
}

/** Also a scene that came and went by itself, as a trailer does: the next key must not be pressed inside it. */
const scenes: Consequence = (gesture) => {
  const direct = sceneWaits(gesture);
  const { before, views } = gesture;
  const isAway = (view: View): boolean => view.scenes.some((scene) => !hasName(before.scenes, scene));
  const [first, last] = [views.findIndex(({ view }) => isAway(view)), views.findLastIndex(({ view }) => isAway(view))];
  const [left, away, back] = [views[first], views[last], views[last + 1]];
  if (direct.length > 0 || !left || !away || !back || back.at - left.at < LASTING_MS) return direct;
  return [
    ...sceneWaits({ ...gesture, views: views.slice(0, last + 1) }),
    ...sceneWaits({ ...gesture, before: away.view, views: views.slice(last) }),
  ];
};

const popups: Consequence = (gesture) => {
  const [before, now] = [gesture.before.popups, after(gesture).popups];
  const conditions = [...now, ...before].flatMap((popup): [JsonObject, number][] => {
    const [was, is] = [countOf(before, popup), countOf(now, popup)];
    const timeoutMs = patience(gesture, (view) => countOf(view.popups, popup) === is);
    if (is > was && popup.isCovered) return [];
    if (was === 0) return [[{ selector: popup.selector }, timeoutMs]];
    if (is === 0) return [[{ selectorGone: popup.selector }, timeoutMs]];
    // With another of its kind open, only its words tell that it came.
    const words = popup.name.split(' ').slice(0, 6).join(' ');
    return is > was && words && !hasName(before, popup) ? [[{ text: words }, timeoutMs]] : [];
  });
  const steps = conditions.map(([condition, timeoutMs]) => expectation(condition, timeoutMs));
  return [...new Map(steps.map((step) => [JSON.stringify(step.expect), step])).values()];
};

/** A screen often shows before its focus is set, and a key that comes sooner is lost. */
export function focusExpectation(gesture: Gesture): JsonObject[] {
  const [before, now] = [gesture.before.focus, after(gesture).focus];
  const condition = now && now.id !== before?.id && !hasTurned(gesture) ? focusCondition(now, before) : undefined;
  return condition
    ? [
        expectation(
          condition,
          patience(gesture, ({ focus }) => focus?.id === now?.id && !focus?.isCovered),
        ),
      ]
    : [];
}

/** A switch, a slider, or a control that shows its setting as text. */
export function turnExpectation(gesture: Gesture): JsonObject[] {
  const [was, is] = [gesture.before.focus, after(gesture).focus];
  if (!is || is.isCovered || !hasTurned(gesture)) return [];
  if (is.value && is.value !== was?.value) return [{ expect: { focusValue: is.value } }];
  return is.text && !/\d:\d\d|…$/.test(is.text) ? [{ expect: { focusText: is.text, exact: true } }] : [];
}

export function playerExpectations(gesture: Gesture): JsonObject[] {
  const [was, is] = [gesture.before.player, after(gesture).player];
  if (!is) return [];
  const expected = (condition: JsonObject, ...fields: (keyof Player)[]): JsonObject =>
    expectation(
      condition,
      patience(gesture, ({ player }) => fields.every((field) => player?.[field] === is[field])),
    );
  const jump = Math.abs(is.seekedBy - (was?.seekedBy ?? is.seekedBy));
  const room = Math.max(1, Math.round(jump / 3));
  const isRewound = is.seekedBy === 0 && (gesture.key === 'REWIND' || gesture.key === 'LEFT');
  const tracks = (['audio', 'subtitles'] as const).filter((name) => was?.[name] && is[name] && was[name] !== is[name]);
  return [
    jump > 0 &&
      (is.seekedBy !== 0 || isRewound) &&
      expected({ video: { seekedBy: { min: is.seekedBy - room, max: is.seekedBy + room } } }, 'seekedBy'),
    ...tracks.map((name) => expected({ video: { [name]: is[name] } }, name)),
    is.isPaused && was?.isPlaying === true && expected({ video: { paused: true } }, 'isPaused'),
    is.isPlaying &&
      !was?.isPlaying &&
      expected(
        is.hasPicture ? { videoAdvancing: true } : { video: { paused: false, position: { min: BEGUN_S } } },
        'isPlaying',
        'hasPicture',
      ),
  ].filter((step) => step !== false);
}

export const layoutExpectations = (gesture: Gesture): JsonObject[] => [...scenes(gesture), ...popups(gesture)];
