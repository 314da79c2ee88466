// Where a script, or a test program, checks something, and a version of it that notes each check that it reaches.
import { codeOnly } from './code-only.ts';

export interface ScriptCheck {
  at: number;
  /** Where it ends, if it is the whole body of a loop that has no braces. */
  end?: number | undefined;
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
  php: (file, id) => `\\file_put_contents('${file}', "${id}\\n", FILE_APPEND);`,
  lua: (file, id) => `do local note = io.open('${file}', 'a'); note:write('${id}\\n'); note:close() end`,
  c: (file, id) =>
    `{ static int once; FILE *note = once++ ? 0 : fopen("${file}", "a"); if (note) { fputs("${id}\\n", note); fclose(note); } }`,
  java: (file, id) =>
    `try (java.io.Writer $note = new java.io.FileWriter("${file}", true)) { $note.write("${id}\\n"); } catch (java.io.IOException $lost) {}`,
};

const OPENS = /[\s)>]\{(?=[\s|])|\b(do|then|while|until|for|foreach|def|sub)\b/;
/** A line that ends in an operator goes on in the next. A block's `|names|`, or the label of a `case`, is passed over. */
const STATEMENT =
  /(?<=^|;|[\s)>]\{(?=[\s|])|\b(?:do|then)\b|(?<!(?:[\\,([=.]|&&|\|\||\s\||\b(?:and|or))[ \t]*)\n)[ \t]*(?:\|[\w\s,*]*\|[ \t]*|[^\s();]+\)[ \t]*)?(?=\S)(?![;|])/g;
const PERL_STATEMENT =
  /(?<=^|;|(?<!\b(?:grep|map))[\s)>]\{(?=\s)|\}(?=[ \t]*\n))\s*(?=[\w$(@!])(?!(?:or|and|grep)\b|\w+ *=>)/g;
/** Not in the head of a `for`, nor before the `while` that ends a `do`. */
const BRACED_STATEMENT =
  /(?<=<\?php|[;}]|(?:\)|\belse|\bdo|\btry|\bfinally|->|\bException|: *\??\w+)\s*\{)(?<!\bfor *\([^)\n]*)(?:\s|^#.*)*(?=[\w$(\\])(?!else|catch|finally|while)/gm;
const LUA_STATEMENT =
  /(?<=^|;|\b(?:do|then|else)\b|\bfunction\b[^(\n]*\([^()]*\)|(?<!(?:[,({=.]|\b(?:and|or))[ \t]*)\n)[ \t]*(?=\w)(?!(?:and|or|end)\b)/g;
const STATEMENTS: Record<string, RegExp> = {
  sh: STATEMENT,
  rb: STATEMENT,
  pl: PERL_STATEMENT,
  php: BRACED_STATEMENT,
  c: BRACED_STATEMENT,
  java: BRACED_STATEMENT,
  lua: LUA_STATEMENT,
};
/** A macro or a library's function, whatever stands before its name. */
const CALLS_ASSERTION =
  /^[\w$\\.:>-]*(assert|expect|check|verify|require(?=_?[A-Z]|\b.*[=!<>]=))[\w.:]* ?\(|^assert |^return\b.*[=!~]=/i;
const ASSERTS = /^(! *)?((assert|refute|expect|check)\w*|ok|is|is_deeply|test|grep|diff|cmp|\[\[?)(?=[ (])(?!\(\)| *=)/;
const FAILS = /\b(raise|throw|fail\w*|abort|die|croak|error(?=\()|return -?[1-9]|EXIT_FAILURE)\b|\bexit\b(?![ (]*0)/i;
const ALWAYS_FAILS = /^\s*((raise|fail\w*|abort|die|croak)\b(?! *= *0)|(exit|return)[ (]+[1-9])(?!.*\b(if|unless)\b)/i;
const BRANCH =
  /^\s*(if|unless|els\w+|elif|case|when|rescue|def|sub +\w|(local )?function|\} *catch|\w+ *\(\) *\{|\} *els)|\b(if|unless)\b.*\{/;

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

/** The place after the first of `endings` that stands outside all brackets. */
function endFrom(code: string, from: number, endings: string): number {
  for (let [at, depth] = [from, 0]; at < code.length; at++) {
    const char = code[at] ?? '';
    depth += Number('([{'.includes(char)) - Number(')]}'.includes(char));
    if (depth <= 0 && endings.includes(char)) return at + 1;
  }
  return code.length;
}

/** The ends of the loops' bodies that have no braces, by their starts. */
function bareLoopBodies(code: string): Map<number, number> {
  const bodies = new Map<number, number>();
  for (const { 0: word, index } of code.matchAll(/\b(for|foreach|while)\s*(?=\()/g)) {
    const head = endFrom(code, index + word.length, ')');
    const gap = /^\s*(?=[\w$])/.exec(code.slice(head, head + 200))?.[0];
    // The `while (0)` that ends a macro has no body.
    if (gap !== undefined && !/\(\s*(0|false)\s*\)$/.test(code.slice(index, head)))
      bodies.set(head + gap.length, endFrom(code, head, ';}'));
  }
  return bodies;
}

const isConditional = (before: string[]): boolean =>
  before.filter((line) => /^\s*# *if/.test(line)).length > before.filter((line) => /^\s*# *endif/.test(line)).length;

/** Whether `head` begins a function that nothing else in `code` names. */
function isUnused(head: string | undefined, code: string): boolean {
  const name = /(\w+) *\(/.exec(head ?? '')?.[1];
  return name !== undefined && !/^main$|test/i.test(name) && code.split(new RegExp(`\\b${name}\\b`)).length === 2;
}

export const canFollow = (language: string): boolean => language in NOTE;

/** Those that a script can pass by on its way to its end. Nothing for a language that cannot be followed. */
export function checksIn(language: string, source: string): ScriptCheck[] {
  const code = codeOnly(`.${language}`, source);
  // These three have another run that sees them end early.
  const firstBlock = /^(sh|rb|pl)$/.test(language) ? code.search(OPENS) : 0;
  const statement = STATEMENTS[language];
  if (!statement || firstBlock < 0) return [];
  const bodies = statement === BRACED_STATEMENT ? bareLoopBodies(code) : new Map<number, number>();
  const plain = [...code.matchAll(statement)].map(({ 0: lead, index }) => index + lead.length);
  const starts = [...new Set([...plain, ...bodies.keys()])].sort((a, b) => a - b);
  const lines = code.split('\n');
  const failing = new Set(
    lines.flatMap((text, line) => (ALWAYS_FAILS.test(text) ? (surroundingsOf(lines, line)[1] ?? []) : [])),
  );
  return starts.flatMap((at, index): ScriptCheck[] => {
    const own = code.slice(at, starts[index + 1]);
    const isCheck = /^(if|unless)\b/.test(own)
      ? FAILS.test(code.slice(at, starts[index + 4]))
      : ASSERTS.test(own) ||
        CALLS_ASSERTION.test(own) ||
        (/\b(if|unless|or|and)\b|\|\||&&|[=!~]=/.test(own) && FAILS.test(own));
    if (!isCheck || at < firstBlock || /^(els|elif|\})/.test(own)) return [];
    const text = source.slice(at, starts[index + 1]).split('\n')[0] ?? '';
    const before = code.slice(0, at).split('\n');
    const around = surroundingsOf(lines, before.length - 1);
    const isOptional =
      around.some((line) => BRANCH.test(before[line] ?? '')) ||
      (/^(c|java)$/.test(language) &&
        (isConditional(before) || isUnused(lines[around.at(language === 'c' ? -1 : -2) ?? 0], code)));
    return [
      {
        at,
        end: bodies.get(at),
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
  const additions = checks.flatMap(({ at, end }): [number, string][] => {
    const note = `${NOTE[language]?.(file, at)} `;
    return end
      ? [
          [at, `{ ${note}`],
          [end, ' }'],
        ]
      : [[at, note]];
  });
  const noted = additions
    .sort(([a], [b]) => a - b)
    .reduceRight((text, [at, addition]) => text.slice(0, at) + addition + text.slice(at), source);
  // It goes after the settings that the program makes for the system's headers.
  return language === 'c'
    ? noted.replace(/^(?=[ \t]*# *include)|(?<![\s\S])(?![\s\S]*# *include)/m, '#include <stdio.h>\n')
    : noted;
}
