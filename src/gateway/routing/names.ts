// Names that every assistant accepts. A name depends only on the config and on itself, never on what else is listed.
import { digest } from '../../core/text.ts';

export const LONGEST_NAME = 50;
const SEPARATOR = '__';
const HASH_LENGTH = 6;
const LONGEST_PREFIX = LONGEST_NAME - SEPARATOR.length - HASH_LENGTH - 1;
const SAFE_NAME = new RegExp(`^[A-Za-z0-9_-]{1,${LONGEST_NAME}}$`);

function withSafeCharacters(text: string): string {
  return text.replace(/[^A-Za-z0-9_-]/g, '_');
}

function hashed(text: string, identity: string, longest: number): string {
  return `${text.slice(0, longest - HASH_LENGTH - 1)}_${digest(identity, HASH_LENGTH)}`;
}

export class Names {
  private readonly prefixes = new Map<string, string>();
  private readonly keysByPrefix = new Map<string, string>();

  constructor(private readonly servers: readonly { key: string; prefix: boolean }[]) {
    const spellings = servers.map(({ key }) => withSafeCharacters(key));
    servers.forEach(({ key, prefix }, index) => {
      const safe = spellings[index] ?? key;
      const isShared = safe !== key && spellings.some((other, at) => other === safe && at !== index);
      const chosen = isShared || safe.length > LONGEST_PREFIX ? hashed(safe, key, LONGEST_PREFIX) : safe;
      this.prefixes.set(key, chosen);
      if (prefix) this.keysByPrefix.set(chosen + SEPARATOR, key);
    });
  }

  prefixOf(key: string): string {
    return this.prefixes.get(key) ?? key;
  }

  /** The keys of the servers that could list `name`. */
  candidatesFor(name: string): string[] {
    const prefixed = [...this.keysByPrefix].flatMap(([start, key]) => (name.startsWith(start) ? [key] : []));
    return prefixed.length > 0 ? prefixed : this.servers.filter(({ prefix }) => !prefix).map(({ key }) => key);
  }

  /** `<server>__<name>`, with a hash at its end if that is not safe or could be another server's. */
  expose(server: { key: string; prefix: boolean }, name: string): string {
    const plain = server.prefix ? this.prefixOf(server.key) + SEPARATOR + name : name;
    const isOwn = SAFE_NAME.test(plain) && (this.ownerOf(plain) ?? server.key) === server.key;
    return isOwn ? plain : hashed(withSafeCharacters(plain), `${server.key}\n${name}`, LONGEST_NAME);
  }

  /** For a name that an earlier server has taken. */
  exposeApart(key: string, name: string): string {
    return hashed(withSafeCharacters(this.prefixOf(key) + SEPARATOR + name), `${key}\n\n${name}`, LONGEST_NAME);
  }

  /** The server with the longest prefix that `name` starts with. */
  private ownerOf(name: string): string | undefined {
    for (let at = name.lastIndexOf(SEPARATOR); at > 0; at = name.lastIndexOf(SEPARATOR, at - 1)) {
      const key = this.keysByPrefix.get(name.slice(0, at + SEPARATOR.length));
      if (key !== undefined) return key;
    }
    return undefined;
  }
}
