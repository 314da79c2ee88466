// The library's own editing drops the comments next to a member that it removes, and reformats its neighbours.
import { createScanner, findNodeAtLocation, type Node, parseTree, visit } from 'jsonc-parser';
import { stringifyJson } from '../../core/json.ts';
import { JsonDocument } from '../../core/json-document.ts';
import { isObject } from '../../core/objects.ts';
import { cut, type Format, indentAt, nested, splice, startOfLine, withRemarks } from './format.ts';

function nodeAt(text: string, path: string[]): Node | undefined {
  const root = parseTree(text, [], { allowTrailingComma: true });
  return root && findNodeAtLocation(root, path);
}

const endOf = (node: Node): number => node.offset + node.length;

function indentStep(text: string): string {
  return /[\r\n]([ \t]+)"/.exec(text)?.[1] ?? '  ';
}

function written(value: unknown, indent: string, step: string): string {
  return stringifyJson(value, 1).replace(
    /\n( *)/g,
    (_line, depth: string) => `\n${indent}${step.repeat(depth.length)}`,
  );
}

/** Where the comma is that follows `node`, if one does. */
function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}

/** Past the comments on the rest of the line, which belong to what stands before them. */
function pastRemarks(text: string, offset: number): number {
  return offset + (/^([ \t]*(\/\*.*?\*\/|\/\/.*))*/.exec(text.slice(offset))?.[0].length ?? 0);
}

function append(text: string, holder: Node, key: string, value: unknown): string {
  const [step, outer] = [indentStep(text), indentAt(text, holder.offset)];
  const last = holder.children?.at(-1);
  const isOnOwnLine = last && startOfLine(text, last.offset) > holder.offset;
  const indent = isOnOwnLine ? indentAt(text, last.offset) : outer + step;
  const comma = last && commaAfter(text, last);
  const at = pastRemarks(text, last ? (comma === undefined ? endOf(last) : comma + 1) : holder.offset + 1);
  const closing = /^[ \t]*\}/.test(text.slice(at)) ? `\n${outer}` : '';
  const member = `\n${indent}${JSON.stringify(key)}: ${written(value, indent, step)}${comma === undefined ? '' : ','}`;
  const longer = splice(text, at, at, member + closing);
  return last && comma === undefined ? splice(longer, endOf(last), endOf(last), ',') : longer;
}

export const json: Format = {
  read(text, file) {
    const document = new JsonDocument(text, file);
    const value = document.value === undefined ? {} : document.value;
    if (isObject(value)) return value;
    throw document.error({ path: [], message: 'expected an object in { }.' });
  },

  liftRemarks(text, path) {
    const member = nodeAt(text, path)?.parent;
    if (!member) return text;
    const [inside, remarks] = [`{${text.slice(member.offset, endOf(member))}}`, [] as string[]];
    visit(inside, { onComment: (offset, length) => void remarks.push(inside.slice(offset, offset + length)) });
    return withRemarks(text, member.offset, remarks);
  },

  set(text, path, value) {
    for (let depth = path.length; depth >= 0; depth--) {
      const node = nodeAt(text, path.slice(0, depth));
      if (!node) continue;
      const [key, ...rest] = path.slice(depth);
      if (key !== undefined && node.type === 'object') return append(text, node, key, nested(rest, value));
      const replacement = written(nested(path.slice(depth), value), indentAt(text, node.offset), indentStep(text));
      return splice(text, node.offset, endOf(node), replacement);
    }
    const gap = /(^|[\r\n])$/.test(text) ? '' : '\n';
    return splice(text, text.length, text.length, `${gap}${written(nested(path, value), '', '  ')}\n`);
  },

  remove(text, path) {
    const member = nodeAt(text, path)?.parent;
    if (!member) return text;
    const comma = commaAfter(text, member);
    if (comma !== undefined) return cut(cut(text, comma, comma + 1), member.offset, endOf(member));
    const previous = member.parent?.children?.at(-2);
    const before = previous && commaAfter(text, previous);
    const shorter = cut(text, member.offset, endOf(member));
    return before === undefined ? shorter : splice(shorter, before, before + 1);
  },
};
