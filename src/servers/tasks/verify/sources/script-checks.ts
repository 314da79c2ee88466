// Where a shell, Ruby or Perl script checks something, and a version of it that notes each check that it reaches.
import { codeOnly } from './code-only.ts';

export interface ScriptCheck {
  at: number;
  line: number;
  text: string;
  /** Whether the script itself may pass it by: it stands in a branch, or in a function. */
  isOptional: boolean;
  /** Whether its block reports a failure, and so is not for a run that passes. */
  isInFailure: boolean;
}

/** A statement that adds a line to a file. The shell's keeps `$?`, which the check may read. */
const NOTE: Record<string, (file: string, id: number) => string> = {
  sh: (file, id) => `(code=$?; echo ${id} >>'${file}'; exit $code) && :;`,
  rb: (file, id) => `File.write('${file}', "${id}\\n", mode: 'a');`,
  pl: (file, id) => `{ local $!; open my $note, '>>', '${file}'; print $note "${id}\\n" }`,
};

const OPENS = /[\s)>]\{(?=[\s|])|\b(do|then|while|until|for|foreach|def|sub)\b/;
/** A line that ends in an operator goes on in the next. A block's `|names|`, or the label of a `case`, is passed over. */
const STATEMENT =
  /(?<=^|;|[\s)>]\{(?=[\s|])|\b(?:do|then)\b|(?<!(?:[\\,([=.]|&&|\|\||\s\||\b(?:and|or))[ \t]*)\n)[ \t]*(?:\|[\w\s,*]*\|[ \t]*|[^\s();]+\)[ \t]*)?(?=\S)(?![;|])/g;
const PERL_STATEMENT =
  /(?<=^|;|(?<!\b(?:grep|map))[\s)>]\{(?=\s)|\}(?=[ \t]*\n))\s*(?=[\w$(@!])(?!(?:or|and|grep)\b|\w+ *=>)/g;
const ASSERTS = /^(! *)?((assert|refute|expect|check)\w*|ok|is|is_deeply|test|grep|diff|cmp|\[\[?)(?=[ (])(?!\(\)| *=)/;
const FAILS = /\b(raise|fail\w*|abort|die|croak)\b|\bexit\b(?![ (]*0)/i;
const ALWAYS_FAILS = /^\s*((raise|fail\w*|abort|die|croak)\b(?! *= *0)|(exit|return)[ (]+[1-9])(?!.*\b(if|unless)\b)/i;
const BRANCH =
  /^\s*(if|unless|els\w+|elif|case|when|rescue|def|sub +\w|function|\w+ *\(\) *\{|\} *els)|\b(if|unless)\b.*\{/;

/** Its own line and those that it stands in, innermost first, going by their indentation. Lines count from 0. */
function surroundingsOf(lines: string[], own: number): number[] {
  const around: number[] = [];
  for (let [line, depth] = [own, Infinity]; line >= 0 && depth > 0; line--) {
    const indent = lines[line]?.search(/\S/) ?? -1;
    if (indent < 0 || indent >= depth) continue;
    around.push(line);
    depth = indent;
  }
  return around;
}

/** Those that a script can pass by on its way to its end. Nothing for a language that cannot be followed. */
export function checksIn(language: string, source: string): ScriptCheck[] {
  const code = codeOnly(`.${language}`, source);
  const firstBlock = code.search(OPENS);
  if (!NOTE[language] || firstBlock < 0) return [];
  const starts = [...code.matchAll(language === 'pl' ? PERL_STATEMENT : STATEMENT)].map(
    ({ 0: lead, index }) => index + lead.length,
  );
  const lines = code.split('\n');
  const failing = new Set(
    lines.flatMap((text, line) => (ALWAYS_FAILS.test(text) ? (surroundingsOf(lines, line)[1] ?? []) : [])),
  );
  return starts.flatMap((at, index): ScriptCheck[] => {
    const own = code.slice(at, starts[index + 1]);
    const isCheck = /^(if|unless)\b/.test(own)
      ? FAILS.test(code.slice(at, starts[index + 4]))
      : ASSERTS.test(own) || (/\b(if|unless|or|and)\b|\|\||&&|[=!]=/.test(own) && FAILS.test(own));
    if (!isCheck || at < firstBlock || /^(els|elif|\})/.test(own)) return [];
    const text = source.slice(at, starts[index + 1]).split('\n')[0] ?? '';
    const before = code.slice(0, at).split('\n');
    const around = surroundingsOf(lines, before.length - 1);
    const isOptional = around.some((line) => BRANCH.test(before[line] ?? ''));
    return [
      {
        at,
        line: before.length,
        text: text.trim(),
        isOptional,
        isInFailure: around.slice(1).some((line) => failing.has(line)),
      },
    ];
  });
}

/** `source`, made to add the `at` of each check that it reaches to `file`. */
export function noting(language: string, source: string, checks: ScriptCheck[], file: string): string {
  return checks.reduceRight(
    (text, { at }) => `${text.slice(0, at)}${NOTE[language]?.(file, at)} ${text.slice(at)}`,
    source,
  );
}
