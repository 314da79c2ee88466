// What the tester has entered into the page's fields, and what the app did with it.

import { basename } from 'node:path';
import { LARGEST_RENAMED } from '../../../browser/actions.ts';
import { elementsOf, locatorOf, type View } from '../../../browser/find.ts';
import type { ElementFacts } from '../../../browser/in-page.ts';
import type { Named } from '../../../browser/naming.ts';
import { respells } from '../../../cases/recording/lasting.ts';
import { saysEmpty } from '../../../cases/recording/outcome.ts';
import {
  isAccountField,
  isFixedField,
  isNameField,
  type OwnValues,
  UNIQUE_LENGTH,
} from '../../../cases/recording/own-values.ts';
import { escapeReferences } from '../../../cases/references.ts';
import { statOf } from '../../../core/files.ts';
import type { JsonObject } from '../../../core/objects.ts';
import { percentDecoded } from '../../../core/text.ts';
import { holdsWords } from '../../../core/words.ts';
import { partsOf } from './questions.ts';
import type { Look } from './watcher.ts';

const MOST_KEPT = 12;
const MOST_LINES = 3;

export interface Entry extends Named {
  step: JsonObject;
  /** What `expect` would say of the field now. */
  state: { value: string } | { checked: boolean };
  /** Its dialog or its form said it already, as when a name is typed to confirm. */
  wasShown: boolean;
}

