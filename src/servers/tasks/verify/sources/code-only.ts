// Source text with its comments and strings blanked, for the languages that have no parser here. Offsets stay the same.

const DOUBLE = String.raw`"(?:[^"\\]|\\[\s\S])*"`;
const ON_ONE_LINE = String.raw`"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'`;
const SLASHES = String.raw`//.*|/\*[\s\S]*?\*/`;
const HASH = String.raw`(?<!\S)#.*|^=(?:pod|head|begin)[\s\S]*?(?:^=(?:cut|end)|$(?![\s\S]))`;
const HEREDOC = String.raw`(?<=<<[-~]?['"]?([A-Z_]+)\b.*\n)[\s\S]*?^[ \t]*\2$`;

const pattern = (comments: string, strings: string): RegExp => new RegExp(`(${comments})|${strings}`, 'gm');

const BY_ENDING: [RegExp, RegExp][] = [
  [/\.rs$/, pattern(SLASHES, String.raw`\bb?r(#*)"[\s\S]*?"\2|${DOUBLE}|'(?:[^'\\\n]|\\.[^'\n]{0,8})'`)],
  [/\.py$/, pattern('#.*', String.raw`"""[\s\S]*?"""|'''[\s\S]*?'''|${ON_ONE_LINE}`)],
  [/\.lua$/, pattern(String.raw`--\[\[[\s\S]*?\]\]|--.*`, String.raw`\[\[[\s\S]*?\]\]|${ON_ONE_LINE}`)],
  [/\.php$/, pattern(`${SLASHES}|#(?!\\[).*`, `${ON_ONE_LINE}|${DOUBLE}`)],
  [/\.(rb|p[lm]|t|sh|bash|exs?)$/, pattern(HASH, String.raw`^${HEREDOC}|\\.|${ON_ONE_LINE}|${DOUBLE}`)],
];
const LIKE_C = pattern(SLASHES, String.raw`"""[\s\S]*?"""|${ON_ONE_LINE}|\x60[^\x60]*\x60`);

const patternOf = (path: string): RegExp => BY_ENDING.find(([ending]) => ending.test(path))?.[1] ?? LIKE_C;
const blank = (text: string): string => (text.includes('\n') ? text.replace(/[^\n]/g, ' ') : ' '.repeat(text.length));

/** A string becomes a run of `"`, so that it still stands for a value. */
export const codeOnly = (path: string, source: string): string =>
  source.replace(patternOf(path), (text, comment) => (comment ? blank(text) : '"'.repeat(text.length)));

export const withoutComments = (path: string, source: string): string =>
  source.replace(patternOf(path), (text, comment) => (comment ? blank(text) : text));
