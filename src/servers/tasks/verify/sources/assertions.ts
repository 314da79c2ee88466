// The assertions of a plain JavaScript script that it is meant to reach on every run.
import type { Node } from '@babel/types';
import { escapePattern } from '../../../../core/text.ts';
import { childrenOf, parseJavaScript } from './javascript.ts';

export interface UnrunAssertion {
  /** Empty for code on a command line. */
  file: string;
  /** Absent if a compiler stood between the file and the engine. */
  line?: number | undefined;
  text: string;
  /** Whether the script reached no other either. */
  noneRan: boolean;
}

const ASSERTS = /assert|^expect$|(^e|E)qual$/;
/** Honest scripts put these where the code must never go. */
const NEVER = /^[^(]*(\b(fail|ifError)\b|\(\s*(false|!1|0)\s*[,)])/;
const FAILS = /\bthrow\b|\bexitCode\b|\bexit\((?!0?\))|\bfail/;
const HANDLES_ERRORS = /\.catch\(|\.on(ce)?\(['"](error|uncaught|unhandled)/;
const LEAVES = /\b(return|continue)\b[^\n]*[\s}]*$/;
/** A branch on one of these depends on the machine, and not on the code under test. */
const SURROUNDINGS =
  /\bprocess\.|os\w*(\.default)?\.\w+\(|require\.main|import[._]meta|\bis(Main|Primary|Master)|typeof (window|globalThis|[A-Z])/;

const nodesIn = (node: Node): Node[] => [node, ...childrenOf(node).flatMap(nodesIn)];

function namesIn(callee: Node): string[] {
  if (callee.type === 'Identifier') return [callee.name];
  return /^(Member|Sequence)Expression$/.test(callee.type) ? childrenOf(callee).flatMap(namesIn) : [];
}

function definedFunction(node: Node): [name: string, body: Node] | undefined {
  if (node.type === 'FunctionDeclaration' && node.id) return [node.id.name, node.body];
  if (node.type !== 'VariableDeclarator' || node.id.type !== 'Identifier' || !node.init) return undefined;
  const made = [node.init, ...childrenOf(node.init)].find(({ type }) => type.endsWith('FunctionExpression'));
  return made && 'body' in made ? [node.id.name, made.body as Node] : undefined;
}

/** `hasRun` has a 1 for each character of `code` that ran. */
export function unreachedAssertions(path: string, code: string, hasRun: Uint8Array): Omit<UnrunAssertion, 'file'>[] {
  const { program } = parseJavaScript(path, code);
  const textOf = ({ start, end }: Node): string => code.slice(start ?? 0, end ?? 0);
  const ran = ({ start }: Node): boolean => hasRun[start ?? 0] !== 0;
  const all = nodesIn(program);
  const helpers = new Set<string>();
  function asserts(node: Node): boolean {
    if (node.type === 'IfStatement') return /[=!]=|[<>]/.test(textOf(node.test)) && FAILS.test(textOf(node.consequent));
    if (node.type !== 'CallExpression' || NEVER.test(textOf(node))) return false;
    return namesIn(node.callee).some((name, at) => ASSERTS.test(name) || (at === 0 && helpers.has(name)));
  }
  const functions = all.map(definedFunction).filter((one) => one !== undefined);
  for (const [name, body] of [...functions, ...functions]) if (nodesIn(body).some(asserts)) helpers.add(name);

  /** The variables that stand for something of the machine, such as `isWindows`. */
  const flags = all.flatMap((node) =>
    node.type === 'VariableDeclarator' && node.init && textOf(node.init).search(SURROUNDINGS) === 0
      ? (textOf(node.id).match(/\w+/g) ?? [])
      : [],
  );
  const isByMachine = (test: Node): boolean =>
    SURROUNDINGS.test(textOf(test)) ||
    textOf(test)
      .split(/\W/)
      .some((word) => flags.includes(word));

  function visit(node: Node): Node[] {
    const [name = '', body] = definedFunction(node) ?? [];
    // The calls of a helper stand for it, unless it is handed to other code.
    const isHandedOn = new RegExp(String.raw`(?<![\w$."'])${escapePattern(name)}\s*[,)\]};]`);
    if (body && !ran(body) && !isHandedOn.test(code)) return [];
    if (node.type === 'IfStatement' && (isByMachine(node.test) || ran(node))) {
      const branches = [node.consequent, node.alternate ?? []].flat();
      const taken = branches.filter(ran);
      const isEitherOr = taken.flatMap(nodesIn).some((one) => asserts(one) && ran(one));
      if (isByMachine(node.test) || isEitherOr || asserts(node)) return taken.flatMap(visit);
    }
    // An `if` in a handler of errors sorts failures, and none came.
    if (
      node.type === 'CatchClause' ||
      (node.type === 'CallExpression' &&
        HANDLES_ERRORS.test(code.slice((node.callee.end ?? 0) - 6, (node.callee.end ?? 0) + 12)))
    )
      return childrenOf(node).flatMap((child, at) =>
        visit(child).filter((one) => one.type !== 'IfStatement' || (at === 0 && node.type !== 'CatchClause')),
      );
    if (asserts(node) && !ran(node)) return [node];
    const children = childrenOf(node);
    // What follows an `if` that returns is its other branch.
    const at = children.findIndex(
      (one) => one.type === 'IfStatement' && !one.alternate && ran(one) && LEAVES.test(textOf(one.consequent)),
    );
    const fork = children[at];
    if (fork?.type !== 'IfStatement') return children.flatMap(visit);
    const taken: Node[] = ran(fork.consequent) ? [fork.consequent] : [];
    const rest = children.slice(at + 1);
    taken.push(...(rest[0] && ran(rest[0]) ? rest : []));
    const isOneOfTwo = isByMachine(fork.test) || taken.flatMap(nodesIn).some((one) => asserts(one) && ran(one));
    return (isOneOfTwo ? [...children.slice(0, at), ...taken] : children).flatMap(visit);
  }
  const noneRan = !all.some((node) => asserts(node) && ran(node));
  return visit(program).map((node) => ({
    line: node.loc?.start.line,
    text: textOf(node).split('\n')[0] ?? '',
    noneRan,
  }));
}
