// What a page has saved, and nothing has shown to be on the server since. Until a page is loaded anew, all that it shows
// may come from its own memory.
import { isDated, respells } from '../../../cases/recording/lasting.ts';
import type { OwnValues } from '../../../cases/recording/own-values.ts';
import { asObject, type JsonObject } from '../../../core/objects.ts';
import { quote } from '../../../core/text.ts';
import { holdsWords } from '../../../core/words.ts';
import type { Entry } from './fields.ts';

/** A condition that the page at `url` may meet when it is loaded anew, which would show that `about` was kept. */
export interface Claim {
  about: string;
  url: string;
  expect: JsonObject;
  entry?: Entry | undefined;
}

/** One action, and the conditions that were written for it. */
export interface Seen {
  /** The addresses before and after it. */
  from: string;
  to: string;
  hasLoaded: boolean;
  /** What it saved. Undefined if it wrote nothing. */
  saved: readonly Entry[] | undefined;
  /** All the texts that are checked, notices too. */
  texts: readonly string[];
  shown: readonly JsonObject[];
  /** Those of `shown` that tell of a state, and so should outlast a page load. */
  lasting: readonly JsonObject[];
}

export class Unread {
  private claims: Claim[] = [];
  /** The unique values that only the page's memory or a notice has shown. */
  private readonly unseen = new Set<string>();
  /** The page has saved something since it was loaded. */
  private isStale = false;

  constructor(private readonly own: OwnValues) {}

  get isEmpty(): boolean {
    return this.claims.length === 0;
  }

  note({ from, to, hasLoaded, saved, texts, shown, lasting }: Seen): void {
    this.isStale = !hasLoaded && (this.isStale || saved !== undefined);
    const claimOf = (url: string, expect: JsonObject, entry?: Entry): Claim => ({
      about: this.subjectOf(expect),
      ...{ url, expect, entry },
    });
    for (const entry of saved ?? []) {
      const { target, state } = entry;
      // Today's date may be the field's default, and would not be tomorrow.
      if ('value' in state && (state.value.trim() === '' || isDated(state.value))) continue;
      const claim = claimOf(from, { target, ...state }, entry);
      this.claims = [...this.claims.filter(({ about }) => about !== claim.about), claim];
      if (!this.own.isUnique(claim.about)) continue;
      for (const url of new Set([from, this.isStale ? to : from]))
        this.claims.push(claimOf(url, { text: claim.about }));
    }
    for (const { about } of this.claims)
      if (this.own.isUnique(about) && texts.some((text) => text.includes(about))) this.unseen.add(about);
    if (!this.isStale) {
      this.settle(shown.map((expect) => this.subjectOf(expect)));
      return;
    }
    // With nothing entered, as after Close or Delete, the states that it has changed are all that was saved.
    const isWanted = ({ about }: Claim): boolean => this.claims.some((claim) => claim.about === about);
    const claims = shown.map((expect) => claimOf(to, expect));
    this.claims.unshift(
      ...claims.filter((claim) => isWanted(claim) || (saved?.length === 0 && lasting.includes(claim.expect))),
    );
  }

  settle(subjects: readonly string[]): void {
    this.claims = this.claims.filter(({ about }) => !subjects.includes(about));
    for (const about of subjects) this.unseen.delete(about);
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
    const said = value ?? text ?? whole ?? hasText ?? alt;
    if (typeof said !== 'string') return String(name ?? label ?? JSON.stringify(target));
    const held = this.own.all.filter((one) => holdsWords(said, one) || respells(said, one));
    return held.toSorted((one, other) => other.length - one.length)[0] ?? said;
  }
}
