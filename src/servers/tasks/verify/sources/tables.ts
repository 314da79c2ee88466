// The literal values that a JavaScript or Python module defines at its top level.

/** A statement begins at the left edge, where only a closing bracket continues one. */
const STATEMENT = /^(?=[^\s\])}])/m;
const DEFINITION = /^(?:export )?(?:(?:const|let|var) |(?:module\.)?exports\.)?(\w+)(?::[^=]+)? *=(?![=>])/;
const TEXT_OR_COMMENT = /"""[\s\S]*?"""|'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*"|`[^`]*`|\/\*[\s\S]*?\*\/|(?:\/\/|#).*/g;
const BEHAVES = /=>|\b(function|def|class|lambda|require)\b|\bexport [*{].*\bfrom\b|\)\s*\{|\bimport\b(?! type)/;

const bare = (code: string): string => code.replace(TEXT_OR_COMMENT, '');

export const holdsOnlyValues = (text: string): boolean => bare(text).trim() !== '' && !BEHAVES.test(bare(text));

/** Each list or map with no function in it, as it is written, by its name. */
export function tablesIn(text: string): Map<string, string> {
  const tables = new Map<string, string>();
  for (const statement of text.split(STATEMENT)) {
    const [head, name] = DEFINITION.exec(statement) ?? [];
    const value = head ? bare(statement.slice(head.length)) : '';
    if (name && /^\s*(Object\.freeze)?[[({]/.test(value) && !BEHAVES.test(value)) tables.set(name, statement.trimEnd());
  }
  return tables;
}
