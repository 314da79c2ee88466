// Whether a line of JavaScript runs whenever its function does.
import type { Node } from '@babel/types';
import { childrenOf, parseJavaScript } from './javascript.ts';

const FUNCTION = /^(Program|(Arrow)?Function(Expression|Declaration)|(Class(Private)?|Object)Method)$/;
const BRANCH =
  /^((If|Switch|Try|For(In|Of)?|(Do)?While|Throw|Return|Labeled)Statement|(Conditional|Logical|Await|Yield|Optional\w+)Expression)$/;

/** True unless each of `lines` stands before all branches of the functions around it. */
export function mayBeSkipped(path: string, text: string, lines: number[]): boolean {
  function visit(node: Node, functionEnd: number): boolean {
    const { start, end } = node.loc ?? { start: { line: 0 }, end: { line: 0 } };
    // A `return` or `throw` itself runs, and skips only what comes after it.
    const first = /^(Return|Throw)/.test(node.type) ? end.line + 1 : start.line;
    if (BRANCH.test(node.type) && lines.some((line) => first <= line && line <= functionEnd)) return true;
    return childrenOf(node).some((child) => visit(child, FUNCTION.test(node.type) ? end.line : functionEnd));
  }
  try {
    return visit(parseJavaScript(path, text).program, 0);
  } catch {
    // The runner reports the syntax error.
    return true;
  }
}
