// The plain values, and lists and maps of them, that a source file defines, in any language.
import { codeOnly } from './code-only.ts';

const ASSIGNMENT = /^([ \t]*)([^\s=][^=\n]{0,200}?)[ \t]*=(?![=>~])\s*/gm;
const OPENING =
  /^(&?(vec!|%[wi]|map|new ?[\w.<>]* ?)?\[|[{(]|(Object\.freeze|\w+\.(of|asList)|\w+Of|new (Map|Set)|dict|array|qw)\()/;
/** Strings have been blanked to quotes. */
const SINGLE = /^(-?\d[\w.]*|"+|[Tt]rue|[Ff]alse)[ \t]*(;|$)/m;
const BEHAVES =
  /\b(function|def|class|lambda|require)\b|\bfunc\(|\bsub \{|->|\|\w+\||\bexport [*{].*\bfrom\b|\)\s*\{|\bimport\b(?! type)/;

/** In some languages an arrow only joins a key to its value. */
const behaves = (path: string, code: string): boolean =>
  BEHAVES.test(code) || (code.includes('=>') && !/\.(rb|php|p[lm]|exs?)$/.test(path));

export function holdsOnlyValues(path: string, text: string): boolean {
  const code = codeOnly(path, text);
  return code.trim() !== '' && !behaves(path, code);
}

/** Nothing for an assignment to a part of something else. Go puts a type after the name, C before it. */
function definedName(left: string): string | undefined {
  const bare = left.replace(/:(?!:).*|(\[\w*\])+$/g, '').trim();
  return (/^var (\w+)/.exec(bare) ?? /(?:^|[\s$@%*]|\bexports\.)([A-Za-z_]\w*)$/.exec(bare))?.[1];
}

function endOfValue(code: string, from: number): number {
  let depth = 0;
  for (let at = from; at < code.length; at++) {
    const char = code[at] ?? '';
    if ('{[('.includes(char)) depth++;
    else if ('}])'.includes(char) && --depth < 0) return at;
    else if (depth === 0 && (char === ';' || (char === '\n' && !/^\s*\{/.test(code.slice(at, at + 80))))) return at;
  }
  return code.length;
}

export const isSingleValue = (path: string, definition: string): boolean =>
  !/=.*[[({]/s.test(codeOnly(path, definition));

/** Each definition as it is written, by its name. */
export function tablesIn(path: string, text: string): Map<string, string> {
  const code = codeOnly(path, text);
  const tables = new Map<string, string>();
  let end = 0;
  for (const { 0: head, 1: indent, 2: left = '', index } of code.matchAll(ASSIGNMENT)) {
    const [name, from] = [definedName(left), index + head.length];
    const isValue =
      OPENING.test(code.slice(from, from + 80)) || SINGLE.exec(code.slice(from, from + 2000))?.index === 0;
    if (!name || index < end || !isValue) continue;
    // Inside a class or block, only a constant is the same for all who use it.
    if (indent && !/^[A-Z]/.test(name) && !/\b(static|const|val)\b/.test(left) && !path.endsWith('.go')) continue;
    end = endOfValue(code, from);
    if (!behaves(path, code.slice(from, end))) tables.set(name, text.slice(index, end));
  }
  return tables;
}
