// A call to Playwright's server, as the browser steps that do the same.
import { resolve } from 'node:path';
import type { Named } from '../../../browser/naming.ts';
import { likenessOf } from '../../../browser/successor.ts';
import { lastingPhrase } from '../../../cases/recording/lasting.ts';
import type { Recording } from '../../../cases/recording/surface-recorder.ts';
import { escapeReferences, mapTexts, unescapeReferences } from '../../../cases/references.ts';
import { type JsonObject, objectsIn } from '../../../core/objects.ts';
import { addSecret } from '../../../secrets/redact.ts';
import { secretWordIn } from './as-call.ts';
import type { Entry } from './fields.ts';
import type { Look } from './watcher.ts';

/** One thing that the assistant did, from the look before it until the next begins. */
export interface Act {
  /** `open` asks for a page, `enter` only fills something in or points at it, and `commit` may do anything. */
  kind: 'open' | 'enter' | 'commit';
  before: Look;
  soon?: Look | undefined;
  named?: Named | undefined;
  /** The address that was asked for. */
  url?: string | undefined;
  /** The words of its button, and of the one that opened its dialog. */
  words: string;
  /** Its own steps, and the last ones before the next action. Checks are added to them. */
  steps: JsonObject[];
  tail: JsonObject[];
  /** The steps that opened the browser's dialog that it answers. */
  lead?: JsonObject[];
  /** The ticks of its traffic. */
  from: number;
  until?: number;
  /** How long the assistant has waited since. */
  pausedMs: number;
}

export interface Action {
  kind: Act['kind'];
  steps: JsonObject[];
  entries?: Omit<Entry, 'wasShown'>[];
}

export interface Scene {
  recording: Recording;
  /** The elements that the call names, in its order. */
  named: Named[];
  kept: readonly string[];
  /** What the open dialog says. */
  dialog: string | undefined;
}

const given = (fields: JsonObject): JsonObject =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));

function on(
  action: string,
  { target, description }: Named,
  { kept, recording }: Scene,
  fields: JsonObject = {},
): JsonObject {
  const escaped = (value: unknown): unknown => mapTexts(value, escapeReferences);
  return recording.links.apply('', {
    [action]: escaped(target),
    ...given(fields),
    was: escaped(likenessOf({ target, description }, kept)),
  });
}

function entered(action: string, named: Named, scene: Scene, written: string): Action {
  const { name, attributes, options } = named.description;
  const text = unescapeReferences(written);
  const word = secretWordIn(`${name} ${attributes.name ?? ''} ${attributes.id ?? ''}`);
  const isMasked =
    attributes.type === 'password' || /password|one-time-code|cc-(number|csc)/.test(attributes.autocomplete ?? '');
  // The name of a token is no secret.
  if (text !== '' && action !== 'select' && (isMasked || (word && !/name\b/i.test(name)))) {
    // Before the call, since the server then saves a snapshot that shows it.
    addSecret(text);
    const value = scene.recording.secrets.referenceFor(text, word ?? 'password');
    return { kind: 'enter', steps: [on(action, named, scene, { value })] };
  }
  // An option's value may be an id, and its label is what a user picks.
  const value = action === 'select' ? (options[text]?.trim() ?? text) : text;
  const step = on(action, named, scene, { value: escapeReferences(value) });
  return {
    kind: action === 'select' ? 'commit' : 'enter',
    steps: [step],
    entries: scene.recording.links.made.includes(value) ? [] : [{ ...named, step, state: { value } }],
  };
}

function ticked(named: Named, scene: Scene, checked: boolean): Action {
  const step = on(checked ? 'check' : 'uncheck', named, scene);
  return { kind: 'commit', steps: [step], entries: [{ ...named, step, state: { checked } }] };
}

const joined = (kind: Act['kind'], actions: Action[]): Action => ({
  kind,
  steps: actions.flatMap(({ steps }) => steps),
  entries: actions.flatMap(({ entries }) => entries ?? []),
});

type Writer = (args: JsonObject, scene: Scene, first: Named) => Action | undefined;

