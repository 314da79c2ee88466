// Cuts text into tokens where MySQL and MariaDB would.

export interface Token {
  /** A `word` may be a keyword. A `name` cannot: it is quoted, or part of a dotted name. */
  kind: 'word' | 'name' | 'value' | 'symbol' | 'unclosed';
  /** In lower case for a word, without quotes for a name. */
  text: string;
  start: number;
}

/** What depends on the server's `sql_mode` and version. */
export interface Lexing {
  noBackslashEscapes?: boolean;
  ansiQuotes?: boolean;
  /** For other databases: `#` starts no comment, `--` always does, and `$$…$$` is a string. */
  standard?: boolean;
  /** The marks, such as `!50001` or `M!`, of the conditional comments that run. A bare `!` always does. */
  runs?: ReadonlySet<string>;
}

const SPACE = /[ \t-\r]+/y;
const WORD = /[\w$\u0080-\uffff]+/y;
/** Digits that run into letters are a name, but `1.0` and `1e0` end where the number does. */
const FRACTION = /(?:\d+\.\d*|\.\d+)(?:[eE][+-]?\d+)?|\d+[eE][+-]?\d+/y;
const VARIABLE = /@@?[\w$.\u0080-\uffff]*/y;
const CONDITIONAL = /\/\*(M?!(?:\d{5,6})?)/y;
const DOLLAR_TAG = /\$(?:[A-Za-z_]\w*)?\$/y;

function matchAt(pattern: RegExp, sql: string, at: number): string | undefined {
  pattern.lastIndex = at;
  return pattern.exec(sql)?.[0];
}

/** Just past the closing quote, or -1. */
function endOfQuoted(sql: string, start: number, hasEscapes: boolean): number {
  for (let at = start + 1; at < sql.length; at++) {
    if (sql[at] === '\\' && hasEscapes) at++;
    else if (sql[at] === sql[start] && sql[++at] !== sql[start]) return at;
  }
  return -1;
}

/** Just past the end, or -1. Only a conditional comment that is skipped may hold another comment. */
function endOfComment(sql: string, start: number, mayNest: boolean): number {
  const mark = /\/\*|\*\//g;
  mark.lastIndex = start + 2;
  for (let depth = 1, found = mayNest ? mark.exec(sql) : null; found; found = mark.exec(sql)) {
    depth = found[0] === '*/' ? depth - 1 : 2;
    if (depth === 0) return mark.lastIndex;
  }
  const end = mayNest ? -1 : sql.indexOf('*/', start + 2);
  return end < 0 ? -1 : end + 2;
}

function startsLineComment(sql: string, at: number, { standard }: Lexing): boolean {
  if (sql[at] === '#') return !standard;
  const next = sql.charCodeAt(at + 2) || 0;
  return sql.startsWith('--', at) && (standard || next <= 32 || next === 127);
}

/** Text that never closes ends in an `unclosed` token. `onConditional` hears the mark of each conditional comment. */
export function tokenize(sql: string, lexing: Lexing = {}, onConditional?: (mark: string) => void): Token[] {
  const tokens: Token[] = [];
  let isInConditional = false;
  let nameEnd = -1;

  /** Returns where the next token starts, or -1. */
  function step(start: number): number {
    const char = sql[start] as string;
    const add = (kind: Token['kind'], end: number, text = sql.slice(start, end)): number => {
      tokens.push({ kind: end < 0 ? 'unclosed' : kind, text, start });
      if (kind === 'name' || kind === 'word') nameEnd = end;
      return end;
    };
    const space = matchAt(SPACE, sql, start);
    if (space) return start + space.length;
    if (startsLineComment(sql, start, lexing)) return sql.indexOf('\n', start) + 1 || sql.length;
    if (isInConditional && sql.startsWith('*/', start)) {
      isInConditional = false;
      return start + 2;
    }
    if (sql.startsWith('/*', start)) {
      const mark = matchAt(CONDITIONAL, sql, start)?.slice(2);
      if (mark && mark !== '!') onConditional?.(mark);
      if (mark && (mark === '!' || lexing.runs?.has(mark))) {
        isInConditional = true;
        return start + 2 + mark.length;
      }
      const end = endOfComment(sql, start, mark?.startsWith('!') ?? false);
      return end < 0 ? add('unclosed', end) : end;
    }
    if (char === '`' || (char === '"' && lexing.ansiQuotes)) {
      const end = endOfQuoted(sql, start, false);
      return add('name', end, sql.slice(start + 1, end - 1).replaceAll(char + char, char));
    }
    if (char === "'" || char === '"') return add('value', endOfQuoted(sql, start, !lexing.noBackslashEscapes));
    const tag = lexing.standard ? matchAt(DOLLAR_TAG, sql, start) : undefined;
    if (tag) {
      const close = sql.indexOf(tag, start + tag.length);
      return add('value', close < 0 ? -1 : close + tag.length);
    }
    const previous = tokens.at(-1);
    const isAfterDot = previous?.kind === 'symbol' && previous.text === '.';
    const canBeNumber = !isAfterDot && !(char === '.' && nameEnd === start);
    const value = (canBeNumber && matchAt(FRACTION, sql, start)) || matchAt(VARIABLE, sql, start);
    if (value) return add('value', start + value.length);
    if (sql.startsWith('\\N', start)) return add('value', start + 2);
    const word = matchAt(WORD, sql, start);
    if (!word) return add('symbol', start + (sql.startsWith(':=', start) ? 2 : 1));
    const end = start + word.length;
    const isDotted = isAfterDot || (sql[end] === '.' && matchAt(WORD, sql, end + 1) !== undefined);
    return isDotted ? add('name', end) : add('word', end, word.toLowerCase());
  }

  let at = 0;
  while (at >= 0 && at < sql.length) at = step(at);
  if (isInConditional && at >= 0) tokens.push({ kind: 'unclosed', text: '', start: at });
  return tokens;
}
