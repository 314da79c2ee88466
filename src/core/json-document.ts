// JSON as people write it: comments and trailing commas are read, and every fault names its file and line.
import {
  createScanner,
  findNodeAtLocation,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from 'jsonc-parser';
import type * as z from 'zod';
import { UserError } from './errors.ts';
import { parseJson } from './json.ts';
import { LIMITS, LimitError } from './limits.ts';
import { quote } from './text.ts';
import { check, type Problem, showProblems, type ValuePath } from './validation.ts';

const SYNTAX_CURES: Record<string, string> = {
  CloseBraceExpected: 'a closing } is missing',
  CloseBracketExpected: 'a closing ] is missing',
  ColonExpected: 'a colon is missing',
  CommaExpected: 'a comma is missing before this',
  EndOfFileExpected: 'there is text after the end of the JSON; remove it, or move it inside the outer { }',
  InvalidCharacter: 'a string holds a tab or another control character; write it as \\t',
  InvalidEscapeCharacter: 'a backslash in a string must be doubled; write paths with / or \\\\',
  InvalidSymbol: 'this is not JSON; put names and text in straight double quotes, and start comments with //',
  InvalidUnicode: 'a backslash in a string must be doubled; write paths with / or \\\\',
  PropertyNameExpected: 'a name in double quotes is missing',
  UnexpectedEndOfComment: 'a comment is not closed with */',
  UnexpectedEndOfString: 'a string is not closed on its line',
  ValueExpected: 'a value is missing',
};

// Text pasted from a web page or a chat is often indented with these.
const ODD_SPACE =
  /"(?:[^"\\\n]|\\.)*"?|\/\/[^\r\n]*|\/\*[\s\S]*?(?:\*\/|$)|([\u00a0\u2000-\u200b\u202f\u3000\ufeff\f\v])/g;

function withPlainSpaces(text: string): string {
  return text.replace(ODD_SPACE, (match: string, space?: string) => (space ? ' ' : match));
}

/** The parser recurses, so depth is checked first. */
function refuseDeepNesting(text: string, name: string): void {
  const scanner = createScanner(text, true);
  let depth = 0;
  do {
    scanner.scan();
    const first = text[scanner.getTokenOffset()];
    if (first === '}' || first === ']') depth = Math.max(0, depth - 1);
    else if ((first === '{' || first === '[') && ++depth > LIMITS.nesting.max) {
      throw new LimitError(LIMITS.nesting, name, 'Flatten it.');
    }
  } while (scanner.getPosition() < text.length);
}

export class JsonDocument {
  /** Undefined when the text holds nothing but comments. Numbers are as from `parseJson`. */
  readonly value: unknown;
  private readonly text: string;
  private readonly root: Node | undefined;

  constructor(
    text: string,
    readonly name: string,
  ) {
    this.text = withPlainSpaces(text);
    refuseDeepNesting(this.text, name);
    const errors: ParseError[] = [];
    this.root = parseTree(this.text, errors, { allowTrailingComma: true, allowEmptyContent: true });
    const [first] = errors;
    if (first) {
      const code = printParseErrorCode(first.error);
      throw new UserError(`${this.placeAt(first.offset)}: ${SYNTAX_CURES[code] ?? `this is not JSON (${code})`}.`);
    }
    this.value = this.root && this.valueOf(this.root);
  }

  /** `file:line:column` of the value at `path`, or of its nearest parent that exists. */
  place(path: ValuePath): string {
    const node = this.root && findNodeAtLocation(this.root, [...path]);
    if (!node && path.length) return this.place(path.slice(0, -1));
    return this.placeAt((node?.parent?.type === 'property' ? node.parent : node)?.offset ?? 0);
  }

  error(...problems: Problem[]): UserError {
    return new UserError(showProblems(problems, (path) => `${this.place(path)}: `));
  }

  /** The document's value if it fits `schema`; otherwise throws, with a line for each fault. */
  read<Schema extends z.ZodType>(schema: Schema): z.output<Schema> {
    const result = check(schema, this.value);
    if (!result.ok) throw this.error(...result.problems);
    return result.value;
  }

  private placeAt(offset: number): string {
    const lines = this.text.slice(0, offset).split(/\r\n|\r|\n/);
    return `${this.name}:${lines.length}:${(lines.at(-1)?.length ?? 0) + 1}`;
  }

  private valueOf(node: Node): unknown {
    if (node.type === 'number') return parseJson(this.text.slice(node.offset, node.offset + node.length));
    if (node.type === 'array') return (node.children ?? []).map((child) => this.valueOf(child));
    if (node.type !== 'object') return node.value;
    const members = new Map<string, unknown>();
    for (const property of node.children ?? []) {
      const [key, value] = property.children as [Node, Node];
      if (members.has(key.value)) {
        throw new UserError(`${this.placeAt(key.offset)}: ${quote(key.value)} is given twice. Merge the two.`);
      }
      members.set(key.value, this.valueOf(value));
    }
    return Object.fromEntries(members);
  }
}
