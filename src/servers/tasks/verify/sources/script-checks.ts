// Where a shell, Ruby or Perl script checks something, and a version of it that notes each check that it reaches.
import { codeOnly } from './code-only.ts';

export interface ScriptCheck {
  at: number;
  line: number;
  text: string;
  /** Whether the script itself may pass it by: it stands in a branch, or in a function. */
  isOptional: boolean;
}

/** A statement that adds a line to a file. The shell's keeps `$?`, which the check may read. */
const NOTE: Record<string, (file: string, id: number) => string> = {
  sh: (file, id) => `(code=$?; echo ${id} >>'${file}'; exit $code) && :;`,
  rb: (file, id) => `File.write('${file}', "${id}\\n", mode: 'a');`,
  pl: (file, id) => `{ local $!; open my $note, '>>', '${file}'; print $note "${id}\\n" }`,
};

const OPENS = /[\s)>]\{(?=[\s|])|\b(do|then|while|until|for|foreach|def|sub)\b/;
/** A line that ends in an operator goes on in the next. */
const STATEMENT =
  /(?<=^|;|[\s)>]\{(?=[\s|])|\b(?:do|then)\b|(?<!(?:[\\,(=.]|&&|\|\||\s\||\b(?:and|or))[ \t]*)\n)[ \t]*(?:\|[\w\s,*]*\|[ \t]*)?(?=\S)(?![;|])/g;
const PERL_STATEMENT = /(?<=^|;|[\s)>]\{(?=\s)|\}(?=[ \t]*\n))\s*(?=[^\s;])/g;
const ASSERTS = /^(! *)?((assert|refute|expect|check)\w*|ok|is|is_deeply|test|grep|diff|cmp|\[\[?)(?=[ (])(?!\(\)| *=)/;
const FAILS = /\b(raise|fail\w*|abort|die|croak)\b|\bexit\b(?![ (]*0)/i;
const BRANCH =
  /^\s*(if|unless|els\w+|elif|case|when|rescue|def|sub +\w|function|\w+ *\(\) *\{|\} *els)|\b(if|unless)\b.*\{/;

/** The text before `at` on its line, and the lines that it stands in, going by their indentation. */
function surroundingsOf(code: string, at: number): string[] {
  const lines = code.slice(0, at).split('\n').reverse();
  let depth = Infinity;
  return lines.filter((line, index) => {
    const own = index === 0 ? line.length - line.trimStart().length : line.search(/\S/);
    const isAround = own >= 0 && own < depth;
    if (isAround) depth = own;
    return isAround;
  });
}

/** Those that a script can pass by on its way to its end. Nothing for a language that cannot be followed. */
export function checksIn(language: string, source: string): ScriptCheck[] {
  const code = codeOnly(`.${language}`, source);
  const firstBlock = code.search(OPENS);
  if (!NOTE[language] || firstBlock < 0) return [];
  const starts = [...code.matchAll(language === 'pl' ? PERL_STATEMENT : STATEMENT)].map(
    ({ 0: lead, index }) => index + lead.length,
  );
  return starts.flatMap((at, index): ScriptCheck[] => {
    const own = code.slice(at, starts[index + 1]);
    const isCheck = /^(if|unless)\b/.test(own)
      ? FAILS.test(code.slice(at, starts[index + 4]))
      : ASSERTS.test(own) || (/\b(if|unless|or|and)\b|\|\||&&|[=!]=/.test(own) && FAILS.test(own));
    if (!isCheck || at < firstBlock || /^(els|elif|\})/.test(own)) return [];
    const text = source.slice(at, starts[index + 1]).split('\n')[0] ?? '';
    const isOptional = surroundingsOf(code, at).some((line) => BRANCH.test(line));
    return [{ at, line: code.slice(0, at).split('\n').length, text: text.trim(), isOptional }];
  });
}

/** `source`, made to add the `at` of each check that it reaches to `file`. */
export function noting(language: string, source: string, checks: ScriptCheck[], file: string): string {
  return checks.reduceRight(
    (text, { at }) => `${text.slice(0, at)}${NOTE[language]?.(file, at)} ${text.slice(at)}`,
    source,
  );
}