/** A line of Markdown or of a wiki's markup, as a page draws it. */
const withoutMarkup = (line: string): string =>
  line
    .trim()
    .replace(/^(=+)\s*(.+?)\s*\1$/, '$2')
    .replace(/^(#+|[*>-]) +/, '')
    .replace(/(?<!\w)(\*\*?|__?|`|~~|'''?)(\S(?:.*?\S)?)\1(?!\w)/g, '$2');
const linesOf = (text: string): string[] =>
  text
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean)
    .slice(0, MOST_LINES);
/** The line that can take a unique ending. One with markup would be drawn another way with it. */
const plainLine = (text: string): string => linesOf(text).find((line) => withoutMarkup(line) === line) ?? '';
const labelsOf = ({ description: { name, attributes } }: Named): string[] =>
  [name.replace(/\(.*\)/, ''), attributes.name, attributes.placeholder, attributes.id].flatMap((words) => words || []);

/** The app may refuse it a second time, or it is free text, by which an old record could pass for the new. */
function mustBeUnique(entry: Entry, text: string): boolean {
  const { tag, role, attributes, passwords } = entry.description;
  const labels = labelsOf(entry);
  const hasRoom = text.length + UNIQUE_LENGTH <= Number(attributes.maxlength ?? Infinity);
  const isText = tag === 'input' ? /^(text|email)$/.test(attributes.type ?? 'text') : tag !== 'select';
  const isFree = isText && !/^(combobox|searchbox)$/.test(role ?? '');
  if (entry.wasShown || !hasRoom || !isFree || attributes.list !== undefined) return false;
  const isSignUp = passwords.length > 1 || passwords.includes('new-password');
  const isUser = (label: string): boolean => isAccountField(label) || /^user.?(id)?$/i.test(label);
  if (labels.some(isUser) || attributes.type === 'email') return isSignUp;
  if (passwords.length > 0 && !isSignUp) return false;
  if (labels.some(isFixedField) || attributes.pattern !== undefined) return false;
  if (labels.some(isNameField)) return true;
  return tag !== 'input' || /\p{L}\s+\p{L}/u.test(text);
}

/** `state`, with its number as the field now spells it. */
export function asShown(state: Entry['state'], facts: ElementFacts | undefined): Entry['state'] {
  const value = String(facts?.value);
  return 'value' in state && respells(value, state.value) ? { value } : state;
}

/** What `expect` says of a field that still has the entry. A list of several choices has it among others. */
export const conditionOf = ({ target, description: { tag, attributes } }: Entry, state: Entry['state']): JsonObject =>
  'value' in state && tag === 'select' && attributes.multiple !== undefined
    ? { target, value: { $contains: state.value } }
    : { target, ...state };

/** A box that picks a row for a later action, and is no setting of its record. */
const picksRow = ({ state, target, description }: Entry): boolean =>
  'checked' in state &&
  target.within?.hasText !== undefined &&
  /^$|^select\b/i.test(description.name) &&
  description.attributes.value !== undefined &&
  !/^(on|true|yes)$/.test(description.attributes.value);

export class Fields {
  /** Entered, and not yet sent. */
  private pending: Entry[] = [];
  private saved: Entry[] = [];
  /** Options that were clicked. One that the form then shows is a value, and any other was a command. */
  private chosen: string[] = [];
  /** Searches that found nothing. A record that then has one as its address is new, as a wiki's page is. */
  private readonly unfound = new Set<string>();
  private readonly confirmed = new Set<Entry>();
  /** By the file's name. */
  private readonly uploads = new Map<string, JsonObject>();
  /** The names of the files that were given since the last save. */
  attached: string[] = [];
  /** A user's name is on every page, and says something only right after the login. */
  readonly accounts = new Set<string>();

  /** Values that were picked from a list, which other records have too. */
  readonly choices = new Set<string>();

  constructor(private readonly own: OwnValues) {}

  enter(entry: Entry): void {
    const key = JSON.stringify(entry.target);
    // One step can choose several options of a list.
    const isOther = ({ target, step }: Entry): boolean => step === entry.step || JSON.stringify(target) !== key;
    [this.pending, this.saved] = [[...this.pending.filter(isOther), entry], this.saved.filter(isOther)];
    if (!('value' in entry.state)) return;
    for (const line of linesOf(entry.state.value)) for (const form of [line, withoutMarkup(line)]) this.own.add(form);
    if (entry.description.tag === 'select') this.choices.add(entry.state.value);
    if (labelsOf(entry).some(isAccountField)) this.accounts.add(entry.state.value);
  }

  attach(path: string, step: JsonObject): void {
    this.own.add(basename(path));
    this.attached.push(basename(path));
    if (step.files === path && (statOf(path)?.size ?? 0) <= LARGEST_RENAMED) this.uploads.set(basename(path), step);
  }

  /** Whether the entries that are about to be sent are a user's name and password, and nothing else. */
  get isLogin(): boolean {
    return this.pending.some(
      ({ description: { passwords } }) => passwords.length === 1 && passwords[0] !== 'new-password',
    );
  }

  get typed(): string[] {
    return this.pending.flatMap(({ state, description }) =>
      'value' in state && description.tag !== 'select' ? state.value : [],
    );
  }

  /** All that was typed, picked or ticked since the last save, but for a search. */
  get entered(): Entry[] {
    return this.pending
      .filter(({ description }) => description.role !== 'searchbox')
      .filter((entry) => !picksRow(entry));
  }

  /** A saved box whose own name is among the texts that are checked has been shown. */
  confirm(texts: readonly string[]): void {
    for (const entry of this.saved) if (texts.includes(entry.description.name)) this.confirmed.add(entry);
  }

  confirmEntry(entry: Entry): void {
    this.confirmed.add(entry);
  }

  isConfirmed(entry: Entry): boolean {
    return this.confirmed.has(entry);
  }

  /** The app has answered what was typed, and saved nothing. */
  noteSearch(before: Look, after: Look): void {
    const term = this.typed.at(-1);
    const isEmpty = after.blocks.some(({ text }) => saysEmpty(text) && !before.text.includes(text));
    if (term !== undefined && isEmpty && partsOf(after.url).includes(term)) this.unfound.add(term);
  }

  choose(text: string): void {
    this.chosen.push(text);
  }

  /** The app has accepted a write, which began on `before`. */
  save(before: Look, after: Look, removes: boolean): void {
    for (const text of this.chosen.splice(0))
      if (!removes && before.blocks.some((block) => block.text === text)) {
        this.own.add(text);
        this.choices.add(text);
      }
    // What is typed before a delete only confirms it.
    for (const entry of removes ? [] : this.pending) {
      const text = 'value' in entry.state ? plainLine(entry.state.value) : '';
      const isInAddress = ({ url }: Look): boolean => percentDecoded(url).split('/').includes(text);
      const isNew =
        text !== '' &&
        !entry.wasShown &&
        (this.unfound.has(text)
          ? partsOf(after.url).map(percentDecoded).includes(text)
          : isInAddress(after) && !isInAddress(before)) &&
        entry.description.passwords.length === 0;
      if (isNew || (text !== '' && mustBeUnique(entry, text)))
        this.own.makeUnique(text, labelsOf(entry)[0] ?? '', entry.step);
    }
    // An app that lists its files would show the one of an earlier run.
    for (const [name, step] of this.uploads)
      if (holdsWords(after.text, name))
        this.own.makeUnique(name, 'file', Object.assign(step, { as: escapeReferences(name) }));
    this.attached = [];
    this.saved = [...this.saved, ...this.pending.splice(0)].slice(-MOST_KEPT);
  }

  /** The page was left with nothing saved. */
  abandon(): void {
    this.chosen = [];
  }

  /** Checks for the saved fields that this page, which has come from the server, shows as they were entered. */
  async kept(view: View): Promise<JsonObject[]> {
    const checks = this.saved.map(async (entry) => {
      const { target, state } = entry;
      const {
        count,
        facts: [facts],
      } = await elementsOf(locatorOf(view, target), 1);
      const shown = asShown(state, facts);
      const holds =
        'value' in shown
          ? shown.value !== '' && [facts?.value, facts?.valueLabel].flat().includes(shown.value)
          : facts?.checked === shown.checked;
      if (count !== 1 || !holds) return [];
      this.confirmed.add(entry);
      return [conditionOf(entry, shown)];
    });
    return (await Promise.all(checks)).flat();
  }
}
