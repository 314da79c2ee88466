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

/** How a value can turn up: escaped for a URL or for JSON, or split into lines. */
export function formsOf(value: string): string[] {
  const bare = value.replace(/^(Bearer|Basic|token) +/i, '');
  const longLines = bare.split(/\r?\n/).filter((line) => line.length >= 16);
  const forUrl = encodeURIComponent(Buffer.from(bare).toString());
  const forms = [bare, forUrl, JSON.stringify(bare).slice(1, -1), ...longLines];
  return forms.filter((form) => form.length >= SHORTEST_SECRET);
}

/** Finds any of `texts`, the longest first. */
export function patternOf(texts: Iterable<string>): RegExp {
  const literal = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  return new RegExp(
    [...texts]
      .sort((a, b) => b.length - a.length)
      .map(literal)
      .join('|') || '(?!)',
    'g',
  );
}

/** From now on `redact` hides this value, in all its forms. */
export function addSecret(value: string): void {
  const before = secrets.size;
  for (const form of formsOf(value)) secrets.add(form);
  if (secrets.size !== before) knownSecrets = undefined;
}

/** The secrets that we were given, as far as they stand in `text`, and what looks like one. */
export function secretsIn(text: string): string[] {
  const given = [...secrets].filter((secret) => text.includes(secret));
  const shaped = SHAPES.flatMap(([shape]) => [...text.matchAll(shape)]).map(
    ([whole, before = '', inside]) => inside ?? whole.slice(before.length).trim(),
  );
  return [...given, ...shaped];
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
    knownSecrets ??= patternOf(secrets);
    clean = clean.replace(knownSecrets, REDACTED);
  }
  for (const [shape, replacement] of SHAPES) clean = clean.replace(shape, replacement);
  return clean;
}
