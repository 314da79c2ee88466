// What the words of a name say about its effect, where nothing better is known.
import { JOINERS, READ_VERBS } from './destructive-words.ts';

const words = (text: string): Set<string> => new Set(text.split(/\s+/));

const READS = new Set([...READ_VERBS, ...words('lookup retrieve select explain echo')]);
const WRITES = words(`create insert update upsert delete remove drop truncate purge write save store put post patch edit
  modify alter apply migrate import export upload send submit publish schedule cancel reset refresh increment touch
  grant revoke mark archive approve`);
/** Many of these are nouns too, so they count only in a name that has no verb for reading. */
const ACTS = words(`add set make new place pay charge refund ship transfer buy sell checkout book reserve confirm accept
  reject close open complete finish start run exec execute eval trigger invoke deploy install enable disable activate
  deactivate toggle lock unlock block ban invite register signup login logout subscribe unsubscribe assign move rename
  copy merge push commit rollback restore replace change append clear flush seed sync generate notify click press type
  fill vacuum reindex analyze optimize`);
const DATA = words('db sql row rows record records table tables column columns schema schemas data result results');

export function hasWriteVerb(name: readonly string[]): boolean {
  return name.some((word) => WRITES.has(word));
}

/** `get_order` and `get_post` do, `get_or_create_order` does not. */
export function soundsLikeRead(name: readonly string[]): boolean {
  const verb = name.findIndex((word) => READS.has(word));
  const isAnotherVerb = (word: string, at: number): boolean => JOINERS.has(word) || (at < verb && WRITES.has(word));
  return verb >= 0 && !name.some(isAnotherVerb);
}

/** `pay_order` and "Creates" do, `orders` does not. */
export function soundsLikeAction(name: readonly string[], { isProse = false } = {}): boolean {
  const forms = isProse ? name.flatMap((word) => [word, word.replace(/s$/, ''), word.replace(/es$/, '')]) : name;
  return forms.some((word) => WRITES.has(word) || ACTS.has(word) || JOINERS.has(word));
}

/** `rows` and `table_schema`, as a database server names what it gives. */
export function namesOnlyData(name: readonly string[]): boolean {
  return name.length > 0 && name.every((word) => DATA.has(word));
}