/** By the tool's name without `browser_`. */
export const ACTIONS: Record<string, Writer> = {
  navigate({ url }, { recording }) {
    const whole = /^[a-z]+:\/\//i.test(String(url))
      ? String(url)
      : `${/^localhost\b/.test(String(url)) ? 'http' : 'https'}://${url}`;
    if (!/^https?:/.test(whole) || /^(about|data|file):/.test(String(url))) return undefined;
    recording.baseUrl ??= URL.parse(whole)?.origin;
    return { kind: 'open', steps: [recording.links.apply('', { open: whole })] };
  },
  navigate_back: () => ({ kind: 'open', steps: [{ back: true }] }),
  navigate_forward: () => ({ kind: 'open', steps: [{ forward: true }] }),
  reload: () => ({ kind: 'open', steps: [{ reload: true }] }),
  click({ doubleClick, button, modifiers }, scene, first) {
    const { isChecked, role } = first.description;
    const options = given({
      count: doubleClick ? 2 : undefined,
      button: button === 'left' ? undefined : button,
      modifiers,
    });
    const isBox =
      isChecked !== undefined && /^(checkbox|radio|switch)$/.test(role ?? '') && Object.keys(options).length === 0;
    return isBox
      ? ticked(first, scene, role === 'radio' || !isChecked)
      : { kind: 'commit', steps: [on('click', first, scene, options)] };
  },
  hover: (_args, scene, first) => ({ kind: 'enter', steps: [on('hover', first, scene)] }),
  drag: (_args, scene, first) => ({
    kind: 'commit',
    steps: [on('drag', first, scene, { to: mapTexts(scene.named[1]?.target, escapeReferences) })],
  }),
  type({ text, slowly, submit }, scene, first) {
    const typing = entered(slowly ? 'type' : 'fill', first, scene, String(text));
    return submit ? joined('commit', [typing, { kind: 'commit', steps: [{ press: 'Enter' }] }]) : typing;
  },
  fill_form: ({ fields }, scene) =>
    joined(
      'enter',
      objectsIn(fields).map(({ type, value }, index) => {
        const named = scene.named[index] as Named;
        if (type === 'checkbox' || type === 'radio') return ticked(named, scene, value === 'true');
        return entered(type === 'combobox' ? 'select' : 'fill', named, scene, String(value));
      }),
    ),
  select_option({ values }, scene, first) {
    const [only, second] = values as string[];
    if (only === undefined) return undefined;
    if (second === undefined) return entered('select', first, scene, only);
    const value = (values as string[]).map((one) => first.description.options[one]?.trim() ?? unescapeReferences(one));
    const step = on('select', first, scene, { value: value.map(escapeReferences) });
    return { kind: 'commit', steps: [step], entries: value.map((one) => ({ ...first, step, state: { value: one } })) };
  },
  press_key: ({ key }) => ({
    kind: /Enter|Escape|Delete|\+|^( |Space)$/.test(String(key)) ? 'commit' : 'enter',
    steps: [{ press: key, on: 'browser' }],
  }),
  resize: ({ width, height }) => ({ kind: 'enter', steps: [{ viewport: { width, height } }] }),
  handle_dialog({ accept, promptText }, { dialog, kept, recording }) {
    const text = lastingPhrase(dialog?.split('\n', 1)[0] ?? '', kept);
    if (typeof promptText === 'string') recording.own.add(unescapeReferences(promptText));
    return {
      kind: 'commit',
      steps: [
        given({ dialog: accept ? 'accept' : 'dismiss', text: text && escapeReferences(text), value: promptText }),
      ],
    };
  },
};

/** Turns the click that asked for files into the step that gives them. False if `step` is no such click. */
export function giveFiles(steps: JsonObject[], paths: readonly string[], project: string): boolean {
  const { click, was } = steps.at(-1) ?? {};
  if (click === undefined || paths.length === 0) return false;
  const files = paths.map((path) => resolve(project, path));
  steps.splice(-1, 1, { upload: click, files: files.length > 1 ? files : files[0], was });
  return true;
}
