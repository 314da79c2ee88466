import { wordsOf } from './text.ts';

export const REDACTED = 'REDACTED';

// Hiding a shorter value would garble ordinary words and numbers.
const SHORTEST_SECRET = 4;
const SECRET_WORD =
  /^(key|auth|authorization|pass|pwd|pw|pat|cookie|credentials?|signature|dsn|jwt|bearer)$|(token|secret|passw(or)?d|passphrase|apikey)s?$/;
const URL_PASSWORD = /(:\/\/[^\s:/@]{0,200}:)([^\s/"']{1,500})@/g;
const SHAPES: [RegExp, string][] = [
  [URL_PASSWORD, `$1${REDACTED}@`],
  [/\b(Bearer|Basic) (?=[\w.~+/-]{0,200}[\d=])[\w.~+/=-]{8,}/g, `$1 ${REDACTED}`],
  [/\b([\w-]{0,40}(?:token|secret|password|passwd|api[_-]?key)=)[^\s&"'\\;]+/gi, `$1${REDACTED}`],
  [/\b(?:gh[pousr]_|github_pat_|xox[a-z]-|figd_|sk-ant-|ATATT)[\w=-]{10,}/g, REDACTED],
];

const secrets = new Set<string>();
let knownSecrets: RegExp | undefined;

/** Whether a variable, header, flag or field of this name usually holds a secret. */
export function isSecretName(name: string): boolean {
  const words = wordsOf(name);
  return !/^(path|file|dir|url|uri)$/.test(words.at(-1) ?? '') && words.some((word) => SECRET_WORD.test(word));
}

/** From now on `redact` hides this value, also when it is escaped for a URL or for JSON, or split into lines. */
export function addSecret(value: string): void {
  const before = secrets.size;
  const bare = value.replace(/^(Bearer|Basic|token) +/i, '');
  const longLines = bare.split(/\r?\n/).filter((line) => line.length >= 16);
  const forUrl = encodeURIComponent(Buffer.from(bare).toString());
  for (const form of [bare, forUrl, JSON.stringify(bare).slice(1, -1), ...longLines]) {
    if (form.length >= SHORTEST_SECRET) secrets.add(form);
  }
  if (secrets.size !== before) knownSecrets = undefined;
}

/** Hides the password of each URL in `text` wherever it turns up alone. */
export function addUrlSecrets(text: string): void {
  for (const [, , password = ''] of text.matchAll(URL_PASSWORD)) {
    addSecret(password);
    try {
      addSecret(decodeURIComponent(password));
    } catch {
      // A lone % means that the password was not encoded.
    }
  }
}

/** Hides the secrets that we were given, and what looks like one. */
export function redact(text: string): string {
  let clean = text;
  if (secrets.size > 0) {
    const literal = (secret: string): string => secret.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
    const longestFirst = (a: string, b: string): number => b.length - a.length;
    knownSecrets ??= new RegExp([...secrets].sort(longestFirst).map(literal).join('|'), 'g');
    clean = clean.replace(knownSecrets, REDACTED);
  }
  for (const [shape, replacement] of SHAPES) clean = clean.replace(shape, replacement);
  return clean;
}
