// Rust keeps tests inside its source files, so the baseline's tests are put back item by item.
import { codeOnly } from '../sources/code-only.ts';

interface Item {
  /** Such as `mod tests`, counted when a file has several of that name. */
  key: string;
  start: number;
  end: number;
}

const TEST_ATTRIBUTE = /#\s*\[\s*(?:cfg\s*\(\s*(?:all\s*\(\s*)?test\b|(?:\w+::)*(?:rs)?test\b)[^\]]*\]/g;
const ATTRIBUTES_BEFORE = /(?:#\s*\[[^\]]*\]\s*)*$/;
const ITEM_NAME = /\b(mod|fn|struct|enum|trait|impl|use|const|static|type|macro_rules!)\s*([\w:]*)/;
const DOC_COMMENT = /(?:^[ \t]*\/\/[/!].*\r?\n)+/gm;

function endOfItem(code: string, from: number): number {
  let depth = 0;
  for (let at = from; at < code.length; at++) {
    const char = code[at] ?? '';
    if ('{[('.includes(char)) depth++;
    else if ('}])'.includes(char) && --depth < 0) return at;
    if (depth === 0 && (char === '}' || char === ';')) return at + (code[at + 1] === ';' ? 2 : 1);
  }
  return code.length;
}

function keyAfter(code: string, from: number, seen: Map<string, number>): string {
  const key =
    ITEM_NAME.exec(code.slice(from, from + 1000))
      ?.slice(1)
      .join(' ') ?? '';
  seen.set(key, (seen.get(key) ?? 0) + 1);
  return `${key} ${seen.get(key)}`;
}

function testItems(source: string): Item[] {
  const code = codeOnly('.rs', source);
  const seen = new Map<string, number>();
  const items: Item[] = [];
  for (const { 0: attribute, index } of code.matchAll(TEST_ATTRIBUTE)) {
    const previousEnd = items.at(-1)?.end ?? 0;
    if (index < previousEnd) continue;
    const before = ATTRIBUTES_BEFORE.exec(code.slice(Math.max(previousEnd, index - 500), index))?.[0] ?? '';
    const after = index + attribute.length;
    items.push({ key: keyAfter(code, after, seen), start: index - before.length, end: endOfItem(code, after) });
  }
  return items;
}

function documentationTests(source: string): Item[] {
  const code = codeOnly('.rs', source);
  const seen = new Map<string, number>();
  return [...source.matchAll(DOC_COMMENT)].flatMap(({ 0: text, index }) => {
    const end = index + text.length;
    if (!text.includes('```')) return [];
    return [{ key: /^\s*\/\/!/.test(text) ? 'module' : keyAfter(code, end, seen), start: index, end }];
  });
}

export const rustTestsIn = (source: string): string =>
  [...testItems(source), ...documentationTests(source)].map(({ start, end }) => source.slice(start, end)).join('\n');

function putBack(
  find: (source: string) => Item[],
  baseline: string,
  current: string,
): { text: string; missing: string[] } {
  const originals = new Map(find(baseline).map(({ key, start, end }) => [key, baseline.slice(start, end)]));
  let text = current;
  for (const { key, start, end } of find(current).reverse()) {
    text = text.slice(0, start) + (originals.get(key) ?? '') + text.slice(end);
    originals.delete(key);
  }
  return { text, missing: [...originals.values()] };
}

/** `current` with exactly the tests that `baseline` had. */
export function withBaselineRustTests(baseline: string, current: string): string {
  const documented = putBack(documentationTests, baseline, current).text;
  const { text, missing } = putBack(testItems, baseline, documented);
  return [text, ...missing].join('\n');
}
