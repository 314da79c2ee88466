// The tests in a JavaScript or TypeScript file, whichever runner they are written for.
import { type ParserPlugin, parse } from '@babel/parser';
import type { CallExpression, File, Node } from '@babel/types';
import { escapePattern } from '../../../../core/text.ts';
import { assertingNames, canAssert, type Declaration, MUTATES, type TestSource } from './declaration.ts';

const GROUP = /^[xf]?(describe|suite|context)$/;
const TEST = /^[xf]?(it|test|specify)$/;
const NO_TEST = /^(before|after|setup|teardown|step|use|extend|macro|configure|mock|doMock|on|once)/;
const LAYOUT = /^(start|end|loc|range|extra|\w*[cC]omments)$/;
/** Where `each` puts a row's values into a title. */
const PLACEHOLDER = /%[psdifjoO#$]|\$[\w.#]+/;

const isNode = (value: unknown): value is Node => typeof (value as Node | undefined)?.type === 'string';
const isFunction = ({ type }: Node): boolean => /^(Arrow)?FunctionExpression$/.test(type);
export const childrenOf = (node: Node): Node[] =>
  Object.entries(node).flatMap(([key, value]) => (LAYOUT.test(key) ? [] : [value].flat().filter(isNode)));
const meaningOf = (nodes: unknown): string =>
  JSON.stringify(nodes, (key, value) => (LAYOUT.test(key) ? undefined : value));

/** `test.skip.each(rows)` gives `test`, `skip` and `each`. */
function chainOf(node: Node): string[] {
  if (node.type === 'Identifier') return [node.name];
  if (node.type === 'MemberExpression') return [...chainOf(node.object), ...chainOf(node.property)];
  if (node.type === 'TaggedTemplateExpression') return chainOf(node.tag);
  if (node.type !== 'CallExpression') return [];
  return requiredBy(node) === 'node:test' ? ['test'] : chainOf(node.callee);
}

function requiredBy(node: Node | null | undefined): string | undefined {
  if (node?.type === 'MemberExpression') return requiredBy(node.object);
  if (node?.type !== 'CallExpression' || node.callee.type !== 'Identifier' || node.callee.name !== 'require')
    return undefined;
  return node.arguments[0]?.type === 'StringLiteral' ? node.arguments[0].value : undefined;
}

/** The fixed parts of a title. Something generated stands between each two. */
function partsOf(title: Node): string[] {
  if (title.type === 'StringLiteral') return [title.value];
  if (title.type === 'TemplateLiteral') return title.quasis.map(({ value }) => value.cooked ?? '');
  if (title.type !== 'BinaryExpression' || title.operator !== '+') return ['', ''];
  const [left, right] = [partsOf(title.left), partsOf(title.right)];
  return [...left.slice(0, -1), `${left.at(-1)}${right[0]}`, ...right.slice(1)];
}

function kindOf(call: CallExpression, isInTest: boolean): 'group' | 'test' | undefined {
  const chain = chainOf(call.callee);
  const [title, ...rest] = call.arguments;
  if (!title || isFunction(title) || chain.some((name) => NO_TEST.test(name))) return undefined;
  if (chain.some((name) => GROUP.test(name)) && rest.some(isFunction)) return 'group';
  const isTitled = partsOf(title).join('') !== '';
  if (TEST.test(chain[0] ?? '') && (isTitled || rest.length > 0)) return 'test';
  if (chain.some((name) => TEST.test(name))) return rest.some(isFunction) ? 'test' : undefined;
  // uvu's suites, and tests with fixtures, have names of the author's choice.
  return !isInTest && isTitled && rest.some(isFunction) ? 'test' : undefined;
}

function importsIn(node: Node): TestSource['imports'] | undefined {
  if (node.type === 'ImportDeclaration' && node.specifiers.length > 0) {
    return node.specifiers.map((one) => ({
      name: one.local.name,
      from: one.type === 'ImportSpecifier' ? `${node.source.value}#${chainOf(one.imported)}` : node.source.value,
    }));
  }
  if (node.type !== 'VariableDeclaration' || !node.declarations.every(({ init }) => requiredBy(init))) return undefined;
  return node.declarations.flatMap(({ id, init }) => {
    const from = [requiredBy(init), ...(init ? chainOf(init).slice(1) : [])].join('#');
    if (id.type !== 'ObjectPattern') return [{ name: chainOf(id).join(), from }];
    return id.properties.map((one) =>
      one.type === 'ObjectProperty'
        ? { name: chainOf(one.value).join(), from: `${from}#${chainOf(one.key)}` }
        : { name: chainOf(one.argument).join(), from },
    );
  });
}

function pluginsFor(path: string): ParserPlugin[] {
  const language: ParserPlugin[] = /\.[cm]?ts$/.test(path) ? ['typescript'] : ['typescript', 'jsx'];
  return [...language, 'decorators-legacy'];
}

/** Throws on a syntax error. */
export function parseJavaScript(path: string, text: string): File {
  const options = { sourceType: 'unambiguous', errorRecovery: true, attachComment: false } as const;
  return parse(text, { ...options, allowAwaitOutsideFunction: true, plugins: pluginsFor(path) });
}

/** Throws on a syntax error. */
export function readJavaScript(path: string, text: string): TestSource {
  const { program, comments } = parseJavaScript(path, text);
  let code = '';
  for (const { start = 0, end = 0 } of comments ?? []) code += text.slice(code.length, start) + ' '.repeat(end - start);
  code += text.slice(code.length);
  const codeOf = ({ start, end }: Node): string => code.slice(start ?? 0, end ?? 0);

  const found: { call: CallExpression; suites: string[] }[] = [];
  const definitions: [string, string][] = [];
  const tests = new Set<Node>();
  const groups = new Set<Node>();
  function visit(node: Node, suites: string[], isInTest: boolean): void {
    if (node.type === 'FunctionDeclaration' && node.id) definitions.push([node.id.name, codeOf(node.body)]);
    if (node.type === 'VariableDeclarator' && node.init && !requiredBy(node.init) && !isInTest)
      definitions.push([chainOf(node.id).join(), codeOf(node.init)]);
    const kind = node.type === 'CallExpression' && kindOf(node, isInTest);
    if (!kind) {
      for (const child of childrenOf(node)) visit(child, suites, isInTest);
      return;
    }
    (kind === 'test' ? tests : groups).add(node);
    if (kind === 'test') found.push({ call: node, suites });
    const inner = [...suites, partsOf(node.arguments[0] as Node).join('*')];
    for (const child of node.arguments.slice(1)) visit(child, inner, isInTest || kind === 'test');
  }
  visit(program, [], false);

  const imports = program.body.flatMap((node) => importsIn(node) ?? []);
  const helpers = assertingNames(path, definitions, imports);
  const assigns = (node: Node): boolean => node.type === 'AssignmentExpression' || childrenOf(node).some(assigns);

  function declarationOf({ call, suites }: (typeof found)[number]): Declaration {
    const [title, ...rest] = call.arguments as [Node, ...Node[]];
    const isTable = chainOf(call.callee).some((name) => /^(each|for)$/.test(name));
    const parts = isTable ? partsOf(title).flatMap((part) => part.split(PLACEHOLDER)) : partsOf(title);
    const run = rest.find(isFunction);
    const [body = '', given] =
      run && 'params' in run && 'body' in run ? [codeOf(run.body as Node), run.params?.[0]] : [];
    const context = new Set(given?.type === 'Identifier' && !isTable ? [given.name] : []);
    return {
      name: parts.join('*'),
      // With more gaps than a title ever has, matching would take too long.
      pattern: new RegExp(
        `^${parts.slice(0, 5).map(escapePattern).join('(.*)')}${parts.length > 5 ? '(.*)' : ''}$`,
        's',
      ),
      suites,
      line: call.loc?.start.line ?? 0,
      endLine: call.loc?.end.line ?? 0,
      body: meaningOf(rest),
      head: meaningOf(call.callee),
      text: [call.callee, ...rest].map(codeOf).join('\n'),
      asserts: !run || canAssert(body, helpers) || canAssert(body, context),
      mutates: rest.some(assigns) || MUTATES.test(body),
    };
  }

  /** The statements that declare no test, each with the groups that it stands in. */
  function others(statements: Node[], around: string): string[] {
    return statements.flatMap((node) => {
      const call = node.type === 'ExpressionStatement' ? node.expression : node;
      if (tests.has(call) || (!around && importsIn(node)) || node.type === 'EmptyStatement') return [];
      if (call.type !== 'CallExpression' || !groups.has(call)) return [around + meaningOf(node)];
      const inner = call.arguments.find(isFunction);
      const body = inner && 'body' in inner && isNode(inner.body) ? inner.body : undefined;
      if (body?.type !== 'BlockStatement' || call.callee.type === 'CallExpression') return [around + meaningOf(node)];
      return others(body.body, around + meaningOf(call.arguments[0]));
    });
  }
  return { text, tests: found.map(declarationOf), imports, rest: others(program.body, '').join('\n') };
}
