// What the words of a name say about its effect, where nothing better is known.
import { JOINERS, READ_VERBS } from './destructive-words.ts';

const words = (text: string): Set<string> => new Set(text.split(/\s+/));

const READS = new Set([...READ_VERBS, ...words('lookup retrieve select explain echo')]);
const WRITES = words(`create insert update upsert delete remove drop truncate purge write save store put post patch edit
  modify alter apply migrate import export upload send submit publish schedule cancel reset refresh increment touch
  grant revoke mark archive approve`);

export function hasWriteVerb(name: readonly string[]): boolean {
  return name.some((word) => WRITES.has(word));
}

/** `get_order` and `get_post` do, `get_or_create_order` does not. */
export function soundsLikeRead(name: readonly string[]): boolean {
  const verb = name.findIndex((word) => READS.has(word));
  const isAnotherVerb = (word: string, at: number): boolean => JOINERS.has(word) || (at < verb && WRITES.has(word));
  return verb >= 0 && !name.some(isAnotherVerb);
}
