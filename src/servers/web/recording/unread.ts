// The values that a page has saved, and that nothing has shown to be on the server since.
import { quote } from '../../../core/text.ts';

export class Unread {
  /** By value: whether the page that saved it has been left, and its memory with it. */
  private readonly values = new Map<string, boolean>();

  add(value: string | undefined): void {
    if (value !== undefined) this.values.set(value, false);
  }

  /** `checks` are those of an action. */
  note(hasLoaded: boolean, checks: unknown): void {
    const checked = JSON.stringify(checks);
    for (const [value, wasLeft] of this.values) {
      if (!hasLoaded && !wasLeft) continue;
      if (checked.includes(JSON.stringify(value).slice(1, -1))) this.values.delete(value);
      else this.values.set(value, true);
    }
  }

  get warnings(): string[] {
    return [...this.values.keys()].map(
      (value) =>
        `No page loaded ${quote(value)} from the server after it was saved. Unless the case reads it from the API or the database, it would not notice a lost save. "qualien-mcp prove --write" adds a check.`,
    );
  }
}
