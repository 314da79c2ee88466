// What a page has saved, and nothing has shown to be on the server since. Until a page is loaded anew, all that it shows
// may come from its own memory.
import { looksGenerated, mayBeNow, respells } from '../../../cases/recording/lasting.ts';
import type { OwnValues } from '../../../cases/recording/own-values.ts';
import { asObject, type JsonObject } from '../../../core/objects.ts';
import { escapePattern, quote } from '../../../core/text.ts';
import { holdsWords } from '../../../core/words.ts';
import { conditionOf, type Entry } from './fields.ts';

/** A condition that the page at `url` may meet when it is loaded anew, which would show that `about` was kept. */
export interface Claim {
  about: string;
  url: string;
  /** The name of a link there, which leads on to the page that is meant. */
  link?: string | undefined;
  expect: JsonObject;
  entry?: Entry | undefined;
}

/** One action, and the conditions that were written for it. */
export interface Seen {
  /** The addresses that load the pages before and after it. */
  from: string;
  to: string;
  hasLoaded: boolean;
  /** What it saved. Undefined if it wrote nothing. */
  saved: readonly Entry[] | undefined;
  /** The names of the files that it saved. */
  attached: readonly string[];
  /** A link of the page after it, to where the record may show in full. */
  link: string | undefined;
  /** All the texts that are checked, notices too. */
  texts: readonly string[];
  shown: readonly JsonObject[];
  /** Those of `shown` that tell of a state, and so should outlast a page load. */
  lasting: readonly JsonObject[];
}

/** An app may add to a file's name, to keep it from another's. */
const fileNamed = (name: string): JsonObject => ({
  text: {
    $pattern: name
      .split(/(?=\.[^.]*$)/)
      .map(escapePattern)
      .join(String.raw`[\w-]*`),
  },
});

/** The ways in which a form may show the entry again. */
function inForm(entry: Entry): JsonObject[] {
  const { state } = entry;
  const { id = '', multiple } = entry.description.attributes;
  const isList = 'value' in state && multiple !== undefined && /^[a-z][\w-]*$/i.test(id) && !looksGenerated(id);
  // Of a pair of lists, one holds what has been chosen from the other.
  const moved = isList && { target: { css: `select[multiple]:not(#${id}) option`, hasText: state.value } };
  return [conditionOf(entry, state), ...(moved ? [moved] : [])];
}

export class Unread {
  private claims: Claim[] = [];
  /** The unique values that only the page's memory or a notice has shown. */
  private readonly unseen = new Set<string>();
  /** What was saved, and has not been seen since. */
  private readonly open = new Set<string>();
  /** The page has saved something since it was loaded. */
  private isStale = false;

  constructor(private readonly own: OwnValues) {}

  get isEmpty(): boolean {
    return this.claims.length === 0;
  }

  note({ from, to, hasLoaded, saved, attached, link, texts, shown, lasting }: Seen): void {
    // What an earlier write of this page sent may be saved only now.
    const earlier = this.isStale && saved && link !== undefined ? this.claims.flatMap(({ entry }) => entry ?? []) : [];
    this.isStale = !hasLoaded && (this.isStale || saved !== undefined);
    for (const entry of new Set([...earlier, ...(saved ?? [])])) {
      const { target, state } = entry;
      // Today's date may be the field's default, and would not be tomorrow.
      if ('value' in state && (state.value.trim() === '' || mayBeNow(state.value))) continue;
      const about = this.subjectOf({ target, ...state });
      const isName = this.own.isUnique(about);
      const claimsOf = (url: string, all: JsonObject[], by?: string): Claim[] =>
        all.map((expect) => ({ about, url, link: by, expect, entry }));
      const asText = isName
        ? [{ text: about }]
        : 'value' in state && about.length > 3
          ? [{ target: { text: about } }]
          : [];
      this.open.add(about);
      this.claims = [
        ...this.claims.filter((claim) => claim.about !== about || earlier.includes(entry)),
        ...claimsOf(from, [...inForm(entry), ...(isName ? asText : [])]),
        ...(isName && this.isStale && to !== from ? claimsOf(to, asText) : []),
        ...(link === undefined ? [] : claimsOf(to, [...inForm(entry), ...asText], link)),
      ];
    }
    if (saved && link !== undefined)
      this.claims.push(...attached.map((about) => ({ about, url: to, link, expect: fileNamed(about) })));
    for (const { about } of this.claims)
      if (this.own.isUnique(about) && texts.some((text) => text.includes(about))) this.unseen.add(about);
    if (!this.isStale) {
      // A check within the record's row has shown its name too.
      const rows = shown.flatMap(({ target }) => asObject(asObject(target).within).hasText ?? []).map(String);
      this.settle([...shown.map((expect) => this.subjectOf(expect)), ...rows]);
      return;
    }
    // With nothing entered, as after Close or Delete, the states that it has changed are all that was saved.
    const isWanted = ({ about }: Claim): boolean => this.claims.some((claim) => claim.about === about);
    const claims = shown.map((expect): Claim => ({ about: this.subjectOf(expect), url: to, expect }));
    this.claims.unshift(
      ...claims.filter((claim) => isWanted(claim) || (saved?.length === 0 && lasting.includes(claim.expect))),
    );
  }

  settle(subjects: readonly string[]): void {
    this.claims = this.claims.filter(({ about }) => !subjects.includes(about));
    for (const about of subjects) for (const set of [this.unseen, this.open]) set.delete(about);
  }

  isOpen(value: string): boolean {
    return this.open.has(value);
  }

  /** The claims, which can be tried only once. */
  take(): Claim[] {
    return this.claims.splice(0);
  }

  /** Whether something new in this field would replace a saved value that is still to be seen. */
  isHeldBy(target: unknown, entries: readonly string[]): boolean {
    return this.claims.some(
      ({ entry }) =>
        entry &&
        JSON.stringify(entry.target) === JSON.stringify(target) &&
        ('checked' in entry.state || entry.description.tag === 'select' || entries.includes(entry.state.value)),
    );
  }

  get warnings(): string[] {
    return [...this.unseen].map(
      (value) =>
        `No page showed ${quote(value)} when it was loaded after the save. Unless the case reads it from the API or the database, it cannot notice a lost save.`,
    );
  }

  /** The tester's value that a condition is about, or else its text or its box. */
  private subjectOf({ target, text, value }: JsonObject): string {
    const { text: whole, hasText, alt, name, label } = asObject(target);
    const gone = asObject(text).$not;
    if (gone !== undefined) return `not ${JSON.stringify(gone)}`;
    const said = asObject(value).$contains ?? value ?? text ?? whole ?? hasText ?? alt;
    if (typeof said !== 'string') return String(name ?? label ?? JSON.stringify(target));
    const held = this.own.all.filter((one) => holdsWords(said, one) || respells(said, one));
    return held.toSorted((one, other) => other.length - one.length)[0] ?? said;
  }
}
