// What we remember about an element, without keeping it alive: a reference would show as a leak in the app.

export interface Note {
  id: number;
  /** When it last got a focus mark, on the clock of focus.ts. */
  markedAt: number;
  /** The last look at which it had one. */
  seenAt: number;
}

const table = window.WeakMap && new window.WeakMap<Note>();
const KEY = `__note${Math.random()}`;
let lastId = 0;

export function noteOn(element: Element): Note {
  const known = table ? table.get(element) : (element as unknown as Record<string, Note | undefined>)[KEY];
  if (known) return known;
  const note = { id: ++lastId, markedAt: 0, seenAt: -1 };
  if (table) table.set(element, note);
  else Object.defineProperty(element, KEY, { value: note });
  return note;
}
