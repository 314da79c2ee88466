// Steps with a remote, as the TV steps of a case.
import type { JsonObject } from '../../../src/core/objects.ts';
import { countIn, type Grounded, labelIn, QUOTED, rule, type Surface, TIMES, textRules, WAIT } from './phrases.ts';

const ARROWS = 'up|down|left|right';
const KEY_NAMES = `${ARROWS}|ok|enter|back|exit|menu|info|guide|red|green|yellow|blue|play[/ -]pause|play|pause|stop|rewind|fast[ -]forward|(?:channel|volume) (?:up|down)`;
const KEY = `(?:the )?["“'\\x60]?(?:arrow )?(?<key>${KEY_NAMES})["”'\\x60]?(?: (?:arrow|key|button))*(?: on the remote(?: control)?)?`;
const TARGET = `(?<name>${QUOTED}|.+?)`;
const FOCUSED = '(?:is focused|has (?:the )?focus|is highlighted|should be focused)';
const START = { launch: { relaunch: true } };

const keyOf = (name = ''): string => name.toUpperCase().replace(/^OK$/, 'ENTER').replace(/\W/g, '_');
const act = (step: JsonObject): Grounded => ({ steps: [step] });
const check = (condition: JsonObject): Grounded => ({ steps: [{ expect: condition }], isCheck: true });

function withLabel(name: string | undefined, use: (label: string) => Grounded): Grounded | undefined {
  const label = labelIn(name);
  return label === undefined ? undefined : use(label);
}

const goTo = ({ direction, name }: Record<string, string | undefined>): Grounded | undefined =>
  withLabel(name, (text) => act({ goto: { direction: keyOf(direction), text } }));

export const TV: Surface = {
  kind: 'tv',
  start: START,
  actions: [
    rule('(?:launch|open|start|restart|relaunch) (?:the )?(?:tv )?app(?:lication)?', () => ({
      ...act(START),
      isStart: true,
    })),
    rule(`(?:press|hit) ${KEY}${TIMES}`, ({ key, times }) =>
      act({ press: keyOf(key), ...(times && { repeat: countIn(times) }) }),
    ),
    rule(
      `(?:hold(?: down)?|long[ -]?press|press and hold) ${KEY}(?: for (?<seconds>\\d{1,2}) ?(?:s|seconds?))?`,
      ({ key, seconds }) => act({ longpress: keyOf(key), ...(seconds && { durationMs: Number(seconds) * 1000 }) }),
    ),
    rule(`press (?<direction>${ARROWS}) until ${TARGET} ${FOCUSED}`, goTo),
    rule(`(?:go|move|navigate|scroll) (?<direction>${ARROWS}) to ${TARGET}`, goTo),
    rule(`(?:open|select|choose) ${TARGET} (?:from|in) the (?:main |side )?menu`, ({ name }) =>
      withLabel(name, (menu) => act({ menu })),
    ),
    WAIT,
  ],
  checks: [
    rule(`${TARGET} ${FOCUSED}`, ({ name }) => withLabel(name, (focusText) => check({ focusText }))),
    rule(`(?:the )?focus (?:is on|moves to|should be on|should move to) ${TARGET}`, ({ name }) =>
      withLabel(name, (focusText) => check({ focusText })),
    ),
    rule(
      '(?:the )?(?:video|film|movie|playback|stream) (?:plays|starts(?: playing| to play)?|is playing|should (?:play|start(?: playing)?))',
      () => check({ videoAdvancing: true }),
    ),
    ...textRules((text, isShown) => (isShown ? { expect: { text } } : undefined)),
  ],
};
