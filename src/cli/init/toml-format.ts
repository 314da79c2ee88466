import { type AST, getStaticTOMLValue, ParseError, parseTOML } from 'toml-eslint-parser';
import { UserError } from '../../core/errors.ts';
import { isObject, type JsonObject } from '../../core/objects.ts';
import { cut, type Format, splice, withRemarks } from './format.ts';

/** A table's header or a key with its value, by its whole path. */
interface Item {
  path: string[];
  node: AST.TOMLTable | AST.TOMLKeyValue;
}

const parse = (text: string): AST.TOMLProgram => parseTOML(text, { tomlVersion: '1.1' });

function itemsOf(nodes: Item['node'][], above: string[] = []): Item[] {
  return nodes.flatMap((node) => {
    const path = [
      ...above,
      ...(node.type === 'TOMLTable' ? node.resolvedKey.map(String) : getStaticTOMLValue(node.key)),
    ];
    const inner = node.type === 'TOMLTable' ? node.body : node.value.type === 'TOMLInlineTable' ? node.value.body : [];
    return [{ path, node }, ...itemsOf(inner, path)];
  });
}

const itemsIn = (text: string): Item[] => itemsOf(parse(text).body[0].body);
const startsWith = (path: string[], start: string[]): boolean => start.every((key, index) => path[index] === key);
const isAt = (path: string[]) => (item: Item) => item.path.length === path.length && startsWith(item.path, path);

const writtenKey = (...path: string[]): string =>
  path.map((key) => (/^[\w-]+$/.test(key) ? key : written(key))).join('.');
const pairsOf = (table: JsonObject): string[] =>
  Object.entries(table).map(([key, value]) => `${writtenKey(key)} = ${written(value)}`);

function written(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(written).join(', ')}]`;
  return isObject(value) ? `{ ${pairsOf(value).join(', ')} }` : JSON.stringify(value).replaceAll('\x7f', '\\u007f');
}

function endOfLine(text: string, offset: number): number {
  return offset + text.slice(offset).search(/[\r\n]|$/);
}

export const toml: Format = {
  read(text, file) {
    try {
      return getStaticTOMLValue(parse(text)) as JsonObject;
    } catch (error) {
      if (!(error instanceof ParseError)) throw error;
      throw new UserError(`${file}:${error.lineNumber}:${error.column + 1}: this is not TOML (${error.message}).`);
    }
  },

  liftRemarks(text, path) {
    const { body, comments } = parse(text);
    const pairs = itemsOf(body[0].body).filter(({ node }) => node.type === 'TOMLKeyValue');
    const changing = pairs.filter((item) => startsWith(item.path, path));
    const holds = ({ node }: Item, { range }: AST.Comment): boolean =>
      node.range[0] < range[0] && range[1] < node.range[1];
    const inside = comments.filter((comment) => changing.some((item) => holds(item, comment)));
    // Comments between pairs stay by themselves. Those in a list go above the pair that starts the line.
    return pairs
      .filter(({ node }) => node.parent.type !== 'TOMLInlineTable')
      .reduceRight((longer, item) => {
        const remarks = inside.filter((comment) => holds(item, comment)).map(({ range }) => text.slice(...range));
        return withRemarks(longer, item.node.range[0], remarks);
      }, text);
  },

  set(text, path, value) {
    const items = itemsIn(text);
    const own = items.find(isAt(path))?.node;
    if (own?.type === 'TOMLKeyValue') return splice(text, ...own.value.range, written(value));

    const holder = items.findLast((item) => item.path.length < path.length && startsWith(path, item.path));
    const pair = `${writtenKey(...path.slice(holder?.path.length))} = ${written(value)}`;
    if (holder?.node.type === 'TOMLKeyValue' && holder.node.value.type === 'TOMLInlineTable') {
      const { range, body } = holder.node.value;
      return splice(text, range[0] + 1, range[0] + 1, ` ${pair}${body.length > 0 ? ',' : ''}`);
    }
    if (isObject(value)) {
      const gap = text === '' ? '' : /[\r\n]$/.test(text) ? '\n' : '\n\n';
      return splice(text, text.length, text.length, `${gap}[${writtenKey(...path)}]\n${pairsOf(value).join('\n')}\n`);
    }
    if (!holder) return splice(text, 0, 0, `${pair}\n`);
    const at = endOfLine(text, holder.node.range[1]);
    return splice(text, at, at, `\n${pair}`);
  },

  remove(text, path) {
    // From the inside out, so that the comments between the lines stay.
    const node = itemsIn(text).findLast((item) => startsWith(item.path, path))?.node;
    if (!node) return text;
    let [start, end] = node.range;
    if (node.parent.type === 'TOMLInlineTable') {
      const { body } = node.parent;
      const index = body.indexOf(node as AST.TOMLKeyValue);
      const [previous, next] = [body[index - 1], body[index + 1]];
      if (next) end = next.range[0];
      else if (previous) start = previous.range[1];
    }
    return toml.remove(cut(text, start, end), path);
  },
};
